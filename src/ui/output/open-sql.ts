import type { ActivityOptions } from "../store/activities.ts";
import { arrangementSql, isUnarranged } from "../store/results/arrangement.ts";
import type { ResultView } from "../store/results/result-view.ts";
import type { Draft, FinishedRun } from "../store/state.ts";
import { queryOf } from "../store/tabs/source.ts";
import type { EditorTabs } from "../store/tabs/tabs.ts";

/** It may also be in a string or a comment, which only the engine can tell. */
const LAST_SEMICOLON = /;(?=(\s|;|--[^\n]*(\n|$))*$)/g;

function defined(name: string, query: string): string {
  // Not indented, which would change a string that spans lines.
  return `${name} AS (\n${query.trim()}\n)`;
}

/** The text, if it is one SQL query that can stand inside another. */
async function asSubquery({ db }: ResultView, { text, language }: Draft): Promise<string | undefined> {
  if (language !== "sql") return undefined;
  for (const query of [text, ...[...text.matchAll(LAST_SEMICOLON)].map(({ index }) => text.slice(0, index))]) {
    const { diagnostics } = await db.analyse(`FROM (\n${query}\n)`);
    if (diagnostics.length === 0) return query;
  }
  return undefined;
}

/** Returns its name. */
async function copyToTable({ db, original }: ResultView, watch: ActivityOptions): Promise<string> {
  const taken = new Set((await db.catalog()).map(({ name }) => name.toLowerCase()));
  let number = 1;
  while (taken.has(`result_${number}`)) number++;
  await db.queryText(`CREATE TABLE result_${number} AS FROM result`, { ...watch, tables: { result: original } });
  return `result_${number}`;
}

/** A text that runs by itself, and gives the rows as they are arranged, or what `last` makes of them as `result`. */
export async function standaloneSql(
  { view, source }: FinishedRun,
  watch: ActivityOptions,
  last?: string,
): Promise<string> {
  const { arrangement } = view.state;
  const query = await asSubquery(view, queryOf(source));
  const table = query === undefined ? await copyToTable(view, watch) : undefined;
  const hasMiddle = last !== undefined && !isUnarranged(arrangement);
  const first = hasMiddle ? "original" : "result";
  const arranged = arrangementSql(arrangement, view.columns, first);
  const steps = [defined(first, query ?? `FROM ${table}`), ...(hasMiddle ? [defined("result", arranged)] : [])];
  const note = table ? `-- ${table} is a copy of the rows, which no single SQL query gave.\n` : "";
  return `${note}WITH ${steps.join(", ")}\n${last ?? arranged};\n`;
}

export async function openSql(tabs: EditorTabs, run: FinishedRun, title: string, last?: string): Promise<void> {
  const { activities, released } = run.view;
  const text = await activities.perform("Opening the SQL", (watch) => standaloneSql(run, watch, last), released);
  if (text) tabs.open({ title: `${run.source.title}, ${title}`, language: "sql", text });
}
