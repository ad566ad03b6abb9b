import { type Candidates, suggestInSql } from "../../lang/sql/complete/suggest.ts";
import type { BindContext } from "../../lang/sql/context.ts";
import { keyOf, type Lexeme } from "../../lang/vocabulary.ts";
import type { Suggestion } from "../../types/api/editing.ts";
import type { Request } from "../../types/api/request.ts";
import type { Span } from "../../types/diagnostic.ts";
import { quoteIfNeeded } from "../../types/names/keywords.ts";
import { quoteText } from "../../types/names/quotes.ts";
import type { Settings } from "../../types/settings.ts";
import { type Catalog, displayName, MAIN, TEMP } from "../catalog.ts";
import type { Session } from "../session.ts";
import { choicesOf } from "../settings.ts";
import { SYSTEM_FUNCTIONS } from "../system/functions.ts";
import { FILE_FUNCTIONS } from "../table-functions/files.ts";
import { afterDefinitions } from "./analyse.ts";
import { TABLE_FUNCTION_HELP } from "./assist.ts";

type Words = Pick<Candidates, "functions" | "keywords" | "types">;

/** `before` and `after` are the lexemes on either side of the word that is being typed. */
export function completeSql(
  session: Session,
  request: Request,
  { before, typed, after }: { before: readonly Lexeme[]; typed: Span; after: readonly Lexeme[] },
  words: Words,
): Promise<readonly Suggestion[]> {
  const isEnd = (lexeme: Lexeme): boolean => keyOf(lexeme) === ";";
  const start = before.findLastIndex(isEnd);
  const end = after.findIndex(isEnd);
  const caret: Lexeme = { kind: "word", text: "", ...typed };
  const statement = [...before.slice(start + 1), caret, ...after.slice(0, end < 0 ? undefined : end)];
  const earlier = { ...request, text: request.text.slice(0, before[start]?.to ?? 0) };
  return afterDefinitions(session, earlier, (catalog, context) =>
    suggestInSql(request.text, statement, caret, candidatesOf(session.files.names(), catalog, context, words)),
  );
}

function candidatesOf(files: readonly string[], catalog: Catalog, context: BindContext, words: Words): Candidates {
  const macros = (kind: "macro" | "table macro"): Suggestion[] =>
    catalog.list(kind).map(({ name }) => ({ kind: "function", name, text: quoteIfNeeded(name), detail: "macro" }));
  const tableFunctions = new Set([
    ...TABLE_FUNCTION_HELP.flatMap(({ names }) => names),
    ...Object.keys(SYSTEM_FUNCTIONS),
  ]);
  const settings = Object.entries(context.settings) as [keyof Settings, unknown][];
  return {
    ...words,
    context,
    functions: [...macros("macro"), ...words.functions],
    tables: [
      ...catalog.list("table", "view").map((entry): Candidates["tables"][number] => {
        const { kind, schema, name } = entry;
        const path = schema === MAIN || schema === TEMP ? [name] : [schema, name];
        return {
          kind: "table",
          paths: [[schema, name]],
          name: displayName(entry),
          text: path.map(quoteIfNeeded).join("."),
          detail: kind,
        };
      }),
      ...attachedTables(catalog),
    ],
    files: [...files, ...patternsOf(files)].map((name) => ({ kind: "file", name, text: quoteText(name) })),
    tableFunctions: [
      ...macros("table macro"),
      ...Array.from(tableFunctions, (name): Suggestion => ({ kind: "table function", name, text: name })),
    ].map((each) => ({ ...each, readsFiles: FILE_FUNCTIONS.some(({ names }) => names.includes(each.name)) })),
    settings: settings.map(([name, value]) => ({ kind: "setting", name, text: name, detail: String(value) })),
    valuesOf: (setting) =>
      choicesOf(setting).map((value) => ({
        kind: "value",
        name: String(value),
        text: typeof value === "string" ? quoteText(value) : String(value),
      })),
  };
}

function attachedTables({ preferences: { attached, used } }: Catalog): Candidates["tables"] {
  return attached.flatMap((each) =>
    each.tables.map(({ schema, name }) => {
      const whole = [each.name, schema, name];
      const path = used?.attachment === each && used.schema?.toLowerCase() === schema ? [name] : whole;
      const paths = each.schema === schema ? [[each.name, name], whole] : [whole];
      return {
        kind: "table",
        paths,
        name: path.join("."),
        text: path.map(quoteIfNeeded).join("."),
        detail: "on Trino",
      };
    }),
  );
}

/** One for the files of a kind in each folder. */
function patternsOf(files: readonly string[]): Set<string> {
  return new Set(
    files.flatMap((name) => {
      const [, folder, between, extension] = /^([^/*?[]+\/)(.*\/)?[^/]*(\.\w+)$/.exec(name) ?? [];
      return folder ? `${folder}${between ? "**/" : ""}*${extension}` : [];
    }),
  );
}
