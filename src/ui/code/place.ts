import type { FunctionReport, PipelineReport, PrimitiveReport, Report } from "../../types/api/report.ts";
import type { Span } from "../../types/diagnostic.ts";
import { type Highlights, isSameSpan, narrowest, primitivesOf, type Target } from "../store/reports/selection.ts";
import { spansIn } from "./lines.ts";

/** A function on view: a primitive, a routine that it calls, or the pipeline's driver. */
export interface Place {
  readonly pipeline: PipelineReport;
  readonly primitive?: PrimitiveReport | undefined;
  readonly fn: FunctionReport;
}

export function placeOf({ pipelines }: Report, primitive: PrimitiveReport): Place {
  return { pipeline: pipelines.find(({ primitives }) => primitives.includes(primitive))!, primitive, fn: primitive };
}

export function hottest(primitives: readonly PrimitiveReport[]): PrimitiveReport | undefined {
  const cost = ({ workerMs, estimatedCyclesPerRow }: PrimitiveReport): number => workerMs ?? estimatedCyclesPerRow;
  return primitives.toSorted((a, b) => cost(b) - cost(a))[0];
}

/** Each after its caller. */
export function routinesOf(pipeline: PipelineReport, fn: FunctionReport): FunctionReport[] {
  const reached = new Set(fn.routines);
  for (const index of reached) for (const callee of pipeline.routines[index]!.routines) reached.add(callee);
  return Array.from(reached, (index) => pipeline.routines[index]!);
}

/** Those with code for the least expression around `text`. Fusion may have put it into a later operator's primitive. */
function primitivesComputing(report: Report, text: Span, otherSpans: readonly Span[] = []): PrimitiveReport[] {
  const all = primitivesOf(report);
  const span = narrowest([...all.flatMap((each) => spansIn(each, "ir")), ...otherSpans], text);
  return all.filter((each) => spansIn(each, "ir").some((line) => isSameSpan(line, span)));
}

export function primitiveFor(
  report: Report,
  target: Target | undefined,
  highlights: Highlights,
): PrimitiveReport | undefined {
  const found = target?.kind === "text" ? primitivesComputing(report, target.span, highlights.spans) : [];
  return (
    hottest(found.filter((each) => highlights.primitives.includes(each))) ??
    hottest(found) ??
    hottest(highlights.primitives)
  );
}

/** The primitive of another report of the same query that is most like this one, and if it can be, computes `text`. */
export function counterpart(other: Report, primitive: PrimitiveReport, text?: Span): PrimitiveReport | undefined {
  const forText = text ? primitivesComputing(other, text) : [];
  const kind = (name: string): string | undefined => name.split("_")[0];
  // The weightiest first.
  const likeness = (each: PrimitiveReport): number =>
    [
      forText.includes(each),
      each.node === primitive.node,
      each.name === primitive.name,
      kind(each.name) === kind(primitive.name),
      isSameSpan(each.span, primitive.span),
    ].reduce((sum, isAlike) => 2 * sum + Number(isAlike), 0);
  return primitivesOf(other).sort((a, b) => likeness(b) - likeness(a))[0];
}
