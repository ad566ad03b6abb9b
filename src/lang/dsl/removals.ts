import type { Removal } from "../../types/api/editing.ts";
import type { Span } from "../../types/diagnostic.ts";
import type { Expression, Statement } from "./ast.ts";
import type { TypedProgram } from "./check.ts";
import type { Graph } from "./graph.ts";
import { tokenise } from "./lexer.ts";
import { parse } from "./parser.ts";

/** By the offset of each infix operator, the text that it computes. */
function operatorExtents(program: readonly Statement[]): Map<number, Span> {
  const extents = new Map<number, Span>();
  const visit = (part: Statement | Expression): void => {
    if (part.kind === "when") [part.condition, ...part.body, ...part.otherwise].forEach(visit);
    if (part.kind === "assignment") visit(part.value);
    if (part.kind === "prefix") visit(part.operand);
    if (part.kind === "call") part.args.forEach(visit);
    if (part.kind !== "chain") return;
    visit(part.first);
    for (const { span, operand } of part.steps) {
      extents.set(span.from, { from: part.span.from, to: operand.span.to });
      visit(operand);
    }
  };
  program.forEach(visit);
  return extents;
}

/** An expression's span leaves out the brackets of its first and last operands. */
function balanced(text: string, { from, to }: Span): Span {
  let open = 0;
  for (const token of tokenise(text.slice(from, to))) {
    if (token.text === "(") open++;
    else if (token.text === ")" && open > 0) open--;
    else if (token.text === ")") from = text.lastIndexOf("(", from - 1);
  }
  for (; open > 0; open--) to = text.indexOf(")", to) + 1;
  return { from, to };
}

/** What checking and scheduling left out of a program, in the order of its text. None lies inside another. */
export function removalsOf({ nodes, skipped, source }: Graph, { schedule }: TypedProgram): Removal[] {
  // A conversion shares the span of its operator, which may well have stayed.
  const kept = new Set(schedule.live.map(({ span }) => span));
  const extents = operatorExtents(parse(source));
  const calls = nodes.flatMap(({ kind, span }) => (kind === "call" ? { span, reason: "unused" as const } : []));
  const all = [...calls, ...skipped]
    .filter(({ span }) => !kept.has(span))
    .map(({ span, reason }) => ({ span: extents.get(span.from) ?? span, reason }))
    .sort((a, b) => a.span.from - b.span.from || b.span.to - a.span.to);
  const removals: Removal[] = [];
  for (const { span: inner, reason } of all) {
    if (inner.from < (removals.at(-1)?.span.to ?? 0)) continue;
    const span = balanced(source.text, inner);
    removals.push({ text: source.text.slice(span.from, span.to), span, reason });
  }
  return removals;
}
