import { type Expr, isVolatile } from "../../../../expr/expr.ts";
import { isLinear } from "../../../../functions/window/fill.ts";
import {
  isAggregateName,
  isScalarName,
  isWindowName,
  resolveWindow,
  unknownFunction,
} from "../../../../functions/resolve.ts";
import type { BoundWindow } from "../../../../functions/window/windows.ts";
import type { SortKey } from "../../../../plan/plan.ts";
import { DEFAULT_FRAME, type FrameBound, type WindowFrame } from "../../../../plan/window.ts";
import { invalidQuery, type Span, unsupported } from "../../../../types/diagnostic.ts";
import { BIGINT } from "../../../../types/sql-type.ts";
import type { CallNode, Expression } from "../../ast.ts";
import { number } from "../../nodes.ts";
import type { BoundNode, FrameNode } from "../../parse/window.ts";
import { bindCallOrder } from "../order.ts";
import { aggregateCall } from "./aggregate-call.ts";
import type { Clause } from "./expression.ts";
import { asCondition, callScalar, castTo, castToParams, located, type Operand, operandOf, unify } from "./operand.ts";

type Bind = (child: Expression) => Operand;

/** Whether the call is one for `bindWindow`, rightly written or not. */
export function isWindowCall({ name, over, nulls }: CallNode): boolean {
  return over !== undefined || nulls !== undefined || isWindowName(name);
}

export function bindWindow(
  node: CallNode,
  clause: Clause,
  bindIn: (child: Expression, within: Clause) => Operand,
): Expr {
  const { name, over, span } = node;
  if (!over) throw invalidQuery(`${node.nulls ? "IGNORE NULLS or RESPECT NULLS" : name} needs an OVER clause.`, span);
  if (!clause.windows) throw invalidQuery(`A window function is not allowed in ${clause.name}.`, span);
  if (over.base) throw invalidQuery(`There is no window named "${over.base.text}".`, over.base.span);
  const inside: Clause = { ...clause, name: "another window function", windows: undefined };
  const bind: Bind = (child) => bindIn(child, inside);
  const bindKeys = (orderBy: CallNode["orderBy"]): SortKey[] =>
    bindCallOrder({ ...node, orderBy }, clause.environment.context.settings, (term) => bind(term).expr);
  const window = { partition: over.partition.map((term) => bind(term).expr), order: bindKeys(over.order) };
  const frame = over.frame ? bindFrame(over.frame, window.order, bind, span) : DEFAULT_FRAME;
  const operands = positionalArguments(node).map(bind);
  const order = bindKeys(node.orderBy);
  if (!isWindowName(name)) {
    checkAggregate(node);
    // Here DISTINCT goes with any ORDER BY, which sees the first row of each value.
    const call = aggregateCall({ name, span }, operands, node.filter && asCondition(bind(node.filter)), order);
    return clause.windows.add(node, window, { ...call, distinct: node.distinct, frame, order: [] });
  }

  const fn = located(span, () => resolveWindow(name, operands));
  checkModifiers(node, fn);
  const args = castToParams(operands, fn.params);
  if (!fn.readsKey)
    return clause.windows.add(node, window, { fn, args, frame, order, ignoresNulls: node.nulls === "ignore", span });

  const [key, ...others] = order.length > 0 ? order : window.order;
  if (!key || others.length > 0 || !isLinear(key.expr.type))
    throw invalidQuery(`${name} needs exactly one ORDER BY key, a number, a date or a time.`, span);
  const keyed = { fn: resolveWindow(name, operands, key.expr), args: [...args, key.expr] };
  return clause.windows.add(node, window, {
    ...keyed,
    frame: { ...DEFAULT_FRAME, end: { kind: "unbounded" } },
    order,
    span,
  });
}

/** `lag` and `lead` also take their last two arguments by name. */
function positionalArguments({ name, args, names, span }: CallNode): readonly Expression[] {
  if (!names) return args;
  const parameters = name === "lag" || name === "lead" ? ["col", "offset", "default"] : [];
  const placed: Expression[] = [];
  args.forEach((arg, i) => {
    const position = names[i] ? parameters.indexOf(names[i].toLowerCase()) : i;
    if (position < 0 || placed[position])
      throw invalidQuery(`${name} has no further argument "${names[i]}".`, arg.span);
    placed[position] = arg;
  });
  if (!placed[0]) throw invalidQuery(`${name} needs a value to look up.`, span);
  return Array.from(placed, (arg) => arg ?? number(1, span));
}

function checkAggregate({ name, nulls, span }: CallNode): void {
  if (nulls) throw invalidQuery("Only a window function takes IGNORE NULLS or RESPECT NULLS.", span);
  if (isAggregateName(name)) return;
  if (!isScalarName(name)) throw unknownFunction(name, span);
  throw invalidQuery(`OVER needs an aggregate or a window function, which ${name} is not.`, span);
}

function checkModifiers({ name, distinct, filter, nulls, orderBy, over, span }: CallNode, fn: BoundWindow): void {
  const refused = [
    distinct && "DISTINCT",
    filter && "FILTER",
    nulls && !fn.canIgnoreNulls && "IGNORE NULLS or RESPECT NULLS",
    orderBy?.length && fn.compares === "groups" && "an ORDER BY of its own",
    orderBy?.length && !fn.seesFrame && over!.frame?.exclude && "EXCLUDE together with an ORDER BY of its own",
  ].find(Boolean);
  if (refused) throw invalidQuery(`The window function ${name} does not take ${refused}.`, span);
}

function bindFrame(
  { unit, start, end, exclude }: FrameNode,
  order: readonly SortKey[],
  bind: Bind,
  span: Span,
): WindowFrame {
  const bindBound = (bound: BoundNode): FrameBound => {
    if (!("offset" in bound)) return bound;
    const { kind } = bound;
    const offset = bind(bound.offset);
    if (unit !== "range") return { kind, offset: castTo(offset.expr, BIGINT) };
    if (order.length !== 1) throw invalidQuery("A RANGE frame with an offset needs exactly one ORDER BY key.", span);
    if (offset.type.id === "NULL") throw invalidQuery("The offset of a RANGE frame cannot be NULL.", bound.offset.span);
    const { expr: key, descending } = order[0]!;
    if (isVolatile(key)) throw unsupported("A RANGE frame with an offset from a volatile key", span);
    const limit = callScalar(
      (kind === "preceding") === descending ? "+" : "-",
      [operandOf(key), offset],
      bound.offset.span,
    );
    const type = unify([key, limit], "A RANGE frame", span);
    return { kind, offset: offset.expr, range: { key: castTo(key, type), limit: castTo(limit, type) } };
  };
  return { unit, start: bindBound(start), end: bindBound(end), exclude };
}
