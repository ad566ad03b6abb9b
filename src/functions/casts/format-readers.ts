// Generated code that reads timestamps in the formats of `strptime`.
import { Exact } from "../../jit/exact.ts";
import { defineRoutine } from "../../jit/routine.ts";
import type { Value } from "../../jit/value.ts";
import type { Text } from "../../storage/staged/text.ts";
import { DAY_NAMES, MICROS_PER_SECOND, MONTH_NAMES } from "../../types/time/calendar.ts";
import { type Range } from "../../types/sql-type.ts";
import { abbreviated, type Code, type Token, tokensOf, typeOfFormats } from "../../types/text/time-format.ts";
import { monthNumber, monthStart } from "../time/calendar.ts";
import type { Kernel } from "../kernel.ts";
import type { Reading } from "./number-readers.ts";
import { code, hasByte, oneOf } from "../text/bytes.ts";
import { Scanner } from "../text/scanner.ts";

/** In microseconds since 1970. */
export const FOUR_DIGIT_YEARS: Range = { min: -(2n ** 58n), max: 2n ** 58n };

type Fields = Partial<
  Record<"year" | "month" | "day" | "weekday" | "hour" | "half" | "minute" | "second" | "nanos" | "offset", Exact>
>;

/** The codes that generated code reads. Only those that are names need the kernel. */
const READERS: Partial<Record<Code, (scanner: Scanner, k: Kernel | undefined) => Fields>> = {
  Y: (scanner) => ({ year: scanner.number(0, 9999) }),
  y: (scanner) => ({ year: scanner.number(0, 99).add(31).floorMod(100).add(1969) }),
  m: (scanner) => ({ month: scanner.number(1, 12) }),
  b: (scanner, k) => ({ month: scanner.name(k!, abbreviated(MONTH_NAMES)).add(1) }),
  B: (scanner, k) => ({ month: scanner.name(k!, MONTH_NAMES).add(1) }),
  d: (scanner) => ({ day: scanner.number(1, 31) }),
  a: (scanner, k) => ({ weekday: scanner.name(k!, abbreviated(DAY_NAMES)) }),
  A: (scanner, k) => ({ weekday: scanner.name(k!, DAY_NAMES) }),
  H: (scanner) => ({ hour: scanner.number(0, 23) }),
  I: (scanner) => ({ hour: scanner.number(1, 12) }),
  p: (scanner, k) => ({ half: scanner.name(k!, ["AM", "PM"]) }),
  M: (scanner) => ({ minute: scanner.number(0, 59) }),
  S: (scanner) => ({ second: scanner.number(0, 59) }),
  g: (scanner) => ({ nanos: scanner.fraction(3) }),
  f: (scanner) => ({ nanos: scanner.fraction(6) }),
  Z(scanner) {
    scanner.require(scanner.acceptWord("UTC").xor(scanner.acceptWord("GMT")).and(scanner.isAtEnd));
    return {};
  },
  z(scanner) {
    const { seconds, isThere } = scanner.offset();
    scanner.require(isThere);
    return { offset: seconds };
  },
};

/** Microseconds since 1970. */
export function readTokens(scanner: Scanner, tokens: readonly Token[], k?: Kernel): Exact {
  const fields: Fields = {};
  for (const token of tokens) {
    if (typeof token === "string") scanner.literal(token);
    else Object.assign(fields, READERS[token.code]!(scanner, k));
  }
  return microsOf(scanner, fields);
}

/** Requires that the day and the hour exist. */
export function microsOf(scanner: Scanner, fields: Fields): Exact {
  const get = (name: keyof Fields, otherwise = 0): Exact =>
    fields[name] ?? Exact.constant(scanner.isAtEnd.b, otherwise);
  const month = monthNumber({ year: get("year", 1900), month: get("month", 1) });
  const days = monthStart(month).add(get("day", 1)).sub(1);
  scanner.require(days.lt(monthStart(month.add(1))));
  if (fields.half) scanner.require(get("hour").le(12));
  const hour = fields.half ? get("hour").floorMod(12).add(fields.half.mul(12)) : get("hour");
  const seconds = days.mul(24).add(hour).mul(60).add(get("minute")).mul(60).add(get("second")).sub(get("offset"));
  return seconds.mul(MICROS_PER_SECOND).add(get("nanos").floorDiv(1000));
}

/** Microseconds since 1970, unless the format has a rare code. */
export function readFormatted(k: Kernel, text: Text, format: string): Reading<Exact> | undefined {
  const tokens = tokensOf(format);
  if (tokens.some((token) => typeof token !== "string" && !READERS[token.code])) return undefined;
  const scanner = new Scanner(text);
  return { value: readTokens(scanner, tokens, k), isRead: scanner.isRead };
}

/** The full parser also takes `epoch` and `infinity`, and any spaces for one. Without those, it reads no more. */
const hasLooseForm = defineRoutine("has_loose_form", ["ptr", "i32"], ["bool"], (b, data, length) => {
  const isSpaceAt = (at: Value): Value =>
    at
      .lt(0)
      .or(at.ge(length))
      .or(data.add(at.max(0)).load("u8").eq(code(" ")));
  const text = { data, length };
  b.if(hasByte(text, oneOf(" ")), () =>
    b.for(0, length.add(1), (at) => b.if(isSpaceAt(at.sub(1)).and(isSpaceAt(at)), () => b.return(b.bool(true)))),
  );
  return [hasByte(text, (bytes) => oneOf(" -~")(bytes).not()).or(oneOf("iIeE-")(data.load("u8")))];
});

/** Reads by the first format that fits. `isRefused` if surely none does; where neither holds, the full parser must say. */
export function readInFormats(
  k: Kernel,
  text: Text,
  formats: readonly string[],
): Reading<Exact> & { isRefused: Value } {
  const { b } = k;
  const [value, isRead, isRefused] = [
    b.variable(b.constant("i64", 0)),
    b.variable(b.bool(false)),
    b.variable(b.bool(false)),
  ];
  b.block((done) => {
    for (const format of formats) {
      const reading = typeOfFormats([format]) === typeOfFormats(formats) && readFormatted(k, text, format);
      if (!reading) return;
      value.set(reading.value.to("i64"));
      isRead.set(reading.isRead);
      if (/%[zZ]|^ | $|  |[^ -~]/.test(format)) return;
      done(reading.isRead);
      done(hasLooseForm(b, text.data, text.length)[0]);
    }
    isRefused.set(b.bool(true));
  });
  return { value: Exact.of(value.get(), FOUR_DIGIT_YEARS), isRead: isRead.get(), isRefused: isRefused.get() };
}
