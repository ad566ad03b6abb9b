import { type Expr, isVolatile, literal, newColumn } from "../../../../expr/expr.ts";
import { closeOver } from "../../../../expr/lambda.ts";
import { invalidQuery } from "../../../../types/diagnostic.ts";
import { NULL } from "../../../../types/sql-type.ts";
import type { CallNode, Expression, LambdaNode, NameNode } from "../../ast.ts";
import { bareName, call, number, operator } from "../../nodes.ts";
import { sameName } from "../scope.ts";
import type { Bind, Clause } from "./expression.ts";
import { castTo, type Operand, operandOf } from "./operand.ts";

export interface LambdaParameter {
  readonly name: string;
  readonly expr: Expr;
  /** The name of the clause that the lambda stands in. An aggregate or window in its body is another. */
  readonly clause: string;
}

/** The parameter that a name begins with, which hides any column or table of that name. */
export function findLambdaParameter({ parts, span }: NameNode, clause: Clause): Expr | undefined {
  const found = clause.lambdaParameters?.findLast(({ name }) => sameName(name, parts[0]));
  if (found && found.clause !== clause.name)
    throw invalidQuery(`The lambda's parameter "${parts[0]}" cannot be used inside an aggregate or a window.`, span);
  return found?.expr;
}

function bindBody(
  { params, body, hasArrow, span }: LambdaNode,
  values: readonly Expr[],
  clause: Clause,
  bind: Bind,
): Expr {
  if (hasArrow && clause.environment.context.settings.lambda_syntax !== "enable_single_arrow") {
    const hint = `Write lambda ${params.join(", ")}: …, or SET lambda_syntax = 'ENABLE_SINGLE_ARROW'.`;
    throw invalidQuery("A lambda with an arrow (->) is deprecated.", span, hint);
  }
  const own = params.map((name, i) => ({ name, expr: values[i]!, clause: clause.name }));
  return bind(body, { ...clause, lambdaParameters: [...(clause.lambdaParameters ?? []), ...own], unnests: undefined })
    .expr;
}

/** The function that takes it binds its body, as only that knows the types of its parameters. */
export function lambdaOperand(node: LambdaNode, clause: Clause, bind: Bind): Operand {
  const { params, span } = node;
  return {
    ...operandOf(literal(null, NULL, span)),
    lambda(types, fewest, returns) {
      if (params.length < fewest || params.length > types.length)
        throw invalidQuery(`This lambda must have ${fewest} or ${types.length} parameters.`, span);
      const columns = params.map((name, i) => newColumn(name, types[i]!));
      const body = bindBody(node, columns, clause, bind);
      return closeOver(columns, returns ? castTo(body, returns) : body);
    },
  };
}

/** `invoke(lambda, args…)` is the lambda's body with the arguments in it. */
export function bindInvoke({ args: [lambda, ...args], span }: CallNode, clause: Clause, bind: Bind): Expr {
  if (lambda?.kind !== "lambda" || lambda.params.length !== args.length)
    throw invalidQuery("invoke takes a lambda, and an argument for each of its parameters.", span);
  const values = args.map((arg) => bind(arg).expr);
  const at = values.findIndex(isVolatile);
  if (at < 0) return bindBody(lambda, values, clause, bind);
  return bind(evaluatedOnce(args[at]!, clause, (value) => call("invoke", [lambda, ...args.with(at, value)], span)))
    .expr;
}

/** Lets `reader` read a volatile expression several times, as the parameter of a lambda over a list of its one value. */
export function evaluatedOnce(
  volatile: Expression,
  clause: Clause,
  reader: (value: Expression) => Expression,
): Expression {
  const { span } = volatile;
  const name = `#value ${clause.lambdaParameters?.length ?? 0}`;
  const lambda: LambdaNode = {
    kind: "lambda",
    params: [name],
    body: reader(bareName(name, span)),
    span,
  };
  const results = call("list_transform", [call("list_value", [volatile], span), lambda], span);
  return operator("[]", [results, number(1, span)], span);
}
