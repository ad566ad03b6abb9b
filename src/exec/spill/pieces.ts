// An operator whose input does not fit in memory partitions it into a file, and then runs as usual on a piece at a time.

import { type ColumnRef, type Expr, isVolatile, newColumn } from "../../expr/expr.ts";
import { outputOf, type Plan } from "../../plan/plan.ts";
import { readShared } from "../../plan/shared.ts";
import { decodedLayout, type Layout, layoutOfType, transientLayout } from "../../storage/layout.ts";
import { type Part, rowsIn } from "../../storage/scan/morsel.ts";
import { bytesIn, type StoredPage } from "../../storage/spill/page-file.ts";
import { readValue } from "../../storage/values.ts";
import { batchByWeight } from "../../types/collections.ts";
import type { SqlValue } from "../../types/value.ts";
import type { QueryContext } from "../context.ts";
import { BatchedRun, RELAY_ROWS } from "../operators/batches.ts";
import { sourceOfParts } from "../operators/scan.ts";
import { defineSourceColumns } from "../pipeline/columns.ts";
import { Pipeline } from "../pipeline/pipeline.ts";
import { materialise } from "../pipeline/prepare.ts";
import type { Owner } from "../pipeline/slices.ts";
import { Share } from "./shares.ts";
import { type Partitioning, scanSpilled, type Spilled, Spool } from "./spool.ts";

export interface Piece {
  /** Runs the operator on the piece, in a context that ends when the pipeline's rows have been handed on. */
  open(context: QueryContext): Promise<Pipeline>;
  /** Is shown the last row of each batch of its output. */
  noteLastRow?(valueOf: (column: ColumnRef) => SqlValue): void;
}

/** The rows of each of an operator's inputs that have some of the keys. */
export interface Partition {
  readonly inputs: readonly Spilled[];
  /** Dividing it again would not make it smaller. */
  readonly isWhole?: boolean;
}

/** How an operator's partitions are weighed and divided. */
export interface Division {
  /** The memory that the operator takes for them. */
  weigh(inputs: readonly Spilled[]): number;
  divide(inputs: readonly Spilled[], depth: number): AsyncGenerator<readonly Partition[], void>;
}

/** Joins neighbours and divides large partitions, into pieces that fit. One that cannot be made to is `isWhole`. */
export async function* fitted(
  context: QueryContext,
  partitions: readonly Partition[],
  division: Division,
  depth = 1,
): AsyncGenerator<Partition, void> {
  const allowance = context.allowance(Share.piece);
  const filled = partitions.filter(({ inputs }) => inputs.some(({ pages }) => pages.length > 0));
  for (const group of batchByWeight(filled, ({ inputs }) => division.weigh(inputs), allowance)) {
    const inputs = group[0]!.inputs.map((input, i) => withPages(input, ...group.map((each) => each.inputs[i]!.pages)));
    if (division.weigh(inputs) <= allowance) yield { inputs };
    else if (group[0]!.isWhole) yield group[0]!;
    else for await (const finer of division.divide(inputs, depth)) yield* fitted(context, finer, division, depth + 1);
  }
}

export function withPages(rows: Spilled, ...pages: (readonly StoredPage[])[]): Spilled {
  return { columns: rows.columns, layouts: rows.layouts, pages: pages.flat() };
}

/** The memory for the rows, and for so many bytes more for each. */
export function weightOf({ pages }: Spilled, bytesPerRow: number): number {
  return bytesIn(pages) + rowsIn(pages) * bytesPerRow;
}

/** Writes the inputs again in finer partitions, which it yields once, and whose files go when it is resumed. */
export async function* repartitioned(
  { context, node }: Owner,
  inputs: readonly Spilled[],
  partitioning: (pipeline: Pipeline, input: number) => Partitioning,
): AsyncGenerator<Partition[], void> {
  const spools: Spool[] = [];
  for (const [i, rows] of inputs.entries()) {
    const pipeline = scanSpilled(context, node, rows);
    spools.push(await Spool.of(pipeline, rows.columns, { partitioning: partitioning(pipeline, i), isForced: true }));
  }
  yield partitionsOf(spools);
  for (const spool of spools) spool.discard();
}

export function partitionsOf(spools: readonly Spool[]): Partition[] {
  const byInput = spools.map(({ partitions }) => partitions);
  return byInput[0]!.map((_, i) => ({ inputs: byInput.map((partitions) => partitions[i]!) }));
}

/** A partition that keeps nearly all its parent's weight is mostly one key. */
export function byHashing(
  owner: Owner,
  weigh: Division["weigh"],
  partitioning: (pipeline: Pipeline, input: number, depth: number) => Partitioning,
): Division {
  return {
    weigh,
    async *divide(inputs, depth) {
      for await (const finer of repartitioned(owner, inputs, (pipeline, i) => partitioning(pipeline, i, depth)))
        yield finer.map((each) => ({ ...each, isWhole: weigh(each.inputs) > 0.9 * weigh(inputs) }));
    },
  };
}

/** An input's columns, and one more for each key that would come out differently if it were computed again. */
export class KeyedInput {
  readonly pipeline: Pipeline;
  readonly columns: ColumnRef[];

  constructor(pipeline: Pipeline, plan: Plan) {
    this.pipeline = pipeline;
    this.columns = [...outputOf(plan)];
  }

  readonly stable = (key: Expr): Expr => {
    if (!isVolatile(key)) return key;
    this.columns.push(this.pipeline.define(newColumn("key", key.type), { expr: materialise(this.pipeline, key) }));
    return this.columns.at(-1)!;
  };
}

/** A plan that reads `rows` in the place of the input that they came from. */
export function standIn(context: QueryContext, input: Plan, rows: Spilled): Plan {
  const table = { name: "spool" };
  context.sharedTables.set(table, async (within, reader, fanOut) => scanSpilled(within, reader, rows, fanOut));
  return readShared(table, { plan: input, columns: rows.columns }, input.span, rows.columns).plan;
}

/** For the columns of an operator's output: as they were in its inputs, or else the layouts of their types. */
export function outputLayouts(plan: Plan, inputs: readonly Spilled[]): Layout[] {
  const known = new Map(inputs.flatMap(({ columns, layouts }) => columns.map(({ id }, i) => [id, layouts[i]!])));
  return outputOf(plan).map(({ id, type }) => decodedLayout(known.get(id) ?? layoutOfType(type, true)));
}

interface Output {
  readonly columns: readonly ColumnRef[];
  readonly layouts: readonly Layout[];
  readonly maxRows: number;
  readonly fanOut: number;
  /** They are discarded at the end. */
  readonly spools: readonly Spool[];
}

/** A pipeline over the rows of each piece in turn. A piece is run only when its rows are wanted. */
export function concatenated(
  { context, node }: Owner,
  pieces: AsyncIterable<Piece>,
  { columns, layouts, maxRows, fanOut, spools }: Output,
): Pipeline {
  let current: QueryContext | undefined;

  async function* batches(): AsyncGenerator<readonly Part[], void> {
    for await (const piece of pieces) {
      current = context.forkPiece(node);
      const run = new BatchedRun(await piece.open(current), "spilled rows", columns, layouts);
      while (!run.isFinished) {
        const { parts, layouts: kept } = await run.next({ pauseAt: RELAY_ROWS });
        const last = parts.at(-1);
        if (!last) continue;
        piece.noteLastRow?.(({ id, type }) => {
          const i = columns.findIndex((column) => column.id === id);
          return readValue(context.heap, type, kept[i]!, last.columns[i]!, last.to - 1);
        });
        yield parts;
      }
      run.close();
      current.close();
    }
  }
  const all = batches();
  const pipeline = new Pipeline(context, node, "spilled rows", {
    maxRows,
    async next() {
      const batch = await all.next();
      return batch.done ? undefined : sourceOfParts(context, batch.value, fanOut);
    },
    close() {
      current?.close();
      for (const spool of spools) spool.discard();
    },
  });
  defineSourceColumns(pipeline, columns, layouts.map(transientLayout));
  return pipeline;
}
