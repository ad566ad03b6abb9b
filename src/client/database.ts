import { Table } from "apache-arrow";
import type { Remote } from "comlink";
import { toRecordBatches } from "../formats/arrow/record-batch.ts";
import type { FunctionRegistry } from "../lang/dsl/registry.ts";
import type { Engine } from "../session/engine.ts";
import type { FileInput } from "../session/services/files.ts";
import type { Reply, RequestId } from "../session/services/queries.ts";
import type { Encoded } from "../session/requests.ts";
import type { Outcome } from "../types/diagnostic.ts";
import type { Parameters, Request } from "../types/request.ts";
import { columnInfo } from "../types/results.ts";
import type { Database, OpenOptions, QueryOptions, Result, RunOptions } from "./api.ts";
import { Connection, type Ticket } from "./connection.ts";
import { EngineSetup } from "./engine-setup.ts";
import { asTable, asText, invalid, resultMethods } from "./result.ts";

/** Asks for the next piece of a stream. The request starts it. */
type Next<Piece> = (
  engine: Remote<Engine>,
  id: RequestId,
  request?: Request,
) => Promise<Outcome<Reply<Piece | undefined>>>;

const nextRows: Next<Encoded> = (engine, id, request) => engine.queries.next(id, request);

function inputOf(source: Blob | Uint8Array | URL): FileInput {
  return source instanceof URL ? { href: source.href } : source;
}

/** Opens a database in memory, apart from any other, or else the one that is saved in `workspace`. */
export async function open(options: OpenOptions = {}): Promise<Database> {
  const { registry, workspace, onCrash } = options;
  if (workspace !== undefined && (typeof workspace !== "string" || workspace === ""))
    throw invalid("A workspace must be given as the name of a folder.");
  const setup = new EngineSetup(options);
  const connection = new Connection(setup, onCrash);
  const resultIds = new WeakMap<Result, RequestId>();
  try {
    await connection.call(async () => {});
    if (registry !== undefined) await registerFunctions(registry);
  } catch (error) {
    await connection.close();
    throw error;
  }

  async function registerFunctions(functions: FunctionRegistry): Promise<void> {
    if (typeof functions?.record !== "function") throw invalid("Functions must be given as a FunctionRegistry.");
    const intrinsics = functions.record();
    await connection.ask((engine) => engine.registerFunctions(intrinsics));
    setup.functions.push(intrinsics);
  }

  function keptTable([name, result]: [string, Result]): [string, RequestId] {
    const id = resultIds.get(result);
    if (id === undefined) throw invalid(`The table "${name}" must be a Result of this database.`);
    return [name, id];
  }

  function requestOf(text: string, options: QueryOptions & Pick<Request, "prepared">, ticket?: Ticket): Request {
    const { prepared, params, settings, language, table, lastStatementOnly, queriesOnly, firstRows } = options;
    if (typeof text !== "string") throw invalid("A query must be a string.");
    if (params !== undefined && (params === null || typeof params !== "object"))
      throw invalid("params must be an array or an object.");
    const tables = options.tables && new Map(Object.entries(options.tables).map(keptTable));
    return {
      text,
      tables,
      firstRows,
      prepared,
      params,
      settings,
      language,
      table,
      lastStatementOnly,
      queriesOnly,
      stop: ticket?.stop,
    };
  }

  function query(text: string, options: QueryOptions): Promise<Encoded> {
    const ticket = connection.newTicket();
    return connection.request(ticket, options, (engine) =>
      engine.queries.query(ticket.id, requestOf(text, options, ticket)),
    );
  }

  async function* stream<Piece, T>(
    text: string,
    options: QueryOptions,
    next: Next<Piece>,
    decode: (piece: Piece) => T,
  ): AsyncGenerator<T> {
    const ticket = connection.newTicket();
    // A reader that has stopped reading may still abort, and then expects the memory back.
    const cancel = (): void => void connection.cancel(ticket);
    options.signal?.addEventListener("abort", cancel);
    try {
      let rows = await connection.request(ticket, options, (engine) =>
        next(engine, ticket.id, requestOf(text, options, ticket)),
      );
      while (rows) {
        yield decode(rows);
        rows = await connection.request(ticket, options, (engine) => next(engine, ticket.id));
      }
    } finally {
      options.signal?.removeEventListener("abort", cancel);
      await connection.cancel(ticket);
    }
  }

  const database: Database = {
    async registerFile(name, given) {
      const source = given instanceof Table ? (await import("./table-bytes.ts")).tableToIPC(given) : given;
      if (typeof name !== "string") throw invalid("A file's name must be a string.");
      if (!(source instanceof Blob || source instanceof Uint8Array || source instanceof URL)) {
        throw invalid("A file must be given as a File, Blob, Uint8Array, URL or Arrow Table.");
      }
      const input = inputOf(source);
      setup.files.set(name, await connection.ask((engine) => engine.files.register(name, input)));
    },
    async unregisterFile(name) {
      await connection.ask((engine) => engine.files.unregister(name));
      setup.files.delete(name);
      for (const files of setup.folders.values()) files.delete(name);
    },
    async registerFolder(name, files) {
      if (typeof name !== "string" || !/^[^/]+$/.test(name))
        throw invalid("A folder's name must be a string with no /.");
      const isInside = ([path, file]: [unknown, unknown]): boolean =>
        typeof path === "string" && path.startsWith(`${name}/`) && (file instanceof Blob || file instanceof URL);
      if (!(files instanceof Map && [...files].every(isInside)))
        throw invalid(`A folder's files must be a Map of Files, Blobs or URLs, by paths that start with "${name}/".`);
      const inputs = new Map([...files].map(([path, file]) => [path, inputOf(file)]));
      setup.folders.set(name, inputs);
      return connection.ask((engine) => engine.files.registerFolder(name, inputs));
    },
    unregisterFolder(name) {
      setup.folders.delete(name);
      return connection.ask((engine) => engine.files.unregisterFolder(name));
    },
    fileBlob: (name) => connection.ask((engine) => engine.files.blob(name)),
    registerFunctions,
    query: async (text, options = {}) => asTable(await query(text, options)),
    queryText: async (text, options = {}) => asText(await query(text, options)),
    stream: (text, options = {}) =>
      stream(text, options, nextRows, ({ fields, batches }) => toRecordBatches(fields, batches)[0]!),
    streamText: (text, options = {}) => stream(text, options, nextRows, asText),
    streamBytes: (text, format, options = {}) =>
      stream<Uint8Array, Uint8Array>(
        text,
        options,
        (engine, id, request) => engine.queries.nextBytes(id, format, request),
        (bytes) => bytes,
      ),
    async execute(text, options = {}) {
      const ticket = connection.newTicket();
      try {
        const { fields, ...facts } = await connection.request(ticket, options, (engine) =>
          engine.queries.execute(ticket.id, requestOf(text, options, ticket), options.analyze === true),
        );
        const result = {
          columns: fields.map(columnInfo),
          ...facts,
          ...resultMethods(connection, ticket.id, facts.rowCount),
        };
        resultIds.set(result, ticket.id);
        return result;
      } catch (error) {
        // The rows are there if it was `onProgress` that failed.
        await connection.tell((engine) => engine.queries.release(ticket.id));
        throw error;
      }
    },
    async prepare(sql) {
      const { id } = connection.newTicket();
      await connection.ask((engine) => engine.queries.prepare(id, requestOf(sql, {})));
      setup.prepared.set(id, requestOf(sql, {}));
      const withParams = (params?: Parameters, options?: RunOptions): QueryOptions & Pick<Request, "prepared"> => ({
        ...options,
        params,
        prepared: id,
      });
      return {
        query: (...args) => database.query("", withParams(...args)),
        queryText: (...args) => database.queryText("", withParams(...args)),
        stream: (...args) => database.stream("", withParams(...args)),
        execute: (...args) => database.execute("", withParams(...args)),
        release() {
          setup.prepared.delete(id);
          return connection.tell((engine) => engine.queries.release(id));
        },
      };
    },
    explain(text, options = {}) {
      const ticket = connection.newTicket();
      return connection.request(ticket, options, (engine) =>
        engine.queries.explain(ticket.id, requestOf(text, options, ticket), options.analyze === true),
      );
    },
    analyse: (text, options = {}) => connection.call((engine) => engine.editing.analyse(requestOf(text, options))),
    complete: (text, offset, options = {}) =>
      connection.ask((engine) => engine.editing.suggest(requestOf(text, options), offset)),
    help: (text, offset, options = {}) =>
      connection.ask((engine) => engine.editing.help(requestOf(text, options), offset)),
    callHelp: (text, offset, options = {}) =>
      connection.ask((engine) => engine.editing.callHelp(requestOf(text, options), offset)),
    reference: (language) => connection.ask((engine) => engine.editing.reference(language)),
    catalog: () => connection.call((engine) => engine.editing.catalog()),
    status: () => connection.call((engine) => engine.status()),
    machine: () => connection.call((engine) => engine.machine()),
    close: () => connection.close(),
  };
  return database;
}
