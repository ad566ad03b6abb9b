import { outputOf, type Plan, type SortKey, type SortPlan } from "../../plan/plan.ts";
import { rowsIn } from "../../storage/scan/morsel.ts";
import { limit } from "../operators/limit.ts";
import type { Open, Pipeline } from "../pipeline/pipeline.ts";
import type { Owner } from "../pipeline/slices.ts";
import { keepsFewRows, sort } from "../sort/sort.ts";
import { byRange, hasOneKey } from "./partitioning.ts";
import {
  concatenated,
  type Division,
  fitted,
  KeyedInput,
  outputLayouts,
  type Partition,
  type Piece,
  repartitioned,
  standIn,
  weightOf,
} from "./pieces.ts";
import { Share } from "./shares.ts";
import { scanSpilled, type Spilled, Spool } from "./spool.ts";

/** Two arrays of entries, and a computed key. */
export const SORT_BYTES_PER_ROW = 48;
/** A sample's ranges differ in size, and neighbours that are small are joined again. */
const RANGES_PER_PIECE = 3;

/** Rows that are too many to sort in memory are partitioned into ranges of the keys, which are sorted one by one. */
export async function spillingSort(input: Pipeline, plan: SortPlan, fanOut: number, open: Open): Promise<Pipeline> {
  const layouts = outputOf(plan.input).map((column) => input.layoutOf(column));
  if (keepsFewRows(input, plan, layouts)) return sort(input, plan, fanOut);
  const owner = { context: input.context, node: plan };
  const { columns, stable } = new KeyedInput(input, plan.input);
  const keys = plan.keys.map((key) => ({ ...key, expr: stable(key.expr) }));
  const spool = await Spool.of(input, columns);
  if (!spool.file) return sort(spool.drain(plan), plan, fanOut);

  async function* pieces(): AsyncGenerator<Piece, void> {
    for await (const range of inRanges(owner, spool, keys, (rows) => weightOf(rows, SORT_BYTES_PER_ROW)))
      yield sortedPiece(owner, plan.input, range, keys, open);
  }
  const sorted = concatenated(owner, pieces(), {
    columns: outputOf(plan),
    layouts: outputLayouts(plan, [spool]),
    maxRows: rowsIn(spool.pages),
    fanOut,
    spools: [spool],
  });
  return plan.top === undefined ? sorted : limit(sorted, plan, { limit: plan.top, offset: 0 }, fanOut);
}

export function sortedPiece(
  { node }: Owner,
  input: Plan,
  { inputs: [rows], isWhole }: Partition,
  keys: readonly SortKey[],
  open: Open,
): Piece {
  return {
    open: async (within) =>
      isWhole || keys.length === 0
        ? scanSpilled(within, node, rows!)
        : open(within, { kind: "sort", keys, input: standIn(within, input, rows!) }),
  };
}

/** Pieces in the order of the keys. One that `isWhole` is too large, and all its rows have the same keys. */
export function inRanges(
  owner: Owner,
  all: Spilled,
  keys: readonly SortKey[],
  weigh: (rows: Spilled) => number,
): AsyncGenerator<Partition, void> {
  const { context, node } = owner;
  const division: Division = {
    weigh: ([rows]) => weigh(rows!),
    async *divide([rows]) {
      // It holds the sample, and the buffers of the pipelines.
      const own = { context: context.forkPiece(node), node };
      const ranges = Math.ceil((RANGES_PER_PIECE * weigh(rows!)) / context.allowance(Share.piece));
      for await (const finer of repartitioned(own, [rows!], await byRange(own, rows!, keys, ranges)))
        yield finer.map((each, i) => ({ ...each, isWhole: hasOneKey(i) }));
      own.context.close();
    },
  };
  return fitted(context, [{ inputs: [all], isWhole: keys.length === 0 }], division);
}
