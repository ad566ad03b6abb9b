import type { Expr } from "../../expr/expr.ts";
import type { Slot } from "../../expr/frame.ts";
import type { Stage } from "../../expr/stage.ts";
import type { Value } from "../../jit/value.ts";
import { INLINE_BYTES, type Layout } from "../../storage/layout.ts";
import { notDistinct } from "../../storage/staged/compare.ts";
import { decode, type Packed } from "../../storage/staged/datum.ts";
import { Text } from "../../storage/staged/text.ts";
import type { Pipeline } from "../pipeline/pipeline.ts";
import { RowFormat } from "../pipeline/row-format.ts";
import type { Row } from "../pipeline/row.ts";
import { cellsInRow, type State } from "./cells.ts";
import { applyUpdate, batches, type Update } from "./group-table.ts";

/** The rows of a table's groups: a header that is the table's own, the cells of the states, and any keys. */
export class GroupRows extends RowFormat {
  readonly states: readonly State[];
  readonly keyLayouts: readonly Layout[];
  private readonly firstKey: number;

  constructor(states: readonly State[], keyLayouts: readonly Layout[], headerBytes: number) {
    const cells = states.flatMap(({ layouts }) => layouts);
    super([...cells, ...keyLayouts], headerBytes, cells.length);
    this.states = states;
    this.keyLayouts = keyLayouts;
    this.firstKey = cells.length;
  }

  get hasTextKeys(): boolean {
    return this.keyLayouts.some(({ kind }) => kind === "text");
  }

  /** Whether a row points at nothing: it has no string, and gathers no values. */
  get isSelfContained(): boolean {
    return (
      !this.layouts.some(({ kind }) => kind === "text") && !this.states.some(({ accumulator }) => accumulator.holistic)
    );
  }

  /** Codes stay codes only where the rows keep them so. */
  keysOf(row: Row, keys: readonly Expr[]): Packed[] {
    return keys.map((key, i) =>
      this.keyLayouts[i]!.kind === "dictionary" ? row.packed(key) : decode(row.packed(key)),
    );
  }

  key(stage: Stage, group: Value, position: number): Packed {
    return this.read(stage, group, this.firstKey + position);
  }

  hasKeys(stage: Stage, group: Value, keys: readonly Packed[]): Value {
    return keys.map((key, i) => notDistinct(key, this.key(stage, group, i))).reduce((x, y) => x.and(y));
  }

  /** Reads a byte of each string that `hasKeys` will compare. It has no branch, so a loop of it overlaps its cache misses. */
  touchStrings(stage: Stage, group: Value, keys: readonly Packed[]): Value {
    const bytes = keys.flatMap(({ value }, i) => {
      if (!(value instanceof Text)) return [];
      const kept = this.key(stage, group, i).value as Text;
      const differs = value.tail.ne(kept.tail);
      return [value, kept].map(({ length, tail }) =>
        stage.b.select(differs.and(length.gt(INLINE_BYTES)).note("seldom"), tail.to("ptr"), group).load("u8"),
      );
    });
    return bytes.reduce((x, y) => x.xor(y));
  }

  /** Makes a new group, whose header is one word. It may write a little past it, so groups are filled in their order. */
  fill(group: Value, header: Value, keys: readonly Packed[], strings: Value): void {
    for (let at = 0; at < this.bytes && this.firstKey > 0; at += 16)
      group.store(group.b.constant("u8", 0).broadcast(16), at);
    group.store(header);
    keys.forEach((key, i) => this.write(group, this.firstKey + i, key, strings));
  }

  apply(row: Row, updates: readonly Update[], group: Value, strings: Value): void {
    for (const update of updates) applyUpdate(row, update, cellsInRow(row.stage, this, group, update.state, strings));
  }

  /** Adds the primitives that update each row's group, whose address is in the vector `groups`. */
  update(
    pipeline: Pipeline,
    all: readonly Update[],
    groups: Slot,
    strings: (stage: Stage, group: Value) => Value,
  ): void {
    for (const { name, span, updates } of batches(pipeline, all)) {
      pipeline.addLoop(name, { span }, (row) => {
        const group = row.pointerIn(groups);
        this.apply(row, updates, group, strings(row.stage, group));
      });
    }
  }

  merge(row: Row, into: Value, from: Value, strings: Value): void {
    for (const state of this.states) {
      const theirs = cellsInRow(row.stage, this, from, state, strings).map((cell) => cell.get());
      state.accumulator.merge(
        row.kernel(),
        cellsInRow(row.stage, this, into, state, strings),
        theirs,
        state.argLayouts,
      );
    }
  }
}
