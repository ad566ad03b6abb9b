import type { Expr } from "../../../../expr/expr.ts";
import { type Span, typeMismatch, unsupported } from "../../../../types/diagnostic.ts";
import { check } from "../../../dsl/check.ts";
import { callProgram } from "../../../dsl/tables/call.ts";
import { ColumnNames } from "../../../dsl/tables/free-names.ts";
import type { CallNode, Expression } from "../../ast.ts";
import { bareName } from "../../nodes.ts";
import type { Clause } from "./expression.ts";
import type { Operand } from "./operand.ts";

/** `athena('program')`. A free name means what it would in SQL at this place. */
export function bindAthena(
  { args, span }: CallNode,
  [operand, ...others]: readonly Operand[],
  { scope, aliases, environment }: Clause,
  bind: (node: Expression) => Operand,
): Expr {
  if (operand?.type.id !== "VARCHAR" || operand.constant === null || others.length > 0)
    throw typeMismatch("athena takes one string: the program.", span);
  if (operand.constant === undefined) throw unsupported("A program that is not a constant", span);

  const text = operand.constant as string;
  const place = placeWithin(args[0]!);
  const resolve = (name: string, at: Span): Expr | undefined => {
    const node = bareName(name, place(at));
    return scope.matches(node).length > 0 || aliases?.has(name.toLowerCase()) ? bind(node).expr : undefined;
  };
  const columns = new ColumnNames(scope, resolve, place);
  const typed = check(text, columns, environment.context.functions?.registry);
  environment.budget.spend("terms", span, typed.schedule.live.length);
  const names = [...new Set([...typed.inputs.map(({ name }) => name), ...columns.bound.keys()])];
  return callProgram(typed, columns.argumentsOf(typed), { span, program: { text, names } });
}

/** A place in a plain or dollar-quoted string is found exactly. For any other argument it is the whole of it. */
function placeWithin(node: Expression): (span: Span) => Span {
  const { from, to } = node.span;
  if (node.kind !== "string") return () => node.span;
  const { text, tagLength } = node;
  const quotes = tagLength ? [] : Array.from(text.matchAll(/'/g), ({ index }) => index);
  const opening = tagLength ?? 1;
  if (to - from !== text.length + quotes.length + 2 * opening) return () => node.span;
  const moved = (offset: number): number => from + opening + offset + quotes.findLastIndex((at) => at < offset) + 1;
  return (span) => ({ from: moved(span.from), to: moved(span.to) });
}
