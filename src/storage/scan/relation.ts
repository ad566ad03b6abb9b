import type { ExpectedRange } from "../../io/remote/protocol.ts";
import type { ByteSource } from "../../io/source.ts";
import type { IcebergReport } from "../../types/api/report.ts";
import type { Parts } from "../../types/parts.ts";
import type { Field } from "../../types/sql-type.ts";
import type { Traffic } from "../../types/api/traffic.ts";
import type { SqlValue } from "../../types/value.ts";
import type { Layout } from "../layout.ts";
import type { Checkpoint, MorselSource, Part, Taper } from "./morsel.ts";
import type { Loader } from "../spill/page-file.ts";
import type { FilePlan } from "./scan-account.ts";
import type { ColumnCost } from "./sieve.ts";
import type { Arena } from "../memory/heap.ts";
import type { TrinoStatus } from "../../types/api/trino.ts";

/** What is known of a column's values in some run of rows. A missing member means that nothing is known. */
export interface Summary {
  /** No non-NULL value lies outside the bounds, though they need not be values themselves. NaN sorts last. */
  readonly min?: SqlValue | undefined;
  readonly max?: SqlValue | undefined;
  readonly hasNulls?: boolean | undefined;
  readonly hasValues?: boolean | undefined;
  /** The value of every row, for a column that is not stored, such as a partition. */
  readonly constant?: SqlValue | undefined;
  /** An estimate. */
  readonly distinct?: number | undefined;
  /** False if no row has any of these values. Strings are given as bytes. */
  readonly mayHoldAny?: (values: readonly SqlValue[]) => boolean;
}

export interface ScanRequest {
  /** Positions in the relation's `fields`. */
  readonly columns: readonly number[];
  /** False when the summaries, asked for by position in `fields`, prove that no row of a run is wanted. */
  readonly mayMatch: (summaryOf: (column: number) => Summary) => boolean;
  /** The same test, with the reason, and missing if nothing could fail it. `mayMatch` counts a run, and this does not. */
  readonly ruledOutBy?:
    ((summaryOf: (column: number) => Summary) => "statistics" | "runtime filter" | undefined) | undefined;
  /** The rows that a morsel should have, where the relation is free to choose. */
  readonly morselRows: number;
  /** How many will claim the morsels. */
  readonly workers?: number;
  /** For a source that can be cut anywhere at no cost, given the rows that it has left to scan. */
  readonly taper?: (rows: number) => Taper | undefined;
  /** Where memory is short: a morsel should have no more, though that makes the scan slower. */
  readonly maxMorselRows?: number | undefined;
  readonly useCache: boolean;
  /** Its rows may stop being wanted before the end, as under a LIMIT. */
  readonly mayStopEarly?: boolean;
  /** It is told the ranges that will be read, step by step, and gives the source for them. */
  readonly announce?: ((file: ByteSource, plan: () => (readonly ExpectedRange[])[]) => ByteSource) | undefined;
}

/** Rows that a server sends, a page at a time. */
export interface RowStream {
  readonly status: TrinoStatus;
  /** Undefined at the end. */
  next(arena: Arena): Promise<Part | undefined>;
  /** No more rows are wanted. */
  stop(): void;
}

export interface Scan {
  /** One for each requested column. Every morsel arrives in these layouts, so a pipeline is compiled once. */
  readonly layouts: readonly Layout[];
  readonly source: MorselSource;
  /** The place among the requested columns of one that is not stored: a row's value is its position plus `data`. */
  readonly counted?: number | undefined;
  /** One for each requested column, if the reader can use sieves. */
  readonly costs?: readonly ColumnCost[] | undefined;
  readonly files?: readonly FilePlan[] | undefined;
  /** Of remote files. It is filled in when the query has run. */
  readonly traffic?: Traffic;
  readonly iceberg?: IcebergReport;
  /** For rows in a temporary file, which only the engine's thread can read. `source` then only counts them. */
  readonly load?: (batchBytes: number) => readonly Loader[];
  /** Takes the place of `source`. */
  readonly stream?: RowStream;
  /** Called once, when the query has ended in whatever way. Until then, what the scan reads stays in memory. */
  readonly close: () => void;
}

/** Anything that `FROM` can read: a table, a file or a table function. */
export interface Relation {
  readonly name: string;
  /** What a plan says after the name, such as which state of a table it is. */
  readonly note?: string;
  readonly fields: readonly Field[];
  /** An estimate, for a file that does not say. */
  readonly rowCount: number;
  /** `rowCount` is exact, and was not merely read from a file. */
  readonly isCounted?: boolean;
  /** Where the relation can say so itself: it differs whenever the rows may, in any session. */
  readonly version?: string;
  /** It lies in files of which one column is read far sooner than all, and a filter spares most of the others. */
  readonly isColumnar?: boolean | undefined;
  /** It is one Blob, and to begin a scan of it has no effect but to announce what that would read. */
  readonly isInBlob?: boolean | undefined;
  summary(column: number): Summary;
  /** A position past `fields` at which a field of a struct column is a column too, if it is stored apart. */
  fieldOf?(column: number, field: number): number | undefined;
  /** A position past `fields` at which a nested column is read sooner, as all but some of its parts may be NULL. */
  narrowed?(column: number, parts: Parts): number | undefined;
  /** Opens the files that a scan with this test is about to read. */
  prepare?(ruledOutBy: ScanRequest["ruledOutBy"], checkpoint: Checkpoint): Promise<void>;
  scan(request: ScanRequest): Scan | Promise<Scan>;
  /** Checks fields that were guessed from a sample against every row. True if opening it again will give others. */
  verifyGuesses?(what: "names" | "types", checkpoint: Checkpoint): Promise<boolean>;
}
