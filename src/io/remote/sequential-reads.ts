import type { ByteRange } from "../byte-range.ts";
import { WINDOW_BYTES } from "./read-ahead.ts";

const MAX_STRIDE_BYTES = 2 ** 21;
const MIN_SEQUENTIAL_READS = 5;

/** Notices reads without a plan that walk through an object, as unpacking it does, and stays ahead of them. */
export class SequentialReads {
  /** Reads that overlap in time are no walk: whoever makes them knows where to go. */
  pending = 0;
  private start = 0;
  private last: ByteRange = { from: 0, to: 0 };
  private askedTo = 0;
  private reads = 0;

  after(read: ByteRange, size: number): ByteRange[] {
    const goesOn = this.pending === 0 && read.from >= this.last.from && read.from <= this.last.to + MAX_STRIDE_BYTES;
    if (!goesOn) [this.start, this.askedTo, this.reads] = [read.from, 0, 0];
    this.last = read;
    const lead = Math.min(WINDOW_BYTES, 2 * (read.to - this.start));
    if (++this.reads < MIN_SEQUENTIAL_READS || this.askedTo > read.to + lead / 2) return [];
    const from = Math.max(read.from, this.askedTo);
    this.askedTo = Math.min(size, read.to + lead);
    return [{ from, to: this.askedTo }];
  }
}
