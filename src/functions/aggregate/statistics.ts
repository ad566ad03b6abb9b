// Every state here holds sums of powers of distances from the mean, which lose no digits to a large mean.

import type { Exact } from "../../jit/exact.ts";
import type { Value } from "../../jit/value.ts";
import type { Layout } from "../../storage/layout.ts";
import { type Datum, present } from "../../storage/staged/datum.ts";
import { DOUBLE, UINTEGER } from "../../types/sql-type.ts";
import { type Accumulator, type Cell, count } from "../accumulators.ts";
import type { AggregateDefinition } from "../definition.ts";
import type { Kernel } from "../kernel.ts";
import { checked, isFiniteFloat } from "../numeric/numbers.ts";

type Moments<Name extends string> = Record<"n" | Name, Value>;

/** Makes an aggregate from a function of the state, which is NULL where `valid` does not hold. */
type Statistic<Name extends string> = (
  finish: (state: Moments<Name>, k: Kernel) => [value: Value, valid: Value],
) => AggregateDefinition["overloads"];

/** A state of doubles: `n`, a mean for each argument, and `sums`. A row is a state of one row, so `join` also updates. */
function statistic<const Name extends string>(
  name: string,
  means: readonly Name[],
  sums: readonly Name[],
  join: (x: Moments<Name>, y: Moments<Name>, n: Value, share: Value) => Record<Name, Value>,
): Statistic<Name> {
  const names = ["n", ...means, ...sums] as const;
  const stateOf = (values: readonly Value[]): Moments<Name> =>
    Object.fromEntries(names.map((each, i) => [each, values[i]!])) as Moments<Name>;
  const valuesOf = (data: readonly Datum[]): Value[] => data.map(({ value }) => value as Value);
  const take = ({ b }: Kernel, cells: readonly Cell[], values: readonly Value[]): void => {
    const [own, other] = [stateOf(valuesOf(cells.map((cell) => cell.get()))), stateOf(values)];
    const n = own.n.add(other.n);
    const joined = { ...join(own, other, n, other.n.div(n)), n } as Moments<Name>;
    names.forEach((each, i) => cells[i]!.setWhen(other.n.gt(0), present(b, joined[each])));
  };
  const accumulator: Accumulator = {
    name,
    layouts: () => Array<Layout>(names.length).fill({ kind: "float", stored: "f64", nullable: false }),
    update: (k, cells, valid, args) =>
      take(k, cells, [
        valid.to("f64"),
        ...valuesOf(args.slice(0, means.length)),
        ...sums.map(() => k.b.constant("f64", 0)),
      ]),
    merge: (k, cells, other) => take(k, cells, valuesOf(other)),
  };
  return (compute) => () => [
    {
      params: means.map(() => DOUBLE),
      returns: DOUBLE,
      accumulators: [accumulator],
      finish(k, ...cells: Datum[]) {
        const [value, valid] = compute(stateOf(valuesOf(cells)), k);
        return { value, valid };
      },
    },
  ];
}

const spread = statistic("moments", ["mean"], ["squares"], (x, y, _, share) => {
  const distance = y.mean.sub(x.mean);
  const step = distance.mul(share);
  return { mean: x.mean.add(step), squares: x.squares.add(y.squares).add(step.mul(x.n).mul(distance)) };
});

/** After Pébay, "Formulas for Robust, One-Pass Parallel Computation of Covariances and Arbitrary-Order Statistical Moments". */
const shape = statistic("higher_moments", ["mean"], ["m2", "m3", "m4"], (x, y, _, q) => {
  const p = q.like(1).sub(q);
  const d = y.mean.sub(x.mean);
  const between = d.mul(q).mul(x.n).mul(d);
  const cubes = between.mul(p.sub(q)).add(p.mul(y.m2).sub(q.mul(x.m2)).mul(3));
  const squares = between.mul(p.mul(p.sub(q)).add(q.mul(q))).add(p.mul(p).mul(y.m2).add(q.mul(q).mul(x.m2)).mul(6));
  return {
    mean: x.mean.add(d.mul(q)),
    m2: x.m2.add(y.m2).add(between),
    m3: x.m3.add(y.m3).add(cubes.mul(d)),
    m4: x.m4.add(y.m4).add(
      squares
        .mul(d)
        .add(p.mul(y.m3).sub(q.mul(x.m3)).mul(4))
        .mul(d),
    ),
  };
});

/** As in a regression, the first argument is y. */
const pair = statistic("comoments", ["y", "x"], ["yy", "xx", "xy"], (p, q, _, share) => {
  const [dx, dy] = [q.x.sub(p.x), q.y.sub(p.y)];
  const weight = p.n.mul(share);
  return {
    x: p.x.add(dx.mul(share)),
    y: p.y.add(dy.mul(share)),
    xx: p.xx.add(q.xx).add(dx.mul(weight).mul(dx)),
    yy: p.yy.add(q.yy).add(dy.mul(weight).mul(dy)),
    xy: p.xy.add(q.xy).add(dx.mul(weight).mul(dy)),
  };
});

function sqrt(x: Value): Value {
  return x.unary("sqrt");
}

function correlation({ xx, yy, xy }: Moments<"xx" | "yy" | "xy">): Value {
  const product = xx.mul(yy);
  // One root keeps a perfect correlation at exactly 1, but the product may leave the range of doubles.
  const isNormal = product.gt(2 ** -1000).and(isFiniteFloat(product));
  return xy.div(xy.b.select(isNormal, sqrt(product), sqrt(xx).mul(sqrt(yy))));
}

/** It needs so many rows, and that they differ. */
function ofShape(
  name: string,
  leastRows: number,
  compute: (state: Moments<"m2" | "m3" | "m4">) => Value,
): AggregateDefinition["overloads"] {
  return shape((state, k) => {
    const [value, valid] = [compute(state), state.n.ge(leastRows).and(state.m2.ne(0))];
    k.fail(valid.and(isFiniteFloat(value).not()), "overflow", `The ${name} is out of the range of DOUBLE.`);
    return [value, valid];
  });
}

function excess({ n, m2, m4 }: Moments<"m2" | "m4">): Value {
  return n.mul(m4).div(m2.mul(m2)).sub(3);
}

function entry(
  name: string,
  doc: string,
  args: string,
  result: string,
  overloads: AggregateDefinition["overloads"],
): AggregateDefinition {
  return { name, doc, example: { sql: `round(${name}(${args}), 3)`, result }, overloads };
}

const YX = "x * x, x";

export const STATISTICS: readonly AggregateDefinition[] = [
  {
    ...entry(
      "var_samp",
      "The variance of a sample.",
      "x",
      "7.0",
      spread(({ n, squares }) => [squares.div(n.sub(1)), n.gt(1)]),
    ),
    aliases: ["variance"],
  },
  entry(
    "var_pop",
    "The variance of a whole population.",
    "x",
    "4.667",
    spread(({ n, squares }) => [squares.div(n), n.gt(0)]),
  ),
  {
    ...entry(
      "stddev_samp",
      "The standard deviation of a sample.",
      "x",
      "2.646",
      spread(({ n, squares }) => [sqrt(squares.div(n.sub(1))), n.gt(1)]),
    ),
    aliases: ["stddev"],
  },
  entry(
    "stddev_pop",
    "The standard deviation of a whole population.",
    "x",
    "2.16",
    spread(({ n, squares }) => [sqrt(squares.div(n)), n.gt(0)]),
  ),
  entry(
    "sem",
    "The standard error of the mean.",
    "x",
    "1.247",
    spread(({ n, squares }) => [sqrt(squares.div(n)).div(sqrt(n)), n.gt(0)]),
  ),
  entry(
    "skewness",
    "The skewness of a sample.",
    "x",
    "1.458",
    ofShape("skewness", 3, ({ n, m2, m3 }) =>
      n
        .mul(sqrt(n.sub(1)))
        .div(n.sub(2))
        .mul(m3)
        .div(m2.mul(sqrt(m2))),
    ),
  ),
  entry(
    "kurtosis",
    "The excess kurtosis of a sample.",
    "coalesce(x, 3)",
    "1.5",
    ofShape("kurtosis", 4, (state) => {
      const { n } = state;
      return excess(state)
        .mul(n.add(1))
        .add(6)
        .mul(n.sub(1))
        .div(n.sub(2).mul(n.sub(3)));
    }),
  ),
  entry("kurtosis_pop", "The excess kurtosis of a whole population.", "x", "-1.5", ofShape("kurtosis", 2, excess)),
  entry(
    "corr",
    "Pearson's correlation of y and x.",
    YX,
    "0.994",
    pair((state) => [correlation(state), state.n.gt(0)]),
  ),
  entry(
    "covar_pop",
    "The covariance of a whole population.",
    YX,
    "34.0",
    pair(({ n, xy }) => [xy.div(n), n.gt(0)]),
  ),
  entry(
    "covar_samp",
    "The covariance of a sample.",
    YX,
    "51.0",
    pair(({ n, xy }) => [xy.div(n.sub(1)), n.gt(1)]),
  ),
  entry(
    "regr_slope",
    "The slope of the least-squares line of y on x.",
    YX,
    "7.286",
    pair(({ n, xx, xy }) => [xy.div(xx), n.gt(0)]),
  ),
  entry(
    "regr_intercept",
    "Where the least-squares line of y on x crosses x = 0.",
    YX,
    "-8.19",
    pair(({ x, y, xx, xy }) => [y.sub(xy.div(xx).mul(x)), xx.ne(0)]),
  ),
  entry(
    "regr_r2",
    "The share of the variance of y that the line explains.",
    YX,
    "0.987",
    pair((state, { b }) => [b.select(state.yy.eq(0), 1, correlation(state).mul(correlation(state))), state.xx.ne(0)]),
  ),
  entry(
    "regr_avgx",
    "The mean of x in the pairs (y, x) without a NULL.",
    YX,
    "3.0",
    pair(({ n, x }) => [x, n.gt(0)]),
  ),
  entry(
    "regr_avgy",
    "The mean of y in the pairs (y, x) without a NULL.",
    YX,
    "13.667",
    pair(({ n, y }) => [y, n.gt(0)]),
  ),
  entry(
    "regr_sxx",
    "The sum of the squared distances of x from its mean.",
    YX,
    "14.0",
    pair(({ n, xx }) => [xx, n.gt(0)]),
  ),
  entry(
    "regr_syy",
    "The sum of the squared distances of y from its mean.",
    YX,
    "752.667",
    pair(({ n, yy }) => [yy, n.gt(0)]),
  ),
  entry(
    "regr_sxy",
    "The sum of the products of the distances of y and x from their means.",
    YX,
    "102.0",
    pair(({ n, xy }) => [xy, n.gt(0)]),
  ),
  {
    name: "regr_count",
    doc: "The number of pairs without a NULL.",
    example: { sql: `regr_count(${YX})`, result: "3" },
    overloads: () => [
      {
        params: [DOUBLE, DOUBLE],
        returns: UINTEGER,
        accumulators: [count],
        finish: (k, rows: Datum<Exact>) =>
          present(
            k.b,
            checked(k, "regr_count", UINTEGER, () => rows.value),
          ),
        ofNoRows: 0n,
      },
    ],
  },
];
