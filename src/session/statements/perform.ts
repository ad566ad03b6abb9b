import { literal, newColumn } from "../../expr/expr.ts";
import { bindConstant, checkNames } from "../../lang/sql/bind/binder.ts";
import { selectAllFrom } from "../../lang/sql/nodes.ts";
import type {
  CallStatement,
  CheckpointStatement,
  ExecuteStatement,
  ExplainStatement,
  PrepareStatement,
  RowStatement,
} from "../../lang/sql/statements/ast.ts";
import type { Query } from "../../plan/plan.ts";
import { printPlan } from "../../plan/print.ts";
import { invalidQuery, unsupported } from "../../types/diagnostic.ts";
import { BIGINT, BOOLEAN, NULL, type SqlType, VARCHAR } from "../../types/sql-type.ts";
import type { SqlValue } from "../../types/value.ts";
import { Change, targetOf } from "../change/change.ts";
import { insert } from "../change/insert.ts";
import { merge } from "../change/merge.ts";
import { scanOf } from "../change/rows.ts";
import { deleteFrom, update } from "../change/update.ts";
import { alter } from "../define/alter.ts";
import { create } from "../define/create.ts";
import { comment, drop } from "../define/entries.ts";
import { type Command, commandOf } from "../languages.ts";
import { checkSurplus } from "../run/prepared.ts";
import type { Run } from "../run/run.ts";
import { stampOf, withStamp } from "../stamps.ts";
import { SYSTEM_FUNCTIONS } from "../system/functions.ts";
import { copyTo } from "./copy.ts";
import { insertOf } from "./copy-from.ts";
import { set } from "./preferences.ts";
import { printReport } from "./print-report.ts";

/** What a statement shows: its own query, or rows that say how it went. */
export interface Output {
  readonly query: Query;
  readonly role: "own" | "reply";
}

function reply(fields: Readonly<Record<string, SqlType>>, rows: readonly (readonly SqlValue[])[] = []): Output {
  const columns = Object.entries(fields).map(([name, type]) => newColumn(name, type));
  const literals = rows.map((row) => row.map((value, i) => literal(value, columns[i]!.type)));
  return { query: { plan: { kind: "values", columns, rows: literals }, columns }, role: "reply" };
}

function countReply(count: number | void): Output {
  return reply({ Count: BIGINT }, count === undefined ? [] : [[BigInt(count)]]);
}

/** They switch DuckDB's own checks and displays, and change no answer. */
const IGNORED_PRAGMAS =
  /^((enable|disable)_(verification|progress_bar|print_progress_bar|object_cache|checkpoint_on_shutdown)|(disable_)?verify_\w+|force_checkpoint)$/;

/** Does all that a statement does, except to run the query that gives its rows. */
export async function perform(run: Run, statement: Command): Promise<Output> {
  const { session } = run;
  if (run.request.queriesOnly && statement.kind !== "parsed-query") {
    const name = statement.kind.replace("-as", "").replace("-", " ").toUpperCase();
    throw invalidQuery(`Only a query can be run here, and ${name} is not one.`);
  }
  if (statement.kind !== "commit" && statement.kind !== "rollback") run.writer.checkTransaction("reads");
  switch (statement.kind) {
    case "parsed-query":
      return { query: await run.planner.plan(statement), role: "own" };
    case "insert":
    case "update":
    case "delete":
    case "merge":
      return run.writer.change(() => changeRows(run, statement));
    case "copy":
      return countReply(await copyTo(run, statement));
    case "copy-from":
      return run.writer.change(() => changeRows(run, insertOf(run, statement)));
    case "explain":
      return explain(run, statement);
    case "call":
    case "pragma":
      return call(run, statement);
    case "execute":
      return execute(run, statement);
    case "drop":
      await run.writer.change(() => drop(run.catalog, statement));
      break;
    case "alter":
      await run.writer.change(() => alter(run, statement));
      break;
    case "comment":
      await run.writer.change(() => comment(run.catalog, statement));
      break;
    case "checkpoint":
      await run.writer.change(() => checkpoint(run, statement), "reads");
      break;
    case "set":
    case "reset":
    case "set-variable":
    case "reset-variable":
      await set(run, statement);
      break;
    case "begin":
      await run.writer.inTurn(() => session.transactions.begin(statement.isReadOnly === true));
      break;
    case "commit":
    case "rollback":
      await run.writer.endTransaction(statement.kind);
      break;
    case "prepare":
      await prepare(run, statement);
      break;
    case "create-secret":
    case "drop-secret":
      session.files.remote.secrets.apply(statement, run.bindContext);
      break;
    case "attach":
      await (await import("../trino/attach.ts")).attach(run, statement);
      break;
    case "detach":
      await (await import("../trino/attach.ts")).detach(run, statement);
      break;
    case "create-materialized-view":
      return countReply(await (await import("../materialised/views.ts")).createMaterialised(run, statement));
    case "refresh":
      return countReply(await (await import("../materialised/views.ts")).refresh(run, statement));
    case "deallocate":
      session.statements.delete(statement.name.text.toLowerCase());
      break;
    default:
      return countReply(await create(run, statement));
  }
  return reply({ Success: BOOLEAN });
}

async function changeRows(run: Run, statement: RowStatement): Promise<Output> {
  const change = new Change(run, statement);
  run.writer.onFailure(() => change.abandon());
  if (statement.kind === "insert") await insert(change, statement);
  else if (statement.kind === "update") await update(change, statement);
  else if (statement.kind === "delete") await deleteFrom(change, statement);
  else await merge(change, statement);
  await change.finish();
  return change.returned ? { query: scanOf(run.keep(change.returned)), role: "reply" } : countReply(change.count);
}

/** Loads each changed table anew, which also narrows its columns and drops the strings that no row uses. */
async function checkpoint(run: Run, { table: name }: CheckpointStatement): Promise<void> {
  for (const entry of name ? [run.catalog.require("table", name)] : run.catalog.all("table")) {
    if (entry.state !== "changed") continue;
    const relation = withStamp(await run.executor.load(entry.name, scanOf(entry.relation)), stampOf(entry.relation));
    run.catalog.put({ ...entry, state: "loaded", relation });
  }
}

async function explain(run: Run, { analyze, query: node }: ExplainStatement): Promise<Output> {
  const query = await run.planner.plan(node);
  await run.executor.drain(query, analyze ? "profile" : "compile");
  const row = analyze
    ? ["analyzed_plan", printReport(await run.record.report!())]
    : ["physical_plan", printPlan(query.plan)];
  return reply({ explain_key: VARCHAR, explain_value: VARCHAR }, [row]);
}

async function call(run: Run, statement: CallStatement): Promise<Output> {
  const { kind, name: written, span } = statement;
  const name = kind === "pragma" ? `pragma_${written}` : written;
  if (name === "dbgen") await (await import("../dbgen/dbgen.ts")).generateTpch(run, statement);
  else if (name === "clear_disk_cache") await run.visits?.clearCache();
  else if (/^(force_)?checkpoint$/.test(name)) return perform(run, { kind: "checkpoint", span });
  else if (kind === "pragma" && /^(enable|disable)_optimizer$/.test(written))
    await run.writer.changeSettings((settings) => ({ ...settings, optimizer: written.startsWith("enable") }));
  else if (!IGNORED_PRAGMAS.test(written)) {
    if (kind === "pragma" && !Object.hasOwn(SYSTEM_FUNCTIONS, name)) throw unsupported(`PRAGMA ${written}`, span);
    return { query: await run.planner.plan(selectAllFrom({ ...statement, kind: "function", name })), role: "own" };
  }
  return reply({ Success: BOOLEAN });
}

/** Finds the names that are wrong now. All else may depend on the parameters. */
async function prepare({ session, catalog, bindContext }: Run, prepared: PrepareStatement): Promise<void> {
  const { name, statement, parameters } = prepared;
  const unknown = { type: NULL, value: null };
  const params = {
    positional: parameters.map(() => unknown),
    named: new Map(parameters.map((key) => [String(key), unknown])),
  };
  if (statement.kind === "query") await checkNames(statement.query, { ...bindContext, params });
  else catalog.require("table", targetOf(statement as RowStatement));
  session.statements.set(name.text.toLowerCase(), prepared);
}

function execute(run: Run, { name, args, named, span }: ExecuteStatement): Promise<Output> {
  const prepared = run.session.statements.get(name);
  if (!prepared) throw invalidQuery(`There is no prepared statement named "${name}".`, span);
  const { bindContext } = run;
  run.params = {
    positional: args.map((arg) => bindConstant(arg, bindContext)),
    named: new Map(named.map((arg) => [arg.name, bindConstant(arg.value, bindContext)])),
  };
  checkSurplus(run.params, prepared.parameters);
  return perform(run, commandOf(prepared.statement, true));
}
