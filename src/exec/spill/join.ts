import { isVolatile } from "../../expr/expr.ts";
import { isPadded, keepsUnmatched, takesEveryMatch } from "../../plan/join-types.ts";
import { type JoinKey, type JoinPlan, notesMatches, outputOf } from "../../plan/plan.ts";
import { outputIds } from "../../plan/rewrite.ts";
import { rowsIn, sliceParts } from "../../storage/scan/morsel.ts";
import { batchByWeight } from "../../types/collections.ts";
import { join, type OpenInput } from "../join/join.ts";
import { withTestAsCondition } from "../join/mark.ts";
import { MAX_ROWS, type Open, type Pipeline } from "../pipeline/pipeline.ts";
import { byHash, UNMATCHABLE } from "./partitioning.ts";
import {
  byHashing,
  concatenated,
  fitted,
  KeyedInput,
  outputLayouts,
  partitionsOf,
  type Piece,
  standIn,
  weightOf,
  withPages,
} from "./pieces.ts";
import { Share } from "./shares.ts";
import { type Partitioning, type Spilled, Spool } from "./spool.ts";

/** For a row's links, keys and share of the directory, or of a sorted index. */
const TABLE_BYTES_PER_ROW = 48;

/** If the right rows are too many for a table, both inputs are partitioned by the keys, and joined a piece at a time. */
export async function spillingJoin(plan: JoinPlan, input: OpenInput, open: Open, fanOut: number): Promise<Pipeline> {
  const written = partitionKeys(plan);
  const strict = written.map(({ nullsEqual }) => !nullsEqual);
  const keys: Record<"left" | "right", JoinKey["left"][]> = { left: [], right: [] };
  const partitioning = (pipeline: Pipeline, side: "left" | "right", depth = 0): Partitioning =>
    byHash(pipeline, keys[side], depth, strict);
  const spool = async (side: "left" | "right"): Promise<Spool> => {
    const { pipeline, columns, stable } = new KeyedInput(await input(plan[side]), plan[side]);
    keys[side] = written.map((key) => stable(key[side]));
    return Spool.of(pipeline, columns, { partitioning: partitioning(pipeline, side), isForced: side === "left" });
  };

  const right = await spool("right");
  const { context } = right;
  if (!right.file)
    return join(plan, async (child, own) => (child === plan.right ? right.drain(plan) : input(child, own)), fanOut);
  const spools = [await spool("left"), right];
  const stableKeys = plan.keys.map((key, i) => ({ ...key, left: keys.left[i]!, right: keys.right[i]! }));
  const partitions = partitionsOf(spools).map((each) => ({ ...each, isWhole: written.length === 0 }));
  const [unmatchableLeft, unmatchableRight] = partitions.splice(UNMATCHABLE)[0]!.inputs as [Spilled, Spilled];
  // IN is NULL for a row without a match if the other side has a NULL, and for a NULL if the other side has any row.
  const witnesses = plan.test ? [unmatchableRight, right].flatMap(({ pages }) => sliceParts(pages, 0, 1)) : [];

  function* joining(left: Spilled, rows: Spilled): Generator<Piece> {
    if (left.pages.length === 0 && !keepsUnmatched(plan, "right")) return;
    yield {
      open: (within) =>
        open(within, {
          ...plan,
          keys: stableKeys,
          left: standIn(within, plan.left, left),
          right: standIn(within, plan.right, withPages(rows, rows.pages, witnesses)),
        }),
    };
  }
  function* inBlocks(left: Spilled, rows: Spilled): Generator<Piece> {
    const weigh = (page: Spilled["pages"][number]): number => weightOf(withPages(rows, [page]), TABLE_BYTES_PER_ROW);
    for (const pages of batchByWeight(rows.pages, weigh, context.allowance(Share.piece)))
      yield* joining(left, withPages(rows, pages));
  }
  async function* pieces(): AsyncGenerator<Piece, void> {
    const division = byHashing(
      { context, node: plan },
      (inputs) => weightOf(inputs[1]!, TABLE_BYTES_PER_ROW),
      (pipeline, side, depth) => partitioning(pipeline, side ? "right" : "left", depth),
    );
    // Where no left row's result depends on all its matches, the right rows of one key can be taken a block at a time.
    const allowsBlocks = plan.type === "inner" || (notesMatches(plan) && plan.type !== "full");
    for await (const { inputs, isWhole } of fitted(context, partitions, division))
      yield* (isWhole && allowsBlocks ? inBlocks : joining)(inputs[0]!, inputs[1]!);
    yield* joining(unmatchableLeft, withPages(right));
    yield* inBlocks(withPages(unmatchableLeft), unmatchableRight);
  }

  const columns = outputOf(plan);
  const layouts = outputLayouts(plan, spools).map((layout, i) => {
    const side = outputIds(plan.left).has(columns[i]!.id) ? "left" : "right";
    return isPadded(plan, side) ? { ...layout, nullable: true } : layout;
  });
  const [leftRows, rightRows] = spools.map(({ pages }) => rowsIn(pages)) as [number, number];
  const maxRows = Math.min(MAX_ROWS, leftRows + rightRows + (takesEveryMatch(plan) ? leftRows * rightRows : 0));
  return concatenated({ context, node: plan }, pieces(), { columns, layouts, maxRows, fanOut, spools });
}

/** A test that is NULL for a pair is not a key, unless it is the one comparison of a plain IN. */
function partitionKeys(plan: JoinPlan): readonly JoinKey[] {
  const { keys, condition } = withTestAsCondition(plan);
  const isPlainIn = plan.test && keys.length === 1 && !condition && !isVolatile(plan.test);
  return isPlainIn ? keys : plan.keys;
}
