import type { ByteRange, Room } from "../byte-range.ts";

/** Objects are fetched and cached in aligned blocks, so that ranges which overlap share them. */
export const BLOCK_BYTES = 2 ** 15;
/** Longer runs are cut, and fetched side by side. */
export const MAX_RUN_BLOCKS = 128;

/** The blocks from `first` up to but not including `end`. */
export interface Run {
  readonly first: number;
  end: number;
}

/** In order, and each once. */
export function blocksOf(ranges: readonly ByteRange[]): number[] {
  const blocks = new Set<number>();
  for (const { from, to } of ranges)
    for (let block = Math.floor(from / BLOCK_BYTES); from < to && block * BLOCK_BYTES < to; block++) blocks.add(block);
  return [...blocks].sort((x, y) => x - y);
}

/** Joins blocks, in order, where `joins` lets a run that ends at one go on with the other. */
export function runsOf(blocks: readonly number[], joins: (end: number, next: number) => boolean): Run[] {
  const runs: Run[] = [];
  for (const block of blocks) {
    const last = runs.at(-1);
    if (last && block - last.first < MAX_RUN_BLOCKS && joins(last.end, block)) last.end = block + 1;
    else runs.push({ first: block, end: block + 1 });
  }
  return runs;
}

/** The block at `index` of a run's bytes. */
export function blockIn(bytes: Uint8Array, index: number): Uint8Array {
  return bytes.subarray(index * BLOCK_BYTES, (index + 1) * BLOCK_BYTES);
}

export function copyOut({ from, bytes }: Room, bytesOf: (block: number) => Uint8Array): void {
  for (let done = 0; done < bytes.length;) {
    const offset = (from + done) % BLOCK_BYTES;
    bytes.set(bytesOf((from + done - offset) / BLOCK_BYTES).subarray(offset, offset + bytes.length - done), done);
    done += BLOCK_BYTES - offset;
  }
}
