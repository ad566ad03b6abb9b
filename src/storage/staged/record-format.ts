import type { Value } from "../../jit/value.ts";
import { hasValidity, type Layout, widthOf } from "../layout.ts";
import { type Datum, loadDatum, type Place } from "./datum.ts";

/** Where fields lie that are kept side by side. */
export class RecordFormat {
  readonly layouts: readonly Layout[];
  readonly bytes: number;
  readonly offsets: number[] = [];
  readonly validityOffsets: number[] = [];

  /** The first `headerBytes` of each record are its owner's, and so are the `bytesAfter` each field. */
  constructor(layouts: readonly Layout[], headerBytes = 0, bytesAfter: (field: number) => number = () => 0) {
    this.layouts = layouts;
    let end = headerBytes;
    // Wide fields go first, so that few straddle a cache line.
    for (const field of [...layouts.keys()].toSorted((x, y) => widthOf(layouts[y]!) - widthOf(layouts[x]!))) {
      this.offsets[field] = end;
      end += widthOf(layouts[field]!) + bytesAfter(field);
    }
    layouts.forEach((layout, field) => {
      if (hasValidity(layout)) this.validityOffsets[field] = end++;
    });
    this.bytes = end <= 2 ? Math.max(end, 1) : Math.ceil(end / 4) * 4;
  }

  /** Of a field that is not in a dictionary. */
  load(record: Value, field: number): Datum {
    return loadDatum(this.layouts[field]!, this.place(record, field)) as Datum;
  }

  place(record: Value, field: number): Place {
    return {
      data: record,
      dataOffset: this.offsets[field]!,
      validity: record,
      validityOffset: this.validityOffsets[field] ?? 0,
    };
  }
}
