import type { ReactNode } from "react";
import { type CodeLine, tintOf } from "./CodePane.tsx";
import { helpOn, instructionOn } from "./instruction-help.ts";
import { partsOf, spansIn } from "./lines.ts";

const MAX_EXCERPT_LENGTH = 120;

/** What a line does, and the part of `query` that it came from. */
export function HelpLine({ pointed, query }: { pointed: CodeLine | undefined; query: string }): ReactNode {
  if (!pointed)
    return (
      <footer role="status" aria-label="Instruction">
        <span>
          Point at a line for help, and click to follow it. Each colour is a part of the query; the bar marks the hot
          loop.
        </span>
      </footer>
    );
  const { fn, form, line } = pointed;
  const instruction = instructionOn(fn[form].split("\n", line + 1)[line] ?? "");
  const span = spansIn(fn, form)[line];
  return (
    <footer role="status" aria-label="Instruction">
      <code>{instruction}</code> <span title={helpOn(instruction)}>{helpOn(instruction)}</span>{" "}
      {span && (
        <code className="tinted" style={tintOf(partsOf(fn)(span))}>
          {query.slice(span.from, Math.min(span.to, span.from + MAX_EXCERPT_LENGTH))}
        </code>
      )}
    </footer>
  );
}
