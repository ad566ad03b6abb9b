import { check, UNDECODABLE } from "../../errors.ts";

/** Reads a part of the compressed bytes, from its start. */
export class Input {
  readonly bytes: Uint8Array;
  at: number;
  readonly end: number;

  constructor(bytes: Uint8Array, at = 0, end = bytes.length) {
    this.bytes = bytes;
    this.at = at;
    this.end = end;
  }

  get length(): number {
    return this.end - this.at;
  }

  take(length: number): Input {
    check(length <= this.length, UNDECODABLE);
    return new Input(this.bytes, this.at, (this.at += length));
  }

  /** Little-endian. */
  number(length: number): number {
    check(length <= this.length, UNDECODABLE);
    let value = 0;
    for (let i = length - 1; i >= 0; i--) value = value * 256 + this.bytes[this.at + i]!;
    this.at += length;
    return value;
  }

  /** Up to sixteen bits, at a position that counts the bits of all the bytes. */
  bitsAt(position: number, count: number): number {
    const { bytes } = this;
    const at = position >> 3;
    const word = (bytes[at] ?? 0) | ((bytes[at + 1] ?? 0) << 8) | ((bytes[at + 2] ?? 0) << 16);
    return (word >> (position & 7)) & ((1 << count) - 1);
  }

  /** As a stream of bits, it is read backwards from its highest 1, whose position this is. */
  lastBit(): number {
    check(this.length > 0 && this.bytes[this.end - 1], UNDECODABLE);
    return 8 * (this.end - 1) + highestBit(this.bytes[this.end - 1]!);
  }
}

export function highestBit(value: number): number {
  return 31 - Math.clz32(value);
}
