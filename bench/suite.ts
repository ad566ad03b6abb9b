import type { Queries } from "./corpus.ts";
import type { Dataset } from "./dataset.ts";
import type { Peer } from "./engines.ts";

/** A file in `suites/` exports one as its default, and gives it its name. */
export interface Suite {
  readonly title: string;
  /** The folder of the corpus without which it cannot run. */
  readonly needs?: string;
  /** Whether X128 loads the Parquet files into tables first, or decodes them in every run, from bytes or from disk. */
  readonly storage: "tables" | "parquet" | "picked";
  readonly threads: number;
  readonly dataset: Dataset;
  queries(): Queries;
  /** With these, every run is a query's first: each engine starts anew for it, and has only answered these and the queries before. */
  readonly warmUp?: readonly string[];
  readonly peers: readonly Peer[];
  /** The least speed-up over the first peer that the project promises, as a geometric mean. */
  readonly required?: number;
  /** The most that any one query may take, from the first peer's time. */
  readonly bound?: { readonly times: number; readonly plusMs: number };
  /** The fraction by which X128's doubles may differ from DuckDB's. */
  readonly tolerance?: number;
}
