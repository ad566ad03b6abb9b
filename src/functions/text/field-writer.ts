import { Exact } from "../../jit/exact.ts";
import { bytesOfValue } from "../../storage/values.ts";
import { textTable } from "../casts/enums.ts";
import type { Kernel } from "../kernel.ts";
import { eightDigits, ZERO } from "../casts/number-text.ts";
import { clampedIndex } from "../numeric/numbers.ts";
import { Writer } from "./writer.ts";

/** Appends the short fields of a date or a time without a branch: a piece that is not wanted is written over. */
export class FieldWriter extends Writer {
  private readonly k: Kernel;

  constructor(k: Kernel, capacity: number) {
    super(k.allocate(capacity));
    this.k = k;
  }

  literal(text: string, when = this.k.b.bool(true)): void {
    const bytes = bytesOfValue(text);
    for (let at = 0; at < bytes.length; at += 8) {
      const word = bytes.subarray(at, at + 8).reduceRight((rest, byte) => (rest << 8n) | BigInt(byte), 0n);
      this.end.get().store(this.k.b.constant("u64", word), at);
    }
    this.skip(Exact.select(when, bytes.length, 0).to("i32"));
  }

  /** A number of up to eight digits that is not negative, padded with zeros to `least` of them. */
  digits(value: Exact, least: number, when = this.k.b.bool(true)): void {
    const most = Math.max(least, String(value.range.max).length);
    if (most > 4) {
      const { characters, count } = eightDigits(value.to("u64"));
      const length = count.max(least);
      this.end.get().store(characters.shr(length.neg().add(8).shl(3)));
      return this.skip(this.k.b.select(when, length, 0));
    }
    let [word, count] = [this.k.b.constant("u64", 0), Exact.constant(this.k.b, least)];
    for (let place = 0, rest = value; place < most; place++, rest = rest.floorDiv(10)) {
      word = word.shl(8).or(rest.floorMod(10).add(ZERO).to("u64"));
      if (place >= least) count = count.add(Exact.of(rest.ne(0)));
    }
    this.end.get().store(word.shr(count.neg().add(most).mul(8).to("i32")));
    this.skip(Exact.select(when, count, 0).to("i32"));
  }

  name(names: readonly string[], index: Exact): void {
    const { data, length } = textTable(this.k, names)(clampedIndex(index, names.length));
    this.end.get().store(data.load("u8", 0, 16));
    this.skip(length);
  }

  nanos(nanos: Exact): void {
    this.digits(nanos.floorDiv(1000), 6);
    this.digits(nanos.floorMod(1000), 3);
  }

  /** The point and the nine digits after it, without the zeros at their end. */
  fraction(nanos: Exact): void {
    const point = this.end.get();
    this.k.b.if(nanos.ne(0), () => {
      this.literal(".");
      this.nanos(nanos);
      const significant = point.load("u8", 0, 16).ne(ZERO).bitmask();
      this.end.set(
        point.add(32).add(
          significant
            .and(2 ** 10 - 1)
            .unary("clz")
            .neg(),
        ),
      );
    });
  }
}
