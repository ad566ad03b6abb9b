import { readFileSync } from "node:fs";
import { corpus, quoted, readCases } from "../corpus.ts";
import { tpcdsFile } from "../data/tpcds.ts";
import { NATIVE, onTables, THREADED_WASM } from "../engines.ts";
import type { Suite } from "../suite.ts";

const FOLDER = new URL("../everyday/", import.meta.url);
const OWN_TABLES = ["trips", "zones", "airports", "weather", "visits", "events", "logs"];
const TPCDS_TABLES = ["store_sales", "store_returns", "item", "customer", "customer_address", "date_dim"];

export default {
  title: "An analyst's queries, which nothing was tuned for",
  needs: "real",
  storage: "tables",
  threads: 2,
  dataset: {
    name: "everyday",
    description: "taxi trips, weather, web visits, shop events, generated logs and part of TPC-DS",
    tables: [...OWN_TABLES, ...TPCDS_TABLES],
    async create(duckdb) {
      await duckdb.run(`SET TimeZone = 'UTC'; SET VARIABLE corpus = ${quoted(corpus)}`);
      await duckdb.run(readFileSync(new URL("tables.sql", FOLDER), "utf8"));
      for (const table of TPCDS_TABLES) await duckdb.run(`CREATE TABLE ${table} AS FROM ${tpcdsFile(table)}`);
    },
  },
  queries: () => readCases(new URL("queries.sql", FOLDER)),
  peers: [THREADED_WASM, NATIVE].map(onTables),
  required: 2,
  // Sums of doubles depend on the order of their terms.
  tolerance: 1e-9,
} satisfies Suite;
