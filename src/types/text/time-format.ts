import { invalidInput } from "../diagnostic.ts";
import { type SqlType, TIMESTAMP, TIMESTAMP_NS, TIMESTAMPTZ, TIMESTAMPTZ_NS } from "../sql-type.ts";
import { type Civil, civilOfDays, DAY_NAMES, daysOfCivil, isRealDay, MONTH_NAMES } from "../time/calendar.ts";
import { offsetOfFields } from "../time/time-zone.ts";
import { parseTimestamp, timestampOf } from "./parse-temporal.ts";

/** What the codes of a format have read. */
interface Fields extends Partial<Civil> {
  readonly hour?: number;
  readonly minute?: number;
  readonly second?: number;
  readonly nanos?: number;
  readonly isAfternoon?: boolean;
  readonly dayOfYear?: number;
  /** From 0 for Sunday. */
  readonly weekday?: number;
  readonly sundayWeek?: number;
  readonly mondayWeek?: number;
  readonly isoYear?: number;
  readonly isoWeek?: number;
  readonly isoWeekday?: number;
  /** Seconds ahead of UTC, or the name of a zone. */
  readonly zone?: number | string;
}

/** `read` gives undefined for a bad value. */
interface Reader {
  readonly pattern: RegExp;
  readonly read: (text: string) => Fields | undefined;
}

function digits(count: number, read: Reader["read"]): Reader {
  return { pattern: new RegExp(`\\d{1,${count}}`, "y"), read };
}

function between(name: keyof Fields, min: number, max: number): Reader {
  return digits(String(max).length, (text) =>
    Number(text) >= min && Number(text) <= max ? { [name]: Number(text) } : undefined,
  );
}

function fraction(count: number): Reader {
  return digits(count, (text) => ({ nanos: Number(text.padEnd(9, "0")) }));
}

function named(names: readonly string[], read: (index: number) => Fields): Reader {
  return {
    pattern: new RegExp(names.join("|"), "iy"),
    read: (text) => read(names.findIndex((name) => name.toLowerCase() === text.toLowerCase())),
  };
}

export function abbreviated(names: readonly string[]): string[] {
  return names.map((name) => name.slice(0, 3));
}

const READERS = {
  Y: between("year", 0, 9999),
  y: digits(2, (text) => ({ year: Number(text) + (Number(text) < 69 ? 2000 : 1900) })),
  m: between("month", 1, 12),
  b: named(abbreviated(MONTH_NAMES), (index) => ({ month: index + 1 })),
  B: named(MONTH_NAMES, (index) => ({ month: index + 1 })),
  d: between("day", 1, 31),
  j: between("dayOfYear", 1, 366),
  a: named(abbreviated(DAY_NAMES), () => ({})),
  A: named(DAY_NAMES, () => ({})),
  w: between("weekday", 0, 6),
  u: between("isoWeekday", 1, 7),
  U: between("sundayWeek", 0, 53),
  W: between("mondayWeek", 0, 53),
  V: between("isoWeek", 1, 53),
  G: between("isoYear", 0, 9999),
  H: between("hour", 0, 23),
  I: between("hour", 1, 12),
  p: named(["AM", "PM"], (index) => ({ isAfternoon: index === 1 })),
  M: between("minute", 0, 59),
  S: between("second", 0, 59),
  g: fraction(3),
  f: fraction(6),
  n: fraction(9),
  z: {
    pattern: /[+-]\d\d(:?\d\d){0,2}/y,
    read: (text) => ({ zone: offsetOfFields(text[0], ...text.match(/\d\d/g)!) }),
  },
  Z: { pattern: /\s*[\w/+:-]+/y, read: (text) => ({ zone: text.trim() }) },
} satisfies Record<string, Reader>;

/** The letter after a `%`. */
export type Code = keyof typeof READERS;

const SHORTHANDS: Readonly<Record<string, string>> = {
  "%c": "%Y-%m-%d %H:%M:%S",
  "%x": "%Y-%m-%d",
  "%X": "%H:%M:%S",
  "%T": "%H:%M:%S",
  "%h": "%b",
};

/** Literal text, or a code. */
export type Token = string | { readonly code: Code; readonly isPadded: boolean };

export function tokensOf(format: string): Token[] {
  if (format === "") throw invalidInput("A date format cannot be empty.");
  return format.split(/(%-?.?)/s).flatMap((spelling, i): Token | Token[] => {
    if (i % 2 === 0) return spelling || [];
    if (spelling === "%%") return "%";
    if (spelling in SHORTHANDS) return tokensOf(SHORTHANDS[spelling]!);
    const code = spelling.at(-1)!;
    if (!/^%(\w|-[dmyHIMSj])$/.test(spelling) || !(code in READERS))
      throw invalidInput(`${spelling} is not a code of a date format.`);
    return { code: code as Code, isPadded: spelling[1] !== "-" };
  });
}

/** The type that reading in any of these formats gives. */
export function typeOfFormats(formats: readonly string[]): SqlType {
  const codes = new Set(formats.flatMap(tokensOf).map((token) => typeof token !== "string" && token.code));
  if (codes.has("z") || codes.has("Z")) return codes.has("n") ? TIMESTAMPTZ_NS : TIMESTAMPTZ;
  return codes.has("n") ? TIMESTAMP_NS : TIMESTAMP;
}

/** A run of spaces in a format matches any run of spaces. */
function literalReader(text: string): Reader {
  const pattern = text.replace(/[^\w\s]/g, "\\$&").replace(/\s+/g, "\\s+");
  return { pattern: new RegExp(pattern, "y"), read: () => ({}) };
}

/** A field of the ISO calendar twice, or an ISO week in a year that is not ISO's. */
const CLASHING_CODES = /([GVu]).*\1|^[^mbBd]*[Yy][^mbBd]*V/;

/** Gives undefined for text that does not fit the format. */
export function formatReader(format: string, type: SqlType): (text: string) => bigint | undefined {
  const tokens = tokensOf(format.trim() || format);
  const readers = tokens.map((token): Reader =>
    typeof token === "string" ? literalReader(token) : READERS[token.code],
  );
  const codes = tokens.map((token) => (typeof token === "string" ? "" : token.code)).join("");
  if (CLASHING_CODES.test(codes)) return () => undefined;
  return (written) => {
    const text = written.trim();
    if (/^(-?infinity|epoch)$/i.test(text)) return parseTimestamp(text, type);
    const fields: Fields = {};
    let at = 0;
    for (const { pattern, read } of readers) {
      pattern.lastIndex = at;
      const match = pattern.exec(text);
      const found = match && read(match[0]);
      if (!found) return undefined;
      Object.assign(fields, found);
      at += match[0].length;
    }
    return at === text.length ? momentOf(fields, type) : undefined;
  };
}

function mondayUpTo(days: number): number {
  return days - ((((days + 3) % 7) + 7) % 7);
}

/** A month or a day decides alone. Without them, one other way of counting may. */
function dayOf(fields: Fields): number | undefined {
  const { year = 1900, month = 1, day = 1, dayOfYear, sundayWeek, mondayWeek, weekday } = fields;
  if (fields.month ?? fields.day)
    return isRealDay({ year, month, day }) ? daysOfCivil({ year, month, day }) : undefined;
  const isoField = fields.year === undefined ? (fields.isoYear ?? fields.isoWeek) : undefined;
  if ([dayOfYear, sundayWeek, mondayWeek, isoField].filter((way) => way !== undefined).length > 1) return undefined;
  if (isoField !== undefined) {
    const { isoYear = 1900, isoWeek = 1, isoWeekday = 1 } = fields;
    return mondayUpTo(daysOfCivil({ year: isoYear, month: 1, day: 4 })) + 7 * (isoWeek - 1) + isoWeekday - 1;
  }
  const newYear = daysOfCivil({ year, month, day });
  // Week 1 starts on the year's first Sunday or Monday.
  if (sundayWeek !== undefined) return mondayUpTo(newYear) - 1 + 7 * sundayWeek + (weekday ?? 0);
  if (mondayWeek !== undefined) return mondayUpTo(newYear - 1) + 7 * mondayWeek + (((weekday ?? 1) + 6) % 7);
  const days = newYear + (dayOfYear ?? 1) - 1;
  return civilOfDays(days).year === year ? days : undefined;
}

function momentOf(fields: Fields, type: SqlType): bigint | undefined {
  const { hour = 0, minute = 0, second = 0, nanos = 0, isAfternoon, zone } = fields;
  const days = dayOf(fields);
  if (days === undefined || (isAfternoon !== undefined && hour > 12)) return undefined;
  const hours = isAfternoon === undefined ? hour : (hour % 12) + 12 * Number(isAfternoon);
  const ofDay = BigInt((hours * 60 + minute) * 60 + second) * 10n ** 9n + BigInt(nanos);
  return timestampOf({ days: BigInt(days), nanos: ofDay, zone }, type);
}
