import { type editor, type IDisposable, type IMarkdownString, KeyCode, languages } from "monaco-editor/editor";
import type { FunctionHelp, ReferenceEntry, Suggestion } from "../../types/api/editing.ts";
import { type Language, LANGUAGES } from "../../types/api/request.ts";
import { optionsOf } from "../store/state.ts";
import type { Workbench } from "../store/workbench.ts";
import { configurationOf, tokensOf } from "./highlighting.ts";
import { rangeOf } from "./monaco.ts";
import { signatureHelpOf } from "./signatures.ts";

const { CompletionItemKind } = languages;
const ICONS: Readonly<Record<Suggestion["kind"], languages.CompletionItemKind>> = {
  column: CompletionItemKind.Field,
  variable: CompletionItemKind.Variable,
  table: CompletionItemKind.Struct,
  file: CompletionItemKind.File,
  keyword: CompletionItemKind.Keyword,
  function: CompletionItemKind.Function,
  "table function": CompletionItemKind.Function,
  type: CompletionItemKind.TypeParameter,
  setting: CompletionItemKind.Property,
  value: CompletionItemKind.Value,
};

/** Connects Monaco to the engine, which does all the reading of the text. */
export function registerLanguages(workbench: Workbench): IDisposable[] {
  return LANGUAGES.flatMap((id) => {
    languages.register({ id });
    return [
      languages.setLanguageConfiguration(id, configurationOf(id)),
      languages.registerTokensProviderFactory(id, { create: async () => tokensOf(id, await workbench.reference(id)) }),
      languages.registerCompletionItemProvider(id, completionProvider(workbench, id)),
      languages.registerHoverProvider(id, hoverProvider(workbench)),
      languages.registerSignatureHelpProvider(id, signatureProvider(workbench)),
    ];
  });
}

function completionProvider(workbench: Workbench, language: Language): languages.CompletionItemProvider {
  return {
    triggerCharacters: language === "dsl" ? [] : [".", "'", '"'],
    async provideCompletionItems(model, position) {
      if (workbench.tabs.active.link) return undefined;
      const text = model.getValue();
      const offset = model.getOffsetAt(position);
      const options = optionsOf(workbench.tabs.active);
      const db = await workbench.ready;
      const [{ span, suggestions }, { sections }] = await Promise.all([
        db.complete(text, offset, options),
        workbench.reference(language),
      ]);
      if (model.isDisposed()) return undefined;
      const entries = new Map(
        sections.flatMap((section) => section.entries.flatMap((entry) => entry.names.map((name) => [name, entry]))),
      );
      const range = rangeOf(model, span);
      const quote = /^['"]/.exec(text.slice(span.from, offset))?.[0] ?? "";
      return {
        suggestions: suggestions.map(({ kind, name, text: insertText, detail }, rank) => {
          const entry = kind === "function" ? entries.get(name) : undefined;
          return {
            label: { label: name, description: entry ? briefSignature(entry) : shortened(detail) },
            kind: ICONS[kind],
            insertText,
            filterText: quote + name,
            sortText: String(rank).padStart(6, "0"),
            range,
            ...(entry && { documentation: describe(entry, language) }),
          };
        }),
      };
    },
  };
}

function hoverProvider(workbench: Workbench): languages.HoverProvider {
  return {
    async provideHover(model, position) {
      const text = model.getValue();
      const offset = model.getOffsetAt(position);
      const options = optionsOf(workbench.tabs.active);
      const help = await (await workbench.ready).help(text, offset, options);
      if (!help || model.isDisposed()) return undefined;
      return { range: rangeOf(model, help.span), contents: [describe(help.entry, options.language)] };
    },
  };
}

function signatureProvider(workbench: Workbench): languages.SignatureHelpProvider {
  return {
    signatureHelpTriggerCharacters: ["(", ","],
    async provideSignatureHelp(model, position, _, { activeSignatureHelp }) {
      const text = model.getValue();
      const offset = model.getOffsetAt(position);
      const options = optionsOf(workbench.tabs.active);
      const call = await (await workbench.ready).callHelp(text, offset, options);
      return call && { value: signatureHelpOf(call, activeSignatureHelp), dispose: () => undefined };
    },
  };
}

/** A struct's type can run to pages, and would crowd out its name. */
function shortened(detail = ""): string {
  return detail.length > 32 ? `${detail.slice(0, 31)}…` : detail;
}

/** The first, without the name, and how many more there are. */
function briefSignature({ signatures: [first = "", ...others] }: ReferenceEntry): string {
  return first.slice(first.indexOf("(")) + (others.length > 0 ? ` (+${others.length})` : "");
}

const SIGNATURES_SHOWN = 6;

function describe({ signatures, doc, example }: FunctionHelp, language: Language): IMarkdownString {
  const shown = signatures.length > SIGNATURES_SHOWN ? [...signatures.slice(0, SIGNATURES_SHOWN - 1), "…"] : signatures;
  const result = example?.result === undefined ? "" : ` is \`${example.result}\``;
  const use = example ? `\n\n\`${example.code}\`${result}` : "";
  return { value: `\`\`\`${language}\n${shown.join("\n")}\n\`\`\`\n${doc}${use}` };
}

/** Enter starts a new line, unless the arrow keys have picked a suggestion. Tab always accepts. */
export function acceptOnlyChosenOnEnter(view: editor.IStandaloneCodeEditor): void {
  const isChosen = view.createContextKey<boolean>("suggestionChosen", false);
  const moves = [KeyCode.UpArrow, KeyCode.DownArrow, KeyCode.PageUp, KeyCode.PageDown];
  view.onKeyDown(({ keyCode }) => {
    const isListOpen = view.getDomNode()!.querySelector(".suggest-widget.visible") !== null;
    if (keyCode !== KeyCode.Enter) isChosen.set(isListOpen && moves.includes(keyCode));
  });
  view.addCommand(
    KeyCode.Enter,
    () => view.trigger("keyboard", "acceptSelectedSuggestion", {}),
    "suggestWidgetVisible && suggestionChosen",
  );
}
