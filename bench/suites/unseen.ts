import { type Queries, readCases } from "../corpus.ts";
import { NATIVE, THREADED_WASM } from "../engines.ts";
import type { Suite } from "../suite.ts";

const casesOf = (file: string): Queries => readCases(new URL(`../unseen/${file}.sql`, import.meta.url));

export default {
  title: "Queries that the engine has never seen, compiling included",
  storage: "tables",
  threads: 2,
  dataset: {
    name: "tiny",
    description: "Tables of at most 1,000 generated rows",
    tables: ["trips", "zones", "items"],
    async create(duckdb) {
      await duckdb.run(`CREATE TEMP MACRO pick(n, salt, choices) AS (hash(n * 64 + salt) % choices)::INT;
        CREATE TABLE trips AS SELECT n::INT AS id, 'rider ' || pick(n, 0, 300) AS rider, pick(n, 1, 40) AS zone,
          TIMESTAMP '2025-01-01' + to_minutes(pick(n, 2, 500000)) AS started, 1 + pick(n, 3, 6) AS passengers,
          pick(n, 4, 1200) / 100 AS miles, (3 + pick(n, 5, 6000) / 100)::DECIMAL(9,2) AS fare,
          nullif(pick(n, 6, 12), 0)::DECIMAL(9,2) AS tip, ['card', 'cash', 'app'][1 + pick(n, 7, 3)] AS payment,
          md5(n::VARCHAR) AS note FROM range(1000) t(n);
        CREATE TABLE zones AS SELECT n::INT AS id, 'Zone ' || md5(n::VARCHAR)[:6] AS name,
          ['North', 'South', 'East', 'West'][1 + n % 4] AS borough FROM range(40) t(n);
        CREATE TABLE items AS SELECT upper(md5(n::VARCHAR)[:20]) AS code, ['red', 'blue'][1 + n % 2] AS colour,
          pick(n, 0, 10000)::DECIMAL(12,0) * 0.01 AS price, nullif(pick(n, 1, 70000), 5)::BIGINT AS stock,
          pick(n, 2, 999) / 7 AS weight, DATE '2020-01-01' + pick(n, 3, 2000) AS made FROM range(500) t(n)`);
    },
  },
  queries: () => casesOf("timed"),
  warmUp: Object.values(casesOf("warm-up")),
  peers: [THREADED_WASM, NATIVE].map((peer) => ({ ...peer, storages: ["tables"] as const })),
  required: 1 / 1.5,
  tolerance: 1e-9,
} satisfies Suite;
