import { allOf, argsOf, conjuncts, exprKey } from "../../expr/expr.ts";
import { isCallOf } from "../predicates.ts";
import { exprsOf, isPassedOn, mapExprs, termsOf } from "../rewrite.ts";
import { type Rule, rule } from "../rule.ts";
import { simplify } from "../simplify.ts";
import { callOf } from "../subqueries/build.ts";

export const simplifyExpressions: Rule = rule(
  "Computes constants once, and rewrites expressions into cheaper ones of the same value.",
  (plan) => {
    const written = exprsOf(plan);
    const simpler = written.map(simplify);
    let next = 0;
    return simpler.some((expr, i) => expr !== written[i]) ? mapExprs(plan, () => simpler[next++]!) : undefined;
  },
);

/** A correlated subquery leaves `x = x` behind, which holds wherever `x` is not NULL, and so nearly always. */
export const dropSelfComparison: Rule = rule(
  "Tests only that a column is not NULL where it is compared with itself.",
  (plan) => {
    if (plan.kind !== "filter" && plan.kind !== "join") return undefined;
    const predicate = plan.kind === "filter" ? plan.predicate : plan.condition;
    const terms = termsOf(predicate);
    const simpler = terms.map((term) => {
      const [a, b] = argsOf(term);
      const isIdle = isCallOf(term, "=") && a!.kind === "column" && exprKey(a!) === exprKey(b!);
      return isIdle ? { ...callOf("is_not_null", a!), span: term.span } : term;
    });
    if (simpler.every((term, i) => term === terms[i])) return undefined;
    return mapExprs(plan, (expr) => (expr === predicate ? allOf(simpler) : expr));
  },
);

/** A projection that computes nothing would hide the joins and filters beneath it. Pruning narrows the rows again. */
export const dropIdleProjection: Rule = rule(
  "Drops a projection that computes nothing, so that other rules can see what lies beneath it.",
  (plan) => {
    if (plan.kind !== "project" || !plan.bindings.every(isPassedOn)) return undefined;
    return dropIdleProjection(plan.input) ?? plan.input;
  },
);

export const dropTrueFilter: Rule = rule("Drops a filter that every row passes.", (plan) => {
  if (plan.kind !== "filter") return undefined;
  const alwaysHolds = conjuncts(plan.predicate).every((term) => term.kind === "literal" && term.value === true);
  return alwaysHolds ? (dropTrueFilter(plan.input) ?? plan.input) : undefined;
});

/** A SELECT without FROM joins its subqueries to one row of no columns, which changes nothing. */
export const dropIdleJoin: Rule = rule(
  "Drops the join of a subquery with the one empty row of a SELECT without FROM.",
  (plan) => {
    if (plan.kind !== "join" || plan.type !== "inner" || plan.condition || plan.keys.length > 0) return undefined;
    const { left, right } = plan;
    return left.kind === "values" && left.rows.length === 1 && left.columns.length === 0 ? right : undefined;
  },
);
