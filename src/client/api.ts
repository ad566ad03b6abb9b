import type { RecordBatch, Table } from "apache-arrow";
import type { Analysis, CallHelp, Completion, Help, Reference } from "../types/api/editing.ts";
import type { QueryError } from "../types/diagnostic.ts";
import type { FunctionRegistry } from "../lang/dsl/registry.ts";
import type { MachineProfile } from "../types/api/machine.ts";
import type { Report } from "../types/api/report.ts";
import type { FormatOptions, Language, Parameters } from "../types/api/request.ts";
import type {
  CatalogEntry,
  ColumnInfo,
  EngineStatus,
  UnreadableFile,
  Excerpt,
  Progress,
  TextResult,
  Timings,
} from "../types/api/results.ts";
import type { SettingsInput } from "../types/settings.ts";

export interface OpenOptions {
  /** Defaults to every core. */
  readonly threads?: number | undefined;
  /** Bytes, or text such as `"2GB"`. */
  readonly memoryLimit?: string | number | undefined;
  /** As for `registerFunctions`. */
  readonly registry?: FunctionRegistry | undefined;
  /** A folder in which the database is saved as it changes: a path in Node, and a name in OPFS in a browser. */
  readonly workspace?: string | undefined;
  /** Called when a worker has crashed. The next call starts a new engine. */
  readonly onCrash?: ((error: QueryError) => void) | undefined;
}

export interface QueryOptions {
  /** An array for `?` and `$1`, an object for `$name`. */
  readonly params?: Parameters | undefined;
  /** Aborting it fails the query with the code `"cancelled"`. */
  readonly signal?: AbortSignal | undefined;
  readonly onProgress?: ((progress: Progress) => void) | undefined;
  /** Has `execute` pass its first rows to `onProgress` while it computes the rest. */
  readonly firstRows?: boolean | undefined;
  /** For this query alone. */
  readonly settings?: SettingsInput | undefined;
  readonly language?: Language | undefined;
  /** The table, view or file that a `"dsl"` program runs over. */
  readonly table?: string | undefined;
  /** Results of this database that the text may read as tables, by name. */
  readonly tables?: Readonly<Record<string, Result>> | undefined;
  /** Pass over every statement before the last, as for a script that has run already. */
  readonly lastStatementOnly?: boolean | undefined;
  /** Refuse to run any statement that is not a query, so that nothing can change. */
  readonly queriesOnly?: boolean | undefined;
}

export interface ExplainOptions extends QueryOptions {
  /** Measure the query as it runs, for its report. Without it, `explain` does not run the query. */
  readonly analyze?: boolean | undefined;
}

/** Rows that stay in the engine's memory until they are released. */
export interface Result {
  readonly columns: ColumnInfo[];
  readonly rowCount: number;
  readonly timings: Timings;
  /** The names of the files that the text's `COPY … TO` statements wrote. */
  readonly filesWritten: readonly string[];
  /** Rows `from` up to but not including `to`. */
  slice(from: number, to: number): Promise<Table>;
  sliceText(from: number, to: number): Promise<TextResult>;
  /** As `sliceText`, for some of the columns. The text is made, and cut short, on the engine's thread. */
  excerpt(part: Excerpt): Promise<TextResult["rows"]>;
  /** The plan and code that produced the rows; undefined for a statement that ran no query. */
  report(): Promise<Report | undefined>;
  release(): Promise<void>;
}

export type RunOptions = Pick<QueryOptions, "signal" | "onProgress" | "settings">;

/** A text that is parsed once. A query in it keeps its plan until the catalog or a setting changes. */
export interface Prepared {
  query(params?: Parameters, options?: RunOptions): Promise<Table>;
  queryText(params?: Parameters, options?: RunOptions): Promise<TextResult>;
  stream(params?: Parameters, options?: RunOptions): AsyncIterable<RecordBatch>;
  execute(params?: Parameters, options?: RunOptions): Promise<Result>;
  release(): Promise<void>;
}

/** A failure is a `QueryError`, after which the database works on. Of several statements, the last gives the result. */
export interface Database {
  /** Makes `FROM 'name'` read the source. In Node, paths work without it. An Arrow Table becomes a `.arrow` file. */
  registerFile(name: string, source: Blob | Uint8Array | URL | Table): Promise<void>;
  unregisterFile(name: string): Promise<void>;
  /**
   * Registers files by paths that start with `name/`, in place of an earlier folder of that name. The catalog lists those
   * that make one table as one pattern. Returns the files that cannot be read. A query whose pattern needs one
   * fails, until it is unregistered.
   */
  registerFolder(name: string, files: ReadonlyMap<string, Blob | URL>): Promise<UnreadableFile[]>;
  unregisterFolder(name: string): Promise<void>;
  /** The bytes of a file that queries can read, such as one that `COPY` has written in a browser. */
  fileBlob(name: string): Promise<Blob>;
  /** Makes the intrinsics that the registry has now callable from programs and from SQL. It may hold nothing else. */
  registerFunctions(registry: FunctionRegistry): Promise<void>;
  query(text: string, options?: QueryOptions): Promise<Table>;
  queryText(text: string, options?: QueryOptions): Promise<TextResult>;
  /** The engine computes only a little ahead of the reader. A query without rows yields one empty batch. */
  stream(text: string, options?: QueryOptions): AsyncIterable<RecordBatch>;
  /** As `stream`, with values as text. */
  streamText(text: string, options?: QueryOptions): AsyncIterable<TextResult>;
  /** As `stream`, with the bytes that `COPY` would write to a file. */
  streamBytes(text: string, format: FormatOptions, options?: QueryOptions): AsyncIterable<Uint8Array>;
  execute(text: string, options?: ExplainOptions): Promise<Result>;
  prepare(sql: string): Promise<Prepared>;
  explain(text: string, options?: ExplainOptions): Promise<Report>;
  /** Parses and binds the text without running it or changing anything. Its errors are the reply, and are not thrown. */
  analyse(text: string, options?: QueryOptions): Promise<Analysis>;
  /** What could be written at `offset`, in UTF-16 units, of a text that need not parse. */
  complete(text: string, offset: number, options?: QueryOptions): Promise<Completion>;
  /** The function or operator at `offset`. */
  help(text: string, offset: number, options?: QueryOptions): Promise<Help | undefined>;
  /** The call whose arguments are being written at `offset`. */
  callHelp(text: string, offset: number, options?: QueryOptions): Promise<CallHelp | undefined>;
  /** A language's keywords, functions and operators. */
  reference(language?: Language): Promise<Reference>;
  /** The registered files, tables and views, with their columns. */
  catalog(): Promise<CatalogEntry[]>;
  status(): Promise<EngineStatus>;
  /** The clock rate, caches and instruction costs of this machine. The first call measures them, in about a second. */
  machine(): Promise<MachineProfile>;
  close(): Promise<void>;
}
