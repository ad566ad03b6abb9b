import type { Builder } from "../../jit/builder.ts";
import type { Value } from "../../jit/value.ts";
import { compareStaged, orderOf, ordinalOf } from "./compare.ts";
import type { Datum } from "./datum.ts";
import { Text } from "./text.ts";

export interface Direction {
  readonly descending: boolean;
  readonly nullsFirst: boolean;
}

/** A sort key that is a field of a row. */
export interface FieldOrder extends Direction {
  readonly field: number;
}

/** Whether one row sorts strictly before another. A key is only read when those before it are equal. */
export function sortsBefore(
  b: Builder,
  order: readonly FieldOrder[],
  x: (field: number) => Datum,
  y: (field: number) => Datum,
): Value {
  const before = b.variable(b.bool(false));
  b.block((decided) => {
    const decideIf = (differs: Value, isBefore: Value): void => {
      if (differs.constant === 0) return;
      before.set(isBefore);
      decided(differs);
    };
    order.forEach(({ field, descending, nullsFirst }, i) => {
      const [p, q] = [x(field), y(field)];
      if (p.valid.constant !== 1 || q.valid.constant !== 1)
        decideIf(p.valid.xor(q.valid), nullsFirst ? q.valid : p.valid);
      const comparison = descending ? "gt" : "lt";
      if (i === order.length - 1) before.set(p.valid.and(compareStaged(comparison, p.value, q.value)));
      else if (p.value instanceof Text) {
        const sign = orderOf(p.value, q.value);
        decideIf(p.valid.and(sign.ne(0)), sign.compare(comparison, 0));
      } else {
        const m = ordinalOf(p.value);
        const n = ordinalOf(q.value as typeof p.value);
        decideIf(p.valid.and(m.ne(n)), m.compare(comparison, n));
      }
    });
  });
  return before.get();
}
