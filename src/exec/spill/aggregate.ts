import { isHolistic } from "../../functions/aggregate/fold.ts";
import { type AggregatePlan, outputOf } from "../../plan/plan.ts";
import { rowsIn } from "../../storage/scan/morsel.ts";
import { aggregate } from "../aggregate/aggregate.ts";
import type { Open, Pipeline } from "../pipeline/pipeline.ts";
import { byHash } from "./partitioning.ts";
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
} from "./pieces.ts";
import { Spool } from "./spool.ts";

/** Each row may be a group, in a worker's table and again in the merged one, and each call may gather it. */
const GROUP_BYTES = 128;
const CALL_BYTES = 96;

/**
 * A holistic state cannot be written out, so the rows themselves are partitioned by their groups. Other aggregates
 * spill their states: see `SpillingTable`.
 */
export async function spillingAggregate(
  input: Pipeline,
  plan: AggregatePlan,
  fanOut: number,
  open: Open,
): Promise<Pipeline> {
  const gathers = plan.calls.some(({ fn }) => isHolistic(fn));
  if (!gathers || plan.groups.length === 0 || plan.method) return aggregate(input, plan, fanOut);
  const owner = { context: input.context, node: plan };
  const { columns, stable } = new KeyedInput(input, plan.input);
  const groups = plan.groups.map((group) => ({ ...group, expr: stable(group.expr) }));
  const keys = groups.map(({ expr }) => expr);
  const spool = await Spool.of(input, columns, { partitioning: byHash(input, keys, 0), isForced: true });

  async function* pieces(): AsyncGenerator<Piece, void> {
    const division = byHashing(
      owner,
      ([rows]) => 2 * weightOf(rows!, (GROUP_BYTES + CALL_BYTES * plan.calls.length) / 2),
      (pipeline, _, depth) => byHash(pipeline, keys, depth),
    );
    for await (const { inputs } of fitted(owner.context, partitionsOf([spool]), division))
      yield { open: (within) => open(within, { ...plan, groups, input: standIn(within, plan.input, inputs[0]!) }) };
  }
  return concatenated(owner, pieces(), {
    columns: outputOf(plan),
    layouts: outputLayouts(plan, []),
    maxRows: rowsIn(spool.pages),
    fanOut,
    spools: [spool],
  });
}
