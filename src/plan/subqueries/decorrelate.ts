import { allOf, type ColumnRef, type Expr, isVolatile, literal, newColumn, substitute } from "../../expr/expr.ts";
import { BOOLEAN } from "../../types/sql-type.ts";
import {
  type JoinPlan,
  outputOf,
  type Plan,
  type ProjectPlan,
  type Query,
  shownInputs,
  type WithPlan,
} from "../plan.ts";
import { conditionOf, definitionsOf, filtered, mapExprs, mapInputs, outputIds, passOn, termsOf } from "../rewrite.ts";
import { type QueryRule, queryRule } from "../rule.ts";
import { inlineOnlyRead, readShared } from "../shared.ts";
import { numberRows } from "../window.ts";
import { extended, isUnit, withEmptyGroups } from "./build.ts";
import { callsVolatile, correlationOf, isCorrelated } from "./correlation.ts";
import { Domain, type Keyed, matching } from "./domain.ts";

/**
 * It works from the outermost inwards, as in Neumann's "Improving Unnesting of Complex Queries", so the domain of an
 * inner subquery has only the combinations of outer values that occur.
 */
export const decorrelateSubqueries: QueryRule = queryRule(
  "Turns each subquery that reads outer columns into a join, so that it runs once for all outer rows.",
  ({ plan }) => decorrelate(plan),
);

function decorrelate(plan: Plan): Plan {
  if (plan.kind !== "join" || !plan.isDependent) return mapInputs(plan, decorrelate);
  return flatten({ ...plan, left: decorrelate(plan.left), isDependent: false });
}

/** Most subqueries need no domain: what depends on the outer rows is at their top, and can be done by the join or after it. */
function flatten(join: JoinPlan): Plan {
  const { type, left, right, condition } = join;
  const terms = termsOf(condition);
  if (type === "inner" && isUnit(right)) return filtered(left, terms);
  if (!isCorrelated(right, left)) return { ...join, right: decorrelate(right) };
  if (right.kind === "filter")
    return flatten({ ...join, right: right.input, condition: allOf([right.predicate, ...terms]) });
  if (right.kind === "sort") return flatten({ ...join, right: right.input });
  if (right.kind === "with" && !isCorrelated(right.definition, left))
    return { ...right, definition: decorrelate(right.definition), input: flatten({ ...join, right: right.input }) };
  if (type !== "inner") return (right.kind === "project" && projectAfter(join, right)) || throughDomain(join);

  const pairs = { ...join, condition: undefined };
  if (right.kind === "project") {
    const bindings = [...outputOf(left).map(passOn), ...right.bindings];
    return filtered({ ...right, input: flatten({ ...pairs, right: right.input }), bindings }, terms);
  }
  if (right.kind === "unnest") return filtered({ ...right, input: flatten({ ...pairs, right: right.input }) }, terms);
  if (right.kind !== "aggregate" || right.groups.length > 0) return throughDomain(join);
  const joined = withEmptyGroups(right, left, (aggregate) =>
    throughDomain({ ...pairs, type: "left", right: aggregate }, (domain) => domain.grouped(aggregate)),
  );
  return filtered(joined, terms);
}

/** For a join that is not inner, if only the projection and the filters beneath it depend on the outer rows. */
function projectAfter(join: JoinPlan, { input, bindings, span }: ProjectPlan): Plan | undefined {
  let [rows, terms]: [Plan, Expr[]] = [input, []];
  while (rows.kind === "filter") [rows, terms] = [rows.input, [...termsOf(rows.predicate), ...terms]];
  if (isCorrelated(rows, join.left) || bindings.some(({ expr }) => isVolatile(expr))) return undefined;
  const definitions = definitionsOf(bindings);
  const inlined = mapExprs(join, (expr) => substitute(expr, definitions)) as JoinPlan;
  const condition = conditionOf([...terms, ...termsOf(inlined.condition)]);
  const joined = { ...inlined, right: decorrelate(rows), condition };
  if (shownInputs(join).length === 1) return joined;

  const found = newColumn("found", BOOLEAN);
  const ifFound = (expr: Expr): Expr =>
    expr.kind === "column" && outputIds(rows).has(expr.id)
      ? expr
      : { kind: "case", args: [found, expr, literal(null, expr.type)], type: expr.type, span: expr.span };
  return {
    kind: "project",
    input: { ...joined, right: extended(joined.right, [{ column: found, expr: literal(true, BOOLEAN) }], span) },
    bindings: [
      ...[...outputOf(join.left), ...(join.mark ? [join.mark] : [])].map(passOn),
      ...bindings.map(({ column, expr }) => ({ column, expr: ifFound(expr) })),
    ],
    span,
  };
}

/** The outer rows are computed once, and read both for their domain and for the join with what it gives. */
function throughDomain(join: JoinPlan, push = (domain: Domain): Keyed => domain.push(join.right)): Plan {
  const { right, span } = join;
  // A volatile subquery runs once a row, so no two rows may have the same value.
  const numbered = callsVolatile(right) ? numberRows(join.left, [], [], span) : undefined;
  const outer = numbered?.plan ?? join.left;
  const columns = [...correlationOf(right, outer), ...(numbered ? [numbered.number] : [])];

  // Each of many subqueries would otherwise keep the outer rows again, with the results of all before it.
  const earlier = numbered ? undefined : keptRowsIn(outer, columns);
  const { table, definition } = earlier ?? { table: { name: "outer rows" }, definition: outer };
  const source = readShared(table, { plan: definition, columns }, span);
  const groups = source.columns.map((expr) => ({ column: newColumn(expr.name, expr.type), expr }));
  const distinct: Plan = { kind: "aggregate", input: source.plan, groups, calls: [], span };
  const domainTable = { name: "domain" };
  const readDomain = (): Query => readShared(domainTable, { plan: distinct, columns: outputOf(distinct) }, span);
  const keyed = push(new Domain(right, columns, readDomain, span));

  const left =
    earlier?.input ?? readShared(table, { plan: outer, columns: outputOf(outer) }, span, outputOf(outer)).plan;
  const condition = conditionOf([...matching({ keys: columns, isStrict: false }, keyed), ...termsOf(join.condition)]);
  const withDomain = sharing({ table: domainTable, definition: distinct, input: decorrelate(keyed.plan), span });
  const input = { ...join, left, right: withDomain, condition };
  if (earlier) return { ...earlier, input };
  return sharing({ table, definition, input, isOuterRows: true, isDemanded: numbered !== undefined, span });
}

/** The same plan with the `with` of an earlier subquery's outer rows at its top, if they have `columns` and none is dropped. */
function keptRowsIn(plan: Plan, columns: readonly ColumnRef[]): WithPlan | undefined {
  if (plan.kind === "with") {
    const fits = plan.isOuterRows && !plan.isDemanded && columns.every(({ id }) => outputIds(plan.definition).has(id));
    return fits && keepsEveryRow(plan.input) ? plan : undefined;
  }
  const beneath = extendedInput(plan);
  const kept = beneath && keptRowsIn(beneath, columns);
  return kept && { ...kept, input: mapInputs(plan, (input) => (input === beneath ? kept.input : input)) };
}

function keepsEveryRow(plan: Plan): boolean {
  const beneath = extendedInput(plan);
  return beneath ? keepsEveryRow(beneath) : plan.kind === "shared";
}

/** The input to whose rows the node only adds columns. */
function extendedInput(plan: Plan): Plan | undefined {
  if (plan.kind === "project") return plan.input;
  return plan.kind === "join" && ["left", "single", "mark"].includes(plan.type) ? plan.left : undefined;
}

function sharing(parts: Omit<WithPlan, "kind">): Plan {
  const plan: WithPlan = { kind: "with", ...parts };
  return inlineOnlyRead(plan) ?? plan;
}
