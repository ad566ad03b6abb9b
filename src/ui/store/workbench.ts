import { createStore, type StoreApi } from "zustand/vanilla";
import type { Database } from "../../client/index.ts";
import type { Reference } from "../../types/api/editing.ts";
import type { Language } from "../../types/api/request.ts";
import { QueryError } from "../../types/diagnostic.ts";
import { CommandRegistry } from "../commands/registry.ts";
import { acceptLink } from "../share/links.ts";
import { Activities } from "./activities.ts";
import { SAMPLE_DATA } from "./examples/examples.ts";
import { Files } from "./files/files.ts";
import { QueryHistory } from "./history.ts";
import type { Draft, OutputTab, PlanForm, WorkbenchState } from "./state.ts";
import { analyser } from "./tabs/analyser.ts";
import { TabSaver, type TextStorage } from "./tabs/saved-tabs.ts";
import { shifted, sourceOf, sourceToRun } from "./tabs/source.ts";
import { TabRuns } from "./tabs/tab-runs.ts";
import { EditorTabs, restoreTabs } from "./tabs/tabs.ts";
import { createThemeStore } from "./theme.ts";

/** The page's state and every command that changes it. Panels render the one and call the other. */
export class Workbench {
  readonly store: StoreApi<WorkbenchState>;
  readonly tabs: EditorTabs;
  readonly runs: TabRuns;
  readonly activities = new Activities();
  readonly commands = new CommandRegistry();
  readonly history = new QueryHistory();
  readonly theme = createThemeStore();
  readonly files = new Files(this);
  /** The database, once it holds the sample tables if it had no others. Commands given earlier wait for it. */
  readonly ready: Promise<Database>;
  private readonly opening: Promise<Database>;
  private readonly references = new Map<Language, Promise<Reference>>();
  private readonly saver: TabSaver;
  private refreshCount = 0;

  constructor(opening: Promise<Database>, storage: TextStorage) {
    this.store = createStore<WorkbenchState>(() => ({
      ...restoreTabs(storage),
      reveal: undefined,
      catalog: [],
      engine: undefined,
      output: "results",
      planForm: "graph",
      layout: { isBeside: false, isMaximised: false },
    }));
    this.tabs = new EditorTabs(this.store);
    this.runs = new TabRuns(this);
    this.opening = opening;
    this.ready = opening.then(async (db) => {
      if ((await db.status()).isEmpty) await db.queryText(SAMPLE_DATA).catch((error) => this.runs.fail(error));
      return db;
    });
    this.saver = new TabSaver(storage, this.state);
    this.store.subscribe((state) => {
      try {
        this.saver.save(state);
      } catch {
        this.runs.fail(
          new QueryError({ code: "io", message: "The browser's storage is full, so the tabs are not saved." }),
        );
      }
    });
    this.store.subscribe(analyser(this.ready, this.tabs));
    this.store.subscribe((state, previous) => {
      if (state.activeId !== previous.activeId) void this.runs.loadReport();
    });
    void this.refresh();
  }

  get state(): WorkbenchState {
    return this.store.getState();
  }

  /** Runs the active tab's selection or the statement at its caret, or else all of it. */
  async run(extent?: "all"): Promise<void> {
    const tab = this.tabs.active;
    if (!tab.text.trim()) return;
    if (tab.link && !(await acceptLink(this, tab))) return;
    const source = extent ? sourceOf(tab) : sourceToRun(tab);
    const diagnostic = await this.runs.execute(tab.id, source);
    const now = this.tabs.find(tab.id);
    if (!diagnostic?.span || now?.text !== tab.text || now.language !== tab.language) return;
    const span = shifted(diagnostic.span, source.ran.from);
    this.tabs.update(tab.id, { marker: { ...diagnostic, span } });
  }

  cancel(): void {
    this.runs.cancel(this.state.activeId);
  }

  /** For when another window has saved its tabs. */
  followTabs(): void {
    this.saver.follow((saved) => this.tabs.syncFromStorage(saved));
  }

  /** Stops the tab's query. Only the latest closed tab keeps its result, which may hold much memory. */
  closeTab(id: number): void {
    this.runs.cancel(id);
    const closing = this.tabs.find(id)!;
    for (const tab of closing.text.trim() ? this.state.closed : [closing]) this.runs.set(tab.id, { status: "idle" });
    this.tabs.close(id);
  }

  /** Opens it in a tab, and shows its rows. */
  async openAndRun(draft: Draft): Promise<void> {
    this.tabs.open(draft);
    this.store.setState({ output: "results" });
    await this.runs.execute(this.state.activeId, sourceOf(draft));
  }

  async selectOutput(output: OutputTab): Promise<void> {
    this.store.setState({ output });
    await this.runs.loadReport();
  }

  /** Runs `SET` or `RESET` statements, outside any tab. */
  async configure(statements: readonly string[]): Promise<void> {
    await this.withDatabase(async (db) => {
      await db.queryText(statements.join("; "));
    });
    await this.refresh();
  }

  selectPlanForm(planForm: PlanForm): void {
    this.store.setState({ planForm });
  }

  setLayout(layout: WorkbenchState["layout"]): void {
    this.store.setState({ layout });
  }

  /** Asks the engine once, and gives the same promise ever after. */
  reference(language: Language): Promise<Reference> {
    if (!this.references.has(language))
      this.references.set(
        language,
        this.opening.then((db) => db.reference(language)),
      );
    return this.references.get(language)!;
  }

  /** Reads the catalog and the engine's status again. */
  async refresh(): Promise<void> {
    const turn = ++this.refreshCount;
    await this.withDatabase(async (db) => {
      const [catalog, engine] = await Promise.all([db.catalog(), db.status()]);
      if (turn === this.refreshCount) this.store.setState({ catalog, engine });
    });
  }

  /** The active tab shows a failure. */
  async withDatabase(work: (db: Database) => Promise<void>): Promise<void> {
    await this.ready.then(work).catch((error) => this.runs.fail(error));
  }
}
