import type { Result } from "../../client/index.ts";
import type { Analysis } from "../../types/api/editing.ts";
import type { Report } from "../../types/api/report.ts";
import type { Language } from "../../types/api/request.ts";
import type { CatalogEntry, EngineStatus, Progress } from "../../types/api/results.ts";
import type { Diagnostic, Span } from "../../types/diagnostic.ts";
import type { Selection } from "./reports/selection.ts";
import type { ResultView } from "./results/result-view.ts";
import type { Source } from "./tabs/source.ts";

export type OutputTab = "tuning" | "results" | "plan" | "code" | "profile";
export type PlanForm = "graph" | "steps" | "timeline" | "algebra";

export const LANGUAGE_NAMES: Readonly<Record<Language, string>> = { sql: "SQL", dsl: "Athena", algebra: "Algebra" };

export interface FinishedRun {
  readonly status: "done";
  /** Differs from one run to the next. */
  readonly id: number;
  readonly source: Source;
  readonly result: Result;
  readonly view: ResultView;
  readonly trino?: Progress["trino"];
  /** Fetched when the output panel first needs it. */
  readonly report?: Report | "none";
  /** The report is not that of the run which gave the rows, but the quickest of this many more. */
  readonly bestOf?: number;
}

/** A report from a file, which has no rows. */
export interface OpenedRun extends Pick<FinishedRun, "id" | "source"> {
  readonly status: "opened";
  readonly report: Report;
}

export type Run =
  | { readonly status: "idle" }
  | { readonly status: "running"; readonly progress?: Progress }
  | { readonly status: "cancelled" }
  | { readonly status: "failed"; readonly diagnostic: Diagnostic }
  | FinishedRun
  | OpenedRun;

export function hasSource(run: Run): run is FinishedRun | OpenedRun {
  return "source" in run;
}

export function reportOf(run: Run): Report | undefined {
  return hasSource(run) && run.report !== "none" ? run.report : undefined;
}

/** An error whose span points into a tab's present text. */
export type Marker = Diagnostic & { readonly span: Span };

/** What a tab holds that outlasts the page. */
export interface Draft {
  readonly title: string;
  readonly language: Language;
  readonly text: string;
  /** The table, view or file that an Athena program runs over. */
  readonly table?: string | undefined;
  /** Holds a text from a link until the reader accepts it. Until then it is neither checked nor completed. */
  readonly link?: { readonly settings: Readonly<Record<string, string>> } | undefined;
}

export interface EditorTab extends Draft {
  readonly id: number;
  /** The same in every window, and on every visit. */
  readonly key: string;
  readonly selection: Span;
  readonly run: Run;
  /** What is selected in the run's report. */
  readonly linked?: Selection | undefined;
  /** The last run's error, until the text changes. */
  readonly marker?: Marker | undefined;
  /** The errors that are known without running. Undefined from a change until the engine has looked at it. */
  readonly problems?: readonly Diagnostic[] | undefined;
  /** Why a command did not do all that it was asked, until the text changes. */
  readonly notice?: string | undefined;
  /** Of the latest text that had no errors. */
  readonly ir?: Analysis["ir"];
}

export interface WorkbenchState {
  /** Never empty. */
  readonly tabs: readonly EditorTab[];
  readonly activeId: number;
  /** The latest first. */
  readonly closed: readonly EditorTab[];
  /** Each new object asks the editor to take the focus, and to move the caret or type there if it says so. */
  readonly reveal: { readonly offset?: number; readonly insert?: string } | undefined;
  readonly catalog: readonly CatalogEntry[];
  /** Undefined until the engine has started. */
  readonly engine: EngineStatus | undefined;
  readonly output: OutputTab;
  readonly planForm: PlanForm;
  /** Of the output, against the editor. */
  readonly layout: { readonly isBeside: boolean; readonly isMaximised: boolean };
}

export function activeTab({ tabs, activeId }: WorkbenchState): EditorTab {
  return tabs.find(({ id }) => id === activeId)!;
}

/** The options that make the engine read a text as the tab does. */
export function optionsOf({ language, table }: Draft): Pick<Draft, "language" | "table"> {
  return { language, table: language === "dsl" ? table : undefined };
}
