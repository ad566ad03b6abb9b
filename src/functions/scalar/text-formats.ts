import type { Exact } from "../../jit/exact.ts";
import type { Value } from "../../jit/value.ts";
import { present, type Staged } from "../../storage/staged/datum.ts";
import type { Text } from "../../storage/staged/text.ts";
import { QueryError } from "../../types/diagnostic.ts";
import {
  BIGINT,
  DOUBLE,
  isInteger,
  isNumeric,
  rangeContains,
  rangeOfType,
  type SqlType,
  VARCHAR,
} from "../../types/sql-type.ts";
import type { Argument, ScalarDefinition } from "../definition.ts";
import { defineHost, type HostFunction, type Kernel } from "../kernel.ts";
import { decimalText, MINUS, ZERO } from "../casts/number-text.ts";
import { hosted, strict, withSlowPath } from "../overload.ts";
import { asLength, characterCount } from "../text/strings.ts";
import { toText } from "../casts/text.ts";
import { byteAt, type Bytes } from "../text/bytes.ts";
import { formatField, MAX_WIDTH, type Printable, USUAL_PRECISION, withAmounts } from "../text/format-field.ts";
import { type Field, type Format, parseBraces, parsePrintf } from "../text/format-parser.ts";
import { type Digits, fixedPoint, floatingPoint, general } from "../text/rounded-digits.ts";
import { type Writer, writeText } from "../text/writer.ts";
import { concatenate } from "./text-builders.ts";
import { digitsOfBits } from "./text-codes.ts";

type Parser = (format: string, argumentCount: number) => Format;

/** A longer constant format is left to the host, which keeps its code short. */
const MAX_PIECES = 64;
const MAX_FAST_PLACES = 15;
/** Holds a sign, and 64 bits of digits with their point and separators. */
const NUMBER_BYTES = 32;

const oneField = defineHost({
  name: "format_field",
  prepare:
    ({ params, options }) =>
    (value: Printable) =>
      formatField(value, options as Field<number>, params[0]!),
});

function wholeFormat(name: string, parse: Parser): HostFunction {
  return defineHost({
    name,
    prepare({ params }) {
      let last = { text: "", format: [] as Format };
      return (text: string, ...args: Printable[]) => {
        if (text !== last.text) last = { text, format: parse(text, args.length) };
        const write = (field: Field): string =>
          formatField(args[field.argument]!, withAmounts(field, args), params[field.argument + 1]!);
        return last.format.map((piece) => (typeof piece === "string" ? piece : write(piece))).join("");
      };
    },
  });
}

/** Puts the fill around a field of so many characters. Without an alignment it goes before them. */
function writePadded(out: Writer, { width, fill, align }: Field<number>, characters: Value, write: () => void): void {
  const missing = characters.neg().add(width).max(0);
  const before = align === "<" ? missing.like(0) : align === "^" ? missing.shr(1) : missing;
  if (width > 0) out.repeat(fill, before);
  write();
  if (width > 0) out.repeat(fill, missing.sub(before));
}

function textField(k: Kernel, text: Text, field: Field<number>): Text {
  if (field.width === 0) return text;
  return writeText(k, asLength(text.length).add(field.width), (out) =>
    writePadded(out, { ...field, align: field.align || "<" }, characterCount(text).to("i32"), () => out.append(text)),
  );
}

function writePower(out: Writer, letter: string, power: Value): void {
  out.put(letter);
  out.put(power.b.select(power.lt(0), power.like(MINUS), "+".charCodeAt(0)));
  for (const digit of [power.abs().div(10), power.abs().rem(10)]) out.put(digit.add(ZERO));
}

function numberField(
  k: Kernel,
  { digits: size, places, exponent }: Digits,
  isNegative: Value,
  field: Field<number>,
): Text {
  const { b } = k;
  const digits: Bytes = places.constant === 0 ? decimalText(k, size) : decimalText(k, size, places, places.add(1));
  const whole = digits.length.sub(places).sub(places.min(1));
  const hasSign = isNegative.or(b.bool(field.sign !== ""));
  const characters = digits.length
    .add(hasSign.to("i32"))
    .add(field.separator ? whole.sub(1).div(3) : 0)
    .add(exponent?.isWritten.to("i32").mul("e+00".length) ?? 0);
  return writeText(k, field.width + NUMBER_BYTES, (out) => {
    const writeSign = (): void =>
      b.if(
        isNegative,
        () => out.put("-"),
        () => out.put(field.sign),
      );
    const writeGrouped = (at: Value): void => {
      b.if(at.gt(0).and(at.lt(whole)).and(whole.sub(at).rem(3).eq(0)), () => out.put(field.separator));
      out.put(byteAt(digits, at));
    };
    if (field.align === "=") writeSign();
    writePadded(out, field, characters, () => {
      if (field.align !== "=") writeSign();
      if (field.separator) b.for(0, digits.length, writeGrouped);
      else out.append(digits);
      if (exponent)
        b.if(exponent.isWritten, () => writePower(out, /[EG]/.test(field.type) ? "E" : "e", exponent.power));
    });
  });
}

/** The commonest fields are generated code. The host writes the others, and says what is wrong with one. */
function emitField(k: Kernel, value: Staged, of: SqlType, field: Field<number>): Text {
  const { type, precision, align, separator } = field;
  const signature = { params: [of], returns: VARCHAR, options: field };
  const isPlain =
    field.width <= MAX_WIDTH &&
    !field.isAlternate &&
    /^[ -~][,_']?$/.test(field.fill + separator) &&
    field.length[0] !== "h";
  if (isPlain && of.id === "VARCHAR" && /^s?$/.test(type) && precision === undefined && align !== "=" && !field.sign) {
    return textField(k, value as Text, field);
  }
  if (isPlain && of.id === "BIGINT" && /^d?$/.test(type) && precision === undefined) {
    return numberField(
      k,
      { digits: (value as Exact).abs().to("u64"), places: k.b.i32(0) },
      (value as Exact).lt(0),
      field,
    );
  }
  if (
    isPlain &&
    of.id === "DOUBLE" &&
    type + separator + field.sign === "" &&
    precision === undefined &&
    field.width === 0
  ) {
    return toText(k, value, of) as Text;
  }
  if (
    isPlain &&
    of.id === "BIGINT" &&
    /^[xX]$/.test(type) &&
    precision === undefined &&
    separator + field.sign === ""
  ) {
    const digits = digitsOfBits(k, value as Exact, of, 4, type === "x" ? "a" : "A");
    const fast = textField(k, digits, { ...field, align: align || ">" });
    return withSlowPath(k, fast, (value as Exact).lt(0), [oneField, signature, value]);
  }
  const places = precision ?? USUAL_PRECISION;
  if (!isPlain || of.id !== "DOUBLE" || !/^[feEgG]$/.test(type) || places > MAX_FAST_PLACES)
    return k.callHost(oneField, signature, [value]) as Text;
  const round = type === "f" ? fixedPoint : /e/i.test(type) ? floatingPoint : general;
  const rounded = round((value as Value).abs(), places, k);
  const fast = numberField(k, rounded, (value as Value).reinterpret("i64").lt(0), field);
  return withSlowPath(k, fast, rounded.isSure.not(), [oneField, signature, value]);
}

function printedAs({ type }: Argument): SqlType {
  if (isInteger(type)) return rangeContains(rangeOfType(BIGINT), rangeOfType(type)) ? BIGINT : type;
  return type.id === "BOOLEAN" || type.id === "UHUGEINT" ? type : isNumeric(type) ? DOUBLE : VARCHAR;
}

/** Undefined unless it is a sound constant with constant widths. An unsound one fails only if a row uses it. */
function fixedFormat(parse: Parser, [format, ...args]: readonly Argument[]): (string | Field<number>)[] | undefined {
  try {
    const pieces = typeof format?.constant === "string" ? parse(format.constant, args.length) : undefined;
    const isFixed = (piece: string | Field): piece is string | Field<number> =>
      typeof piece === "string" || (typeof piece.width === "number" && typeof piece.precision !== "object");
    return pieces && pieces.length <= MAX_PIECES && pieces.every(isFixed) ? [...pieces] : undefined;
  } catch (error) {
    if (error instanceof QueryError) return undefined;
    throw error;
  }
}

function formatting(name: string, parse: Parser): ScalarDefinition["overloads"] {
  const host = wholeFormat(name, parse);
  return (args) => {
    const [types, pieces] = [args.slice(1).map(printedAs), fixedFormat(parse, args)];
    const emit = (k: Kernel, _: Text, ...values: Staged[]): Text => {
      const textOf = (piece: string | Field<number>): Text =>
        typeof piece === "string"
          ? k.text(piece)
          : emitField(k, values[piece.argument]!, types[piece.argument]!, piece);
      return concatenate(
        k,
        pieces!.map((piece) => present(k.b, textOf(piece))),
      );
    };
    const params = [VARCHAR, ...types];
    const castsAny = /^(VARCHAR|NULL)$/.test(args[0]?.type.id ?? "");
    return [{ ...(pieces ? strict(params, VARCHAR, emit) : hosted(host, params, VARCHAR)), castsAny }];
  };
}

export const TEXT_FORMATS: readonly ScalarDefinition[] = [
  {
    name: "printf",
    doc: "Fills the `%` fields of a format, as C does. The flag `,` separates thousands.",
    example: { sql: "printf('%s: %,.2f', 'fare', 1234.5)", result: "fare: 1,234.50" },
    overloads: formatting("printf", parsePrintf),
  },
  {
    name: "format",
    doc: "Fills the `{}` fields of a format, as Python does.",
    example: { sql: "format('{} {:03d}', 'gate', 7)", result: "gate 007" },
    overloads: formatting("format", parseBraces),
  },
];
