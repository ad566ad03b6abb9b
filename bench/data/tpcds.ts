import { join } from "node:path";
import { corpus, type Queries, quoted, readQueryFiles } from "../corpus.ts";
import type { Dataset } from "../dataset.ts";

export const TPCDS_TABLES = `call_center catalog_page catalog_returns catalog_sales customer customer_address
  customer_demographics date_dim household_demographics income_band inventory item promotion reason ship_mode store
  store_returns store_sales time_dim warehouse web_page web_returns web_sales web_site`.split(/\s+/);

/** Sums and deviations of doubles depend on the order of their rows. */
export const DOUBLE_TOLERANCE = 1e-12;

export function tpcdsFile(table: string): string {
  return quoted(join(corpus, "tpcds/data", `${table}.parquet`));
}

export function readTpcdsQueries(): Queries {
  return readQueryFiles("tpcds/queries");
}

export const TPCDS: Dataset = {
  name: "tpcds",
  description: "a sample of TPC-DS at scale factor 1",
  tables: TPCDS_TABLES,
  async create(duckdb) {
    for (const table of TPCDS_TABLES) await duckdb.run(`CREATE TABLE ${table} AS FROM ${tpcdsFile(table)}`);
  },
};
