import { beforeAll, describe, expect, test } from "vitest";
import { openX128 } from "../support.ts";

const db = await openX128();
const rows = async (sql) => (await db.queryText(sql)).rows;
const numbers = async (sql) => (await rows(sql))[0].map(Number);

const TABLES = ["region", "nation", "supplier", "customer", "part", "partsupp", "orders", "lineitem"];
const counts = () => Promise.all(TABLES.map(async (table) => (await numbers(`SELECT count(*) FROM ${table}`))[0]));

const TODAY = "DATE '1995-06-17'";
const PHONE = "'[0-9]{2}-[1-9][0-9]{2}-[1-9][0-9]{2}-[1-9][0-9]{3}'";
const accountRules = (x, title, key) => [
  `${x}_name = '${title}#' || lpad(${key}::VARCHAR, 9, '0')`,
  `length(${x}_address) BETWEEN 10 AND 40`,
  `${x}_phone SIMILAR TO ${PHONE} AND left(${x}_phone, 2)::INTEGER = n_nationkey + 10`,
  `${x}_acctbal BETWEEN -999.99 AND 9999.99`,
];

/** What must be true of every row of a FROM clause, at every scale. A left join that finds no partner fails its rules. */
const RULES = {
  region: ["length(r_comment) BETWEEN 31 AND 115"],
  "nation LEFT JOIN region ON r_regionkey = n_regionkey": ["r_name <> ''", "length(n_comment) BETWEEN 31 AND 114"],
  "supplier LEFT JOIN nation ON n_nationkey = s_nationkey": [
    ...accountRules("s", "Supplier", "s_suppkey"),
    "length(s_comment) BETWEEN 25 AND 100",
  ],
  "customer LEFT JOIN nation ON n_nationkey = c_nationkey": [
    ...accountRules("c", "Customer", "c_custkey"),
    "length(c_comment) BETWEEN 29 AND 116",
  ],
  part: [
    "p_retailprice * 100 = 90000 + (p_partkey // 10) % 20001 + 100 * (p_partkey % 1000)",
    "p_mfgr SIMILAR TO 'Manufacturer#[1-5]' AND p_brand SIMILAR TO 'Brand#[1-5][1-5]'",
    "substr(p_brand, 7, 1) = right(p_mfgr, 1)",
    "p_name SIMILAR TO '[a-z]+( [a-z]+){4}'",
    ...[1, 2, 3, 4].map((i) => {
      const later = [2, 3, 4, 5].filter((j) => j > i).map((j) => `split_part(p_name, ' ', ${j})`);
      return `split_part(p_name, ' ', ${i}) NOT IN (${later})`;
    }),
    "length(p_comment) BETWEEN 5 AND 22",
  ],
  "partsupp LEFT JOIN supplier ON s_suppkey = ps_suppkey LEFT JOIN part ON p_partkey = ps_partkey": [
    "s_name <> '' AND p_name <> ''",
    "ps_availqty BETWEEN 1 AND 9999 AND ps_supplycost BETWEEN 1 AND 1000",
    "length(ps_comment) BETWEEN 49 AND 198",
  ],
  "(SELECT count(*) AS offers, count(DISTINCT ps_suppkey) AS suppliers FROM partsupp GROUP BY ps_partkey)": [
    "offers = 4 AND suppliers = 4",
  ],
  [`orders LEFT JOIN customer ON c_custkey = o_custkey LEFT JOIN (
      SELECT l_orderkey, count(*) AS lines, count(DISTINCT l_linenumber) AS numbers, max(l_linenumber) AS last_number,
        min(l_linestatus) AS least_status, max(l_linestatus) AS greatest_status,
        sum(l_extendedprice * (1 + l_tax) * (1 - l_discount)) AS total
      FROM lineitem GROUP BY l_orderkey
    ) ON l_orderkey = o_orderkey`]: [
    "o_orderkey % 32 < 8",
    "c_custkey % 3 <> 0",
    "lines BETWEEN 1 AND 7 AND numbers = lines AND last_number = lines",
    "o_orderstatus = CASE WHEN least_status = greatest_status THEN least_status ELSE 'P' END",
    "o_totalprice = round(total, 2)",
    "o_orderdate BETWEEN DATE '1992-01-01' AND DATE '1998-12-31' - 151",
    "o_clerk BETWEEN 'Clerk#000000001' AND 'Clerk#000001000' AND o_shippriority = 0",
    "length(o_comment) BETWEEN 19 AND 78",
  ],
  [`lineitem LEFT JOIN orders ON o_orderkey = l_orderkey LEFT JOIN part ON p_partkey = l_partkey
    LEFT JOIN partsupp ON ps_partkey = l_partkey AND ps_suppkey = l_suppkey`]: [
    "ps_availqty > 0",
    "l_extendedprice = l_quantity * p_retailprice",
    "l_shipdate - o_orderdate BETWEEN 1 AND 121",
    "l_commitdate - o_orderdate BETWEEN 30 AND 90",
    "l_receiptdate - l_shipdate BETWEEN 1 AND 30",
    `CASE WHEN l_receiptdate <= ${TODAY} THEN l_returnflag IN ('R', 'A') ELSE l_returnflag = 'N' END`,
    `l_linestatus = CASE WHEN l_shipdate > ${TODAY} THEN 'O' ELSE 'F' END`,
    "length(l_comment) BETWEEN 10 AND 43",
  ],
};

// At 0.012, the specification's formula would give some parts the same supplier twice.
test.each([1e-7, 0.012, 0.05])("the tables follow the rules at scale factor %s", async (scale) => {
  await db.query(`CALL dbgen(sf = ${scale})`);
  expect(await counts()).not.toContain(0);
  for (const [from, rules] of Object.entries(RULES)) {
    const breaches = await numbers(
      `SELECT ${rules.map((rule) => `sum(((${rule}) IS NOT TRUE)::INTEGER)`)} FROM ${from}`,
    );
    expect(rules.filter((_, i) => breaches[i] !== 0)).toEqual([]);
  }
});

test("scale factor 0 gives empty tables", async () => {
  await db.query("CALL dbgen(sf = 0)");
  expect(await counts()).toEqual(TABLES.map(() => 0));
});

test("the tables do not depend on threads or switches", async () => {
  const generate = async (settings) => {
    await db.query("CALL dbgen(sf = 0.003)", { settings });
    return JSON.stringify(await Promise.all(TABLES.map((table) => rows(`FROM ${table}`))));
  };
  expect((await generate({ threads: 1, fusion: false, simd: false, vector_size: 77 })) === (await generate({}))).toBe(
    true,
  );
});

test("a user's table is never replaced", async () => {
  await db.query("CREATE OR REPLACE TABLE part AS SELECT 1 AS mine");
  await expect(db.query("CALL dbgen(sf = 0)")).rejects.toMatchObject({ code: "already-exists" });
  expect(await rows("FROM part")).toEqual([["1"]]);
  await db.query("DROP TABLE part");
});

test.each(["sf = -1", "sf = 1000", "sf = NULL", "sf = 'big'"])("dbgen(%s) is refused", async (args) => {
  await expect(db.query(`CALL dbgen(${args})`)).rejects.toThrow(/scale factor from 0 to/);
});

describe("at scale factor 0.1", () => {
  beforeAll(() => db.query("CALL dbgen(sf = 0.1)"));

  test("the tables have their sizes", async () => {
    const sizes = await counts();
    expect(sizes.slice(0, -1)).toEqual([5, 25, 1000, 15_000, 20_000, 80_000, 150_000]);
    expect(sizes.at(-1) / 150_000).toBeCloseTo(4, 1);
  });

  test.each([
    ["region", "r_regionkey"],
    ["nation", "n_nationkey"],
    ["supplier", "s_suppkey"],
    ["customer", "c_custkey"],
    ["part", "p_partkey"],
    ["orders", "o_orderkey"],
    ["lineitem", "l_orderkey * 8 + l_linenumber"],
  ])("%s is in the order of its key", async (table, key) => {
    const keys = (await db.query(`SELECT ${key} FROM ${table}`)).getChildAt(0).toArray();
    expect(keys.findIndex((value, i) => i > 0 && value <= keys[i - 1])).toBe(-1);
  });

  test("a part's suppliers are those of the specification's formula, in order", async () => {
    const expected = Array.from({ length: 80_000 }, (_, row) => {
      const [part, i] = [Math.floor(row / 4) + 1, row % 4];
      return `${part},${((part + i * (250 + Math.floor((part - 1) / 1000))) % 1000) + 1}`;
    });
    const actual = await rows("SELECT ps_partkey, ps_suppkey FROM partsupp");
    expect(expected.findIndex((row, i) => row !== String(actual[i]))).toBe(-1);
  });

  test.each([
    ["customer", "c_mktsegment, c_nationkey", 5 * 25],
    ["part", "p_type", 150],
    ["part", "p_container, p_brand", 40 * 25],
    ["part", "p_size", 50],
    ["part", "split_part(p_name, ' ', 5)", 92],
    ["orders", "o_orderpriority, o_clerk", 5 * 1000],
    ["orders", "o_custkey", 10_000],
    ["orders", "o_orderdate", 2406],
    ["lineitem", "l_quantity, l_discount, l_tax", 50 * 11 * 9],
    ["lineitem", "l_shipmode, l_shipinstruct, l_receiptdate - l_shipdate", 7 * 4 * 30],
  ])("in %s, the values of %s are uniform and independent", async (table, columns, combinations) => {
    const [found, total, squares] = await numbers(
      `SELECT count(*), sum(n), sum(n * n) FROM (SELECT count(*) AS n FROM ${table} GROUP BY ${columns})`,
    );
    expect(found).toBe(combinations);
    const chiSquared = (squares * combinations) / total - total;
    expect(Math.abs(chiSquared - combinations)).toBeLessThan(4 * Math.sqrt(2 * combinations));
  });

  test("comments hold the patterns that the queries look for", async () => {
    const [share] = await numbers("SELECT avg((o_comment LIKE '%special%requests%')::INTEGER) FROM orders");
    expect(share).toBeGreaterThan(0.005);
    expect(share).toBeLessThan(0.02);
    for (const verdict of ["Complaints", "Recommends"])
      expect(await numbers(`SELECT count(*) FROM supplier WHERE s_comment LIKE '%Customer%${verdict}%'`)).toEqual([1]);
  });
});
