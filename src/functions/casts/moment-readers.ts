import { Exact } from "../../jit/exact.ts";
import { defineRoutine } from "../../jit/routine.ts";
import type { Value } from "../../jit/value.ts";
import type { Text } from "../../storage/staged/text.ts";
import { MICROS_PER_HOUR, MICROS_PER_SECOND } from "../../types/time/calendar.ts";
import {
  BIGINT,
  countsNanos,
  INTEGER,
  rangeOfType,
  finiteRange,
  isZoned,
  MICROS_PER_DAY,
  type Range,
  type SqlType,
  TICKS_PER_DAY,
  TIMESTAMPTZ,
} from "../../types/sql-type.ts";
import { tokensOf } from "../../types/text/time-format.ts";
import { monthNumber, monthStart } from "../time/calendar.ts";
import type { Kernel } from "../kernel.ts";
import { divideRounding, integerTable } from "../numeric/numbers.ts";
import type { Reading } from "./number-readers.ts";
import { between, code, lastByte, oneOf } from "../text/bytes.ts";
import { Scanner } from "../text/scanner.ts";
import { partNamed } from "../time/part-names.ts";
import { toInstant, tryToInstant } from "../time/zones.ts";
import { Interval } from "../../storage/staged/datum.ts";
import { INTERVAL_UNITS } from "../../types/time/date-parts.ts";
import { FOUR_DIGIT_YEARS, microsOf, readTokens } from "./format-readers.ts";

const FOUR_DIGIT_DAYS: Range = { min: -(2n ** 22n), max: 2n ** 22n };
const NANOS: Range = { min: 0n, max: 999_999_999n };

/** `13:45`, or `13:45:06` and any fraction: its whole seconds in microseconds, and its nanoseconds. */
function readClock(scanner: Scanner): [Exact, Exact] {
  const hour = scanner.number(0, 23);
  scanner.literal(":");
  const minute = scanner.digits(2);
  const hasSeconds = scanner.accept(code(":"));
  const second = scanner.digits(2, hasSeconds);
  scanner.require(minute.count.eq(2).and(minute.whole.lt(60)).and(second.whole.lt(60)));
  const hasFraction = scanner.accept(code("."));
  scanner.require(second.count.gt(0).or(hasSeconds.or(hasFraction).not()));
  const micros = hour.mul(60).add(minute.whole).mul(60).add(second.whole).mul(MICROS_PER_SECOND);
  return [micros.assume({ min: 0n, max: MICROS_PER_DAY - MICROS_PER_SECOND }), scanner.fraction(9, hasFraction)];
}

/**
 * Reads `2024-12-30` or `2024/12/30`, a time, and `Z`, `UTC` or an offset, or the first one or two of those. Gives
 * microseconds, nanoseconds, the offset and whether there is one.
 */
const readIso = defineRoutine(
  "read_iso_moment",
  ["ptr", "i32"],
  ["i64", "i32", "i32", "bool", "bool"],
  (b, data, length) => {
    const scanner = new Scanner({ data, length });
    const hasSlashes = data.load("u8", "2024".length).eq(code("/")).and(length.gt("2024".length));
    const separator = b.select(hasSlashes, b.constant("u8", code("/")), code("-"));
    const year = scanner.number(0, 9999);
    const [month, day] = [12, 31].map((most) => {
      scanner.require(scanner.accept(separator));
      return scanner.number(1, most);
    }) as [Exact, Exact];
    const midnight = microsOf(scanner, { year, month, day });
    b.if(scanner.isAtEnd, () => b.return(midnight.to("i64"), b.i32(0), b.i32(0), b.bool(false), scanner.isRead));
    scanner.require(scanner.accept(code(" ")).xor(scanner.accept(code("T"))));
    const [time, nanos] = readClock(scanner);
    const wall = midnight.add(time);
    b.if(scanner.isAtEnd, () => b.return(wall.to("i64"), nanos.to("i32"), b.i32(0), b.bool(false), scanner.isRead));
    const [isZ, isNamed] = [scanner.accept(code("Z")), scanner.acceptWord(" UTC")];
    const { seconds, isThere } = scanner.offset();
    scanner.require(Exact.of(isZ).add(Exact.of(isNamed)).add(Exact.of(isThere)).eq(1));
    return [wall.to("i64"), nanos.to("i32"), seconds.to("i32"), b.bool(true), scanner.isRead];
  },
);

/** The day of what `readIso` reads. Most dates have their digits in fixed places, and are read without a scanner. */
const readIsoDay = defineRoutine("read_iso_day", ["ptr", "i32"], ["i32", "bool"], (b, data, length) => {
  const isDash = (at: number): Value => data.load("u8", at).eq(code("-"));
  let fits = length.eq("2024-12-30".length).and(isDash(4)).and(isDash(7));
  const part = (places: readonly number[], min: bigint, max: bigint): Exact => {
    const digits = places.map((at) => data.load("u8", at).to("u32").sub(code("0")));
    const whole = digits.reduce((all, digit) => all.mul(10).add(digit));
    fits = digits.reduce((all, digit) => all.and(digit.le(9)), fits.and(whole.ge(min)).and(whole.le(max)));
    return Exact.of(whole, { min, max });
  };
  const month = monthNumber({ year: part([0, 1, 2, 3], 0n, 9999n), month: part([5, 6], 1n, 12n) });
  const days = monthStart(month)
    .add(part([8, 9], 1n, 31n))
    .sub(1);
  b.if(fits.and(days.lt(monthStart(month.add(1)))), () => b.return(days.to("i32"), b.bool(true)));
  const [micros, , , , isRead] = readIso(b, data, length);
  return [Exact.of(micros, FOUR_DIGIT_YEARS).floorDiv(MICROS_PER_DAY).to("i32"), isRead];
});

/** A date or a timestamp. */
export function readMoment(k: Kernel, { data, length }: Text, type: SqlType): Reading<Exact> {
  if (type.id === "DATE") {
    const [days, isRead] = readIsoDay(k.b, data, length);
    return { value: Exact.of(days, FOUR_DIGIT_DAYS), isRead };
  }
  const [whole, fraction, offset, hasOffset, isRead] = readIso(k.b, data, length);
  const [wall, nanos] = [Exact.of(whole, FOUR_DIGIT_YEARS), Exact.of(fraction, NANOS)];

  const given = wall.sub(Exact.of(offset).mul(MICROS_PER_SECOND));
  const micros = isZoned(type) ? Exact.select(hasOffset, given, toInstant(k, wall)) : wall;
  const ticks = countsNanos(type)
    ? micros.mul(1000).add(nanos)
    : divideRounding(micros.add(nanos.floorDiv(1000)), MICROS_PER_DAY / TICKS_PER_DAY[type.id]!);
  return { value: ticks.assume(finiteRange(type)), isRead: isRead.and(ticks.within(finiteRange(type))) };
}

/** Also reads a TIMESTAMPTZ whose time is followed by the name of a zone. */
export function orInNamedZone(k: Kernel, usual: Reading<Exact>, text: Text): Reading<Exact> {
  const { b } = k;
  const [micros, isRead] = [b.variable(usual.value.to("i64")), b.variable(usual.isRead)];
  b.block((skip) => {
    skip(usual.isRead.or(k.matters.not()));
    const space = lastByte(text, oneOf(" "));
    skip(space.le("2024-12-30".length));
    const [wall, nanos, , hasOffset, isTime] = readIso(b, text.data, space);
    skip(isTime.not().or(hasOffset));
    const name = text.slice(space.add(1), text.length.sub(space).sub(1));
    const { instant, isKnown } = tryToInstant(k, Exact.of(wall, FOUR_DIGIT_YEARS), name);
    micros.set(instant.add(Exact.of(nanos, NANOS).floorDiv(1000)).to("i64"));
    isRead.set(isKnown);
  });
  return { value: Exact.of(micros.get(), finiteRange(TIMESTAMPTZ)), isRead: isRead.get() };
}

/** A TIME or a TIME_NS. */
export function readTime(text: Text, type: SqlType): Reading<Exact> {
  const scanner = new Scanner(text);
  const [micros, nanos] = readClock(scanner);
  return {
    value: countsNanos(type) ? micros.mul(1000).add(nanos) : micros.add(nanos.floorDiv(1000)),
    isRead: scanner.isRead,
  };
}

const INTERVAL_FIELDS = ["months", "days", "micros"] as const;
/** So few terms of eight digits cannot overflow 64 bits. */
const MAX_TERMS = 5;

/** Terms such as `3 days` or `3d`, and then perhaps a clock. */
export function readInterval(k: Kernel, text: Text): Reading<Interval> {
  const { b } = k;
  const [at, totals] = [b.variable(b.i32(0)), INTERVAL_FIELDS.map(() => b.variable(b.constant("i64", 0)))];

  const begin = (): { scanner: Scanner; count: Exact; sign: Exact } => {
    const scanner = new Scanner(between(text, at.get(), text.length));
    const sign = Exact.select(scanner.accept(code("-")), -1, 1);
    return { scanner, sign, count: scanner.number(0, 99_999_999) };
  };
  b.for(0, MAX_TERMS, (_, exit) => {
    const { scanner, sign, count } = begin();
    scanner.accept(code(" "));
    const word = scanner.word();
    exit(scanner.taken.eq(0).or(word.length.eq(0)));
    const unit = partNamed(k, word, Object.keys(INTERVAL_UNITS));
    exit(unit.lt(0));
    scanner.accept(code(" "));
    INTERVAL_FIELDS.forEach((field, i) => {
      const sizes = Object.values(INTERVAL_UNITS).map(([own, size]) => (own === field ? size : 0n));
      totals[i]!.set(totals[i]!.get().add(integerTable(k, sizes)(unit.to("u32")).mul(count).mul(sign).to("i64")));
    });
    at.set(at.get().add(scanner.taken));
  });
  const { scanner, sign, count: hours } = begin();
  const rest = readTokens(scanner, tokensOf(":%M:%S")).floorMod(MICROS_PER_HOUR);
  const clock = hours
    .mul(MICROS_PER_HOUR)
    .add(rest)
    .add(scanner.fraction(6, scanner.accept(code("."))).floorDiv(1000));
  const [months, days, micros] = totals.map((total) => Exact.of(total.get())) as [Exact, Exact, Exact];
  const fields = rangeOfType(INTEGER);
  const time = micros.add(Exact.select(scanner.isRead, clock.mul(sign), 0)).assume(rangeOfType(BIGINT));
  const isWhole = scanner.isRead.or(at.get().eq(text.length).and(text.length.gt(0)));
  const isRead = isWhole.and(months.within(fields)).and(days.within(fields));
  return { value: new Interval(months.assume(fields), days.assume(fields), time), isRead };
}
