import {
  allOf,
  argsOf,
  type ColumnId,
  type ColumnRef,
  conjuncts,
  type Expr,
  exprKey,
  isVolatile,
} from "../expr/expr.ts";
import { memoised } from "../types/collections.ts";
import { type Binding, inputsOf, outputOf, type Plan, shownInputs } from "./plan.ts";
import { mapWindowExprs } from "./window.ts";

/** Returns `plan` itself when no input changed. Every pass comes here for every node, so the usual ones allocate nothing. */
export function mapInputs(plan: Plan, change: (input: Plan) => Plan): Plan {
  switch (plan.kind) {
    case "scan":
    case "values":
    case "shared":
      return plan;
    case "join": {
      const left = change(plan.left);
      const right = change(plan.right);
      return left === plan.left && right === plan.right ? plan : { ...plan, left, right };
    }
    case "union":
    case "recursive":
    case "with":
    case "computed-limit": {
      const before = inputsOf(plan);
      const inputs = before.map((input) => change(input)) as [Plan, Plan];
      if (inputs.every((input, i) => input === before[i])) return plan;
      if (plan.kind === "with") return { ...plan, input: inputs[0], definition: inputs[1] };
      return plan.kind === "computed-limit" ? { ...plan, input: inputs[0], amounts: inputs[1] } : { ...plan, inputs };
    }
    default: {
      const input = change(plan.input);
      return input === plan.input ? plan : { ...plan, input };
    }
  }
}

/** A copy of the node with each of its own expressions changed. */
export function mapExprs(plan: Plan, change: (expr: Expr) => Expr): Plan {
  const inHolder = <T extends { readonly expr: Expr }>(holder: T): T => ({ ...holder, expr: change(holder.expr) });
  switch (plan.kind) {
    case "scan":
      return { ...plan, filter: plan.filter && change(plan.filter) };
    case "values":
      return { ...plan, rows: plan.rows.map((row) => row.map((expr) => change(expr))) };
    case "filter":
      return { ...plan, predicate: change(plan.predicate) };
    case "project":
      return { ...plan, bindings: plan.bindings.map(inHolder) };
    case "aggregate":
    case "grouping-sets": {
      const calls = plan.calls.map((call) => ({ ...call, args: call.args.map((arg) => change(arg)) }));
      return { ...plan, groups: plan.groups.map(inHolder), calls };
    }
    case "join": {
      const keys = plan.keys.map((key) => ({ ...key, left: change(key.left), right: change(key.right) }));
      const [condition, test] = [plan.condition, plan.test].map((expr) => expr && change(expr));
      return { ...plan, keys, condition, test, nearest: plan.nearest && inHolder(plan.nearest) };
    }
    case "unnest":
      return { ...plan, lists: plan.lists.map(inHolder) };
    case "window":
      return mapWindowExprs(plan, change);
    case "sort":
      return { ...plan, keys: plan.keys.map(inHolder) };
    case "limit":
    case "computed-limit":
    case "union":
    case "with":
    case "shared":
    case "recursive":
      return plan;
  }
}

export function exprsOf(plan: Plan): Expr[] {
  // The commonest nodes need not be copied to find them.
  if (plan.kind === "filter") return [plan.predicate];
  if (plan.kind === "project") return plan.bindings.map(({ expr }) => expr);
  const exprs: Expr[] = [];
  mapExprs(plan, (expr) => (exprs.push(expr), expr));
  return exprs;
}

export function nodesOf(plan: Plan): Plan[] {
  const nodes: Plan[] = [];
  const visit = (node: Plan): void => {
    nodes.push(node);
    inputsOf(node).forEach(visit);
  };
  visit(plan);
  return nodes;
}

export function termsOf(predicate: Expr | undefined): Expr[] {
  return predicate ? conjuncts(predicate) : [];
}

/** The first of each, as a term says nothing new the second time, unless it is volatile. */
export function withoutRepeats(terms: readonly Expr[]): Expr[] {
  const seen = new Set<string>();
  return terms.filter((term) => isVolatile(term) || seen.size < seen.add(exprKey(term)).size);
}

export function conditionOf(terms: readonly Expr[]): Expr | undefined {
  return terms.length > 0 ? allOf(terms) : undefined;
}

export function filtered(input: Plan, terms: readonly Expr[]): Plan {
  return terms.length > 0 ? { kind: "filter", input, predicate: allOf(terms), span: terms[0]!.span } : input;
}

export function noRows(plan: Plan): Plan {
  return { kind: "values", columns: outputOf(plan), rows: [], span: plan.span };
}

export function passOn(column: ColumnRef): Binding {
  return { column, expr: column };
}

export function isPassedOn({ column, expr }: Binding): boolean {
  return expr.kind === "column" && expr.id === column.id;
}

export const definitionsOf = memoised(
  (bindings: readonly Binding[]): ReadonlyMap<ColumnId, Expr> =>
    new Map(bindings.map(({ column, expr }) => [column.id, expr])),
);

export type ColumnSet = Pick<ReadonlySet<ColumnId>, "has">;

/** A join asks its inputs, as a set of its own for each would be quadratic in a long chain of them. */
export const outputIds: (plan: Plan) => ColumnSet = memoised((plan: Plan): ColumnSet => {
  if (plan.kind === "filter") return outputIds(plan.input);
  if (plan.kind !== "join") return new Set(outputOf(plan).map(({ id }) => id));
  const [first, second] = shownInputs(plan).map(outputIds);
  const mark = plan.mark?.id;
  return { has: (id) => id === mark || second?.has(id) || first!.has(id) };
});

export function usesOnly(expr: Expr, columns: ColumnSet): boolean {
  return expr.kind === "column" ? columns.has(expr.id) : argsOf(expr).every((arg) => usesOnly(arg, columns));
}
