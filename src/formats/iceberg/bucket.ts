import { splitDays } from "../../types/time/calendar.ts";
import { bytesOfValue } from "../../storage/values.ts";
import { countsNanos, type SqlType, UNSIGNED_BIAS } from "../../types/sql-type.ts";
import type { SqlValue } from "../../types/value.ts";

function rotated(word: number, bits: number): number {
  return (word << bits) | (word >>> (32 - bits));
}

/** The 32-bit x86 variant of MurmurHash3, with a seed of zero. */
function murmur3(bytes: Uint8Array): number {
  let hash = 0;
  for (let at = 0; at < bytes.length; at += 4) {
    const word = bytes.subarray(at, at + 4).reduceRight((high, byte) => (high << 8) | byte, 0);
    hash ^= Math.imul(rotated(Math.imul(word, 0xcc9e2d51), 15), 0x1b873593);
    if (at + 4 <= bytes.length) hash = Math.imul(rotated(hash, 13), 5) + 0xe6546b64;
  }
  hash ^= bytes.length;
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return hash ^ (hash >>> 16);
}

function littleEndian(value: bigint, length: number): Uint8Array {
  return Uint8Array.from({ length }, (_, i) => Number((value >> BigInt(8 * i)) & 0xffn));
}

/** The hash by which the `bucket` transform places a string, a BLOB or a value of an exact type. */
export function bucketHash(value: SqlValue, type: SqlType): number {
  if (typeof value !== "bigint") return murmur3(bytesOfValue(value as string | Uint8Array));
  if (type.id === "UUID") return murmur3(littleEndian(value + UNSIGNED_BIAS, 16).reverse());
  if (type.id === "DECIMAL") {
    let length = 1;
    while (BigInt.asIntN(8 * length, value) !== value) length++;
    return murmur3(littleEndian(value, length).reverse());
  }
  return murmur3(littleEndian(countsNanos(type) ? (value - splitDays(value, 1000n)[1]) / 1000n : value, 8));
}
