import { allOf, type Expr, literal } from "../../expr/expr.ts";
import { estimateRows } from "../../plan/estimate.ts";
import { BOOLEAN } from "../../types/sql-type.ts";
import { filter } from "../operators/filter.ts";
import { primitiveName } from "../pipeline/names.ts";
import type { Pipeline } from "../pipeline/pipeline.ts";
import { select } from "../pipeline/select.ts";
import { ArrayJoinTable } from "./array-table.ts";
import { crossProduct, withOnlyRow } from "./cross.ts";
import { markUnknown } from "./mark.ts";
import { membership, selectByBitmap } from "./membership.ts";
import { probingKeys } from "./probe.ts";
import { isUnique, type JoinTable } from "./table.ts";

/** Makes the common joins that need fewer primitives than a probe has, or none. False if this is not one of them. */
export async function takeShortcut(pipeline: Pipeline, table: JoinTable, terms: readonly Expr[]): Promise<boolean> {
  const { side } = table;
  const { type, mark, test } = side.plan;
  if (type === "inner") {
    if (!(await attachRows(pipeline, table, false))) return false;
    if (terms.length > 0) filter(pipeline, allOf(terms));
    return true;
  }
  if (terms.length > 0) return false;
  if (type === "left" || type === "single") {
    if (!(await attachRows(pipeline, table, true))) return false;
    if (mark) pipeline.define(mark, { expr: literal(false, BOOLEAN) });
    return true;
  }
  const keys = probingKeys(pipeline, table);
  if (!(table instanceof ArrayJoinTable)) {
    if (type !== "anti") return false;
    const headOf = await table.heads(pipeline, keys, false);
    select(pipeline, primitiveName(`select_not_${table.kind}`, keys), undefined, (row) => ({
      passes: headOf(row).eq(0),
    }));
  } else if (type === "semi") table.dropMisses(pipeline, keys[0]!);
  else if (type === "anti") selectByBitmap(pipeline, keys[0]!, table.bitmap, false);
  else if (type === "mark") {
    const found = membership(pipeline, keys[0]!, table.bitmap);
    pipeline.define(mark!, { expr: test ? await markUnknown(pipeline, side, found, []) : found });
  } else return false;
  return true;
}

/** Makes the stored columns readable without a vector of partners, where that can be done. */
async function attachRows(pipeline: Pipeline, table: JoinTable, pads: boolean): Promise<boolean> {
  const { side } = table;
  if (table.kind === "list") {
    if (side.rowCount <= 1) withOnlyRow(pipeline, side);
    else if (pads || estimateRows(side.plan.left) < side.rowCount) return false;
    else await crossProduct(pipeline, table);
    return true;
  }
  if (!(table instanceof ArrayJoinTable) || !isUnique(table)) return false;
  const keys = probingKeys(pipeline, table);
  if (!pads && side.fields.length === 1) {
    table.dropMisses(pipeline, keys[0]!);
    pipeline.define(side.fields[0]!, { expr: keys[0]! });
    return true;
  }
  if (!side.isCached) return false;
  // With no cache miss to wait for, a row is looked up by each primitive that reads it.
  const headOf = await table.heads(pipeline, keys, !pads);
  const nullRow = pipeline.frame.address(side.nullRow);
  side.define(pipeline, (row) => {
    const head = headOf(row);
    return pads ? row.stage.b.select(head.eq(0), row.stage.pointer(nullRow), head) : head;
  });
  return true;
}
