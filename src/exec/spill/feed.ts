import type { Arena } from "../../storage/memory/heap.ts";
import { intoMorsels, memorySource, rowsIn } from "../../storage/scan/morsel.ts";
import type { Loader } from "../../storage/spill/page-file.ts";
import type { QueryContext } from "../context.ts";
import type { Feed } from "../pipeline/pipeline.ts";
import { Share } from "./shares.ts";

/** Rows are read back this many bytes at a time for each worker, so they are still in a cache when they are used. */
const READ_BYTES = 4 * 2 ** 20;
/** A batch is often less than the usual morsel for each worker. */
const MORSELS_PER_WORKER = 2;
const MIN_MORSEL_ROWS = 1024;

export function bytesAtOnce(context: QueryContext): number {
  return Math.min(context.allowance(Share.reading), READ_BYTES * context.settings.threads);
}

/** Holds one batch at a time. */
export function feedOf(
  context: QueryContext,
  loaders: readonly Loader[],
  maxRows: number,
  fanOut: number,
): Feed & { shareRead(): number } {
  let [next, arena]: [number, Arena | undefined] = [0, undefined];
  const close = (): void => {
    if (arena) context.releaseArena(arena);
    arena = undefined;
  };
  return {
    maxRows,
    shareRead: () => next / loaders.length,
    async next() {
      close();
      if (next === loaders.length) return undefined;
      const parts = loaders[next++]!((arena = context.createArena()));
      const even = Math.ceil(rowsIn(parts) / (MORSELS_PER_WORKER * context.settings.threads));
      return memorySource(
        intoMorsels(parts, Math.min(Math.max(even, MIN_MORSEL_ROWS), context.morselRows(maxRows, fanOut))),
      );
    },
    close,
  };
}
