import { type Span, unsupported } from "../../../types/diagnostic.ts";
import { VARCHAR } from "../../../types/sql-type.ts";
import type { Expression, Identifier } from "../ast.ts";
import type { Statement } from "../statements/ast.ts";
import { parseAlter, parseComment, parseDrop } from "../statements/parse-alter.ts";
import { parseAttach, parseDetach } from "../statements/parse-attach.ts";
import { atRowStatement, parseRowStatement } from "../statements/parse-changes.ts";
import { parseCopy } from "../statements/parse-copy.ts";
import { parseCreate } from "../statements/parse-create.ts";
import { atSecret, parseCreateSecret, parseDropSecret } from "../statements/parse-secret.ts";
import { Cursor } from "./cursor.ts";
import { parseExpression } from "./expression.ts";
import { parseColumnNames, parseInvocation, parseObjectName } from "./from.ts";
import { parseName } from "./primary.ts";
import { atQuery, parseQuery } from "./query.ts";
import { StatementFacts, type UserTypes } from "./statement-facts.ts";

const REFUSED_STATEMENTS = new Map(
  ["export", "force install", "import", "install", "load", "update extensions"].map((key) => [key, key.toUpperCase()]),
);

/** Each is called with its first word read. */
const PARSERS = new Map<string, (cursor: Cursor, start: Span) => Statement>([
  ["create", (cursor, start) => (atSecret(cursor) ? parseCreateSecret : parseCreate)(cursor, start)],
  ["copy", parseCopy],
  ["attach", parseAttach],
  ["detach", parseDetach],
  ["drop", (cursor, start) => (atSecret(cursor) ? parseDropSecret : parseDrop)(cursor, start)],
  ["alter", parseAlter],
  ["comment", parseComment],
  ["explain", parseExplain],
  ["set", parseSet],
  ["reset", parseReset],
  ["use", parseUse],
  ["call", (cursor) => ({ kind: "call", ...parseInvocation(cursor) })],
  ["pragma", parsePragma],
  ["prepare", parsePrepare],
  ["execute", (cursor) => ({ kind: "execute", ...parseInvocation(cursor, { mayBeBare: true }) })],
  ["deallocate", parseDeallocate],
  ["begin", transaction("begin")],
  ["start", transaction("begin")],
  ["commit", transaction("commit")],
  ["end", transaction("commit")],
  ["rollback", transaction("rollback")],
  ["abort", transaction("rollback")],
  ["refresh", parseRefresh],
  ["checkpoint", parseCheckpoint],
  ["force", parseCheckpoint],
  ["vacuum", parseVacuum],
  ["analyze", parseVacuum],
  ["analyse", parseVacuum],
]);

/** A statement of a script, which may name types that the statements before it are yet to create. */
export interface ScriptStatement {
  readonly kind: Statement["kind"];
  /** The positions and names of its parameters. */
  readonly parameters: readonly (number | string)[];
  resolve(this: void, types: UserTypes): Statement;
}

export function parseScript(text: string): ScriptStatement[] {
  const cursor = new Cursor(text);
  const script: ScriptStatement[] = [];
  while (cursor.peek().kind !== "end") {
    if (cursor.accept(";")) continue;
    const again = cursor.mark();
    let namesType = false;
    cursor.statement = StatementFacts.at(cursor, () => ((namesType = true), VARCHAR));
    const statement = parseStatement(cursor);
    cursor.expectEndOfStatement();
    const resolve = (types: UserTypes): Statement => {
      if (!namesType) return statement;
      const second = again();
      second.statement = StatementFacts.at(second, types);
      return parseStatement(second);
    };
    script.push({
      kind: statement.kind,
      parameters: statement.kind === "prepare" ? [] : [...cursor.statement.parameters],
      resolve,
    });
  }
  return script;
}

/** For a text that names only built-in types. */
export function parseStatements(text: string): Statement[] {
  return parseScript(text).map(({ resolve }) => resolve(() => undefined));
}

function parseStatement(cursor: Cursor): Statement {
  cursor.refuse(REFUSED_STATEMENTS);
  const start = cursor.peek();
  const parse = PARSERS.get(start.key);
  if (parse) return parse(cursor, cursor.next());
  if (atRowStatement(cursor)) return parseRowStatement(cursor);
  if (!atQuery(cursor) && !["(", "desc"].includes(start.key)) throw cursor.unexpected("a statement");
  return { kind: "query", query: parseQuery(cursor), span: cursor.spanFrom(start) };
}

function parseExplain(cursor: Cursor, start: Span): Statement {
  const analyze = cursor.acceptOneOf("analyze", "analyse") !== undefined || cursor.accept("(", "analyze", ")");
  if (cursor.accept("(", "format") || cursor.accept("(", "analyze")) {
    throw unsupported("EXPLAIN with options", cursor.spanFrom(start));
  }
  const explained = cursor.nested(() => parseStatement(cursor));
  if (explained.kind !== "query") throw unsupported("EXPLAIN of anything but a query", explained.span);
  return { kind: "explain", analyze, query: explained.query, span: cursor.spanFrom(start) };
}

function parseSettingName(cursor: Cursor): Identifier {
  const start = cursor.peek();
  cursor.acceptOneOf("global", "session", "local");
  return cursor.accept("time", "zone") ? { text: "TimeZone", span: cursor.spanFrom(start) } : cursor.name();
}

function asText(written: Expression): Expression {
  return written.kind === "name" ? { kind: "string", text: written.parts.join("."), span: written.span } : written;
}

function parseSet(cursor: Cursor, start: Span): Statement {
  const needsSign = !cursor.at("time", "zone") && !cursor.at("schema");
  const isVariable = cursor.accept("variable");
  const name = parseSettingName(cursor);
  if (!cursor.acceptOneOf("=", "to") && needsSign) throw cursor.unexpected('"=" or TO');
  if (isVariable) return { kind: "set-variable", name, value: parseExpression(cursor), span: cursor.spanFrom(start) };
  if (cursor.accept("default")) return { kind: "reset", name, span: cursor.spanFrom(start) };
  return { kind: "set", name, value: asText(parseExpression(cursor)), span: cursor.spanFrom(start) };
}

function parseReset(cursor: Cursor, start: Span): Statement {
  const kind = cursor.accept("variable") ? "reset-variable" : "reset";
  return { kind, name: parseSettingName(cursor), span: cursor.spanFrom(start) };
}

function parseUse(cursor: Cursor, start: Span): Statement {
  const value = asText(parseName(cursor));
  return { kind: "set", name: { text: "schema", span: value.span }, value, span: cursor.spanFrom(start) };
}

function parsePragma(cursor: Cursor, start: Span): Statement {
  if (cursor.peek(1).key === "=") return parseSet(cursor, start);
  const invocation = parseInvocation(cursor, { mayBeBare: true });
  return { kind: "pragma", ...invocation, args: invocation.args.map(asText) };
}

function parsePrepare(cursor: Cursor, start: Span): Statement {
  const name = cursor.name();
  if (cursor.at("(")) throw unsupported("PREPARE with a list of types", name.span);
  cursor.expect("as");
  if (PARSERS.has(cursor.peek().key)) throw cursor.unexpected("a query, INSERT, UPDATE, DELETE or MERGE");
  const statement = parseStatement(cursor);
  return {
    kind: "prepare",
    name,
    statement,
    parameters: [...cursor.statement.parameters],
    span: cursor.spanFrom(start),
  };
}

function parseDeallocate(cursor: Cursor, start: Span): Statement {
  cursor.accept("prepare");
  return { kind: "deallocate", name: cursor.name(), span: cursor.spanFrom(start) };
}

function transaction(kind: "begin" | "commit" | "rollback"): (cursor: Cursor, start: Span) => Statement {
  return (cursor, start) => {
    cursor.acceptOneOf("transaction", "work");
    const isReadOnly = kind === "begin" && !cursor.accept("read", "write") && cursor.accept("read", "only");
    return { kind, isReadOnly, span: cursor.spanFrom(start) };
  };
}

function parseRefresh(cursor: Cursor, start: Span): Statement {
  cursor.expect("materialized");
  cursor.expect("view");
  return { kind: "refresh", name: parseObjectName(cursor), span: cursor.spanFrom(start) };
}

function parseCheckpoint(cursor: Cursor, start: Span): Statement {
  if (cursor.peek(-1).key === "force") cursor.expect("checkpoint");
  cursor.accept("memory");
  return { kind: "checkpoint", span: cursor.spanFrom(start) };
}

function parseVacuum(cursor: Cursor, start: Span): Statement {
  cursor.acceptOneOf("analyze", "analyse");
  const table = cursor.atName() ? parseObjectName(cursor) : undefined;
  parseColumnNames(cursor);
  return { kind: "checkpoint", table, span: cursor.spanFrom(start) };
}
