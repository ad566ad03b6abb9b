import { type Expr, newColumn } from "../../expr/expr.ts";
import { Exact } from "../../jit/exact.ts";
import type { Value } from "../../jit/value.ts";
import type { SortKey } from "../../plan/plan.ts";
import { present } from "../../storage/staged/datum.ts";
import { hashOf } from "../../storage/staged/hash.ts";
import { decodedLayout, lastingLayout, unbasedLayout } from "../../storage/layout.ts";
import { rowsIn } from "../../storage/scan/morsel.ts";
import { sortsBefore } from "../../storage/staged/order.ts";
import { INTEGER } from "../../types/sql-type.ts";
import { primitiveName } from "../pipeline/names.ts";
import type { Pipeline } from "../pipeline/pipeline.ts";
import { computeVector, materialise } from "../pipeline/prepare.ts";
import type { Row } from "../pipeline/row.ts";
import { select } from "../pipeline/select.ts";
import { arrayAt, type Owner } from "../pipeline/slices.ts";
import { positionsOf } from "../aggregate/positions.ts";
import { fieldsOf } from "../sort/compare-rows.ts";
import { Entry } from "../sort/entries.ts";
import { sortRows } from "../sort/sort-rows.ts";
import { collectRows } from "../sort/sort.ts";
import { type Partitioning, scanSpilled, type Spilled } from "./spool.ts";

const HASH_BITS = 6;
/** After the partitions that hashes choose. */
export const UNMATCHABLE = 2 ** HASH_BITS;
/** With the ranges between them, their partitions are numbered in a byte. */
const MAX_SPLITTERS = 127;
const SAMPLES_PER_RANGE = 32;

function partitionColumn(pipeline: Pipeline, name: string, count: number, of: (row: Row) => Value): Partitioning {
  const layout = unbasedLayout({ min: 0n, max: BigInt(count - 1) }, false);
  const column = newColumn("partition", INTEGER);
  const compute = (row: Row): Exact => {
    row.stage.b.requireScalar(row.lanes, "a row's partition");
    return Exact.of(of(row), layout.range);
  };
  computeVector(pipeline, column, name, undefined, (row) => present(row.stage.b, compute(row)), layout);
  return { column, count };
}

/**
 * Each `depth` has a hash of its own, which is not the one that tables use. A row goes to `UNMATCHABLE` if one of the keys
 * that are `strict` is NULL.
 */
export function byHash(
  pipeline: Pipeline,
  keyExprs: readonly Expr[],
  depth: number,
  strict: readonly boolean[] = [],
): Partitioning {
  const keys = keyExprs.map((key) => materialise(pipeline, key));
  const seed = pipeline.frame.argument(depth);
  return partitionColumn(pipeline, primitiveName("partition_hash", keys), UNMATCHABLE + 1, (row) => {
    const { b } = row.stage;
    const data = keys.map((key) => row.datum(key));
    const hash = hashOf([...data, present(b, Exact.of(row.stage.i32(seed)))]);
    const canMatch = data.reduce((all, { valid }, i) => (strict[i] ? all.and(valid) : all), b.bool(true));
    return b.select(canMatch, hash.shr(64 - HASH_BITS).to("i32"), UNMATCHABLE);
  });
}

/**
 * Chooses splitters from a sample of the rows, for about `ranges` ranges of one size. The partitions are in the keys'
 * order, and each odd one has the rows that equal a splitter: however many those are, they need no sorting.
 */
export async function byRange(
  { context, node }: Owner,
  rows: Spilled,
  keys: readonly SortKey[],
  ranges: number,
): Promise<(pipeline: Pipeline) => Partitioning> {
  const wanted = Math.min(MAX_SPLITTERS, ranges);
  const order = keys.map((key, field) => ({ ...key, field }));
  const sampling = scanSpilled(context, node, rows);
  keepShare(sampling, (SAMPLES_PER_RANGE * wanted) / rowsIn(rows.pages));
  const exprs = keys.map(({ expr }) => materialise(sampling, expr));
  const layouts = exprs.map((expr) => lastingLayout(decodedLayout(sampling.layoutOf(expr))));
  const { format, parts } = await collectRows(sampling, exprs, layouts, order);
  const sorted = await sortRows(context, node, format, order, parts);

  const count = Math.min(wanted, rowsIn(parts));
  const splitters = context.allocateZeroed(4 * count);
  for (let i = 0; i < count; i++) {
    const entry = sorted + Math.floor(((i + 1) * rowsIn(parts)) / (count + 1)) * Entry.bytes;
    context.heap.setWord(splitters + 4 * i, context.heap.word(entry + Entry.row));
  }

  return (pipeline) => {
    const own = keys.map(({ expr }) => materialise(pipeline, expr));
    const countSlot = pipeline.frame.argument(count);
    return partitionColumn(pipeline, primitiveName("partition_range", own), 2 * MAX_SPLITTERS + 1, (row) => {
      const { stage } = row;
      const { b } = stage;
      const data = own.map((key) => row.datum(key));
      const ours = (field: number): (typeof data)[number] => data[field]!;
      const splitter = (at: Value): typeof ours => fieldsOf(stage, format, arrayAt(stage, splitters).gather("ptr", at));
      const [low, high] = [b.variable(b.i32(0)), b.variable(stage.i32(countSlot))];
      b.while(
        () => low.get().lt(high.get()),
        () => {
          const middle = low.get().add(high.get()).shr(1);
          const isPast = sortsBefore(b, order, splitter(middle), ours);
          low.set(b.select(isPast, middle.add(1), low.get()));
          high.set(b.select(isPast, high.get(), middle));
        },
      );
      const isEqual = b.variable(b.bool(false));
      b.if(low.get().lt(stage.i32(countSlot)), () =>
        isEqual.set(sortsBefore(b, order, ours, splitter(low.get())).not()),
      );
      return low.get().shl(1).add(isEqual.get().to("i32"));
    });
  };
}

export function hasOneKey(rangePartition: number): boolean {
  return rangePartition % 2 === 1;
}

/** By a hash of the rows' positions, which no pattern in the data can follow. */
function keepShare(pipeline: Pipeline, share: number): void {
  const position = positionsOf(pipeline);
  const bound = pipeline.frame.argument(Math.min(1, share) * (2 ** 32 - 1));
  select(pipeline, "select_sample", undefined, (row) => {
    const { stage } = row;
    return {
      passes: hashOf([row.datum(position)])
        .shr(32)
        .to("u32")
        .le(stage.i32(bound).to("u32")),
    };
  });
}
