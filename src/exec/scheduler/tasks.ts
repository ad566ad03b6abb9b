import { buffersOf } from "../../formats/arrow/buffers.ts";
import { type Rows, toArrow } from "../../formats/arrow/encode-rows.ts";
import type { ChunkTask } from "../../formats/write/parquet/chunk.ts";
import type { Arena, Heap } from "../../storage/memory/heap.ts";
import { packPages, type PackTask } from "../../storage/spill/pages.ts";
import type { ChangeTask } from "../change/tasks.ts";
import { type ColumnTask, runColumnTask } from "../load/column-task.ts";
import type { Pacer } from "./pacer.ts";

export interface Task {
  /** It is likely to take longer than others of its list, as one about strings does. */
  readonly isLong?: boolean;
}

/** Work that is no pipeline: on a column that is loaded or changed, an Arrow batch, a Parquet chunk, or rows to be spilled. */
export type TaskList =
  | { readonly kind: "load"; readonly tasks: readonly ColumnTask[] }
  | { readonly kind: "change"; readonly tasks: readonly ChangeTask[] }
  | { readonly kind: "export"; readonly tasks: readonly Rows[] }
  | { readonly kind: "encode"; readonly tasks: readonly ChunkTask[] }
  | { readonly kind: "pack"; readonly tasks: readonly PackTask[] };

/** The thread that runs a task. */
export interface TaskThread {
  readonly heap: Heap;
  readonly pacer: Pacer;
  /** The query's. */
  readonly arena: Arena;
  readonly worker: number;
  /** The buffers of results that are to move to the engine's thread, instead of being copied. */
  readonly moving: ArrayBuffer[];
}

/** The tasks' positions. A long one that started last would keep all other workers waiting. */
export function longestFirst({ tasks }: TaskList): number[] {
  const isLong = (i: number): number => Number((tasks[i] as Task).isLong === true);
  return [...tasks.keys()].sort((x, y) => isLong(y) - isLong(x));
}

// An `import()` is slow even when its module is there.
let changes: Promise<typeof import("../change/tasks.ts")> | undefined;
let chunks: Promise<typeof import("../../formats/write/parquet/chunk.ts")> | undefined;

export async function runTask(place: TaskThread, { kind, tasks }: TaskList, index: number): Promise<unknown> {
  const { heap, pacer, moving } = place;
  switch (kind) {
    case "load":
      return runColumnTask(place, tasks[index]!);
    case "change":
      return (await (changes ??= import("../change/tasks.ts"))).runChangeTask(place, tasks[index]!);
    case "export": {
      const batch = toArrow(heap, tasks[index]!);
      for (const buffer of buffersOf([batch])) moving.push(buffer);
      return batch;
    }
    case "encode": {
      const { encodeChunk } = await (chunks ??= import("../../formats/write/parquet/chunk.ts"));
      const chunk = await encodeChunk(heap, tasks[index]!, () => pacer.checkpoint());
      moving.push(chunk.bytes.buffer);
      return chunk;
    }
    case "pack":
      return packPages(heap, tasks[index]!);
  }
}
