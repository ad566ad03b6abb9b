import { readdirSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { bindQuery } from "../lang/sql/bind/binder.ts";
import { parseStatements } from "../lang/sql/parse/parser.ts";
import { DATE, INTEGER, DOUBLE, VARCHAR } from "../types/sql-type.ts";
import { estimateRows } from "./estimate.ts";
import { optimise } from "./optimise.ts";
import { printPlan } from "./print.ts";

const upTo = (max) => ({ type: INTEGER, min: 1n, max: BigInt(max) });
const filled = (max) => ({ ...upTo(max), hasNulls: false });
const text = { type: VARCHAR };
const day = { type: DATE, min: 8035n, max: 10591n };

/** Sizes and bounds alone, as nothing is run. Two have counts, and the last eight are shaped like TPC-H at scale factor 1. */
const TABLES = {
  a: [1_000_000, { k: upTo(1000), x: upTo(100), y: upTo(100), f: { type: DOUBLE }, s: text, d: day }],
  b: [1000, { k: upTo(1000), p: upTo(10), q: upTo(10) }],
  c: [10, { p: upTo(10), z: upTo(10) }],
  dates: [73_000, { date: { ...upTo(73_000), distinct: 73_000 }, year: { ...upTo(200), distinct: 200 } }],
  sales: [
    1_000_000,
    {
      sold: { type: INTEGER, min: 36_501n, max: 38_325n, distinct: 1825 },
      buyer: { ...upTo(150_000), distinct: 3000 },
    },
  ],
  region: [5, { r_key: filled(5), r_name: text }],
  nation: [25, { n_key: upTo(25), n_region: upTo(5), n_name: text }],
  supplier: [10_000, { s_key: upTo(10_000), s_nation: upTo(25) }],
  customer: [150_000, { c_key: upTo(150_000), c_nation: upTo(25) }],
  part: [200_000, { p_key: upTo(200_000), p_name: text }],
  partsupp: [800_000, { ps_part: upTo(200_000), ps_supplier: upTo(10_000) }],
  orders: [1_500_000, { o_key: filled(6_000_000), o_customer: filled(150_000), o_date: day }],
  lineitem: [6_000_000, { l_order: upTo(6_000_000), l_part: upTo(200_000), l_supplier: upTo(10_000) }],
};

const catalog = Object.entries(TABLES).map(([name, [rowCount, columns]]) => {
  const fields = Object.entries(columns).map(([column, { type }]) => ({ name: column, type }));
  return {
    kind: "table",
    name,
    relation: { name, fields, rowCount, isCounted: name === "sales", summary: (i) => Object.values(columns)[i] },
  };
});
const lookup = (name) => catalog.find((table) => table.name === name);

async function planOf(sql, observe) {
  const context = { settings: { default_null_order: "nulls_last" }, lookup, call() {}, macro() {} };
  return optimise(await bindQuery(parseStatements(sql)[0].query, context), observe).plan;
}

// A case is a line of `fires=rule` and `skips=rule`, a query, `----` and its plan. `vitest -u` rewrites the plans.
const folder = fileURLToPath(new URL("cases/", import.meta.url));
test.each(readdirSync(folder))("%s", async (file) => {
  const cases = [];
  for (const written of readFileSync(folder + file, "utf8")
    .trimEnd()
    .split("\n\n")) {
    const [head] = written.split("\n----");
    const [claims, ...sql] = head.split("\n");
    const fired = [];
    const plan = await planOf(sql.join("\n"), ({ rule }) => fired.push(rule));
    for (const [verb, rule] of claims.split(" ").map((claim) => claim.split("="))) {
      expect.soft(fired.includes(rule) ? "fires" : "skips", head).toBe(verb);
    }
    cases.push(`${head}\n----\n${printPlan(plan)}`);
  }
  await expect(`${cases.join("\n\n")}\n`).toMatchFileSnapshot(folder + file);
});

describe("estimates", () => {
  test.each([
    ["FROM a WHERE x = 5", 10_000],
    ["FROM a WHERE x BETWEEN 11 AND 30", 200_000],
    ["FROM a WHERE x IN (1, 2, 3) AND y > 50", 15_000],
    ["FROM a WHERE x > 1000", 1],
    ["SELECT x, y FROM a GROUP BY ALL", 10_000],
    ["FROM a JOIN b USING (k) WHERE p = 1", 100_000],
    ["FROM a LEFT JOIN b ON a.k = b.k AND p = 1", 1_000_000],
    ["FROM lineitem JOIN orders ON l_order = o_key", 6_000_000],
    ["FROM lineitem JOIN partsupp ON l_part = ps_part AND l_supplier = ps_supplier", 6_000_000],
    ["FROM a JOIN b USING (k) WHERE a.k <= 100", 100_000],
    ["FROM sales JOIN dates ON sold = date WHERE year = 101", 200_000],
    ["FROM sales JOIN customer ON buyer = c_key WHERE c_nation = 1", 40_000],
    ["FROM customer SEMI JOIN sales ON buyer = c_key", 3000],
    ["FROM customer ANTI JOIN sales ON buyer = c_key", 147_000],
    ["SELECT DISTINCT c_key, c_nation FROM sales JOIN customer ON buyer = c_key", 3000],
    ["SELECT DISTINCT k FROM (SELECT k FROM a UNION ALL SELECT k FROM b)", 1000],
    ["FROM c UNION ALL FROM c LIMIT 100 OFFSET 5", 15],
  ])("%s", async (sql, rows) => expect(Math.round(estimateRows(await planOf(sql)))).toBe(rows));
});
