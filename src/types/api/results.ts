import type { Settings } from "../settings.ts";
import { type Field, typeName } from "../sql-type.ts";
import type { TrinoStatus } from "./trino.ts";

export interface ColumnInfo {
  readonly name: string;
  /** As DuckDB spells it. */
  readonly type: string;
  /** Only in the catalog: a file's column of a type that can be described but not queried. */
  readonly unreadable?: true;
}

export function columnInfo({ name, type }: Field): ColumnInfo {
  return { name, type: typeName(type), ...(type.id === "OPAQUE" && { unreadable: true }) };
}

export interface TextResult {
  readonly columns: ColumnInfo[];
  /** Each value as `CAST(value AS VARCHAR)` writes it. */
  readonly rows: (string | null)[][];
}

/** `to` is exclusive. */
export interface IndexRange {
  readonly from: number;
  readonly to: number;
}

/** A rectangle of a result. */
export interface Excerpt {
  readonly rows: IndexRange;
  readonly columns: IndexRange;
  /** Each value's text is cut to so many UTF-16 units. */
  readonly maxLength?: number | undefined;
}

export interface Progress {
  /** From 0 to 1, by the rows of the query's tables and files that have been scanned. */
  readonly fraction: number;
  readonly rowsScanned: number;
  /** The parts of the query that run on an attached catalog. */
  readonly trino?: readonly Readonly<TrinoStatus>[];
  /** With the option `firstRows`, once: the top left corner of the result, with long values cut short. */
  readonly firstRows?: TextResult;
}

/** Elapsed milliseconds inside the engine. The three phases add up to `total`. */
export interface Timings {
  /** Parsing, binding and optimising. */
  readonly plan: number;
  /** Generating and compiling WebAssembly. */
  readonly compile: number;
  readonly run: number;
  readonly total: number;
}

export interface CatalogColumn extends ColumnInfo {
  /** A struct's fields, a list's `element`, or a map's `key` and `value`. The fields of a tuple have empty names. */
  readonly nested?: { readonly kind: "struct" | "list" | "map"; readonly members: readonly CatalogColumn[] };
}

export interface CatalogEntry {
  /** For files of a folder that are one table, the pattern that matches them. */
  readonly name: string;
  readonly kind: "file" | "table" | "view" | "attached table";
  /** Where an attached table is. It has `columns` once a statement has named it. */
  readonly attached?: { readonly catalog: string; readonly schema: string; readonly table: string };
  /** Reading it runs a query on another server. */
  readonly isOnCluster?: boolean;
  /** The table is a materialised view. */
  readonly isMaterialised?: boolean;
  /** What follows `FROM` to read it. */
  readonly sql: string;
  /** Differs whenever the rows may. */
  readonly version: string;
  readonly columns: CatalogColumn[];
  /** Unknown for a view. */
  readonly rowCount?: number;
  readonly isRowCountEstimated?: true;
  /** Of a file: `parquet`, `csv`, `json` or `arrow`. Of a folder it may be `iceberg`. */
  readonly format?: string;
  /** The registered folder that it is in. */
  readonly folder?: string;
  /** What a pattern matches. */
  readonly files?: readonly string[];
  /** Why a file or view cannot be read; it then has no columns. */
  readonly error?: string;
}

export interface UnreadableFile {
  readonly name: string;
  readonly cause: string;
}

export interface EngineStatus {
  readonly threads: number;
  /** False on a page that is not cross-origin isolated, where one worker does everything. */
  readonly sharedMemory: boolean;
  /** It has no table and no view. */
  readonly isEmpty: boolean;
  /** Bytes held by tables, results and running queries. */
  readonly memoryUsed: number;
  /** Bytes held by the column cache, which gives way whenever memory is needed. */
  readonly memoryCached: number;
  readonly memoryLimit: number;
  /** Bytes in temporary files, for queries and results that do not fit in memory. */
  readonly spilledBytes: number;
  readonly settings: Settings;
  /** What `RESET` goes back to. */
  readonly defaultSettings: Settings;
}

export function changedSettings({ settings, defaultSettings }: EngineStatus): (keyof Settings)[] {
  return (Object.keys(settings) as (keyof Settings)[]).filter((name) => settings[name] !== defaultSettings[name]);
}

/** Whether a column's values are numbers, which are set flush right and written without quotes. */
export function isNumberColumn({ type }: ColumnInfo): boolean {
  return /^(U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL\(\d+,\d+\))$/.test(type);
}

/** Whether a result is DuckDB's way of saying that a statement such as `SET` has nothing to return. */
export function isAcknowledgement(columns: readonly ColumnInfo[], rowCount: number): boolean {
  return rowCount === 0 && columns.length === 1 && columns[0]?.name === "Success";
}
