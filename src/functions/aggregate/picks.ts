// The aggregates that give the row, or the few rows, that rank first.

import type { Exact } from "../../jit/exact.ts";
import type { Value } from "../../jit/value.ts";
import type { Layout } from "../../storage/layout.ts";
import { type Datum, present } from "../../storage/staged/datum.ts";
import { ListBuilder } from "../../storage/staged/nested.ts";
import { type FieldOrder, sortsBefore } from "../../storage/staged/order.ts";
import { RecordFormat } from "../../storage/staged/record-format.ts";
import { listType } from "../../types/nested-type.ts";
import { BIGINT, type SqlType } from "../../types/sql-type.ts";
import { type Accumulator, type Cell, nullableCell } from "../accumulators.ts";
import type { AggregateDefinition, AggregateOverload, Fold } from "../definition.ts";
import type { Kernel } from "../kernel.ts";
import { addressIn, countIn, Intake, keptIn, setWord, WORD } from "./intake.ts";
import { ascending, descending, Records, reversed } from "./records.ts";

/** The first field of the record that ranks first. The intake must settle ties. */
export function picking(intake: Intake): Fold {
  const offer = ({ b }: Kernel, cells: readonly Cell[], isOffered: Value, record: readonly Datum[]): void =>
    b.if(isOffered, () => {
      const kept = cells.map((cell) => cell.get());
      // The position is NULL until there is a record.
      const isEmpty = kept.at(-1)!.valid.not();
      const fieldOf = (field: number): Datum =>
        record[field]!.valid.constant === 1 ? present(b, kept[field]!.value) : kept[field]!;
      const isBetter = isEmpty.or(sortsBefore(b, intake.order, (field) => record[field]!, fieldOf));
      b.if(isBetter, () => cells.forEach((cell, i) => cell.set(record[i]!)));
    });
  const pick: Accumulator = {
    ...intake.traits("pick"),
    layouts: (args) => intake.layouts(args).map(nullableCell),
    update: (k, cells, isRow, args, position) =>
      offer(k, cells, intake.takes(isRow, args), intake.record(args, position)),
    merge: (k, cells, other) => offer(k, cells, other.at(-1)!.valid, other),
  };
  return {
    accumulators: [pick],
    finish: (_, value: Datum) => value,
    orderedBy: (keys) => picking(intake.orderedBy(keys)),
  };
}

const MAX_TOP = 999_999;
const FIRST_CAPACITY = 8;

/**
 * Keeps the records that rank first, as many as the argument at `limitAt` says, in an array. When that holds twice as
 * many, it is sorted and cut back, and from then on a row must beat the last one that was left.
 */
function top(intake: Intake, limitAt: number): Accumulator {
  const recordsOf = ([start, count]: readonly Datum[], args: readonly Layout[]): Records =>
    new Records(new RecordFormat(intake.layouts(args)), addressIn(start!), countIn(count!));

  const offer = (k: Kernel, cells: readonly Cell[], record: readonly Datum[], args: readonly Layout[]): void => {
    const { b } = k;
    const [start, count, capacity, limit, worst] = cells as [Cell, Cell, Cell, Cell, Cell];
    const current = (): Records => recordsOf([start.get(), count.get()], args);
    b.block((reject) => {
      b.if(addressIn(worst.get()).ne(0), () => {
        const bound = current().read(addressIn(worst.get()));
        reject(
          sortsBefore(
            b,
            intake.order,
            (field) => record[field]!,
            (field) => bound[field]!,
          ).not(),
        );
      });
      const [full, n] = [current(), countIn(limit.get())];
      const cut = (): void => {
        full.sort(k, intake.order);
        setWord(count, n);
        setWord(worst, full.at(n.sub(1)));
      };
      const grow = (): void => {
        const room = full.count.shl(1).max(FIRST_CAPACITY).min(n.shl(1));
        const moved = start.memory!.allocate(room.mul(full.format.bytes));
        moved.copyFrom(full.start, full.end.sub(full.start));
        setWord(start, moved);
        setWord(capacity, room);
      };
      b.if(full.count.eq(countIn(capacity.get())), () => b.if(full.count.eq(n.shl(1)), cut, grow));
      const records = current();
      records.write(records.end, keptIn(start.memory!, record));
      setWord(count, records.count.add(1));
    });
  };

  return {
    ...intake.traits(`top ${limitAt}`),
    holistic: true,
    layouts: () => Array<Layout>(5).fill(WORD),
    update(k, cells, isRow, args, position, layouts) {
      const { value, valid } = args[limitAt] as Datum<Exact>;
      k.b.if(intake.takes(isRow, args), () => {
        k.b.if(countIn(cells[3]!.get()).eq(0), () => {
          const isAllowed = valid.and(value.within({ min: 1n, max: BigInt(MAX_TOP) }));
          k.fail(
            isAllowed.not(),
            "invalid-input",
            `The number of values to keep must be from 1 to ${MAX_TOP.toLocaleString("en")}.`,
          );
          setWord(cells[3]!, value.to("u32"));
        });
        offer(k, cells, intake.record(args, position), layouts);
      });
    },
    merge(k, cells, other, args) {
      k.b.if(
        countIn(cells[3]!.get()).eq(0),
        () => cells.forEach((cell, i) => cell.set(other[i]!)),
        () => recordsOf(other, args).forEach((record) => offer(k, cells, record, args)),
      );
    },
    read(k, cells, args) {
      const kept = recordsOf(cells, args);
      const sorted = Records.scratch(k, kept.format.layouts, kept.count);
      sorted.start.copyFrom(kept.start, kept.end.sub(kept.start));
      sorted.sort(k, intake.order);
      return [present(k.b, sorted.first(kept.count.min(countIn(cells[3]!))))];
    },
  };
}

/** The records' first fields as a list, which is NULL if there are none. */
export function listOfFirsts(k: Kernel, records: Records, element: SqlType): Datum {
  const list = new ListBuilder(k, listType(element), records.count);
  records.forEach(([value]) => list.append(value!));
  return { value: list.finish(), valid: records.count.gt(0) };
}

/** With `reversesTies`, the rows that its first key ranks alike are listed from the last to the first, as DuckDB lists them. */
export function topping(intake: Intake, limitAt: number, element: SqlType, reversesTies = false): Fold {
  return {
    accumulators: [top(intake, limitAt)],
    finish(k, { value: records }: Datum<Records>) {
      if (reversesTies)
        records.sort(
          k,
          intake.order.map((key, i) => (i > 0 ? reversed(key) : key)),
        );
      return listOfFirsts(k, records, element);
    },
    orderedBy: (keys) => topping(intake.orderedBy(keys), limitAt, element, reversesTies),
  };
}

/** The last of `types` ranks the rows, and the first gives the list's elements. */
export function topOverload(
  types: readonly SqlType[],
  by: (field: number) => FieldOrder,
  required: readonly number[],
): AggregateOverload {
  const intake = new Intake({
    kept: [0],
    required,
    order: [by(types.length - 1)],
    ...(types.length > 1 && { ties: "earliest" }),
  });
  return {
    params: [...types, BIGINT],
    returns: listType(types[0]!),
    ...topping(intake, types.length, types[0]!, types.length > 1),
  };
}

function byPosition(ties: "earliest" | "latest", required: readonly number[]): AggregateDefinition["overloads"] {
  const fold = picking(new Intake({ kept: [0], required, ties }));
  return (args) => args.slice(0, 1).map(({ type }) => ({ params: [type], returns: type, ...fold }));
}

function byKey(
  by: (field: number) => FieldOrder,
  required: readonly number[],
  hasTop = true,
): Pick<AggregateDefinition, "signatures" | "overloads"> {
  const fold = picking(new Intake({ kept: [0], required, order: [by(1)], ties: "earliest" }));
  return {
    signatures: ["(T, ANY) → T", ...(hasTop ? ["(T, ANY, BIGINT) → LIST"] : [])],
    overloads(args) {
      const params = args.slice(0, 2).map(({ type }) => type);
      if (params.length < 2) return [];
      return [{ params, returns: params[0]!, ...fold }, ...(hasTop ? [topOverload(params, by, required)] : [])];
    },
  };
}

export const PICKS: readonly AggregateDefinition[] = [
  {
    name: "first",
    aliases: ["arbitrary"],
    doc: "The first row's value, even if it is NULL.",
    example: { sql: "first(x ORDER BY x DESC)", result: "6" },
    overloads: byPosition("earliest", []),
  },
  {
    name: "last",
    doc: "The last row's value, even if it is NULL.",
    example: { sql: "last(x)", result: null },
    overloads: byPosition("latest", []),
  },
  {
    name: "any_value",
    doc: "The first value that is not NULL.",
    example: { sql: "any_value(x) FILTER (x > 1)", result: "2" },
    overloads: byPosition("earliest", [0]),
  },
  {
    name: "arg_min",
    aliases: ["argmin", "min_by"],
    doc: "The first argument in the row where the second is smallest, or a list from the n such rows. Rows with a NULL are passed over.",
    example: { sql: "arg_min(x, x % 3)", result: "6" },
    ...byKey(ascending, [0, 1]),
  },
  {
    name: "arg_max",
    aliases: ["argmax", "max_by"],
    doc: "The first argument in the row where the second is largest, or a list from the n such rows. Rows with a NULL are passed over.",
    example: { sql: "arg_max(x, x % 3, 2)", result: "[2, 1]" },
    ...byKey(descending, [0, 1]),
  },
  {
    name: "arg_min_null",
    doc: "As arg_min, but the first argument may be NULL.",
    example: { sql: "arg_min_null(nullif(x, 1), x)", result: null },
    ...byKey(ascending, [1], false),
  },
  {
    name: "arg_max_null",
    doc: "As arg_max, but the first argument may be NULL.",
    example: { sql: "arg_max_null(nullif(x, 6), x)", result: null },
    ...byKey(descending, [1], false),
  },
  {
    name: "arg_min_nulls_last",
    doc: "As arg_min, but of all rows: those whose second argument is NULL rank last.",
    example: { sql: "arg_min_nulls_last(x, x, 4)", result: "[1, 2, 6, NULL]" },
    ...byKey(ascending, []),
  },
  {
    name: "arg_max_nulls_last",
    doc: "As arg_max, but of all rows: those whose second argument is NULL rank last.",
    example: { sql: "arg_max_nulls_last(x, x, 4)", result: "[6, 2, 1, NULL]" },
    ...byKey(descending, []),
  },
];
