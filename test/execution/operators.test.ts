import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { expectSame, openOracle, openX128, SWITCHES } from "../support.ts";

const [db, oracle] = await Promise.all([openX128({ threads: 3 }), openOracle()]);

const scatter = (seed, modulus) => `((range * ${seed} + 17) * (range + ${seed}) % 1000003 % ${modulus})`;
const orNull = (seed, value) => `CASE WHEN ${scatter(seed, 11)} > 0 THEN ${value} END`;

/** A column for each layout: with and without a base, NULLs and a dictionary, and of every width. */
const COLUMNS = {
  tiny: `(${scatter(31, 5)} - 2)::TINYINT`,
  based: orNull(37, `(${scatter(41, 200)} + 5000000)::INTEGER`),
  wide: orNull(43, `${scatter(47, 9000)} * 1000000000000037 - 4000000000000000000`),
  spread: `${scatter(53, 30000)} * 97`,
  huge: orNull(59, `(${scatter(61, 50)} - 25)::HUGEINT * 100000000000000000000000`),
  money: orNull(67, `(${scatter(71, 100000)} * 0.01 - 300)::DECIMAL(12,2)`),
  real: orNull(
    73,
    `CASE ${scatter(79, 40)} WHEN 0 THEN 'nan'::DOUBLE WHEN 1 THEN '-inf'::DOUBLE ELSE ${scatter(83, 64)} / 4 - 8 END`,
  ),
  flag: orNull(89, `${scatter(97, 3)} = 0`),
  day: `DATE '1969-12-01' + ${scatter(101, 90)}::INTEGER`,
  span: orNull(103, `to_hours(${scatter(107, 30)})`),
  word: orNull(109, `repeat('é', ${scatter(113, 9)})`),
  name: `'customer number ' || ${scatter(127, 700)}`,
  note: orNull(131, `repeat('x', ${scatter(137, 14)}) || ${scatter(139, 900000)}`),
};
const names = Object.keys(COLUMNS);
const select = Object.entries(COLUMNS)
  .map(([name, value]) => `${value} AS ${name}`)
  .join();
for (const [table, rows] of [
  ["big", "40000"],
  ["small", "20000, 20300"],
  ["nothing", "0"],
]) {
  const sql = `CREATE TABLE ${table} AS SELECT range AS id, ${select} FROM range(${rows})`;
  await Promise.all([db.query(sql), oracle.run(sql)]);
}

const column = fc.constantFrom(...names);
const columns = (maxLength, minLength = 1) => fc.uniqueArray(column, { minLength, maxLength });
const settings = fc
  .tuple(fc.constantFrom({}, {}, ...SWITCHES), fc.constantFrom({}, ...SWITCHES), fc.constantFrom(1, 2, 3))
  .map(([x, y, threads]) => ({ ...x, ...y, threads }));
const predicate = (table) =>
  fc
    .constantFrom(
      "true",
      "true",
      "id % 7 = 1",
      "tiny > 0",
      "word LIKE 'éé%'",
      "id < 0",
      "flag",
      "money < -290",
      "name > 'customer number 6'",
      "id > 39990",
    )
    .map((text) => text.replace(/^(id|tiny|word|flag|money|name)/, `${table}.$1`));

function check(query, numRuns, ordered = false) {
  const property = fc.asyncProperty(
    query,
    settings,
    async (sql, settings) => void (await expectSame(db, oracle, sql, { settings, ordered })),
  );
  return fc.assert(property, {
    seed: Number(process.env.SEED ?? 1),
    numRuns: numRuns * Number(process.env.RUNS ?? 1),
    endOnFailure: true,
  });
}

describe("operators agree with DuckDB on every layout and under every switch", () => {
  test("scans keep the order of the rows", () =>
    check(
      fc
        .tuple(
          columns(4),
          predicate("big"),
          fc.constantFrom("", "LIMIT 0", "LIMIT 5", "LIMIT 700 OFFSET 17000", "OFFSET 39000"),
        )
        .map(([shown, where, limit]) => `SELECT id, ${shown} FROM big WHERE ${where} ${limit}`),
      25,
      true,
    ));

  test("aggregation", () => {
    const call = fc.oneof(
      fc.constant("count(*)"),
      fc
        .tuple(fc.constantFrom("count(", "count(DISTINCT ", "min(", "max("), column)
        .map(([head, arg]) => `${head}${arg})`),
      fc
        .tuple(
          fc.constantFrom("sum(", "sum(DISTINCT "),
          fc.constantFrom("tiny", "based", "wide", "huge", "money", "money * spread", "tiny / 2"),
        )
        .map(([head, arg]) => `${head}${arg})`),
    );
    const query = fc.tuple(
      columns(3, 0),
      fc.array(call, { minLength: 1, maxLength: 4 }),
      fc.constantFrom("big", "big", "big", "small", "nothing"),
      predicate("t"),
    );
    return check(
      query.map(
        ([keys, calls, table, where]) => `SELECT ${[...keys, ...calls]} FROM ${table} t WHERE ${where} GROUP BY ALL`,
      ),
      90,
    );
  });

  test("joins", () => {
    const selective = fc.constantFrom("id", "wide", "spread", "money", "name", "note", "based");
    const query = fc.tuple(
      fc.constantFrom(["big", "small"], ["small", "big"], ["big", "nothing"], ["nothing", "small"]),
      fc.constantFrom("JOIN", "LEFT JOIN"),
      selective,
      columns(1, 0),
      fc.constantFrom("true", "true", "a.id < b.id", "a.word <> b.word", "b.flag", "a.tiny = 1"),
      column,
      predicate("a"),
    );
    const text = ([[left, right], join, key, more, condition, shown, where]) =>
      `SELECT a.id, b.id AS other, b.${shown} FROM ${left} a ${join} ${right} b
       ON ${[key, ...more].map((name) => `a.${name} = b.${name}`).join(" AND ")} AND ${condition} WHERE ${where}`;
    return check(query.map(text), 60);
  });

  test("sorting and top-N", () => {
    const direction = fc.constantFrom("", "DESC", "NULLS FIRST", "DESC NULLS FIRST");
    const query = fc.tuple(
      columns(3),
      fc.infiniteStream(direction),
      predicate("big"),
      fc.constantFrom("", "LIMIT 1", "LIMIT 30", "LIMIT 50 OFFSET 3000"),
    );
    const text = ([keys, directions, where, limit]) =>
      `SELECT id, ${keys[0]} FROM big WHERE ${where} ORDER BY ${keys.map((key) => `${key} ${directions.next().value}`)}, id DESC ${limit}`;
    return check(query.map(text), 45, true);
  });

  test.each([
    "SELECT count(*), sum(a.id * b.id) FROM small a, small b, range(7)",
    "SELECT a.id, count(b.id) FROM small a LEFT JOIN big b ON b.id < a.id - 20290 GROUP BY a.id",
    "SELECT a.tiny, count(*), min(c.note) FROM small a JOIN big b USING (name) LEFT JOIN small c ON b.based = c.based GROUP BY 1",
    "SELECT count(*), sum(a.range), sum(b.range) FROM range(600000) a JOIN range(0, 900000, 3) b ON a.range = b.range",
    "SELECT count(*), sum(b.range) FROM range(600000) a JOIN range(400000) b ON a.range * 1000003 = b.range // 2 * 1000003",
    "SELECT count(*), sum(n) FROM (SELECT range * 7919 % 300000 * 1000003 AS k, count(*) AS n FROM range(700000) GROUP BY k)",
    "SELECT word, based FROM small UNION ALL SELECT note, tiny FROM big UNION ALL SELECT NULL, NULL",
    "SELECT upper(name) AS shout, count(*) FROM big WHERE coalesce(word, 'none') <> 'é' GROUP BY shout",
    "SELECT count(DISTINCT id::HUGEINT * 18446744073709551616), count(DISTINCT id::UBIGINT + 9223372036854775800) FROM big",
    "SELECT count(*) FROM big a JOIN small b ON a.wide::HUGEINT * (a.tiny + 3) * 4 = b.wide::HUGEINT * 4",
    "SELECT tiny, max(repeat(name, id % 7)), min(note || id) FROM big GROUP BY tiny",
    "SELECT repeat(name, id % 5) FROM big ORDER BY id DESC LIMIT 20",
    "SELECT DISTINCT real * 0, span FROM big WHERE real > 0 AND NOT isnan(real)",
  ])("%s", async (sql) => {
    for (const settings of [{}, ...SWITCHES]) await expectSame(db, oracle, sql, { settings });
  });
});

test("ties keep the order of the source, on any number of workers", async () => {
  const expected = await oracle.queryText("SELECT id FROM big ORDER BY tiny, id");
  for (const threads of [1, 3]) {
    const run = async (limit) =>
      (await db.queryText(`SELECT id FROM big ORDER BY tiny ${limit}`, { settings: { threads } })).rows;
    expect(await run("")).toEqual(expected.rows);
    expect(await run("LIMIT 9000")).toEqual(expected.rows.slice(0, 9000));
  }
});

test("a dictionary entry, or a branch, raises an error only for a row that uses it", async () => {
  await db.query(
    "CREATE TABLE codes AS SELECT range AS id, CASE WHEN range % 5 = 0 THEN 'n/a' ELSE '1' || range % 5 END AS code FROM range(50000)",
  );
  for (const settings of [{}, ...SWITCHES]) {
    const value = async (sql) => (await db.queryText(sql, { settings })).rows[0][0];
    expect(await value("SELECT sum(code::INTEGER) FROM codes WHERE id % 5 > 0")).toBe("500000");
    expect(await value("SELECT sum(CASE WHEN id % 5 > 0 THEN code::INTEGER END) FROM codes")).toBe("500000");
    expect(await value("SELECT count(*) FROM codes WHERE id % 5 <> 0 AND 10 // (id % 5) > 4")).toBe("20000");
    await expect(value("SELECT sum(code::INTEGER) FROM codes WHERE id > 49994")).rejects.toMatchObject({
      code: "conversion",
    });
  }
});

test("a column whose strings stop repeating is loaded whole", async () => {
  const sql =
    "CREATE TABLE drift AS SELECT range AS id, 'a rather long value ' || CASE WHEN range < 150000 THEN range % 3 ELSE range END AS s FROM range(700000)";
  await Promise.all([db.query(sql), oracle.run(sql)]);
  await expectSame(db, oracle, "SELECT id, s FROM drift WHERE id % 9973 = 0", { ordered: true });
  await expectSame(db, oracle, "SELECT count(DISTINCT s), max(s) FROM drift");
});

test("code grows with the length of a chain of projections, not exponentially", async () => {
  const steps = Array.from(
    { length: 24 },
    (_, i) => `c${i + 1} AS (SELECT id, CASE WHEN id % ${i + 2} = 0 THEN x + 1 ELSE x * 2 END AS x FROM c${i})`,
  );
  const sql = `WITH c0 AS (SELECT id, id::DOUBLE AS x FROM small), ${steps} SELECT x FROM c24`;
  await expectSame(db, oracle, sql);
  const { pipelines } = await db.explain(sql);
  expect(pipelines.flatMap(({ primitives }) => primitives.flatMap(({ ir }) => ir.split("\n"))).length).toBeLessThan(
    20000,
  );
});

test("the switches change the code that runs", async () => {
  const primitives = async (settings) =>
    (await db.explain("SELECT sum(money * (1 - tiny)) FROM big WHERE day > '1970-01-01'", { settings })).pipelines[0]
      .primitives;
  const fused = await primitives({});
  expect(fused[0]).toMatchObject({
    name: "select_gt_date_col_date_val",
    simd: true,
    wat: expect.stringContaining("i8x16.gt"),
  });
  expect(fused).toHaveLength(2);
  expect((await primitives({ fusion: false })).filter(({ name }) => /^map_(mul|sub)/.test(name))).toHaveLength(2);
  expect((await primitives({ simd: false })).map(({ wat }) => wat).join()).not.toContain("v128");
  const filters = await Promise.all(
    ["auto", "branching", "predicated"].map(async (selection) => (await primitives({ selection }))[0].ir),
  );
  expect(new Set(filters).size).toBe(3);
});
