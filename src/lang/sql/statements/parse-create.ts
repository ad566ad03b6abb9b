import { type Span, unsupported } from "../../../types/diagnostic.ts";
import type { Alias, Expression, QueryNode } from "../ast.ts";
import { selectAllFrom } from "../nodes.ts";
import { type Cursor, unsupportedFeatures } from "../parse/cursor.ts";
import { parseExpression } from "../parse/expression.ts";
import { parseColumnNames, parseObjectName } from "../parse/from.ts";
import { syntaxError } from "../parse/lexer.ts";
import { atSubquery } from "../parse/primary.ts";
import { parseParenthesisedQuery, parseQuery } from "../parse/query.ts";
import { parseType } from "../parse/type.ts";
import type {
  ColumnDefinition,
  Constraint,
  CreateStatement,
  Creation,
  MacroOverload,
  MacroParameter,
  SequenceOptions,
} from "./ast.ts";
import { atConstraint, parseColumn, parseConstraint } from "./parse-columns.ts";

const REFUSED_OBJECTS = unsupportedFeatures({
  database: "CREATE DATABASE",

  trigger: "CREATE TRIGGER",
});
const REFUSED_AFTER_TABLES = unsupportedFeatures({
  "partitioned by": "PARTITIONED BY",
  "sorted by": "SORTED BY",
  "with (": "A table with options",
  "on commit": "ON COMMIT",
});
const REFUSED_AFTER_INDEXES = unsupportedFeatures({ where: "A partial index", "with (": "An index with options" });

/** The parts of a statement that are not common to all. */
type Specifics<T = CreateStatement> = T extends CreateStatement ? Omit<T, keyof Creation | "text"> : never;

export function parseObjectKind(cursor: Cursor): "table" | "view" | "index" | "schema" | "sequence" | "type" | "macro" {
  const kind = cursor.acceptOneOf("table", "view", "index", "schema", "sequence", "type", "macro", "function");
  if (!kind) throw cursor.unexpected("TABLE, VIEW, INDEX, SCHEMA, SEQUENCE, TYPE or MACRO");
  return kind === "function" ? "macro" : kind;
}

/** What to do if the name is taken. `replaces` is for an OR REPLACE that has been read. */
export function parseIfExistsPolicy(cursor: Cursor, replaces: boolean): Creation["onConflict"] {
  return replaces ? "replace" : cursor.accept("if", "not", "exists") ? "ignore" : "error";
}

export function parseCreate(cursor: Cursor, start: Span): CreateStatement {
  const replaces = cursor.accept("or", "replace");
  cursor.accept("local");
  const temporary = cursor.acceptOneOf("temp", "temporary") !== undefined;
  cursor.refuse(REFUSED_OBJECTS);
  const isModified =
    cursor.at("unique", "index") || cursor.at("recursive", "view") || cursor.at("materialized", "view");
  const modifier = isModified ? cursor.next().key : undefined;
  const object = parseObjectKind(cursor);
  const onConflict = parseIfExistsPolicy(cursor, replaces);
  const name = parseObjectName(cursor);
  const parse = (): Specifics => {
    switch (object) {
      case "table":
        return parseTable(cursor, name);
      case "view":
        return {
          kind: modifier === "materialized" ? "create-materialized-view" : "create-view",
          query: parseNamedQuery(cursor, name, modifier === "recursive"),
        };
      case "index":
        return parseIndex(cursor, modifier === "unique");
      case "schema":
        return { kind: "create-schema" };
      case "sequence":
        return { kind: "create-sequence", options: parseSequenceOptions(cursor) };
      case "type":
        cursor.expect("as");
        if (!cursor.at("enum") || !atSubquery(cursor, 1)) return { kind: "create-type", type: parseType(cursor).type };
        cursor.next();
        return { kind: "create-type", type: parseParenthesisedQuery(cursor) };
      case "macro":
        return { kind: "create-macro", overloads: cursor.list(parseMacroOverload) };
    }
  };
  const specifics = parse();
  if (cursor.statement.openPivot && /-(view|macro)$/.test(specifics.kind))
    throw syntaxError("In a view or a macro, PIVOT must list its values with IN.", cursor.statement.openPivot);
  const span = cursor.spanFrom(start);
  const statement = { ...specifics, name, temporary, onConflict, span } as const;
  return ("query" in statement ? { ...statement, text: cursor.textOf(span) } : statement) as CreateStatement;
}

function parseNamedQuery(cursor: Cursor, name: Creation["name"], recursive = false): QueryNode {
  const alias: Alias = { text: name.text, span: name.span, columns: parseColumnNames(cursor) };
  cursor.expect("as");
  const query = parseQuery(cursor);
  const { span } = query;
  if (!recursive) return selectAllFrom({ kind: "derived", query, alias, span });
  const commonTables = [{ name: alias, query, recursive }];
  return { ...selectAllFrom({ kind: "named", name: name.text, form: "bare", span }), commonTables };
}

function parseTable(cursor: Cursor, name: Creation["name"]): Specifics {
  cursor.refuse(REFUSED_AFTER_TABLES);
  if (!cursor.at("(") || /^[,)]$/.test(cursor.peek(2).key)) {
    const query = parseNamedQuery(cursor, name);
    const isEmpty = cursor.accept("with", "no", "data");
    cursor.accept("with", "data");
    return {
      kind: "create-table-as",
      query: isEmpty ? { ...query, limit: { kind: "number", text: "0", span: query.span } } : query,
    };
  }
  const columns: ColumnDefinition[] = [];
  const constraints: Constraint[] = [];
  cursor.parenthesisedList(() =>
    atConstraint(cursor) ? constraints.push(parseConstraint(cursor)) : columns.push(parseColumn(cursor, constraints)),
  );
  cursor.accept("on", "commit", "preserve", "rows");
  cursor.refuse(REFUSED_AFTER_TABLES);
  return { kind: "create-table", columns, constraints };
}

function parseIndex(cursor: Cursor, unique: boolean): Specifics {
  cursor.expect("on");
  const table = parseObjectName(cursor);
  if (cursor.accept("using") && !cursor.accept("art")) throw unsupported("This kind of index", cursor.label().span);
  const keys = cursor.parenthesisedList((): Expression => {
    const key = parseExpression(cursor);
    cursor.acceptOneOf("asc", "desc");
    if (!cursor.accept("nulls", "first")) cursor.accept("nulls", "last");
    return key;
  });
  cursor.refuse(REFUSED_AFTER_INDEXES);
  return { kind: "create-index", table, unique, keys };
}

function parseSequenceOptions(cursor: Cursor): SequenceOptions {
  const parseInteger = (): bigint => {
    const sign = cursor.acceptOneOf("-", "+") ?? "";
    if (cursor.peek().kind !== "number" || /[.e]/i.test(cursor.peek().text)) throw cursor.unexpected("a whole number");
    return BigInt(sign + cursor.next().text.replaceAll("_", ""));
  };
  const options: Record<string, bigint | boolean | undefined> = {};
  for (;;) {
    const start = cursor.peek();
    const isDenied = cursor.accept("no");
    const word = cursor.acceptOneOf("start", "increment", "minvalue", "maxvalue", "cycle");
    if (!word && isDenied) throw cursor.unexpected("MINVALUE, MAXVALUE or CYCLE");
    if (!word) return options;
    const option = word.replace("value", "");
    if (option in options) throw syntaxError(`${word.toUpperCase()} is given twice.`, start);
    cursor.acceptOneOf("with", "by");
    options[option] = isDenied ? undefined : word === "cycle" || parseInteger();
  }
}

function parseMacroOverload(cursor: Cursor): MacroOverload {
  const parseParameter = (): MacroParameter => {
    const { text: name } = cursor.name();
    const type = /^([,)]|:=|=>)$/.test(cursor.peek().key) ? undefined : parseType(cursor).type;
    return { name, type, default: cursor.acceptOneOf(":=", "=>") && parseExpression(cursor) };
  };
  const parameters = cursor.accept("(", ")") ? [] : cursor.parenthesisedList(parseParameter);
  cursor.expect("as");
  return { parameters, body: cursor.accept("table") ? parseQuery(cursor) : parseExpression(cursor) };
}
