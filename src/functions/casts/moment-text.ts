import { Exact } from "../../jit/exact.ts";
import { Text } from "../../storage/staged/text.ts";
import { bytesOfValue } from "../../storage/values.ts";
import {
  type Civil,
  DAY_NAMES,
  daysOfCivil,
  MICROS_PER_HOUR,
  MICROS_PER_SECOND,
  MONTH_NAMES,
} from "../../types/time/calendar.ts";
import {
  finiteRange,
  countsNanos,
  isZoned,
  MICROS_PER_DAY,
  type Range,
  type SqlType,
  TICKS_PER_DAY,
} from "../../types/sql-type.ts";
import { abbreviated, type Code, type Token, tokensOf } from "../../types/text/time-format.ts";
import { civilOf, dayOfYear, isInfinite, isoWeek, isoWeekday, isoYear, weekday } from "../time/calendar.ts";
import { FieldWriter } from "../text/field-writer.ts";
import type { Kernel } from "../kernel.ts";
import { offsetAt } from "../time/zones.ts";
import type { Value } from "../../jit/value.ts";
import type { Interval } from "../../storage/staged/datum.ts";

/** The most that a code other than `%Z` writes. */
const CODE_BYTES = 10;
const EIGHT_DIGITS: Range = { min: -99_999_998n, max: 99_999_998n };

/** What a value shows on a calendar and a clock. */
interface Fields extends Civil<Exact> {
  readonly days: Exact;
  readonly seconds: Exact;
  readonly nanos: Exact;
  readonly offset: Exact;
  readonly zoneName: string;
}

/** `value` is a finite date or timestamp. */
function fieldsOf(k: Kernel, value: Exact, type: SqlType): Fields {
  const zero = Exact.constant(k.b, 0);
  const perSecond = TICKS_PER_DAY[type.id]! / 86_400n;
  const offset = isZoned(type) ? offsetAt(k, value.floorDiv(perSecond / 1_000_000n)) : zero;
  const wall = perSecond ? value.floorDiv(perSecond).add(offset) : undefined;
  const days = wall?.floorDiv(86_400) ?? value;
  const nanos = perSecond ? value.floorMod(perSecond).mul(10n ** 9n / perSecond) : zero;
  const zoneName = isZoned(type) ? k.zone.name : "";
  return { ...civilOf(days), days, seconds: wall?.floorMod(86_400) ?? zero, nanos, offset, zoneName };
}

type Write = (out: FieldWriter, fields: Fields, isPadded: boolean) => void;

function number(digits: number, of: (fields: Fields) => Exact): Write {
  return (out, fields, isPadded) => out.digits(of(fields), isPadded ? digits : 1);
}

function name(names: readonly string[], of: (fields: Fields) => Exact): Write {
  return (out, fields) => out.name(names, of(fields));
}

function writeYear(out: FieldWriter, year: Exact): void {
  out.digits(year.max(0), 4, year.ge(0));
  if (year.range.min >= 0n) return;
  out.literal("-", year.lt(0));
  out.digits(year.abs(), 1, year.lt(0));
}

function writeOffset(out: FieldWriter, offset: Exact): void {
  const minutes = offset.abs().floorDiv(60);
  out.literal("-", offset.lt(0));
  out.literal("+", offset.ge(0));
  out.digits(minutes.floorDiv(60), 2);
  writeUnlessZero(out, minutes.floorMod(60));
}

function writeUnlessZero(out: FieldWriter, count: Exact): void {
  out.literal(":", count.ne(0));
  out.digits(count, 2, count.ne(0));
}

function writeClock(out: FieldWriter, seconds: Exact, nanos: Exact): void {
  out.digits(seconds.floorDiv(3600), 2);
  for (const unit of [60, 1]) {
    out.literal(":");
    out.digits(seconds.floorDiv(unit).floorMod(60), 2);
  }
  out.fraction(nanos);
}

const WRITES: Readonly<Record<Code, Write>> = {
  Y: (out, { year }) => writeYear(out, year),
  G: (out, { days }) => writeYear(out, isoYear(days)),
  y: number(2, ({ year }) => year.abs().floorMod(100)),
  m: number(2, ({ month }) => month),
  b: name(abbreviated(MONTH_NAMES), ({ month }) => month.sub(1)),
  B: name(MONTH_NAMES, ({ month }) => month.sub(1)),
  d: number(2, ({ day }) => day),
  j: number(3, ({ days }) => dayOfYear(days)),
  a: name(abbreviated(DAY_NAMES), ({ days }) => weekday(days)),
  A: name(DAY_NAMES, ({ days }) => weekday(days)),
  w: number(1, ({ days }) => weekday(days)),
  u: number(1, ({ days }) => isoWeekday(days)),
  U: number(2, ({ days }) => dayOfYear(days).add(6).sub(weekday(days)).floorDiv(7)),
  W: number(2, ({ days }) => dayOfYear(days).add(7).sub(isoWeekday(days)).floorDiv(7)),
  V: number(2, ({ days }) => isoWeek(days)),
  H: number(2, ({ seconds }) => seconds.floorDiv(3600)),
  I: number(2, ({ seconds }) => seconds.floorDiv(3600).add(11).floorMod(12).add(1)),
  p: name(["AM", "PM"], ({ seconds }) => seconds.floorDiv(12 * 3600)),
  M: number(2, ({ seconds }) => seconds.floorDiv(60).floorMod(60)),
  S: number(2, ({ seconds }) => seconds.floorMod(60)),
  g: number(3, ({ nanos }) => nanos.floorDiv(1_000_000)),
  f: number(6, ({ nanos }) => nanos.floorDiv(1000)),
  n: (out, { nanos }) => out.nanos(nanos),
  z(out, { offset }) {
    writeOffset(out, offset);
    writeUnlessZero(out, offset.abs().floorMod(60));
  },
  Z: (out, { zoneName }) => out.literal(zoneName),
};

function writeFormat(k: Kernel, fields: Fields, tokens: readonly Token[], room = 0): FieldWriter {
  const most = Math.max(CODE_BYTES, fields.zoneName.length);
  const sizes = tokens.map((token) => (typeof token === "string" ? bytesOfValue(token).length : most));
  const out = new FieldWriter(
    k,
    sizes.reduce((sum, size) => sum + size, room),
  );
  for (const token of tokens) {
    if (typeof token === "string") out.literal(token);
    else WRITES[token.code](out, fields, token.isPadded);
  }
  return out;
}

/** Writes a date or a timestamp as `strftime` does. */
export function formattedMoment(k: Kernel, value: Exact, type: SqlType, tokens: readonly Token[]): Text {
  const finite = writeFormat(k, fieldsOf(k, value.assume(finiteRange(type)), type), tokens).text();
  return Text.select(
    isInfinite(value, type),
    Text.select(value.lt(0), k.text("-infinity"), k.text("infinity")),
    finite,
  );
}

/** The finite values of a DATE or a timestamp whose year has four digits in every zone. */
export function fourDigitYears(type: SqlType): Range {
  const at = (year: number, day: number): bigint =>
    BigInt(daysOfCivil({ year, month: 1, day })) * TICKS_PER_DAY[type.id]!;
  const margin = Number(isZoned(type));
  const [finite, min, max] = [finiteRange(type), at(1, 1 + margin), at(10_000, 1 - margin) - 1n];
  return finite.max < max ? finite : { min, max };
}

/** Writes a DATE or a timestamp that lies in `fourDigitYears`, as a cast does. */
export function momentText(k: Kernel, value: Exact, type: SqlType): Text {
  const fields = fieldsOf(k, value, type);
  const year = fields.year.assume({ min: 1n, max: 9999n });
  if (type.id === "DATE") return writeFormat(k, { ...fields, year }, tokensOf("%x")).text();
  const out = writeFormat(k, { ...fields, year }, tokensOf("%x "), CODE_BYTES);
  writeClock(out, fields.seconds, fields.nanos);
  if (isZoned(type)) writeOffset(out, fields.offset);
  return out.text();
}

/** Writes a TIME or a TIME_NS, as a cast does. */
export function timeText(k: Kernel, ticks: Exact, type: SqlType): Text {
  const perSecond = ((countsNanos(type) ? 1000n : 1n) * MICROS_PER_DAY) / 86_400n;
  const out = new FieldWriter(k, 2 * CODE_BYTES);
  writeClock(out, ticks.floorDiv(perSecond), ticks.floorMod(perSecond).mul(10n ** 9n / perSecond));
  return out.text();
}

/** Writes an interval as a cast does, where no field has more than eight digits. */
export function intervalText(k: Kernel, { months, days, micros }: Interval): { text: Text; isWritten: Value } {
  const counts = { year: months.div(12), month: months.rem(12), day: days };
  const hours = micros.div(MICROS_PER_HOUR);
  const isWritten = [counts.year, days, hours].map((count) => count.within(EIGHT_DIGITS)).reduce((x, y) => x.and(y));
  const out = new FieldWriter(k, 8 * CODE_BYTES);
  for (const [unit, count] of Object.entries(counts))
    k.b.if(count.ne(0), () => {
      out.literal("-", count.lt(0));
      out.digits(count.assume(EIGHT_DIGITS).abs(), 1);
      out.literal(` ${unit}`);
      out.literal("s", count.abs().gt(1));
      out.literal(" ");
    });
  const size = micros
    .assume({ min: (EIGHT_DIGITS.min - 1n) * MICROS_PER_HOUR, max: (EIGHT_DIGITS.max + 1n) * MICROS_PER_HOUR })
    .abs();
  k.b.if(
    micros.ne(0).or(out.length.eq(0)),
    () => {
      out.literal("-", micros.lt(0));
      writeClock(out, size.floorDiv(MICROS_PER_SECOND), size.floorMod(MICROS_PER_SECOND).mul(1000));
    },
    () => out.skip(-1),
  );
  return { text: out.text(), isWritten };
}
