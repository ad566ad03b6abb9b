// The aggregates that ask how often each value occurs.

import { Exact } from "../../jit/exact.ts";
import type { Value } from "../../jit/value.ts";
import { type Datum, present } from "../../storage/staged/datum.ts";
import { listType, mapType } from "../../types/nested-type.ts";
import { BIGINT, DOUBLE, type SqlType, UBIGINT } from "../../types/sql-type.ts";
import type { AggregateDefinition, AggregateOverload, Fold } from "../definition.ts";
import type { Kernel } from "../kernel.ts";
import { log2 } from "../transcendental/index.ts";
import { binnedHistogram, mapOfCounts } from "./bins.ts";
import { foldRows } from "./fold.ts";
import { collecting } from "./gather.ts";
import { Intake, WORD } from "./intake.ts";
import { picking, topping } from "./picks.ts";
import { ascending, descending, type Records } from "./records.ts";

/** Outside a group table, which counts by hashing, the rows are sorted and each run of a value is counted. */
function tallied(params: readonly SqlType[], returns: SqlType, ofTallies: Fold): AggregateOverload {
  const arity = params.length;
  const intake = new Intake({ kept: [...params.keys()], required: [0], order: [ascending(0)], ties: "earliest" });
  const { accumulators, finish } = collecting(intake, (k, records) =>
    foldRows(k, ofTallies, [...records.format.layouts.slice(0, arity), WORD], (take) =>
      records.forEachRun((row, length) =>
        take([...row.slice(0, arity), present(k.b, Exact.of(length.to("u32")))], row[arity]!.value as Exact),
      ),
    ),
  );
  return { params, returns, accumulators, finish, ofTallies };
}

function ofAnyType(overload: (type: SqlType) => AggregateOverload): AggregateDefinition["overloads"] {
  return (args) => args.slice(0, 1).map(({ type }) => overload(type));
}

function entropyOf({ b }: Kernel, tallies: Records): Datum {
  const sumOf = (term: (tally: Value) => Value): Value => {
    const total = b.variable(b.constant("f64", 0));
    tallies.forEach(([tally]) => total.set(total.get().add(term((tally!.value as Exact).toFloat("f64")))));
    return total.get();
  };
  const rows = sumOf((tally) => tally);
  return present(
    b,
    sumOf((tally) => tally.div(rows).mul(log2(rows.div(tally)))),
  );
}

function histogram(type: SqlType): AggregateOverload {
  const returns = mapType(type, UBIGINT);
  const intake = new Intake({ kept: [0, 1], required: [0], order: [ascending(0)] });
  return tallied(
    [type],
    returns,
    collecting(intake, (k, records) => ({ value: mapOfCounts(k, returns, records), valid: records.count.gt(0) })),
  );
}

export const TALLIES: readonly AggregateDefinition[] = [
  {
    name: "mode",
    doc: "The most frequent value; of several, the one that occurs first.",
    example: { sql: "mode(x % 2)", result: "0" },
    overloads: ofAnyType((type) =>
      tallied(
        [type],
        type,
        picking(new Intake({ kept: [0], required: [0], order: [descending(1)], ties: "earliest" })),
      ),
    ),
  },
  {
    name: "approx_top_k",
    doc: "A list of the k most frequent values. They are counted exactly.",
    example: { sql: "approx_top_k(x % 2, 1)", result: "[0]" },
    overloads: ofAnyType((type) => {
      const intake = new Intake({ kept: [0], required: [0], order: [descending(2)], ties: "earliest" });
      return tallied([type, BIGINT], listType(type), topping(intake, 1, type));
    }),
  },
  {
    name: "entropy",
    doc: "The entropy of the values' frequencies, in bits.",
    example: { sql: "round(entropy(x), 3)", result: "1.585" },
    overloads: ofAnyType((type) => {
      // Terms in order of size give one sum, however the workers found them.
      const intake = new Intake({ kept: [1], required: [0], order: [ascending(1)] });
      return { ...tallied([type], DOUBLE, collecting(intake, entropyOf)), ofNoRows: 0 };
    }),
  },
  {
    name: "histogram",
    doc: "A map from each value to its count or, given a list of upper bounds, from each of those to the count of its bin.",
    example: { sql: "histogram(x, [2, 10])", result: "{2=2, 10=1}" },
    signatures: ["(T) → MAP", "(T, LIST) → MAP"],
    overloads: ([x, bounds]) => (x ? [bounds ? binnedHistogram(x.type, bounds.type, false) : histogram(x.type)] : []),
  },
  {
    name: "histogram_exact",
    doc: "A map from each element of a list to its count. Other values are counted under the type's greatest value.",
    example: { sql: "histogram_exact(x, [1, 2])", result: "{1=1, 2=1, 2147483647=1}" },
    signatures: ["(T, LIST) → MAP"],
    overloads: ([x, bounds]) => (x && bounds ? [binnedHistogram(x.type, bounds.type, true)] : []),
  },
];
