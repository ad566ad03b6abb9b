import { join } from "node:path";
import { quoted } from "../corpus.ts";
import { CACHE, type Dataset, prepare } from "../dataset.ts";
import { TPCH } from "./tpch.ts";

/** Parts of TPC-H, and shapes that it lacks. */
export const TEXT: Dataset = {
  name: `${TPCH.name}-text`,
  description: "Files made of 600,000 rows of lineitem, and of other shapes",
  tables: ["items"],
  async create(duckdb) {
    await prepare(TPCH);
    await duckdb.run(`ATTACH ${quoted(join(CACHE, TPCH.name, "data.duckdb"))} AS tpch (READ_ONLY);
      CREATE TABLE items AS FROM tpch.lineitem LIMIT 600000`);
  },
  files: {
    "lineitem.csv": "FROM items",
    "lineitem.csv.gz": "FROM items",
    "customer.csv": "FROM tpch.customer",
    "readings.csv": `SELECT n AS id, make_timestamp(1700000000000000 + n * 1000000) AS seen, hash(n) % 1000003 / 7 AS x,
      hash(n + 1) % 99991 / 100 AS y, nullif(n % 13, 0) AS sensor, n % 3 = 0 AS ok FROM range(1000000) t(n)`,
    "notes.csv": `SELECT o_orderkey AS id, o_comment || ', "' || o_clerk || '"' || chr(10) || o_comment AS note
      FROM tpch.orders LIMIT 400000`,
    "lineitem.jsonl": "FROM items LIMIT 200000",
    "nested.jsonl": nested(300_000),
    "nested.parquet": nested(600_000),
  },
};

function nested(rows: number): string {
  return `SELECT l_orderkey AS id, {mode: l_shipmode, quantity: l_quantity::INT} AS shipment,
    string_split(l_comment, ' ') AS words, [l_partkey, l_suppkey] AS keys FROM items LIMIT ${rows}`;
}

/** The load is timed, and the query after it checks the table. */
export function load(file: string, check: string): string {
  return `CREATE OR REPLACE TABLE loaded AS FROM '${file}';\nSELECT count(*) AS n, ${check} FROM loaded`;
}

export const ITEMS_CHECK = `sum(l_partkey) AS parts, sum((l_extendedprice * 100)::BIGINT) AS cents, max(l_shipdate) AS latest,
  sum(length(l_comment)) AS letters`;
