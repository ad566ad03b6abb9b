import type { Database } from "../../../client/index.ts";
import type { Report } from "../../../types/api/report.ts";
import type { SettingsInput } from "../../../types/settings.ts";
import { optionsOf } from "../state.ts";
import { queryOf, type Source } from "../tabs/source.ts";

const MAX_RUNS = 5;
/** A query that runs this long has had its code optimised on the way. */
const ENOUGH_MS = 300;

export interface Remeasured {
  readonly report: Report;
  readonly runs: number;
}

/** The quickest of some runs of the query alone. The statements before it, and a table that it filled, are left be. */
export async function remeasure(
  db: Database,
  source: Source,
  settings: SettingsInput,
  signal: AbortSignal,
): Promise<Remeasured> {
  const options = { ...optionsOf(source), settings, signal, analyze: true, lastStatementOnly: true };
  const reports: Report[] = [];
  const start = performance.now();
  do reports.push(await db.explain(queryOf(source).text, options));
  while (reports.length < MAX_RUNS && performance.now() - start < ENOUGH_MS);
  return { report: reports.sort((a, b) => a.time!.workerMs - b.time!.workerMs)[0]!, runs: reports.length };
}
