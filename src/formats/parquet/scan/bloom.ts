import type { ByteRange } from "../../../io/byte-range.ts";
import { readRanges } from "../../../io/ranges.ts";
import type { ByteSource } from "../../../io/source.ts";
import { representationOf, TIMESTAMP_INFINITY, UNSIGNED_BIAS } from "../../../types/sql-type.ts";
import type { SqlValue } from "../../../types/value.ts";
import type { Leaf } from "../footer/leaf.ts";
import { soundStruct } from "../thrift.ts";
import { xxhash64 } from "../../binary/xxhash.ts";

const BLOCK_BYTES = 32;
/** A value sets one bit in each word of its block. */
const SALTS = [0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d, 0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31];
/** It takes in the header, and the whole of a small filter. */
const FIRST_READ_BYTES = 1024;
const MAX_KEPT_ANSWERS = 256;

/** A question for one chunk's filter. */
export interface Probe {
  /** It may reach past the filter's end. */
  readonly filter: ByteRange;
  readonly hashes: readonly bigint[];
}

/** By filter and hash, for as long as the footer is kept. */
const answers = new WeakMap<ByteRange, Map<bigint, boolean>>();

/** Of every way in which the leaf can store the value. Undefined if those are too many, or not known. */
export function hashesOf(leaf: Leaf, value: SqlValue): bigint[] | undefined {
  return storedForms(leaf, value)?.map((bytes) => xxhash64(bytes));
}

function storedForms({ type, physical, width, conversion }: Leaf, value: SqlValue): Uint8Array[] | undefined {
  if (value instanceof Uint8Array) return representationOf(type) === "bytes" ? [value] : undefined;
  if (typeof value === "number") {
    if (Number.isNaN(value) || conversion === "half") return undefined;
    const Floats = physical === "FLOAT" ? Float32Array : Float64Array;
    return (value === 0 ? [0, -0] : [value]).map((each) => new Uint8Array(Floats.of(each).buffer));
  }
  // A decimal of variable length may be padded, and an INT96 has digits that its timestamp drops.
  if (typeof value !== "bigint" || physical === "BYTE_ARRAY" || physical === "INT96") return undefined;
  const littleEndian = (integer: bigint): Uint8Array =>
    Uint8Array.from({ length: width }, (_, i) => Number(BigInt.asUintN(8, integer >> BigInt(8 * i))));
  switch (conversion) {
    case "none":
    case "unsigned":
      return [littleEndian(value)];
    case "millis":
      return [littleEndian(value === TIMESTAMP_INFINITY || value === -TIMESTAMP_INFINITY ? value : value / 1000n)];
    case "decimal":
      return [littleEndian(value).reverse()];
    case "uuid":
      return [littleEndian(value + UNSIGNED_BIAS).reverse()];
    default:
      return undefined;
  }
}

/** False only if `consultFilters` found that the filter has none of the hashes. */
export function mayHoldAny({ filter, hashes }: Probe): boolean {
  return hashes.some((hash) => answers.get(filter)?.get(hash) ?? true);
}

/** Reads the filters' headers, and then only the blocks that the hashes fall in. */
export async function consultFilters(file: ByteSource, probes: readonly Probe[]): Promise<void> {
  const open = probes.filter(({ filter, hashes }) => hashes.some((hash) => !answers.get(filter)?.has(hash)));
  if (open.length === 0) return;
  const heads = await readRanges(
    file,
    open.map(({ filter: { from, to } }) => ({ from, to: Math.min(to, from + FIRST_READ_BYTES) })),
  );
  const unread: (ByteRange & { readonly answer: (block: Uint8Array) => void })[] = [];
  const known = new Map<ByteRange, Map<bigint, boolean>>();
  for (const { filter } of open) {
    const earlier = answers.get(filter);
    known.set(filter, earlier && earlier.size < MAX_KEPT_ANSWERS ? earlier : new Map());
    answers.set(filter, known.get(filter)!);
  }
  open.forEach(({ filter, hashes }, i) => {
    const head = heads[i]!;
    const bits = bitsOf(head, filter.to - filter.from);
    for (const hash of hashes) {
      const answer = (block?: Uint8Array): void => void known.get(filter)!.set(hash, !block || hasBits(block, hash));
      if (!bits) {
        answer();
        continue;
      }
      const at = bits.from + BLOCK_BYTES * Number(((hash >> 32n) * BigInt(bits.blocks)) >> 32n);
      if (at + BLOCK_BYTES <= head.length) answer(head.subarray(at));
      else unread.push({ from: filter.from + at, to: filter.from + at + BLOCK_BYTES, answer });
    }
  });
  if (unread.length > 0) (await readRanges(file, unread)).forEach((block, i) => unread[i]!.answer(block));
}

/** Undefined unless it is an uncompressed split-block filter of XXH64 hashes that fits its room. */
function bitsOf(head: Uint8Array, room: number): { from: number; blocks: number } | undefined {
  return soundStruct(head, (header, from) => {
    const bytes = header.natural(1) ?? 0;
    const isKnown = [2, 3, 4].every((id) => header.struct(id)?.has(1));
    const fits = bytes > 0 && bytes % BLOCK_BYTES === 0 && from + bytes <= room;
    return isKnown && fits ? { from, blocks: bytes / BLOCK_BYTES } : undefined;
  });
}

function hasBits(block: Uint8Array, hash: bigint): boolean {
  const key = Number(BigInt.asUintN(32, hash));
  return SALTS.every((salt, word) => {
    const bit = Math.imul(key, salt) >>> 27;
    return block[4 * word + (bit >> 3)]! & (1 << (bit & 7));
  });
}
