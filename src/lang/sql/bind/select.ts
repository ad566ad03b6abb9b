import { type ColumnRef, type Expr, exprKey, newColumn } from "../../../expr/expr.ts";
import { printExpr } from "../../../expr/print.ts";
import type { Binding, Plan, Query, SortKey } from "../../../plan/plan.ts";
import { mapExprs, mapInputs, outputIds } from "../../../plan/rewrite.ts";
import { invalidQuery, type Span } from "../../../types/diagnostic.ts";
import type { OrderItem, SelectNode } from "../ast.ts";
import { expandOrderBy, expandSelect } from "../rewrite/columns.ts";
import { Aggregation } from "./aggregation.ts";
import { distinctKeys, distinctOn } from "./distinct-on.ts";
import type { Environment } from "./environment.ts";
import { bindCondition, bindExpression, type Clause } from "./expressions/expression.ts";
import { operandOf } from "./expressions/operand.ts";
import { bindFrom } from "./from.ts";
import { bindGroupBy } from "./group-by.ts";
import { bindOrderBy } from "./order.ts";
import { sampled } from "./sample.ts";
import { aliasesOf, bindSelectList, type Output } from "./select-list.ts";
import { Subqueries } from "./subqueries.ts";
import { planUnnests } from "./unnest.ts";
import { Windows } from "./windows.ts";

/** Outputs and sort keys that are yet to be computed from `input`. */
export interface Selection {
  readonly input: Plan;
  readonly outputs: readonly Output[];
  readonly keys: readonly SortKey[];
}

/**
 * Every expression is first bound over the rows of FROM, each aggregate call standing as a column. If the query turns
 * out to group, those expressions are then lifted over the aggregate node.
 */
export async function bindSelect(
  written: SelectNode,
  writtenOrder: readonly OrderItem[],
  environment: Environment,
): Promise<Query> {
  const { plan: source, scope } = await bindFrom(written.from, environment);
  const node = expandSelect(written, { name: "COLUMNS", environment, scope });
  const orderBy = expandOrderBy(writtenOrder, { name: "ORDER BY", environment, scope });
  const onItems = node.distinctOn && distinctKeys(node.distinctOn, { name: "DISTINCT ON", environment, scope });
  const aggregation = new Aggregation();
  const names: Clause = { name: "WHERE", environment, scope, aliases: aliasesOf(node.items) };
  const subqueries = await Subqueries.bind(
    [node.where, node.groupBy, node.having, node.qualify, onItems, orderBy],
    { ...names, aggregation },
    node.items,
  );
  const rows: Clause = { ...names, subqueries };
  const groups: Clause = { ...rows, aggregation };
  const windows = new Windows();
  const unnests = { occur: false };
  const results: Clause = { ...groups, windows, unnests };

  const outputs = bindSelectList(node.items, results, node.span);
  const input = subqueries.filter(sampled(source, node.sample), node.where && bindCondition(node.where, rows));
  bindGroupBy(node, outputs, aggregation, windows, { ...rows, unnests });
  const aliasHides = (column: Expr): boolean => !aggregation.isGroup(column);
  const having = node.having && bindCondition(node.having, { ...groups, name: "HAVING", aliasHides });
  const qualify = node.qualify && windows.qualifying(bindCondition(node.qualify, results));
  const bindKeys = (items: readonly OrderItem[], clause?: string): SortKey[] =>
    bindOrderBy(items, outputs, environment.context.settings, (term) => bindExpression(term, results).expr, clause);
  const keys = bindKeys(orderBy);
  const on = onItems && bindKeys(onItems, "DISTINCT ON").map(({ expr }) => expr);

  let selection: Selection = { input, outputs, keys };
  let lift: ((expr: Expr) => Expr) | undefined;
  if (!aggregation.isEmpty || having || typeof node.groupBy === "object") {
    // The columns of outer queries are constants here, and subqueries are lifted when they are joined.
    const own = outputIds(source);
    const lifter =
      (ungrouped: (column: ColumnRef) => Expr) =>
      (expr: Expr): Expr =>
        aggregation.lift(expr, (column) => (own.has(column.id) ? ungrouped(column) : column));
    lift = lifter(rejectUngrouped);
    // GROUP BY ALL also groups by any other column that HAVING names.
    const condition =
      having && (node.groupBy === "all" ? lifter((column) => aggregation.addGroup(column)) : lift)(having);
    const beneath = subqueries.joinTo(input, (expr) => {
      if (aggregation.hasAggregate(expr)) throw invalidQuery("An aggregate is not allowed in GROUP BY.", expr.span);
      return expr;
    });
    const grouped = mapInputs(mapExprs(aggregation.planOfSets(input, node.span), beneath.resolve), beneath.plan);
    selection = { ...mapSelection(selection, lift), input: subqueries.filter(grouped, condition, lift) };
  }
  selection = { ...selection, input: windows.plan(selection.input, qualify, subqueries, lift) };
  const joins = subqueries.joinTo(selection.input, lift);
  const resolvedOn = on?.map((expr) => joins.resolve(lift?.(expr) ?? expr));
  selection = { ...mapSelection(selection, joins.resolve), input: joins.plan() };
  if (resolvedOn) selection = distinctOn(selection, resolvedOn, node.span);
  const query = projectAndSort(node.distinct ? distinct(selection, node.span) : selection, node.span);
  return unnests.occur ? planUnnests(query, source) : query;
}

function rejectUngrouped({ name, span }: ColumnRef): never {
  throw invalidQuery(`The column "${name}" must be in GROUP BY or inside an aggregate.`, span);
}

function mapSelection({ input, outputs, keys }: Selection, change: (expr: Expr) => Expr): Selection {
  return {
    input,
    outputs: outputs.map((output) => ({ ...output, expr: change(output.expr) })),
    keys: keys.map((key) => ({ ...key, expr: change(key.expr) })),
  };
}

/** A sort key that the outputs do not decide takes its value from one of the rows that were merged. */
export function distinct(selection: Selection, span: Span): Selection {
  const aggregation = new Aggregation();
  for (const { expr } of selection.outputs) aggregation.addGroup(expr);
  const lifted = mapSelection(selection, (expr) => {
    let decided = true;
    const overGroups = aggregation.lift(expr, (column) => ((decided = false), column));
    return decided ? overGroups : aggregation.call({ name: "min", span }, [operandOf(expr)]);
  });
  return { ...lifted, input: aggregation.plan(selection.input, span) };
}

/** The plan may yield sort keys besides the query's columns. */
export function projectAndSort({ input, outputs, keys }: Selection, span: Span): Query {
  const bindings: Binding[] = [];
  const computed = new Map<string, ColumnRef>();
  const available = outputIds(input);
  const compute = (expr: Expr, name: string): ColumnRef => {
    const passesOn = expr.kind === "column" && available.has(expr.id) && !computed.has(exprKey(expr));
    const column = passesOn ? { ...expr, name } : newColumn(name, expr.type);
    bindings.push({ column, expr });
    if (!computed.has(exprKey(expr))) computed.set(exprKey(expr), column);
    return column;
  };
  const columns = outputs.map(({ expr, name }) => compute(expr, name));
  const sortKeys = keys.map((key) => ({
    ...key,
    expr: computed.get(exprKey(key.expr)) ?? compute(key.expr, printExpr(key.expr)),
  }));
  const project: Plan = { kind: "project", input, bindings, span };
  if (keys.length === 0) return { plan: project, columns };
  return { plan: { kind: "sort", input: project, keys: sortKeys, span: keys[0]!.expr.span }, columns };
}
