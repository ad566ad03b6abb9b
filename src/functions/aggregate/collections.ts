import type { Exact } from "../../jit/exact.ts";
import type { Datum } from "../../storage/staged/datum.ts";
import type { ExactLayout } from "../../storage/layout.ts";
import { Text } from "../../storage/staged/text.ts";
import { listType } from "../../types/nested-type.ts";
import { BIT, HUGEINT, type Range, UNSIGNED_BIAS } from "../../types/sql-type.ts";
import { INTEGER_TYPES } from "../coercion.ts";
import type { AggregateDefinition, AggregateOverload, Argument } from "../definition.ts";
import type { Kernel } from "../kernel.ts";
import { overflowIn } from "../numeric/numbers.ts";
import { invalidInput } from "../../types/diagnostic.ts";
import { constantOf } from "./constants.ts";
import { collecting } from "./gather.ts";
import { Intake } from "./intake.ts";
import { listOfFirsts } from "./picks.ts";
import type { Records } from "./records.ts";
import { stringAgg } from "./string-agg.ts";

const MAX_BITS = 1_000_000_000n;

/** Without `bounds`, they are what is known of the argument's values. */
function bitsOf(k: Kernel, records: Records, bounds: Range = (records.format.layouts[0] as ExactLayout).range): Datum {
  const { b } = k;
  const size = bounds.max - bounds.min + 1n;
  const valid = records.count.gt(0);
  const range = `from ${bounds.min} to ${bounds.max}`;
  k.fail(
    valid.and(b.bool(size > MAX_BITS)),
    "overflow",
    `The range ${range} is too large for bitstring_agg. Give it narrower bounds.`,
  );
  const length = b.select(valid, b.i32(size > MAX_BITS ? 0 : Number(size)), 0);
  const bits = k.allocate(length);
  bits.fill(b.i32("0".charCodeAt(0)), length);
  records.forEach(([x]) => {
    const value = x!.value as Exact;
    k.fail(value.within(bounds).not(), "overflow", `A value lies outside the bounds of bitstring_agg, ${range}.`);
    const index = value.sub(bounds.min, overflowIn(k, "bitstring_agg", HUGEINT));
    bits.add(index.to("i32")).store(b.constant("u8", "1".charCodeAt(0)));
  });
  return { value: Text.of(bits, length), valid };
}

function bitstringAgg([x, ...limits]: readonly Argument[]): AggregateOverload[] {
  const [min, max] = limits.map((limit) => {
    const bound = constantOf(limit, "A bound of bitstring_agg");
    return limit.type.id === "UHUGEINT" && bound !== null ? (bound as bigint) + UNSIGNED_BIAS : bound;
  });
  const bounds = typeof min === "bigint" && typeof max === "bigint" ? { min, max } : undefined;
  if (limits.length === 2 && !(bounds && bounds.min <= bounds.max))
    throw invalidInput("The bounds of bitstring_agg must be integers, the smaller one first.");
  const fold = collecting(new Intake({ kept: [0], required: [0] }), (k, records) => bitsOf(k, records, bounds));
  if (x?.type.id === "UHUGEINT")
    return [{ params: bounds ? [HUGEINT, HUGEINT, HUGEINT] : [x.type], returns: BIT, castsAny: true, ...fold }];
  return INTEGER_TYPES.flatMap((type) =>
    [[type], [type, type, type]].map((params) => ({ params, returns: BIT, ...fold })),
  );
}

export const COLLECTIONS: readonly AggregateDefinition[] = [
  {
    name: "list",
    aliases: ["array_agg"],
    doc: "A list of all the values, NULLs too, in the order of the rows.",
    example: { sql: "list(x ORDER BY x DESC)", result: "[6, 2, 1, NULL]" },
    overloads: (args) =>
      args.slice(0, 1).map(({ type }) => ({
        params: [type],
        returns: listType(type),
        ...collecting(new Intake({ kept: [0], required: [], ties: "earliest" }), (k, records) =>
          listOfFirsts(k, records, type),
        ),
      })),
  },
  {
    name: "string_agg",
    aliases: ["group_concat", "listagg"],
    doc: "The values as text, in the order of the rows, with a comma or a constant separator between them.",
    example: { sql: "string_agg(x, '-')", result: "1-2-6" },
    overloads: stringAgg,
  },
  {
    name: "bitstring_agg",
    doc: "A bit for each integer between two constants, or the column's least and greatest, which is set if it occurs.",
    example: { sql: "bitstring_agg(x, 0, 7)", result: "01100010" },
    overloads: bitstringAgg,
  },
];
