import { applyCollations } from "./collations.ts";
import { outputOf, type Plan, type Query } from "./plan.ts";
import { mapInputs, type Rule } from "./rewrite.ts";
import { pushAggregateBelowJoin } from "./rules/eager-aggregation.ts";
import { dropEmptyInput, propagateEmptyInput } from "./rules/empty.ts";
import type { RuleName } from "./rules/explanations.ts";
import { groupByFields, readFieldsAtSource } from "./rules/fields.ts";
import { inferFiltersAcrossJoin, inferFiltersFromOr } from "./rules/inference.ts";
import { orderJoins } from "./rules/join-order.ts";
import {
  extractJoinKeys,
  pushConditionIntoSides,
  pushFilterIntoInnerJoin,
  pushFilterThroughJoin,
} from "./rules/joins.ts";
import { makeLeftJoinAnti, makeMarkJoinAnti, makeOuterJoinInner } from "./rules/outer-joins.ts";
import { streamRecursion } from "./rules/recursion.ts";
import { pushFilterIntoOuterRows } from "./rules/outer-rows.ts";
import { mergeConstantRows } from "./rules/constant-rows.ts";
import { pruneColumns } from "./rules/prune.ts";
import {
  mergeFilters,
  pushFilterIntoScan,
  pushFilterThroughAggregate,
  pushFilterThroughProject,
  pushFilterThroughSort,
  pushFilterThroughUnion,
} from "./rules/pushdown.ts";
import { shareRepeatedSubplans } from "./rules/repeats.ts";
import { inlineSharedTable, pushFiltersIntoSharedTable } from "./rules/shared-tables.ts";
import { dropDependentGroups, sortOnlyTheTop } from "./rules/sinks.ts";
import {
  dropIdleJoin,
  dropIdleProjection,
  dropSelfComparison,
  dropTrueFilter,
  simplifyExpressions,
} from "./rules/tidy.ts";
import { chooseListedItems, pushFilterThroughUnnest } from "./rules/unnest.ts";
import { groupWholePartitions, pushFilterThroughWindow, sortOnlyTheFirstRanks } from "./rules/windows.ts";
import { decorrelateSubqueries } from "./subqueries/decorrelate.ts";
import { clustersOf } from "./cluster.ts";

/** `before` and `after` are the part of the plan that the rule changed. */
export interface Step {
  readonly rule: RuleName;
  /** The whole plan when the rule's pass began. */
  readonly root: Plan;
  readonly before: Plan;
  readonly after: Plan;
}

type Observer = (step: Step) => void;
type Pass = (query: Query, observe: Observer | undefined) => Plan;

/** Walks the plan once from the top, trying each rule once, in order, at each node. So a pass always ends. */
function atEachNode(rules: { readonly [Name in RuleName]?: Rule }): Pass {
  const entries = Object.entries(rules) as [RuleName, Rule][];
  const visit = (node: Plan, root: Plan, observe: Observer | undefined): Plan => {
    let before = node;
    for (const [rule, apply] of entries) {
      const after = apply(before);
      if (!after) continue;
      observe?.({ rule, root, before, after });
      before = after;
    }
    return mapInputs(before, (input) => visit(input, root, observe));
  };
  return ({ plan }, observe) => visit(plan, plan, observe);
}

function onWholePlan(rule: RuleName, apply: (query: Query) => Plan): Pass {
  return (query, observe) => {
    const after = apply(query);
    if (after !== query.plan) observe?.({ rule, root: query.plan, before: query.plan, after });
    return after;
  };
}

/** Tries the rule at each node once its inputs are done, for what goes upwards. It is one step, however often it fires. */
function fromTheLeaves(rule: RuleName, apply: Rule): Pass {
  const visit = (node: Plan): Plan => {
    const before = mapInputs(node, visit);
    return apply(before) ?? before;
  };
  return onWholePlan(rule, ({ plan }) => visit(plan));
}

function inTurn(...passes: readonly Pass[]): Pass {
  return (query, observe) => passes.reduce((plan, pass) => pass({ ...query, plan }, observe), query.plan);
}

const PUSHDOWN = {
  dropTrueFilter,
  mergeFilters,
  dropSelfComparison,
  dropEmptyInput,
  makeOuterJoinInner,
  makeLeftJoinAnti,
  makeMarkJoinAnti,
  pushFilterIntoScan,
  pushFilterIntoOuterRows,
  pushFilterThroughProject,
  pushFilterThroughAggregate,
  pushFilterThroughSort,
  pushFilterThroughUnion,
  pushFilterThroughUnnest,
  pushFilterThroughWindow,
  pushFilterThroughJoin,
  pushFilterIntoInnerJoin,
};

/** What holds of a join's sides can be read off them only once the written filters have all gone down. */
const moveFilters = inTurn(
  atEachNode({ ...PUSHDOWN, inferFiltersFromOr, pushConditionIntoSides }),
  atEachNode({ ...PUSHDOWN, pushConditionIntoSides, inferFiltersAcrossJoin }),
  fromTheLeaves("propagateEmptyInput", propagateEmptyInput),
);

const pushDown = (plan: Plan): Plan => moveFilters({ plan, columns: outputOf(plan) }, undefined);

function onEachCluster(rule: RuleName, method: "gatherJoins" | "delegate"): Pass {
  return onWholePlan(rule, (query) => {
    const plan = clustersOf(query.plan).reduce((rest, cluster) => cluster[method](rest), query.plan);
    return plan === query.plan || method === "gatherJoins" ? plan : pruneColumns({ ...query, plan });
  });
}

const allRules = inTurn(
  atEachNode({ groupByFields }),
  atEachNode({ readFieldsAtSource }),
  atEachNode({ mergeConstantRows, dropIdleProjection, dropIdleJoin, simplifyExpressions }),
  moveFilters,
  atEachNode({ sortOnlyTheFirstRanks, groupWholePartitions }),
  fromTheLeaves("inlineSharedTable", inlineSharedTable(pushDown)),
  fromTheLeaves("pushFiltersIntoSharedTable", pushFiltersIntoSharedTable(pushDown)),
  onWholePlan("shareRepeatedSubplans", shareRepeatedSubplans),
  onEachCluster("gatherRemoteJoins", "gatherJoins"),
  onWholePlan("orderJoins", orderJoins),
  atEachNode({ extractJoinKeys, sortOnlyTheTop, dropDependentGroups, chooseListedItems, streamRecursion }),
  atEachNode({ pushAggregateBelowJoin }),
  onWholePlan("pruneColumns", pruneColumns),
  onEachCluster("runOnTrino", "delegate"),
);

/** A join needs its keys, and a scan must leave alone the columns that nothing reads, as they may be unreadable. */
const neededRules = inTurn(atEachNode({ extractJoinKeys }), onWholePlan("pruneColumns", pruneColumns));

const normalise = inTurn(
  fromTheLeaves("applyCollations", applyCollations),
  onWholePlan("decorrelateSubqueries", decorrelateSubqueries),
);

/** A bound query in the form in which a materialised view is matched. */
export function normalised(query: Query): Query {
  return { ...query, plan: normalise(query, undefined) };
}

/** The plan of the result yields exactly the query's columns, in order. */
export function optimise(query: Query, observe?: Observer, isOn = true, substitute?: (plan: Plan) => Plan): Query {
  const useViews = onWholePlan("readMaterialisedViews", ({ plan }) => substitute?.(plan) ?? plan);
  return { ...query, plan: inTurn(normalise, useViews, isOn ? allRules : neededRules)(query, observe) };
}
