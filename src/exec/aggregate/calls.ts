import { type ColumnRef, type Expr, exprKey, newColumn } from "../../expr/expr.ts";
import { type Accumulator, count } from "../../functions/accumulators.ts";
import { finishStates, isHolistic } from "../../functions/aggregate/fold.ts";
import type { BoundScalar, Fold } from "../../functions/definition.ts";
import type { AggregateCall } from "../../plan/plan.ts";
import { decodedLayout, type Layout, lastingLayout, unbasedLayout } from "../../storage/layout.ts";
import { type SqlType, VARCHAR } from "../../types/sql-type.ts";
import type { Pipeline } from "../pipeline/pipeline.ts";
import { materialise, prepareInput } from "../pipeline/prepare.ts";
import { cellsOf, type State } from "./cells.ts";
import type { Update } from "./group-table.ts";
import { positionsOf } from "./positions.ts";
import { asShifted, type Shifted, shiftedStates } from "./shifted-sum.ts";

/** The states that see each distinct value of some arguments once. */
export interface DistinctFeed {
  readonly args: readonly Expr[];
  /** One that `isTallied` takes, as one more argument, the number of rows that had the value. */
  readonly updates: (Update & { readonly isTallied: boolean })[];
}

interface Placed {
  readonly call: AggregateCall;
  readonly fold: Fold;
  readonly states: readonly State[];
  readonly argLayouts: readonly Layout[];
  readonly shifted: Shifted | undefined;
}

/** The states of a node's aggregate calls, which share those that would be equal, and what feeds them. */
export class Calls {
  /** Of the states that see every row. */
  readonly updates: Update[] = [];
  private readonly feeds = new Map<string, DistinctFeed>();
  private readonly statesByKey = new Map<string, State>();
  private readonly cellTypes: SqlType[] = [];
  private readonly placed: readonly Placed[];
  private positions: Expr | undefined;

  constructor(input: Pipeline, calls: readonly AggregateCall[]) {
    this.placed = calls.map((call) => this.place(input, call));
  }

  get states(): State[] {
    return [...this.statesByKey.values()];
  }

  get distinctFeeds(): DistinctFeed[] {
    return [...this.feeds.values()];
  }

  /** The state that counts all of a group's rows, if there is one. */
  get counter(): State | undefined {
    return this.updates.find(({ state, args }) => state.accumulator === count && args.length === 0)?.state;
  }

  /** Whether finishing a group takes time in proportion to its rows. */
  get areHolistic(): boolean {
    return this.placed.some(({ fold }) => isHolistic(fold));
  }

  /** Names for the cells of all states. */
  newCells(): ColumnRef[] {
    return this.states.flatMap(({ accumulator, layouts, firstCell }) =>
      layouts.map((_, i) => newColumn(accumulator.name, this.cellTypes[firstCell + i]!)),
    );
  }

  /** Defines the calls' columns in a pipeline of groups. */
  finish(output: Pipeline, cells: readonly ColumnRef[]): void {
    for (const { call, fold, states, argLayouts, shifted } of this.placed) {
      const { column, span } = call;
      const fn: BoundScalar = {
        name: `finish_${call.fn.name}`,
        identity: String(column.id),
        params: [],
        returns: column.type,
        emitNullable: (k, ...data) => finishStates(k, fold, shifted ? shiftedStates(data, shifted) : data, argLayouts),
      };
      const args = states.flatMap((state) => cellsOf(state, cells));
      const expr: Expr = { kind: "call", fn, args, type: column.type, span };
      output.define(column, { expr: isHolistic(fold) ? materialise(output, expr) : expr });
    }
  }

  private place(input: Pipeline, call: AggregateCall): Placed {
    const { fn, distinct, span } = call;
    const isTallied = !distinct && fn.ofTallies !== undefined;
    const fold = isTallied ? fn.ofTallies! : (!distinct && fn.ofMorsels) || fn;
    const shifted = distinct || isTallied ? undefined : asShifted(input, fold, call.args);
    const written = shifted ? [shifted.term] : call.args;
    const args = written.map((arg) => prepareInput(input, arg));
    const traits = args.map((arg) => ({ layout: input.layoutOf(arg), isRead: input.stored(arg) !== undefined }));
    const argLayouts = traits.map(({ layout }) => lastingLayout(decodedLayout(layout)));
    if (isTallied) argLayouts.push(unbasedLayout({ min: 0n, max: BigInt(input.maxRows) }, false));
    const argsKey = written.map(exprKey).join();
    const feedKey = distinct || isTallied ? argsKey : undefined;
    if (feedKey !== undefined && !this.feeds.has(feedKey)) this.feeds.set(feedKey, { args, updates: [] });

    const stateOf = (accumulator: Accumulator): State => {
      // An argument that is computed is still computed for its errors, unless another accumulator does that.
      const isNeeded =
        !accumulator.ignoresValues ||
        traits.some(({ layout, isRead }) => layout.nullable || (!isRead && fold.accumulators.length === 1));
      const key = `${accumulator.name} ${isNeeded ? argsKey : ""} ${feedKey} ${isTallied}`;
      const known = this.statesByKey.get(key);
      if (known) return known;
      const layouts = accumulator.layouts(argLayouts, input.maxRows);
      const state = { accumulator, argLayouts, layouts, firstCell: this.cellTypes.length };
      // A column's type says how its bytes compare. That of any other cell only names primitives.
      this.cellTypes.push(
        ...layouts.map((cell) => (cell.kind === "text" ? (cell.nested ?? VARCHAR) : call.column.type)),
      );
      this.statesByKey.set(key, state);
      const position = accumulator.orderSensitive ? (this.positions ??= positionsOf(input)) : undefined;
      const update = { state, args: isNeeded ? args : [], position, span };
      if (feedKey === undefined) this.updates.push(update);
      else this.feeds.get(feedKey)!.updates.push({ ...update, isTallied });
      return state;
    };
    return { call, fold, argLayouts, shifted, states: fold.accumulators.map(stateOf) };
  }
}
