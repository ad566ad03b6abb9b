import type { AggregatePlan } from "../../plan/plan.ts";
import type { Pipeline } from "../pipeline/pipeline.ts";
import { materialise, prepareInput } from "../pipeline/prepare.ts";
import { runPipeline } from "../pipeline/run.ts";
import { Calls } from "./calls.ts";
import { directKey, steppedKey } from "./keys.ts";
import { Grouping } from "./grouping.ts";

export async function aggregate(input: Pipeline, plan: AggregatePlan, fanOut: number): Promise<Pipeline> {
  const groups = plan.groups.map((group) => (plan.method === "direct" ? directKey : steppedKey)(input, group));
  const readsKeysTwice = plan.calls.some(({ fn, distinct }) => distinct || fn.ofTallies);
  const keys = groups.map(({ expr }) => (readsKeysTwice ? materialise : prepareInput)(input, expr));
  const grouping = Grouping.ofRows(input, plan, keys, new Calls(input, plan.calls));
  await runPipeline(input, "aggregate");
  const { output } = await grouping.scan(
    groups.map(({ column }) => column),
    fanOut,
  );
  for (const { restore } of groups) if (restore) output.define(restore.column, { expr: restore.expr });
  return output;
}
