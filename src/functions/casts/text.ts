import { narrowestElement } from "../../jit/element.ts";
import type { Exact } from "../../jit/exact.ts";
import type { Value } from "../../jit/value.ts";
import type { Interval, Staged } from "../../storage/staged/datum.ts";
import { Text } from "../../storage/staged/text.ts";
import { QueryError } from "../../types/diagnostic.ts";
import { formatValue } from "../../types/text/format.ts";
import { parseValue, tryParseValue } from "../../types/text/parse.ts";
import {
  BLOB,
  isFloat,
  isInteger,
  isNumeric,
  rangeOfType,
  type SqlType,
  TICKS_PER_DAY,
  VARCHAR,
} from "../../types/sql-type.ts";
import type { SqlValue } from "../../types/value.ts";
import { defineHost, type Kernel } from "../kernel.ts";
import { fourDigitYears, intervalText, momentText, timeText } from "./moment-text.ts";
import { compactFloat, decimalText, wideText } from "./number-text.ts";
import { isFiniteFloat, scaleOf } from "../numeric/numbers.ts";
import { withSlowPath } from "../overload.ts";
import { labelOf, positionAmong } from "./enums.ts";
import { orHexadecimal, readBoolean, readExact, readFloat, type Reading } from "./number-readers.ts";
import { readUuid, uuidText } from "./uuid-text.ts";
import { FLOAT_TEXT_BYTES, floatText, powerTable } from "./float-text.ts";
import { orInNamedZone, readInterval, readMoment, readTime } from "./moment-readers.ts";
import { asLength } from "../text/strings.ts";
import { isUtf8 } from "../text/utf8.ts";
import { rewriteBytes, writeText } from "../text/writer.ts";
import {
  byteAt,
  type ByteTest,
  code,
  digitCharacter,
  firstByte,
  hasByte,
  hasWord,
  isDigit,
  isSpace,
  oneOf,
} from "../text/bytes.ts";
import { bitsOfNumber } from "./binary.ts";

const format = defineHost({
  name: "format_value",
  infallible: true,
  prepare:
    ({ params }) =>
    (value: SqlValue) =>
      formatValue(value, params[0]!),
});

const parse = defineHost({
  name: "parse_value",
  prepare:
    ({ returns }) =>
    (text: string) =>
      parseValue(text, returns),
});

const tryParse = defineHost({
  name: "try_parse_value",
  nullable: true,
  prepare:
    ({ returns }) =>
    (text: string) =>
      tryParseValue(text, returns) ?? null,
});

export const compactFloatText = defineHost({
  name: "compact_float",
  infallible: true,
  prepare:
    ({ params }) =>
    (value: number) =>
      compactFloat(value, params[0]!.id === "FLOAT"),
});

const strictDecoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** Takes a BLOB's bytes as they are for a VARCHAR. */
export const checkedText = defineHost({
  name: "checked_text",
  prepare: () => (bytes: Uint8Array) => {
    try {
      return strictDecoder.decode(bytes);
    } catch {
      throw new QueryError({ code: "conversion", message: "The string is not valid UTF-8, as a VARCHAR must be." });
    }
  },
});

/** The same, which leaves the host only the error. */
export function decodedText(k: Kernel, bytes: Text): Text {
  return withSlowPath(k, bytes, isUtf8(k, bytes).not(), [checkedText, { params: [BLOB], returns: VARCHAR }, bytes]);
}

function blobText(k: Kernel, blob: Text): Text {
  const isEscaped: ByteTest = (bytes) => oneOf(" -~")(bytes).not().or(oneOf(`\\'"`)(bytes));
  return writeText(k, asLength(blob.length).mul("\\xFF".length), (out) =>
    rewriteBytes(out, blob, isEscaped, (at) => {
      const byte = byteAt(blob, at);
      out.put("\\x");
      for (const half of [byte.shr(4), byte.and(15)]) out.put(digitCharacter(half, "A"));
      return 1;
    }),
  );
}

export function toText(k: Kernel, value: Staged, type: SqlType): Staged {
  const signature = { params: [type], returns: VARCHAR };
  const exact = value as Exact;
  const orHost = (fast: Text, isWritten: Value): Text =>
    withSlowPath(k, fast, isWritten.not(), [format, signature, value]);
  if (isInteger(type) || type.id === "DECIMAL" || type.id === "UHUGEINT") return numberText(k, exact, type);
  if (type.id in TICKS_PER_DAY) {
    const common = fourDigitYears(type);
    return orHost(momentText(k, exact.assume(common), type), exact.within(common));
  }
  switch (type.id) {
    case "BOOLEAN":
      return Text.select(value as Value, k.text("true"), k.text("false"));
    case "FLOAT":
    case "DOUBLE":
      return orHost(
        floatText(powerTable(k), k.allocate(FLOAT_TEXT_BYTES), value as Value),
        isFiniteFloat(value as Value),
      );
    case "INTERVAL": {
      const { text, isWritten } = intervalText(k, value as Interval);
      return orHost(text, isWritten);
    }
    case "TIME":
    case "TIME_NS":
      return timeText(k, exact, type);
    case "UUID":
      return uuidText(k, exact);
    case "ENUM":
      return labelOf(k, exact, type);
    case "BLOB":
      return blobText(k, value as Text);
    case "BIT":
      return value;
    default:
      return k.callHost(format, signature, [value]);
  }
}

function numberText(k: Kernel, value: Exact, type: SqlType): Text {
  const scale = scaleOf(type);
  const minDigits = type.id === "DECIMAL" && type.precision === scale ? scale : scale + 1;
  const isUnsigned = type.id === "UHUGEINT";
  const element = isUnsigned ? undefined : narrowestElement(value.range, 8);
  const isNegative = isUnsigned ? k.b.bool(false) : value.lt(0);
  const { data, length } = element
    ? decimalText(k, value.to(element), scale, minDigits)
    : wideText(k, bitsOfNumber(value, type).negatedWhen(isNegative), isNegative, scale, minDigits);
  return Text.of(data, length);
}

export function fromText(k: Kernel, text: Text, type: SqlType, tolerant: boolean): Staged {
  const [host, signature] = [tolerant ? tryParse : parse, { params: [VARCHAR], returns: type }];
  const usual = readPadded(k, text, type);
  if (!usual) return k.callHost(host, signature, [text]);
  const needsHost = k.b.variable(usual.isRead.not());
  if (tolerant) {
    k.b.if(needsHost.get(), () => needsHost.set(mayBeValue(text, type)));
    k.nullWhen(usual.isRead.or(needsHost.get()).not());
  }
  return withSlowPath(k, usual.value, needsHost.get(), [host, signature, text]);
}

/** `readUsual`, and the forms that only a cast takes. */
function readPadded(k: Kernel, text: Text, type: SqlType): Reading<Staged> | undefined {
  if (!isNumeric(type) && !(type.id in TICKS_PER_DAY)) return readUsual(k, text, type);
  const bare = trimmed(text, isNumeric(type));
  const reading = readUsual(k, bare, type, true);
  if (reading && isInteger(type)) return orHexadecimal(reading as Reading<Exact>, text, type);
  if (!reading || !type.id.startsWith("TIMESTAMP")) return reading;
  // A timestamp may have spaces after its time, but not after a date alone.
  const mayBePadded = bare.length.gt("2024-12-30".length).or(bare.length.eq(text.length));
  const { value, isRead } = type.id === "TIMESTAMPTZ" ? orInNamedZone(k, reading as Reading<Exact>, bare) : reading;
  return { value, isRead: isRead.and(mayBePadded) };
}

/** Without the spaces around it, nor a number's plus before a digit. */
function trimmed(text: Text, isNumber: boolean): Text {
  const { b } = text.data;
  const [from, to] = [b.variable(b.i32(0)), b.variable(text.length)];
  const isSpaceAt = (at: Value): Value =>
    from
      .get()
      .lt(to.get())
      .and(isSpace(byteAt(text, at)));
  b.while(
    () => isSpaceAt(from.get()),
    () => from.set(from.get().add(1)),
  );
  b.while(
    () => isSpaceAt(to.get().max(1).sub(1)),
    () => to.set(to.get().sub(1)),
  );
  const hasPlus = byteAt(text, from.get())
    .eq(code("+"))
    .and(isDigit(byteAt(text, from.get().add(1))))
    .and(b.bool(isNumber));
  const start = from.get().add(hasPlus.to("i32")).min(to.get());
  return text.slice(start, to.get().sub(start));
}

/** False for most of the text that a number or a date is not, such as `n/a`, which the host would be slow to refuse. */
function mayBeValue(text: Text, type: SqlType): Value {
  const hasOnly = (characters: string): Value =>
    hasByte(text, (bytes) => oneOf(` \t-\r${characters}`)(bytes).not()).not();
  const start = firstByte(text, (bytes) => isSpace(bytes).not());
  const startsWith = (characters: string): Value => start.lt(text.length).and(oneOf(characters)(byteAt(text, start)));
  // Beside digits there are `infinity`, `epoch`, `nan`, `0x1f` and `0b11`.
  if (type.id in TICKS_PER_DAY) return startsWith("0-9iIeE-");
  if (!isNumeric(type)) return text.length.b.bool(true);
  const isNamed = (word: string): Value => hasWord(text, start.add(startsWith("+-").to("i32")), word, true);
  const isOther = isFloat(type) ? isNamed("inf").or(isNamed("nan")) : startsWith("0");
  return hasOnly("0-9._eE+-").and(hasByte(text, isDigit)).or(isOther);
}

export function readUsual(k: Kernel, text: Text, type: SqlType, rounds = false): Reading<Staged> | undefined {
  if (isInteger(type) || type.id === "DECIMAL") return readExact(k, text, type, rounds);
  if (type.id in TICKS_PER_DAY) return readMoment(k, text, type);
  if (isFloat(type)) return readFloat(powerTable(k), text, type);
  if (type.id === "BOOLEAN") return readBoolean(k, text);
  if (type.id === "TIME" || type.id === "TIME_NS") return readTime(text, type);
  if (type.id === "INTERVAL") return readInterval(k, text);
  if (type.id === "UUID") return readUuid(k, text);
  if (type.id !== "ENUM") return undefined;
  const position = positionAmong(k, text, type.labels);
  return { value: position.assume(rangeOfType(type)), isRead: position.ge(0) };
}
