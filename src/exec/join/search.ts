import type { Expr } from "../../expr/expr.ts";
import type { Slot } from "../../expr/frame.ts";
import type { Value } from "../../jit/value.ts";
import type { Inequality } from "../../plan/join-types.ts";
import { conditionOf, termsOf } from "../../plan/rewrite.ts";
import { compareStaged, notDistinct } from "../../storage/staged/compare.ts";
import type { Datum } from "../../storage/staged/datum.ts";
import { filter } from "../operators/filter.ts";
import { primitiveName } from "../pipeline/names.ts";
import type { Pipeline } from "../pipeline/pipeline.ts";
import { materialise } from "../pipeline/prepare.ts";
import type { Row } from "../pipeline/row.ts";
import { Header, type SortedIndex } from "./sorted-index.ts";
import { type Candidates, type Partners, type Walk, walk } from "./walk.ts";

/** Streams the pipeline's rows past a sorted index. */
export function search(pipeline: Pipeline, index: SortedIndex, wanted: Walk): Partners {
  const met = new Set(index.bounds.map(({ term }) => term));
  const condition = conditionOf(termsOf(wanted.condition).filter((term) => !met.has(term)));
  const filtersAfter = !wanted.pads && wanted.takes === "every";
  const partners = walk(pipeline, new Runs(pipeline, index).candidates(wanted.when), {
    ...wanted,
    name: `${wanted.name}_range`,
    condition: filtersAfter ? undefined : condition,
  });
  if (condition && filtersAfter) filter(pipeline, condition);
  return partners;
}

/** The run of an index's entries that each current row may match. */
class Runs {
  private readonly pipeline: Pipeline;
  private readonly index: SortedIndex;
  private readonly keys: readonly Expr[];
  private readonly operands: ReadonlyMap<Inequality, Expr>;
  private readonly cursors: Slot;
  private readonly end: Slot;

  constructor(pipeline: Pipeline, index: SortedIndex) {
    this.pipeline = pipeline;
    this.index = index;
    this.keys = index.keys.map(({ left }) => materialise(pipeline, left));
    this.operands = new Map(index.bounds.map((bound) => [bound, materialise(pipeline, bound.left)]));
    this.cursors = pipeline.vector(4);
    this.end = pipeline.frame.argument(index.entries + index.count * index.format.bytes);
  }

  candidates(when: Expr | undefined): Candidates {
    const { pipeline, index, cursors } = this;
    const { rowCounts, rows } = pipeline;
    this.findStarts(when);
    return {
      side: index.side,
      cursors,
      length: () => 1 + rowCounts.ofNode(index.side.plan) / rowCounts.of(rows),
      stepper: (row) => this.stepper(row),
    };
  }

  /** A binary search for all rows side by side, a step of each at a time, so that their cache misses overlap. */
  private findStarts(when: Expr | undefined): void {
    const { pipeline, index, cursors } = this;
    const { bytes } = index.format;
    const [first, count] = [pipeline.frame.argument(index.entries), pipeline.frame.argument(index.count)];
    const name = primitiveName("search_sorted", [...this.keys, ...this.operands.values()]);
    pipeline.add(name, {}, ({ stage, b, eachRow }) => {
      eachRow((row) => row.item(cursors, 4).store(stage.pointer(first)));
      const length = b.variable(stage.i32(count));
      b.while(
        () => stage.note(length.get().ne(0), "halves", () => ({ chance: 1 - 1 / Math.log2(index.side.rowCount + 2) })),
        () => {
          const half = length.get().shr(1);
          eachRow((row) => {
            const low = row.item(cursors, 4).load("ptr");
            const middle = stage.note(low.at(half, bytes), "entry", () => ({ bytes: index.side.rowCount * bytes }));
            const step = length.get().sub(half).mul(this.isBefore(row, middle).to("i32"));
            row.item(cursors, 4).store(low.at(step, bytes));
          });
          length.set(half);
        },
      );
      eachRow((row) => {
        const start = row.item(cursors, 4).load("ptr");
        const needed = [...this.keys.filter((_, i) => !index.keys[i]!.nullsEqual), ...this.operands.values()];
        const canMatch = needed.reduce(
          (all, expr) => all.and(row.packed(expr).valid),
          start.lt(stage.pointer(this.end)),
        );
        row.item(cursors, 4).store(b.select(when ? canMatch.and(row.isTrue(when)) : canMatch, start, 0));
      });
    });
  }

  /** Whether an entry comes before the row's run. NULLs are sorted last. */
  private isBefore(row: Row, entry: Value): Value {
    const { index } = this;
    const sorted = index.read(row.stage, entry, index.fields.sorted);
    const isEarly = sorted.valid.and(this.meets(row, sorted, index.opening).not());
    return this.keys.reduceRight((isBefore, expr, i) => {
      const [theirs, ours] = [index.read(row.stage, entry, i), row.datum(expr)];
      const isLess = theirs.valid.and(ours.valid.not().or(compareStaged("lt", theirs.value, ours.value)));
      return isLess.or(notDistinct(theirs, ours).and(isBefore));
    }, isEarly);
  }

  private meets(row: Row, { value, valid }: Datum, bounds: readonly Inequality[]): Value {
    return bounds.reduce(
      (all, bound) => all.and(compareStaged(bound.comparison, value, row.datum(this.operands.get(bound)!).value)),
      valid,
    );
  }

  private stepper(row: Row): ReturnType<Candidates["stepper"]> {
    const { index } = this;
    const { stage } = row;
    const { b } = stage;
    const keys = this.keys.map((key) => row.datum(key));
    return (entry) => {
      const meetsSecond = (field: number): Value =>
        index.second ? this.meets(row, index.read(stage, entry, field), [index.second]) : b.bool(true);
      const isInRun = index
        .hasKeys(stage, entry, keys)
        .and(this.meets(row, index.read(stage, entry, index.fields.sorted), index.closing))
        .and(meetsSecond(index.fields.rest));
      const after = entry.add(index.format.bytes);
      const next = b.select(meetsSecond(index.fields.block), after, entry.load("ptr", Header.afterBlock));
      return {
        partner: entry.load("ptr", Header.row),
        fits: isInRun.and(meetsSecond(index.fields.second)),
        next: b.select(isInRun.and(next.lt(stage.pointer(this.end))), next, 0),
      };
    };
  }
}
