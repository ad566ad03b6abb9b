import { QueryError, type Span } from "../types/diagnostic.ts";
import { withoutSecrets } from "../types/secrets.ts";
import { displayWidth, printable, printableLines } from "./terminal.ts";

/** Characters of a long line to show before the error, and from its start onwards. */
const CONTEXT = 70;

/** The message, then where known its place in `source` and a hint. */
export function describeError(error: unknown, source = ""): string {
  const lines = printableLines(`error: ${error instanceof Error ? error.message : String(error)}`);
  if (error instanceof QueryError) {
    // An excerpt could show a key.
    if (error.span && source.trim() && withoutSecrets(source) === source) lines.push(...excerpt(source, error.span));
    if (error.hint) lines.push(...printableLines(`hint: ${error.hint}`));
  }
  return `${lines.join("\n")}\n`;
}

function excerpt(source: string, span: Span): string[] {
  // An error at the end of the text belongs on its last line, not on the empty one after it.
  const from = Math.min(span.from, source.trimEnd().length);
  const linesBefore = source.slice(0, from).split("\n");
  const before = linesBefore.at(-1) ?? "";
  const rest = source.slice(from).split(/\r?\n/, 1)[0] ?? "";

  const left = shown(before.length > CONTEXT ? `…${before.slice(-CONTEXT)}` : before);
  const right = rest.length > CONTEXT ? `${rest.slice(0, CONTEXT)}…` : rest;
  const carets = "^".repeat(Math.max(1, displayWidth(shown(right.slice(0, span.to - from)))));
  const label = `line ${linesBefore.length}: `;
  return [label + left + shown(right), " ".repeat(displayWidth(label + left)) + carets];
}

function shown(code: string): string {
  return printable(code.replaceAll("\t", "  "));
}
