import { allOf, type Expr, substitute } from "../../expr/expr.ts";
import { inputsOf, outputOf, type Plan, type SharedPlan, type SharedTable, type WithPlan } from "../plan.ts";
import { isHarmless, termsByColumn } from "../predicates.ts";
import { definitionsOf, filtered, mapInputs, nodesOf, termsOf } from "../rewrite.ts";
import { type Rule, rule } from "../rule.ts";
import { copyFor, isReadInEachRound } from "../shared.ts";
import { simplify } from "../simplify.ts";
import { anyOf } from "../subqueries/build.ts";
import { isRepeatable } from "../subqueries/copy.ts";
import { workOf, workOfSharing } from "../work.ts";

/** Tables that each read the one before twice would otherwise double the plan at each. */
const MAX_NODES_COPIED = 500;

/** Runs the rules that move filters on a part of the plan. */
type PushDown = (plan: Plan) => Plan;

/** A reader, and the filter directly above it if there is one. */
interface Reading {
  readonly node: Plan;
  readonly reader: SharedPlan;
  readonly predicate?: Expr;
}

/** Gives each reader a copy of the definition, where the copies, each under its reader's filter, are less work than one. */
export function inlineSharedTable(pushDown: PushDown): Rule {
  return rule("Gives each reader of a WITH query a copy of it, as that is less work than keeping its rows.", (plan) => {
    if (plan.kind !== "with" || plan.isDemanded || isReadInEachRound(plan.table, plan.input)) return undefined;
    const { definition } = plan;
    const readings = readingsOf(plan.table, plan.input);
    if (readings.length === 0) return plan.input;
    const isOnly = readings.length === 1;
    if (!isOnly && !mayBeWorthCopying(definition, readings)) return undefined;
    const copies = new Map(
      readings.map(({ node, reader, predicate }) => [
        node,
        pushDown(filtered(copyFor(reader, definition), termsOf(predicate))),
      ]),
    );
    const work = [...copies.values()].reduce((sum, copy) => sum + workOf(copy), 0);
    if (!isOnly && work > workOfSharing(narrowed(plan, pushDown), readings.length)) return undefined;
    const replace = (node: Plan): Plan => copies.get(node) ?? mapInputs(node, replace);
    return replace(plan.input);
  });
}

/** A row that no reader's filter passes need not be computed. The readers keep their filters. */
export function pushFiltersIntoSharedTable(pushDown: PushDown): Rule {
  return rule("Leaves out of a WITH query the rows that none of its readers wants.", (plan) => {
    if (plan.kind !== "with") return undefined;
    const definition = narrowed(plan, pushDown);
    return definition === plan.definition ? undefined : { ...plan, definition };
  });
}

/** Without a filter to push into them, the work of the copies is known before they are made. */
function mayBeWorthCopying(definition: Plan, readings: readonly Reading[]): boolean {
  const { length } = readings;
  const mayBeLess =
    readings.some(({ predicate }) => predicate) || length * workOf(definition) <= workOfSharing(definition, length);
  return mayBeLess && nodesOf(definition).length * length <= MAX_NODES_COPIED && isRepeatable(definition);
}

function readingsOf(table: SharedTable, node: Plan, found: Reading[] = []): Reading[] {
  const reader = node.kind === "filter" ? node.input : node;
  if (reader.kind !== "shared") for (const input of inputsOf(node)) readingsOf(table, input, found);
  else if (reader.table === table)
    found.push({ node, reader, ...(node.kind === "filter" && { predicate: node.predicate }) });
  return found;
}

/** There is an OR for each column, as terms of one column can be pushed further than one OR of them all. */
function narrowed({ table, definition, input }: WithPlan, pushDown: PushDown): Plan {
  const wanted = readingsOf(table, input).map(({ reader, predicate }) =>
    predicate ? termsByColumn(substitute(predicate, definitionsOf(reader.bindings))) : undefined,
  );
  const terms = outputOf(definition).flatMap(({ id }) => {
    const branches = wanted.map((byColumn) => byColumn?.get(id)?.filter((term) => isHarmless(term)) ?? []);
    if (branches.length === 0 || branches.some(({ length }) => length === 0)) return [];
    return termsOf(simplify(anyOf(branches.map(allOf))));
  });
  return terms.length > 0 ? pushDown(filtered(definition, terms)) : definition;
}
