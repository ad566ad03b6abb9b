import type { FileOptions } from "../formats/format.ts";
import type { FormatOptions } from "../types/api/request.ts";
import { invalidQuery, QueryError } from "../types/diagnostic.ts";
import type { Report } from "../types/api/report.ts";
import { encode, type Encoded } from "./encode.ts";
import type { KeptRows } from "./kept-result.ts";
import { bindParameters } from "./run/parameters.ts";
import type { Command } from "./languages.ts";
import { attempt } from "./run/attempt.ts";
import { handOver } from "./run/hand-over.ts";
import type { Run } from "./run/run.ts";
import type { Output } from "./statements/perform.ts";
import { checkSurplus } from "./run/prepared.ts";

/** Rows of one worker after which the others pause too, so that the rows can be handed over. */
const STREAM_BATCH_ROWS = 16384;
const QUERY_BATCH_ROWS = 131072;

let loadedStatements: Promise<typeof import("./statements/perform.ts")> | undefined;

/** A query needs none of the code that defines, changes and copies tables. */
async function perform(run: Run, command: Command): Promise<Output> {
  if (command.kind === "parsed-query") {
    run.writer.checkTransaction("reads");
    return { query: await run.planner.plan(command), role: "own" };
  }
  const statements = await (loadedStatements ??= import("./statements/perform.ts"));
  const output = await statements.perform(run, command);
  run.hasTakenEffect = output.role === "reply";
  return output;
}

/** Runs every statement but the last, and returns that. */
async function runAllButLast(run: Run): Promise<Command> {
  const { session, request } = run;
  const script = request.prepared === undefined ? session.recent.parse(request) : session.scripts.get(request.prepared);
  if (!script) throw new QueryError({ code: "closed", message: "The prepared statement has been released." });
  if (script.parameters) checkSurplus(run.params, script.parameters);
  const statements = script.commands.slice(0, -1);
  const last = script.commands.at(-1);
  if (!last)
    throw new QueryError({
      code: "syntax",
      message: "There is no statement to run.",
      span: { from: 0, to: request.text.length },
    });
  for (const statement of request.lastStatementOnly ? [] : statements) {
    await attempt(run, async () => {
      const { query, role } = await perform(run, statement(run.catalog));
      if (role === "own") await run.executor.drain(query, "run");
    });
  }
  return last(session.catalog);
}

/** Runs a request, and gives all the rows of its last statement at once. */
export async function queryArrow(run: Run): Promise<Encoded> {
  const statement = await runAllButLast(run);
  const encodeAll = async (): Promise<Encoded> => {
    const pieces: Encoded[] = [];
    for await (const piece of encode(run, await perform(run, statement), QUERY_BATCH_ROWS)) pieces.push(piece);
    return { ...pieces[0]!, batches: pieces.flatMap(({ batches }) => batches) };
  };
  return attempt(run, encodeAll, statement.kind === "parsed-query");
}

async function* streamPieces<Piece>(
  run: Run,
  piecesOf: (output: Output) => AsyncGenerator<Piece, void>,
): AsyncGenerator<Piece, void> {
  const statement = await runAllButLast(run);
  yield* await attempt(run, async () => handOver(run, piecesOf(await perform(run, statement))));
}

export function streamArrow(run: Run): AsyncGenerator<Encoded, void> {
  return streamPieces(run, (output) => encode(run, output, STREAM_BATCH_ROWS));
}

export function streamBytes(run: Run, format: FormatOptions): AsyncGenerator<Uint8Array, void> {
  return streamPieces(run, async function* (output) {
    const { Export } = await import("./statements/copy.ts");
    yield* new Export(run, output, bindParameters(format).named as FileOptions).bytes();
  });
}

/** Runs a request, and leaves the rows of its last statement in the engine. The caller owns them. */
export async function executeAndKeep(run: Run, analyze: boolean): Promise<KeptRows> {
  run.keepsReport = true;
  const statement = await runAllButLast(run);
  const keep = async (): Promise<KeptRows> => {
    const { query, role } = await perform(run, statement);
    const stored = await run.executor.store(query, analyze ? "profile" : "run", role);
    return { fields: run.fieldsOf(query), columns: query.columns, stored };
  };
  return attempt(run, keep, statement.kind === "parsed-query", ({ stored }) => stored.free());
}

export async function explainLast(run: Run, analyze: boolean): Promise<Report> {
  const statement = await runAllButLast(run);
  if (statement.kind !== "parsed-query" && !("query" in statement))
    throw invalidQuery("Only a query can be explained.", statement.span);
  await attempt(run, async () => {
    const query = await run.planner.plan("query" in statement ? statement.query : statement);
    await run.executor.drain(query, analyze ? "profile" : "compile");
  });
  return run.record.report!();
}
