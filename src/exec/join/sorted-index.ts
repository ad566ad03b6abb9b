import { type Expr, exprKey } from "../../expr/expr.ts";
import type { Stage } from "../../expr/stage.ts";
import type { Value } from "../../jit/value.ts";
import type { Inequality } from "../../plan/join-types.ts";
import type { JoinKey } from "../../plan/plan.ts";
import { compareStaged, notDistinct } from "../../storage/staged/compare.ts";
import { type Datum, decode } from "../../storage/staged/datum.ts";
import type { Address } from "../../storage/memory/memory.ts";
import { memorySource, rowsIn } from "../../storage/scan/morsel.ts";
import { Entry } from "../sort/entries.ts";
import { sortRows } from "../sort/sort-rows.ts";
import { scanParts } from "../operators/scan.ts";
import { Pipeline } from "../pipeline/pipeline.ts";
import { RowFormat } from "../pipeline/row-format.ts";
import { runPipeline } from "../pipeline/run.ts";
import type { BuildSide } from "./build-side.ts";

/** An entry starts with the address of its row, and with that of the entry after its block. */
export const Header = { row: 0, afterBlock: 4, bytes: 8 } as const;

/**
 * The rows of a build side in the order of their keys, and then of one operand of the join's inequalities. The rows that
 * meet the keys and the bounds on that operand are a run, which a binary search finds.
 *
 * An inequality on a second operand, such as the other end of an interval, lets a walk pass over most of the run. As
 * in a Fenwick tree, each entry starts a block, whose length is the lowest set bit of its distance from the end. The
 * entry has its block's best value of that operand, and the best of all that follow with the same keys.
 */
export class SortedIndex {
  readonly side: BuildSide;
  readonly keys: readonly JoinKey[];
  /** The bounds that fail before the run, and those that fail after it. */
  readonly opening: readonly Inequality[];
  readonly closing: readonly Inequality[];
  readonly second: Inequality | undefined;
  readonly format: RowFormat;
  /** The keys are the first fields. */
  readonly fields: { readonly sorted: number; readonly second: number; readonly block: number; readonly rest: number };
  readonly count: number;
  readonly entries: Address;
  private readonly exprs: readonly Expr[];
  private readonly descending: boolean;

  static async over(side: BuildSide, keys: readonly JoinKey[], bounds: readonly Inequality[]): Promise<SortedIndex> {
    const index = new SortedIndex(side, keys, bounds);
    await index.fill();
    if (index.second) await index.findBest(index.second);
    return index;
  }

  private constructor(side: BuildSide, keys: readonly JoinKey[], bounds: readonly Inequality[]) {
    this.side = side;
    this.keys = keys;
    this.count = rowsIn(side.parts);
    const on = (operand: Expr): Inequality[] => bounds.filter(({ right }) => exprKey(right) === exprKey(operand));
    const [most] = bounds.toSorted((x, y) => on(y.right).length - on(x.right).length);
    const { expr, descending } = side.plan.nearest ?? { expr: most!.right, descending: !isLower(most!) };
    this.descending = descending;
    this.opening = on(expr).filter((bound) => isLower(bound) !== descending);
    this.closing = on(expr).filter((bound) => isLower(bound) === descending);
    this.second = bounds.find((bound) => !on(expr).includes(bound));
    const sorted = keys.length;
    this.fields = { sorted, second: sorted + 1, block: sorted + 2, rest: sorted + 3 };
    const seconds = this.second ? [this.second.right, this.second.right, this.second.right] : [];
    this.exprs = [...keys.map(({ right }) => right), expr, ...seconds];
    this.format = new RowFormat(
      this.exprs.map((each) => side.layoutOf(each)),
      Header.bytes,
    );
    this.entries = side.context.heap.allocate(side.context.arena, (this.count + 1) * this.format.bytes);
  }

  /** The inequalities that a walk's steps meet. */
  get bounds(): Inequality[] {
    return [...this.opening, ...this.closing, ...(this.second ? [this.second] : [])];
  }

  read(stage: Stage, entry: Value, field: number): Datum {
    return decode(this.format.read(stage, entry, field));
  }

  hasKeys(stage: Stage, entry: Value, keys: readonly Datum[]): Value {
    return keys.reduce((all, key, i) => all.and(notDistinct(this.read(stage, entry, i), key)), stage.b.bool(true));
  }

  private async fill(): Promise<void> {
    const { side, format, exprs, fields } = this;
    const { context, plan } = side;
    const order = exprs.slice(0, fields.sorted + 1).map((expr, i) => ({
      field: side.fieldOf(expr),
      descending: i === fields.sorted && this.descending,
      nullsFirst: false,
    }));
    const sorted = await sortRows(context, plan, side.format, order, side.parts);
    const columns = [sorted, this.entries].map((data) => ({ data, validity: 0 }));
    const pipeline = scanParts(context, plan, "sorted rows", [{ columns, from: 0, to: this.count }]);
    const [from, to] = [pipeline.sourceColumn(), pipeline.sourceColumn()];
    pipeline.addLoop("gather_index", {}, (row) => {
      const { stage } = row;
      const source = side.noteRow(stage, pipeline.sourceItem(row, from, Entry.bytes).load("ptr", Entry.row));
      const entry = pipeline.sourceItem(row, to, format.bytes);
      entry.store(source, Header.row);
      exprs.forEach((expr, i) =>
        format.write(entry, i, side.format.read(stage, source, side.fieldOf(expr)), stage.base),
      );
    });
    await runPipeline(pipeline, "join index");
    context.heap.free(sorted);
  }

  /** From the end backwards, as a block is made of its first entry and of blocks that follow it. */
  private async findBest(second: Inequality): Promise<void> {
    const { side, format, fields, count } = this;
    const source = memorySource([[{ columns: [], from: 0, to: count }]]);
    const pipeline = new Pipeline(side.context, side.plan, "join index", source);
    const endSlot = pipeline.frame.argument(this.entries + count * format.bytes);
    pipeline.addLoop("best_of_block", {}, ({ stage, index }) => {
      const { b } = stage;
      const distance = stage.i32(pipeline.firstRow).add(index).add(1);
      const entry = stage.pointer(endSlot).at(distance.neg(), format.bytes);
      const [next, afterBlock] = [entry.add(format.bytes), entry.at(distance.and(distance.neg()), format.bytes)];
      const takeBetter = (other: Value, field: number): void => {
        const [ours, theirs] = [this.read(stage, entry, field), this.read(stage, other, field)];
        const beats = compareStaged(isLower(second) ? "gt" : "lt", theirs.value, ours.value);
        b.if(theirs.valid.and(ours.valid.not().or(beats)), () =>
          format.write(entry, field, format.read(stage, other, field), stage.base),
        );
      };
      entry.store(afterBlock, Header.afterBlock);
      const block = b.variable(next);
      b.while(
        () => block.get().lt(afterBlock),
        () => {
          takeBetter(block.get(), fields.block);
          block.set(block.get().load("ptr", Header.afterBlock));
        },
      );
      const keys = this.keys.map((_, i) => this.read(stage, entry, i));
      b.if(distance.gt(1), () => b.if(this.hasKeys(stage, next, keys), () => takeBetter(next, fields.rest)));
    });
    await runPipeline(pipeline, "best of blocks");
  }
}

/** Whether the right operand must be above the left one. */
function isLower({ comparison }: Inequality): boolean {
  return comparison === "gt" || comparison === "ge";
}
