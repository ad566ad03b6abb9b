import type { Remote } from "comlink";
import { toRecordBatches } from "../formats/arrow/record-batch.ts";
import type { Encoded } from "../session/encode.ts";
import type { Engine } from "../session/engine.ts";
import type { Reply, RequestId } from "../session/services/queries.ts";
import type { Parameters, Request } from "../types/api/request.ts";
import { columnInfo } from "../types/api/results.ts";
import { invalidInput, type Outcome } from "../types/diagnostic.ts";
import type { Database, QueryOptions, Result, RunOptions } from "./api.ts";
import { type Connection } from "./connection.ts";
import type { EngineSetup } from "./engine-setup.ts";
import { asTable, asText, resultMethods } from "./result.ts";

/** The caller's, and those that a method adds. */
type Options = QueryOptions & Pick<Request, "prepared" | "wantsText">;

type Send<T> = (queries: Remote<Engine>["queries"], id: RequestId, request: Request) => Promise<Outcome<Reply<T>>>;

/** Asks for the next piece of a stream. The request starts it. */
type Next<Piece> = (
  queries: Remote<Engine>["queries"],
  id: RequestId,
  request?: Request,
) => Promise<Outcome<Reply<Piece | undefined>>>;

/** Where each Result of any database is kept. */
const keepers = new WeakMap<Result, { readonly connection: Connection; readonly id: RequestId }>();

export function requestOf(connection: Connection, text: string, options: Options = {}): Request {
  const { prepared, params, settings, language, table, lastStatementOnly, queriesOnly, firstRows, wantsText } = options;
  if (typeof text !== "string") throw invalidInput("A query must be a string.");
  if (params !== undefined && (params === null || typeof params !== "object"))
    throw invalidInput("params must be an array or an object.");
  function keptTable([name, result]: [string, Result]): [string, RequestId] {
    const keeper = keepers.get(result);
    if (keeper?.connection !== connection) throw invalidInput(`The table "${name}" must be a Result of this database.`);
    return [name, keeper.id];
  }
  const tables = options.tables && new Map(Object.entries(options.tables).map(keptTable));
  return {
    text,
    tables,
    prepared,
    params,
    settings,
    language,
    table,
    lastStatementOnly,
    queriesOnly,
    firstRows,
    wantsText,
  };
}

export function queryMethods(
  connection: Connection,
  setup: EngineSetup,
): Pick<Database, "query" | "queryText" | "stream" | "streamText" | "streamBytes" | "execute" | "explain" | "prepare"> {
  function run<T>(text: string, options: Options, send: Send<T>, ticket = connection.newTicket()): Promise<T> {
    return connection.request(ticket, options, ({ queries }) =>
      send(queries, ticket.id, { ...requestOf(connection, text, options), stop: ticket.stop }),
    );
  }

  async function* stream<Piece, T>(
    text: string,
    options: Options,
    next: Next<Piece>,
    decode: (piece: Piece) => T,
  ): AsyncGenerator<T> {
    const ticket = connection.newTicket();
    // A reader that has stopped reading may still abort, and then expects the memory back.
    const cancel = (): void => void connection.cancel(ticket);
    options.signal?.addEventListener("abort", cancel);
    let hasEnded = false;
    try {
      let piece = await run(text, options, next, ticket);
      for (; piece; piece = await connection.request(ticket, options, ({ queries }) => next(queries, ticket.id)))
        yield decode(piece);
      hasEnded = true;
    } finally {
      options.signal?.removeEventListener("abort", cancel);
      if (!hasEnded) await connection.cancel(ticket);
    }
  }

  const allRows: Send<Encoded> = (queries, id, request) => queries.query(id, request);
  const nextRows: Next<Encoded> = (queries, id, request) => queries.next(id, request);

  const methods: ReturnType<typeof queryMethods> = {
    query: async (text, options = {}) => asTable(await run(text, options, allRows)),
    queryText: async (text, options) => asText(await run(text, { ...options, wantsText: true }, allRows)),
    stream: (text, options = {}) =>
      stream(text, options, nextRows, ({ fields, batches }) => toRecordBatches(fields, batches)[0]!),
    streamText: (text, options) => stream(text, { ...options, wantsText: true }, nextRows, asText),
    streamBytes: (text, format, options = {}) =>
      stream<Uint8Array, Uint8Array>(
        text,
        options,
        (queries, id, request) => queries.nextBytes(id, format, request),
        (bytes) => bytes,
      ),
    explain: (text, options = {}) =>
      run(text, options, (queries, id, request) => queries.explain(id, request, options.analyze === true)),

    async execute(text, options = {}) {
      const ticket = connection.newTicket();
      const { id } = ticket;
      try {
        const { fields, ...facts } = await run(
          text,
          options,
          (queries, _, request) => queries.execute(id, request, options.analyze === true),
          ticket,
        );
        const result = { columns: fields.map(columnInfo), ...facts, ...resultMethods(connection, id, facts.rowCount) };
        keepers.set(result, { connection, id });
        return result;
      } catch (error) {
        // The rows are there if it was `onProgress` that failed.
        await connection.tell(({ queries }) => queries.release(id));
        throw error;
      }
    },

    async prepare(sql) {
      const [{ id }, request] = [connection.newTicket(), requestOf(connection, sql)];
      await connection.ask(({ queries }) => queries.prepare(id, request));
      setup.prepared.set(id, request);
      const withParams = (params?: Parameters, options?: RunOptions): Options => ({ ...options, params, prepared: id });
      return {
        query: (...args) => methods.query("", withParams(...args)),
        queryText: (...args) => methods.queryText("", withParams(...args)),
        stream: (...args) => methods.stream("", withParams(...args)),
        execute: (...args) => methods.execute("", withParams(...args)),
        release() {
          setup.prepared.delete(id);
          return connection.tell(({ queries }) => queries.release(id));
        },
      };
    },
  };
  return methods;
}
