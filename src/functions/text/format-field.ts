import { invalidInput, QueryError } from "../../types/diagnostic.ts";
import { DOUBLE, type SqlType, typeName, UNSIGNED_BIAS } from "../../types/sql-type.ts";
import { formatValue, zeroPadded } from "../../types/text/format.ts";
import { quoteExcerpt } from "../../types/text/parse.ts";
import { fixedDigits, hexadecimalFloat, leadingDigits } from "./float-digits.ts";
import type { Field } from "./format-parser.ts";

export type Printable = string | number | bigint | boolean;

export const MAX_WIDTH = 1_000_000;
export const USUAL_PRECISION = 6;

const BASES: Readonly<Record<string, number>> = { x: 16, X: 16, o: 8, b: 2, B: 2 };
const C_TYPE_BITS: Readonly<Record<string, number>> = { hh: 8, h: 16 };

function mismatch({ type }: Field<number>, of: SqlType): QueryError {
  return invalidInput(`A field of the type ${quoteExcerpt(type)}, with its options, cannot write a ${typeName(of)}.`);
}

function padded(text: string, { width, fill, align }: Field<number>, length = text.length): string {
  const missing = Math.max(0, width - length);
  const before = align === ">" ? missing : align === "^" ? missing >> 1 : 0;
  return fill.repeat(before) + text + fill.repeat(missing - before);
}

function paddedNumber(prefix: string, digits: string, field: Field<number>): string {
  if (field.align === "=") return prefix + digits.padStart(field.width - prefix.length, field.fill);
  return padded(prefix + digits, field.align ? field : { ...field, align: ">" });
}

/** Points between thousands make a comma of the decimal point. */
function grouped(number: string, separator: string): string {
  if (!separator) return number;
  const end = number.search(/\D|$/);
  let whole = number.slice(0, ((end - 1) % 3) + 1);
  for (let at = whole.length; at < end; at += 3) whole += separator + number.slice(at, at + 3);
  return whole + (separator === "." ? number.slice(end).replace(".", ",") : number.slice(end));
}

function formatText(text: string, field: Field<number>, of: SqlType): string {
  const isNumeric = field.align === "=" || field.sign || field.isAlternate;
  if (!/^s?$/.test(field.type) || (isNumeric && !field.isPrintf)) throw mismatch(field, of);
  if (field.width === 0 && field.precision === undefined) return text;
  const characters = Array.from(text).slice(0, field.precision);
  return padded(
    characters.join(""),
    field.align === "=" ? { ...field, align: ">", fill: " " } : field,
    characters.length,
  );
}

/** As C reads an argument by its field's type, whatever was passed. */
function asCType(value: bigint, { type, length }: Field<number>, of: SqlType): bigint {
  const isSigned = type === "d" || type === "i";
  const bits = C_TYPE_BITS[length];
  if (bits === undefined && (isSigned || value >= 0n)) return value;
  return BigInt[isSigned ? "asIntN" : "asUintN"](bits ?? (of.id === "HUGEINT" ? 128 : 64), value);
}

function formatInteger(given: bigint, field: Field<number>, of: SqlType): string {
  const { isPrintf, type, separator, precision } = field;
  if (isPrintf && type === "c") {
    if (given < 0 || given > 127) throw invalidInput("%c writes only ASCII. Use chr for other characters.");
    return padded(String.fromCharCode(Number(given)), field);
  }
  const isKnown = separator || (isPrintf ? /^[diuxXobBnL]$/ : /^[dxXobBnL]?$/).test(type);
  if (!isKnown || (precision !== undefined && !isPrintf)) throw mismatch(field, of);
  const value = isPrintf && !separator ? asCType(given, field, of) : given;
  const base = separator ? 10 : (BASES[type] ?? 10);
  const digits = grouped((value < 0n ? -value : value).toString(base), separator).padStart(precision ?? 0, "0");
  const isMarked = field.isAlternate && base !== 10 && (value !== 0n || (!isPrintf && base !== 8));
  const mark = !isMarked ? "" : base === 8 ? (digits.startsWith("0") ? "" : "0") : `0${type}`;
  return paddedNumber((value < 0n ? "-" : field.sign) + mark, type === "X" ? digits.toUpperCase() : digits, field);
}

function scientific(digits: string, power: number): string {
  return `${digits[0]}${digits.length > 1 ? "." : ""}${digits.slice(1)}e${power < 0 ? "-" : "+"}${zeroPadded(Math.abs(power), 2)}`;
}

/** So many significant digits, in whichever form suits the number's size. */
function general(size: number, count: number, keepsZeros: boolean): string {
  const { digits, power } = leadingDigits(size, count);
  const short = digits.replace(/(?<=.)0+$/, "");
  if (power < -4 || power >= count) return scientific(keepsZeros ? digits : short, power);
  if (power < 0) return `0.${"0".repeat(-power - 1)}${short}`;
  const fraction = keepsZeros ? digits.slice(power + 1) || "0" : short.slice(power + 1);
  return digits.slice(0, power + 1) + (fraction && ".") + fraction;
}

function floatDigits(size: number, { type, precision, isAlternate }: Field<number>): string {
  const places = precision ?? USUAL_PRECISION;
  switch (type.toLowerCase()) {
    case "f":
      return fixedDigits(size, places) + (isAlternate && places === 0 ? "." : "");
    case "e": {
      const { digits, power } = leadingDigits(size, places + 1);
      return scientific(digits, power);
    }
    case "g":
      return general(size, Math.max(places, 1), isAlternate);
    case "a":
      return hexadecimalFloat(size, precision);
    default:
      return precision === undefined ? formatValue(size, DOUBLE) : general(size, Math.max(places, 1), precision > 0);
  }
}

function formatFloat(value: number, field: Field<number>): string {
  if (!/^[aefgAEFGnL]?$/.test(field.type)) throw mismatch(field, DOUBLE);
  const sign = value < 0 || Object.is(value, -0) ? "-" : field.sign;
  const cased = (text: string): string => (/[AEFG]/.test(field.type) ? text.toUpperCase() : text);
  if (!Number.isFinite(value)) return padded(sign + cased(formatValue(Math.abs(value), DOUBLE)), field);
  return paddedNumber(sign, grouped(cased(floatDigits(Math.abs(value), field)), field.separator), field);
}

export function formatField(value: Printable, field: Field<number>, of: SqlType): string {
  if (Math.max(field.width, field.precision ?? 0) > MAX_WIDTH) {
    const message = `A field's width and precision may be at most ${MAX_WIDTH.toLocaleString("en")}.`;
    throw new QueryError({ code: "limit-exceeded", message });
  }
  if (typeof value === "number") return formatFloat(value, field);
  if (of.id === "UHUGEINT") return formatInteger((value as bigint) + UNSIGNED_BIAS, field, of);
  const isWord = typeof value === "boolean" && field.type === (field.isPrintf ? "s" : "");
  return isWord || typeof value === "string"
    ? formatText(String(value), field, of)
    : formatInteger(BigInt(value), field, of);
}

/** Takes the width and the precision from the arguments that the field names for them. */
export function withAmounts(field: Field, args: readonly Printable[]): Field<number> {
  if (typeof field.width === "number" && typeof field.precision !== "object") return field as Field<number>;
  const [width = 0, precision] = [field.width, field.precision].map((amount) => {
    if (typeof amount !== "object") return amount;
    const value = args[amount.argument];
    if (typeof value === "bigint" && (value >= 0n || field.isPrintf)) return Number(value);
    throw invalidInput("A field's width or precision must be an integer that is not negative.");
  });
  const align = width < 0 ? "<" : field.align;
  return { ...field, align, width: Math.abs(width), precision: precision && Math.max(precision, 0) };
}
