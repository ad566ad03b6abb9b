import { castFunction } from "../../functions/casts/cast.ts";
import { defineHost, type Kernel } from "../../functions/kernel.ts";
import { readFormatted } from "../../functions/casts/format-readers.ts";
import { withSlowPath } from "../../functions/overload.ts";
import { readUsual } from "../../functions/casts/text.ts";
import type { Reading } from "../../functions/casts/number-readers.ts";
import { byteAt, code, firstByte, hasByte, oneOf } from "../../functions/text/bytes.ts";
import type { Exact } from "../../jit/exact.ts";
import type { Value } from "../../jit/value.ts";
import { present, type Staged } from "../../storage/staged/datum.ts";
import { Text } from "../../storage/staged/text.ts";
import { QueryError } from "../../types/diagnostic.ts";
import { tryParseValue } from "../../types/text/parse.ts";
import { isInteger, isNumeric, isZoned, MICROS_PER_DAY, type SqlType, TICKS_PER_DAY } from "../../types/sql-type.ts";
import { TIMESTAMP, VARCHAR } from "../../types/sql-type.ts";
import { formatReader } from "../../types/text/time-format.ts";
import type { SqlValue } from "../../types/value.ts";
import { getOrCreateLru } from "../../types/collections.ts";

/** How the values of a type are written in a file. */
export interface Spelling {
  readonly type: SqlType;
  /** A guess takes only text that loses nothing, whereas a cast would round `7.25` and drop the zeros of `007`. */
  readonly isGuess: boolean;
  /** Of a date or a timestamp. */
  readonly format?: string | undefined;
  readonly hasDecimalComma?: boolean;
  readonly thousands?: string | undefined;
}

const WHOLE = /^-?(0|[1-9]\d*)$/;
/** In threes, or as in India. */
const GROUPED = /^-?[1-9](\d{0,2}(_\d{3})+|\d?(_\d\d)+_\d{3})([.,]\d+)?$/;
const DAY = String.raw`\d{4,6}-\d\d?-\d\d?`;
const CLOCK = String.raw`\d\d?:\d\d(:\d\d(\.\d+)?)?`;

const LOSSLESS: Partial<Record<SqlType["id"], RegExp>> = {
  BOOLEAN: /^(true|false|t|f|yes|no)$/i,
  BIGINT: WHOLE,
  HUGEINT: WHOLE,
  DOUBLE: /^-?(((0|[1-9]\d*)(\.\d*)?|\.\d+)(e[+-]?\d+)?|inf(inity)?|nan)$/i,
  TIME: new RegExp(`^${CLOCK}$`),
  DATE: new RegExp(`^(${DAY}( \\(BC\\))?|-?infinity)$`),
  TIMESTAMP: new RegExp(`^(${DAY}( \\(BC\\))?([ T]${CLOCK})?|-?infinity)$`),
  TIMESTAMPTZ: new RegExp(`^(${DAY}( \\(BC\\))?([ T]${CLOCK}(Z| UTC|[+-]\\d\\d(:?\\d\\d){0,2})?)?|-?infinity)$`),
  UUID: /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i,
};

/** As spreadsheets save them in German, French, Spanish, Portuguese, Italian and Dutch. */
const TRUTHS = new Map([
  ...["WAHR", "VRAI", "VERDADERO", "VERDADEIRO", "VERO", "WAAR"].map((word) => [word, true] as const),
  ...["FALSCH", "FAUX", "FALSO", "ONWAAR"].map((word) => [word, false] as const),
]);

/** The year 1000. An earlier one is more likely a short year, or no date at all. */
const EARLIEST_DAY = -354_285n;

type FormatReader = ReturnType<typeof formatReader>;

/** Every file that is opened is tried with the same hundred or so formats. */
const formatReaders = new Map<string, FormatReader>();

/** Gives undefined for text that is not a value in this spelling. */
export function readerOf(spelling: Spelling): (text: string) => SqlValue | undefined {
  const { type, isGuess, format } = spelling;
  if (format) {
    const parsed = type.id === "DATE" ? TIMESTAMP : type;
    const key = `${JSON.stringify(parsed)} ${format}`;
    let read: FormatReader | undefined;
    // Two digits for each part tell a date with a short year from a version number.
    const shape = !isGuess ? /^/ : format.includes("%Y") ? /\d{4}/ : /^(?!\d\.|\d+\.\d\.).*\d\d$/;
    return (text) => {
      const value = shape.test(text)
        ? (read ??= getOrCreateLru(formatReaders, key, () => formatReader(format, parsed)))(text)
        : undefined;
      if (value === undefined || type.id !== "DATE") return value;
      return (value < 0n ? value - MICROS_PER_DAY + 1n : value) / MICROS_PER_DAY;
    };
  }
  return (written) => {
    const trimmed = written.trim();
    if (isGuess && type.id === "BOOLEAN" && TRUTHS.has(trimmed)) return TRUTHS.get(trimmed);
    const text = plainNumber(isGuess && isNumeric(type) ? withoutOrnaments(trimmed) : trimmed, spelling);
    return text === undefined || (isGuess && !LOSSLESS[type.id]!.test(text)) ? undefined : tryParseValue(text, type);
  };
}

/** Forms that have one meaning wherever the decimal mark is: `1’234`, groups with no-break spaces, `(3.75)` and `3.75-`. */
function withoutOrnaments(written: string): string {
  const text = written.replace(/^\((\d.*[.,]\d+)\)$|^(\d.*[.,]\d+)-$/, "-$1$2");
  const isGrouped = /^[-−]?[1-9]\d{0,2}(['’\u00a0\u202f]\d{3})+([.,]\d+)?$/.test(text);
  return isGrouped ? text.replace(/['’\s]/g, "") : text;
}

function plainNumber(written: string, { isGuess, hasDecimalComma, thousands }: Spelling): string | undefined {
  let text = written.replace(/^−/, "-");
  if (hasDecimalComma && thousands && text.includes(",")) text = text.replace(/\s/g, thousands);
  let plain = text;
  if (thousands && text.includes(thousands)) {
    const isGrouped = GROUPED.test(text.replaceAll(thousands, "_"));
    if (isGuess && !isGrouped) return undefined;
    plain = text.replaceAll(thousands, "");
  }
  if (!hasDecimalComma) return plain;
  return plain.includes(".") ? undefined : plain.replace(",", ".");
}

const readSpelt = defineHost({
  name: "read_spelt",
  prepare({ options, returns }) {
    const read = readerOf({ ...(options as Spelling), type: returns });
    return (text: string) => {
      const value = read(text);
      if (value === undefined) throw new QueryError({ code: "conversion", message: "The text does not fit its type." });
      return value;
    };
  },
});

/** Stages the value of `text`, and fails where it has none. The usual forms go through the readers of SQL's casts. */
export function readText(k: Kernel, text: Text, spelling: Spelling): Staged {
  const { type, isGuess, format, hasDecimalComma, thousands } = spelling;
  if (type.id === "VARCHAR" || !(isGuess || format || hasDecimalComma || thousands))
    return k.apply(castFunction(VARCHAR, type), present(k.b, text)).value;
  const signature = { params: [VARCHAR], returns: type, options: spelling };
  const usual = format
    ? readInFormat(k, text, type, format)
    : readUsual(k, hasDecimalComma ? withMarksSwapped(k, text) : text, type);
  if (!usual) return k.callHost(readSpelt, signature, [text]);
  const isRead = isGuess ? usual.isRead.and(losesNothing(text, usual.value, spelling)) : usual.isRead;
  return withSlowPath(k, usual.value, isRead.not(), [readSpelt, signature, text]);
}

function readInFormat(k: Kernel, text: Text, type: SqlType, format: string): Reading<Exact> | undefined {
  if (type.id === "TIMESTAMP") return readFormatted(k, text, format);
  const micros = type.id === "DATE" ? readFormatted(k, text, format) : undefined;
  return micros && { ...micros, value: micros.value.floorDiv(MICROS_PER_DAY) };
}

/** A copy with points for commas and commas for points. */
function withMarksSwapped(k: Kernel, { data, length }: Text): Text {
  const copy = k.scratch(length.add(16));
  const swapBlock = (at: Value): void => {
    const bytes = data.add(at).load("u8", 0, 16);
    copy.add(at).store(k.b.select(oneOf(".,")(bytes), bytes.xor(code(".") ^ code(",")), bytes));
  };
  k.b.for(0, length, swapBlock, 16);
  return Text.of(copy, length);
}

/** Of text that a cast's reader has taken. Where this does not hold, `readerOf` decides. */
function losesNothing(text: Text, value: Staged, { type, format }: Spelling): Value {
  const { b } = text.data;
  if (type.id === "BOOLEAN") return oneOf("tTfF")(byteAt(text, 0)).or(text.length.gt(1));
  if (type.id === "UUID") return text.length.eq(36);
  if (isNumeric(type)) {
    const first = byteAt(text, 0).eq(code("-")).to("i32");
    const hasSecond = text.length.gt(first.add(1)).and(oneOf("0-9")(byteAt(text, first.add(1))));
    const isRounded = isInteger(type) ? hasByte(text, oneOf(".,")) : b.bool(false);
    return byteAt(text, first).eq(code("0")).and(hasSecond).or(isRounded).not();
  }
  const ticks = TICKS_PER_DAY[type.id];
  if (ticks === undefined) return b.bool(true);
  const isLate = (value as Exact).ge(EARLIEST_DAY * ticks);
  if (format?.includes("%y")) return text.length.ge(8);
  if (format) return isLate;
  const isIso = isLate.and(byteAt(text, "2024".length).eq(code("-")));
  if (isZoned(type)) return isIso;
  const dateBytes = b.i32("2024-12-30".length);
  if (type.id === "DATE") return isIso.and(text.length.le(dateBytes));
  return isIso.and(firstByte(text, oneOf("UZ+-"), dateBytes).eq(text.length));
}
