import type { ColumnRef, Expr } from "../../expr/expr.ts";
import { Exact } from "../../jit/exact.ts";
import type { Value } from "../../jit/value.ts";
import type { UnnestPlan } from "../../plan/plan.ts";
import { hasValidity, type Layout, layoutOfType, unbasedLayout, widthOf } from "../../storage/layout.ts";
import { MAX_NESTED_BYTES } from "../../storage/nested-layout.ts";
import { type Datum, loadDatum, type Place, present, storeDatum } from "../../storage/staged/datum.ts";
import { List } from "../../storage/staged/nested.ts";
import { Text } from "../../storage/staged/text.ts";
import { placeIn } from "../pipeline/columns.ts";
import { primitiveName } from "../pipeline/names.ts";
import type { Pipeline } from "../pipeline/pipeline.ts";
import { materialise } from "../pipeline/prepare.ts";
import { Row, type Rows } from "../pipeline/row.ts";

function mostElements(list: Expr): number {
  if (list.kind === "literal") return Array.isArray(list.value) ? list.value.length : 0;
  return list.type.id === "ARRAY" ? list.type.size : MAX_NESTED_BYTES;
}

/** Defines a column that lies in a vector of `rows`, and returns what writes it. */
function vectorFor(
  pipeline: Pipeline,
  rows: Rows,
  column: ColumnRef,
  layout: Layout,
): (row: Row, datum: Datum) => void {
  const arrays = {
    data: pipeline.vector(widthOf(layout), rows),
    validity: hasValidity(layout) ? pipeline.vector(1, rows) : 0,
  };
  const placeOf = (row: Row): Place =>
    placeIn(row.stage, layout, (array, bytes) => row.item(arrays[array], bytes, rows));
  pipeline.define(column, { layout, read: (row) => loadDatum(layout, placeOf(row), row.lanes) });
  return (row, datum) => storeDatum(layout, placeOf(row), datum);
}

/**
 * Writes each row's elements into vectors, and the row's position into a selection through which its other columns are
 * read. When the vectors are full it notes its place, even amid a list, and goes on later.
 */
export function unnest(pipeline: Pipeline, plan: UnnestPlan): void {
  const exprs = plan.lists.map(({ expr }) => materialise(pipeline, expr));
  const input = pipeline.rows;
  const most = Math.max(1, ...exprs.map(mostElements));
  const { expansion, rows: output } = pipeline.expand(most);
  const writers = plan.lists.map(({ column }, i) => {
    const [layout, parent] = [layoutOfType(column.type, true), pipeline.layoutOf(exprs[i]!)];
    const lasts = layout.kind === "text" && parent.kind === "text" && !parent.transient;
    return vectorFor(pipeline, output, column, lasts ? { ...layout, transient: false } : layout);
  });
  const ordinals = unbasedLayout({ min: 1n, max: BigInt(most) }, false);
  const writeOrdinal = plan.ordinality && vectorFor(pipeline, output, plan.ordinality, ordinals);
  const [capacitySlot, resumeSlot] = [pipeline.frame.argument(output.capacity), pipeline.frame.reserve(4)];

  pipeline.add(primitiveName("unnest", exprs), {}, ({ stage, b }) => {
    const { base } = stage;
    const position = b.variable(base.load("i32", expansion.position));
    const first = b.variable(base.load("i32", resumeSlot));
    const written = b.variable(b.i32(0));
    const hasMore = (): Value => position.get().lt(stage.i32(input.count));
    b.while(hasMore, ({ exit }) => {
      const row = new Row(stage, pipeline.columns, input, position.get());
      const lists = exprs.map((expr) => {
        const { value, valid } = row.datum(expr);
        return new List(Text.select(valid, value as Text, Text.empty(b)));
      });
      const longest = lists.map(({ length }) => length).reduce((x, y) => x.max(y));
      const end = longest.min(first.get().add(stage.i32(capacitySlot).sub(written.get())));
      b.for(first.get(), end, (index) => {
        const out = new Row(stage, pipeline.columns, output, written.get());
        out.item(output.parent!.selection, 4).store(position.get());
        lists.forEach((list, i) =>
          writers[i]!(out, list.at(index, lists.length > 1 ? index.lt(list.length) : undefined)),
        );
        writeOrdinal?.(out, present(b, Exact.of(index.add(1))));
        written.set(written.get().add(1));
      });
      first.set(end);
      exit(end.lt(longest).note("rare"));
      first.set(0);
      position.set(position.get().add(1));
    });
    base.store(written.get(), output.count);
    base.store(position.get(), expansion.position);
    base.store(first.get(), resumeSlot);
    base.store(hasMore().to("i32"), expansion.pending);
  });
  pipeline.rows = output;
}
