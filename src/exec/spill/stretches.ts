import { type ColumnId, type Expr, literal, newColumn } from "../../expr/expr.ts";
import type { BoundWindow, WindowRows } from "../../functions/window/windows.ts";
import { Exact } from "../../jit/exact.ts";
import { type Binding, outputOf, type Plan } from "../../plan/plan.ts";
import { passOn } from "../../plan/rewrite.ts";
import { callOf } from "../../plan/subqueries/build.ts";
import { type FrameBound, isAggregateCall, type WindowCall, type WindowPlan } from "../../plan/window.ts";
import { rowsIn, sliceParts } from "../../storage/scan/morsel.ts";
import { sameType } from "../../types/sql-type.ts";
import type { SqlValue } from "../../types/value.ts";
import type { Open } from "../pipeline/pipeline.ts";
import type { Owner } from "../pipeline/slices.ts";
import { needsPeers } from "../window/window.ts";
import { concatenated, type Piece, standIn, withPages } from "./pieces.ts";
import { Share } from "./shares.ts";
import { inRanges, sortedPiece } from "./sort.ts";
import { type Spilled, Spool } from "./spool.ts";

/** The scalar function that joins an aggregate of the rows before a stretch to one of rows within it. */
const COMBINERS: Readonly<Record<string, string>> = {
  count: "+",
  count_star: "+",
  sum: "+",
  min: "least",
  max: "greatest",
};

/** Where a stretch lies in its partition, and what the calls gave for the row before it. */
interface Place {
  readonly start: number;
  readonly size: number;
  readonly before: ReadonlyMap<ColumnId, SqlValue>;
}

/**
 * Computes a partition that does not fit in memory. It is sorted into a file and taken a stretch at a time: some calls
 * need only a few rows on either side, and others only their own result for the row before.
 */
export class Stretches {
  private readonly plan: WindowPlan;
  private readonly near: readonly WindowCall[];
  private readonly running: readonly WindowCall[];

  /** Undefined if a call is of neither kind. */
  static of(plan: WindowPlan): Stretches | undefined {
    return plan.calls.every((call) => isRunning(call) || reachOf(call) < Infinity) ? new Stretches(plan) : undefined;
  }

  private constructor(plan: WindowPlan) {
    this.plan = plan;
    this.near = plan.calls.filter((call) => !isRunning(call));
    this.running = plan.calls.filter(isRunning);
  }

  async *pieces(
    { context, node }: Owner,
    partition: Spilled,
    weigh: (rows: Spilled) => number,
    open: Open,
  ): AsyncGenerator<Piece, void> {
    const { plan } = this;
    const own = { context: context.forkPiece(node), node };
    const size = rowsIn(partition.pages);
    const mostRows = Math.ceil((size * context.allowance(Share.piece)) / weigh(partition));
    const lengths: number[] = [];
    async function* sorting(): AsyncGenerator<Piece, void> {
      for await (const range of inRanges(own, partition, plan.order, weigh)) {
        // A range ends where a group of peers does.
        const step = plan.calls.some(needsPeers) ? Infinity : mostRows;
        for (let left = rowsIn(range.inputs[0]!.pages); left > 0; left -= step) lengths.push(Math.min(left, step));
        yield sortedPiece(own, plan.input, range, plan.order, open);
      }
    }
    const rows = concatenated(own, sorting(), { ...partition, maxRows: size, fanOut: 1, spools: [] });
    const sorted = await Spool.of(rows, partition.columns, { isForced: true });

    const reach = Math.max(0, ...this.near.map(reachOf));
    const latest = new Map<ColumnId, SqlValue>();
    let start = 0;
    for (const length of lengths) {
      const from = Math.max(0, start - reach);
      const read = withPages(sorted, sliceParts(sorted.pages, from, start + length + reach));
      const [place, offset] = [{ start, size, before: latest }, start - from];
      yield {
        open: (within) => {
          const input = this.windowOver(standIn(within, plan.input, read), this.near);
          return open(within, this.continuing({ kind: "limit", input, offset, limit: length }, place));
        },
        noteLastRow: (valueOf) => this.running.forEach(({ column }) => latest.set(column.id, valueOf(column))),
      };
      start += length;
    }
    own.context.close();
  }

  private windowOver(input: Plan, calls: readonly WindowCall[]): Plan {
    return calls.length > 0 ? { ...this.plan, partition: [], calls, input } : input;
  }

  private continuing(input: Plan, place: Place): Plan {
    const bindings: Binding[] = outputOf(input).map(passOn);
    const calls = this.running.map((call): WindowCall => {
      const { column } = call;
      const earlier = place.before.get(column.id) ?? null;
      if (!isAggregateCall(call)) {
        bindings.push(passOn(column));
        return { ...call, fn: shifted(call.fn as BoundWindow, place, earlier) };
      }
      const local = newColumn(column.name, column.type);
      const carried = literal(earlier, column.type);
      const both = callOf(COMBINERS[call.fn.name]!, carried, local);
      const expr: Expr = earlier === null ? local : { kind: "coalesce", args: [both, carried], type: column.type };
      bindings.push({ column, expr });
      return { ...call, column: local };
    });
    return { kind: "project", input: this.windowOver(input, calls), bindings };
  }
}

/** A ranking function that counts the rows before the stretch too. */
function shifted(fn: BoundWindow, { start, size }: Place, earlier: SqlValue): BoundWindow {
  return {
    ...fn,
    emit(k, rows, ...args) {
      const whole: WindowRows = {
        size: Exact.constant(k.b, size),
        before: () => rows.before().add(start),
        through: () => rows.through().add(start),
        beforePeers: () => rows.beforePeers().add(start),
        throughPeers: () => rows.throughPeers().add(start),
        groupsBefore: () => rows.groupsBefore().add(Number(earlier)),
        valueAt: (...at) => rows.valueAt(...at),
      };
      return fn.emit(k, whole, ...args);
    },
  };
}

/** `min(x, n)` and `max(x, n)` give lists of several values, and have none. */
function hasCombiner({ fn, args, column }: WindowCall): boolean {
  return /^(min|max)$/.test(fn.name) ? sameType(column.type, args[0]!.type) : fn.name in COMBINERS;
}

function isRunning(call: WindowCall): boolean {
  const { start, end, exclude } = call.frame;
  if (isAggregateCall(call))
    return hasCombiner(call) && !call.distinct && start.kind === "unbounded" && end.kind === "current" && !exclude;
  const { canIgnoreNulls, readsKey } = call.fn as BoundWindow;
  return !canIgnoreNulls && !readsKey && call.order.length === 0;
}

/** How many rows before or after the current one a call may read. */
function reachOf(call: WindowCall): number {
  const { unit, start, end, exclude } = call.frame;
  const rowsTo = (bound: FrameBound): number =>
    "offset" in bound ? distanceOf(bound.offset) : bound.kind === "current" ? 0 : Infinity;
  if (isAggregateCall(call) || (call.fn as BoundWindow).seesFrame)
    return unit === "rows" && (!exclude || exclude === "current row") ? Math.max(rowsTo(start), rowsTo(end)) : Infinity;
  const isNeighbour = /^(lag|lead)$/.test(call.fn.name) && !call.ignoresNulls && call.order.length === 0;
  return !isNeighbour ? Infinity : call.args[1] ? distanceOf(call.args[1]) : 1;
}

function distanceOf(offset: Expr): number {
  return offset.kind === "literal" ? Math.abs(Number(offset.value)) : Infinity;
}
