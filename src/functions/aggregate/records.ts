import type { Value } from "../../jit/value.ts";
import type { Layout } from "../../storage/layout.ts";
import { compareStaged } from "../../storage/staged/compare.ts";
import { type Datum, storeDatum } from "../../storage/staged/datum.ts";
import type { FieldOrder } from "../../storage/staged/order.ts";
import { RecordFormat } from "../../storage/staged/record-format.ts";
import type { Kernel } from "../kernel.ts";
import { selectRecord, sortRecords } from "./ordering.ts";

export function ascending(field: number): FieldOrder {
  return { field, descending: false, nullsFirst: false };
}

export function descending(field: number): FieldOrder {
  return { field, descending: true, nullsFirst: false };
}

export function reversed(key: FieldOrder): FieldOrder {
  return { field: key.field, descending: !key.descending, nullsFirst: !key.nullsFirst };
}

/** A staged array of rows, without dictionaries. It reaches a record by its address. */
export class Records {
  readonly format: RecordFormat;
  readonly start: Value;
  /** `i32`. */
  readonly count: Value;

  constructor(format: RecordFormat, start: Value, count: Value) {
    this.format = format;
    this.start = start;
    this.count = count;
  }

  /** Room for `count` records, until the kernel's next row. The first can be read even if there are none. */
  static scratch(k: Kernel, layouts: readonly Layout[], count: Value): Records {
    const format = new RecordFormat(layouts);
    const start = k.scratch(count.max(1).mul(format.bytes));
    for (let at = 0; at < format.bytes; at += 8) start.store(k.b.constant("u64", 0), at);
    return new Records(format, start, count);
  }

  get end(): Value {
    return this.at(this.count);
  }

  at(index: Value): Value {
    return this.start.at(index, this.format.bytes);
  }

  first(count: Value): Records {
    return new Records(this.format, this.start, count);
  }

  read(record: Value): Datum[] {
    return this.format.layouts.map((_, field) => this.format.load(record, field));
  }

  write(record: Value, row: readonly Datum[]): void {
    row.forEach((datum, field) => storeDatum(this.format.layouts[field]!, this.format.place(record, field), datum));
  }

  forEach(body: (row: Datum[], index: Value) => void): void {
    this.start.b.for(0, this.count, (index) => body(this.read(this.at(index)), index));
  }

  /** Visits the first record of each run that agrees in its first field, which is never NULL. */
  forEachRun(body: (row: Datum[], length: Value) => void): void {
    const { b } = this.start;
    const next = b.variable(b.i32(0));
    b.while(
      () => next.get().lt(this.count),
      () => {
        const first = next.get();
        const row = this.read(this.at(first));
        b.loop(({ exit }) => {
          next.set(next.get().add(1));
          exit(next.get().eq(this.count));
          exit(compareStaged("ne", row[0]!.value, this.read(this.at(next.get()))[0]!.value));
        });
        body(row, next.get().sub(first));
      },
    );
  }

  /** Stable, and linear for a few sorted runs: two that are already in order are not merged. */
  sort(k: Kernel, order: readonly FieldOrder[]): void {
    const spare = k.scratch(this.count.mul(this.format.bytes));
    sortRecords(this.format, order)(k.b, this.start, this.count, spare);
  }

  /** Puts in place the record that sorting those from `from` up to `to` would put at `index`, with none greater before it. */
  select(order: readonly FieldOrder[], index: Value, from: Value, to: Value): void {
    selectRecord(this.format, order)(index.b, this.at(from), this.at(to), this.at(index));
  }
}
