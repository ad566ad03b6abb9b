import type { ProgramQuery } from "../lang/dsl/tables/alone.ts";
import { bindQuery } from "../lang/sql/bind/binder.ts";
import type { BindContext } from "../lang/sql/context.ts";
import { parseScript, type ScriptStatement } from "../lang/sql/parse/parser.ts";
import type { QueryStatement, Statement } from "../lang/sql/statements/ast.ts";
import type { Query } from "../plan/plan.ts";
import { invalidInput, unsupported } from "../types/diagnostic.ts";
import { LANGUAGES, type Request } from "../types/api/request.ts";
import { getOrCreateLru } from "../types/collections.ts";
import type { Catalog, EntryOf } from "./catalog.ts";
import { PlanCache } from "./run/prepared.ts";

/** A query in any language, parsed and waiting for the catalog. */
export interface ParsedQuery {
  readonly kind: "parsed-query";
  bind(context: BindContext): Promise<ProgramQuery>;
  /** Set if it has been prepared, or is among the recent ones. */
  readonly plans?: PlanCache | undefined;
}

export type Command = ParsedQuery | Exclude<Statement, QueryStatement>;

/** A request's text, parsed. */
export interface Script {
  /** Each is asked for when its turn comes, as it may name a type that those before it create. */
  readonly commands: readonly ((catalog: Catalog) => Command)[];
  /** Known for SQL. */
  readonly parameters?: readonly (number | string)[];
}

function parsedQuery<Tree>(tree: Tree, bind: (tree: Tree, context: BindContext) => Promise<Query>): ParsedQuery {
  return { kind: "parsed-query", bind: (context) => bind(tree, context) };
}

async function bindProgram(program: Pick<Request, "text" | "table">, context: BindContext): Promise<ProgramQuery> {
  return (await import("../lang/dsl/tables/query.ts")).bindProgram(program, context);
}

async function bindAlgebra(text: string, context: BindContext): Promise<Query> {
  return (await import("../lang/algebra/binder.ts")).bindAlgebra(text, context);
}

const plans = new WeakMap<Statement, PlanCache>();

export function commandOf(statement: Statement, keepsPlan: boolean, hasParameters = true): Command {
  if (statement.kind !== "query") return statement;
  if (keepsPlan && !plans.has(statement)) plans.set(statement, new PlanCache(statement.query, hasParameters));
  return { ...parsedQuery(statement.query, bindQuery), plans: plans.get(statement) };
}

function scriptOf(statements: readonly ScriptStatement[], keepsPlans: boolean): Script {
  const commands = statements.map(({ resolve, parameters }) => (catalog: Catalog): Command => {
    const statement = resolve((name) => (catalog.find("type", name) as EntryOf<"type"> | undefined)?.type);
    return commandOf(statement, keepsPlans, parameters.length > 0);
  });
  return { commands, parameters: statements.flatMap(({ parameters }) => parameters) };
}

export function parseRequest({ text, language = "sql", table }: Request, isPrepared = false): Script {
  if (!LANGUAGES.includes(language)) throw unsupported(`The language "${language}"`);
  if (table !== undefined && (language !== "dsl" || typeof table !== "string"))
    throw invalidInput('The option table takes a name, and needs the language "dsl".');
  if (language === "sql") return scriptOf(parseScript(text), isPrepared);
  const query = language === "dsl" ? parsedQuery({ text, table }, bindProgram) : parsedQuery(text, bindAlgebra);
  return { commands: [() => query] };
}

const RECENT_QUERIES = 64;
const MAX_RECENT_QUERY_LENGTH = 2 ** 14;

/** The latest texts that were one query without parameters. One that comes again is not parsed again, nor mostly planned. */
export class RecentQueries {
  private readonly scripts = new Map<string, Script>();

  parse(request: Request): Script {
    const { text, language = "sql", table } = request;
    if (language !== "sql" || table !== undefined || text.length > MAX_RECENT_QUERY_LENGTH)
      return parseRequest(request);
    if (this.scripts.has(text)) return getOrCreateLru(this.scripts, text, () => this.scripts.get(text)!);
    const statements = parseScript(text);
    const [first, second] = statements;
    if (second || first?.kind !== "query" || first.parameters.length > 0) return scriptOf(statements, false);
    return getOrCreateLru(this.scripts, text, () => scriptOf(statements, true), RECENT_QUERIES);
  }
}
