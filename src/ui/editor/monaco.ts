import { editor, Range } from "monaco-editor/editor";
import EditorWorker from "monaco-editor/editor/editor.worker?worker";
// The feature "suggest" leaves out the list itself.
import "monaco-editor/editor/contrib/suggest/browser/suggestController";
import "monaco-editor/features/bracketMatching/register";
import "monaco-editor/features/clipboard/register";
import "monaco-editor/features/codicon/register";
import "monaco-editor/features/comment/register";
import "monaco-editor/features/find/register";
import "monaco-editor/features/hover/register";
import "monaco-editor/features/linesOperations/register";
import "monaco-editor/features/multicursor/register";
import "monaco-editor/features/parameterHints/register";
import "monaco-editor/features/snippet/register";
import "monaco-editor/features/toggleTabFocusMode/register";
import "monaco-editor/features/wordOperations/register";
import type { Span } from "../../types/diagnostic.ts";

/** Monaco takes only literal colours, so they are read from the page's theme. */
function themeValue(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

/** The build shortens `#ffffff` to `#fff`, which Monaco's token rules refuse. */
function themeColor(name: string): string {
  return themeValue(name).replace(/^#(.)(.)(.)$/, "#$1$1$2$2$3$3");
}

function applyTheme(): void {
  editor.defineTheme("x128", {
    base: document.documentElement.dataset.theme === "dark" ? "vs-dark" : "vs",
    inherit: false,
    rules: [
      { token: "", foreground: themeColor("text") },
      ...["keyword", "type", "function", "string", "number", "comment"].map((token) => ({
        token,
        foreground: themeColor(`syntax-${token}`),
      })),
    ],
    colors: {
      "editor.background": themeColor("surface"),
      "editor.foreground": themeColor("text"),
      "editor.selectionBackground": themeColor("selection"),
      "editor.inactiveSelectionBackground": themeColor("accent-soft"),
      "editorLineNumber.foreground": themeColor("text-faint"),
      "editorLineNumber.dimmedForeground": themeColor("text-faint"),
      "editorLineNumber.activeForeground": themeColor("text"),
      "editorBracketMatch.background": themeColor("accent-soft"),
      "editorBracketMatch.border": themeColor("selection"),
      "editorWidget.background": themeColor("chrome"),
      "editorWidget.border": themeColor("border-strong"),
      "editorHoverWidget.foreground": themeColor("text"),
      "editorHoverWidget.highlightForeground": themeColor("accent"),
      "editorHoverWidget.border": themeColor("border-strong"),
      "editorSuggestWidget.background": themeColor("surface"),
      "editorSuggestWidget.border": themeColor("border-strong"),
      "editorSuggestWidget.selectedBackground": themeColor("accent-soft"),
      "editorSuggestWidget.selectedForeground": themeColor("text"),
      "editorSuggestWidget.selectedIconForeground": themeColor("accent"),
      "editorSuggestWidget.highlightForeground": themeColor("accent"),
      "editorSuggestWidget.focusHighlightForeground": themeColor("accent"),
      "list.hoverBackground": themeColor("hover"),
      "textCodeBlock.background": themeColor("hover"),
      "editorError.foreground": themeColor("danger"),
    },
  });
  editor.setTheme("x128");
}

self.MonacoEnvironment = { getWorker: () => new EditorWorker() };
applyTheme();
new MutationObserver(applyTheme).observe(document.documentElement, { attributeFilter: ["data-theme"] });
document.fonts.addEventListener("loadingdone", () => editor.remeasureFonts());

export function createEditor(container: HTMLElement): editor.IStandaloneCodeEditor {
  return editor.create(container, {
    model: null,
    automaticLayout: true,
    // A text area, which assistive tools and every browser handle alike.
    editContext: false,
    // Otherwise a click in the selection is taken for the start of a drag, and does not move the caret.
    dragAndDrop: false,
    fixedOverflowWidgets: true,
    fontFamily: themeValue("font-mono"),
    fontSize: 13,
    lineHeight: 21,
    acceptSuggestionOnEnter: "off",
    wordBasedSuggestions: "off",
    suggest: { matchOnWordStartOnly: false },
    quickSuggestions: { other: true, strings: true, comments: false },
    // Otherwise the arrow keys go round the overloads, and never leave the line.
    parameterHints: { cycle: false },
    suggestLineHeight: 24,
    wordWrap: "on",
    wrappingIndent: "indent",
    padding: { top: 14, bottom: 14 },
    lineNumbersMinChars: 4,
    lineDecorationsWidth: 18,
    minimap: { enabled: false },
    guides: { indentation: false },
    renderLineHighlight: "none",
    overviewRulerLanes: 0,
    scrollBeyondLastLine: false,
    scrollbar: { useShadows: false, verticalScrollbarSize: 10, horizontalScrollbarSize: 10 },
  });
}

export function rangeOf(model: editor.ITextModel, { from, to }: Span): Range {
  return Range.fromPositions(model.getPositionAt(from), model.getPositionAt(to));
}
