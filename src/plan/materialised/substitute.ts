import { argsOf, type Expr, exprKey, isVolatile, mapArgs, substitute } from "../../expr/expr.ts";
import { type Block, blockOf } from "../block.ts";
import type { Fingerprints } from "../fingerprint.ts";
import { type AggregatePlan, type Binding, type Plan, type ProjectPlan, type Query } from "../plan.ts";
import { isEqualOnlyToItself } from "../predicates.ts";
import { exprsOf, filtered, mapExprs, mapInputs } from "../rewrite.ts";
import { readersOf } from "../shared.ts";
import { implies, pairLeaves, unifier } from "./match.ts";
import { rolledUp, type StoredCall } from "./roll-up.ts";

/** A materialised view whose rows are what its definition would give now. */
export interface FreshView {
  readonly definition: Query;
  /** A scan of its rows, with columns of its own. */
  read(this: void): Query;
}

/** The views that a query may be answered from, the best first. The fingerprints tell sources by their contents. */
export interface Substitutes {
  readonly views: readonly FreshView[];
  readonly fingerprints: Fingerprints;
}

/** Computes from a view's columns what was written over its sources. Undefined if they do not have it. */
type Rewrite = (expr: Expr) => Expr | undefined;

/** Replaces the largest parts of a plan that a view can answer. */
export function substituteViews(plan: Plan, substitutes: Substitutes): Plan {
  for (const each of [plan, ...substitutes.views.map(({ definition }) => definition.plan)])
    substitutes.fingerprints.define(each);
  return substituteIn(plan, substitutes);
}

function substituteIn(plan: Plan, substitutes: Substitutes): Plan {
  if ((plan.kind === "project" || plan.kind === "aggregate") && !exprsOf(plan).some(isVolatile)) {
    const block = blockOf(bodyOf(plan.input));
    for (const view of substitutes.views) {
      const answer = fromRows(plan, block, view, substitutes) ?? fromGroups(plan, block, view, substitutes);
      if (answer) return answer;
    }
  }
  const rest = mapInputs(plan, (input) => substituteIn(input, substitutes));
  if (plan.kind !== "with" || rest.kind !== "with") return rest;
  const [before, after] = [plan, rest].map(({ table, input }) => readersOf(table, input).length);
  // A filter moves into a subquery's outer rows, and would miss those that a view gave instead.
  if (plan.isOuterRows && after !== before) return { ...rest, input: plan.input };
  return after === 0 ? rest.input : rest;
}

/** Without its WITH queries, as the fingerprints of their readers tell what those are. */
function bodyOf(plan: Plan): Plan {
  if (plan.kind === "with" && !plan.isOuterRows) return bodyOf(plan.input);
  return plan.kind === "project" ? mapInputs(plan, bodyOf) : plan;
}

/** How the rows of a view's block relate to those of a query's. */
interface Cover {
  /** The query's terms that the view's rows may yet fail. */
  readonly residual: readonly Expr[];
  /** These write an expression of either block's output so that equal ones look alike. */
  readonly ofQuery: (expr: Expr) => Expr;
  readonly ofView: (expr: Expr) => Expr;
}

/** Undefined unless the view's block has every row of the query's. */
function coverOf(query: Block, view: Block, { fingerprints }: Substitutes): Cover | undefined {
  const counterparts = pairLeaves(view, query, (leaf) => fingerprints.of(leaf));
  if (!counterparts) return undefined;
  const viewTerms = view.terms.map((term) => substitute(term, counterparts));
  if (!viewTerms.every((wanted) => query.terms.some((term) => implies(term, wanted)))) return undefined;
  const unify = unifier(viewTerms);
  return {
    residual: query.terms.filter((term) => !viewTerms.some((held) => implies(held, term))).map(unify),
    ofQuery: (expr) => unify(query.expand(expr)),
    ofView: (expr) => unify(substitute(view.expand(expr), counterparts)),
  };
}

function rewriter(stored: readonly Binding[]): Rewrite {
  const columns = new Map(stored.map(({ column, expr }) => [exprKey(expr), column]));
  const rewrite: Rewrite = (expr) => {
    const column = expr.kind === "literal" ? expr : columns.get(exprKey(expr));
    if (column || expr.kind === "column") return column;
    const args = argsOf(expr).map(rewrite);
    return args.every(isDefined) ? mapArgs(expr, (_, i) => args[i]!) : undefined;
  };
  return rewrite;
}

function isDefined<T>(value: T | undefined): value is T {
  return value !== undefined;
}

/** The view has a row for each of the node's input, and maybe more. */
function fromRows(
  plan: ProjectPlan | AggregatePlan,
  block: Block,
  { definition, read }: FreshView,
  substitutes: Substitutes,
): Plan | undefined {
  const cover = coverOf(block, blockOf(bodyOf(definition.plan)), substitutes);
  if (!cover) return undefined;
  const rows = read();
  const rewrite = rewriter(rows.columns.map((column, i) => ({ column, expr: cover.ofView(definition.columns[i]!) })));
  const residual = cover.residual.map(rewrite);
  const exprs = new Map(exprsOf(plan).map((expr) => [expr, rewrite(cover.ofQuery(expr))]));
  if (!residual.every(isDefined) || ![...exprs.values()].every(isDefined)) return undefined;
  return mapExprs({ ...plan, input: filtered(rows.plan, residual) }, (expr) => exprs.get(expr)!);
}

/** The view has grouped the node's input, by the same keys or finer ones. */
function fromGroups(
  plan: ProjectPlan | AggregatePlan,
  block: Block,
  { definition, read }: FreshView,
  substitutes: Substitutes,
): Plan | undefined {
  if (plan.kind !== "aggregate" || plan.method) return undefined;
  const { leaves, terms, expand } = blockOf(withoutOrder(bodyOf(definition.plan)));
  const [grouped, another] = leaves;
  if (grouped?.kind !== "aggregate" || another || terms.length > 0 || exprsOf(grouped).some(isVolatile))
    return undefined;
  const cover = coverOf(block, blockOf(grouped.input), substitutes);
  if (!cover) return undefined;

  const rows = read();
  const storedAs = new Map(rows.columns.map((column, i) => [exprKey(expand(definition.columns[i]!)), column]));
  const keys = grouped.groups.map(({ column, expr }) => ({
    column: storedAs.get(exprKey(column)),
    expr: cover.ofView(expr),
  }));
  const storedKeys = keys.filter((key): key is Binding => key.column !== undefined);
  const calls = grouped.calls.flatMap((call): StoredCall | [] => {
    const column = storedAs.get(exprKey(call.column));
    return column ? { ...call, column, args: call.args.map(cover.ofView) } : [];
  });
  // A group of 0.0 and -0.0 has kept only one of them, so nothing may be computed from such a key.
  const whole = rewriter(storedKeys);
  const rewrite = rewriter(storedKeys.filter(({ expr }) => isEqualOnlyToItself(expr.type)));
  const wanted = mapExprs(plan, cover.ofQuery) as AggregatePlan;
  const wantedKeys = new Set(wanted.groups.map(({ expr }) => exprKey(expr)));
  const groups = wanted.groups.map(({ column, expr }) => ({
    column,
    expr: (storedKeys.some((key) => exprKey(key.expr) === exprKey(expr)) ? whole : rewrite)(expr),
  }));
  const residual = cover.residual.map(rewrite);
  if (!groups.every((group): group is Binding => group.expr !== undefined) || !residual.every(isDefined))
    return undefined;
  // Without keys, the view has a row even if its input had none.
  if (keys.length === 0 && groups.length + residual.length > 0) return undefined;
  const isSameGrouping = keys.every(({ expr }) => wantedKeys.has(exprKey(expr)));
  return rolledUp({ ...wanted, groups, input: filtered(rows.plan, residual) }, calls, rewrite, isSameGrouping);
}

/** Groups come in no order, so that of a view's makes no difference. */
function withoutOrder(plan: Plan): Plan {
  if (plan.kind === "sort" && plan.top === undefined) return withoutOrder(plan.input);
  return plan.kind === "project" ? mapInputs(plan, withoutOrder) : plan;
}
