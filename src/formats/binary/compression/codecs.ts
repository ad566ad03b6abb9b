import { gunzipped } from "../../../io/compression.ts";
import type { Address } from "../../../storage/memory/memory.ts";
import { check, CorruptData, UNDECODABLE } from "../errors.ts";
import { MAX_LZ4_RATIO, unlz4 } from "./lz4.ts";
import { unsnappy } from "./snappy.ts";
import type { Extent, Workspace } from "../workspace.ts";

type Allocate = (bytes: number) => Address;

/** Puts exactly `size` bytes where `allocate` says. */
export type Decompress = (
  space: Workspace,
  input: Uint8Array,
  size: number,
  allocate: Allocate,
) => Extent | Promise<Extent>;

const WRONG_SIZE = "a page is not of the size that its header says";

/** No Snappy element gives more than 64 bytes for 3. */
const MAX_SNAPPY_RATIO = 22;
const HADOOP_HEADER_BYTES = 8;

export const uncompressed: Decompress = (space, input, size, allocate) => {
  check(input.length === size, WRONG_SIZE);
  return space.copyIn(input, allocate);
};

export const snappy: Decompress = (space, input, size, allocate) => {
  check(size <= MAX_SNAPPY_RATIO * input.length, WRONG_SIZE);
  const compressed = space.copyIn(input, (bytes) => space.buffer("input", bytes));
  const from = allocate(size);
  check(unsnappy(space.heap, compressed, from, size), UNDECODABLE);
  return { from, to: from + size };
};

/** Of the two codecs, the older is one block too in some writers' files, and blocks in Hadoop's frames in others. */
export const lz4: Decompress = (space, input, size, allocate) => {
  check(size <= MAX_LZ4_RATIO * input.length, WRONG_SIZE);
  const compressed = space.copyIn(input, (bytes) => space.buffer("input", bytes));
  const from = allocate(size);
  let out = from;
  for (const block of hadoopBlocks(space.heap.view, compressed, size) ?? [{ ...compressed, size }]) {
    check(unlz4(space.heap, block, { from: out, to: out + block.size }) === out + block.size, UNDECODABLE);
    out += block.size;
  }
  return { from, to: out };
};

/** Each follows its two sizes. Undefined unless those add up to the page's. */
function hadoopBlocks(view: DataView, input: Extent, size: number): (Extent & { size: number })[] | undefined {
  const blocks = [];
  let [at, left] = [input.from, size];
  while (at + HADOOP_HEADER_BYTES < input.to) {
    const from = at + HADOOP_HEADER_BYTES;
    const block = { from, to: from + view.getUint32(at + 4), size: view.getUint32(at) };
    blocks.push(block);
    [at, left] = [block.to, left - block.size];
  }
  return at === input.to && left === 0 ? blocks : undefined;
}

let zstdFrames: Promise<typeof import("./zstd/frames.ts")> | undefined;

export const zstd: Decompress = async (space, input, size, allocate) => {
  const { unzstd } = await (zstdFrames ??= import("./zstd/frames.ts"));
  const from = allocate(size);
  const room = { from, to: from + size };
  check(unzstd(space, input, room) === room.to, WRONG_SIZE);
  return room;
};

export const brotli: Decompress = async (space, input, size, allocate) => {
  // The room is taken first, so that the memory limit bounds the library's work.
  const from = allocate(size);
  const { decompressBrotli } = await import("hyparquet-compressors");
  let output: Uint8Array;
  try {
    output = decompressBrotli(input, size);
  } catch {
    throw new CorruptData(UNDECODABLE);
  }
  check(output.length === size, WRONG_SIZE);
  space.heap.write(from, output);
  return { from, to: from + size };
};

export const gzip: Decompress = async (space, input, size, allocate) => {
  const from = allocate(size);
  let to = from;
  // A copy, because a browser's streams take no shared memory.
  const members = [input.slice()];
  try {
    for await (const piece of gunzipped(members)) {
      check(to + piece.length <= from + size, WRONG_SIZE);
      space.heap.write(to, piece);
      to += piece.length;
    }
  } catch (error) {
    throw error instanceof CorruptData ? error : new CorruptData(UNDECODABLE);
  }
  check(to === from + size, WRONG_SIZE);
  return { from, to };
};
