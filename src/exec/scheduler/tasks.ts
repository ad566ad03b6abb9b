import { type ArrowBatch, buffersOf } from "../../formats/arrow/buffers.ts";
import { type Rows, toArrow } from "../../formats/arrow/encode-rows.ts";
import type { ChunkTask, EncodedChunk } from "../../formats/write/parquet/chunk.ts";
import type { Heap } from "../../storage/heap.ts";
import { packPages, type PackTask } from "../../storage/pages.ts";
import { type ColumnTask, runColumnTask } from "../load/column-task.ts";
import type { Pacer } from "./pacer.ts";

/** Work that is no pipeline: on a column that is being loaded, an Arrow batch, a Parquet chunk, or rows to be spilled. */
export type TaskList =
  | { readonly kind: "load"; readonly tasks: readonly ColumnTask[] }
  | { readonly kind: "export"; readonly tasks: readonly Rows[] }
  | { readonly kind: "encode"; readonly tasks: readonly ChunkTask[] }
  | { readonly kind: "pack"; readonly tasks: readonly PackTask[] };

/** The thread that runs a task. */
export interface Workplace {
  readonly heap: Heap;
  readonly pacer: Pacer;
  readonly worker: number;
}

export async function runTask(place: Workplace, { kind, tasks }: TaskList, index: number): Promise<unknown> {
  const { heap, pacer } = place;
  switch (kind) {
    case "load":
      return runColumnTask(place, tasks[index]!);
    case "export":
      return toArrow(heap, tasks[index]!);
    case "encode": {
      const { encodeChunk } = await import("../../formats/write/parquet/chunk.ts");
      return encodeChunk(heap, tasks[index]!, () => pacer.checkpoint());
    }
    case "pack":
      return packPages(heap, tasks[index]!);
  }
}

/** What moves to the engine's thread with some results, instead of being copied. */
export function buffersIn(kind: string, results: Iterable<unknown>): ArrayBuffer[] {
  if (kind === "export") return buffersOf([...results] as ArrowBatch[]);
  return kind === "encode" ? [...results].map((chunk) => (chunk as EncodedChunk).bytes.buffer) : [];
}
