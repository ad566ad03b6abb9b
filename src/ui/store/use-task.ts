import { useEffect, useRef, useState } from "react";
import type { Database } from "../../client/index.ts";
import { toDiagnostic } from "../../types/diagnostic.ts";
import { useWorkbench } from "./context.ts";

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
