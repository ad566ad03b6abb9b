import type { Suggestion } from "../../../types/api/editing.ts";
import { quoteIfNeeded } from "../../../types/names/keywords.ts";
import { type Field, typeName } from "../../../types/sql-type.ts";
import type { Lexeme } from "../../vocabulary.ts";
import { indexByName, sameName } from "../bind/scope.ts";
import type { BindContext } from "../context.ts";
import { ColumnFinder, within } from "./columns.ts";
import { startsTable } from "./items.ts";
import {
  AFTER_KEYWORD,
  AFTER_OPERAND,
  COMMON_FUNCTIONS,
  OBJECT_KINDS,
  OPERAND_STARTS,
  STATEMENT_STARTS,
} from "./keywords.ts";
import { endsOperand, isIdentifier, keyAt, nest, type Node } from "./outline.ts";
import { type Place, placeOf } from "./place.ts";

/** All that can be named, whatever the statement. */
export interface Candidates {
  readonly context: BindContext;
  /** `paths` are the ways to reach each by a qualified name. */
  readonly tables: readonly (Suggestion & { readonly paths: readonly (readonly string[])[] })[];
  readonly files: readonly Suggestion[];
  readonly tableFunctions: readonly (Suggestion & { readonly readsFiles: boolean })[];
  readonly functions: readonly Suggestion[];
  readonly keywords: readonly Suggestion[];
  readonly types: readonly Suggestion[];
  readonly settings: readonly Suggestion[];
  valuesOf(setting: string): Suggestion[];
}

/** What could stand in place of `caret`, an empty word among the lexemes of one statement. The likeliest come first. */
export async function suggestInSql(
  text: string,
  lexemes: readonly Lexeme[],
  caret: Lexeme,
  candidates: Candidates,
): Promise<readonly Suggestion[]> {
  const finder = new ColumnFinder(text, candidates.context, caret);
  const place = await placeOf(caret, nest(lexemes), { commonTables: new Map(), levels: [] }, finder);
  const { block, clause, path } = place;
  const { nodes, index } = path[0]!;
  const before = keyAt(nodes, index - 1);
  const isInClause = path.length === 1;
  const keywords = (likeliest: readonly string[] = []): Suggestion[] => [
    ...asKeywords(likeliest),
    ...candidates.keywords,
  ];

  if (isInClause && startsTable(clause, index)) return tablesAt(place, candidates);
  const qualifier = isInClause && before === "." ? chainBefore(nodes, index - 1) : [];
  if (qualifier.length > 0 && startsTable(clause, index - 1 - qualifier.length))
    return tablesUnder(qualifier, candidates);
  if (before === ".") return membersAt(place, finder);
  if (clause.key === "call" && index === 1) return candidates.tableFunctions;
  if (block[0] === clause && (clause.key === "set" || clause.key === "reset") && keyAt(clause.nodes, 1) !== "variable")
    return /^(=|to)$/.test(before)
      ? candidates.valuesOf(nodes[index - 2]!.text)
      : index === 1
        ? candidates.settings
        : [];
  if (before === "::" || (before === "as" && /^(try_)?cast$/.test(callee(place, 0)))) return candidates.types;
  if (before === "as") return ["table", "view"].includes(clause.key) && isInClause ? asKeywords(STATEMENT_STARTS) : [];
  if (AFTER_KEYWORD.has(before)) return asKeywords(AFTER_KEYWORD.get(before)!);
  if (clause.key === "" && /^(create|drop|alter|replace)$/.test(before)) return keywords(OBJECT_KINDS);
  if (index === 0 && callee(place, 0) === "over") return asKeywords(["PARTITION BY", "ORDER BY"]);
  if (index === 0 && /^(from|join|exists)$/.test(callee(place, 0))) return asKeywords(["SELECT", "FROM", "VALUES"]);
  if (isInClause && /^(|union|intersect|except)$/.test(clause.key)) return keywords(STATEMENT_STARTS);
  if (clause.key === "with" && index === 0) return asKeywords(STATEMENT_STARTS);
  if (clause.key === "table") return [...columnsAt(place), ...candidates.types, ...keywords(["AS"])];
  if (endsOperand(nodes, index - 1)) return keywords(AFTER_OPERAND.get(isInCase(nodes, index) ? "case" : clause.key));
  if (clause.key === "from" && callee(place, 0) === "using") return joinKeysAt(place);
  if (takesFile(place, candidates)) return candidates.files;
  if (clause.key === "copy" && before === "to") return candidates.files;

  const aliases = place.aliases.flatMap(({ alias }) => named("variable", alias!, "alias"));
  const common = COMMON_FUNCTIONS.flatMap((name) => candidates.functions.filter((each) => each.name === name));
  return [
    ...(clause.key === "order" ? aliases : []),
    ...columnsAt(place),
    ...aliases,
    ...place.visible.levels.flat().flatMap(({ name }) => (name ? named("table", name) : [])),
    ...common,
    ...asKeywords(OPERAND_STARTS),
    ...candidates.functions,
    ...candidates.keywords,
    ...candidates.types,
  ];
}

function named(kind: Suggestion["kind"], name: string, detail?: string): Suggestion {
  return { kind, name, text: quoteIfNeeded(name), detail };
}

function asKeywords(names: readonly string[]): Suggestion[] {
  return names.map((name) => ({ kind: "keyword", name, text: name }));
}

function asColumn({ name, type }: Field): Suggestion {
  return named("column", name, type.id === "NULL" ? undefined : typeName(type));
}

/** The word before the brackets that are `depth` levels out from the caret's own. */
function callee({ path }: Place, depth: number): string {
  const around = path[depth + 1];
  return around ? keyAt(around.nodes, around.index - 1) : "";
}

function isInCase(nodes: readonly Node[], index: number): boolean {
  const count = (key: string): number => nodes.filter((_, i) => i < index && keyAt(nodes, i) === key).length;
  return count("case") > count("end");
}

function tablesAt({ clause, visible }: Place, { tables, files, tableFunctions }: Candidates): Suggestion[] {
  if (!/^(from|describe|summarize|pivot|unpivot)$/.test(clause.key)) return [...tables];
  const commonTables = Array.from(visible.commonTables.values(), ({ name }) => named("table", name!, "WITH"));
  return [...commonTables, ...files, ...tables, ...(clause.key === "from" ? tableFunctions : asKeywords(["SELECT"]))];
}

/** The next part of each table's name that starts with these names and points. */
function tablesUnder(qualifier: readonly Node[], { tables }: Candidates): Suggestion[] {
  const written = qualifier.filter((_, i) => i % 2 === 0);
  return tables.flatMap(({ paths, detail }) =>
    paths
      .filter((path) => path.length > written.length && written.every(({ text }, i) => sameName(path[i]!, text)))
      .map((path) => named("table", path[written.length]!, path.length > written.length + 1 ? "schema" : detail)),
  );
}

/** In the first argument of a function that reads files, or in a list there. */
function takesFile(place: Place, { tableFunctions }: Candidates): boolean {
  const depth = place.path[1] && keyAt(place.path[1].nodes, place.path[1].index) === "[" ? 1 : 0;
  const called = callee(place, depth);
  return place.path[depth]!.index === 0 && tableFunctions.some(({ name, readsFiles }) => readsFiles && name === called);
}

/** A name that several tables have comes with each table's own. It hides the same name in the queries around. */
function columnsAt({ visible }: Place): Suggestion[] {
  return visible.levels.flatMap((sources) => {
    const columns = sources.flatMap(({ name: table, fields }) => fields.map((field) => ({ table, field })));
    const byName = indexByName(columns, ({ field }) => field.name);
    return columns.map(({ table, field }) => {
      const column = asColumn(field);
      if (!table || byName.get(field.name.toLowerCase())!.length === 1) return column;
      return { ...column, name: `${table}.${field.name}`, text: `${quoteIfNeeded(table)}.${column.text}` };
    });
  });
}

/** The columns that the last table shares with one before it. */
function joinKeysAt({ visible }: Place): Suggestion[] {
  const sources = visible.levels[0]!;
  const left = new Set(sources.slice(0, -1).flatMap(({ fields }) => fields.map(({ name }) => name.toLowerCase())));
  return (sources.at(-1)?.fields ?? []).filter(({ name }) => left.has(name.toLowerCase())).map(asColumn);
}

/** After a point: a table's columns, or the fields of whatever expression is a struct. */
async function membersAt({ path, visible, aliases }: Place, finder: ColumnFinder): Promise<Suggestion[]> {
  const chain = chainBefore(path[0]!.nodes, path[0]!.index - 1);
  const head = chain[0]?.text;
  const table = visible.levels.flat().find(({ name }) => sameName(name, head));
  if (table && chain.length === 1) return table.fields.map(asColumn);
  const alias = aliases.find((item) => sameName(item.alias, head));
  let type = await finder.typeOf(chain, visible);
  if (type.id !== "STRUCT" && alias) {
    const fields = [{ name: head!, type: await finder.typeOf(alias.expression, visible) }];
    type = await finder.typeOf(chain, within(visible, [{ name: undefined, fields }]));
  }
  return type.id === "STRUCT" && !type.isTuple ? type.fields.map(asColumn) : [];
}

/** The names, calls and subscripts that lead up to the point at `end`. */
function chainBefore(nodes: readonly Node[], end: number): readonly Node[] {
  let start = Math.max(0, end - 1);
  for (;;) {
    const previous = nodes[start - 1];
    if (keyAt(nodes, start - 1) === "." && start >= 2) start -= 2;
    else if (nodes[start]!.kind === "group" && (isIdentifier(previous) || previous?.kind === "group")) start--;
    else return nodes.slice(start, end);
  }
}
