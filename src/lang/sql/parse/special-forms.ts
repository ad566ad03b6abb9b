import { unsupported } from "../../../types/diagnostic.ts";
import type { CallNode, CaseNode, Expression } from "../ast.ts";
import { call, cast } from "../nodes.ts";
import type { Cursor } from "./cursor.ts";
import { parseExpression, PRECEDENCE } from "./expression.ts";
import { parsePrimary } from "./primary.ts";
import { parseType, simpleType } from "./type.ts";

type PlainCall = Pick<CallNode, "name" | "args">;

interface Unit {
  readonly singular: string;
  readonly plural: string;
  /** What `to_days` and its kin count in. */
  readonly amount: "INTEGER" | "BIGINT" | "DOUBLE";
}

const UNITS: readonly Unit[] = [
  { singular: "millennium", plural: "millennia", amount: "INTEGER" },
  { singular: "century", plural: "centuries", amount: "INTEGER" },
  { singular: "decade", plural: "decades", amount: "INTEGER" },
  { singular: "year", plural: "years", amount: "INTEGER" },
  { singular: "quarter", plural: "quarters", amount: "INTEGER" },
  { singular: "month", plural: "months", amount: "INTEGER" },
  { singular: "week", plural: "weeks", amount: "INTEGER" },
  { singular: "day", plural: "days", amount: "INTEGER" },
  { singular: "hour", plural: "hours", amount: "BIGINT" },
  { singular: "minute", plural: "minutes", amount: "BIGINT" },
  { singular: "second", plural: "seconds", amount: "DOUBLE" },
  { singular: "millisecond", plural: "milliseconds", amount: "DOUBLE" },
  { singular: "microsecond", plural: "microseconds", amount: "BIGINT" },
];

/** Functions with keywords between their arguments. Each parser reads what is inside the parentheses. */
const KEYWORD_FUNCTIONS = new Map<string, (cursor: Cursor) => PlainCall>([
  ["extract", parseExtract],
  ["overlay", parseOverlay],
  ["position", parsePosition],
  ["substring", parseSubstring],
  ["trim", parseTrim],
]);

/** Parses an expression that has a syntax of its own, if one begins here. */
export function parseSpecialForm(cursor: Cursor): Expression | undefined {
  const start = cursor.peek();
  const following = cursor.peek(1);
  if (start.key === "case") return parseCase(cursor);
  if (start.key === "interval" && (following.key === "(" || /number|string|parameter/.test(following.kind))) {
    return parseInterval(cursor);
  }
  if (following.key !== "(") return undefined;
  if (start.key === "cast" || start.key === "try_cast") return parseCast(cursor);
  const parseArguments = KEYWORD_FUNCTIONS.get(start.key);
  if (!parseArguments) return undefined;
  cursor.expect(start.key, "(");
  const { name, args } = parseArguments(cursor);
  cursor.expect(")");
  return call(name, args, cursor.spanFrom(start));
}

function parseCase(cursor: Cursor): CaseNode {
  const start = cursor.next();
  const operand = cursor.at("when") ? undefined : parseExpression(cursor);
  const branches: CaseNode["branches"][number][] = [];
  do {
    cursor.expect("when");
    const when = parseExpression(cursor);
    cursor.expect("then");
    branches.push({ when, result: parseExpression(cursor) });
  } while (cursor.at("when"));
  const written = cursor.accept("else") ? parseExpression(cursor) : undefined;
  cursor.expect("end");
  const span = cursor.spanFrom(start);
  return { kind: "case", operand, branches, otherwise: written ?? { kind: "keyword", value: null, span }, span };
}

function parseCast(cursor: Cursor): Expression {
  const start = cursor.next();
  cursor.expect("(");
  const operand = parseExpression(cursor);
  cursor.expect("as");
  const type = parseType(cursor);
  cursor.expect(")");
  return cast(operand, type, cursor.spanFrom(start), start.key === "try_cast");
}

function acceptUnit(cursor: Cursor): Unit | undefined {
  return UNITS.find(({ singular, plural }) => cursor.acceptOneOf(singular, plural));
}

function parseInterval(cursor: Cursor): Expression {
  const start = cursor.next();
  const amount = parsePrimary(cursor);
  const unit = acceptUnit(cursor);
  const span = cursor.spanFrom(start);
  if (!unit) return cast(amount, simpleType("INTERVAL"), span);
  if (cursor.at("to")) throw unsupported("An interval with a range of units", span);
  const real = cast(amount, simpleType("DOUBLE"), span);
  const count = unit.amount === "DOUBLE" ? real : cast(call("trunc", [real], span), simpleType(unit.amount), span);
  return call(`to_${unit.plural}`, [count], span);
}

function parseExtract(cursor: Cursor): PlainCall {
  const start = cursor.peek();
  const unit = acceptUnit(cursor);
  // DuckDB spells the fractions of a second in the plural.
  const text = unit ? (/.second/.test(unit.singular) ? unit.plural : unit.singular).toUpperCase() : cursor.label().text;
  const part: Expression = { kind: "string", text, span: cursor.spanFrom(start) };
  cursor.expect("from");
  return { name: "date_part", args: [part, parseExpression(cursor)] };
}

function parseOverlay(cursor: Cursor): PlainCall {
  const args = cursor.list(parseExpression);
  if (args.length === 1 && cursor.accept("placing")) {
    args.push(parseExpression(cursor));
    cursor.expect("from");
    args.push(parseExpression(cursor));
    if (cursor.accept("for")) args.push(parseExpression(cursor));
  }
  return { name: "overlay", args };
}

function parsePosition(cursor: Cursor): PlainCall {
  const needle = parseExpression(cursor, PRECEDENCE.pattern);
  cursor.expect("in");
  return { name: "position", args: [parseExpression(cursor), needle] };
}

function parseSubstring(cursor: Cursor): PlainCall {
  const args = cursor.list(parseExpression);
  const after = (key: string): Expression | undefined =>
    args.length === 1 && cursor.accept(key) ? parseExpression(cursor) : undefined;
  const leadingLength = after("for");
  const from = after("from");
  const length = leadingLength ?? after("for");
  if (length) args.push(from ?? { kind: "number", text: "1", span: length.span }, length);
  else if (from) args.push(from);
  return { name: "substring", args };
}

function parseTrim(cursor: Cursor): PlainCall {
  const side = cursor.acceptOneOf("leading", "trailing", "both") ?? "both";
  const name = { leading: "ltrim", trailing: "rtrim", both: "trim" }[side];
  const before = cursor.at("from") ? [] : cursor.list(parseExpression);
  return { name, args: cursor.accept("from") ? [...cursor.list(parseExpression), ...before] : before };
}
