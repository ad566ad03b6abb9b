// The ways to find a quantile among values that can be had by their ranks.

import { Exact } from "../../jit/exact.ts";
import { Value } from "../../jit/value.ts";
import { ordinalOf } from "../../storage/staged/compare.ts";
import { Interval, selectStaged, type Staged } from "../../storage/staged/datum.ts";
import {
  HUGEINT,
  INTEGER,
  isInteger,
  MICROS_PER_DAY,
  rangeOfType,
  type SqlType,
  TIMESTAMP_INFINITY,
} from "../../types/sql-type.ts";
import type { Ranks } from "../definition.ts";
import type { Kernel } from "../kernel.ts";
import { overflowIn, roundDouble, wholeToExact } from "../numeric/numbers.ts";
import { timeInUtc, utcTime } from "./zoned-times.ts";

/** Finds the value at a fraction of the way through some ranks, of which there is at least one. */
export type Method = (k: Kernel, ranks: Ranks, fraction: Value) => Staged;

/** A fraction such as 0.55 is a little too large as a double, and must not reach the next rank for that. */
export const discrete: Method = (_, { count, nth }, fraction) =>
  nth(
    count
      .to("f64")
      .mul(fraction)
      .mul(1 - 2 ** -50)
      .unary("ceil")
      .to("i32")
      .max(1)
      .sub(1),
  );

export const floored: Method = (_, { count, nth }, fraction) => nth(count.sub(1).to("f64").mul(fraction).to("i32"));

/** The value at a rank that may lie between two. An integer result is made whole by `round`. */
function between(k: Kernel, { nth }: Ranks, rank: Value, round: ((x: Value) => Value) | undefined): Staged {
  const { b } = k;
  const share = rank.sub(rank.unary("floor"));
  const [low, high] = [nth(rank.to("i32")), nth(rank.unary("ceil").to("i32"))] as [Exact | Value, Exact | Value];
  const double = (x: Exact | Value): Value => (x instanceof Exact ? x.toFloat("f64") : x.to("f64"));
  if (low instanceof Value || !round) {
    const mixed = double(low).mul(share.like(1).sub(share)).add(double(high).mul(share));
    return b.select(share.eq(0), double(low), mixed).to(low instanceof Value ? low.element : "f64");
  }
  // Past the integers that a double holds, only the distance from the lower value is computed as one.
  const overflow = overflowIn(k, "a quantile", HUGEINT);
  // A timestamp's infinity has no digits to keep.
  const isInfinite = low.eq(-TIMESTAMP_INFINITY).and(b.bool(round === roundDouble));
  const origin = Exact.select(low.within({ min: -(2n ** 52n), max: 2n ** 52n }).or(isInfinite), 0, low);
  const distance = double((high as Exact).sub(low, overflow)).mul(share);
  const offset = wholeToExact(round(double(low.sub(origin, overflow)).add(distance)), HUGEINT, overflow);
  return origin
    .add(offset, overflow)
    .max(low)
    .min(high as Exact)
    .assume(low.range);
}

export function asInterval(micros: Exact): Interval {
  return new Interval(
    Exact.constant(micros.b, 0),
    micros.div(MICROS_PER_DAY).assume(rangeOfType(INTEGER)),
    micros.rem(MICROS_PER_DAY),
  );
}

/** Between two intervals, a month counts as 30 days. */
const continuousInterval: Method = (k, { count, nth }, fraction) => {
  const rank = count.sub(1).to("f64").mul(fraction);
  const lower = nth(rank.to("i32")) as Interval;
  const lengthOf = (each: Value): Exact => ordinalOf(nth(each) as Interval);
  const micros = between(k, { count, nth: lengthOf }, rank, (x) => x.add(0.5).unary("floor")) as Exact;
  return selectStaged(rank.eq(rank.unary("floor")), lower, asInterval(micros));
};

/** Between the times in UTC, which the result is in too, unless it is one of the values. */
const continuousZoned: Method = (k, { count, nth }, fraction) => {
  const rank = count.sub(1).to("f64").mul(fraction);
  const lower = nth(rank.to("i32")) as Exact;
  const micros = between(k, { count, nth: (each) => timeInUtc(nth(each) as Exact) }, rank, roundDouble) as Exact;
  return Exact.select(rank.eq(rank.unary("floor")), lower, utcTime(micros));
};

export function continuous(type: SqlType): Method {
  if (type.id === "INTERVAL") return continuousInterval;
  if (type.id === "TIMETZ") return continuousZoned;
  const round = isInteger(type) ? undefined : type.id === "DECIMAL" ? (x: Value) => x.unary("trunc") : roundDouble;
  return (k, ranks, fraction) => between(k, ranks, ranks.count.sub(1).to("f64").mul(fraction), round);
}

/** As a digest of centroids does, it takes each value to lie in the middle of its share of the whole. */
export const centred: Method = (k, ranks, fraction) => {
  const n = ranks.count.to("f64");
  const rank = n.mul(fraction.to("f32").to("f64")).sub(0.5).max(0).min(n.sub(1));
  return between(k, ranks, rank, (x) => x.unary("nearest"));
};
