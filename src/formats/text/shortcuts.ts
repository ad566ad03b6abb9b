// The commonest cells, read a word at a time without a call or a branch. Whatever these leave goes to the full readers.

import { leadingDigits, type Reading } from "../../functions/casts/number-readers.ts";
import { byteAt, type Bytes, code } from "../../functions/text/bytes.ts";
import { Exact } from "../../jit/exact.ts";
import type { Value } from "../../jit/value.ts";
import type { Staged } from "../../storage/staged/datum.ts";
import { rangeOfType } from "../../types/sql-type.ts";
import { MICROS_PER_SECOND } from "../../types/time/calendar.ts";
import type { Spelling } from "./spelling.ts";

/** So many digits make an exact double, and then one division rounds rightly. */
const MAX_EXACT_DIGITS = 15;
/** Two bits for each month: its days over 28. A leap day is left to the full reader. */
const MONTH_LENGTHS = 0x3bbeecc;
/** From 1 March of the year 0 to 1970. */
const EPOCH_DAYS = 719_468;

export function readShort(cell: Bytes, { type, format, hasDecimalComma }: Spelling): Reading<Staged> | undefined {
  const exact = ({ value, isRead }: Reading<Value>): Reading<Staged> => ({
    value: Exact.of(value).assume(rangeOfType(type)),
    isRead,
  });
  if (format) return undefined;
  if (type.id === "BIGINT" || type.id === "INTEGER") return exact(readInteger(cell));
  if (type.id === "DOUBLE") return readDouble(cell, hasDecimalComma ? "," : ".");
  if (type.id === "DATE") return exact(readDay(cell, cell.length.eq("2024-01-31".length)));
  return type.id === "TIMESTAMP" ? exact(readSecond(cell)) : undefined;
}

/** A sign and up to eight digits, without a leading zero. */
function wholePart(cell: Bytes): Reading<Value> & { isNegative: Value; count: Value; end: Value } {
  const isNegative = byteAt(cell, 0).eq(code("-"));
  const sign = isNegative.to("i32");
  const { value, count } = leadingDigits(cell.data.add(sign), cell.length.sub(sign));
  const isRead = count.eq(1).or(count.gt(1).and(byteAt(cell, sign).ne(code("0"))));
  return { value, isRead, isNegative, count, end: sign.add(count) };
}

function readInteger(cell: Bytes): Reading<Value> {
  const { value, isRead, isNegative, end } = wholePart(cell);
  const size = value.to("i32");
  return { value: size.b.select(isNegative, size.neg(), size), isRead: isRead.and(end.eq(cell.length)) };
}

function readDouble(cell: Bytes, mark: string): Reading<Value> {
  const { value, isRead, isNegative, count, end } = wholePart(cell);
  const fraction = leadingDigits(cell.data.add(end.add(1)), cell.length.sub(end).sub(1));
  const hasFraction = byteAt(cell, end)
    .eq(code(mark))
    .and(fraction.count.gt(0))
    .and(end.add(1).add(fraction.count).eq(cell.length));
  const digits = value.mul(fraction.scale).add(fraction.value);
  const size = digits.to("i64").to("f64").div(fraction.scale.to("i64").to("f64"));
  return {
    value: size.b.select(isNegative, size.neg(), size),
    isRead: isRead.and(end.eq(cell.length).or(hasFraction)).and(count.add(fraction.count).le(MAX_EXACT_DIGITS)),
  };
}

/** Matches eight bytes with a pattern in which 0 stands for a digit. `pairAt` gives the value of two digits. */
function match(data: Value, pattern: string): { isRead: Value; pairAt: (offset: number) => Value } {
  const word = (byteOf: (character: string) => number): bigint =>
    Array.from(pattern).reduceRight((all, each) => (all << 8n) | BigInt(byteOf(each)), 0n);
  const digits = data.load("u64").xor(word(code));
  const excess = digits.add(word((each) => (each === "0" ? 0x76 : 0x7f))).or(digits);
  const pairs = digits.mul(10).add(digits.shr(8));
  return {
    isRead: excess.and(word(() => 0x80)).eq(0),
    pairAt: (offset) =>
      pairs
        .shr(8 * offset)
        .to("u32")
        .and(0xff),
  };
}

function readDay({ data }: Bytes, hasLength: Value): Reading<Value> {
  const [head, tail] = [match(data, "0000-00-"), match(data.add(2), "00-00-00")];
  const [year, month, day] = [head.pairAt(0).mul(100).add(head.pairAt(2)), head.pairAt(5), tail.pairAt(6)];
  const monthDays = month.like(MONTH_LENGTHS).shr(month.and(15).shl(1)).and(3).add(28);
  const isValid = year.ge(1000).and(month.sub(1).lt(12)).and(day.sub(1).lt(monthDays));
  // Years are counted from March, which puts a leap day last.
  const isEarly = month.lt(3).to("u32");
  const [years, months] = [year.sub(isEarly), month.add(isEarly.mul(12)).sub(3)];
  const leapDays = years.shr(2).sub(years.div(100)).add(years.div(400));
  const days = years.mul(365).add(leapDays).add(months.mul(153).add(2).div(5)).add(day);
  return {
    value: days.to("i32").sub(EPOCH_DAYS + 1),
    isRead: hasLength.and(head.isRead).and(tail.isRead).and(isValid),
  };
}

function readSecond(cell: Bytes): Reading<Value> {
  const parting = byteAt(cell, 10);
  const hasClock = cell.length.eq("2024-01-31 14:05:00".length).and(parting.eq(code(" ")).or(parting.eq(code("T"))));
  const [day, clock] = [readDay(cell, hasClock), match(cell.data.add(11), "00:00:00")];
  const [hour, minute, second] = [clock.pairAt(0), clock.pairAt(3), clock.pairAt(6)];
  const seconds = day.value.to("i64").mul(86_400).add(hour.mul(60).add(minute).mul(60).add(second).to("i64"));
  const isValid = hour.lt(24).and(minute.lt(60)).and(second.lt(60));
  return { value: seconds.mul(MICROS_PER_SECOND), isRead: day.isRead.and(clock.isRead).and(isValid) };
}
