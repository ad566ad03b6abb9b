// Sorts and selects among records in place, in generated code that is staged once for each format and order.

import type { Builder } from "../../jit/builder.ts";
import type { Element } from "../../jit/element.ts";
import { type Body, defineRoutine, type Routine } from "../../jit/routine.ts";
import type { Value } from "../../jit/value.ts";
import { layoutKey } from "../../storage/layout.ts";
import { checkStop } from "../../storage/memory/runtime.ts";
import { type FieldOrder, sortsBefore } from "../../storage/staged/order.ts";
import type { RecordFormat } from "../../storage/staged/record-format.ts";
import { getOrCreateLru } from "../../types/collections.ts";

/** So few records are sorted by insertion. */
const SHORT_RUN = 8;
/** Sorting or splitting so many takes long enough to look whether the query was cancelled. */
const LONG_RUN = 2 ** 14;

/** What the routines that put records in order are staged with. */
class Ordering {
  readonly format: RecordFormat;
  readonly order: readonly FieldOrder[];

  constructor(format: RecordFormat, order: readonly FieldOrder[]) {
    this.format = format;
    this.order = order;
  }

  before(x: Value, y: Value): Value {
    const fieldsOf = (record: Value) => (field: number) => this.format.load(record, field);
    return sortsBefore(x.b, this.order, fieldsOf(x), fieldsOf(y));
  }

  /** Reads a record's bytes, and returns what writes them. */
  lift(record: Value): (to: Value) => void {
    const pieces: [Value, number][] = [];
    for (let at = 0; at < this.format.bytes;) {
      const width = ([16, 8, 4, 2, 1] as const).find((bytes) => at + bytes <= this.format.bytes)!;
      const element = ({ 16: "u8", 8: "u64", 4: "u32", 2: "u16", 1: "u8" } as const)[width];
      pieces.push([record.load(element, at, width === 16 ? 16 : 1), at]);
      at += width;
    }
    return (to) => pieces.forEach(([piece, at]) => to.store(piece, at));
  }

  swap(x: Value, y: Value): void {
    const [putX, putY] = [this.lift(x), this.lift(y)];
    putY(x);
    putX(y);
  }
}

/** Long work is split among routines, as the browser optimises a function only between calls. */
function orderingRoutine<const Params extends readonly Element[], const Results extends readonly Element[]>(
  name: string,
  params: Params,
  results: Results,
  body: (ordering: Ordering) => Body<Params>,
): (format: RecordFormat, order: readonly FieldOrder[]) => Routine<Params, Results> {
  const routines = new Map<string, Routine<Params, Results>>();
  return (format, order) =>
    getOrCreateLru(routines, JSON.stringify([format.layouts.map(layoutKey), order]), () =>
      defineRoutine(name, params, results, body(new Ordering(format, order))),
    );
}

const insertRecords = orderingRoutine("insert_records", ["ptr", "ptr"], [], (records) => (b, start, end) => {
  const { bytes } = records.format;
  const sink = (next: Value): void => {
    const at = b.variable(next);
    b.while(
      () => at.get().gt(start),
      ({ exit }) => {
        const earlier = at.get().add(-bytes);
        exit(records.before(at.get(), earlier).not());
        records.swap(at.get(), earlier);
        at.set(earlier);
      },
    );
  };
  b.for(start.add(bytes), end, sink, bytes);
});

/** Moves the left run out of the way, and merges into its place. */
const mergeRecords = orderingRoutine(
  "merge_records",
  ["ptr", "ptr", "ptr", "ptr"],
  [],
  (records) => (b, start, middle, end, spare) => {
    const { bytes } = records.format;
    b.if(records.before(middle, middle.add(-bytes)).not(), () => b.return());
    const spareEnd = spare.add(middle.sub(start));
    spare.copyFrom(start, middle.sub(start));
    const [left, right, out] = [b.variable(spare), b.variable(middle), b.variable(start)];
    b.while(
      () => left.get().lt(spareEnd).and(right.get().lt(end)),
      () => {
        const takesRight = records.before(right.get(), left.get());
        records.lift(b.select(takesRight, right.get(), left.get()))(out.get());
        right.set(right.get().at(takesRight, bytes));
        left.set(left.get().at(takesRight.not(), bytes));
        out.set(out.get().add(bytes));
      },
    );
    out.get().copyFrom(left.get(), spareEnd.sub(left.get()));
  },
);

/** Merges two runs as soon as both exist, while they are still in the cache. */
export const sortRecords = orderingRoutine(
  "sort_records",
  ["ptr", "i32", "ptr"],
  [],
  ({ format, order }) =>
    (b, start, count, spare) => {
      const at = (index: Value): Value => start.at(index.min(count), format.bytes);
      const addRun = (first: Value): void => {
        const end = first.add(SHORT_RUN);
        b.if(end.and(LONG_RUN - 1).eq(0), () => checkStop(b));
        insertRecords(format, order)(b, at(first), at(end));
        const [from, width] = [b.variable(first), b.variable(b.i32(SHORT_RUN))];
        b.while(
          () =>
            from
              .get()
              .and(width.get())
              .ne(0)
              .or(end.ge(count).and(from.get().gt(0))),
          () => {
            b.if(from.get().and(width.get()).ne(0), () => {
              mergeRecords(format, order)(b, at(from.get().sub(width.get())), at(from.get()), at(end), spare);
              from.set(from.get().sub(width.get()));
            });
            width.set(width.get().shl(1));
          },
        );
      };
      b.for(0, count, addRun, SHORT_RUN);
    },
);

/** Moves to the front the records that pass `test`, without a branch, and gives their end. */
function partition(b: Builder, records: Ordering, start: Value, end: Value, test: (record: Value) => Value): Value[] {
  const { bytes } = records.format;
  const boundary = b.variable(start);
  const place = (record: Value): void => {
    const passes = test(record);
    records.swap(record, boundary.get());
    boundary.set(boundary.get().at(passes, bytes));
  };
  b.for(start, end, place, bytes);
  return [boundary.get()];
}

const partitionBelow = orderingRoutine(
  "partition_below",
  ["ptr", "ptr", "ptr"],
  ["ptr"],
  (records) => (b, start, end, pivot) => partition(b, records, start, end, (record) => records.before(record, pivot)),
);

const partitionUpTo = orderingRoutine(
  "partition_up_to",
  ["ptr", "ptr", "ptr"],
  ["ptr"],
  (records) => (b, start, end, pivot) =>
    partition(b, records, start, end, (record) => records.before(pivot, record).not()),
);

/** Quickselect, around the median of three records that a generator of random numbers picks. */
export const selectRecord = orderingRoutine(
  "select_record",
  ["ptr", "ptr", "ptr"],
  [],
  (records) => (b, from, to, wanted) => {
    const { format, order } = records;
    const { bytes } = format;
    const [start, end, seed] = [b.variable(from), b.variable(to), b.variable(b.constant("u64", 1))];
    const size = (): Value => end.get().sub(start.get()).to("u32").div(bytes);
    const sample = (): Value => {
      seed.set(seed.get().mul(6364136223846793005n).add(1442695040888963407n));
      return start.get().at(seed.get().shr(32).mul(size().to("u64")).shr(32), bytes);
    };
    b.while(
      () => size().gt(SHORT_RUN),
      () => {
        b.if(size().gt(LONG_RUN), () => checkStop(b));
        const [x, y, z] = [sample(), sample(), sample()];
        const [xy, yz, xz] = [records.before(x, y), records.before(y, z), records.before(x, z)];
        const last = end.get().add(-bytes);
        records.swap(b.select(xy.eq(yz), y, b.select(xy.eq(xz), z, x)), last);
        const [pivot] = partitionBelow(format, order)(b, start.get(), last, last);
        records.swap(pivot, last);
        b.if(
          wanted.lt(pivot),
          () => end.set(pivot),
          () => {
            const isLopsided = pivot.sub(start.get()).to("u32").div(bytes).lt(size().shr(3).add(1));
            start.set(pivot.add(bytes));
            // So few below the pivot may mean that many equal it.
            b.if(isLopsided, () => start.set(partitionUpTo(format, order)(b, start.get(), end.get(), pivot)[0]));
            b.if(wanted.lt(start.get()), () => b.return());
          },
        );
      },
    );
    insertRecords(format, order)(b, start.get(), end.get());
  },
);
