import { type Expr, literal, newColumn, substitute } from "../../../../expr/expr.ts";
import { anyElement } from "../../../../functions/nested/search.ts";
import { LIBRARY, resolveAmong } from "../../../../functions/resolve.ts";
import { hasCode, invalidQuery, QueryError, type Span } from "../../../../types/diagnostic.ts";
import { BIGINT, isJson, VARCHAR } from "../../../../types/sql-type.ts";
import type { CallNode, Expression, LambdaNode, NameNode, OperatorNode, StarItem } from "../../ast.ts";
import { bareName, call, number, operator, text } from "../../nodes.ts";
import { lambda, TAKES_LAMBDA } from "../../parse/nested.ts";
import { Scope } from "../scope.ts";
import type { Output } from "../select-list.ts";
import { bindUnnest, isUnnest } from "../unnest.ts";
import type { Bind, Clause } from "./expression.ts";
import { bindInvoke, findLambdaParameter, lambdaOperand } from "./lambda.ts";
import { apply, callScalar, castToParams, located, type Operand, operandOf } from "./operand.ts";

const TAKES_NAMES = /^struct_(pack|insert|update)$/;

/** Binds what only nested values have: their operators, lambdas, named fields and UNNEST. Undefined for anything else. */
export function bindNested(node: Expression, clause: Clause, bind: Bind): Expr | undefined {
  if (node.kind === "name") {
    const parameter = findLambdaParameter(node, clause);
    return (
      parameter && node.parts.slice(1).reduce((expr, part) => fieldOf(operandOf(expr), part, node.span), parameter)
    );
  }
  if (node.kind === "operator") return bindNestedOperator(node, bind);
  if (node.kind !== "call") return undefined;
  if (isUnnest(node)) return bindUnnest(node, clause, bind);
  if (node.name === "invoke") return bindInvoke(node, clause, bind);
  const sort = withDefaultNullOrder(node, clause);
  if (sort) return bind(sort).expr;
  const takesLambda = TAKES_LAMBDA.test(node.name);
  if (!takesLambda && !TAKES_NAMES.test(node.name)) return undefined;
  const operands = node.args.map((arg, i) =>
    arg.kind === "lambda" && takesLambda && i === 1
      ? lambdaOperand(arg, clause, bind)
      : { ...bind(arg), name: fieldName(node, i) },
  );
  return callScalar(node.name, operands, node.span);
}

/** A sort of a list puts NULLs where ORDER BY does, unless it says otherwise. */
function withDefaultNullOrder(node: CallNode, { environment }: Clause): CallNode | undefined {
  const { name, args, span } = node;
  const order = environment.context.settings.default_null_order;
  const [isSort, reverse] = /^(?:list_|array_)?(?:(reverse_)?sort|grade_up)$/.exec(name) ?? [];
  const options = reverse ? [order] : ["ASC", order];
  if (!isSort || order === "nulls_last" || args.length === 0 || args.length > options.length) return undefined;
  return {
    ...node,
    args: [...args, ...options.slice(args.length - 1).map((option) => text(option, span))],
  };
}

export function misplacedLambda(span: Span): QueryError {
  return invalidQuery("A lambda can only be an argument of a function that takes one, such as list_transform.", span);
}

/** A column gives its own name to a field. */
function fieldName({ args, names }: CallNode, position: number): string | undefined {
  const arg = args[position]!;
  return names?.[position] ?? (arg.kind === "name" ? arg.parts.at(-1) : undefined);
}

function bindNestedOperator(node: OperatorNode, bind: Bind): Expr | undefined {
  const { operator: symbol, args, span } = node;
  if (symbol.endsWith(" ANY"))
    return bindAny(
      symbol,
      args.map((arg) => bind(arg)),
      span,
    );
  switch (symbol) {
    case "ARRAY":
      return bind(call("list_value", args, span)).expr;
    case "[:]":
      return bind(call("list_slice", args, span)).expr;
    case "[]":
      return subscript(bind(args[0]!), bind(args[1]!), span);
    case ".":
      return fieldOf(bind(args[0]!), (args[1] as { text: string }).text, span);
    case "FOR":
      return bind(filteredComprehension(node)).expr;
    default:
      return undefined;
  }
}

/** `[result FOR x, i IN list IF condition]`. Elements are paired with their positions first, as the filter changes those. */
function filteredComprehension({ args, span }: OperatorNode): Expression {
  const [list, result, condition] = args as [Expression, LambdaNode, LambdaNode];
  const { params } = result;
  if (params.length === 1) return call("list_apply", [call("list_filter", [list, condition], span), result], span);
  const name = (param: string): Expression => bareName(param, span);
  const pairs = call("list_apply", [list, lambda(params, call("row", params.map(name), span), span)], span);
  // No query can write an empty name, so the pair hides no column.
  const parts = params.map((_, i) => operator("[]", [name(""), number(i + 1, span)], span));
  const ofPair = (written: LambdaNode): Expression => lambda([""], call("invoke", [written, ...parts], span), span);
  return call("list_apply", [call("list_filter", [pairs, ofPair(condition)], span), ofPair(result)], span);
}

function bindAny(symbol: string, operands: readonly Operand[], span: Span): Expr {
  const comparator = symbol.split(" ")[0]!;
  const fn = located(span, () => resolveAmong(symbol, anyElement(comparator, operands, LIBRARY), operands));
  return apply(fn, castToParams(operands, fn.params), span);
}

function subscript(subject: Operand, key: Operand, span: Span): Expr {
  if (isJson(subject.type)) return callScalar("json_extract", [subject, key], span);
  return callScalar(subject.type.id === "MAP" ? "map_extract_value" : "list_extract", [subject, key], span);
}

function fieldOf(subject: Operand, name: string, span: Span): Expr {
  if (isJson(subject.type))
    return subscript(subject, operandOf(literal(`$.${JSON.stringify(name)}`, VARCHAR, span)), span);
  const key = operandOf(literal(name, VARCHAR, span), true);
  return callScalar(subject.type.id === "MAP" ? "map_extract_value" : "struct_extract", [subject, key], span);
}

export function fieldAt(struct: Expr, position: number, span: Span): Expr {
  return callScalar("struct_extract_at", [operandOf(struct), operandOf(literal(BigInt(position + 1), BIGINT))], span);
}

/** Undefined if the name is not known. */
function bindIfKnown(name: NameNode, bind: Bind): Operand | undefined {
  try {
    return bind(name);
  } catch (error) {
    const isUnknown = hasCode(error, "unknown-column", "unknown-table");
    if (isUnknown) return undefined;
    throw error;
  }
}

/** What a name that is no column may still be: a field of one, as `s.a` is, or a table's whole row. */
export function bindCompoundName(node: NameNode, { scope }: Clause, bind: Bind): Operand | undefined {
  const { parts, span } = node;
  const last = parts.at(-1)!;
  if (parts.length === 1) {
    if (!scope.hasTable(last)) return undefined;
    const fields = scope.expand(last).map(({ column }) => ({ ...operandOf({ ...column, span }), name: column.name }));
    return operandOf(callScalar("struct_pack", fields, span));
  }
  const prefix = { ...node, parts: parts.slice(0, -1) };
  if (scope.hasTable(parts.at(-2)!) && scope.matches(prefix).length === 0) return undefined;
  const subject = bindIfKnown(prefix, bind);
  return subject && operandOf(fieldOf(subject, last, span));
}

/** Expands a star. For `s.*`, where `s` is a struct and not a table, the fields stand in as a table's columns. */
export function overStructFields(
  star: StarItem,
  clause: Clause,
  expand: (star: StarItem, clause: Clause) => Output[],
): Output[] {
  const { table, span } = star;
  const { scope } = clause;
  const struct =
    table !== undefined && !scope.hasTable(table) ? scope.find({ parts: [table], span })?.column : undefined;
  if (struct?.type.id !== "STRUCT" || struct.type.isTuple) return expand(star, clause);
  const columns = struct.type.fields.map(({ name, type }) => newColumn(name, type));
  const fields = new Map(columns.map(({ id }, i) => [id, fieldAt(struct, i, span)]));
  const entries = columns.map((column) => ({ table, column, visibility: "qualified" as const }));
  const outputs = expand(star, { ...clause, scope: new Scope([...scope.entries, ...entries]) });
  return outputs.map((output) => ({ ...output, expr: substitute(output.expr, fields) }));
}
