import { allOf, type Expr } from "../../../../expr/expr.ts";
import type { Query } from "../../../../plan/plan.ts";
import { anyOf } from "../../../../plan/subqueries/build.ts";
import { outerColumnsOf } from "../../../../plan/subqueries/correlation.ts";
import { type Span, typeMismatch, unsupported } from "../../../../types/diagnostic.ts";
import { typeName } from "../../../../types/sql-type.ts";
import type { SubqueryNode } from "../../ast.ts";
import type { Bind } from "./expression.ts";
import { fieldAt } from "./nested.ts";
import { callScalar, type Operand, operandOf } from "./operand.ts";

/** What stands to the left of IN or ANY. A row is taken apart, unless it is compared whole with a column of rows. */
export function bindComparands(
  { operand, comparator, span }: SubqueryNode,
  { plan, columns }: Query,
  bind: Bind,
): Operand[] {
  if (operand!.kind !== "call" || operand!.name !== "row") return [bind(operand!)];
  if (comparator === "!=" && outerColumnsOf(plan).size > 0)
    throw unsupported("A row with <> ANY or = ALL over a correlated subquery", span);
  const isWhole = columns.length === 1 && columns[0]!.type.id === "STRUCT";
  return (isWhole ? [operand!] : operand!.args).map((part) => bind(part));
}

/** The test of one row of the subquery. `hold` may put a column in the place of a value on the left. */
export function compareWithRows(
  { operand, comparator, span }: SubqueryNode,
  operands: readonly Operand[],
  { columns }: Query,
  hold = (value: Expr): Expr => value,
): Expr {
  const compare = (left: Operand, right: Operand): Expr => {
    checkComparable(left, right, span);
    const test = callScalar(comparator!, [left, right], span);
    return "args" in test ? { ...test, args: test.args.with(0, hold(test.args[0]!)) } : test;
  };
  const rights = columns.map((column) => operandOf(column));
  if (operands.length > 1 && comparator !== "=" && comparator !== "!=")
    return compare(operandOf(callScalar("row", operands, span)), operandOf(callScalar("row", rights, span)));
  // As in DuckDB, <> looks into two rows, and so is NULL where only NULL fields could differ.
  const widths = [...operands, ...rights].map(({ type }) => (type.id === "STRUCT" ? type.fields.length : 0));
  const areRows = operand!.kind === "call" && operand!.name === "row" && widths.length === 2 && widths[0] === widths[1];
  const [lefts, fields] = [operands, rights].map((side) =>
    comparator === "!=" && areRows ? side.flatMap((row) => fieldsOf(row, span)) : side,
  );
  const tests = lefts!.map((left, i) => compare(left, fields![i]!));
  return comparator === "=" ? allOf(tests) : anyOf(tests);
}

function fieldsOf(row: Operand, span: Span): Operand[] {
  return row.type.id === "STRUCT" ? row.type.fields.map((_, i) => operandOf(fieldAt(row.expr, i, span))) : [row];
}

function checkComparable(left: Operand, right: Operand, span: Span): void {
  const types = [left.type, right.type];
  const mixesText = types.filter(({ id }) => id === "VARCHAR").length === 1;
  const isUntypedText = left.untyped && left.type.id === "VARCHAR";
  if (!mixesText || isUntypedText || types.some(({ id }) => id === "NULL" || id === "ENUM")) return;
  const message = `IN, ANY and ALL cannot compare values of the types ${types.map(typeName).join(" and ")}.`;
  throw typeMismatch(message, span, "Cast them to one type.");
}
