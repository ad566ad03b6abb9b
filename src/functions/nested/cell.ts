import type { IntegerElement } from "../../jit/element.ts";
import { Exact } from "../../jit/exact.ts";
import type { Value } from "../../jit/value.ts";
import { type Layout, VIEW_BYTES, widthOf } from "../../storage/layout.ts";
import { type Datum, loadDatum, type Place, storeDatum } from "../../storage/staged/datum.ts";
import type { Cell } from "../accumulators.ts";
import type { Kernel } from "../kernel.ts";

/** State that a loop over a list keeps, in a layout without a base. It starts as zeros. */
export function localCell(k: Kernel, layout: Layout): Cell {
  const { get, set } = widthOf(layout) < VIEW_BYTES ? inVariables(k, layout) : inMemory(k, layout);
  return { get, set, setWhen: (condition, datum) => k.b.if(condition, () => set(datum)) };
}

function inVariables({ b }: Kernel, layout: Layout): Pick<Cell, "get" | "set"> {
  const element = "stored" in layout && layout.stored !== "i128" ? layout.stored : "bool";
  const [content, validity] = [b.variable(b.constant(element, 0)), b.variable(b.bool(false))];
  return {
    get: () => ({
      value: layout.kind === "exact" ? Exact.of(content.get(), layout.range) : content.get(),
      valid: layout.nullable ? validity.get() : b.bool(true),
    }),
    set({ value, valid }): void {
      content.set(value instanceof Exact ? value.to(element as IntegerElement) : (value as Value));
      validity.set(valid);
    },
  };
}

function inMemory(k: Kernel, layout: Layout): Pick<Cell, "get" | "set"> {
  const data = k.scratch(VIEW_BYTES + 1);
  const place: Place = { data, validity: data, validityOffset: VIEW_BYTES };
  data.store(k.b.constant("u8", 0).broadcast(VIEW_BYTES));
  data.store(k.b.bool(false), VIEW_BYTES);
  const held = layout.kind === "text" ? { ...layout, transient: true } : layout;
  return { get: () => loadDatum(held, place) as Datum, set: (datum) => storeDatum(held, place, datum) };
}
