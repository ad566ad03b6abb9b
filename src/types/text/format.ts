import { civilOfDays, MICROS_PER_SECOND, splitDays } from "../time/calendar.ts";
import { formatNested } from "./format-nested.ts";
import { isNested } from "../nested-type.ts";
import {
  DATE_INFINITY,
  isTimestamp,
  isZoned,
  type SqlType,
  TICKS_PER_DAY,
  TIMESTAMP_INFINITY,
  UNSIGNED_BIAS,
} from "../sql-type.ts";
import type { IntervalValue, NestedValue, SqlValue } from "../value.ts";
import { unpackTime } from "../time/time-with-offset.ts";
import { zoneOfType } from "../time/time-zone.ts";

/** A value that is not NULL, as `CAST(value AS VARCHAR)` writes it. */
export function formatValue(value: SqlValue, type: SqlType): string {
  if (isNested(type)) return formatNested(value as NestedValue, type, formatValue);
  if (isTimestamp(type))
    return formatInfinity(value as bigint, TIMESTAMP_INFINITY) ?? formatTimestamp(value as bigint, type);
  switch (type.id) {
    case "DECIMAL":
      return formatDecimal(value as bigint, type.precision, type.scale);
    case "FLOAT":
    case "DOUBLE":
      return formatFloat(value as number, type.id === "FLOAT");
    case "DATE":
      return formatInfinity(value as bigint, DATE_INFINITY) ?? formatDate(Number(value));
    case "TIME":
      return formatClock(value as bigint, MICROS_PER_SECOND);
    case "TIME_NS":
      return formatClock(value as bigint, 1000n * MICROS_PER_SECOND);
    case "TIMETZ": {
      const { micros, offset } = unpackTime(value as bigint);
      return formatClock(micros, MICROS_PER_SECOND) + formatOffset(offset);
    }
    case "UHUGEINT":
      return String((value as bigint) + UNSIGNED_BIAS);
    case "UUID":
      return formatUuid(value as bigint);
    case "ENUM":
      return type.labels[Number(value)]!;
    case "INTERVAL":
      return formatInterval(value as IntervalValue);
    case "BLOB":
      return Array.from(value as Uint8Array, formatByte).join("");
    default:
      return (value as string | bigint | boolean).toString();
  }
}

export function zeroPadded(value: number | bigint, digits: number): string {
  return String(value).padStart(digits, "0");
}

function formatDecimal(value: bigint, precision: number, scale: number): string {
  if (scale === 0) return String(value);
  const digits = zeroPadded(value < 0n ? -value : value, precision > scale ? scale + 1 : scale);
  return `${value < 0n ? "-" : ""}${digits.slice(0, -scale)}.${digits.slice(-scale)}`;
}

function formatFloat(value: number, isSingle: boolean): string {
  if (Number.isNaN(value)) return "nan";
  if (value < 0 || Object.is(value, -0)) return `-${formatFloat(-value, isSingle)}`;
  if (value === Infinity) return "inf";
  const shortest = isSingle ? shortestSingle(value) : value;
  if (shortest !== 0 && (shortest < 1e-4 || shortest >= 1e16)) {
    return shortest.toExponential().replace(/e([+-])(\d)$/, "e$10$2");
  }
  return Number.isInteger(shortest) ? `${shortest}.0` : String(shortest);
}

/**
 * The number with the fewest digits that reads back as this FLOAT. As in DuckDB, it keeps the digits of the DOUBLE
 * where that number hangs on a tie: it is halfway to the next FLOAT, or another as short is as near.
 */
function shortestSingle(value: number): number {
  if (value === 0) return value;
  const exponent = Math.max(Math.floor(Math.log2(value)), -126);
  const above = 2 ** (exponent - 24);
  const below = value === 2 ** exponent && exponent > -126 ? above / 2 : above;
  const fits = (x: number): boolean => x >= value - below && x <= value + above;
  for (let digits = 1; ; digits++) {
    const nearest = Number(value.toPrecision(digits));
    // A power of two has more room above than below.
    const candidate = fits(nearest) || above === below ? nearest : Number((value + above / 2).toPrecision(digits));
    if (!fits(candidate)) continue;
    const finer = value.toExponential(digits);
    const isTied = finer.includes("5e") && Number(finer) === value;
    return isTied || candidate === value - below || candidate === value + above ? value : candidate;
  }
}

function formatInfinity(value: bigint, infinity: bigint): string | undefined {
  return value === infinity ? "infinity" : value === -infinity ? "-infinity" : undefined;
}

function formatDate(days: number): string {
  const { year, month, day } = civilOfDays(days);
  const text = `${zeroPadded(year > 0 ? year : 1 - year, 4)}-${zeroPadded(month, 2)}-${zeroPadded(day, 2)}`;
  return year > 0 ? text : `${text} (BC)`;
}

function formatClock(ticks: bigint, perSecond: bigint): string {
  const seconds = Number(ticks / perSecond);
  const clock = `${zeroPadded(Math.floor(seconds / 3600), 2)}:${zeroPadded(Math.floor(seconds / 60) % 60, 2)}:${zeroPadded(seconds % 60, 2)}`;
  const fraction = ticks % perSecond;
  return fraction ? `${clock}.${String(perSecond + fraction).replace(/^1|0+$/g, "")}` : clock;
}

function formatOffset(seconds: number): string {
  return (seconds < 0 ? "-" : "+") + formatClock(BigInt(Math.abs(seconds)), 1n).replace(/(:00){1,2}$/, "");
}

/** As in DuckDB, the offset of a timestamp is shown without its seconds. */
function formatTimestamp(ticks: bigint, type: SqlType): string {
  const perSecond = TICKS_PER_DAY[type.id]! / 86_400n;
  const offset = zoneOfType(type).offsetAt(splitDays(ticks, perSecond)[0]);
  const [days, rest] = splitDays(ticks + BigInt(offset) * perSecond, TICKS_PER_DAY[type.id]!);
  return `${formatDate(days)} ${formatClock(rest, perSecond)}${isZoned(type) ? formatOffset(offset).slice(0, 6).replace(/:00$/, "") : ""}`;
}

function formatUuid(value: bigint): string {
  const digits = (value + UNSIGNED_BIAS).toString(16).padStart(32, "0");
  return digits.replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}

function formatInterval({ months, days, micros }: IntervalValue): string {
  const counts = { year: Math.trunc(months / 12), month: months % 12, day: days };
  const parts = Object.entries(counts)
    .filter(([, count]) => count !== 0)
    .map(([unit, count]) => `${count} ${unit}${Math.abs(count) === 1 ? "" : "s"}`);
  if (micros < 0n) parts.push(`-${formatClock(-micros, MICROS_PER_SECOND)}`);
  else if (micros > 0n || parts.length === 0) parts.push(formatClock(micros, MICROS_PER_SECOND));
  return parts.join(" ");
}

function formatByte(byte: number): string {
  const character = String.fromCharCode(byte);
  const isPlain = byte >= 32 && byte < 127 && !`\\'"`.includes(character);
  return isPlain ? character : `\\x${byte.toString(16).toUpperCase().padStart(2, "0")}`;
}
