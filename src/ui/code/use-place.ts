import { useMemo, useState } from "react";
import type { PrimitiveReport, Report } from "../../types/api/report.ts";
import type { Span } from "../../types/diagnostic.ts";
import { useWorkbench } from "../store/context.ts";
import { primitivesOf, type Selection, type Target } from "../store/reports/selection.ts";
import { useSelection } from "../store/reports/use-selection.ts";
import type { CodeLine } from "./CodePane.tsx";
import { type Form, spansIn } from "./lines.ts";
import { hottest, type Place, placeOf, primitiveFor } from "./place.ts";

interface View {
  readonly shown: Place;
  readonly picked?: CodeLine | undefined;
}

interface LinkedView extends View {
  /** The part of the query whose lines light up. */
  readonly text: Span | undefined;
  readonly linked: readonly PrimitiveReport[];
  readonly show: (place: Place) => void;
  readonly pick: (line: CodeLine) => void;
}

/**
 * What the Code tab shows for the shared selection. That knows nothing of routines, drivers or a compared report, so
 * a choice made here is kept here too, for as long as the selection that it made stands.
 */
export function usePlace(report: Report): LinkedView {
  const { tabs } = useWorkbench();
  const highlights = useSelection(report);
  const { selection } = highlights;
  const [own, setOwn] = useState<View & { selection: Selection | undefined }>();
  const { shown, picked } = useMemo((): View => {
    if (own && own.selection === selection) return own;
    const primitive = primitiveFor(report, selection, highlights);
    if (!primitive) return { shown: own?.shown ?? placeOf(report, hottest(primitivesOf(report))!) };
    const line = selection?.kind === "line" && { fn: primitive, form: selection.listing as Form, line: selection.line };
    return { shown: placeOf(report, primitive), picked: line || undefined };
  }, [report, own, selection, highlights]);

  const choose = (view: View, target: Target | undefined): void => {
    const next = target && { ...target, by: "code" as const };
    setOwn({ ...view, selection: next });
    tabs.link(next);
  };
  const targetOf = ({ primitive }: Place): Target | undefined => primitive && { kind: "primitive", primitive };
  return {
    shown,
    picked,
    text: selection && selection.kind !== "primitive" && "span" in selection ? selection.span : undefined,
    linked: highlights.primitives,
    show: (place) => choose({ shown: place }, targetOf(place)),
    pick: (pointed) => {
      const { fn, form, line } = pointed;
      const [span, { primitive }] = [spansIn(fn, form)[line], shown];
      const target: Target | undefined =
        primitive && fn === primitive
          ? { kind: "line", primitive, listing: form, line, span }
          : span && { kind: "text", span };
      choose({ shown, picked: pointed }, target ?? targetOf(shown));
    },
  };
}
