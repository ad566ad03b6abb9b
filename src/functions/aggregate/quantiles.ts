import { Exact, WIDE_RANGE } from "../../jit/exact.ts";
import type { Value } from "../../jit/value.ts";
import { type Datum, present, type Staged } from "../../storage/staged/datum.ts";
import { type Layout, unbasedLayout } from "../../storage/layout.ts";
import { ListBuilder } from "../../storage/staged/nested.ts";
import { listType } from "../../types/nested-type.ts";
import {
  BIGINT,
  DATE,
  DOUBLE,
  FLOAT,
  HUGEINT,
  INTEGER,
  INTERVAL,
  isFloat,
  isInteger,
  isNumeric,
  SMALLINT,
  type SqlType,
  TIME,
  TIMESTAMP,
  TIMESTAMPTZ,
  TIMETZ,
  TINYINT,
} from "../../types/sql-type.ts";
import type { AggregateDefinition, AggregateOverload, Argument, Fold, Ranks } from "../definition.ts";
import type { Kernel } from "../kernel.ts";
import { overflowIn } from "../numeric/numbers.ts";
import { invalidInput } from "../../types/diagnostic.ts";
import { constantOf, type Fractions, fractionsOf } from "./constants.ts";
import { collecting } from "./gather.ts";
import { Intake } from "./intake.ts";
import { asInterval, centred, continuous, discrete, floored, type Method } from "./interpolation.ts";
import { ascending, Records } from "./records.ts";

const HALF: Fractions = { values: [0.5], isList: false, fromTop: false };
const VALUES = new Intake({ kept: [0], required: [0] });

/** For more fractions than this, one sort is quicker than a selection for each. */
const MAX_SELECTIONS = 16;

/** Each selection leaves the records split at its rank, so the next looks on one side only. */
function ranksOf(k: Kernel, records: Records, selections: number): Ranks {
  const { b } = k;
  const { count } = records;
  const order = [ascending(0)];
  if (selections > MAX_SELECTIONS) records.sort(k, order);
  const settled = b.variable(b.i32(-1));
  const nth = (rank: Value): Staged => {
    const last = settled.get();
    b.if(
      rank
        .ne(last)
        .and(rank.lt(count))
        .and(b.bool(selections <= MAX_SELECTIONS)),
      () => {
        const isAbove = rank.gt(last);
        records.select(order, rank, b.select(isAbove, last.add(1), 0), b.select(isAbove, count, last));
        settled.set(rank);
      },
    );
    return records.read(records.at(rank))[0]!.value;
  };
  return { count, nth };
}

function quantiles(method: Method, fractions: Fractions, type: SqlType): Fold {
  const { values, isList, fromTop } = fractions;
  const ofRanks = (k: Kernel, { count, nth }: Ranks): Datum => {
    const { b } = k;
    const valid = count.gt(0);
    const ranks = { count: count.max(1), nth: fromTop ? (rank: Value) => nth(count.max(1).sub(1).sub(rank)) : nth };
    if (!isList) return { value: method(k, ranks, b.constant("f64", values[0]!)), valid };
    const table = k.data(new Uint8Array(Float64Array.from(values).buffer));
    const list = new ListBuilder(k, listType(type), values.length);
    b.for(0, b.select(valid, b.i32(values.length), 0), (i) =>
      list.append(present(b, method(k, ranks, table.gather("f64", i)))),
    );
    return { value: list.finish(), valid };
  };
  return {
    ...collecting(VALUES, (k, records) => ofRanks(k, ranksOf(k, records, values.length))),
    ofRanks,
    orderedBy([key]) {
      if (fromTop) throw invalidInput("With ORDER BY, a quantile's fraction must be from 0 to 1.");
      return quantiles(method, { ...fractions, fromTop: key!.descending }, type);
    },
  };
}

/** How a quantile treats a type: `[param, result, method]`. */
type Treatment = readonly [SqlType, SqlType, Method];

function overloadOf(
  [param, result, method]: Treatment,
  fractions: Fractions,
  others: readonly SqlType[],
): AggregateOverload {
  return {
    params: [param, ...others],
    returns: fractions.isList ? listType(result) : result,
    ...quantiles(method, fractions, result),
  };
}

function withFractions(
  least: number,
  treatments: (type: SqlType, isList: boolean) => readonly Treatment[],
  more: readonly SqlType[] = [],
): AggregateDefinition["overloads"] {
  return ([x, fraction, size]) => {
    if (!x || !fraction) return [];
    if (size && more.length > 0 && !(Number(constantOf(size, "The size of a sample")) > 0))
      throw invalidInput("The size of a sample must be positive.");
    const fractions = fractionsOf(fraction, least);
    return treatments(x.type, fractions.isList).flatMap((treatment) =>
      [[], ...more.map((type) => [type])].map((rest) => overloadOf(treatment, fractions, [fraction.type, ...rest])),
    );
  };
}

function interpolating(type: SqlType): Treatment {
  return [type, isInteger(type) ? DOUBLE : type, continuous(type)];
}

/** An integer or a decimal keeps its own type, so that the values stay narrow. */
function interpolable(type: SqlType): SqlType[] {
  return [isNumeric(type) ? type : BIGINT, DOUBLE, TIMESTAMP, TIMESTAMPTZ, TIME, TIMETZ];
}

function median({ type }: Argument): AggregateOverload {
  const param = type.id === "DATE" ? TIMESTAMP : type.id === "NULL" || type.id === "UHUGEINT" ? DOUBLE : type;
  const canInterpolate = isNumeric(param) || /^(TIME(STAMP|TZ|$)|INTERVAL)/.test(param.id);
  return overloadOf(canInterpolate ? interpolating(param) : [type, type, discrete], HALF, []);
}

function deviation(type: SqlType): AggregateOverload {
  const middleOf = (k: Kernel, records: Records): Exact | Value => {
    const ranks = ranksOf(k, records, 1);
    return continuous(type)(k, { ...ranks, count: ranks.count.max(1) }, k.b.constant("f64", 0.5)) as Exact | Value;
  };
  const compute = (k: Kernel, records: Records): Datum => {
    const middle = middleOf(k, records);
    const distances = Records.scratch(k, [distanceLayout(records.format.layouts[0]!)], records.count);
    const overflow = overflowIn(k, "mad", HUGEINT);
    records.forEach(([x], index) => {
      const distance =
        middle instanceof Exact
          ? middle.sub(x!.value as Exact, overflow).abs(overflow)
          : middle.sub(x!.value as Value).abs();
      distances.write(distances.at(index), [present(k.b, distance)]);
    });
    const result = middleOf(k, distances);
    return { value: isNumeric(type) ? result : asInterval(result as Exact), valid: records.count.gt(0) };
  };
  return { params: [type], returns: isNumeric(type) ? type : INTERVAL, ...collecting(VALUES, compute) };
}

function distanceLayout(layout: Layout): Layout {
  if (layout.kind !== "exact") return layout;
  const widest = layout.range.max - layout.range.min;
  return unbasedLayout({ min: 0n, max: widest < WIDE_RANGE.max ? widest : WIDE_RANGE.max }, false);
}

function approximable(type: SqlType, hasNarrowest: boolean): SqlType[] {
  return [
    ...(type.id === "DECIMAL" ? [type] : []),
    ...(hasNarrowest ? [TINYINT, FLOAT] : []),
    SMALLINT,
    INTEGER,
    BIGINT,
    HUGEINT,
    DOUBLE,
  ];
}

export const QUANTILES: readonly AggregateDefinition[] = [
  {
    name: "median",
    doc: "The middle value. Numbers and times are interpolated between the two middle ones.",
    example: { sql: "median(x)", result: "2.0" },
    overloads: (args) => args.slice(0, 1).map(median),
  },
  {
    name: "quantile_cont",
    doc: "The value at a constant fraction of the way from the least to the greatest, interpolated. A list of fractions gives a list.",
    example: { sql: "quantile_cont(x, 0.75)", result: "4.0" },
    signatures: [
      "(DOUBLE, DOUBLE) → DOUBLE",
      "(DECIMAL, DOUBLE) → DECIMAL",
      "(TIMESTAMP, DOUBLE) → TIMESTAMP",
      "(TIME, DOUBLE) → TIME",
      "(T, LIST) → LIST",
    ],
    overloads: withFractions(-1, (type) => interpolable(type).map(interpolating)),
  },
  {
    name: "quantile_disc",
    aliases: ["quantile"],
    doc: "The least value that has a constant fraction of the values at or below it. A list of fractions gives a list.",
    example: { sql: "quantile_disc(x, 0.75)", result: "6" },
    signatures: ["(T, DOUBLE) → T", "(T, LIST) → LIST"],
    overloads: withFractions(-1, (type) => [[type, type, discrete]]),
  },
  {
    name: "approx_quantile",
    doc: "A quantile in the values' own type, interpolated. It is computed from all of them.",
    example: { sql: "approx_quantile(x, 0.75)", result: "5" },
    signatures: ["(T, DOUBLE) → T", "(T, LIST) → LIST"],
    overloads: withFractions(0, (type, isList) =>
      [...approximable(type, isList), DATE, TIME, TIMESTAMP, TIMESTAMPTZ].map((each) => [each, each, centred]),
    ),
  },
  {
    name: "reservoir_quantile",
    doc: "A quantile that is one of the values. It is computed from all of them, whatever the size of sample that is asked for.",
    example: { sql: "reservoir_quantile(x, 0.75)", result: "2" },
    signatures: ["(T, DOUBLE) → T", "(T, DOUBLE, INTEGER) → T", "(T, LIST) → LIST"],
    overloads: withFractions(0, (type) => approximable(type, true).map((each) => [each, each, floored]), [INTEGER]),
  },
  {
    name: "mad",
    doc: "The median of the values' distances from their median.",
    example: { sql: "mad(x)", result: "1.0" },
    overloads: (args) =>
      [
        ...args.slice(0, 1).flatMap(({ type }) => (type.id === "DECIMAL" || isFloat(type) ? [type] : [])),
        DOUBLE,
        TIMESTAMP,
        TIMESTAMPTZ,
        TIME,
      ].map(deviation),
  },
];
