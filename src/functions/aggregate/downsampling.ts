import { Exact } from "../../jit/exact.ts";
import type { Value } from "../../jit/value.ts";
import { type Datum, present } from "../../storage/staged/datum.ts";
import { buildStruct, ListBuilder } from "../../storage/staged/nested.ts";
import { listType, type StructType, structType } from "../../types/nested-type.ts";
import { BIGINT, DOUBLE, FLOAT, TIMESTAMP } from "../../types/sql-type.ts";
import type { AggregateDefinition } from "../definition.ts";
import type { Kernel } from "../kernel.ts";
import { invalidInput } from "../../types/diagnostic.ts";
import { constantOf } from "./constants.ts";
import { collecting } from "./gather.ts";
import { Intake } from "./intake.ts";
import type { Records } from "./records.ts";

const POINTS = new Intake({ kept: [0, 1], required: [0, 1], ties: "earliest" });

/**
 * Steinarsson's Largest-Triangle-Three-Buckets. The ends stay, and from each bucket between them the point that makes
 * the largest triangle with the point kept before it and the mean of the next bucket.
 */
function downsample(k: Kernel, points: Records, type: StructType, most: number): Datum {
  const { b } = k;
  const { count } = points;
  const size = count.min(most);
  const list = new ListBuilder(k, listType(type), size);
  const origin = points.read(points.start)[0]!.value;
  // Timestamps are counted from the first, so that doubles hold them exactly.
  const pointAt = (index: Value): Value[] =>
    points
      .read(points.at(index))
      .slice(0, 2)
      .map(({ value }) =>
        value instanceof Exact ? value.sub(origin as Exact).toFloat("f64") : (value as Value).to("f64"),
      );
  const startOf = (bucket: Value): Value =>
    bucket.sub(1).to("i64").mul(count.sub(2).to("i64")).div(size.sub(2).to("i64")).add(1).to("i32").min(count);
  const kept = b.variable(b.i32(0));

  const choose = (bucket: Value): void => {
    const [next, end] = [startOf(bucket.add(1)), startOf(bucket.add(2))];
    const sums = [0, 1].map(() => b.variable(b.constant("f64", 0)));
    b.for(next, end, (i) => pointAt(i).forEach((each, axis) => sums[axis]!.set(sums[axis]!.get().add(each))));
    const corner = pointAt(kept.get());
    const [towardX, towardY] = sums.map((sum, axis) => sum.get().div(end.sub(next).to("f64")).sub(corner[axis]!));
    const largest = b.variable(b.constant("f64", -1));
    kept.set(startOf(bucket));
    b.for(startOf(bucket), next, (i) => {
      const [x, y] = pointAt(i).map((each, axis) => each.sub(corner[axis]!));
      const area = towardX!.mul(y!).sub(towardY!.mul(x!)).abs();
      b.if(area.gt(largest.get()), () => {
        largest.set(area);
        kept.set(i);
      });
    });
  };
  b.for(0, size, (bucket) => {
    b.if(
      bucket.eq(size.sub(1)),
      () => kept.set(count.sub(1)),
      () => b.if(bucket.gt(0), () => choose(bucket)),
    );
    list.append(present(b, buildStruct(k, type, points.read(points.at(kept.get())).slice(0, 2))));
  });
  return { value: list.finish(), valid: count.gt(0) };
}

export const LTTB: AggregateDefinition = {
  name: "lttb",
  doc: "At most a constant number of the points (x, y), in the order of the rows, that keep the shape of their line.",
  example: { sql: "lttb(x, x * x, 2 ORDER BY x)", result: "[{'x': 1.0, 'y': 1.0}, {'x': 6.0, 'y': 36.0}]" },
  signatures: ["(DOUBLE, DOUBLE, BIGINT) → LIST", "(TIMESTAMP, DOUBLE, BIGINT) → LIST"],
  overloads([first, , limit]) {
    if (!limit) return [];
    const most = Math.min(Number(constantOf(limit, "The number of points for lttb")), 2 ** 31 - 1);
    if (!(most >= 2)) throw invalidInput("lttb must keep at least 2 points.");
    return [DOUBLE, FLOAT, first!.type.id.startsWith("TIMESTAMP") ? first!.type : TIMESTAMP].flatMap((x) =>
      [DOUBLE, FLOAT].map((y) => {
        const point = structType([
          { name: "x", type: x },
          { name: "y", type: y },
        ]);
        return {
          params: [x, y, BIGINT],
          returns: listType(point),
          ...collecting(POINTS, (k, points) => downsample(k, points, point, most)),
        };
      }),
    );
  },
};
