import { editor, MarkerSeverity } from "monaco-editor/editor";
import { useEffect, useRef, type ReactNode } from "react";
import { useWorkbench } from "../store/context.ts";
import { activeTab, type EditorTab, LANGUAGE_NAMES, type Marker, type WorkbenchState } from "../store/state.ts";
import type { Workbench } from "../store/workbench.ts";
import { acceptOnlyChosenOnEnter, registerLanguages } from "./assistance.ts";
import { linkMarker } from "./linked-spans.ts";
import { createEditor, rangeOf } from "./monaco.ts";
import { statementMarker } from "./statement-mark.ts";

export function Editor(): ReactNode {
  const workbench = useWorkbench();
  const container = useRef<HTMLElement>(null);
  useEffect(() => mountEditor(container.current!, workbench), [workbench]);
  return <section ref={container} className="editor" aria-label="Query" />;
}

/** A tab's text with its undo history, and where its caret and scroll bars were. */
interface Buffer {
  readonly model: editor.ITextModel;
  viewState: editor.ICodeEditorViewState | null;
}

/** Keeps an editor and the store in step. Returns a function that removes it. */
function mountEditor(container: HTMLElement, workbench: Workbench): () => void {
  const { tabs, store } = workbench;
  const languages = registerLanguages(workbench);
  const view = createEditor(container);
  const buffers = new Map<number, Buffer>();
  const markLinked = linkMarker(view);
  const markStatement = statementMarker(view);
  acceptOnlyChosenOnEnter(view);

  function showTab({ id, text, language }: EditorTab): void {
    for (const [owner, buffer] of buffers) {
      if (buffer.model === view.getModel()) buffer.viewState = view.saveViewState();
      if (!tabs.find(owner)) {
        buffer.model.dispose();
        buffers.delete(owner);
      }
    }
    if (!buffers.has(id)) buffers.set(id, { model: createModel(text, language), viewState: null });
    const { model, viewState } = buffers.get(id)!;
    view.setModel(model);
    view.restoreViewState(viewState);
    // Otherwise the visible lines get their colours only once the browser is idle.
    view.handleInitialized!();
  }

  function follow(state: WorkbenchState, previous?: WorkbenchState): void {
    const tab = activeTab(state);
    const before = previous && activeTab(previous);
    const isAnother = tab.id !== before?.id;
    if (isAnother) showTab(tab);
    const model = view.getModel()!;
    if ((isAnother || tab.text !== before.text) && tab.text !== model.getValue()) replaceText(view, tab.text);
    if (isAnother || tab.language !== before.language) {
      editor.setModelLanguage(model, tab.language);
      view.updateOptions({ ariaLabel: `${LANGUAGE_NAMES[tab.language]} editor` });
    }
    if (isAnother || tab.marker !== before.marker || tab.problems !== before.problems) showErrors(model, tab);
    markLinked(state, previous);
    if (tab !== before) markStatement(tab);
    if (tab.run.status === "running" && before?.run.status !== "running")
      for (const action of ["hideSuggestWidget", "closeParameterHints"]) view.trigger("run", action, {});
    if (!state.reveal || state.reveal === previous?.reveal) return;
    if (previous && state.reveal.insert) view.trigger("sidebar", "paste", { text: state.reveal.insert });
    if (state.reveal.offset !== undefined) {
      const position = model.getPositionAt(state.reveal.offset);
      view.setPosition(position);
      view.revealPositionInCenterIfOutsideViewport(position);
    }
    view.focus();
  }

  follow(workbench.state);
  if (document.activeElement === document.body) view.focus();
  view.onDidChangeModelContent(() => tabs.edit({ text: view.getValue() }));
  view.onDidChangeCursorSelection(({ selection }) => {
    const model = view.getModel()!;
    tabs.select({
      from: model.getOffsetAt(selection.getStartPosition()),
      to: model.getOffsetAt(selection.getEndPosition()),
    });
  });
  const unsubscribe = store.subscribe(follow);
  return () => {
    unsubscribe();
    for (const each of [view, ...languages, ...Array.from(buffers.values(), ({ model }) => model)]) each.dispose();
  };
}

/** As one step that can be undone. */
function replaceText(view: editor.ICodeEditor, text: string): void {
  view.pushUndoStop();
  view.executeEdits("store", [{ range: view.getModel()!.getFullModelRange(), text }]);
  view.pushUndoStop();
}

function createModel(text: string, language: string): editor.ITextModel {
  const model = editor.createModel(text, language);
  // The store's offsets count one character a line break, on Windows too.
  model.setEOL(editor.EndOfLineSequence.LF);
  model.updateOptions({ tabSize: 2, indentSize: 2, insertSpaces: true });
  return model;
}

function showErrors(model: editor.ITextModel, { marker, problems = [] }: EditorTab): void {
  const placed = problems.filter(
    (each): each is Marker => each.span !== undefined && each.span.from !== marker?.span.from,
  );
  const markers = [...placed, ...(marker ? [marker] : [])].map((each) => markerData(model, each));
  editor.setModelMarkers(model, "x128", markers);
}

function markerData(model: editor.ITextModel, { span, message, hint }: Marker): editor.IMarkerData {
  // An error at the end of the text has nothing to underline but the last character before it.
  const last = model.getValue().trimEnd().length - 1;
  const { startLineNumber, startColumn, endLineNumber, endColumn } = rangeOf(
    model,
    span.from > last ? { from: last, to: last + 1 } : span,
  );
  return {
    startLineNumber,
    startColumn,
    endLineNumber,
    endColumn,
    severity: MarkerSeverity.Error,
    message: hint ? `${message}\n${hint}` : message,
  };
}
