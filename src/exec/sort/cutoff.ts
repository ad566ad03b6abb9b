import { allOf, type ColumnRef, columnsOf, type Expr, isVolatile, literal } from "../../expr/expr.ts";
import type { Plan, ScanPlan, SortPlan } from "../../plan/plan.ts";
import { termsOf } from "../../plan/rewrite.ts";
import { anyOf, callOf } from "../../plan/subqueries/build.ts";
import { sliceParts } from "../../storage/scan/morsel.ts";
import { readValue } from "../../storage/values.ts";
import { isNested } from "../../types/nested-type.ts";
import type { QueryContext } from "../context.ts";
import { collectColumns } from "../operators/collector.ts";
import type { Open } from "../pipeline/pipeline.ts";

/** A second scan pays from this many rows, if there are so many for each that is wanted, and it spares so many columns. */
const MIN_ROWS = 2 ** 18;
const MIN_ROWS_PER_TOP = 1000;
const MIN_SPARED_COLUMNS = 2;

/** The scan of which a sort's key is a column, where only projections lie between them. */
function sourceOf(plan: Plan, key: Expr | undefined): { scan: ScanPlan; column: ColumnRef } | undefined {
  if (key?.kind !== "column") return undefined;
  if (plan.kind === "scan") return { scan: plan, column: key };
  if (plan.kind !== "project") return undefined;
  return sourceOf(plan.input, plan.bindings.find(({ column }) => column.id === key.id)?.expr);
}

/**
 * For the top rows of a columnar file, first reads their leading key alone, to find its last wanted value. The scan
 * beneath the sort then filters by that, and so skips row groups and pages, and decodes the other columns of few rows.
 */
export async function findCutoff(context: QueryContext, plan: SortPlan, open: Open): Promise<void> {
  const { top = 0 } = plan;
  const [key] = plan.keys;
  const source = top > 0 && context.settings.optimizer && context.settings.skipping && sourceOf(plan.input, key?.expr);
  if (!source || context.mode === "compile") return;
  const { scan, column } = source;
  const terms = termsOf(scan.filter);
  const needed = columnsOf(allOf(terms)).add(column.id);
  const isWorthIt =
    scan.relation.rowCount >= Math.max(MIN_ROWS, top * MIN_ROWS_PER_TOP) &&
    scan.columns.length - needed.size >= MIN_SPARED_COLUMNS;
  if (!scan.relation.isColumnar || !isWorthIt || isNested(column.type) || terms.some(isVolatile)) return;

  context.progress.expect(scan.relation.rowCount);
  const narrow: Plan = { ...scan, columns: scan.columns.filter((each) => needed.has(each.column.id)) };
  const best: Plan = { ...plan, input: narrow, keys: [{ ...key!, expr: column }] };
  const { layouts, parts } = await collectColumns(await open(context, best), [column], "cutoff");
  const [last] = sliceParts(parts, top - 1, top);
  if (!last) return;
  const value = readValue(context.heap, column.type, layouts[0]!, last.columns[0]!, last.from);
  if (value === null && !key!.nullsFirst) return;
  const early = [
    ...(key!.nullsFirst ? [callOf("is_null", column)] : []),
    ...(value === null ? [] : [callOf(key!.descending ? ">=" : "<=", column, literal(value, column.type))]),
  ];
  context.narrowedScans.set(scan, { ...scan, filter: allOf([anyOf(early), ...terms]) });
}
