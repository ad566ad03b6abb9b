import { type Expr, newColumn } from "../../expr/expr.ts";
import { printExpr } from "../../expr/print.ts";
import type { StrictOverload } from "../../functions/definition.ts";
import { strict } from "../../functions/overload.ts";
import { Exact } from "../../jit/exact.ts";
import type { AggregatePlan, Binding } from "../../plan/plan.ts";
import { type Layout, lastingLayout } from "../../storage/layout.ts";
import { Text } from "../../storage/staged/text.ts";
import { QueryError } from "../../types/diagnostic.ts";
import { BIGINT, rangeContains, SMALLINT, type SqlType } from "../../types/sql-type.ts";
import type { Pipeline } from "../pipeline/pipeline.ts";
import { cardinality } from "./array-table.ts";

const MAX_DIRECT_GROUPS = 2 ** 22;

const FAR_FROM_INFINITY = { min: -(2n ** 62n), max: 2n ** 62n };

const EVERY_BYTE = Uint8Array.from({ length: 256 }, (_, byte) => byte);

/** A key as it is grouped by, and how the plan's own column is got back if that differs. */
export interface GroupKey extends Binding {
  readonly restore?: Binding;
}

/** A string without a dictionary for all its rows can still index an array if, like a flag, it is at most one byte. */
export function directKey(input: Pipeline, { column, expr }: Binding): GroupKey {
  if (lastingLayout(input.layoutOf(expr)).kind !== "text") return { column, expr };
  const message =
    `The domain of ${printExpr(expr)} is too large for DirectAggr: a string without a table's dictionary ` +
    "can index an array only if it is at most one byte long. Use HashAggr or Aggr.";
  // The only characters of one byte are those of ASCII.
  const range = { min: 0n, max: expr.type.id === "VARCHAR" ? 128n : 256n };
  const index = callOn(expr, "byte_index", SMALLINT, (k, text: Text) => {
    k.fail(text.length.gt(1), "limit-exceeded", message);
    const firstByte = text.head
      .shr(32)
      .to("i32")
      .and(Number(range.max) - 1);
    return Exact.of(firstByte.add(text.length.min(1)), range);
  });
  const indexColumn = newColumn(column.name, SMALLINT);
  const text = callOn(indexColumn, "indexed_byte", column.type, (k, stored: Exact) => {
    const length = stored.to("i32").min(1);
    return Text.of(k.data(EVERY_BYTE).add(stored.to("i32").sub(length)), length);
  });
  return { column: indexColumn, expr: index, restore: { column, expr: text } };
}

/** A key that comes in large steps, as the start of a day does, is grouped by their count, which may index an array. */
export function steppedKey(input: Pipeline, key: Binding): GroupKey {
  const { column } = key;
  const call = definitionOf(input, key.expr);
  if (call.kind !== "call" || !call.fn.steps) return key;
  const layout = input.layoutOf(call);
  if (layout.kind !== "exact" || !rangeContains(FAR_FROM_INFINITY, layout.range)) return key;
  const { name, params, steps } = call.fn;
  const fn = { ...strict(params, BIGINT, (k, ...args) => steps.count(k, args.at(-1)!)), name: `${name}_steps` };
  const counted = newColumn(column.name, BIGINT);
  const restored = callOn(counted, "from_steps", column.type, (_, count: Exact) => count.mul(steps.size));
  return { column: counted, expr: { ...call, fn, type: BIGINT }, restore: { column, expr: restored } };
}

function definitionOf(input: Pipeline, expr: Expr): Expr {
  const definition = expr.kind === "column" ? input.columns.get(expr.id) : undefined;
  return definition && "expr" in definition ? definitionOf(input, definition.expr) : expr;
}

function callOn(arg: Expr, name: string, returns: SqlType, emit: StrictOverload["emit"]): Expr {
  return {
    kind: "call",
    fn: { ...strict([arg.type], returns, emit), name },
    args: [arg],
    type: returns,
    span: arg.span,
  };
}

export function requireSmallDomain(
  { groups, span }: Pick<AggregatePlan, "groups" | "span">,
  keyLayouts: readonly Layout[],
): void {
  const sizes = keyLayouts.map(cardinality);
  if (sizes.reduce((product, size) => product * size, 1) <= MAX_DIRECT_GROUPS) return;
  const domains = groups.map(
    ({ expr }, i) =>
      `${printExpr(expr)} may take ${sizes[i]! < Infinity ? `${sizes[i]!.toLocaleString("en")} values` : "any value"}`,
  );
  throw new QueryError({
    code: "limit-exceeded",
    message:
      `The keys' domain is too large for DirectAggr, whose array holds at most ` +
      `${MAX_DIRECT_GROUPS.toLocaleString("en")} groups: ${domains.join(", ")}.`,
    span,
    hint: "Use HashAggr, or Aggr, which chooses.",
  });
}
