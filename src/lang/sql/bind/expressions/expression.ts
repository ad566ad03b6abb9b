import { type Expr, isVolatile, literal } from "../../../../expr/expr.ts";
import { openParameter } from "../../../../expr/parameter.ts";
import { invalidQuery, QueryError, unsupported } from "../../../../types/diagnostic.ts";
import { BOOLEAN, NULL, typeName, VARCHAR } from "../../../../types/sql-type.ts";
import type { CaseNode, Expression, NameNode, OperatorNode, ParameterNode } from "../../ast.ts";
import { findParameter } from "../../context.ts";
import { checkLimit } from "../../limits.ts";
import { call, operator } from "../../nodes.ts";
import { expandMacro } from "../../rewrite/macros.ts";
import type { Aggregation } from "../aggregation.ts";
import type { Environment } from "../environment.ts";
import { bindOuterName } from "../outer-queries.ts";
import { sameName, Scope } from "../scope.ts";
import type { Subqueries } from "../subqueries.ts";
import type { Unnests } from "../unnest.ts";
import type { Windows } from "../windows.ts";
import { bindCall, caseOf } from "./call.ts";
import { collatedType, collating } from "./collate.ts";
import { evaluatedOnce, type LambdaParameter } from "./lambda.ts";
import { bindCompoundName, bindNested, misplacedLambda } from "./nested.ts";
import {
  apply,
  asCondition,
  callScalar,
  castTo,
  conditional,
  inZone,
  numberOperand,
  type Operand,
  operandOf,
} from "./operand.ts";

/** The aliases of a SELECT list, by their names in lower case, each with the places where it is defined. */
export type Aliases = ReadonlyMap<string, readonly { readonly position: number; readonly expression: Expression }[]>;

/** What an expression may refer to where it stands. */
export interface Clause {
  /** For messages, such as "WHERE". */
  readonly name: string;
  readonly environment: Environment;
  readonly scope: Scope;
  readonly aliases?: Aliases;
  /** Aliases at this position in the SELECT list and beyond are not defined yet. */
  readonly position?: number;
  /** Absent where aggregates are not allowed. */
  readonly aggregation?: Aggregation | undefined;
  /** Absent where window functions are not allowed. */
  readonly windows?: Windows | undefined;
  /** Absent where subqueries are not supported. */
  readonly subqueries?: Subqueries | undefined;
  /** Absent where UNNEST is not allowed. */
  readonly unnests?: Unnests | undefined;
  /** Of the lambdas around the expression, the innermost last. */
  readonly lambdaParameters?: readonly LambdaParameter[] | undefined;
  /** In HAVING an alias hides a column of the same name, unless that column is a group. */
  readonly aliasHides?: ((column: Expr) => boolean) | undefined;
  /** What the parser has already taken for something other than a call. A misspelt function may be one of these. */
  readonly otherFunctions?: readonly string[];
}

const OPERATOR_FUNCTIONS: Readonly<Record<string, string>> = {
  NOT: "not",
  IN: "in",
  "IS NULL": "is_null",
  "IS NOT NULL": "is_not_null",
  "IS DISTINCT FROM": "is_distinct_from",
  "IS NOT DISTINCT FROM": "is_not_distinct_from",
  "~~": "like",
  "~~*": "ilike",
  "~~~": "glob",
  "^": "**",
  "^@": "starts_with",
  "@": "abs",
};

/** Functions that are called without parentheses. */
const BARE_FUNCTIONS = /^(current_(date|time|timestamp|user|role|schema|catalog)|localtime(stamp)?)$/i;

/** A clause that can see no column. */
export function constantClause(name: string, environment: Environment): Clause {
  return { name, environment: { ...environment, withoutOuter: name }, scope: new Scope() };
}

/** Unlike the parser's count, `depth` includes the aliases that have been expanded on the way down. */
export function bindExpression(node: Expression, clause: Clause, depth = 0): Operand {
  return inZone(bindNode(node, clause, depth), clause.environment.context.settings.TimeZone);
}

function bindNode(node: Expression, clause: Clause, depth: number): Operand {
  checkLimit("depth", depth, node.span);
  clause.environment.budget.spend("terms", node.span);
  const bind: Bind = (child, within = clause) => requireSupportedType(bindExpression(child, within, depth + 1));
  const expansion = node.kind === "call" && clause.environment.context.hasMacros && expandMacro(node, clause, bind);
  if (expansion) return bind(expansion);
  const nested = bindNested(node, clause, bind);
  if (nested) return operandOf(nested);
  switch (node.kind) {
    case "lambda":
      throw misplacedLambda(node.span);
    case "name":
      return bindName(node, clause, bind);
    case "number":
      return numberOperand(node.text, node.span);
    case "string":
      return operandOf(literal(node.text, VARCHAR, node.span), true);
    case "keyword":
      return operandOf(literal(node.value, node.value === null ? NULL : BOOLEAN, node.span));
    case "star":
      if (node.table !== undefined) throw unsupported("A table's * inside an expression", node.span);
      throw invalidQuery("A * cannot stand here.", node.span, "In SELECT, WHERE and ORDER BY, write COLUMNS(*).");
    case "position": {
      const column = clause.scope.entries.filter(({ visibility }) => visibility !== "named")[node.position - 1]?.column;
      if (!column) throw invalidQuery(`FROM has no column #${node.position}.`, node.span);
      return operandOf({ ...column, span: node.span });
    }
    case "parameter":
      return bindParameter(node, clause.environment);
    case "cast":
      return operandOf(castTo(bind(node.operand).expr, node.to.type, node.span, node.tolerant));
    case "operator":
      return operandOf(bindOperator(node, clause, bind));
    case "call":
      return operandOf(bindCall(node, clause, bind));
    case "case":
      return operandOf(bindCase(node, clause, bind));
    case "subquery":
      if (!clause.subqueries) throw unsupported(`A subquery in ${clause.name}`, node.span);
      return operandOf(clause.subqueries.columnFor(node, clause, bind));
  }
}

export function bindCondition(node: Expression, clause: Clause): Expr {
  return asCondition(requireSupportedType(bindExpression(node, clause)));
}

export type Bind = (child: Expression, within?: Clause) => Operand;

function requireSupportedType(operand: Operand): Operand {
  if (operand.type.id !== "OPAQUE") return operand;
  throw unsupported(`A value of the type ${typeName(operand.type)}`, operand.expr.span);
}

function bindName(node: NameNode, clause: Clause, bind: Bind): Operand {
  const { parts, span } = node;
  const mayBeAlias = parts.length === 1 || (parts.length === 2 && sameName(parts[0], "alias"));
  const definitions = (mayBeAlias && clause.aliases?.get(parts.at(-1)!.toLowerCase())) || [];
  const alias = definitions.findLast(({ position }) => position < (clause.position ?? Infinity));
  const hidden =
    alias && clause.aliasHides && clause.scope.matches(node).every(({ column }) => clause.aliasHides!(column));
  const entry = hidden ? undefined : clause.scope.find(node);
  if (entry) return operandOf({ ...entry.column, span });
  if (alias) {
    const operand = bind(alias.expression, {
      ...clause,
      position: alias.position,
      aliasHides: undefined,
      lambdaParameters: undefined,
    });
    if (isVolatile(operand.expr)) throw unsupported("Reusing the alias of a volatile expression", span);
    return operand;
  }
  const outer = bindOuterName(node, clause, bind) ?? bindCompoundName(node, clause, bind);
  if (outer) return outer;
  if (parts.length === 1 && BARE_FUNCTIONS.test(parts[0]!)) return bind(call(parts[0]!.toLowerCase(), [], span));
  if (definitions.length > 0) throw invalidQuery(`The alias "${parts[0]}" is used before it is defined.`, span);
  throw clause.scope.unknownColumn(node, clause.aliases?.keys());
}

function bindParameter({ key, span }: ParameterNode, { params }: Environment): Operand {
  const given = findParameter(params, key);
  if (!given) throw new QueryError({ code: "invalid-input", message: `No value was given for $${key}.`, span });
  const { value, type } = given;
  const isOpen = value !== null && params.open?.has(key);
  return operandOf(isOpen ? openParameter(key, type, span) : literal(value, type, span), type.id === "VARCHAR");
}

function bindOperator(node: OperatorNode, clause: Clause, bind: Bind): Expr {
  const { operator: symbol, args, span } = node;
  if (symbol === "BETWEEN") return bindBetween(node, clause, bind);
  if (symbol.startsWith("!~~")) return bind(operator("NOT", [{ ...node, operator: symbol.slice(1) }], span)).expr;
  const operands = args.map((arg) => bind(arg));
  if (symbol === "AND" || symbol === "OR") {
    return conditional(symbol === "AND" ? "and" : "or", operands.map(asCondition), BOOLEAN, span);
  }
  if (symbol === "COLLATE") {
    const [{ expr }, { constant }] = operands as [Operand, Operand];
    const text = expr.type.id === "NULL" ? castTo(expr, VARCHAR) : expr;
    return apply(collating(collatedType(text.type, constant as string, span)), [text], span);
  }
  if (symbol === "NOT") return callScalar("not", [operandOf(asCondition(operands[0]!))], span);
  const dividesIntegers = symbol === "/" && clause.environment.context.settings.integer_division;
  return callScalar(dividesIntegers ? "//" : (OPERATOR_FUNCTIONS[symbol] ?? symbol), operands, span);
}

/** The operand is bound twice, so that the budget counts both copies. */
function bindBetween({ args: [operand, low, high], span }: OperatorNode, clause: Clause, bind: Bind): Expr {
  const [first, second] = [bind(operand!), bind(operand!)];
  if (isVolatile(first.expr))
    return bind(evaluatedOnce(operand!, clause, (value) => operator("BETWEEN", [value, low!, high!], span))).expr;
  const bounds = [callScalar(">=", [first, bind(low!)], span), callScalar("<=", [second, bind(high!)], span)];
  return conditional("and", bounds, BOOLEAN, span);
}

function bindCase(node: CaseNode, clause: Clause, bind: Bind): Expr {
  const { operand, branches, otherwise, span } = node;
  const copies = operand ? branches.map(() => bind(operand)) : [];
  if (copies.length > 1 && isVolatile(copies[0]!.expr))
    return bind(evaluatedOnce(operand!, clause, (value) => ({ ...node, operand: value }))).expr;
  const test = (when: Expression, i: number): Operand =>
    operand ? operandOf(callScalar("=", [copies[i]!, bind(when)], when.span)) : bind(when);
  return caseOf([...branches.flatMap(({ when, result }, i) => [test(when, i), bind(result)]), bind(otherwise)], span);
}
