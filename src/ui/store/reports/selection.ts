import type { PlanReport, PrimitiveReport, Report } from "../../../types/api/report.ts";
import type { Span } from "../../../types/diagnostic.ts";

/** A part of a report. Spans count from the start of the text that ran, as the report's own do. */
export type Target =
  | { readonly kind: "text"; readonly span: Span }
  | { readonly kind: "node"; readonly node: number }
  | { readonly kind: "primitive"; readonly primitive: PrimitiveReport }
  | {
      readonly kind: "line";
      readonly primitive: PrimitiveReport;
      /** Which of the primitive's listings, and the line's place in it. */
      readonly listing: string;
      readonly line: number;
      readonly span?: Span | undefined;
    };

/** The view in `by` already shows the target, and the others scroll to it. */
export type Selection = Target & { readonly by: "editor" | "plan" | "code" | "profile" };

/** All that lights up for a selection. */
export interface Highlights {
  readonly spans: readonly Span[];
  readonly node: PlanReport | undefined;
  /** In running order. */
  readonly primitives: readonly PrimitiveReport[];
}

const NOTHING: Highlights = { spans: [], node: undefined, primitives: [] };

/** Each node before its inputs. */
export function nodesOf<Node extends { readonly children: readonly Node[] }>(root: Node): Node[] {
  return [root, ...root.children.flatMap(nodesOf)];
}

export function primitivesOf({ pipelines }: Report): PrimitiveReport[] {
  return pipelines.flatMap(({ primitives }) => primitives);
}

/** A caret at either end of a span is in it. */
export function containsSpan(outer: Span, inner: Span): boolean {
  return outer.from <= inner.from && inner.to <= outer.to;
}

/** The shortest of the spans that hold `inner`, and the first of equals. */
export function narrowest(spans: readonly (Span | undefined)[], inner: Span): Span | undefined {
  const holders = spans.filter((span): span is Span => span !== undefined && containsSpan(span, inner));
  return holders.sort((a, b) => a.to - a.from - (b.to - b.from))[0];
}

export function isSameSpan(a: Span | undefined, b: Span | undefined): boolean {
  return a !== undefined && a.from === b?.from && a.to === b.to;
}

export function highlightsOf(report: Report, target: Target | undefined): Highlights {
  if (!target) return NOTHING;
  if (target.kind === "text") return highlightsOfText(report, target.span);
  const id = target.kind === "node" ? target.node : target.primitive.node;
  const node = nodesOf(report.plan).find((each) => each.id === id);
  const ownSpans = node?.spans ?? [];
  if (target.kind === "node")
    return { spans: ownSpans, node, primitives: primitivesOf(report).filter((each) => each.node === id) };
  const span = (target.kind === "line" && target.span) || target.primitive.span;
  return { spans: span ? [span] : ownSpans, node, primitives: [target.primitive] };
}

function highlightsOfText(report: Report, text: Span): Highlights {
  // Inputs first: of two nodes that name an expression, the one that computes it is the lower.
  const nodes = nodesOf(report.plan).reverse();
  const all = primitivesOf(report);
  const span = narrowest([...all.map((each) => each.span), ...nodes.flatMap((node) => node.spans)], text);
  if (!span) return NOTHING;
  const exact = all.filter((each) => isSameSpan(each.span, span));
  const owner = nodes.find((node) => node.spans.some((each) => isSameSpan(each, span)));
  const node = owner ?? nodes.find(({ id }) => id === exact[0]!.node);
  const own = all.filter((each) => each.node === node?.id);
  const inside = own.filter((each) => each.span && containsSpan(span, each.span));
  const around = narrowest(
    own.map((each) => each.span),
    span,
  );
  const fused = own.filter((each) => isSameSpan(each.span, around));
  return { spans: [span], node, primitives: [exact, inside, fused].find((found) => found.length > 0) ?? own };
}
