import { type ColumnRef, type Expr, newColumn } from "../../expr/expr.ts";
import { type DictionaryLayout, VIEW_BYTES, viewBytes } from "../../storage/layout.ts";
import type { Heap } from "../../storage/memory/heap.ts";
import { kernel } from "../../storage/memory/runtime.ts";
import type { Coded } from "../../storage/staged/datum.ts";
import { Text } from "../../storage/staged/text.ts";
import { bytesOfValue } from "../../storage/values.ts";
import type { Pipeline } from "./pipeline.ts";

/** `column = 'text'` or `!=` on a shared dictionary, as a comparison of codes, which lanes can do for any size. */
export function asCodeComparison(pipeline: Pipeline, expr: Expr): ColumnRef | undefined {
  if (expr.kind !== "call" || (expr.fn.name !== "=" && expr.fn.name !== "!=")) return undefined;
  const [column, constant] = (expr.args[0]!.kind === "literal" ? expr.args.toReversed() : expr.args) as [Expr, Expr];
  const layout = pipeline.stored(column)?.layout;
  if (layout?.kind !== "dictionary" || !layout.shared || constant.kind !== "literal" || constant.value === null)
    return undefined;

  const { heap, arena } = pipeline.context;
  const code = pipeline.frame.argument(findCode(heap, arena, layout.shared, bytesOfValue(constant.value as string)));
  return pipeline.define(newColumn(expr.fn.name === "=" ? "eq_code" : "ne_code", expr.type), {
    layout: { kind: "boolean", nullable: layout.nullable },
    read(row) {
      const { value, valid } = row.packed(column);
      const codes = (value as Coded).code.to(layout.stored);
      return { value: codes.compare(expr.fn.name === "=" ? "eq" : "ne", row.stage.i32(code).to(layout.stored)), valid };
    },
  });
}

/** Zero, which is NULL's code and so equals no value's, if the dictionary lacks the string. */
function findCode(
  heap: Heap,
  arena: number,
  { entries, size }: NonNullable<DictionaryLayout["shared"]>,
  bytes: Uint8Array,
): number {
  const view = heap.allocate(arena, VIEW_BYTES + bytes.length);
  heap.write(view, viewBytes(bytes, view + VIEW_BYTES));
  heap.write(view + VIEW_BYTES, bytes);
  const find = kernel(heap, "find_code", ["ptr", "i32", "ptr"], (b, views, count, wanted) => {
    const text = Text.load(wanted, 0, false);
    b.for(1, count, (code) => b.if(text.equals(Text.load(views.at(code, VIEW_BYTES), 0, false)), () => b.return(code)));
    return [b.i32(0)];
  });
  return find(entries, size, view);
}
