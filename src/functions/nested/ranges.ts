import { Exact } from "../../jit/exact.ts";
import type { Value } from "../../jit/value.ts";
import { type Interval, present } from "../../storage/staged/datum.ts";
import type { Text } from "../../storage/staged/text.ts";
import { listType } from "../../types/nested-type.ts";
import { BIGINT, INTERVAL, type SqlType, TIMESTAMP, TIMESTAMPTZ } from "../../types/sql-type.ts";
import { isInfinite } from "../time/calendar.ts";
import type { Library, ScalarDefinition, ScalarOverload } from "../definition.ts";
import type { Kernel } from "../kernel.ts";
import { strict } from "../overload.ts";
import { asLength } from "../text/strings.ts";
import { checkedLength, collect } from "./support.ts";

function integers(k: Kernel, isInclusive: boolean, bounds: readonly Exact[]): Text {
  const { b } = k;
  const [start, stop, step = Exact.constant(b, 1)] = (
    bounds.length === 1 ? [Exact.constant(b, 0), ...bounds] : bounds
  ) as [Exact, Exact, Exact?];
  const distance = Exact.select(step.lt(0), start.sub(stop), stop.sub(start)).add(Number(isInclusive)).max(0);
  const stride = step.abs().max(1);
  const count = checkedLength(k, Exact.select(step.eq(0), 0, distance.add(stride).sub(1).div(stride)));
  const valueAt = (i: Value): Exact => Exact.of(start.to("i64").add(i.to("i64").mul(step.to("i64"))));
  return collect(k, listType(BIGINT), count, (out) => b.for(0, count, (i) => out.append(present(b, valueAt(i)))));
}

function moments(type: SqlType, isInclusive: boolean, library: Library): ScalarOverload {
  const add = library.scalar("+", [{ type }, { type: INTERVAL }]);
  return strict([type, type, INTERVAL], listType(type), (k, start: Exact, stop: Exact, step: Interval) => {
    const { b } = k;
    const [rises, falls] = (["gt", "lt"] as const).map((test) =>
      [step.months, step.days, step.micros].map((part) => part.compare(test, 0)).reduce((x, y) => x.or(y)),
    ) as [Value, Value];
    k.fail(rises.and(falls), "invalid-input", "The step of a range cannot have both positive and negative parts.");
    k.fail(
      isInfinite(start, type).or(isInfinite(stop, type)),
      "invalid-input",
      "The bounds of a range must be finite.",
    );
    return collect(k, listType(type), undefined, (out) => {
      const [moment, last] = [b.variable(start.to("i64")), stop.to("i64")];
      const goesOn = (): Value =>
        rises
          .and(moment.get().compare(isInclusive ? "le" : "lt", last))
          .or(falls.and(moment.get().compare(isInclusive ? "ge" : "gt", last)));
      b.while(goesOn, () => {
        const current = present(b, Exact.of(moment.get()));
        checkedLength(k, asLength(out.length));
        out.append(current);
        moment.set((k.apply(add, current, present(b, step)).value as Exact).to("i64"));
      });
    });
  });
}

function ranging(isInclusive: boolean): ScalarDefinition["overloads"] {
  return (_, library) => [
    ...[1, 2, 3].map((count) =>
      strict(Array<SqlType>(count).fill(BIGINT), listType(BIGINT), (k, ...bounds: Exact[]) =>
        integers(k, isInclusive, bounds),
      ),
    ),
    ...[TIMESTAMP, TIMESTAMPTZ].map((type) => moments(type, isInclusive, library)),
  ];
}

export const RANGES: readonly ScalarDefinition[] = [
  {
    name: "range",
    doc: "The list of integers or timestamps from a start, by a step, up to but not including a stop.",
    example: { sql: "range(2, 8, 2)", result: "[2, 4, 6]" },
    overloads: ranging(false),
  },
  {
    name: "generate_series",
    doc: "Like `range`, but including the stop.",
    example: { sql: "generate_series(2, 8, 2)", result: "[2, 4, 6, 8]" },
    overloads: ranging(true),
  },
];
