// Gives `bindProgram` and `inspectProgram`: an Athena program as a whole query, alone or over a table.
import type { Expr } from "../../../expr/expr.ts";
import type { Analysis } from "../../../types/api/editing.ts";
import { hasCode, invalidQuery, type Span } from "../../../types/diagnostic.ts";
import { newEnvironment } from "../../sql/bind/environment.ts";
import { bindFrom, type Source as Rows } from "../../sql/bind/from.ts";
import { projectAndSort } from "../../sql/bind/select.ts";
import type { BindContext } from "../../sql/context.ts";
import { checkGraph, programOf, type TypedProgram } from "../check.ts";
import type { Graph } from "../graph.ts";
import { generateCode } from "../host/code.ts";
import { tokenise } from "../lexer.ts";
import { parse } from "../parser.ts";
import { removalsOf } from "../removals.ts";
import { type ProgramQuery, runAlone } from "./alone.ts";
import { callProgram, columnType } from "./call.ts";
import { storedColumns } from "./stores.ts";
import { TableAccess } from "./table-access.ts";

export interface ProgramRequest {
  readonly text: string;
  /** A table, view or file. */
  readonly table?: string | undefined;
}

interface Checked {
  readonly rows: Rows;
  readonly access: TableAccess;
  readonly graph: Graph;
  readonly typed: TypedProgram;
  readonly span: Span;
}

export async function bindProgram(request: ProgramRequest, context: BindContext): Promise<ProgramQuery> {
  const checked = await checkProgram(request, context);
  const { rows, access, graph, typed, span } = checked;
  if (request.table === undefined) return runAlone(typed, resultName(graph), span);
  const columns = typed.type === "void" ? storedColumns(graph, typed, access) : [valueColumn(checked)];
  return projectAndSort(
    { input: rows.plan, outputs: columns.map((each) => ({ ...each, aliased: true })), keys: [] },
    span,
  );
}

/** Checks and compiles a program without running it. The IR is that of one row. A bad program throws a `QueryError`. */
export async function inspectProgram(
  request: ProgramRequest,
  context: BindContext,
): Promise<NonNullable<Analysis["ir"]>> {
  const { graph, typed } = await checkProgram(request, context);
  const { unoptimisedIr, ir } = generateCode(typed);
  return { before: unoptimisedIr, after: ir, removed: removalsOf(graph, typed) };
}

async function checkProgram({ text, table }: ProgramRequest, context: BindContext): Promise<Checked> {
  const span = { from: 0, to: text.length };
  const rows = await rowsOf(table, context);
  const access = new TableAccess(rows.scope);
  const output = outputToken(text);
  const graph = checkGraph(output ? [text] : text, access, context.functions?.registry);
  const typed = programOf(graph);
  if (output && access.columns.length === 0) throw invalidQuery("The program stores nothing into output.", output);
  if (!output && table !== undefined) columnType(typed.type, graph.main.results[0]!.span);
  return { rows, access, graph, typed, span };
}

/** A program that names `output` is a pipeline. */
function outputToken(text: string): Span | undefined {
  for (const token of tokenise(text)) if (token.text === "output") return { from: token.from, to: token.to };
  return undefined;
}

/** A name that is neither in the catalog nor a file is taken for a misspelt table. */
async function rowsOf(name: string | undefined, context: BindContext): Promise<Rows> {
  const environment = newEnvironment(context);
  if (name === undefined) return bindFrom(undefined, environment);
  const table = { kind: "named", name, alias: undefined, span: { from: 0, to: 0 } } as const;
  try {
    return await bindFrom({ ...table, form: "string" }, environment);
  } catch (error) {
    if (!hasCode(error, "file-not-found")) throw error;
    return bindFrom({ ...table, form: "bare" }, environment);
  }
}

function valueColumn({ access, graph, typed, span }: Checked): { name: string; expr: Expr } {
  return { name: resultName(graph), expr: callProgram(typed, access.argumentsOf(typed), { span }) };
}

function resultName({ source }: Graph): string {
  const last = parse(source).at(-1)!;
  return (last.kind === "assignment" && last.target?.name) || "result";
}
