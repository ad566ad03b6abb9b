// Expressions in Trino's SQL. Each has its X128 type there, except that a decimal or a time may have fewer digits.

import { canFail } from "../../expr/can-fail.ts";
import { type Call, type ColumnId, type Expr, literal } from "../../expr/expr.ts";
import { isFloat, type SqlType } from "../../types/sql-type.ts";
import type { SortKey } from "../plan.ts";
import { FUNCTIONS } from "./functions.ts";
import { bounded, printCast, printLiteral, printType, requirePortable } from "./text.ts";

/** A column of a SELECT. */
export interface SqlColumn {
  readonly name: string;
  readonly sql: string;
  /** Trino's type is not the one that it has here, so it can only be handed on. */
  readonly isOpaque?: boolean | undefined;
}

export type SqlColumns = ReadonlyMap<ColumnId, SqlColumn>;

/** A value of each type that stands in for NULL in a join's key. */
const NULL_SUBSTITUTES: Partial<Record<SqlType["id"], string | boolean | number | Uint8Array>> = {
  VARCHAR: "",
  BOOLEAN: false,
  FLOAT: 0,
  DOUBLE: 0,
  BLOB: new Uint8Array(),
};

/** The text can be an operand as it is. */
export function printExpr(expr: Expr, sqlColumns: SqlColumns): string {
  printType(expr.type);
  if (expr.kind === "literal") return printLiteral(expr.value, expr.type);
  if (expr.kind === "column") {
    const sqlColumn = sqlColumns.get(expr.id);
    requirePortable(sqlColumn && !sqlColumn.isOpaque);
    return sqlColumn.sql;
  }
  if (expr.kind === "call") return bounded(printCall(expr, sqlColumns));
  const args = expr.args.map((arg) => printExpr(arg, sqlColumns));
  switch (expr.kind) {
    case "and":
      return bounded(`(${inOrder(expr.args, args, (term) => `NOT ${term}`, false).join(" AND ")})`);
    case "or":
      return bounded(`(${inOrder(expr.args, args, (term) => term, true).join(" OR ")})`);
    case "coalesce":
      return args.length > 1 ? `coalesce(${args.join(", ")})` : args[0]!;
    case "case": {
      const word = (i: number): string => (i === args.length - 1 ? "ELSE" : i % 2 === 0 ? "WHEN" : "THEN");
      return args.length > 1 ? `CASE ${args.map((arg, i) => `${word(i)} ${arg}`).join(" ")} END` : args[0]!;
    }
  }
}

function printCall(call: Call, sqlColumns: SqlColumns): string {
  const { name, identity, parameter, program, attempted, lambda } = call.fn;
  requirePortable([identity, parameter, program, attempted, lambda].every((trait) => trait === undefined));
  const [first] = call.args;
  const isNullTest = name === "is_null" || name === "is_not_null";
  // Any column can be tested for NULL.
  const subject = isNullTest && first!.kind === "column" ? sqlColumns.get(first!.id)?.sql : undefined;
  const print = FUNCTIONS.get(name);
  requirePortable(print);
  return print(call, ...(subject ? [subject] : call.args.map((arg) => printArgument(arg, sqlColumns))));
}

/** Trino has no interval of both months and days. The functions that take a constant one read it themselves. */
function printArgument(arg: Expr, sqlColumns: SqlColumns): string {
  return arg.kind === "literal" && arg.type.id === "INTERVAL" ? "" : printExpr(arg, sqlColumns);
}

/** Trino tries terms in any order, so one that can fail is kept from the rows that those before it decide. */
function inOrder(
  terms: readonly Expr[],
  printed: readonly string[],
  decides: (term: string) => string,
  outcome: boolean,
): string[] {
  return printed.map((sql, i) => {
    if (i === 0 || !canFail(terms[i]!)) return sql;
    const guards = printed.slice(0, i).map((earlier) => `WHEN ${decides(earlier)} THEN ${outcome}`);
    return bounded(`CASE ${guards.join(" ")} ELSE ${sql} END`);
  });
}

/** The terms of WHERE or ON, where NULL is as good as FALSE. */
export function printTerms(terms: readonly Expr[], sqlColumns: SqlColumns): string[] {
  const printed = terms.map((term) => {
    const isMatch = term.kind === "call" && ["=", "is_not_distinct_from"].includes(term.fn.name);
    return isMatch && term.args.every(({ kind }) => kind !== "literal")
      ? printMatch(term.args[0]!, term.args[1]!, term.fn.name !== "=", sqlColumns)
      : printExpr(term, sqlColumns);
  });
  return inOrder(terms, printed, (term) => `${term} IS DISTINCT FROM true`, false);
}

/** Trino builds a hash table only for `=`, by which neither NULL nor NaN equals itself. */
export function printMatch(left: Expr, right: Expr, nullsEqual: boolean, sqlColumns: SqlColumns): string {
  const { type } = left;
  const [x, y] = [left, right].map((side) => {
    const filler = (): string => printExpr(literal(NULL_SUBSTITUTES[type.id] ?? 0n, type), sqlColumns);
    const sql = printExpr(side, sqlColumns);
    const value = nullsEqual ? `coalesce(${sql}, ${filler()})` : sql;
    const parts = isFloat(type) ? [`if(is_nan(${value}), ${filler()}, ${value})`, `is_nan(${value})`] : [value];
    return nullsEqual ? [...parts, `(${sql} IS NULL)`] : parts;
  });
  return `(${x!.map((part, i) => `${part} = ${y![i]}`).join(" AND ")})`;
}

/** For GROUP BY and its like, where a bare integer would be a position. */
export function printKey(expr: Expr, sqlColumns: SqlColumns): string {
  return expr.kind === "literal" ? printCast(printExpr(expr, sqlColumns), expr.type) : printExpr(expr, sqlColumns);
}

/** Here NaN is the greatest number, and the two zeros are equal. */
export function printOrder(keys: readonly SortKey[], sqlColumns: SqlColumns): string {
  return keys
    .flatMap(({ expr, descending, nullsFirst }) => {
      const sql = printKey(expr, sqlColumns);
      const parts = isFloat(expr.type) ? [`is_nan(${sql})`, `if(is_nan(${sql}) OR ${sql} = 0, 0, ${sql})`] : [sql];
      return parts.map((part) => `${part}${descending ? " DESC" : ""} NULLS ${nullsFirst ? "FIRST" : "LAST"}`);
    })
    .join(", ");
}
