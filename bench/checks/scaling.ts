import type { Site } from "../browser.ts";
import type { Queries } from "../corpus.ts";
import { load } from "../data/text-data.ts";
import type { Dataset } from "../dataset.ts";
import { NATIVE } from "../engines.ts";
import { type Race, race, type RaceOptions, X128 } from "../race.ts";
import { best, table, verdict } from "../report.ts";

const [SMALL_ROWS, FACTOR] = [500_000, 10];
/** A sort does a little more for each row, and the larger hash tables miss the caches. */
const MAX_GROWTH = 15;

const QUERIES: Queries = {
  scan: "SELECT count(*) AS n, sum(amount * units) AS total FROM facts WHERE word LIKE '%7%' AND units < 40",
  group: "SELECT count(*) AS n, max(total) AS most FROM (SELECT sum(amount) AS total FROM facts GROUP BY account)",
  join: "SELECT region, sum(amount) AS total FROM facts JOIN accounts USING (account) GROUP BY region",
  sort: `CREATE OR REPLACE TABLE sorted AS SELECT id, amount FROM facts ORDER BY amount, id;
SELECT sum(place % 1000 * id) AS weighted FROM (SELECT id, row_number() OVER () AS place FROM sorted)`,
  csv: load("sales.csv", "sum(account) AS keys, sum(units) AS sold, max(word) AS word"),
};

/** The groups and the join's table grow with the rows. */
function datasetOf(rows: number): Dataset {
  const accounts = rows / 10;
  return {
    name: `scaling-${rows}`,
    description: `${rows.toLocaleString("en")} generated rows`,
    tables: ["facts", "accounts"],
    async create(duckdb) {
      await duckdb.run(`CREATE TABLE accounts AS SELECT n AS account, n % 25 AS region FROM range(${accounts}) t(n);
        CREATE TABLE facts AS SELECT n AS id, (hash(n) % ${accounts})::BIGINT AS account, (hash(-n) % 50)::INT AS units,
          (hash(n + 7) % 10000000 / 100)::DECIMAL(9,2) AS amount, md5(n::VARCHAR)[:14] AS word FROM range(${rows}) t(n)`);
    },
    files: { "sales.csv": "FROM facts" },
  };
}

/** Runs the same queries on some rows and on ten times as many. */
export async function checkScaling(site: Site, options: RaceOptions, only?: readonly string[]): Promise<string> {
  const chosen = Object.entries(QUERIES).filter(([name]) => only?.includes(name) ?? true);
  if (chosen.length === 0) return `Skipped, as its queries are ${Object.keys(QUERIES).join(", ")}.`;
  const sizes = [SMALL_ROWS, SMALL_ROWS * FACTOR];
  const peers = [{ ...NATIVE, storages: ["tables"] as const }];
  const races: Race[] = [];
  for (const rows of sizes) {
    const suite = { storage: "tables", threads: 2, dataset: datasetOf(rows), peers } as const;
    races.push(await race(site, suite, Object.fromEntries(chosen), options));
  }
  const timesOf = (query: number, engine: string): number[] =>
    races.map(({ results }) => best(results[query]!, engine) ?? NaN);
  const growthOf = (query: number, engine: string): number =>
    timesOf(query, engine).reduce((small, large) => large / small);
  const engines = [X128, ...races[0]!.peers];
  const faults = races.flatMap(({ results }) =>
    results.flatMap(({ query, faults: own }) =>
      own.map(({ engine, message }) => `${query}: ${engine} FAILED ${message}`),
    ),
  );
  if (faults.length > 0) process.exitCode = 1;
  const holds = chosen.every((_, query) => growthOf(query, X128) <= MAX_GROWTH);
  return [
    table([
      [
        "ms",
        ...sizes.map((rows) => `${rows.toLocaleString("en")} rows`),
        ...engines.map((engine) => `growth in ${engine}`),
      ],
      ...chosen.map(([name], query) => [
        name,
        ...timesOf(query, X128).map((ms) => ms.toFixed(1)),
        ...engines.map((engine) => `${growthOf(query, engine).toFixed(1)}x`),
      ]),
    ]),
    ...faults,
    `That ${FACTOR} times the rows take at most ${MAX_GROWTH} times as long ${verdict(holds)}.`,
    races[0]!.versions.join("\n"),
  ].join("\n\n");
}
