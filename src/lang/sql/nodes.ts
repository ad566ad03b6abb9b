import type { Span } from "../../types/diagnostic.ts";
import type {
  CallNode,
  CastNode,
  Expression,
  ExpressionItem,
  NameNode,
  OperatorNode,
  QueryNode,
  SelectItem,
  StarItem,
  TableNode,
  TypeNode,
} from "./ast.ts";

export function operator(name: string, args: readonly Expression[], span: Span): OperatorNode {
  return { kind: "operator", operator: name, args, span };
}

export function call(name: string, args: readonly Expression[], span: Span): CallNode {
  return { kind: "call", name, args, span };
}

export function cast(operand: Expression, to: TypeNode, span: Span, tolerant = false): CastNode {
  return { kind: "cast", operand, to, tolerant, span };
}

export function text(value: string, span: Span): Expression {
  return { kind: "string", text: value, span };
}

export function number(value: number, span: Span): Expression {
  return { kind: "number", text: String(value), span };
}

export function star(span: Span): StarItem {
  return { kind: "star", table: undefined, schema: [], exclude: [], replace: [], rename: [], span };
}

export function selectAllFrom(from: TableNode): QueryNode {
  return selectQuery([star(from.span)], from.span, from);
}

export function item(expression: Expression, alias?: string): ExpressionItem {
  return { kind: "expression", expression, alias };
}

/** A name without a table's before it. */
export function bareName(name: string, span: Span): NameNode {
  return { kind: "name", parts: [name], span };
}

/** `SELECT items [FROM from]` as a whole query. */
export function selectQuery(items: readonly SelectItem[], span: Span, from?: TableNode): QueryNode {
  return { kind: "query", body: { kind: "select", items, from, span }, span };
}
