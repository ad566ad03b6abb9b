import { formatLimit } from "./bytes.ts";

/** Named as `SET` spells them. */
export interface Settings {
  /** Compile a whole expression tree, and the aggregate it feeds, into one loop. */
  readonly fusion: boolean;
  /** Rows that a primitive handles in one call. */
  readonly vector_size: number;
  readonly simd: boolean;
  /** How a filter records its rows; `auto` follows the selectivity that it observes. */
  readonly selection: "auto" | "branching" | "predicated";
  /** A query of fewer rows gets scalar code, unoptimised, which is ready sooner. One with a report never does. */
  readonly optimize_from_rows: number;
  /** Off, a query runs as it was written, but for the rules that execution needs. */
  readonly optimizer: boolean;
  readonly threads: number;
  /** In bytes. */
  readonly memory_limit: number;
  /** The most bytes in temporary files. With none, a query that does not fit in memory fails. */
  readonly max_temp_directory_size: number;
  /** Keep decoded Parquet columns for later queries. */
  readonly column_cache: boolean;
  /** Off, a scan reads and decodes every row of its columns. */
  readonly skipping: boolean;
  /** The seconds that a server may be silent for. */
  readonly http_timeout: number;
  readonly http_retries: number;
  /** The most bytes of remote files that are kept on disk. With none, the cache is not used. */
  readonly disk_cache_limit: number;
  readonly integer_division: boolean;
  readonly default_null_order:
    "nulls_first" | "nulls_last" | "nulls_first_on_asc_last_on_desc" | "nulls_last_on_asc_first_on_desc";
  /** Whether a lambda may still be written `x -> …`. */
  readonly lambda_syntax: "default" | "enable_single_arrow" | "disable_single_arrow";
  readonly TimeZone: string;
}

/** Settings as a caller writes them, such as `{ memory_limit: "1GB", simd: false }`. */
export type SettingsInput = { readonly [Name in keyof Settings]?: Settings[Name] | string | undefined };

const SIZES = new Set(["memory_limit", "max_temp_directory_size", "disk_cache_limit"]);

/** A setting's value as SQL shows it. */
export function shownSetting(name: string, value: Settings[keyof Settings]): string | number | boolean {
  if (SIZES.has(name)) return formatLimit(value as number);
  return name === "default_null_order" ? String(value).toUpperCase() : value;
}
