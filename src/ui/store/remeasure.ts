import { useEffect, useRef, useState } from "react";
import type { Database } from "../../client/index.ts";
import type { Report } from "../../types/api/report.ts";
import { toDiagnostic } from "../../types/diagnostic.ts";
import type { SettingsInput } from "../../types/settings.ts";
import { useWorkbench } from "./context.ts";
import { queryOf, type Source } from "./source.ts";
import { optionsOf } from "./state.ts";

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

export type Task<T> =
  | { readonly status: "idle" | "running" }
  | { readonly status: "failed"; readonly message: string }
  | { readonly status: "done"; readonly value: T };

type Work<T> = (db: Database, signal: AbortSignal) => Promise<T>;

/** Work for the engine that stops when other work or none takes its place, or when the view goes. */
export function useTask<T>(): [Task<T>, (work: Work<T> | undefined) => void] {
  const { ready } = useWorkbench();
  const [task, setTask] = useState<Task<T>>({ status: "idle" });
  const latest = useRef<AbortController>(undefined);
  useEffect(() => () => latest.current?.abort(), []);
  const start = (work: Work<T> | undefined): void => {
    latest.current?.abort();
    const { signal } = (latest.current = new AbortController());
    setTask({ status: work ? "running" : "idle" });
    if (!work) return;
    ready
      .then((db) => work(db, signal))
      .then(
        (value) => signal.aborted || setTask({ status: "done", value }),
        (error) => signal.aborted || setTask({ status: "failed", message: toDiagnostic(error).message }),
      );
  };
  return [task, start];
}
