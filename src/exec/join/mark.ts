import { isComparison } from "../../expr/comparison.ts";
import { allOf, type ColumnRef, type Expr, literal, newColumn } from "../../expr/expr.ts";
import { present } from "../../storage/staged/datum.ts";
import { keyFinder, operandFinder, type Operands } from "../../plan/join-types.ts";
import type { JoinPlan } from "../../plan/plan.ts";
import { conditionOf, termsOf } from "../../plan/rewrite.ts";
import { anyOf, callOf } from "../../plan/subqueries/build.ts";
import { BOOLEAN } from "../../types/sql-type.ts";
import type { Pipeline } from "../pipeline/pipeline.ts";
import { type BuildSide, LINK_BYTES } from "./build-side.ts";
import { probe } from "./probe.ts";
import { visitRows } from "./row-passes.ts";
import { chainedBy } from "./table.ts";
import type { Partners } from "./walk.ts";

/** A test's rows are chained three times: by all keys, and for `markUnknown`. */
export const LINKS_OF_TEST = 3;

/** A column that says whether each row has a partner. */
export function hasPartner(pipeline: Pipeline, side: BuildSide, { vector, rows }: Partners): ColumnRef {
  const nullRow = pipeline.frame.address(side.nullRow);
  return pipeline.define(newColumn("found", BOOLEAN), {
    layout: { kind: "boolean", nullable: false },
    read: (row) => present(row.stage.b, row.item(vector, 4, rows).load("i32", 0, row.lanes).ne(row.stage.i32(nullRow))),
  });
}

/** The join that finds the pairs for which the test is TRUE. */
export function withTestAsCondition(plan: JoinPlan): Pick<JoinPlan, "keys" | "condition"> {
  const terms = termsOf(plan.test);
  const keys = terms.map(keyFinder(plan));
  return {
    keys: [...plan.keys, ...keys.flatMap((key) => key ?? [])],
    condition: conditionOf([...termsOf(plan.condition), ...terms.filter((_, i) => !keys[i])]),
  };
}

/** Undefined unless the test is made of comparisons between the inputs, and so is NULL only with a NULL operand. */
export function operandsOfTest(plan: JoinPlan): Operands[] | undefined {
  const terms = termsOf(plan.test);
  const operands = terms.filter(isComparison).flatMap((term) => operandFinder(plan)(term) ?? []);
  return operands.length === terms.length ? operands : undefined;
}

/**
 * Gives the mark of a join with a test, from a column that says whether the test was TRUE for some pair. If not, the
 * mark is NULL where the test is NULL for some pair. A row without a NULL operand need try only the right rows that have
 * one, and where no operand can be NULL there is nothing to do.
 */
export async function markUnknown(
  pipeline: Pipeline,
  side: BuildSide,
  found: Expr,
  gate: readonly Expr[],
): Promise<Expr> {
  const { plan } = side;
  const compared = operandsOfTest(plan);
  const condition = allOf([...termsOf(plan.condition), callOf("is_null", plan.test!)]);
  const unknown: Expr[] = [];
  const search = async (when: readonly Expr[], withNullIn: readonly Expr[] = []): Promise<void> => {
    const table = await chainedBy(side, plan.keys, { link: (1 + unknown.length) * LINK_BYTES, withNullIn });
    const undecided = allOf([callOf("not", anyOf([found, ...unknown])), ...gate, ...when]);
    const partners = await probe(pipeline, table, {
      name: "match_null",
      takes: "first",
      pads: true,
      condition,
      when: undecided,
    });
    unknown.push(hasPartner(pipeline, side, partners));
  };
  if (compared?.length === 1 && plan.keys.length === 0 && !plan.condition) {
    // Every row meets every stored row, so it is known beforehand what a search would find.
    const [{ left, right }] = compared as [Operands];
    if (await hasNull(side, right)) unknown.push(literal(true, BOOLEAN));
    else if (side.rowCount > 0 && pipeline.layoutOf(left).nullable) unknown.push(callOf("is_null", left));
  } else if (compared) {
    const anyNull = (operands: readonly Expr[]): Expr => anyOf(operands.map((operand) => callOf("is_null", operand)));
    const ours = compared.map(({ left }) => left).filter((left) => pipeline.layoutOf(left).nullable);
    const theirs = compared.map(({ right }) => right).filter((right) => side.layoutOf(right).nullable);
    if (theirs.length > 0) await search([], theirs);
    if (ours.length > 0) await search([anyNull(ours)]);
  } else await search([]);
  if (unknown.length === 0) return found;
  const [yes, maybe, no] = [true, null, false].map((truth) => literal(truth, BOOLEAN));
  return { kind: "case", args: [found, yes!, anyOf(unknown), maybe!, no!], type: BOOLEAN };
}

async function hasNull(side: BuildSide, expr: Expr): Promise<boolean> {
  if (!side.layoutOf(expr).nullable) return false;
  const nulls = await visitRows(side, {
    name: "count_nulls",
    fields: [expr],
    args: {},
    visit: ({ fields }) => fields[0]!.valid.not(),
  });
  return nulls.count > 0;
}
