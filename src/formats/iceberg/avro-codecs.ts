import { inflated } from "../../io/compression.ts";
import type { Heap } from "../../storage/memory/heap.ts";
import { unsupported } from "../../types/diagnostic.ts";
import { crc32 } from "../binary/compression/checksum.ts";
import { snappy } from "../binary/compression/codecs.ts";
import { check, Overflow } from "../binary/errors.ts";
import { Workspace } from "../binary/workspace.ts";
import { checkUnpackedSize, unpacked } from "./store.ts";

type Codec = (block: Uint8Array, heap: Heap) => Uint8Array | Promise<Uint8Array>;

const CHECKSUM_BYTES = 4;
/** Some Python writers leave this much of zlib's checksum after a block, which a browser does not pass over. */
const STRAY_BYTES = 3;

const deflate: Codec = (block) =>
  unpacked(inflated([block])).catch(() => unpacked(inflated([block.subarray(0, -STRAY_BYTES)])));

const checkedSnappy: Codec = async (block, heap) => {
  const lengthBytes = block.subarray(0, block.findIndex((byte) => byte < 0x80) + 1);
  const size = lengthBytes.reduceRight((high, byte) => high * 0x80 + (byte & 0x7f), 0);
  checkUnpackedSize(size);
  const arena = heap.createArena();
  try {
    const space = new Workspace(heap, arena);
    const { from } = await snappy(space, block.subarray(0, -CHECKSUM_BYTES), size, (bytes) => space.lasting(bytes));
    const bytes = heap.read(from, size);
    const checksum = new DataView(block.buffer, block.byteOffset).getInt32(block.length - CHECKSUM_BYTES);
    check(crc32(bytes) === checksum, "a block does not match its checksum");
    return bytes;
  } finally {
    heap.release(arena);
  }
};

/** A frame that was written as a stream does not say its size, so more and more room is tried. */
const zstandard: Codec = async (block, heap) => {
  const { unzstd } = await import("../binary/compression/zstd/frames.ts");
  for (let size = 2 ** 18; ; size *= 4) {
    checkUnpackedSize(size);
    const arena = heap.createArena();
    try {
      const from = heap.allocate(arena, size);
      return heap.read(from, unzstd(new Workspace(heap, arena), block, { from, to: from + size }) - from);
    } catch (error) {
      if (!(error instanceof Overflow)) throw error;
    } finally {
      heap.release(arena);
    }
  }
};

const CODECS = new Map<string, Codec>([
  ["null", (block): Uint8Array => block],
  ["deflate", deflate],
  ["snappy", checkedSnappy],
  ["zstandard", zstandard],
]);

export function codecNamed(name: string): Codec {
  const codec = CODECS.get(name);
  if (!codec) throw unsupported(`The Avro codec ${name}`);
  return codec;
}
