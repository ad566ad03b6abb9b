import type { Datum } from "../../storage/staged/datum.ts";
import type { FieldOrder } from "../../storage/staged/order.ts";
import { BIGINT, BOOLEAN, type SqlType } from "../../types/sql-type.ts";
import { type Accumulator, count, max, min } from "../accumulators.ts";
import { COLLECTIONS } from "./collections.ts";
import { COMBINATIONS } from "./combinations.ts";
import { APPROX_COUNT_DISTINCT } from "./distinct-count.ts";
import { LTTB } from "./downsampling.ts";
import { PICKS, topOverload } from "./picks.ts";
import { QUANTILES } from "./quantiles.ts";
import { ascending, descending } from "./records.ts";
import { STATISTICS } from "./statistics.ts";
import { TALLIES } from "./tallies.ts";
import { TOTALS } from "./totals.ts";
import type { AggregateDefinition, AggregateOverload } from "../definition.ts";

function keeping(accumulator: Accumulator, type: SqlType): AggregateOverload {
  return { params: [type], returns: type, accumulators: [accumulator], finish: (_, kept: Datum) => kept };
}

function extreme(accumulator: Accumulator, by: (field: number) => FieldOrder): AggregateDefinition["overloads"] {
  return (args) => args.slice(0, 1).flatMap(({ type }) => [keeping(accumulator, type), topOverload([type], by, [0])]);
}

function counting(params: readonly SqlType[]): AggregateOverload {
  return { params, returns: BIGINT, accumulators: [count], finish: (_, rows: Datum) => rows, ofNoRows: 0n };
}

/** Their examples run over a column `x` that holds 1, 2, 6 and NULL. */
export const AGGREGATES: readonly AggregateDefinition[] = [
  {
    name: "count_star",
    doc: "The number of rows.",
    example: { sql: "count(*)", result: "4" },
    overloads: () => [counting([])],
  },
  {
    name: "count",
    doc: "The number of values that are not NULL.",
    example: { sql: "count(x)", result: "3" },
    overloads: (args) => [counting(args.slice(0, 1).map(({ type }) => type))],
  },
  APPROX_COUNT_DISTINCT,
  ...TOTALS,
  {
    name: "min",
    doc: "The smallest value, or a list of the n smallest.",
    example: { sql: "min(x)", result: "1" },
    overloads: extreme(min, ascending),
  },
  {
    name: "max",
    doc: "The largest value, or a list of the n largest.",
    example: { sql: "max(x, 2)", result: "[6, 2]" },
    overloads: extreme(max, descending),
  },
  {
    name: "bool_and",
    doc: "Whether every value is true.",
    example: { sql: "bool_and(x > 1)", result: "false" },
    overloads: () => [keeping(min, BOOLEAN)],
  },
  {
    name: "bool_or",
    doc: "Whether any value is true.",
    example: { sql: "bool_or(x > 1)", result: "true" },
    overloads: () => [keeping(max, BOOLEAN)],
  },
  ...COMBINATIONS,
  ...PICKS,
  ...COLLECTIONS,
  ...QUANTILES,
  ...TALLIES,
  ...STATISTICS,
  LTTB,
];
