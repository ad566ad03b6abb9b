import { quoteText } from "../types/names/quotes.ts";
import { isNested } from "../types/nested-type.ts";
import { isNumeric, typeName, VARCHAR } from "../types/sql-type.ts";
import { formatValue } from "../types/text/format.ts";
import { type Call, type Expr, literal, type Literal } from "./expr.ts";

const INFIXES = new Map([
  ["like", "LIKE"],
  ["ilike", "ILIKE"],
  ["is_distinct_from", "IS DISTINCT FROM"],
  ["is_not_distinct_from", "IS NOT DISTINCT FROM"],
]);

/** Longer IN lists are cut short. */
const LISTED_ITEMS = 20;

/** SQL-like text for people to read, with the casts that binding added. */
export function printExpr(expr: Expr): string {
  switch (expr.kind) {
    case "column":
      return expr.name;
    case "literal":
      return printLiteral(expr);
    case "call":
      return printOperator(expr) ?? printFunction(expr);
    case "and":
    case "or":
      return expr.args
        .map((arg) => (arg.kind === "call" ? printExpr(arg) : printOperand(arg)))
        .join(` ${expr.kind.toUpperCase()} `);
    case "coalesce":
      return `coalesce(${printExprs(expr.args)})`;
    case "case": {
      const word = (i: number): string => (i === expr.args.length - 1 ? "ELSE" : i % 2 === 0 ? "WHEN" : "THEN");
      return `CASE ${expr.args.map((arg, i) => `${word(i)} ${printExpr(arg)}`).join(" ")} END`;
    }
  }
}

export function printExprs(exprs: readonly Expr[]): string {
  return exprs.map(printExpr).join(", ");
}

function printOperand(expr: Expr): string {
  const operation = expr.kind === "call" ? printOperator(expr) : undefined;
  if (operation !== undefined) return `(${operation})`;
  return expr.kind === "and" || expr.kind === "or" ? `(${printExpr(expr)})` : printExpr(expr);
}

function printLiteral({ value, type }: Literal): string {
  if (value === null) return "NULL";
  const text = formatValue(value, type);
  if (isNumeric(type) || type.id === "BOOLEAN" || isNested(type)) return text;
  const quoted = quoteText(text);
  return type.id === "VARCHAR" ? quoted : `${type.id} ${quoted}`;
}

function printOperator({ fn: { name }, args }: Call): string | undefined {
  const first = (): string => printOperand(args[0]!);
  if (name === "not") return `NOT ${first()}`;
  if (name === "is_null") return `${first()} IS NULL`;
  if (name === "is_not_null") return `${first()} IS NOT NULL`;
  if (name === "in") {
    const rest = args.length - 1 - LISTED_ITEMS;
    return `${first()} IN (${printExprs(args.slice(1, 1 + LISTED_ITEMS))}${rest > 0 ? `, … ${rest} more` : ""})`;
  }
  const symbol = /^\W/.test(name) ? name : INFIXES.get(name);
  if (symbol === undefined) return undefined;
  return args.length === 1 ? `${symbol}${first()}` : args.map(printOperand).join(` ${symbol} `);
}

function printFunction({ fn: { name, program, lambda, attempted }, args, type }: Call): string {
  if (attempted) return `TRY(${attempted})`;
  if (lambda) return `${name}(${printExpr(args[0]!)}, ${lambda.text})`;
  if (program) return `${name}(${printExprs([literal(program.text, VARCHAR), ...args])})`;
  const isCast = name === "cast" || name === "try_cast";
  return isCast ? `${name.toUpperCase()}(${printExprs(args)} AS ${typeName(type)})` : `${name}(${printExprs(args)})`;
}
