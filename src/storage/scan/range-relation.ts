import { BIGINT, type Field } from "../../types/sql-type.ts";
import type { IntegerElement } from "../../jit/element.ts";
import { type ExactLayout, exactLayout, widthOf } from "../layout.ts";
import type { MorselSource, ReadMorsel } from "./morsel.ts";
import type { Relation, Scan, ScanRequest, Summary } from "./relation.ts";
import { kernel } from "../memory/runtime.ts";

export interface RangeSource extends MorselSource {
  readonly kind: "range";
  readonly start: bigint;
  readonly step: bigint;
  readonly morselRows: number;
  readonly layouts: readonly ExactLayout[];
}

/** `rowCount` integers or timestamps, `step` apart. */
export class RangeRelation implements Relation {
  readonly name: string;
  readonly fields: readonly Field[];
  readonly rowCount: number;
  private readonly start: bigint;
  private readonly step: bigint;

  constructor(name: string, start: bigint, step: bigint, rowCount: number, type = BIGINT) {
    this.name = name;
    this.start = start;
    this.step = step;
    this.rowCount = rowCount;
    this.fields = [{ name, type }];
  }

  summary(): Summary & { min: bigint; max: bigint } {
    const last = this.start + this.step * BigInt(Math.max(0, this.rowCount - 1));
    const [min, max] = this.step > 0n ? [this.start, last] : [last, this.start];
    return { min, max, hasNulls: false, hasValues: this.rowCount > 0, distinct: this.rowCount };
  }

  scan({ columns, mayMatch, morselRows }: ScanRequest): Scan {
    const { min, max } = this.summary();
    const layouts = columns.map(() => exactLayout({ min, max }, false));
    const rowCount = mayMatch(() => this.summary()) ? this.rowCount : 0;
    const morselCount = Math.ceil(rowCount / morselRows);
    const source: RangeSource = {
      kind: "range",
      start: this.start,
      step: this.step,
      morselRows,
      morselCount,
      rowCount,
      layouts,
    };
    return { layouts, source, close: () => {} };
  }
}

export const readRangeMorsel: ReadMorsel<RangeSource> = (
  heap,
  { start, step, morselRows, rowCount, layouts },
  morsel,
) => {
  const rows = Math.min(morselRows, rowCount - morsel * morselRows);
  const [layout] = layouts;
  if (!layout) return { parts: [{ columns: [], from: 0, to: rows }] };
  const element = layout.stored as IntegerElement;
  const fill = kernel(heap, `range_${element}`, ["ptr", "i32", "i64", "i64"], (b, out, count, first, by) => {
    const next = b.variable(first.to(element));
    b.for(0, count, (i) => {
      out.at(i, widthOf(layout)).store(next.get());
      next.set(next.get().add(by.to(element)));
    });
  });
  const arena = heap.createArena();
  try {
    const data = heap.allocate(arena, rows * widthOf(layout));
    fill(data, rows, start + step * BigInt(morsel) * BigInt(morselRows) - layout.base, step);
    return {
      parts: [{ columns: layouts.map(() => ({ data, validity: 0 })), from: 0, to: rows }],
      release: () => heap.release(arena),
    };
  } catch (error) {
    heap.release(arena);
    throw error;
  }
};
