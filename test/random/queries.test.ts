import { beforeAll, expect, test } from "vitest";
import { openOracle, openX128, sorted, SWITCHES } from "../support.ts";
import { CREATE_TABLES, randomQuery } from "./random-queries.ts";

/** For a long run: `X128_SEEDS=0-20000 npx vitest run test/random/queries.test.ts`. */
const [FIRST, END] = (process.env.X128_SEEDS ?? "0-300").split("-").map(Number);
const SEEDS_PER_TEST = 100;

const db = await openX128();
const oracles = [await openOracle(), await openOracle()];

beforeAll(async () => {
  await db.query(CREATE_TABLES);
  for (const oracle of oracles) await oracle.run(`SET threads = 1; ${CREATE_TABLES}`);
  await oracles[1].run("PRAGMA disable_optimizer");
});

const textOf = ({ columns, rows }) => JSON.stringify({ columns, rows: sorted(rows) });

const starts = Array.from({ length: Math.ceil((END - FIRST) / SEEDS_PER_TEST) }, (_, i) => FIRST + i * SEEDS_PER_TEST);

test.each(starts)("random queries from seed %i give DuckDB's rows, optimised or not", async (start) => {
  let compared = 0;
  for (let seed = start; seed < start + SEEDS_PER_TEST; seed++) {
    const sql = randomQuery(seed);
    const answerOf = (settings) => db.queryText(sql, { settings }).then(textOf, ({ message }) => message);
    const answer = await answerOf({});
    const variant = { ...SWITCHES[seed % (SWITCHES.length - 1)], optimizer: false };
    expect.soft(await answerOf(variant), `seed ${seed} under ${JSON.stringify(variant)}: ${sql}`).toBe(answer);

    // DuckDB refuses some correlations, and where its two plans disagree one of them is right.
    const expected = await Promise.all(oracles.map((oracle) => oracle.queryText(sql).then(textOf, () => [])));
    if (expected.flat().length === 0) continue;
    expect.soft(expected.flat(), `seed ${seed}: ${sql}`).toContain(answer);
    compared++;
  }
  expect(compared).toBeGreaterThan(0.8 * SEEDS_PER_TEST);
});

// In both, an aggregate of no rows gives one row of NULLs, which rejects every outer row. DuckDB loses that row.
test.each([1604, 1865])("the query of seed %i has no rows", async (seed) =>
  expect((await db.queryText(randomQuery(seed))).rows).toEqual([]),
);
