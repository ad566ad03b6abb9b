import type { Span } from "../diagnostic.ts";
import type { Settings } from "../settings.ts";
import type { Traffic } from "./traffic.ts";
import type { TrinoStatus } from "./trino.ts";

/** What a query became, as plain JSON. A field is an estimate only if its name says so. */
export interface Report {
  readonly settings: Settings;
  readonly plan: PlanReport;
  /** How the optimiser came to the plan, from the bound query on. A huge plan has none. */
  readonly steps?: readonly StepReport[];
  /** The plan was kept from an earlier run, whose steps those are. */
  readonly isPlanReused?: true;
  /** The plan in the X100 algebra, as text that runs. */
  readonly algebra?: string;
  /** Why there is no `algebra`. */
  readonly algebraUnavailable?: string;
  /** Measured on this machine by timing a chain of dependent instructions. */
  readonly clockGHz: number;
  /** In the order in which they run. */
  readonly pipelines: readonly PipelineReport[];
  /** Present under `analyze`, as is everything else that is measured. */
  readonly time?: {
    /** On the wall clock, from the first pipeline's compilation to the last row. */
    readonly elapsedMs: number;
    /** Spent on morsels, summed over all workers. */
    readonly workerMs: number;
    /** The least time that the clock can tell. */
    readonly clockStepMs: number;
  };
}

export interface PlanReport {
  readonly id: number;
  /** Such as `Scan` or `Aggregate`. */
  readonly operator: string;
  /** The operator's table, predicate, keys or expressions. */
  readonly detail: string;
  readonly estimatedRows: number;
  /** The parts of the text that it came from: its own clause or table, and each of its expressions. */
  readonly spans: readonly Span[];
  readonly children: readonly PlanReport[];
  /** The rows that it gave. */
  readonly rows?: number;
  /** The time of its own primitives and scan steps, summed over all workers. Work that is fused counts where it ran. */
  readonly workerMs?: number;
  /** The most that it held when one of its pipelines ended. */
  readonly memoryBytes?: number;
  /** What it wrote to temporary files, if it did. */
  readonly spilledBytes?: number;
  readonly scan?: ScanReport;
}

/** The whole plan after one of the optimiser's rules. */
export interface StepReport {
  readonly rule: string;
  /** What the rule does, in a sentence. */
  readonly explanation: string;
  readonly plan: StepNode;
  /** The operators of the step before that are gone or rewritten, each with its detail. */
  readonly removed: readonly string[];
}

export interface StepNode extends Pick<PlanReport, "operator" | "detail" | "estimatedRows"> {
  /** The rule made it, rewrote it or gave it other inputs. */
  readonly changed: boolean;
  readonly children: readonly StepNode[];
}

/** What a join above asked of a scan, once it knew the keys of its stored rows. */
export interface RuntimeFilterReport {
  /** The column, or the expression of columns, that must have one of the keys. */
  readonly subject: string;
  readonly method: "in" | "range" | "bitmap" | "bloom";
  /** It is exact for a list or a bitmap. */
  readonly keys: number;
}

export interface ScanReport {
  readonly runtimeFilters?: readonly RuntimeFilterReport[];
  /** A file's row groups or a table's zones, and how many of them were ruled out. */
  readonly runs: number;
  readonly runsSkipped: number;
  readonly rows: number;
  readonly rowsSkipped: number;
  readonly columns: number;
  readonly columnsRead: number;
  /** Bytes that came from the file; none for a table, or from the column cache. */
  readonly bytesRead?: number;
  /** Set if files are remote. */
  readonly remote?: Readonly<Traffic>;
  /** Set if the rows come from an attached catalog. */
  readonly trino?: Readonly<TrinoStatus>;
  readonly iceberg?: IcebergReport;
  /** The Parquet row groups that were skipped, for each reason. */
  readonly skippedBy?: Readonly<Partial<Record<SkipReason, number>>>;
  /** Data pages that were not needed, of the columns and row groups that were read. */
  readonly pagesSkipped?: number;
  /** The first 256 Parquet files, without those that their partition or name ruled out. */
  readonly files?: readonly FileScanReport[];
}

/** In the order in which they are tried. Under `filter`, the filter's columns were decoded and no row passed. */
export const SKIP_REASONS = [
  "statistics",
  "runtime filter",
  "Bloom filter",
  "page index",
  "dictionary",
  "filter",
] as const;

export type SkipReason = (typeof SKIP_REASONS)[number];

export interface FileScanReport {
  readonly name: string;
  /** The leaves that the query reads, numbered as `column_id` in `parquet_metadata`. */
  readonly leaves: readonly number[];
  /** Row groups `from` up to but not including `to`, numbered as `row_group_id`. */
  readonly skipped: readonly { readonly from: number; readonly to: number; readonly reason: SkipReason }[];
  /** More were skipped than are listed: a scan lists 8,192 ranges. */
  readonly isCutShort?: boolean;
  readonly pagesSkipped?: number;
  readonly bytesRead?: number;
}

export interface PipelineReport extends PipelineCode {
  /** Such as `lineitem → aggregate`. */
  readonly name: string;
  /** The plan nodes that its rows pass through, from source to sink. */
  readonly nodes: readonly number[];
  readonly primitives: readonly PrimitiveReport[];
  /** What a row takes in its source's columns and its intermediate vectors together. */
  readonly vectorBytesPerRow?: number;
  /** What it took to bring a file's rows into memory. */
  readonly scanSteps?: readonly ScanStepReport[];
  readonly morsels?: readonly MorselReport[];
}

/** Summed over all workers. */
export interface Work {
  readonly calls: number;
  readonly rows: number;
  readonly workerMs: number;
  /** The part of it for which the clock was read. The rest is scaled up from that. */
  readonly timedMs: number;
  readonly cyclesPerRow: number;
}

export interface ScanStepReport extends Work {
  readonly name: "read" | "decompress" | "decode" | "sieve";
  readonly node: number;
  /** The bytes that it put out. */
  readonly bytes: number;
}

/** One worker's time on one morsel or, in a very long pipeline, on several in a row. */
export interface MorselReport {
  readonly worker: number;
  /** Elapsed since the query began. */
  readonly startMs: number;
  readonly endMs: number;
  readonly morsels: number;
  readonly rows: number;
}

/** One generated function. */
export interface FunctionReport {
  readonly name: string;
  /** As it was staged, before folding, merging, hoisting and the removal of dead code. */
  readonly unoptimisedIr: string;
  readonly ir: string;
  readonly wat: string;
  /** An item for each line of the three listings. */
  readonly lines: {
    /** The text that the line came from. */
    readonly unoptimisedIr: readonly (Span | null)[];
    readonly ir: readonly (Span | null)[];
    /** The line of `ir`, from 0, that it belongs to, and whose span it shares. */
    readonly wat: readonly number[];
  };
  /** The functions that it calls, as places in its pipeline's `routines`. Those of the host are not among them. */
  readonly routines: readonly number[];
}

export interface PipelineCode {
  /** The WebAssembly module that ran, in base64. */
  readonly wasm: string;
  /** The loop that hands each vector to the primitives. */
  readonly driver?: FunctionReport;
  /** What the primitives call, directly or not. */
  readonly routines: readonly FunctionReport[];
}

export interface PrimitiveReport extends FunctionReport, Partial<Work> {
  /** In the style of X100, such as `select_lt_date_col_date_val`. */
  readonly name: string;
  /** The `id` of the plan node that it belongs to. */
  readonly node: number;
  readonly span?: Span | undefined;
  readonly simd: boolean;
  readonly estimatedCyclesPerRow: number;
  /** What the cost model finds to limit it. */
  readonly estimatedBound: "throughput" | "dependency chain" | "branch misses" | "memory";
  /** The bytes that its loop loads and stores for a row. */
  readonly estimatedBytesPerRow: number;
}

/** What a scan of an Iceberg table opened, out of all that its snapshot has. */
export interface IcebergReport {
  readonly manifests: { readonly read: number; readonly of: number };
  readonly dataFiles: { readonly read: number; readonly of: number };
  readonly deleteFiles: number;
}
