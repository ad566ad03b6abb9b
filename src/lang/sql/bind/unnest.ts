import { type Call, type Expr, exprKey, mapArgs, newColumn, someExpr } from "../../../expr/expr.ts";
import type { BoundScalar } from "../../../functions/definition.ts";
import { asList } from "../../../functions/nested/support.ts";
import { nullAware } from "../../../functions/overload.ts";
import type { Binding, Plan, Query } from "../../../plan/plan.ts";
import { exprsOf, mapExprs, mapInputs } from "../../../plan/rewrite.ts";
import { nullOf } from "../../../storage/staged/datum.ts";
import { invalidQuery, type Span, typeMismatch, unsupported } from "../../../types/diagnostic.ts";
import { isListOrArray } from "../../../types/nested-type.ts";
import { BIGINT, BOOLEAN, type SqlType, typeName } from "../../../types/sql-type.ts";
import type { CallNode, Expression } from "../ast.ts";
import { call, number } from "../nodes.ts";
import { type Bind, bindExpression, type Clause } from "./expressions/expression.ts";
import { fieldAt } from "./expressions/nested.ts";
import { castTo } from "./expressions/operand.ts";
import type { Output } from "./select-list.ts";

/** Notes whether a SELECT has an UNNEST. A clause without one of these may have none. */
export interface Unnests {
  isUsed: boolean;
}

const MISPLACED =
  "UNNEST is only allowed in FROM, the SELECT list, GROUP BY and ORDER BY, and not inside an aggregate or another UNNEST.";

/** The list that a function is the UNNEST of. */
const LISTS_OF: Readonly<Record<string, (node: CallNode) => Expression>> = {
  generate_subscripts: ({ args, span }) =>
    call("generate_series", [number(1, span), call("array_length", args, span)], span),
  regexp_split_to_table: ({ args, span }) => call("string_split_regex", args, span),
};

export function isUnnest(node: Expression): node is CallNode & { readonly name: "unnest" } {
  return (
    node.kind === "call" && (node.name === "unnest" || node.name === "unlist" || Object.hasOwn(LISTS_OF, node.name))
  );
}

/**
 * Stands for a list's elements while a SELECT is bound, so that the list is lifted over groups and joined to subqueries
 * as any argument is. `planUnnests` then replaces it. It fails, so that it is never folded or moved.
 */
function elementsOf(list: Expr, span: Span): Expr {
  const type = asList(list)!;
  const overload = nullAware([type], type.element, (k) => {
    k.fail(k.b.bool(true), "invalid-query", MISPLACED);
    return nullOf(k.b, type.element);
  });
  const fn: BoundScalar = { ...overload, name: "unnest" };
  return { kind: "call", fn, args: [list.type.id === "NULL" ? castTo(list, type) : list], type: type.element, span };
}

function isElements(expr: Expr): expr is Call {
  return expr.kind === "call" && expr.fn.name === "unnest";
}

export function hasUnnest(expr: Expr): boolean {
  return someExpr(expr, isElements);
}

interface Options {
  /** The levels of lists and then of structs to take apart. */
  depth: number;
  keepsParentNames: boolean;
}

function bindOptions({ args, names, span }: CallNode, bind: Bind): Options {
  if (args.length === 0) throw invalidQuery("UNNEST needs a list or a struct.", span);
  const options = { depth: 1, keepsParentNames: false };
  args.slice(1).forEach((arg, i) => {
    const constant = (type: SqlType): unknown => {
      const expr = castTo(bind(arg).expr, type);
      if (expr.kind === "literal" && expr.value !== null) return expr.value;
      throw invalidQuery(`This option of UNNEST must be a constant ${typeName(type)}.`, arg.span);
    };
    const name = names?.[i + 1]?.toLowerCase();
    if (name === "recursive") options.depth = constant(BOOLEAN) ? Infinity : options.depth;
    else if (name === "max_depth") options.depth = Number(constant(BIGINT));
    else if (name === "keep_parent_names") options.keepsParentNames = constant(BOOLEAN) as boolean;
    else throw invalidQuery("The options of UNNEST are recursive, max_depth and keep_parent_names.", arg.span);
  });
  if (options.depth < 1) throw invalidQuery("The max_depth of UNNEST must be at least 1.", span);
  return options;
}

/** Takes the lists apart, and leaves in `depth` the levels that remain for structs. */
function bindLevels(node: CallNode, clause: Clause, bind: Bind): Options & { expr: Expr } {
  const { name, span } = node;
  if (!clause.unnests) throw invalidQuery(MISPLACED, span);
  if (node.distinct || node.filter) throw invalidQuery("UNNEST takes neither DISTINCT nor FILTER.", span);
  clause.unnests.isUsed = true;
  const written = LISTS_OF[name] ? call("unnest", [LISTS_OF[name](node)], span) : node;
  const options = bindOptions(written, bind);
  let { expr } = bind(written.args[0]!, { ...clause, unnests: undefined });
  if (!asList(expr) && expr.type.id !== "STRUCT")
    throw typeMismatch(`UNNEST takes a list or a struct, not ${typeName(expr.type)}.`, span);
  if (expr.type.id === "STRUCT" && expr.type.fields.length === 0)
    throw invalidQuery("UNNEST of an empty struct gives no column.", span);
  if (expr.type.id === "NULL") expr = elementsOf(expr, span);
  for (; options.depth > 0 && isListOrArray(expr.type); options.depth--) expr = elementsOf(expr, span);
  return { ...options, expr };
}

export function bindUnnest(node: CallNode, clause: Clause, bind: Bind): Expr {
  const { expr, depth } = bindLevels(node, clause, bind);
  if (depth === 0 || expr.type.id !== "STRUCT") return expr;
  throw invalidQuery(
    "UNNEST of a struct gives several columns, so it must be a whole item of the SELECT list.",
    node.span,
  );
}

/** The columns of an item of the SELECT list that is an UNNEST of structs. */
export function unnestedFields(item: Expression, clause: Clause): Output[] | undefined {
  if (!isUnnest(item)) return undefined;
  const {
    expr: root,
    depth,
    keepsParentNames,
  } = bindLevels(item, clause, (node, within = clause) => bindExpression(node, within));
  const fieldsOf = (expr: Expr, levels: number, path: readonly string[]): Output[] =>
    levels === 0 || expr.type.id !== "STRUCT"
      ? [{ name: keepsParentNames ? path.join(".") : path.at(-1)!, expr, aliased: false }]
      : expr.type.fields.flatMap(({ name }, i) =>
          fieldsOf(fieldAt(expr, i, item.span), levels - 1, [...path, name || `element${i + 1}`]),
        );
  return depth > 0 && root.type.id === "STRUCT" ? fieldsOf(root, depth, []) : undefined;
}

/** Gives each node that reads the elements of lists an input that unnests them, side by side. It stops at `source`. */
export function planUnnests(query: Query, source: Plan): Query {
  const visit = (plan: Plan): Plan => {
    if (plan === source) return plan;
    const misplaced = exprsOf(plan).find(hasUnnest);
    if (!misplaced) return mapInputs(plan, visit);
    if (plan.kind === "join") throw unsupported("UNNEST as an operand of a subquery", misplaced.span);
    const isAllowed =
      plan.kind === "project" ||
      plan.kind === "unnest" ||
      (plan.kind === "aggregate" && !plan.calls.some(({ args }) => args.some(hasUnnest)));
    if (!isAllowed) throw invalidQuery(MISPLACED, misplaced.span);
    const lists = new Map<string, Binding>();
    const replace = (expr: Expr): Expr => {
      if (!isElements(expr)) return mapArgs(expr, replace);
      if (!lists.has(exprKey(expr)))
        lists.set(exprKey(expr), { column: newColumn("unnest", expr.type), expr: expr.args[0]! });
      return { ...lists.get(exprKey(expr))!.column, span: expr.span };
    };
    return mapInputs(mapExprs(plan, replace), (input) =>
      visit({ kind: "unnest", input, lists: [...lists.values()], span: misplaced.span }),
    );
  };
  return { ...query, plan: visit(query.plan) };
}
