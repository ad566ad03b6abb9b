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
import { type Lift, Subqueries } from "./subqueries.ts";
import { planUnnests } from "./unnest.ts";
import { Windows } from "./windows.ts";

/** Outputs and sort keys that are yet to be computed from `input`. */
export interface Selection {
  readonly input: Plan;
  readonly outputs: readonly Output[];
  readonly keys: readonly SortKey[];
}

/** A SELECT whose expressions are bound, all of them over the rows of FROM. */
interface BoundSelect {
  readonly node: SelectNode;
  /** The rows of FROM. `selection.input` is those that pass WHERE. */
  readonly source: Plan;
  readonly selection: Selection;
  readonly having: Expr | undefined;
  readonly qualify: Expr | undefined;
  /** Of DISTINCT ON. */
  readonly onKeys: readonly Expr[] | undefined;
  readonly aggregation: Aggregation;
  readonly windows: Windows;
  readonly subqueries: Subqueries;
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
  const windows = new Windows();
  const unnests = { isUsed: false };
  const names: Clause = { name: "WHERE", environment, scope, aliases: aliasesOf(node.items) };
  const subqueries = await Subqueries.bind(
    [node.where, node.groupBy, node.having, node.qualify, onItems, orderBy],
    { ...names, aggregation },
    node.items,
  );
  // What WHERE may use, then HAVING, then the SELECT list.
  const rows: Clause = { ...names, subqueries };
  const groups: Clause = { ...rows, aggregation };
  const results: Clause = { ...groups, windows, unnests };

  const outputs = bindSelectList(node.items, results, node.span);
  const input = subqueries.filter(sampled(source, node.sample), node.where && bindCondition(node.where, rows));
  bindGroupBy(node, outputs, aggregation, windows, { ...rows, unnests });
  const aliasHides = (column: Expr): boolean => !aggregation.isGroup(column);
  const having = node.having && bindCondition(node.having, { ...groups, name: "HAVING", aliasHides });
  const qualify = node.qualify && windows.checkQualify(bindCondition(node.qualify, results));
  const bindKeys = (items: readonly OrderItem[], clause?: string): SortKey[] =>
    bindOrderBy(items, outputs, environment.context.settings, (term) => bindExpression(term, results).expr, clause);
  const selection = { input, outputs, keys: bindKeys(orderBy) };
  const onKeys = onItems && bindKeys(onItems, "DISTINCT ON").map(({ expr }) => expr);

  const query = planSelect({ node, source, selection, having, qualify, onKeys, aggregation, windows, subqueries });
  return unnests.isUsed ? planUnnests(query, source) : query;
}

/** Stacks the operators in SQL's order: groups, windows, subqueries, DISTINCT, and then the outputs and the sort. */
function planSelect(select: BoundSelect): Query {
  const { node, having, qualify, onKeys, aggregation, windows, subqueries } = select;
  const isGrouped = !aggregation.isEmpty || having !== undefined || typeof node.groupBy === "object";
  const lift = isGrouped ? liftOverGroups(select, rejectUngrouped) : (expr: Expr): Expr => expr;
  const grouped = isGrouped ? planGroups(select, lift) : select.selection;
  const joins = subqueries.joinTo(windows.plan(grouped.input, qualify, subqueries, lift), lift);
  const resolvedKeys = onKeys?.map((expr) => joins.resolve(lift(expr)));
  let selection = { ...mapSelection(grouped, joins.resolve), input: joins.plan() };
  if (resolvedKeys) selection = distinctOn(selection, resolvedKeys, node.span);
  return projectAndSort(node.distinct ? distinct(selection, node.span) : selection, node.span);
}

/** The columns of outer queries are constants here, and subqueries are lifted when they are joined. */
function liftOverGroups({ source, aggregation }: BoundSelect, ungrouped: (column: ColumnRef) => Expr): Lift {
  const own = outputIds(source);
  return (expr) => aggregation.lift(expr, (column) => (own.has(column.id) ? ungrouped(column) : column));
}

/** Adds the aggregate node and HAVING. */
function planGroups(select: BoundSelect, lift: Lift): Selection {
  const { node, selection, having, aggregation, subqueries } = select;
  // GROUP BY ALL also groups by any other column that HAVING names.
  const liftHaving = node.groupBy === "all" ? liftOverGroups(select, (column) => aggregation.addGroup(column)) : lift;
  const condition = having && liftHaving(having);
  const beneath = subqueries.joinTo(selection.input, (expr) => {
    if (aggregation.hasAggregate(expr)) throw invalidQuery("An aggregate is not allowed in GROUP BY.", expr.span);
    return expr;
  });
  const aggregate = mapExprs(aggregation.planOfSets(selection.input, node.span), beneath.resolve);
  const groups = mapInputs(aggregate, beneath.plan);
  return { ...mapSelection(selection, lift), input: subqueries.filter(groups, condition, lift) };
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
function distinct(selection: Selection, span: Span): Selection {
  const aggregation = new Aggregation();
  for (const { expr } of selection.outputs) aggregation.addGroup(expr);
  const lifted = mapSelection(selection, (expr) => {
    let decided = true;
    const overGroups = aggregation.lift(expr, (column) => {
      decided = false;
      return column;
    });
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
