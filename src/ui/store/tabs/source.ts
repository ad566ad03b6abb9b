import type { Span } from "../../../types/diagnostic.ts";
import { containsSpan } from "../reports/selection.ts";
import type { Draft, EditorTab } from "../state.ts";
import { partToRun } from "./statements.ts";

/** A tab as it was when it ran, and the part of its text that did. A report's spans count from that part's start. */
export interface Source extends Draft {
  readonly ran: Span;
}

export function sourceOf({ title, language, text, table }: Draft, ran: Span = { from: 0, to: text.length }): Source {
  return { title, language, text, table, ran };
}

export function sourceToRun(tab: EditorTab): Source {
  return sourceOf(tab, partToRun(tab).span);
}

/** The query that ran, without the text around it. */
export function queryOf({ ran, text, ...rest }: Source): Draft {
  return { ...rest, text: text.slice(ran.from, ran.to) };
}

/** Where a report's spans are in the tab's present text, less those that start or end in what has been edited. */
export function spansInText({ text, ran }: Source, now: string, spans: readonly Span[]): Span[] {
  const move = spanMapper(text, now);
  return spans.flatMap((span) => move(shifted(span, ran.from)) ?? []);
}

/** The reverse: nothing for text that did not run. */
export function spanInReport({ text, ran }: Source, now: string, span: Span): Span | undefined {
  const then = spanMapper(now, text)(span);
  return then && containsSpan(ran, then) ? shifted(then, -ran.from) : undefined;
}

export function shifted({ from, to }: Span, by: number): Span {
  return { from: from + by, to: to + by };
}

/** Takes everything between the first difference and the last to have been edited. */
function spanMapper(before: string, after: string): (span: Span) => Span | undefined {
  const shorter = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shorter && before[head] === after[head]) head++;
  while (head + tail < shorter && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const tailStart = before.length - tail;
  const growth = after.length - before.length;
  return (span) => {
    if (span.to <= head) return span;
    if (span.from >= tailStart) return shifted(span, growth);
    return span.from < head && span.to > tailStart ? { from: span.from, to: span.to + growth } : undefined;
  };
}
