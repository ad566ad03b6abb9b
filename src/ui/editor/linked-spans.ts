import type { editor } from "monaco-editor/editor";
import type { Span } from "../../types/diagnostic.ts";
import { highlightsOf } from "../store/reports/selection.ts";
import { activeTab, hasSource, reportOf, type WorkbenchState } from "../store/state.ts";
import { spansInText } from "../store/tabs/source.ts";
import { rangeOf } from "./monaco.ts";

function linkedSpans(state: WorkbenchState): Span[] {
  const { run, linked, text } = activeTab(state);
  const report = reportOf(run);
  if (state.output === "results" || !report || !hasSource(run)) return [];
  const spans = spansInText(run.source, text, highlightsOf(report, linked).spans);
  // A caret between clauses is in nothing narrower than the statement, which would flash as the caret passes.
  return linked?.by === "editor" ? spans.filter(({ from, to }) => !text.slice(from, to).includes("\n")) : spans;
}

/** Gives a function that marks the text of what is selected in the report. It leaves the editor's selection, which would run. */
export function linkMarker(view: editor.ICodeEditor): (state: WorkbenchState, previous?: WorkbenchState) => void {
  const marks = view.createDecorationsCollection();
  return (state, previous) => {
    const tab = activeTab(state);
    const before = previous && activeTab(previous);
    if (tab === before && state.output === previous?.output) return;
    const ranges = linkedSpans(state).map((span) => rangeOf(view.getModel()!, span));
    marks.set(ranges.map((range) => ({ range, options: { inlineClassName: "linked-text" } })));
    if (ranges[0] && tab.linked !== before?.linked && tab.linked?.by !== "editor")
      view.revealRangeInCenterIfOutsideViewport(ranges[0]);
  };
}
