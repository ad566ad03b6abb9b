import type { Arena, Heap } from "../../../storage/memory/heap.ts";
import { unsupported } from "../../../types/diagnostic.ts";
import { type Decompress, uncompressed, zstd } from "../../binary/compression/codecs.ts";
import { check, CorruptData } from "../../binary/errors.ts";
import { MAX_LZ4_RATIO, unlz4 } from "../../binary/compression/lz4.ts";
import { type Extent, Workspace } from "../../binary/workspace.ts";
import type { FlatTable } from "./flatbuffer.ts";

const UNDECODABLE = "a buffer cannot be decompressed";
const SIZE_BYTES = 8;
/** In place of a size, where compression did not pay. */
const STORED = -1;

const LZ4_MAGIC = 0x184d2204;
/** The bits of a frame's first flags. */
const Lz4 = { dictionary: 1, contentSize: 8, blockChecksums: 16 } as const;
const LZ4_HEADER_BYTES = 7;
const LZ4_STORED_BLOCK = 2 ** 31;

/** A frame's blocks may repeat what earlier ones gave. */
const lz4Frame: Decompress = (space, input, size, allocate) => {
  const { heap } = space;
  const view = new DataView(input.buffer, input.byteOffset, input.length);
  const flags = view.getUint8(4);
  check(view.getUint32(0, true) === LZ4_MAGIC && !(flags & Lz4.dictionary), UNDECODABLE);
  const frame = space.copyIn(input, (bytes) => space.buffer("input", bytes)).from;
  const from = allocate(size);
  const whole = { from, to: from + size };
  let [at, out] = [LZ4_HEADER_BYTES + (flags & Lz4.contentSize ? 8 : 0), from];
  for (let header; (header = view.getUint32(at, true)) !== 0;) {
    const [start, end] = [at + 4, at + 4 + (header % LZ4_STORED_BLOCK)];
    check(end <= input.length, UNDECODABLE);
    if (header < LZ4_STORED_BLOCK) out = unlz4(heap, { from: frame + start, to: frame + end }, whole, out);
    else {
      check(out + end - start <= whole.to, UNDECODABLE);
      heap.write(out, input.subarray(start, end));
      out += end - start;
    }
    check(out !== 0, UNDECODABLE);
    at = end + (flags & Lz4.blockChecksums ? 4 : 0);
  }
  check(out === whole.to, UNDECODABLE);
  return whole;
};

/** By their numbers in the format. A Zstandard block of four bytes gives at most 128 KiB. */
const CODECS = [
  { decompress: lz4Frame, maxRatio: MAX_LZ4_RATIO },
  { decompress: zstd, maxRatio: 2 ** 15 },
];

/** Undefined if the batch is not compressed. */
export function codecOf(batch: FlatTable): number | undefined {
  const codec = batch.table(3)?.number(0, "u8");
  if (codec !== undefined && !(codec in CODECS)) throw unsupported(`The compression number ${codec}`);
  return codec;
}

/** A buffer of a compressed batch starts with its size, unless it is empty. */
export async function decompressBuffer(heap: Heap, arena: Arena, codec: number, bytes: Uint8Array): Promise<Extent> {
  if (bytes.length === 0) return { from: 0, to: 0 };
  const space = new Workspace(heap, arena);
  const allocate = (room: number): number => space.lasting(room);
  const { decompress, maxRatio } = CODECS[codec]!;
  const input = bytes.subarray(SIZE_BYTES);
  try {
    const size = Number(new DataView(bytes.buffer, bytes.byteOffset, bytes.length).getBigInt64(0, true));
    if (size === STORED) return await uncompressed(space, input, input.length, allocate);
    check(size >= 0 && size <= maxRatio * input.length, UNDECODABLE);
    return size === 0 ? { from: 0, to: 0 } : await decompress(space, input, size, allocate);
  } catch (error) {
    throw error instanceof CorruptData || error instanceof RangeError ? new CorruptData(UNDECODABLE) : error;
  } finally {
    space.freeBuffers();
  }
}
