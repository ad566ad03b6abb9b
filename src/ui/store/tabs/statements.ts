import { splitStatements } from "../../../client/sql-text.ts";
import type { Span } from "../../../types/diagnostic.ts";
import type { Draft, EditorTab } from "../state.ts";

let last = { text: "", statements: [] as readonly Span[] };

/** Only SQL has statements that run apart from each other. */
function statementsOf({ language, text }: Draft): readonly Span[] {
  if (language !== "sql") return [];
  if (text !== last.text) last = { text, statements: splitStatements(text) };
  return last.statements;
}

export interface Part {
  readonly kind: "selection" | "statement" | "all";
  readonly span: Span;
}

/** The selection if there is one, and otherwise the statement at the caret. Between two, that is the one before. */
export function partToRun(tab: EditorTab): Part {
  const { text, selection } = tab;
  if (text.slice(selection.from, selection.to).trim()) return { kind: "selection", span: selection };
  const statements = statementsOf(tab);
  if (statements.length < 2) return { kind: "all", span: { from: 0, to: text.length } };
  const caret = selection.from;
  const next = statements.findIndex(({ to }) => caret <= to);
  if (next <= 0) return { kind: "statement", span: statements.at(next)! };
  const { from } = statements[next]!;
  const isIndent =
    !text.slice(caret, from).includes("\n") && text.slice(statements[next - 1]!.to, caret).includes("\n");
  return { kind: "statement", span: statements[caret >= from || isIndent ? next : next - 1]! };
}
