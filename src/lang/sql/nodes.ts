import type { Span } from "../../types/diagnostic.ts";
import type { CallNode, CastNode, Expression, OperatorNode, QueryNode, StarItem, TableNode, TypeNode } from "./ast.ts";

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
  const { span } = from;
  return { kind: "query", body: { kind: "select", items: [star(span)], from, span }, span };
}
