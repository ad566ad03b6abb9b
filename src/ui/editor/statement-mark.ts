import type { editor } from "monaco-editor/editor";
import type { EditorTab } from "../store/state.ts";
import { partToRun } from "../store/tabs/statements.ts";
import { rangeOf } from "./monaco.ts";

const MARK = { isWholeLine: true, className: "current-statement", linesDecorationsClassName: "current-statement-bar" };

/** Gives a function that marks which of several statements would run. */
export function statementMarker(view: editor.ICodeEditor): (tab: EditorTab) => void {
  const marks = view.createDecorationsCollection();
  return (tab) => {
    const { kind, span } = partToRun(tab);
    const sharesLine =
      /\S[^\S\n]*$/.test(tab.text.slice(Math.max(0, span.from - 80), span.from)) ||
      /^[^\S\n]*\w/.test(tab.text.slice(span.to));
    const options = { ...MARK, isWholeLine: !sharesLine };
    marks.set(kind === "statement" ? [{ range: rangeOf(view.getModel()!, span), options }] : []);
  };
}
