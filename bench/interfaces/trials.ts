import type { Dataset } from "../dataset.ts";
import type { Trial } from "./trial.ts";

function sales(rows: number): string {
  return `SELECT n AS id, (hash(n) % 5000)::INT AS shop, DATE '2020-01-01' + (hash(n, 1) % 1500)::INT AS day,
    (hash(n, 2) % 100000 / 100)::DECIMAL(9, 2) AS price, hash(n, 3) % 8000 / 8 AS weight,
    nullif((hash(n, 4) % 20)::INT, 0) AS units, 'kind ' || hash(n, 5) % 12 AS kind, md5(n::VARCHAR)[:20] AS code
    FROM range(${rows}) t(n)`;
}

const wideColumns = Array.from(
  { length: 500 },
  (_, i) => `(n * ${i + 1})::INT AS n${i}, 'v' || (n + ${i}) % 50 AS s${i}`,
);

const TABLES = {
  small: sales(100),
  medium: sales(50_000),
  large: sales(500_000),
  wide: `SELECT ${wideColumns.join()} FROM range(1000) t(n)`,
  documents: "SELECT n AS id, repeat(md5(n::VARCHAR), 32 + n % 64) AS body FROM range(10000) t(n)",
  nested: `SELECT id, {shop: shop, kind: kind} AS place, range(id, id + id % 7) AS visits, [kind, code] AS tags
    FROM large LIMIT 100000`,
};

export const SHAPES: Dataset = {
  name: "interfaces",
  description: "Generated tables: small has 100 rows, medium 50,000, large 500,000, and wide 1,000 columns",
  tables: Object.keys(TABLES),
  files: { "small.csv": "FROM small", "large.csv": "FROM large" },
  async create(duckdb) {
    for (const [name, rows] of Object.entries(TABLES)) await duckdb.run(`CREATE TABLE ${name} AS ${rows}`);
  },
};

const totals = (from: string): string =>
  `SELECT count(*) AS n, sum(id) AS ids, sum(shop) AS shops, max(day) AS latest, sum((price * 100)::BIGINT) AS cents,
    sum(weight) AS weight, sum(units) AS units, min(kind) AS kind, max(code) AS code FROM ${from}`;

const query = (sql: string): Trial => ({ way: "query", sql });

function load(file: string): Trial {
  return { ...query(`CREATE TABLE t AS FROM '${file}'`), reset: "DROP TABLE IF EXISTS t", check: totals("t") };
}

function copy(table: string, file: string): Trial {
  return { ...query(`COPY ${table} TO '${file}'`), check: totals(`'${file}'`) };
}

function change(table: string, sql: string, calls = 1, way: Trial["way"] = "query"): Trial {
  return { way, sql, calls, reset: `CREATE OR REPLACE TABLE t AS FROM ${table}`, check: totals("t") };
}

function formula(table: string): Trial {
  const program = { text: "r = if(weight > 500, weight * 2, weight + shop);", table };
  return { way: "dsl", program, sql: `SELECT if(weight > 500, weight * 2, weight + shop) FROM ${table}` };
}

const INSERT = "INSERT INTO t VALUES ($1, 7, DATE '2024-05-01', 9.99, 1.5, 3, 'kind 3', 'a new row')";

/** `x100` in a name is the number of calls in a run. */
export const TRIALS: Readonly<Record<string, Trial>> = {
  "query/constant": query("SELECT 1"),
  "query/count": query("SELECT count(*) FROM small"),
  "query/small": query("FROM small"),
  "query/large": query("FROM large"),
  "query/wide": query("FROM wide"),
  "query/long strings": query("FROM documents"),
  "query/nested": query("FROM nested"),
  "query/lookups x100": { way: "query", sql: "FROM large WHERE id = $1", calls: 100 },
  "text/small": { way: "queryText", sql: "FROM small" },
  "text/medium": { way: "queryText", sql: "FROM medium" },
  "text/long strings": { way: "queryText", sql: "FROM documents" },
  "text/nested": { way: "queryText", sql: "FROM nested LIMIT 30000" },
  "stream/small": { way: "stream", sql: "FROM small" },
  "stream/large": { way: "stream", sql: "FROM large" },
  "prepared/lookups x100": { way: "prepare", sql: "FROM large WHERE id = $1", calls: 100 },
  "prepared/totals x100": { way: "prepare", sql: "SELECT max(price) FROM small WHERE id < $1", calls: 100 },
  "prepared/insert x100": change("small", INSERT, 100, "prepare"),
  "prepared/update x100": change("medium", "UPDATE t SET units = 0 WHERE id = $1", 100, "prepare"),
  "change/insert x100": change("small", INSERT, 100),
  "change/update x100": change("medium", "UPDATE t SET units = 0 WHERE id = $1", 100),
  "change/delete x100": change("medium", "DELETE FROM t WHERE id = $1", 100),
  "change/insert large": change("small", "INSERT INTO t FROM large"),
  "change/update large": change("large", "UPDATE t SET price = price + 1 WHERE shop < 2500"),
  "change/delete large": change("large", "DELETE FROM t WHERE shop < 500"),
  "load/small CSV": load("small.csv"),
  "load/large CSV": load("large.csv"),
  "load/small Parquet": load("small.parquet"),
  "load/large Parquet": load("large.parquet"),
  "export/small CSV": copy("small", "few.csv"),
  "export/large CSV": copy("large", "many.csv"),
  "export/small Parquet": copy("small", "few.parquet"),
  "export/large Parquet": copy("large", "many.parquet"),
  "dsl/small": formula("small"),
  "dsl/large": formula("large"),
};
