import type { FunctionReport } from "../../types/api/report.ts";
import type { Span } from "../../types/diagnostic.ts";
import { containsSpan, isSameSpan, narrowest } from "../store/reports/selection.ts";
import { instructionOn } from "./instruction-help.ts";

export const FORMS = { unoptimisedIr: "IR as staged", ir: "Optimised IR", wat: "WAT" };
export type Form = keyof typeof FORMS;

export interface LinePlace {
  readonly form: Form;
  readonly line: number;
}

/** `same` is the picked instruction in any form, and `related` is other code for the same part of the query. */
export type Link = "same" | "related" | undefined;

export function spansIn({ lines }: FunctionReport, form: Form): (Span | undefined)[] {
  return (form === "wat" ? lines.wat.map((line) => lines.ir[line]) : lines[form]).map((span) => span ?? undefined);
}

/** The lines of the longest loop, `to` not among them. */
export function hotLoop(lines: readonly string[]): Span | undefined {
  let longest: Span | undefined;
  for (let from = 0; from < lines.length; from++) {
    const indent = /^ +(?=loop)/.exec(lines[from]!)?.[0];
    if (!indent) continue;
    let last = from + 1;
    while (lines[last]?.startsWith(`${indent} `)) last++;
    if (!longest || last + 1 - from > longest.to - longest.from) longest = { from, to: last + 1 };
    from = last;
  }
  return longest;
}

export function linksOfLine(fn: FunctionReport, picked: LinePlace, form: Form): Link[] {
  const irLine = (place: LinePlace): number | undefined =>
    ({ unoptimisedIr: undefined, ir: place.line, wat: fn.lines.wat[place.line] })[place.form];
  const instruction = irLine(picked);
  const span = spansIn(fn, picked.form)[picked.line];
  return spansIn(fn, form).map((each, line) => {
    const isSame =
      instruction === undefined ? form === picked.form && line === picked.line : irLine({ form, line }) === instruction;
    return isSame ? "same" : isSameSpan(each, span) ? "related" : undefined;
  });
}

/** The code for all that lies in `text` or, failing that, for the least expression around it. */
export function linksOfText(fn: FunctionReport, text: Span, form: Form): Link[] {
  const staged = spansIn(fn, "unoptimisedIr");
  const around = staged.some((span) => span && containsSpan(text, span)) ? undefined : narrowest(staged, text);
  return spansIn(fn, form).map((span) =>
    span && (containsSpan(text, span) || isSameSpan(span, around)) ? "related" : undefined,
  );
}

/** Numbers the parts of the query in the order in which the function comes to them. */
export function partsOf(fn: FunctionReport): (span: Span) => number {
  const key = ({ from, to }: Span): string => `${from} ${to}`;
  const keys = new Set([...fn.lines.ir, ...fn.lines.unoptimisedIr].flatMap((span) => (span ? key(span) : [])));
  const numbers = new Map(Array.from(keys, (each, i) => [each, i]));
  return (span) => numbers.get(key(span))!;
}

/** The line to scroll to: the picked instruction if there is one, or else related code, in the hot loop if possible. */
export function firstLinked(
  lines: readonly string[],
  links: readonly Link[],
  loop: Span | undefined,
): number | undefined {
  // In WAT, other code may come between an instruction and the pushing of its first operand.
  const instruction = links.findIndex(
    (link, line) => link === "same" && !/^local|const$/.test(instructionOn(lines[line]!)),
  );
  const choices = [instruction, links.indexOf("same"), links.indexOf("related", loop?.from), links.indexOf("related")];
  return choices.find((line) => line >= 0);
}
