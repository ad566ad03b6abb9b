// The operators, casts and functions that mean the same on Trino, each with the cases in which it does.

import type { Call, Expr } from "../../expr/expr.ts";
import { asDecimal } from "../../functions/coercion.ts";
import {
  decimal,
  isFloat,
  isInteger,
  isNumeric,
  MAX_DECIMAL_PRECISION,
  type SqlType,
  TIMESTAMP,
} from "../../types/sql-type.ts";
import { datePartNamed } from "../../types/time/date-parts.ts";
import type { IntervalValue, SqlValue } from "../../types/value.ts";
import { printCast, requirePortable } from "./text.ts";

type CallPrinter = (call: Call, ...args: string[]) => string;

/** Trino divides a decimal of up to 18 digits as doubles, which rounds twice unless it has no more than these. */
const DOUBLE_DIGITS = 15;
const DATE_PARTS = ["year", "quarter", "month", "day", "hour", "minute", "second"];

function constantOf(expr: Expr | undefined): SqlValue | undefined {
  return expr?.kind === "literal" ? expr.value : undefined;
}

function isExact(type: SqlType): boolean {
  return isInteger(type) || type.id === "DECIMAL";
}

function isDateOrTimestamp({ id }: SqlType): boolean {
  return id === "DATE" || id === "TIMESTAMP";
}

function named(name: string): CallPrinter {
  return (_, ...args) => `${name}(${args.join(", ")})`;
}

function onlyIf(test: (call: Call) => unknown, print: CallPrinter): CallPrinter {
  return (call, ...args) => {
    requirePortable(test(call));
    return print(call, ...args);
  };
}

function onText(print: CallPrinter, arity = Infinity): CallPrinter {
  return onlyIf(({ args }) => args.slice(0, arity).every(({ type }) => type.id === "VARCHAR"), print);
}

/** Here NaN equals itself and is above every number. There, every comparison with it is false. */
function comparison(symbol: string): CallPrinter {
  return ({ args }, x, y) => {
    requirePortable(x && y);
    const plain = `(${x} ${symbol} ${y})`;
    if (!isFloat(args[0]!.type)) return plain;
    const isNumber = (arg: Expr): boolean => Number.isFinite(constantOf(arg));
    const [low, high] = symbol[0] === ">" ? [y, x] : [x, y];
    if (symbol === "=" || symbol === "<>") {
      if (args.some(isNumber)) return plain;
      return `(${symbol === "=" ? "" : "NOT "}(${x} = ${y} OR is_nan(${x}) AND is_nan(${y})))`;
    }
    if (isNumber(args[symbol[0] === ">" ? 0 : 1]!)) return plain;
    const isBelow = symbol.endsWith("=") ? `${low} IS NOT NULL` : `NOT is_nan(${low})`;
    return `(${plain} OR is_nan(${high})${args.some(isNumber) ? "" : ` AND ${isBelow}`})`;
  };
}

export function exactToDouble(sql: string, type: SqlType): string {
  const isRough = type.id === "DECIMAL" && type.precision > DOUBLE_DIGITS;
  return `CAST(${isRough ? printCast(sql, decimal(MAX_DECIMAL_PRECISION, type.scale)) : sql} AS double)`;
}

function cast({ args, type: to }: Call, sql: string): string {
  const from = args[0]!.type;
  if (from.id === "DECIMAL" && to.id === "DECIMAL" && from.scale === to.scale && from.precision <= to.precision)
    return sql;
  if (isExact(from) && to.id === "DOUBLE") return exactToDouble(sql, from);
  requirePortable(
    (isExact(from) && isExact(to)) ||
      (from.id === "BOOLEAN" && isInteger(to)) ||
      (isInteger(from) && ["BOOLEAN", "VARCHAR"].includes(to.id)) ||
      (from.id === "FLOAT" && to.id === "DOUBLE") ||
      (isDateOrTimestamp(from) && isDateOrTimestamp(to)),
  );
  return printCast(sql, to);
}

function arithmetic(symbol: "+" | "-" | "*"): CallPrinter {
  return (call, x, y) => {
    const { args, type } = call;
    if (!args.every((arg) => isNumeric(arg.type))) return dateArithmetic(symbol, call, x, y!);
    if (y === undefined) return `(${symbol}${x})`;
    const sql = `(${x} ${symbol} ${y})`;
    if (type.id !== "DECIMAL" || symbol !== "*") return sql;
    // A product overflows here at the precision of its type, which may be less than it needs.
    const digits = args.reduce((sum, arg) => sum + asDecimal(arg.type)!.precision, 0);
    return type.precision < Math.min(digits, MAX_DECIMAL_PRECISION) ? printCast(sql, type) : sql;
  };
}

function dateArithmetic(symbol: string, { args: [left, right] }: Call, x: string, y: string): string {
  requirePortable(symbol !== "*" && right && isDateOrTimestamp(left!.type));
  const sign = symbol === "-" ? "-" : "";
  if (left!.type.id === "DATE" && right.type.id === "DATE") return `date_diff('day', ${y}, ${x})`;
  if (left!.type.id === "DATE" && right.type.id === "INTEGER") return `date_add('day', ${sign}${y}, ${x})`;
  const interval = right.type.id === "INTERVAL" && (constantOf(right) as IntervalValue | undefined);
  requirePortable(interval && interval.micros % 1000n === 0n);
  const steps = { month: interval.months, day: interval.days, millisecond: interval.micros / 1000n };
  return Object.entries(steps).reduce(
    (sql, [unit, count]) => (count ? `date_add('${unit}', ${sign ? -count : count}, ${sql})` : sql),
    printCast(x, TIMESTAMP),
  );
}

/** Of the integers that Trino has too. It rounds toward zero, and fails for a zero divisor. */
function division(symbol: string): CallPrinter {
  return onlyIf(
    ({ type }) => isInteger(type) && type.id !== "HUGEINT",
    (_, x, y) => `(${x} ${symbol} ${y})`,
  );
}

function datePart(part: string | undefined, moment: Expr, sql: string): string {
  requirePortable(part && DATE_PARTS.includes(part) && isDateOrTimestamp(moment.type));
  return `${part}(${DATE_PARTS.indexOf(part) > 3 ? printCast(sql, TIMESTAMP) : sql})`;
}

function partNamed(name: Expr): string | undefined {
  const text = constantOf(name);
  return typeof text === "string" ? datePartNamed(text) : undefined;
}

/** A position or a length that is a constant of at least `least`. The two count differently from zero and below. */
function isCount(expr: Expr | undefined, least: bigint): boolean {
  const value = constantOf(expr);
  return typeof value === "bigint" && value >= least && value < 2n ** 30n;
}

/** Trino refuses an escape before any other character. */
function escapesOnlyWildcards({ args }: Call): boolean {
  const [pattern, escape] = args.slice(1).map(constantOf);
  if (typeof pattern !== "string" || typeof escape !== "string" || !/^[!#$\\^|~/]$/.test(escape)) return false;
  return !pattern.replaceAll(new RegExp(`\\${escape}[%_\\${escape}]`, "g"), "").includes(escape);
}

const areAllPrinted = ({ args }: Call): boolean => args.every(({ type }) => type.id !== "INTERVAL");
const areNotFloats = (call: Call): boolean => areAllPrinted(call) && !isFloat(call.args[0]!.type);
const isDouble = ({ args }: Call): boolean => args.every(({ type }) => type.id === "DOUBLE");

export const FUNCTIONS = new Map<string, CallPrinter>([
  ...["=", "<", "<=", ">", ">="].map((symbol) => [symbol, comparison(symbol)] as const),
  ["!=", comparison("<>")],
  ["is_distinct_from", onlyIf(areAllPrinted, (_, x, y) => `(${x} IS DISTINCT FROM ${y})`)],
  ["is_not_distinct_from", onlyIf(areAllPrinted, (_, x, y) => `(${x} IS NOT DISTINCT FROM ${y})`)],
  ["is_null", onlyIf(areAllPrinted, (_, x) => `(${x} IS NULL)`)],
  ["is_not_null", onlyIf(areAllPrinted, (_, x) => `(${x} IS NOT NULL)`)],
  ["not", (_, x) => `(NOT ${x})`],
  ["in", (call, x, ...items) => printIn(call, x, items)],
  [
    "nullif",
    (call, x, y) => `if(${comparison("=")(call, x, y!)}, ${printCast("NULL", call.type)}, ${printCast(x, call.type)})`,
  ],
  ["at_most_one_row", (_, x) => `if(${x}, fail('A subquery that is used as a value gave more than one row.'), true)`],
  ["cast", onlyIf(areAllPrinted, cast)],

  ...(["+", "-", "*"] as const).map((symbol) => [symbol, arithmetic(symbol)] as const),
  ["/", onlyIf(isDouble, (_, x, y) => `(${x} / ${y})`)],
  ["//", division("/")],
  ["%", division("%")],
  ["abs", onlyIf(areAllPrinted, named("abs"))],
  ["floor", onlyIf(isDouble, named("floor"))],
  ["ceil", onlyIf(isDouble, named("ceil"))],
  ["isnan", named("is_nan")],

  ["like", onText((_, x, pattern) => `(${x} LIKE ${pattern})`)],
  ["like_escape", onlyIf(escapesOnlyWildcards, (_, x, pattern, escape) => `(${x} LIKE ${pattern} ESCAPE ${escape})`)],
  ["||", onText((_, x, y) => `(${x} || ${y})`)],
  ["concat", onText((_, ...parts) => `(${parts.map((part) => `coalesce(${part}, '')`).join(" || ")})`)],
  ["length", onText(named("length"))],
  ["starts_with", onText(named("starts_with"))],
  ["strpos", onText(named("strpos"))],
  ["contains", onText((_, x, part) => `(strpos(${x}, ${part}) > 0)`)],
  ["replace", onlyIf(({ args }) => constantOf(args[1]), onText(named("replace")))],
  [
    "substring",
    onlyIf(
      ({ args: [, from, count] }) => isCount(from, 1n) && (!count || isCount(count, 0n)),
      onText(named("substr"), 1),
    ),
  ],
  [
    "left",
    onlyIf(
      ({ args }) => isCount(args[1], 0n),
      onText((_, x, count) => `substr(${x}, 1, ${count})`, 1),
    ),
  ],

  ...DATE_PARTS.map((part): [string, CallPrinter] => [part, ({ args }, x) => datePart(part, args[0]!, x)]),
  [
    "date_part",
    onlyIf(
      ({ type }) => type.id === "BIGINT",
      ({ args }, _, x) => datePart(partNamed(args[0]!), args[1]!, x!),
    ),
  ],
  [
    "date_trunc",
    ({ args: [unit, moment], type }, _, x) => {
      const part = partNamed(unit!) ?? "";
      requirePortable(
        [...DATE_PARTS, "week"].includes(part) && isDateOrTimestamp(moment!.type) && type.id === "TIMESTAMP",
      );
      return `date_trunc('${part}', ${printCast(x!, TIMESTAMP)})`;
    },
  ],
]);

function printIn(call: Call, subject: string, items: readonly string[]): string {
  if (areNotFloats(call)) return `(${subject} IN (${items.join(", ")}))`;
  const [first, ...rest] = call.args;
  return `(${items.map((item, i) => comparison("=")({ ...call, args: [first!, rest[i]!] }, subject, item)).join(" OR ")})`;
}
