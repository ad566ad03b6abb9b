import type { AggregateMethod } from "../../plan/plan.ts";
import { hasCode, QueryError, unsupported } from "../../types/diagnostic.ts";
import { didYouMean } from "../../types/names/nearest-name.ts";
import type { Expression, FunctionTable, NamedTable } from "../sql/ast.ts";
import { checkLimit } from "../sql/limits.ts";
import { Cursor } from "../sql/parse/cursor.ts";
import { syntaxError, type Token } from "../sql/parse/lexer.ts";
import type { Definition, Flow, Item, Operation, OrderKey } from "./ast.ts";
import { type OperatorName, OPERATORS } from "./definitions.ts";
import { tokeniseAlgebra } from "./lexer.ts";
import { parseAlias, parseItem, parseSeries } from "./parse-expression.ts";
import { expandViews } from "./views.ts";

/** The paper's other operators, which need row ids, join indices or arrays. */
const UNSUPPORTED_OPERATORS = new Set(["fetch1join", "fetchnjoin", "array"]);

export function parseAlgebra(text: string): Flow {
  checkLimit("text", text.length);
  const cursor = new Cursor(text, grammarTokens(text));
  const flows = [parseFlow(cursor)];
  while (cursor.accept(";") && flows.at(-1)!.alias !== undefined && cursor.peek().kind !== "end")
    flows.push(parseFlow(cursor));
  if (cursor.peek().kind !== "end") throw cursor.unexpected("the end of the query");
  return expandViews(flows);
}

function grammarTokens(source: string): Token[] {
  const tokens = tokeniseAlgebra(source).flatMap((token): Token | [] => {
    const { kind, text, from, to } = token;
    if (kind === "comment") return [];
    if (kind === "invalid") throw syntaxError(`The character ${JSON.stringify(text)} is not allowed here.`, token);
    if (kind === "unclosed") {
      const what = text[0] === "/" ? "comment" : text[0] === '"' ? "quoted name" : "string";
      throw syntaxError(`This ${what} is never closed.`, token);
    }
    return { kind, text, from, to, key: kind === "word" || kind === "symbol" ? text.toLowerCase() : "" };
  });
  return [...tokens, { kind: "end", text: "", key: "", from: source.length, to: source.length }];
}

/** Reads the arguments of one operator. */
class Arguments {
  readonly cursor: Cursor;
  readonly definitions: Definition[] = [];

  constructor(cursor: Cursor) {
    this.cursor = cursor;
  }

  /** The paper's plan for TPC-H Q1 has no comma after `Table(lineitem)`, so none is needed after a flow. */
  flow(): Flow {
    const flow = parseFlow(this.cursor);
    this.cursor.accept(",");
    return flow;
  }

  expression(): Expression {
    return this.separated(parseItem(this.cursor, this.definitions).expression);
  }

  items(): Item[] {
    return this.list(() => parseItem(this.cursor, this.definitions));
  }

  optionalItems(): Item[] | undefined {
    return this.cursor.at("[") ? this.items() : undefined;
  }

  keys(): OrderKey[] {
    const { cursor } = this;
    return this.list(() => ({
      expression: parseItem(cursor, this.definitions).expression,
      descending: cursor.acceptOneOf("asc", "desc") === "desc",
      nullsFirst: cursor.accept("nulls", "first") || (cursor.accept("nulls", "last") ? false : undefined),
    }));
  }

  flag(word: string): boolean {
    return this.cursor.accept(word) && this.separated(true);
  }

  private list<T>(parseOne: () => T): T[] {
    this.cursor.expect("[");
    return this.separated(parseSeries(this.cursor, "]", parseOne));
  }

  private separated<T>(argument: T): T {
    if (!this.cursor.accept(",") && !this.cursor.at(")")) throw this.cursor.unexpected('"," or ")"');
    return argument;
  }
}

function aggregation(method?: AggregateMethod): (args: Arguments) => Operation {
  return (args) => ({
    kind: "aggregate",
    input: args.flow(),
    keys: args.items(),
    aggregates: args.optionalItems() ?? [],
    method,
  });
}

const PARSERS: Readonly<Record<OperatorName, (args: Arguments) => Operation>> = {
  Table: ({ cursor }) => ({ kind: "table", source: parseSource(cursor) }),
  Scan(args) {
    const [input, items] = [args.flow(), args.optionalItems()];
    return { kind: "project", input, items: items ?? [], only: items !== undefined };
  },
  Select: (args) => ({ kind: "select", input: args.flow(), condition: args.expression() }),
  Project: (args) => ({ kind: "project", input: args.flow(), items: args.items(), only: args.flag("only") }),
  Aggr: aggregation(),
  DirectAggr: aggregation("direct"),
  HashAggr: aggregation("hash"),
  OrdAggr: aggregation("ordered"),
  Join: (args) => ({
    kind: "join",
    input: args.flow(),
    other: args.flow(),
    condition: args.expression(),
    columns: args.optionalItems(),
    type: args.flag("left") ? "left" : "inner",
  }),
  CartProd: (args) => ({
    kind: "join",
    input: args.flow(),
    other: args.flow(),
    condition: undefined,
    columns: args.optionalItems(),
    type: "inner",
  }),
  Order: (args) => ({ kind: "order", input: args.flow(), keys: args.keys() }),
  TopN: (args) => ({
    kind: "order",
    input: args.flow(),
    keys: args.keys(),
    limit: args.flag("all") ? undefined : args.expression(),
    offset: args.cursor.at(")") ? undefined : args.expression(),
  }),
};

function parseFlow(cursor: Cursor): Flow {
  return cursor.nested(() => {
    const alias = parseAlias(cursor);
    const start = cursor.peek();
    const { kind, key } = start;
    if (
      cursor.peek(1).key !== "(" &&
      (kind === "string" || kind === "quoted" || (kind === "word" && !findOperator(key)))
    ) {
      const source = parseSource(cursor);
      return { kind: "table", source, operator: "Table", alias, definitions: [], span: source.span };
    }
    const { name, signature } = parseOperatorName(cursor);
    const args = new Arguments(cursor);
    try {
      cursor.expect("(");
      const operation = PARSERS[name](args);
      cursor.expect(")");
      return { ...operation, operator: name, alias, definitions: args.definitions, span: cursor.spanFrom(start) };
    } catch (error) {
      if (!hasCode(error, "syntax") || error.hint) throw error;
      const { code, message, span } = error;
      throw new QueryError({ code, message, span, hint: `Write ${signature}.` });
    }
  });
}

function findOperator(key: string): (typeof OPERATORS)[number] | undefined {
  return OPERATORS.find(({ name }) => name.toLowerCase() === key);
}

function parseOperatorName(cursor: Cursor): (typeof OPERATORS)[number] {
  if (cursor.peek().kind !== "word") throw cursor.unexpected("an operator, such as Table(…)");
  const { text, span } = cursor.label();
  const found = findOperator(text.toLowerCase());
  if (found) return found;
  if (UNSUPPORTED_OPERATORS.has(text.toLowerCase())) throw unsupported(`The operator ${text}`, span);
  const hint = didYouMean(text, Object.keys(PARSERS)) ?? `The operators are ${Object.keys(PARSERS).join(", ")}.`;
  throw new QueryError({ code: "unknown-function", message: `There is no operator named "${text}".`, span, hint });
}

function parseSource(cursor: Cursor): NamedTable | FunctionTable {
  const form = cursor.peek().kind === "string" ? "string" : "bare";
  const { text, span } = cursor.label();
  if (!cursor.accept("(")) return { kind: "named", name: text, form, span };
  const items = parseSeries(cursor, ")", () => parseItem(cursor, []));
  return {
    kind: "function",
    name: text.toLowerCase(),
    args: items.flatMap(({ alias, expression }) => (alias === undefined ? expression : [])),
    named: items.flatMap(({ alias, expression: value }) =>
      alias === undefined ? [] : { name: alias.toLowerCase(), value },
    ),
    span: cursor.spanFrom(span),
  };
}
