import type { DuckDBConnection } from "@duckdb/node-api";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { open } from "../../src/client/index.ts";
import { inCorpus, type Queries, quoted, readTpchQueries, TPCH_TABLES, tpchFile } from "../corpus.ts";
import type { Dataset } from "../dataset.ts";

const COPIES = 10;
const KEY_STEPS: Record<string, number> = { orderkey: 600_000, custkey: 15_000, partkey: 20_000, suppkey: 1000 };

/** Each copy of the corpus's scale factor 0.1 gets keys and texts of its own. */
async function appendCopies(duckdb: DuckDBConnection): Promise<void> {
  for (const table of TPCH_TABLES) {
    const isFixed = table === "region" || table === "nation";
    await duckdb.run(`CREATE TABLE ${table} AS FROM ${tpchFile(table)} ${isFixed ? "" : "LIMIT 0"}`);
    if (isFixed) continue;
    const columns = (await duckdb.run(`FROM ${table}`)).columnNames();
    for (let copy = 0; copy < COPIES; copy++) {
      const values = columns.map((column) => {
        const step = KEY_STEPS[column.split("_")[1]!];
        if (step) return `${column} + ${copy * step}`;
        return /_(name|address|phone|comment)$/.test(column) ? `${column} || ${copy}` : column;
      });
      await duckdb.run(`INSERT INTO ${table} SELECT ${values.join()} FROM ${tpchFile(table)}`);
    }
  }
}

/** X128 writes each row as a line of text, so the bytes of its Arrow batches are a CSV file. */
async function generate(duckdb: DuckDBConnection, scratch: string): Promise<void> {
  const db = await open();
  await db.query("CALL dbgen(sf = 1)");
  for (const { name, columns } of await db.catalog()) {
    const file = join(scratch, `${name}.csv`);
    const line = `concat_ws('|', ${columns.map((column) => column.name).join()}) || chr(10)`;
    for await (const batch of db.stream(`SELECT ${line} FROM ${name}`)) {
      const { values, valueOffsets, length } = batch.data.children[0]!;
      appendFileSync(file, values.subarray(valueOffsets[0], valueOffsets[length]));
    }
    await duckdb.run(`CREATE TABLE ${name} (${columns.map((column) => `${column.name} ${column.type}`).join()});
      COPY ${name} FROM ${quoted(file)} (DELIMITER '|', HEADER false, AUTO_DETECT false)`);
  }
  await db.close();
}

export const TPCH: Dataset = inCorpus("tpch")
  ? { name: "tpch", description: "TPC-H at scale factor 1", tables: TPCH_TABLES, create: appendCopies }
  : { name: "dbgen", description: "X128's dbgen at scale factor 1", tables: TPCH_TABLES, create: generate };

/** They ask what TPC-H's queries of these numbers ask. */
const OWN_QUERIES: Queries = {
  Q1: `SELECT l_returnflag AS flag, l_linestatus AS status, sum(l_quantity) AS units, sum(l_extendedprice) AS gross,
      sum(l_extendedprice * (1 - l_discount)) AS net, sum(l_extendedprice * (1 - l_discount) * (1 + l_tax)) AS charged,
      avg(l_quantity) AS mean_units, avg(l_extendedprice) AS mean_gross, avg(l_discount) AS mean_discount, count(*) AS items
    FROM lineitem WHERE l_shipdate <= DATE '1998-09-02' GROUP BY flag, status ORDER BY flag, status`,
  Q3: `SELECT l_orderkey, sum(l_extendedprice * (1 - l_discount)) AS unshipped, o_orderdate, o_shippriority
    FROM lineitem JOIN orders ON o_orderkey = l_orderkey JOIN customer ON c_custkey = o_custkey
    WHERE c_mktsegment = 'BUILDING' AND o_orderdate < DATE '1995-03-15' AND l_shipdate > DATE '1995-03-15'
    GROUP BY l_orderkey, o_orderdate, o_shippriority ORDER BY unshipped DESC, o_orderdate LIMIT 10`,
  Q6: `SELECT sum(l_extendedprice * l_discount) AS given_away FROM lineitem
    WHERE l_shipdate BETWEEN DATE '1994-01-01' AND DATE '1994-12-31' AND l_discount BETWEEN 0.05 AND 0.07 AND l_quantity < 24`,
};

export function tpchQueries(): Queries {
  return inCorpus("tpch") ? readTpchQueries() : OWN_QUERIES;
}
