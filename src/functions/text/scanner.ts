import { Exact } from "../../jit/exact.ts";
import type { Operand, Value } from "../../jit/value.ts";
import { bytesOfValue } from "../../storage/values.ts";
import { textTable } from "../casts/enums.ts";
import type { Kernel } from "../kernel.ts";
import { ZERO } from "../casts/number-text.ts";
import { leadingDigits, tenToThe } from "../casts/number-readers.ts";
import { between, type Bytes, code, firstByte, hasWord, lanesBefore, oneOf } from "./bytes.ts";

/** Goes through a string, and remembers whether all was as expected. It never passes the end. */
export class Scanner {
  private readonly text: Bytes;
  private at: Value;
  private fits: Value;

  constructor(text: Bytes) {
    this.text = text;
    this.at = text.data.b.i32(0);
    this.fits = text.data.b.bool(true);
  }

  get isAtEnd(): Value {
    return this.at.eq(this.text.length);
  }

  get isRead(): Value {
    return this.fits.and(this.isAtEnd);
  }

  /** How many bytes it has taken, or zero if they were not as expected. */
  get taken(): Value {
    return this.at.b.select(this.fits, this.at, 0);
  }

  require(condition: Value): void {
    this.fits = this.fits.and(condition);
  }

  accept(byte: Operand): Value {
    const isThere = this.isAtEnd.not().and(this.byte(0).eq(byte));
    this.at = this.at.add(isThere.to("i32"));
    return isThere;
  }

  acceptWord(word: string): Value {
    const isThere = hasWord(this.text, this.at, word);
    this.at = this.at.add(isThere.to("i32").mul(word.length));
    return isThere;
  }

  literal(text: string): void {
    for (const byte of bytesOfValue(text)) this.require(this.accept(byte));
  }

  /** Up to `most` digits, of which more than two are read eight at once. */
  digits(most: number, when = this.at.b.bool(true)): { whole: Exact; count: Value } {
    const { b } = this.at;
    let [whole, count, goesOn] = [b.i32(0), b.i32(0), when];
    if (most > 2) {
      const room = b.select(when, this.text.length.sub(this.at).min(most), 0);
      ({ value: whole, count } = leadingDigits(this.text.data.add(this.at), room));
    }
    for (let i = most > 2 ? 8 : 0; i < most; i++) {
      const digit = this.byte(i).sub(ZERO);
      goesOn = goesOn.and(count.eq(i)).and(digit.le(9)).and(this.at.add(i).lt(this.text.length));
      whole = b.select(goesOn, whole.mul(10).add(digit.to(whole.element)), whole);
      count = count.add(goesOn.to("i32"));
    }
    this.at = this.at.add(count);
    return { whole: Exact.of(whole.to("i32"), { min: 0n, max: 10n ** BigInt(most) - 1n }), count };
  }

  number(min: number, max: number): Exact {
    const [{ whole, count }, range] = [this.digits(String(max).length), { min: BigInt(min), max: BigInt(max) }];
    this.require(count.gt(0).and(whole.within(range)));
    return whole.assume(range);
  }

  /** In nanoseconds. */
  fraction(most: number, when = this.at.b.bool(true)): Exact {
    const { whole, count } = this.digits(most, when);
    this.require(count.gt(0).or(when.not()));
    const scale = tenToThe(count.neg().add(9).min(8));
    return Exact.of(whole.to("i32").mul(scale), { min: 0n, max: 999_999_999n });
  }

  /** The letters that come next, which may be none. */
  word(): Bytes {
    const start = this.at;
    this.at = firstByte(this.text, (bytes) => oneOf("a-zA-Z")(bytes).not(), start);
    return between(this.text, start, this.at);
  }

  /** The position of the name that comes next, in any case. Names are up to sixteen letters. */
  name(k: Kernel, names: readonly string[]): Exact {
    const { b } = k;
    const nameAt = textTable(
      k,
      names.map((name) => name.toLowerCase()),
    );
    const [found, bytes] = [b.variable(b.i32(0)), b.variable(b.i32(0))];
    const next = this.text.data.add(this.at).load("u8", 0, 16).or(0x20);
    b.for(0, names.length, (i, exit) => {
      const { data, length } = nameAt(i.to("u32"));
      const alike = lanesBefore(data.load("u8", 0, 16).ne(next)).min(this.text.length.sub(this.at));
      b.if(alike.ge(length), () => {
        found.set(i);
        bytes.set(length);
        exit();
      });
    });
    this.require(bytes.get().gt(0));
    this.at = this.at.add(bytes.get());
    return Exact.of(found.get(), { min: 0n, max: BigInt(names.length - 1) });
  }

  /** Seconds ahead of UTC, from `+01`, `+0130` or `+01:30`, where `isThere` holds. */
  offset(): { seconds: Exact; isThere: Value } {
    const isBehind = this.accept(code("-"));
    const hasPlus = this.accept(code("+"));
    const isThere = isBehind.or(hasPlus);
    const hours = this.digits(2, isThere);
    const hasColon = this.accept(code(":"));
    const minutes = this.digits(2, isThere);
    const hasMinutes = minutes.count.eq(2).or(minutes.count.eq(0).and(hasColon.not()));
    this.require(isBehind.and(hasPlus).not().and(hours.count.eq(2).or(isThere.not())).and(hasMinutes));
    const seconds = hours.whole.mul(60).add(minutes.whole).mul(60);
    return { seconds: Exact.select(isBehind, seconds.neg(), seconds), isThere };
  }

  private byte(ahead: number): Value {
    return this.text.data.add(this.at).load("u8", ahead);
  }
}
