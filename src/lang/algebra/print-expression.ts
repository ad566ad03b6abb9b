import { argsOf, type ColumnRef, type Expr, exprKey, literal, type Literal } from "../../expr/expr.ts";
import { AT_MOST_ONE_ROW } from "../../functions/aggregate/at-most-one-row.ts";
import type { BoundScalar, Signature } from "../../functions/definition.ts";
import { resolveAggregate, resolveScalar } from "../../functions/resolve.ts";
import type { AggregateCall } from "../../plan/plan.ts";
import { isCallOf } from "../../plan/predicates.ts";
import { QueryError } from "../../types/diagnostic.ts";
import { quoteText } from "../../types/names/quotes.ts";
import { isNested } from "../../types/nested-type.ts";
import { INTEGER, sameType, type SqlType, typeName } from "../../types/sql-type.ts";
import { formatValue } from "../../types/text/format.ts";
import { tryParseValue } from "../../types/text/parse.ts";
import { asInput } from "../dsl/tables/types.ts";
import { type Operand, operandOf } from "../sql/bind/expressions/operand.ts";
import { sameName } from "../sql/bind/scope.ts";
import { CONSTRUCTORS } from "./definitions.ts";
import { spellName } from "./lexer.ts";

export type NameOf = (column: ColumnRef) => string;

const CONSTRUCTOR_NAMES = new Map<SqlType["id"], string>(CONSTRUCTORS.map(({ type, name }) => [type, name]));

export function inexpressible(message: string): QueryError {
  return new QueryError({ code: "unsupported", message });
}

/** Text that binds to the same type and values. Every literal is typed, so none takes on the type of what it meets. */
export function writeExpr(expr: Expr, nameOf: NameOf): string {
  if (expr.kind === "column") return spellName(nameOf(expr));
  if ([expr, ...argsOf(expr)].some(({ type }) => isNested(type)))
    throw inexpressible("The X100 algebra has no expressions on lists, structs or maps.");
  if (expr.kind === "literal") return writeLiteral(expr);
  const list = (args: readonly Expr[]): string => args.map((arg) => writeExpr(arg, nameOf)).join(", ");
  if (expr.kind !== "call") return `${expr.kind}(${list(expr.args)})`;
  const { fn, args, type } = expr;
  if (fn.name === "cast") return writeCast(list(args), type);
  if (fn.name === "try_cast") return `try_cast(${list(args)}, ${typeName(type)})`;
  if (fn.name === "athena") return writeProgram(fn, args, nameOf);
  if (fn === AT_MOST_ONE_ROW) throw inexpressible("The X100 algebra cannot check that a subquery gives one row.");
  if (fn.attempted) throw inexpressible("The X100 algebra has no TRY.");
  if (fn.identity) return `${fn.name}(${list(args)})`;
  const plain = args.map(withoutCast);
  if (resolvesTo(fn, plain)) return `${fn.name}(${list(plain)})`;
  return withType(`${fn.name}(${list(args)})`, resolveScalar(fn.name, operandsOf(args)), type);
}

/** A program finds its arguments by name, so each must still be a column of that name. */
function writeProgram({ program }: BoundScalar, args: readonly Expr[], nameOf: NameOf): string {
  const isColumn = (name: string, arg: Expr | undefined): boolean => {
    const column = arg && isCallOf(arg, "cast") && arg.type.id === "DOUBLE" ? argsOf(arg)[0]! : arg;
    if (column?.kind !== "column" || !sameName(nameOf(column), name)) return false;
    return sameType(asInput(column).type, arg!.type);
  };
  if (program?.names.every((name, i) => isColumn(name, args[i]))) return `athena(${quoteText(program.text)})`;
  throw inexpressible("An Athena program has no form in the algebra unless it reads plain columns by their names.");
}

function operandsOf(args: readonly Expr[]): Operand[] {
  return args.map((arg) => operandOf(arg));
}

/** What an argument may have been before it was cast to its parameter's type. */
function withoutCast(arg: Expr): Expr {
  if (isCallOf(arg, "cast")) return argsOf(arg)[0]!;
  if (arg.kind !== "literal" || arg.type.id !== "DECIMAL" || typeof arg.value !== "bigint") return arg;
  const unit = 10n ** BigInt(arg.type.scale);
  const whole = BigInt.asIntN(32, arg.value / unit);
  return whole * unit === arg.value ? literal(whole, INTEGER) : arg;
}

/** If so, binding puts the same casts back, and they need not be written. */
function resolvesTo({ name, params, returns }: BoundScalar, args: readonly Expr[]): boolean {
  try {
    const found = resolveScalar(name, operandsOf(args));
    return sameType(found.returns, returns) && found.params.every((param, i) => sameType(param, params[i]!));
  } catch (error) {
    if (error instanceof QueryError) return false;
    throw error;
  }
}

export function writeAggregate({ fn, args, distinct }: AggregateCall, nameOf: NameOf): string {
  if (fn.modifiers) throw inexpressible(`The X100 algebra has no ORDER BY or FILTER for ${fn.name}.`);
  const name = fn.name === "count_star" ? "count" : fn.name;
  const text = `${name}(${distinct ? "DISTINCT " : ""}${args.map((arg) => writeExpr(arg, nameOf)).join(", ")})`;
  return withType(text, resolveAggregate(fn.name, operandsOf(args)), fn.returns);
}

/** A call's arguments have been cast already, and a sum of two widened decimals would be widened once more. */
function withType(call: string, { returns }: Signature, wanted: SqlType): string {
  return sameType(returns, wanted) ? call : writeCast(call, wanted);
}

function writeCast(operand: string, type: SqlType): string {
  if (type.id === "DECIMAL") return `dec(${operand}, ${type.precision}, ${type.scale})`;
  const name = CONSTRUCTOR_NAMES.get(type.id);
  return name ? `${name}(${operand})` : `cast(${operand}, ${typeName(type)})`;
}

export function writeLiteral(expr: Literal): string {
  const { value, type } = expr;
  if (value === null) return type.id === "NULL" ? "null" : writeCast("null", type);
  if (typeof value === "boolean") return String(value);
  const text = formatValue(value, type);
  const read = tryParseValue(text, type);
  if (read === undefined || exprKey(literal(read, type)) !== exprKey(expr))
    throw inexpressible(`The ${typeName(type)} ${text} has no literal that reads back as the same value.`);
  return writeCast(quoteText(text), type);
}
