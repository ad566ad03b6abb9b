import fc from "fast-check";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { readFileSync } from "node:fs";
import { format, resolveConfig } from "prettier";
import { describe, expect, onTestFinished, test } from "vitest";
import { open } from "../src/client/index.ts";
import { CONSTRUCTORS, FORMS, OPERATORS } from "../src/lang/algebra/definitions.ts";
import { tokeniseAlgebra } from "../src/lang/algebra/lexer.ts";
import { randomTable } from "./random/random-expressions.ts";
import { CREATE_TABLES, randomJoin } from "./random/random-joins.ts";
import { openOracle, openX128, roundDoubles, scratchFolder, sorted, SWITCHES } from "./support.ts";

const db = await openX128();
const oracle = await openOracle();
const ALGEBRA = { language: "algebra" };

const file = join(scratchFolder(), "it's.parquet");
const quotedFile = `'${file.replaceAll("'", "''")}'`;
const SETUP = `${CREATE_TABLES};
  CREATE TABLE t AS FROM (VALUES (1, 1), (1, 2), (2, 2), (NULL, 3), (2, NULL)) v(k, x);
  CREATE TABLE u AS FROM (VALUES (1, 'one'), (3, 'three')) v(k, name);
  CREATE TABLE big AS SELECT range AS i, nullif(range // 7, 0) AS run, range * 31 % 1000 AS scattered,
    CASE range % 4 WHEN 0 THEN '' WHEN 1 THEN 'A' WHEN 2 THEN 'N' END AS flag FROM range(100000);
  CREATE TABLE source AS SELECT DATE '1998-08-01' + (range % 60)::INT AS l_shipdate,
    chr(65 + (range % 3)::INT) AS l_returnflag, chr(70 + (range % 2)::INT) AS l_linestatus,
    (range % 50)::DECIMAL(15,2) AS l_quantity, (range * 1.25)::DECIMAL(15,2) AS l_extendedprice,
    (range % 11 / 100)::DECIMAL(15,2) AS l_discount, (range % 9 / 100)::DECIMAL(15,2) AS l_tax FROM range(3000);
  CREATE VIEW lineitem AS SELECT *, l_shipdate AS shipdate, l_returnflag AS returnflag, l_discount AS discount,
    l_extendedprice AS extendedprice FROM source`;
await Promise.all([db.query(SETUP), oracle.run(`${SETUP}; COPY big TO ${quotedFile} (ROW_GROUP_SIZE 30000)`)]);

function expectSameResult(actual, expected, ordered, text) {
  const [ours, theirs] = [actual, expected]
    .map(roundDoubles)
    .map(({ columns, rows }) => ({ columns, rows: ordered ? rows : sorted(rows) }));
  if (JSON.stringify(ours) !== JSON.stringify(theirs)) expect(ours, text).toEqual(theirs);
}

/** Expects what DuckDB gives for the SQL. */
async function expectMeans(algebra, sql, settings?) {
  const actual = await db.queryText(algebra, { ...ALGEBRA, settings });
  expectSameResult(actual, await oracle.queryText(sql), /ORDER BY [^)]*$/.test(sql), algebra);
}

async function expectRoundTrip(sql, options = {}) {
  const { algebra, algebraUnavailable } = await db.explain(sql, options);
  expect(algebraUnavailable, sql).toBeUndefined();
  const actual = await db.queryText(algebra, { ...ALGEBRA, settings: options.settings });
  expectSameResult(actual, await db.queryText(sql, options), /ORDER BY [^)]*$/.test(sql), `${sql}\n${algebra}`);
}

describe("the paper", () => {
  const DISCOUNTED = "(1.0::FLOAT - l_discount) * l_extendedprice";

  test.each(["'…'", "’…’", "‘…’", "''…''", "’’…’’", "“…”", "”…”", "„…“", "``…''", "`…'", "«…»"])(
    "has an example that runs with the quotes %s",
    (quotes) =>
      expectMeans(
        `Aggr(
          Project(
            Select(
              Table(lineitem),
              < (shipdate, date(${quotes.replace("…", "1998-09-03")}))),
            [ discountprice = *( -( flt(${quotes.replace("…", "1.0")}), discount), extendedprice) ]),
          [ returnflag ],
          [ sum_disc_price = sum(discountprice) ])`,
        `SELECT returnflag, sum(${DISCOUNTED}) AS sum_disc_price FROM lineitem WHERE shipdate < '1998-09-03' GROUP BY 1`,
      ),
  );

  test("has a plan for Q1, which names values inside expressions and lacks a comma", () =>
    expectMeans(
      `Order(
        Project(
          Aggr(
            Select(
              Table(lineitem)
              < ( l_shipdate, date(’1998-09-03’))),
            [ l_returnflag, l_linestatus ],
            [ sum_qty = sum(l_quantity),
              sum_base_price = sum(l_extendedprice),
              sum_disc_price = sum(discountprice = *( -(flt(’1.0’), l_discount), l_extendedprice ) ),
              sum_charge = sum(*( +( flt(’1.0’), l_tax), discountprice ) ),
              sum_disc = sum(l_discount),
              count_order = count() ]),
          [ l_returnflag, l_linestatus, sum_qty, sum_base_price, sum_disc_price, sum_charge,
            avg_qty = /( sum_qty, cnt=dbl(count_order)),
            avg_price = /(sum_base_price, cnt),
            avg_disc = /(sum_disc, cnt), count_order ]),
        [ l_returnflag ASC, l_linestatus ASC])`,
      `SELECT l_returnflag, l_linestatus, sum(l_quantity) AS sum_qty, sum(l_extendedprice) AS sum_base_price,
        sum(${DISCOUNTED}) AS sum_disc_price, sum((1.0::FLOAT + l_tax) * (${DISCOUNTED})) AS sum_charge,
        sum(l_discount) AS sum_disc, count(*) AS count_order,
        avg(l_quantity) AS avg_qty, avg(l_extendedprice) AS avg_price, avg(l_discount) AS avg_disc
      FROM lineitem WHERE l_shipdate < '1998-09-03' GROUP BY ALL ORDER BY 1, 2`,
    ));
});

describe("operators", () => {
  test.each([
    ["scan(TABLE(T)); -- a comment", "FROM t"],
    ["Scan(Table(t), [x, y = k, x])", "SELECT x, k AS y, x FROM t"],
    [`TopN(Table(${quotedFile}), [i DESC], 3)`, "FROM big ORDER BY i DESC LIMIT 3"],
    ["Table(range(2, 5))", "FROM range(2, 5)"],
    ["Project(t, [x = +(x, 1), old = x, k])", "SELECT k, x + 1 AS x, x AS old FROM t"],
    ["Project(t, [x = k, k = x])", "SELECT x AS k, k AS x FROM t"],
    ["Project(t, [a = -(x), b = *(a, -2)], ONLY)", "SELECT -x AS a, a * -2 AS b FROM t"],
    ["Select(Project(t, [y = x]), and(between(y, 1, 2), not(in(t.k, 2, 3))))", "SELECT *, x AS y FROM t WHERE k = 1"],
    ["Select(t, !(>(x, 1)))", "FROM t WHERE NOT x > 1"],
    ["Aggr(t, [k])", "SELECT DISTINCT k FROM t"],
    ["Aggr(Select(t, false), [], [count(), sum(x)])", "SELECT count(*), sum(x) FROM t WHERE false"],
    [
      "Aggr(t, [odd = %(x, 2)], [n = count(*), m = +(n, odd)])",
      "SELECT x % 2 odd, count(*) n, n + odd m FROM t GROUP BY 1",
    ],
    ["Join(Table(t), Table(u), =(t.k, u.k), [name])", "SELECT t.*, name FROM t JOIN u USING (k)"],
    ["Join(t, u, =(t.k, u.k), [x, uk = k], LEFT)", "SELECT t.*, u.k AS uk FROM t LEFT JOIN u USING (k)"],
    ["Join(t, u, =(t.k, u.k), [])", "SELECT t.* FROM t JOIN u USING (k)"],
    ["Scan(Join(a = t, b = t, <(a.x, b.x)), [a.k, y = b.x])", "SELECT a.k, b.x AS y FROM t a JOIN t b ON a.x < b.x"],
    ["Join(u, Aggr(t, [], [top = max(x)]), =(k, top))", "FROM u JOIN (SELECT max(x) AS top FROM t) ON k = top"],
    ["CartProd(t, u, [name])", "SELECT t.*, name FROM t, u"],
    ["Order(t, [k DESC NULLS FIRST, -(x)])", "FROM t ORDER BY k DESC NULLS FIRST, -x"],
    ["TopN(t, [x DESC, k ASC], 2, 1)", "FROM t ORDER BY x DESC, k LIMIT 2 OFFSET 1"],
    ["TopN(t, [], ALL, 3)", "FROM t OFFSET 3"],
    [
      `Project(u, ["a ""b""" = ||(name, ''), c = '''', d = dec('-12.50'), e = ~(name, 'e$')], ONLY)`,
      `SELECT name AS "a ""b""", '''' AS c, -12.50 AS d, name ~ 'e$' AS e FROM u`,
    ],
  ])("%s", (algebra, sql) => expectMeans(algebra, sql));

  test("run through each of the database's methods, with parameters", async () => {
    const [text, options] = ["Select(Table(t), =(x, ?))", { ...ALGEBRA, params: [2] }];
    expect((await db.query(text, options)).numRows).toBe(2);
    const streamed = [];
    for await (const batch of db.stream(text, options)) streamed.push(batch.numRows);
    expect(streamed).toEqual([2]);
    expect((await db.explain(text, options)).plan.detail).toBe("t [k, x] where x = 2");
    const result = await db.execute(text, options);
    expect(result.rowCount).toBe(2);
    expect((await result.report()).algebra).toBe("Select(\n  Scan(Table(t), [k, x]),\n  =(x, int('2')))");
    await result.release();
  });
});

describe("aggregation methods", () => {
  const AGGREGATES = "[n = count(), s = sum(i), m = max(||('a rather long text ', i))]";
  const IN_SQL = "count(*) AS n, sum(i) AS s, max('a rather long text ' || i) AS m";

  async function primitivesOf(text) {
    const { plan, pipelines } = await db.explain(text, { ...ALGEBRA, analyze: true, settings: { fusion: false } });
    const names = pipelines.flatMap(({ primitives }) => primitives.map(({ name }) => name));
    const methods = ["map_group_index", "find_group", "find_run"];
    return [plan.operator, ...methods.filter((method) => names.some((name) => name.startsWith(method)))];
  }

  test.each([
    ["DirectAggr(big, [*(scattered, 1000)], [count()])", "Direct aggregate", "map_group_index"],
    ["HashAggr(big, [flag], [count()])", "Hash aggregate", "find_group"],
    ["OrdAggr(big, [run], [count()])", "Ordered aggregate", "find_run"],
    ["OrdAggr(Order(big, [flag DESC, scattered]), [flag, scattered])", "Ordered aggregate", "find_run"],
    ["OrdAggr(big, [scattered], [count()])", "Ordered aggregate", "find_group", "find_run"],
  ])("%s shows its method", async (text, ...expected) => expect(await primitivesOf(text)).toEqual(expected));

  describe.each(["DirectAggr", "HashAggr", "OrdAggr"])("%s", (operator) => {
    test.each([
      ["run", "run"],
      ["flag, scattered", "flag, scattered"],
      ["g = //(i, 70000)", "i // 70000 AS g"],
      // Each morsel is sorted in itself, and repeats the groups of the others.
      ["g = //(%(i, 16384), 100)", "i % 16384 // 100 AS g"],
      [
        "g = nullif(//(i, 40000), 1), h = if(between(i, 10, 20), null, 1)",
        "nullif(i // 40000, 1) g, if(i BETWEEN 10 AND 20, NULL, 1) h",
      ],
      ["", ""],
    ])("by [%s] is right on a table and a file", async (keys, inSql) => {
      for (const source of ["big", quotedFile]) {
        const sql = (aggregates) => `SELECT ${inSql && `${inSql},`} ${aggregates} FROM big GROUP BY ALL`;
        await expectMeans(`${operator}(Table(${source}), [${keys}], ${AGGREGATES})`, sql(IN_SQL));
        await expectMeans(
          `${operator}(Table(${source}), [${keys}], [d = count(DISTINCT flag), n = count()])`,
          sql("count(DISTINCT flag) AS d, count(*) AS n"),
        );
      }
    });

    test.each([...SWITCHES, { threads: 1 }])("is right with %j", (settings) =>
      expectMeans(
        `${operator}(Select(big, !=(flag, 'A')), [g = //(i, 999)], ${AGGREGATES})`,
        `SELECT i // 999 AS g, ${IN_SQL} FROM big WHERE flag != 'A' GROUP BY 1`,
        settings,
      ),
    );

    test("gives no group for no rows", () =>
      expectMeans(`${operator}(Select(t, =(*(x, x), 5)), [k], [n = count()])`, "SELECT k, 0::BIGINT n FROM t LIMIT 0"));
  });

  test("OrdAggr is right on any sequence of keys", async () => {
    const double = fc.constantFrom("NULL", "1", "-1", "'nan'", "'inf'").map((text) => `${text}::DOUBLE`);
    const text = fc.constantFrom("NULL", "''", "'a text of some length'", "'a text of some length, too'");
    const rows = fc.array(fc.tuple(double, text), { minLength: 1, maxLength: 5 });
    const property = fc.asyncProperty(rows, async (keys) => {
      const values = `(VALUES ${keys.map(([a, b]) => `(${a}, ${b}::VARCHAR)`).join()}) v(a, b)`;
      await db.query(`CREATE OR REPLACE VIEW keys AS FROM ${values}`);
      await expectMeans("OrdAggr(keys, [a, b], [count()])", `SELECT a, b, count(*) FROM ${values} GROUP BY ALL`);
    });
    await fc.assert(property, { seed: 128, numRuns: 80 });
  });
});

describe("errors", () => {
  test.each([
    ["Selct(t, x)", "unknown-function", "Selct", /Did you mean "Select"/],
    ["Table(linitem)", "unknown-table", "linitem", /Did you mean "lineitem"/],
    ["Select(u, =(nme, 'a'))", "unknown-column", "nme", /Did you mean "name"/],
    ["Select(Scan(t, [k]), x)", "unknown-column", "x", /no column/],
    ["Project(u, [uper(name)])", "unknown-function", "uper(name)", /Did you mean "upper"/],
    ["Project(u, [fltt('1')])", "unknown-function", "fltt('1')", /Did you mean "flt"/],
    ["Project(u, [+(name, k)])", "type-mismatch", "+(name, k)", /does not take/],
    ["Select(t, between(x, 1))", "type-mismatch", "between(x, 1)", /Write between\(x, low, high\)/],
    ["Select(t, x < 1)", "syntax", "<", /Write <\(a, b\)/],
    ["TopN(t, [x])", "syntax", ")", /Write TopN/],
    ["Select(t, =(x, ’1))", "syntax", "’1))", /never closed/],
    ["Table(t) Table(u)", "syntax", "Table", /the end of the query/],
    ["SELECT 1", "syntax", "1", /Write Select/],
    ["", "syntax", "", /expected an operator/],
    ["Project(t, [date('1998-13-01')])", "conversion", "date('1998-13-01')", /1998-13-01/],
    ["Project(t, [sum(x)])", "invalid-query", "sum(x)", /not allowed in Project/],
    ["Aggr(t, [k], [x])", "invalid-query", "x", /must be a key of Aggr/],
    ["Join(t, u, =(k, 1))", "ambiguous", "k", /t\.k or u\.k/],
    ["Project(CartProd(t, u), [k = 1])", "ambiguous", "1", /which to replace/],
    ["Scan(t, [])", "invalid-query", "Scan(t, [])", /no columns/],
    ["TopN(t, [x], -1)", "invalid-query", "-1", /negative/],
    ["Fetch1Join(t, u, k, [])", "unsupported", "Fetch1Join", /Fetch1Join/],
    [
      "DirectAggr(big, [i, run])",
      "limit-exceeded",
      "DirectAggr(big, [i, run])",
      /too large.*i may take 100,000 values/,
    ],
    ["DirectAggr(t, [dbl(x)])", "limit-exceeded", "DirectAggr(t, [dbl(x)])", /too large.*any value.*HashAggr/],
    ["DirectAggr(big, [str(i)])", "limit-exceeded", "str(i)", /too large.*one byte/],
  ])("%s", async (text, code, place, words) => {
    const error = await db.query(text, ALGEBRA).catch((thrown) => thrown);
    expect([error.code, text.slice(error.span?.from, error.span?.to)]).toEqual([code, place]);
    expect(`${error.message} ${error.hint}`).toMatch(words);
  });

  test.each([
    ["operators", (n) => `${"Project(".repeat(n)}Table(t)${", [x = +(k, 1)])".repeat(n)}`],
    ["expressions", (n) => `Project(t, [y = ${"-(".repeat(n)}x${")".repeat(n)}])`],
  ])("%s nest to a limit", async (_, nest) => {
    expect((await db.query(nest(250), ALGEBRA)).numRows).toBe(5);
    await expect(db.query(nest(20_000), ALGEBRA)).rejects.toThrow("more than 256 levels of nesting");
  });

  test("names that double an expression at each step are refused", async () => {
    const items = Array.from({ length: 60 }, (_, i) => `a${i + 1} = +(a${i}, a${i})`);
    await expect(db.query(`Project(t, [a0 = x, ${items.join()}])`, ALGEBRA)).rejects.toThrow("250,000 terms");
  });
});

describe("a SQL query's plan as algebra", () => {
  test.each([
    "SELECT a.x, b.x, a.k AS X FROM t a JOIN t b USING (k)",
    "SELECT x AS k, k AS x, x + 1 AS x_1 FROM t",
    `SELECT k AS "null", x AS "a ""b"" ‘c’", k AS distinct, x AS "Select", -x AS "desc", x + 1 AS "1\n2" FROM t`,
    "SELECT k FROM t ORDER BY -x NULLS FIRST, k DESC",
    "SELECT k, x FROM t ORDER BY x DESC, k LIMIT 2 OFFSET 1",
    "SELECT x + 1 FROM t ORDER BY x OFFSET 2",
    "FROM (FROM t ORDER BY x, k LIMIT 3) LIMIT 5 OFFSET 2",
    "FROM t LIMIT 9223372036854775807 OFFSET 1",
    "SELECT count(DISTINCT x), sum(x) FILTER (k = 1) AS x, count(*) FROM t GROUP BY k HAVING min(x) < 3",
    "SELECT a, b, 1 AS c FROM (SELECT k AS a, k AS b FROM t) GROUP BY ALL",
    "SELECT count(*) FROM t, u",
    "SELECT name, y FROM u LEFT JOIN (SELECT 1 AS y FROM t WHERE x > 9) ON true",
    "SELECT 0.10, -0.0::DOUBLE, 1e400, 'nan'::FLOAT, NULL, NULL::DATE, 'it''s\n’’', '', '''', '\\xFF'::BLOB",
    "SELECT INTERVAL '1 month' - INTERVAL '1 second', DATE '0044-03-15 (BC)', 'infinity'::TIMESTAMP, TIME '24:00:00'",
    "SELECT x + 0.5 + 1, round(x / 3, 1), TRY_CAST(name AS DECIMAL(4,1)), CASE x WHEN 1 THEN name END FROM t, u",
    "FROM t WHERE 1 = 0",
    "FROM generate_series(5, 1, -2)",
    `SELECT flag, count(*) FROM ${quotedFile} a JOIN read_parquet(${quotedFile}) b USING (i, flag) GROUP BY 1`,
  ])("%s", (sql) => expectRoundTrip(sql));

  test("holds its parameters, and its null order under another default", () =>
    expectRoundTrip("SELECT x / ? FROM t ORDER BY x NULLS LAST", {
      params: [2],
      settings: { default_null_order: "nulls_first", integer_division: true },
    }));

  test("leaves out the casts that binding puts back", async () =>
    expect((await db.explain("SELECT sum(1 - l_tax) AS s FROM source")).algebra).toContain(
      "[s = sum(-(int('1'), l_tax))]",
    ));

  test.each([
    ["FROM t UNION ALL FROM t", /UNION/],
    ["VALUES (1), (2)", /VALUES/],
    [
      `FROM ${"(SELECT x + 1 AS x FROM ".repeat(70)}t${" WHERE x > 1 GROUP BY x ORDER BY 1 LIMIT 9)".repeat(70)}`,
      /256 levels/,
    ],
  ])("says why there is none, case %#", async (sql, why) => {
    const report = await db.explain(sql);
    expect(report).not.toHaveProperty("algebra");
    expect(report.algebraUnavailable).toMatch(why);
  });

  test("of random joins and filters", async () => {
    await fc.assert(
      fc.asyncProperty(randomJoin, (sql) => expectRoundTrip(sql)),
      { seed: 128, numRuns: 200 },
    );
  }, 120_000);

  test.each([1, 2, 3])(
    "of random expressions, seed %i",
    async (seed) => {
      const [own, table] = [await open({ threads: 1 }), randomTable(seed)];
      onTestFinished(() => own.close());
      await own.query(table.create);
      const outcome = (text, options?) => own.queryText(text, options).catch(({ code }) => code);
      let compared = 0;
      for (let i = 0; i < 300; i++) {
        const sql = `SELECT ${table.expression()} FROM t`;
        const expected = await outcome(sql);
        if (!expected.rows) continue;
        const { algebra, algebraUnavailable } = await own.explain(sql);
        expect(algebraUnavailable ?? (await outcome(algebra, ALGEBRA)), `${sql}\n${algebra}`).toEqual(expected);
        compared++;
      }
      expect(compared).toBeGreaterThan(150);
    },
    120_000,
  );
});

describe("the definitions", () => {
  test.each(OPERATORS)("have an example of $name that gives rows", async ({ example }) =>
    expect((await db.query(example, ALGEBRA)).numRows).toBeGreaterThan(0),
  );

  test.each(CONSTRUCTORS)("have an example of $name that gives its text back", async ({ example, type }) => {
    const { columns, rows } = await db.queryText(`Scan(Table(range(1)), [${example}])`, ALGEBRA);
    expect(columns[0].type.replace(" WITH TIME ZONE", "TZ").replace(/\(.*/, "")).toBe(type);
    expect(rows).toEqual([[example.split("'")[1]]]);
  });

  test("have examples of the forms", async () => {
    const { rows } = await db.queryText(
      `Scan(Table(range(1)), [${FORMS.map(({ example }) => example).join()}])`,
      ALGEBRA,
    );
    expect(rows).toEqual([["true", "true", "true", "true", "less", null, null]]);
  });

  test("are what docs/algebra.md lists", async () => {
    const filepath = fileURLToPath(new URL("../docs/algebra.md", import.meta.url));
    const list = (entries) =>
      entries.map(({ signature, doc, example }) => `- **\`${signature}\`**: ${doc} \`${example}\``).join("\n");
    const page = [
      readFileSync(filepath, "utf8").split("\n## Reference\n")[0],
      "## Reference",
      "This section is generated from `src/lang/algebra/definitions.ts` by `npx vitest run test/algebra.test.ts -u`. " +
        "An argument marked `?` may be left out.",
      ...Object.entries({ Operators: OPERATORS, "Literals and casts": CONSTRUCTORS, Forms: FORMS }).flatMap(
        ([heading, entries]) => [`### ${heading}`, list(entries)],
      ),
    ].join("\n\n");
    await expect(await format(page, { ...(await resolveConfig(filepath)), filepath })).toMatchFileSnapshot(filepath);
  });
});

test("the lexer covers text that is half typed", () => {
  const text = `<=("a b", -1.5) /* c */ # x=’y’ 'z`;
  expect(tokeniseAlgebra(text).map(({ kind, from, to }) => `${kind} ${text.slice(from, to)}`)).toEqual([
    "symbol <=",
    "symbol (",
    'quoted "a b"',
    "symbol ,",
    "number -1.5",
    "symbol )",
    "comment /* c */",
    "invalid #",
    "word x",
    "symbol =",
    "string ’y’",
    "unclosed 'z",
  ]);
});
