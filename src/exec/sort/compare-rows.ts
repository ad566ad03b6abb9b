import type { Frame } from "../../expr/frame.ts";
import { Stage } from "../../expr/stage.ts";
import type { Builder } from "../../jit/builder.ts";
import type { IrFunction } from "../../jit/ir.ts";
import { buildShared } from "../../jit/memo.ts";
import { Value } from "../../jit/value.ts";
import { type Datum, decode } from "../../storage/staged/datum.ts";
import { type FieldOrder, sortsBefore } from "../../storage/staged/order.ts";
import type { RowFormat } from "../pipeline/row-format.ts";

export function fieldsOf(stage: Stage, format: RowFormat, row: Value): (field: number) => Datum {
  return (field) => decode(format.read(stage, row, field));
}

/** `sortsBefore` on the addresses of two rows, as a function that all its uses in a pipeline share. */
export function rowComparator(
  frame: Frame,
  format: RowFormat,
  order: readonly FieldOrder[],
): (stage: Stage, x: Value, y: Value) => Value {
  let fn: IrFunction | undefined;
  const body = (b: Builder, base: Value, x: Value, y: Value): Value[] => {
    const stage = new Stage(b, frame, base);
    return [sortsBefore(b, order, fieldsOf(stage, format, x), fieldsOf(stage, format, y))];
  };
  return ({ b, base }, x, y) => {
    fn ??= buildShared("row_sorts_before", ["ptr", "ptr", "ptr"], body);
    return new Value(b, "bool", b.call(fn, [base, x, y]));
  };
}
