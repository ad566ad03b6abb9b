import { Emitter } from "../../expr/emitter.ts";
import type { ColumnId, Expr } from "../../expr/expr.ts";
import type { Slot } from "../../expr/frame.ts";
import type { Stage } from "../../expr/stage.ts";
import type { Builder } from "../../jit/builder.ts";
import { BYTE_INDEXES } from "../../jit/element.ts";
import { Value } from "../../jit/value.ts";
import type { Layout } from "../../storage/layout.ts";
import type { Packed } from "../../storage/staged/datum.ts";

/**
 * The rows of the current vector at one point of a pipeline. A filter or a join makes new rows from those before it by
 * a selection vector, and copies no column: a column is read through the selections that have come since it was made.
 */
export interface Rows {
  readonly count: Slot;
  /** The most that `count` can be. */
  readonly capacity: number;
  /** For each of these rows, its `i32` position among the parent's. */
  readonly parent?: { readonly rows: Rows; readonly selection: Slot };
  /** Something is stored by position in these rows, so later selections must lead through them. */
  holdsVectors: boolean;
}

export interface StoredColumn {
  readonly layout: Layout;
  read(row: Row): Packed;
  /** For a dictionary that changes with the morsel: the slot of its source column. */
  readonly source?: Slot;
}

/** A projected column is only a name for its expression, which is computed where, and for the rows that, it is used. */
export type Column = StoredColumn | { readonly expr: Expr };

/** The cursor of a primitive's loop: one row, or the lanes of several. */
export class Row extends Emitter {
  readonly lanes: number;
  /** The position of the first lane. */
  readonly index: Value;
  /** False for the lanes of the last iteration that lie past the end. */
  readonly isReal: Value;
  readonly rows: Rows;

  constructor(stage: Stage, columns: ReadonlyMap<ColumnId, Column>, rows: Rows, index: Value, lanes = 1) {
    const isReal = realLanes(stage.b, stage.i32(rows.count).sub(index), lanes);
    const reads = new Map<StoredColumn, Packed>();
    super(stage, isReal, ({ id, name }) => {
      const column = columns.get(id);
      if (!column) throw new Error(`The pipeline has no column ${name}`);
      if ("expr" in column) return this.packed(column.expr);
      // Unlike a computed value, what is read on one branch of an expression is good on all.
      if (!reads.has(column)) reads.set(column, column.read(this));
      return reads.get(column)!;
    });
    this.rows = rows;
    this.index = index;
    this.lanes = lanes;
    this.isReal = isReal;
  }

  /** This row's position among earlier rows. Lanes cannot follow a selection. */
  indexIn(target: Rows): Value {
    let { rows, index } = this;
    while (rows !== target) {
      this.stage.b.requireScalar(this.lanes, "a selection");
      index = this.stage.pointer(rows.parent!.selection).at(index, 4).loadInvariant("i32");
      rows = rows.parent!.rows;
    }
    return index;
  }

  /** The address of this row's item in a vector, whose own address is in a slot. */
  item(vector: Slot, itemBytes: number, rows = this.rows): Value {
    const item = this.stage.pointer(vector).at(this.indexIn(rows), itemBytes);
    const reach = { bytes: rows.capacity * itemBytes, stride: this.lanes * itemBytes };
    return this.stage.note(item, `vector ${vector}`, () => reach);
  }

  /** This row's item in a vector of pointers that an earlier primitive wrote. */
  pointerIn(vector: Slot, rows = this.rows): Value {
    this.stage.b.requireScalar(this.lanes, "a pointer for each row");
    return this.item(vector, 4, rows).loadInvariant("ptr");
  }
}

function realLanes(b: Builder, remaining: Value, lanes: number): Value {
  if (lanes === 1) return b.bool(true);
  return new Value(b, "i8", b.bytes(BYTE_INDEXES).parts, lanes).lt(remaining.min(lanes).to("i8"));
}
