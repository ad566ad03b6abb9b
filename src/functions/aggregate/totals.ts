// Sums, and the means that come from them.

import { Exact, WIDE_RANGE } from "../../jit/exact.ts";
import type { Value } from "../../jit/value.ts";
import { type Datum, Interval, present, type Staged } from "../../storage/staged/datum.ts";
import { type ExactLayout, type Layout, layoutOfType, unbasedLayout } from "../../storage/layout.ts";
import {
  BIGINT,
  BOOLEAN,
  decimal,
  DOUBLE,
  HUGEINT,
  INTEGER,
  INTERVAL,
  isInteger,
  MAX_DECIMAL_PRECISION,
  MICROS_PER_DAY,
  rangeOfType,
  type SqlType,
  TIME,
  TIMESTAMP,
  TIMESTAMPTZ,
  TIMETZ,
} from "../../types/sql-type.ts";
import { type Accumulator, type Cell, count, sum } from "../accumulators.ts";
import { decimalToDouble } from "../numeric/decimal-to-double.ts";
import type { AggregateDefinition, AggregateOverload, Argument, Library, StrictOverload } from "../definition.ts";
import type { Kernel } from "../kernel.ts";
import { checked, divideRounding, isFiniteFloat, overflowIn, scaleOf } from "../numeric/numbers.ts";
import { exp, log } from "../transcendental/index.ts";
import { timeInUtc, utcTime } from "./zoned-times.ts";

const FLOAT_CELL = layoutOfType(DOUBLE, false);

/** The sum of something that is computed from each row's arguments, and lies in the layout that `layoutOf` gives. */
function sumOf(
  name: string,
  layoutOf: (args: readonly Layout[]) => Layout,
  term: (k: Kernel, ...args: Staged[]) => Staged,
): Accumulator {
  return {
    name: `sum_${name}`,
    layouts: (args, maxRows) => sum.layouts([layoutOf(args)], maxRows),
    update: (k, cells, valid, args, ...rest) =>
      sum.update(k, cells, valid, [present(k.b, term(k, ...args.map(({ value }) => value)))], ...rest),
    merge: sum.merge,
  };
}

/** An aggregate of some sums and the count, which is NULL for no rows. */
function ofTotals(
  params: readonly SqlType[],
  returns: SqlType,
  sums: readonly Accumulator[],
  finish: (k: Kernel, rows: Exact, ...totals: never[]) => Staged,
): AggregateOverload {
  return {
    params,
    returns,
    accumulators: [...sums, count],
    finish(k, ...states: Datum[]) {
      const totals = states.map(({ value }) => value);
      const rows = totals.pop() as Exact;
      return { value: finish(k, rows, ...(totals as never[])), valid: rows.gt(0) };
    },
  };
}

function exactSum(type: SqlType): AggregateOverload {
  const returns = type.id === "DECIMAL" ? decimal(MAX_DECIMAL_PRECISION, type.scale) : HUGEINT;
  return ofTotals([type], returns, [sum], (k, _, total: Exact) => checked(k, "sum", returns, () => total));
}

function isExactNumber(type: SqlType): boolean {
  return isInteger(type) || type.id === "DECIMAL";
}

/** An integer or a decimal keeps its own type, so that the values stay narrow. */
function exactTypeOf([arg]: readonly Argument[]): SqlType {
  return arg && isExactNumber(arg.type) ? arg.type : BIGINT;
}

function asDouble(total: Exact | Value, scale: number): Value {
  return total instanceof Exact ? decimalToDouble(total, scale) : total;
}

function mean(type: SqlType): AggregateOverload {
  return ofTotals([type], DOUBLE, [sum], (_, rows, total: Exact | Value) =>
    asDouble(total, scaleOf(type)).div(rows.toFloat("f64")),
  );
}

/** The nearest value of the type itself. `roundsHalfOut` says for which quotients a half goes away from zero. */
function roundedMean(type: SqlType, roundsHalfOut: (quotient: Exact) => Value): AggregateOverload {
  return ofTotals([type], type, [sum], (k, rows, total: Exact) => {
    const quotient = total.div(rows);
    const twice = total.rem(rows).abs().mul(2);
    const isOut = twice.gt(rows).or(twice.eq(rows).and(roundsHalfOut(quotient)));
    const step = Exact.select(isOut, Exact.select(total.lt(0), -1, 1), 0);
    return quotient.add(step, overflowIn(k, "a mean", type)).assume(rangeOfType(type));
  });
}

function meanInterval(library: Library): AggregateOverload {
  const types = { months: INTEGER, days: INTEGER, micros: BIGINT } as const;
  const parts = Object.keys(types) as (keyof typeof types)[];
  const sums = parts.map((part) =>
    sumOf(
      part,
      () => layoutOfType(types[part], false),
      (_, x) => (x as Interval)[part],
    ),
  );
  return ofTotals([INTERVAL], INTERVAL, sums, (k, rows, ...totals: Exact[]) => {
    const [months, days, micros] = parts.map((part, i) => checked(k, "avg", types[part], () => totals[i]!));
    const divide = library.scalar("/", [{ type: INTERVAL }, { type: DOUBLE }]) as StrictOverload;
    return divide.emit(k, new Interval(months!, days!, micros!), rows.max(1).toFloat("f64"));
  });
}

const MEAN_ZONED_TIME = ofTotals(
  [TIMETZ],
  TIMETZ,
  [
    sumOf(
      "utc",
      () => layoutOfType(TIME, false),
      (_, time) => timeInUtc(time as Exact).floorMod(MICROS_PER_DAY),
    ),
  ],
  (_, rows, total: Exact) => utcTime(divideRounding(total, rows)),
);

function weightedMean([value, weight]: readonly Argument[]): AggregateOverload {
  const isExact =
    value && weight && [value, weight].every(({ type }) => isExactNumber(type) && rangeOfType(type).max < 2n ** 64n);
  const params = isExact ? [value.type, weight.type] : [DOUBLE, DOUBLE];
  const productLayout = (args: readonly Layout[]): Layout => {
    if (!isExact) return FLOAT_CELL;
    const bound = (args.slice(0, 2) as ExactLayout[]).reduce(
      (all, { range: { min, max } }) => all * (max > -min ? max : -min),
      1n,
    );
    return unbasedLayout(bound <= WIDE_RANGE.max ? { min: -bound, max: bound } : WIDE_RANGE, false);
  };
  const products = sumOf("products", productLayout, (k, x, w) =>
    x instanceof Exact ? x.mul(w as Exact, overflowIn(k, "weighted_avg", HUGEINT)) : (x as Value).mul(w as Value),
  );
  const weights = sumOf(
    "weights",
    (args) => args[1]!,
    (_k, _x, w) => w,
  );
  const [valueScale, weightScale] = params.map(scaleOf) as [number, number];
  return ofTotals(params, DOUBLE, [products, weights], (_k, _rows, total: Exact | Value, totalWeight: Exact | Value) =>
    asDouble(total, valueScale + weightScale).div(asDouble(totalWeight, weightScale)),
  );
}

/** Knuth's two-sum gives what each addition rounded off, and the second cell adds those up. */
function addCompensated({ b }: Kernel, [total, lost]: readonly Cell[], term: Value, termLost: Value): void {
  const before = total!.get().value as Value;
  const after = before.add(term);
  const taken = after.sub(before);
  const error = before.sub(after.sub(taken)).add(term.sub(taken));
  total!.set(present(b, after));
  lost!.set(present(b, (lost!.get().value as Value).add(error).add(termLost)));
}

const compensatedSum: Accumulator = {
  name: "fsum",
  layouts: () => [FLOAT_CELL, FLOAT_CELL],
  update: (k, cells, valid, [x]) =>
    addCompensated(k, cells, k.b.select(valid, x!.value as Value, 0), k.b.constant("f64", 0)),
  merge: (k, cells, [total, lost]) => addCompensated(k, cells, total!.value as Value, lost!.value as Value),
};

function compensated(finish: (total: Value, rows: Exact) => Value): AggregateDefinition["overloads"] {
  return () => [
    ofTotals([DOUBLE], DOUBLE, [compensatedSum], ({ b }, rows, total: Value, lost: Value) =>
      finish(b.select(isFiniteFloat(total), total.add(lost), total), rows),
    ),
  ];
}

const logarithms = sumOf(
  "ln",
  () => FLOAT_CELL,
  (_, x) => log(x as Value),
);

export const TOTALS: readonly AggregateDefinition[] = [
  {
    name: "count_if",
    aliases: ["countif"],
    doc: "The number of rows where a condition holds.",
    example: { sql: "count_if(x > 1)", result: "2" },
    overloads: () => [exactSum(BOOLEAN)],
  },
  {
    name: "sum",
    aliases: ["sum_no_overflow"],
    doc: "The total. Integers and decimals are summed exactly, in 128 bits.",
    example: { sql: "sum(x)", result: "9" },
    overloads: (args) => [
      exactSum(exactTypeOf(args)),
      exactSum(BOOLEAN),
      ofTotals([DOUBLE], DOUBLE, [sum], (_k, _rows, total: Value) => total),
    ],
  },
  {
    name: "fsum",
    aliases: ["kahan_sum", "sumkahan"],
    doc: "The total of doubles, with what each addition rounds off added back.",
    example: { sql: "fsum(x / 10)", result: "0.9" },
    overloads: compensated((total) => total),
  },
  {
    name: "avg",
    aliases: ["mean"],
    doc: "The mean: of numbers as a DOUBLE, and of times and intervals in their own type.",
    example: { sql: "avg(x)", result: "3.0" },
    overloads: (args, library) => [
      mean(exactTypeOf(args)),
      mean(DOUBLE),
      ...[TIMESTAMP, TIMESTAMPTZ, TIME].map((type) => roundedMean(type, ({ b }) => b.bool(false))),
      meanInterval(library),
      MEAN_ZONED_TIME,
    ],
  },
  {
    name: "favg",
    doc: "The mean of doubles, from their fsum.",
    example: { sql: "favg(x)", result: "3.0" },
    overloads: compensated((total, rows) => total.div(rows.toFloat("f64"))),
  },
  {
    name: "decimal_average",
    doc: "The mean of decimals in their own type. A half is rounded to even.",
    example: { sql: "decimal_average(x * 0.5)", result: "1.5" },
    overloads: ([arg]) =>
      arg?.type.id === "DECIMAL" ? [roundedMean(arg.type, (quotient) => quotient.floorMod(2).eq(1))] : [],
  },
  {
    name: "weighted_avg",
    aliases: ["wavg"],
    doc: "The mean of the first argument, weighted by the second.",
    example: { sql: "weighted_avg(x, x - 1)", result: "5.333333333333333" },
    overloads: (args) => [weightedMean(args)],
  },
  {
    name: "geomean",
    aliases: ["geometric_mean"],
    doc: "The geometric mean.",
    example: { sql: "round(geomean(x), 3)", result: "2.289" },
    overloads: () => [
      ofTotals([DOUBLE], DOUBLE, [logarithms], (_, rows, total: Value) => exp(total.div(rows.toFloat("f64")))),
    ],
  },
];
