import { applyCollations } from "./collations.ts";
import { atEachNode, fromTheLeaves, inTurn, type Observer, onWholePlan } from "./passes.ts";
import { outputOf, type Plan, type Query } from "./plan.ts";
import { queryRule } from "./rule.ts";
import { pushAggregateBelowJoin } from "./rules/eager-aggregation.ts";
import { dropEmptyInput, propagateEmptyInput } from "./rules/empty.ts";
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
import { countStoredRows, mergeConstantRows } from "./rules/constant-rows.ts";
import { skipUnreadParts } from "./rules/parts.ts";
import { pruneColumns } from "./rules/prune.ts";
import {
  mergeFilters,
  pushFilterIntoScan,
  pushFilterThroughAggregate,
  pushFilterThroughProject,
  pushFilterThroughSort,
  pushFilterThroughUnion,
} from "./rules/pushdown.ts";
import { gatherRemoteJoins, runOnTrino } from "./rules/remote.ts";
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
  fromTheLeaves({ propagateEmptyInput }),
);

const pushDown = (plan: Plan): Plan => moveFilters({ plan, columns: outputOf(plan) }, undefined);

const allRules = inTurn(
  atEachNode({ groupByFields }),
  atEachNode({ readFieldsAtSource }),
  atEachNode({ mergeConstantRows, dropIdleProjection, dropIdleJoin, simplifyExpressions }),
  moveFilters,
  atEachNode({ sortOnlyTheFirstRanks, groupWholePartitions }),
  fromTheLeaves({ inlineSharedTable: inlineSharedTable(pushDown) }),
  fromTheLeaves({ pushFiltersIntoSharedTable: pushFiltersIntoSharedTable(pushDown) }),
  onWholePlan({ shareRepeatedSubplans, gatherRemoteJoins, orderJoins }),
  atEachNode({ extractJoinKeys, sortOnlyTheTop, dropDependentGroups, chooseListedItems, streamRecursion }),
  atEachNode({ countStoredRows, pushAggregateBelowJoin }),
  onWholePlan({ pruneColumns, skipUnreadParts, runOnTrino }),
);

/** A join needs its keys, and a scan must leave alone the columns that nothing reads, as they may be unreadable. */
const neededRules = inTurn(atEachNode({ extractJoinKeys }), onWholePlan({ pruneColumns }));

const normalise = inTurn(fromTheLeaves({ applyCollations }), onWholePlan({ decorrelateSubqueries }));

/** A bound query in the form in which a materialised view is matched. */
export function normalised(query: Query): Query {
  return { ...query, plan: normalise(query, undefined) };
}

/** The plan of the result yields exactly the query's columns, in order. */
export function optimise(query: Query, observe?: Observer, isOn = true, substitute?: (plan: Plan) => Plan): Query {
  const readMaterialisedViews = queryRule(
    "Reads a materialised view in the place of the work that it has already done, as its sources have not changed.",
    ({ plan }) => substitute?.(plan) ?? plan,
  );
  const useViews = onWholePlan({ readMaterialisedViews });
  return { ...query, plan: inTurn(normalise, useViews, isOn ? allRules : neededRules)(query, observe) };
}
