import { type ColumnRef, isVolatile, newColumn, substitute } from "../../expr/expr.ts";
import { memoised } from "../../types/collections.ts";
import { callKey, Fingerprints, sourceOf } from "../fingerprint.ts";
import { isReorderable } from "../join-order/region.ts";
import {
  type AggregateCall,
  type AggregatePlan,
  inputsOf,
  isRowByRow,
  outputOf,
  type Plan,
  type SharedTable,
} from "../plan.ts";
import { exprsOf, mapInputs, nodesOf } from "../rewrite.ts";
import { type QueryRule, queryRule } from "../rule.ts";
import { readShared } from "../shared.ts";
import { copyQuery } from "../subqueries/copy.ts";
import { workOf, workOfSharing } from "../work.ts";

/** Each takes a walk of the whole plan. */
const MAX_SHARED = 16;

/** Those that save the most go first. */
export const shareRepeatedSubplans: QueryRule = queryRule(
  "Computes a part of the plan that occurs several times only once.",
  (query) => {
    let { plan } = query;
    const sources = nodesOf(plan).flatMap((node): unknown[] =>
      node.kind === "scan" ? [sourceOf(node)] : node.kind === "shared" ? [node.table] : [],
    );
    if (new Set(sources).size === sources.length) return plan;
    const fingerprints = new Fingerprints();
    for (let count = 1; count <= MAX_SHARED; count++) {
      const repeats = repeatsIn(plan, fingerprints).map((copies) => ({ copies, saving: savingOf(copies) }));
      const [best] = repeats.sort((a, b) => b.saving - a.saving);
      if (!best || best.saving <= 0) break;
      plan = withShared(plan, best.copies, { name: `repeated_${count}` });
    }
    return plan;
  },
);

function savingOf(copies: readonly Plan[]): number {
  return copies.length * workOf(copies[0]!) - workOfSharing(copies[0]!, copies.length);
}

const withoutCalls = memoised((plan: AggregatePlan): Plan => ({ ...plan, calls: [] }));

/**
 * Aggregates are alike whatever their calls. Part of a tree of joins is no candidate, as sharing it would fix their order,
 * and nor is what a limit may cut short.
 */
function repeatsIn(root: Plan, fingerprints: Fingerprints): Plan[][] {
  const candidates: Plan[] = [];
  const visit = (plan: Plan, isCutShort: boolean): void => {
    for (const input of plan.kind === "recursive" ? [] : inputsOf(plan)) {
      const isAttached = plan.kind === "join" && plan.type !== "inner" && input === plan.right;
      const isWhole = isAttached || !isReorderable(input) || !isReorderable(plan);
      const isLimited = plan.kind === "limit" || (isCutShort && (isRowByRow(plan) || plan.kind === "union"));
      if (isGrouping(input) || (isWhole && !isLimited && inputsOf(input).length > 0)) candidates.push(input);
      visit(input, isLimited);
    }
  };
  visit(root, false);
  // Most candidates differ in their outline, which is far quicker to find than a fingerprint.
  return repeated(candidates, outlineOf).flatMap((similar) =>
    repeated(similar, (plan) => fingerprints.of(isGrouping(plan) ? withoutCalls(plan as AggregatePlan) : plan)),
  );
}

function isGrouping(plan: Plan): boolean {
  return plan.kind === "aggregate" && !exprsOf(plan).some(isVolatile);
}

/** A sum that is equal for equal plans. */
const outlineOf: (plan: Plan) => number = memoised((plan: Plan): number =>
  inputsOf(plan).reduce(
    (sum, input) => sum + outlineOf(input),
    plan.kind === "scan" ? plan.relation.rowCount : plan.kind.length,
  ),
);

function repeated(plans: readonly Plan[], keyOf: (plan: Plan) => number): Plan[][] {
  const alike = new Map<number, Plan[]>();
  for (const plan of plans) if (!alike.get(keyOf(plan))?.push(plan)) alike.set(keyOf(plan), [plan]);
  return [...alike.values()].filter(({ length }) => length > 1);
}

/** One plan for all the copies, and for each copy the columns of it that are that copy's. */
function merged(copies: readonly Plan[]): { plan: Plan; columns: (readonly ColumnRef[])[] } {
  const { plan } = copyQuery({ plan: copies[0]!, columns: [] });
  if (plan.kind !== "aggregate") return { plan, columns: copies.map(() => outputOf(plan)) };
  const inputColumns = outputOf(plan.input);
  const calls = new Map<string, AggregateCall>();
  const columns = (copies as AggregatePlan[]).map((copy) => {
    const renaming = new Map(outputOf(copy.input).map(({ id }, i) => [id, inputColumns[i]!]));
    const results = copy.calls.map(({ column, ...call }) => {
      const args = call.args.map((arg) => substitute(arg, renaming));
      const key = callKey({ ...call, args });
      if (!calls.has(key)) calls.set(key, { ...call, args, column: newColumn(column.name, column.type) });
      return calls.get(key)!.column;
    });
    return [...plan.groups.map(({ column }) => column), ...results];
  });
  return { plan: { ...plan, calls: [...calls.values()] }, columns };
}

/** The `with` goes above all the readers, and above the joins that they are among. */
function withShared(root: Plan, copies: readonly Plan[], table: SharedTable): Plan {
  const definition = merged(copies);
  const remaining = new Set(copies);
  let isPlaced = false;
  const visit = (plan: Plan, mayDefine: boolean): Plan => {
    if (remaining.delete(plan)) {
      const columns = definition.columns[copies.indexOf(plan)]!;
      return readShared(table, { plan: definition.plan, columns }, plan.span, outputOf(plan)).plan;
    }
    const holdsFirst = remaining.size === copies.length;
    const input = mapInputs(plan, (each) => visit(each, !isRowByRow(plan)));
    if (isPlaced || !mayDefine || !holdsFirst || remaining.size > 0) return input;
    isPlaced = true;
    return { kind: "with", table, definition: definition.plan, input, span: copies[0]!.span };
  };
  return visit(root, true);
}
