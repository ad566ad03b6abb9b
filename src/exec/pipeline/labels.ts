import { type Expr, literal } from "../../expr/expr.ts";
import { strict } from "../../functions/overload.ts";
import { Exact } from "../../jit/exact.ts";
import { codeElement, type DictionaryLayout, layoutOfType, VIEW_BYTES } from "../../storage/layout.ts";
import { Coded, type Packed } from "../../storage/staged/datum.ts";
import { writeValue } from "../../storage/values.ts";
import { INTEGER, VARCHAR } from "../../types/sql-type.ts";
import type { SqlValue } from "../../types/value.ts";
import { sharedEntries } from "./columns.ts";
import type { Pipeline } from "./pipeline.ts";
import type { Row } from "./row.ts";

/** The texts that a string can be, and an integer that says which it is, from 0. */
interface Labels {
  readonly texts: readonly SqlValue[];
  readonly position: Expr;
}

export function labelsOf(expr: Expr): Labels | undefined {
  if (expr.kind === "call" && expr.fn.labels) {
    const { name, params, labels } = expr.fn;
    const fn = { ...strict(params, INTEGER, labels.position), name };
    return { texts: labels.texts, position: { ...expr, fn, type: INTEGER } };
  }
  if (expr.kind !== "case" || expr.type.id !== "VARCHAR") return undefined;
  const positions = new Map<SqlValue, number>();
  const args: Expr[] = [];
  for (const [i, arg] of expr.args.entries()) {
    if (i % 2 === 0 && i < expr.args.length - 1) args.push(arg);
    else if (arg.kind !== "literal") return undefined;
    else {
      if (arg.value !== null && !positions.has(arg.value)) positions.set(arg.value, positions.size);
      args.push(literal(arg.value === null ? null : BigInt(positions.get(arg.value)!), INTEGER));
    }
  }
  return { texts: [...positions.keys()], position: { ...expr, args, type: INTEGER } };
}

/**
 * What computes a string that is one of a few constants, as a `CASE` or `dayname` gives, as a code of a dictionary of
 * them. Groups and sorts then handle a small integer.
 */
export function asCodes({ context }: Pipeline, expr: Expr): ((row: Row) => Packed) | undefined {
  const labels = labelsOf(expr);
  if (!labels) return undefined;
  const { heap, arena } = context;
  const size = labels.texts.length + 1;
  const entries = heap.allocate(arena, size * VIEW_BYTES);
  ["", ...labels.texts].forEach((text, code) =>
    writeValue(heap, layoutOfType(VARCHAR, false), { data: entries, validity: 0 }, code, text, (bytes) =>
      heap.allocate(arena, bytes),
    ),
  );
  const layout: DictionaryLayout = {
    kind: "dictionary",
    stored: codeElement(size),
    shared: { entries, size },
    nullable: true,
  };
  return (row) => {
    const { value, valid } = row.datum(labels.position);
    const code = Exact.select(valid, (value as Exact).add(1), 0);
    return { value: new Coded(code, sharedEntries(row.stage, layout)!, layout), valid };
  };
}
