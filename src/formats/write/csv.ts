import { type Expr, literal } from "../../expr/expr.ts";
import { evaluate } from "../../expr/fold.ts";
import type { Kernel } from "../../functions/kernel.ts";
import { nullAware } from "../../functions/overload.ts";
import { byteAt, type ByteTest, code, hasByte } from "../../functions/text/bytes.ts";
import { rewriteBytes, type Writer, writeText } from "../../functions/text/writer.ts";
import { Exact } from "../../jit/exact.ts";
import type { Value } from "../../jit/value.ts";
import { type Datum, present } from "../../storage/staged/datum.ts";
import type { Text } from "../../storage/staged/text.ts";
import { FORMULA_STARTS } from "../../types/spreadsheet.ts";
import { isNumeric, type SqlType, TICKS_PER_DAY, VARCHAR } from "../../types/sql-type.ts";
import { invalidOption } from "../options.ts";
import { callOf, converted, type Encoder, type WriteRequest } from "./encoder.ts";
import { lineEncoder, piecesOf, withDateFormats } from "./lines.ts";
import type { WriteOptions } from "./options.ts";

/** Two quotes, and the apostrophe before a formula. */
const ADDED_BYTES = 3;
const NEWLINES: Readonly<Record<string, string>> = { "\\n": "\n", "\\r\\n": "\r\n", "\\r": "\r" };

interface Dialect {
  readonly delimiter: string;
  /** Empty if nothing is to be quoted. */
  readonly quote: string;
  readonly escape: string;
  readonly nullText: string;
  readonly newline: string;
}

interface FieldRule {
  readonly isAlwaysQuoted: boolean;
  readonly escapesFormulas: boolean;
  /** No value of the column can need quotes, so none is searched for a reason. */
  readonly isPlain?: boolean;
}

const utf8 = new TextEncoder();

export function csvEncoder(request: WriteRequest): Encoder {
  const { columns, options, timeZone } = request;
  const dialect = dialectOf(options);
  const quoted = options.names("force_quote").map((name) => name.toLowerCase());
  const names = columns.map(({ name }) => name.toLowerCase());
  const unknown = quoted.find((name) => name !== "*" && !names.includes(name));
  if (unknown !== undefined) throw invalidOption(`The option force_quote names "${unknown}", which is not a column.`);
  const escapesFormulas = options.flag("escape_formulas") ?? false;
  const rules = names.map((name) => ({
    isAlwaysQuoted: quoted.includes("*") || quoted.includes(name),
    escapesFormulas,
  }));

  const inPieces = (texts: readonly Expr[], own: readonly FieldRule[]): Expr[] =>
    piecesOf(texts).map(({ from, to, isLast }) => lineOf(texts.slice(from, to), own.slice(from, to), dialect, isLast));
  function header(): string {
    const titles = columns.map(({ name }) => name);
    if (titles.every((title, i) => /^\w+$/.test(title) && leavesWordsBare(dialect, rules[i]!)))
      return titles.join(dialect.delimiter) + dialect.newline;
    const texts = titles.map((title) => literal(title, VARCHAR));
    return inPieces(texts, rules)
      .map((piece) => evaluate(piece, timeZone) as string)
      .join("");
  }
  const values = withDateFormats(request);
  const pieces = inPieces(
    values.map((expr) => converted(expr, VARCHAR)),
    rules.map((rule, i) => ruleFor(values[i]!.type, columns[i]!.type, rule, dialect)),
  );
  return lineEncoder(request, pieces, { before: options.flag("header") === false ? "" : header() });
}

/** Whether it never quotes the characters that numbers, booleans, dates and timestamps are written with. */
function leavesWordsBare({ delimiter, quote, nullText }: Dialect, { isAlwaysQuoted }: FieldRule): boolean {
  return !isAlwaysQuoted && nullText === "" && !/[\w .:()+-]/.test(delimiter[0] + quote);
}

/** `written` is the column's type, or VARCHAR if it has a format. */
function ruleFor(written: SqlType, type: SqlType, rule: FieldRule, dialect: Dialect): FieldRule {
  const escapesFormulas = rule.escapesFormulas && !isNumeric(type);
  const isWord = isNumeric(written) || written.id in TICKS_PER_DAY || written.id === "BOOLEAN";
  return { ...rule, escapesFormulas, isPlain: isWord && !escapesFormulas && leavesWordsBare(dialect, rule) };
}

function dialectOf(options: WriteOptions): Dialect {
  const delimiter = options.text("delimiter", "delim", "sep", "separator")?.replaceAll("\\t", "\t") ?? ",";
  const quote = options.text("quote") ?? '"';
  const escape = (options.text("escape") ?? '"') || quote;
  const nullText = options.text("null", "nullstr") ?? "";
  const written = options.text("new_line") ?? "\n";
  const newline = NEWLINES[written] ?? written;
  if (!/^[^\r\n]+$/.test(delimiter)) throw invalidOption("The delimiter cannot be empty or hold a line break.");
  if (!/^(\n|\r\n?)$/.test(newline)) throw invalidOption("The option new_line must be '\\n', '\\r\\n' or '\\r'.");
  for (const [name, character] of Object.entries({ quote, escape })) {
    if (utf8.encode(character).length > 1) throw invalidOption(`The option ${name} must be one byte.`);
    if (character && delimiter.includes(character)) throw invalidOption(`The delimiter cannot hold the ${name}.`);
  }
  if (nullText.includes(delimiter) || (quote && nullText.includes(quote)))
    throw invalidOption("The text for NULL cannot hold the delimiter or the quote.");
  return { delimiter, quote, escape, nullText, newline };
}

function lineOf(texts: readonly Expr[], rules: readonly FieldRule[], dialect: Dialect, isLast: boolean): Expr {
  const { delimiter, nullText, newline } = dialect;
  const fixedBytes = texts.length * (ADDED_BYTES + utf8.encode(delimiter + nullText).length) + newline.length;
  const emit = (k: Kernel, ...fields: Datum[]): Datum => {
    const lengths = fields.map(({ value, valid }) => Exact.of(k.b.select(valid, (value as Text).length, 0).to("u32")));
    const room = lengths.reduce((sum, length) => sum.add(length)).mul(2);
    const writeFields = (out: Writer): void => {
      fields.forEach(({ value, valid }, i) => {
        if (i > 0) putConstant(out, delimiter);
        k.b.if(
          valid,
          () => k.b.withLocals(() => writeField(k, out, value as Text, rules[i]!, dialect)),
          () => putConstant(out, nullText),
        );
      });
      putConstant(out, isLast ? newline : delimiter);
    };
    return present(k.b, writeText(k, room.add(fixedBytes), writeFields));
  };
  const params = texts.map(() => VARCHAR);
  const identity = JSON.stringify([dialect, rules, isLast]);
  return callOf({ ...nullAware(params, VARCHAR, emit), name: "csv_line", identity }, texts);
}

function putConstant(out: Writer, text: string): void {
  out.put(String.fromCharCode(...utf8.encode(text)));
}

function anyOf(bytes: Iterable<number>): ByteTest {
  return (lanes) => [...new Set(bytes)].map((byte) => lanes.eq(byte)).reduce((any, each) => any.or(each));
}

function writeField(k: Kernel, out: Writer, text: Text, rule: FieldRule, dialect: Dialect): void {
  if (rule.isPlain) return out.append(text);
  const { b } = k;
  const { delimiter, quote, escape, nullText } = dialect;
  const isFormula = rule.escapesFormulas
    ? text.length.gt(0).and(anyOf(utf8.encode(FORMULA_STARTS))(byteAt(text, 0)))
    : b.bool(false);
  const writePlain = (): void => {
    b.if(isFormula, () => out.put("'"));
    out.append(text);
  };
  if (!quote) return writePlain();

  const writeQuoted = (): void => {
    out.put(quote);
    b.if(isFormula, () => out.put(quote === "'" ? `${escape}'` : "'"));
    rewriteBytes(out, text, anyOf([code(quote), code(escape)]), (at) => {
      out.put(escape);
      out.put(byteAt(text, at));
      return 1;
    });
    out.put(quote);
  };
  // A reader may take `#` for the start of a comment, and a spreadsheet may split at another delimiter than ours.
  const special = utf8.encode(`\r\n#${quote}${rule.escapesFormulas ? ",;\t" : ""}`);
  const needsQuotes = (): Value =>
    hasByte(text, anyOf([...special, utf8.encode(delimiter)[0]!]))
      .or(nullText ? text.equals(k.text(nullText)) : text.length.eq(0))
      .or(isFormula);
  b.if(rule.isAlwaysQuoted ? b.bool(true) : needsQuotes(), writeQuoted, () => out.append(text));
}
