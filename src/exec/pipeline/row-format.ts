import type { ColumnRef } from "../../expr/expr.ts";
import type { Stage } from "../../expr/stage.ts";
import type { Value } from "../../jit/value.ts";
import { type Layout, widthOf } from "../../storage/layout.ts";
import { loadDatum, type Packed, storeDatum } from "../../storage/staged/datum.ts";
import { RecordFormat } from "../../storage/staged/record-format.ts";
import { TEXT_BUFFER_BYTES } from "../../storage/staged/text.ts";
import { lasting, sharedEntries } from "./columns.ts";
import type { Pipeline } from "./pipeline.ts";
import type { Row } from "./row.ts";

/** Fields side by side, for what is reached by pointer: the rows of a hash table or a sort. */
export class RowFormat extends RecordFormat {
  private readonly hasBuffer: (field: number) => boolean;

  /**
   * The first `headerBytes` of each row are its owner's. The first `overwritten` fields may be written again and again:
   * such a string keeps a buffer of its own in the row, which must start as zeros.
   */
  constructor(layouts: readonly Layout[], headerBytes = 0, overwritten = 0) {
    const hasBuffer = (field: number): boolean => field < overwritten && layouts[field]!.kind === "text";
    super(layouts, headerBytes, (field) => (hasBuffer(field) ? TEXT_BUFFER_BYTES : 0));
    this.hasBuffer = hasBuffer;
  }

  read(stage: Stage, row: Value, field: number): Packed {
    const layout = this.layouts[field]!;
    return loadDatum(layout, { ...this.place(row, field), entries: sharedEntries(stage, layout) });
  }

  /** `strings` is the bump allocator for strings that must be copied. */
  write(row: Value, field: number, datum: Packed, strings: Value): void {
    const layout = this.layouts[field]!;
    const buffer = this.hasBuffer(field) ? row.add(this.offsets[field]! + widthOf(layout)) : undefined;
    storeDatum(layout, this.place(row, field), lasting(layout, datum, strings, { buffer }));
  }

  /** Makes the first fields readable as `columns`, in the row that `addressOf` finds. */
  define(pipeline: Pipeline, columns: readonly ColumnRef[], addressOf: (row: Row) => Value): void {
    columns.forEach((column, field) =>
      pipeline.define(column, {
        layout: this.layouts[field]!,
        read: (row) => {
          row.stage.b.requireScalar(row.lanes, "a field of a row");
          return this.read(row.stage, addressOf(row), field);
        },
      }),
    );
  }

  /** The same for a source whose next column is an array of these rows. Returns how a row's address is found. */
  defineSource(pipeline: Pipeline, columns: readonly ColumnRef[]): (row: Row) => Value {
    const array = pipeline.sourceColumn();
    const addressOf = (row: Row): Value => pipeline.sourceItem(row, array, this.bytes);
    this.define(pipeline, columns, addressOf);
    return addressOf;
  }
}
