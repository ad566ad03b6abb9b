import type { Expr } from "../../../../expr/expr.ts";
import { isAggregateName, isScalarName, unknownFunction } from "../../../../functions/resolve.ts";
import { invalidQuery, type Span, typeMismatch, unsupported } from "../../../../types/diagnostic.ts";
import { OnDemand } from "../../../../types/on-demand.ts";
import type { CallNode } from "../../ast.ts";
import { takesKeyAsArgument } from "../../parse/aggregate.ts";
import { bindCallOrder } from "../order.ts";
import { aggregationFor } from "../outer-queries.ts";
import type { Bind, Clause } from "./expression.ts";
import { asCondition, callScalar, castTo, conditional, type Operand, operandOf, unify } from "./operand.ts";
import { bindSpecialForm } from "./special-forms.ts";
import { bindWindow, isWindowCall } from "./window-call.ts";

const athena = new OnDemand(() => import("./athena.ts"));

export function bindCall(node: CallNode, clause: Clause, bind: Bind): Expr {
  const { name, span } = node;
  if (isWindowCall(node)) return bindWindow(node, clause, bind);
  if (name === "grouping") return bindGrouping(node, clause, bind);
  if (isAggregateName(name)) return bindAggregate(node, clause, bind);
  const special = bindSpecialForm(node, clause, bind);
  if (special) return special;
  const operands = node.args.map((arg) => bind(arg));
  if (node.names) throw unsupported(`A named argument of ${name}`, span);
  const expr =
    name === "athena" ? athena.get().bindAthena(node, operands, clause, bind) : bindScalarCall(node, operands, clause);
  if (node.distinct || node.filter || node.orderBy)
    throw invalidQuery(`DISTINCT, FILTER and ORDER BY need an aggregate, which ${name} is not.`, span);
  return expr;
}

function bindScalarCall({ name, span }: CallNode, operands: readonly Operand[], clause: Clause): Expr {
  const expectArguments = (fits: boolean, wanted: string): void => {
    if (!fits) throw typeMismatch(`${name} takes ${wanted}.`, span);
  };
  if (name === "if") {
    expectArguments(operands.length === 3, "three arguments");
    return caseOf(operands, span);
  }
  const ofSession = clause.environment.context.call(name, operands, span);
  if (ofSession) return ofSession;
  if (isScalarName(name)) return callScalar(name, operands, span, clause.environment.now);
  if (name !== "coalesce" && name !== "ifnull") {
    const registered = clause.environment.context.functions?.call(name, operands, span);
    if (!registered) throw unknownFunction(name, span, clause.otherFunctions);
    return registered;
  }
  if (name === "ifnull") expectArguments(operands.length === 2, "two arguments");
  expectArguments(operands.length > 0, "at least one argument");
  const type = unify(operands, "COALESCE", span);
  const args = operands.map(({ expr }) => castTo(expr, type));
  return args.length === 1 ? args[0]! : conditional("coalesce", args, type, span);
}

function bindAggregate(node: CallNode, clause: Clause, bind: Bind): Expr {
  const inside: Clause = {
    ...clause,
    name: "another aggregate",
    aggregation: undefined,
    windows: undefined,
    aliasHides: undefined,
  };
  const order = bindCallOrder(node, clause.environment.context.settings, (term) => bind(term, inside).expr);
  const operands = node.args.map((arg) => bind(arg, inside));
  if (takesKeyAsArgument(node)) operands.unshift(operandOf(order[0]!.expr));
  const filter = node.filter && asCondition(bind(node.filter, inside));
  const read = [...[...operands, ...order].map(({ expr }) => expr), ...(filter ? [filter] : [])];
  return aggregationFor(read, clause, node.span).call(node, operands, filter, order);
}

function bindGrouping({ args, span }: CallNode, clause: Clause, bind: Bind): Expr {
  const keys = args.map((arg) => bind(arg).expr);
  return aggregationFor(keys, clause, span).grouping(keys, span);
}

/** `operands` are `when, then, …, else`. */
export function caseOf(operands: readonly Operand[], span: Span): Expr {
  const isResult = (position: number): boolean => position % 2 === 1 || position === operands.length - 1;
  const results = operands.filter((_, position) => isResult(position));
  // DuckDB starts from the ELSE, which decides whether a literal takes on a narrower type.
  const type = unify([results.at(-1)!, ...results.slice(0, -1)], "CASE", span);
  const args = operands.map((operand, position) =>
    isResult(position) ? castTo(operand.expr, type) : asCondition(operand),
  );
  return conditional("case", args, type, span);
}
