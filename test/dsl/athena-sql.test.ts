import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, test } from "vitest";
import { compile, FunctionRegistry } from "../../src/client/dsl.ts";
import { openOracle, openX128, scratchFolder, sorted, SWITCHES } from "../support.ts";

const registry = new FunctionRegistry()
  .intrinsic({ name: "lerp", params: ["f64", "f64", "f64"], returns: "f64" }, (_, a, b, t) => a.add(b.sub(a).mul(t)))
  .intrinsic({ name: "Clamp", params: ["i32", "i32", "i32"], returns: "i32" }, (b, x, low, high) =>
    b.select(x.lt(low), low, x.min(high)),
  )
  .intrinsic({ name: "Clamp", params: ["f64"], returns: "f64" }, (_, x) => x.max(0).min(1))
  .intrinsic({ name: "ratio", params: ["i32", "i32"], returns: "i32" }, (_, x, y) => x.div(y))
  .intrinsic({ name: "isOdd", params: ["i64"], returns: "u8" }, (b, x) => x.and(b.constant("i64", 1n)).eq(1));

const [db, oracle] = await Promise.all([openX128({ threads: 2, registry }), openOracle()]);
const file = join(scratchFolder(), "t.parquet");
await oracle.run(`
  CREATE TABLE t AS SELECT
    id,
    CASE WHEN id % 13 > 0 THEN id * 37 % 2001 - 1000 END::INTEGER AS i,
    (id % 7)::INTEGER AS j,
    (id % 251)::UTINYINT AS small,
    18446744073709551615::UBIGINT - id::UBIGINT AS huge,
    CASE WHEN id % 17 > 0 THEN id % 1000 / 8 END AS x,
    (id % 100 / 4)::FLOAT AS f,
    (id % 5000 / 100)::DECIMAL(15, 2) AS price,
    DATE '2020-01-01' + (id % 900)::INTEGER AS day,
    TIMESTAMP '2020-01-01' + to_seconds(id) AS moment,
    id % 3 = 0 AS flag,
    ['red', 'grün', NULL, 'a colour with a long name'][id % 4 + 1] AS colour,
    'row ' || id AS "the label"
  FROM range(3003) r(id);
  COPY t TO '${file}' (ROW_GROUP_SIZE 2048)`);
await db.query(`CREATE VIEW parquet AS FROM '${file}'; CREATE TABLE t AS FROM parquet`);

const rowsOf = async (text, options) => (await db.queryText(text, options)).rows;
const failureOf = (text, options) =>
  db.query(text, options).then(
    () => expect.unreachable(text),
    ({ code, message, span, hint }) => ({ code, message, hint, at: span && text.slice(span.from, span.to) }),
  );
const primitivesOf = async (text, options) =>
  (await db.explain(text, options)).pipelines.flatMap(({ primitives }) => primitives);

/** Expects the types and rows that DuckDB gives for `sql`, under every switch. */
async function expectLike(text, sql, options = {}, arrange = (rows) => rows) {
  const summary = ({ columns, rows }) => [columns.map(({ type }) => type), ...arrange(rows)].map(String);
  const expected = summary(await oracle.queryText(sql));
  for (const settings of [{}, ...SWITCHES]) {
    const actual = summary(await db.queryText(text, { ...options, settings }));
    const at = expected.findIndex((row, i) => row !== actual[i]);
    expect([actual.length, actual[at]], `${text} ${JSON.stringify(settings)}`).toEqual([expected.length, expected[at]]);
  }
}

describe("athena() in SQL", () => {
  test.each([
    ["r = i * j + 1;", "i * j + 1"],
    ["if(x > 50, sqrt(x), -x);", "CASE WHEN x > 50 THEN sqrt(x) ELSE -x END"],
    ["floor(log10(1.5 + x));", "floor(log10(1.5 + x))"],
    ["if(j == 0, -1, i / j);", "CASE WHEN i IS NULL THEN NULL WHEN j = 0 THEN -1 ELSE i // j END"],
    ["small + 200u8;", "((small::INTEGER + 200) % 256)::UTINYINT"],
    ["huge - 1u64;", "huge - 1::UBIGINT"],
    ["f * 2f32;", "f * 2::FLOAT"],
    ["PRICE * 3;", "price::DOUBLE * 3"],
    ["day + 1;", "(day - DATE '1970-01-01' + 1)::INTEGER"],
    ["moment;", "epoch_us(moment)"],
    ["flag and j in [1, 2];", "(flag AND j IN (1, 2))::UTINYINT"],
    ["unused = x; j;", "j"],
    ['colour + "/" + CastString(i);', "colour || '/' || i"],
    ['StringLen(colour) + CastU32(colour == "red");', "(strlen(colour) + (colour = 'red')::INTEGER)::UINTEGER"],
    [
      'switch(j == 1, "one", j == 2, colour, "many");',
      "CASE WHEN colour IS NULL THEN NULL WHEN j = 1 THEN 'one' WHEN j = 2 THEN colour ELSE 'many' END",
    ],
    ["Sum(ListMul([1, 2, 3], i));", "6 * i::BIGINT"],
    ['CastString(x) + "|" + CastString(f);', "regexp_replace(x || '|' || f, '\\.0\\b', '', 'g')"],
    ["CastString(j + 0.5) in CastStringList(ListAdd([1.0, 2.0], 0.5 + small % 1));", "(j IN (1, 2))::UTINYINT"],
    [
      "lerp(x, 200.0, 0.25) + Clamp(i, -5, j);",
      "x + (200 - x) * 0.25 + CASE WHEN i IS NOT NULL THEN greatest(-5, least(i, j)) END",
    ],
  ])("%s", (program, formula) => expectLike(`SELECT athena('${program}') FROM t`, `SELECT ${formula} FROM t`));

  test.each([
    [
      `SELECT athena('j % 3;'), sum(athena('i * 2;')), max(athena('colour + "!";')) FROM parquet WHERE athena('x > 9;') GROUP BY athena('r = j%3;')`,
      "SELECT j % 3, sum(i * 2), max(colour || '!') FROM t WHERE x > 9 GROUP BY 1",
    ],
    [
      "SELECT sum(j) AS total, athena('total / 2;') FROM t GROUP BY flag HAVING athena('not flag;')",
      "SELECT sum(j), sum(j) / 2 FROM t GROUP BY flag HAVING NOT flag",
    ],
    [
      "SELECT id, athena('n + j;') FROM t LEFT JOIN range(4) r(n) ON athena('j * 2;') = n ORDER BY athena('-id;') LIMIT 30",
      "SELECT id, n + j FROM t LEFT JOIN range(4) r(n) ON j * 2 = n ORDER BY -id LIMIT 30",
    ],
    [
      "SELECT athena('i - j;'), athena('j - i;'), athena('i + j;'), athena('if(i, 1, 2);'), athena('if(i, 2, 1);') FROM t LIMIT 50",
      "SELECT i - j, j - i, i + j, 2 - (i <> 0)::INTEGER, 1 + (i <> 0)::INTEGER FROM t LIMIT 50",
    ],
  ])("%s", (text, sql) => expectLike(text, sql, {}, sorted));

  test("is fused with the aggregate, on lanes", async () => {
    const primitives = await primitivesOf("SELECT max(athena('if(j > 3, j * 2, -j);') + 1) FROM t");
    expect(primitives.filter(({ name }) => name.includes("athena"))).toMatchObject([{ simd: true }]);
  });

  test("is folded, pushed down, merged and computed once for each entry of a dictionary", async () => {
    const { plan } = await db.explain(
      "SELECT id FROM (SELECT id, j + 1 AS k FROM t) WHERE athena('k * 2;') > athena('2 * 3 + 4;') AND athena('r = k*2;') > 10",
    );
    const scanOf = (node) => (node.operator === "Scan" ? node : scanOf(node.children[0]));
    expect(scanOf(plan).detail.match(/athena.*/)[0]).toBe("athena('k * 2;', j + 1) > 10");
    const names = (await primitivesOf("SELECT sum(athena('StringLen(colour);')) FROM t")).map(({ name }) => name);
    expect(names).toContain("map_dict_athena_str_col");
    expect(
      await rowsOf(`SELECT athena('4294967295u32;'), athena('"a" + "b";'), athena('n;') FROM (SELECT NULL AS n)`),
    ).toEqual([["4294967295", "ab", null]]);
  });

  test("fails only for rows that matter", async () => {
    const failing = "athena('Sum(ListAdd(Truncate([1, 2], CastU32(j)), [3, 4]));')";
    await expectLike(`SELECT sum(${failing}) FROM t WHERE j > 1`, "SELECT sum(10) FROM t WHERE j > 1");
    await expectLike(`SELECT sum(CASE WHEN j > 1 THEN ${failing} END) FROM t`, "SELECT sum(10) FROM t WHERE j > 1");
    await expectLike(
      `SELECT sum(${failing}) FROM (SELECT CASE WHEN j > 1 THEN j END AS j FROM t)`,
      "SELECT sum(10) FROM t WHERE j > 1",
    );
    expect(await failureOf(`SELECT ${failing} FROM t`)).toMatchObject({
      code: "invalid-input",
      message: "At line 1, column 5: ListAdd needs lists of equal length.",
      at: "ListAdd(Truncate([1, 2], CastU32(j)), [3, 4])",
    });
  });

  test("gives no VARCHAR that is not UTF-8", async () => {
    await db.query("CREATE TABLE bytes AS FROM (VALUES ('\\xC3'::BLOB, '\\xA9'::BLOB)) v(a, b)");
    expect(await rowsOf("SELECT athena('a + b;'), athena('StringLen(a);') FROM bytes")).toEqual([["é", "1"]]);
    expect(await failureOf("SELECT athena('b + a;') FROM bytes")).toMatchObject({ code: "conversion" });
  });

  test.each([
    ["SELECT athena('''it'' + ''s'' + colur;') FROM t", "unknown-column", "colur"],
    ["SELECT athena($x$'it' + 's' + Len(1.0);$x$)", "type-mismatch", "Len(1.0)"],
    ["SELECT athena('''é'' & ''''; ')", "type-mismatch", "&"],
    ["SELECT athena(E'\\t1 / 0;')", "division-by-zero", "E'\\t1 / 0;'"],
    ["SELECT athena('1 + ' || ';')", "syntax", "'1 + ' || ';'"],
    ["SELECT athena('1 + id;') FROM t, t AS u", "ambiguous", "id"],
    ["SELECT athena('j * price;') FROM t GROUP BY j", "invalid-query", "price"],
    ["SELECT athena('1 + gap;') FROM (SELECT INTERVAL 1 DAY AS gap)", "unsupported", "gap"],
    ["SELECT athena('[1, 2];')", "unsupported", "athena('[1, 2];')"],
    ["SELECT athena(colour) FROM t", "unsupported", "athena(colour)"],
    ["SELECT athena('1;', 2)", "type-mismatch", "athena('1;', 2)"],
  ])("refuses %s", async (text, code, at) => expect(await failureOf(text)).toMatchObject({ code, at }));

  test("takes its program from a parameter, and works in a view", async () => {
    await db.query("CREATE VIEW doubled AS SELECT athena('j * 2;') AS k FROM t");
    expect(await rowsOf("SELECT max(athena(?)) FROM doubled", { params: ["k + 1;"] })).toEqual([["13"]]);
  });

  test("is written in the algebra while it reads plain columns", async () => {
    const sql = "SELECT athena('price * j;') AS a, clamp(i, 0, 9) AS b FROM t WHERE athena('colour == ''red'';')";
    const { algebra } = await db.explain(sql);
    expect(await rowsOf(algebra, { language: "algebra" })).toEqual(await rowsOf(sql));
    const pushed = await db.explain("SELECT id FROM (SELECT id, j + 1 AS k FROM t) WHERE athena('k > 3;')");
    expect(pushed.algebraUnavailable).toMatch(/plain columns/);
  });
});

describe("intrinsics on a database", () => {
  test("are SQL functions, which do not trap on any row", () =>
    expectLike(
      "SELECT lerp(price, x, 0.5), CLAMP(i, -5, j), clamp(f / 10), ratio(i, j), isOdd(id) FROM t",
      `SELECT price::DOUBLE + (x - price::DOUBLE) * 0.5, CASE WHEN i IS NOT NULL THEN greatest(-5, least(i, j)) END,
        least((f / 10)::DOUBLE, 1), CASE WHEN j = 0 THEN i * 0 ELSE i // j END, (id % 2)::UTINYINT FROM t`,
    ));

  test.each(["lerp(x, 7.5, x)", "athena('lerp(x, 7.5, x);')"])("%s is inlined in a SIMD primitive", async (call) => {
    const body = async (formula) => {
      const { simd, wat } = (await primitivesOf(`SELECT ${formula} FROM t`)).find(({ name }) => name.startsWith("map"));
      return { simd, calls: wat.match(/\bcall\b/g), arithmetic: wat.match(/f64x2\.(add|sub|mul)/g).sort() };
    };
    expect(await body(call)).toEqual({ ...(await body("x + (7.5 - x) * x")), simd: true, calls: null });
  });

  test("compute what they do in the library", async () => {
    const program = "lerp(1.0, 3.0, Clamp(0.25)) + isOdd(7i64);";
    expect(await rowsOf(program, { language: "dsl" })).toEqual([[String(compile(program, { registry }).execute())]]);
  });

  const signature = { name: "mine", params: ["i32"], returns: "i32" };
  const registering = (intrinsic, name = "mine") =>
    db.registerFunctions(new FunctionRegistry().intrinsic({ ...signature, name }, intrinsic));

  test("replace earlier ones, and never one of SQL's own", async () => {
    await registering((_, x) => x.add(1));
    expect(await rowsOf("SELECT mine(1), athena('mine(1);')")).toEqual([["2", "2"]]);
    await registering((_, x) => x.add(2));
    await registering((_, x) => x.add(100), "sign");
    expect(await rowsOf("SELECT mine(1), sign(5), athena('sign(5);')")).toEqual([["3", "1", "105"]]);
    expect(await failureOf("SELECT mine(DATE '2020-01-01')")).toMatchObject({ hint: "It takes (INTEGER)." });
  });

  test.each([
    [(_, x) => x + 1, /write x.add\(1\)/],
    [(_, x) => x.lane(0), /"lane" of a staged value/],
    [(_, x) => x.to("ptr").to("i32"), /makes a ptr/],
    [(_, x) => x.reinterpret("i64").to("i32"), /another width/],
    [(_, x) => x.add(x.to("f64")), /Expected i32, got f64/],
    [(_, x) => x.to("f64"), /gives f64, not i32/],
    [() => 1, /no staged value/],
    [(_, x) => Array.from({ length: 10_001 }).reduce((sum) => sum.add(1), x), /limit of 10000 steps/],
  ])("refuses %s", (intrinsic, reason) => expect(registering(intrinsic, "bad")).rejects.toThrow(reason));

  test("refuses a host function, and then takes nothing from that registry", async () => {
    const mixed = new FunctionRegistry()
      .intrinsic({ ...signature, name: "fine" }, (_, x) => x)
      .readOnly(signature, (x) => x);
    await expect(db.registerFunctions(mixed)).rejects.toThrow(/mine cannot be registered: it is JavaScript/);
    expect(await failureOf("SELECT fine(1)")).toMatchObject({ code: "unknown-function" });
    await expect(db.registerFunctions({})).rejects.toThrow(/FunctionRegistry/);
  });
});

describe("a program on its own", () => {
  const dsl = { language: "dsl" };

  test.each([
    ["r = 2 * 3 + 4;", "r", "INTEGER", ["10"]],
    ['"a" + CastString(1.5);', "result", "VARCHAR", ["a1.5"]],
    ["SortDesc([1u64, 18446744073709551615u64]);", "result", "UBIGINT", ["18446744073709551615", "1"]],
    ['xs = CrossJoin(["a", "b"], ["c"], "-");', "xs", "VARCHAR", ["a-c", "b-c"]],
    ["Truncate([1f32], 0u32);", "result", "FLOAT", []],
  ])("%s", async (program, name, type, values) =>
    expect(await db.queryText(program, dsl)).toEqual({
      columns: [{ name, type }],
      rows: values.map((value) => [value]),
    }),
  );

  test("reports its code, by every way of running it", async () => {
    const program = "Sum(ListMul([1, 2, 3], 7));";
    const { ir, wat } = compile(program);
    expect((await primitivesOf(program, { ...dsl, analyze: true }))[0]).toMatchObject({ ir, wat, calls: 1 });
    const result = await db.execute(program, dsl);
    expect((await result.report()).pipelines[0].primitives).toMatchObject([{ ir, wat }]);
    await result.release();
    const batches = [];
    for await (const batch of db.stream(program, dsl)) batches.push(batch.get(0).result);
    expect(batches).toEqual([42n]);
  });

  test("has limits, and no table", async () => {
    const doubling = (times) => `xs = [1.0];${"xs = xs + xs;".repeat(times)}`;
    expect((await failureOf(doubling(17), dsl)).message).toMatch(/more than 100,000 rows/);
    expect((await failureOf(doubling(25), dsl)).message).toMatch(/needs more than 64/);
    expect((await failureOf("load(entry_arg, 0);", dsl)).message).toMatch(/load needs a table/);
    expect(await failureOf("SELECT 1", { table: "t" })).toMatchObject({ code: "invalid-input" });
  });
});

describe("a program over a table", () => {
  const overT = { language: "dsl", table: "t" };

  test.each([
    ["i * 2 + load(entry_arg, 2);", "i * 2 + j"],
    ['load(entry_arg, "The Label") + colour;', '"the label" || colour'],
    ["s = x * x + 1; store(output, 1, sqrt(s)); r = store(output, 0, s + i);", "x * x + 1 + i, sqrt(x * x + 1)"],
    [
      `when j > 4 { store(output, "a", colour); store(output, "b", 1); }
       elif j > 2 { when flag { store(output, "A", "flagged"); } store(output, "b", 2); }
       else { store(output, "b", 3); }
       when small == 9 { store(output, "b", -j); }`,
      `CASE WHEN colour IS NULL THEN NULL WHEN j > 4 THEN colour WHEN j > 2 AND flag THEN 'flagged' END,
       CASE WHEN small = 9 THEN -j WHEN j > 4 THEN 1 WHEN j > 2 THEN 2 ELSE 3 END`,
    ],
    [
      "n = j; when flag { n = n * 10; store(output, 0, i); } store(output, 1, n); if(x > 9, store(output, 2, n), 0);",
      "CASE WHEN flag THEN i END, if(flag, j * 10, j), CASE WHEN x > 9 THEN if(flag, j * 10, j) END",
    ],
    [
      "when j > 1 { n = Sum(ListAdd(Truncate([1, 2], CastU32(j)), [3, 4])); store(output, 0, n); store(output, 1, n + j); }",
      "CASE WHEN j > 1 THEN 10::BIGINT END, CASE WHEN j > 1 THEN 10::BIGINT + j END",
    ],
    ['store(output, 0, 1); store(output, 0, 2); when 0 { store(output, 1, "never"); }', "2, NULL::VARCHAR"],
  ])("%s", (program, columns) => expectLike(program, `SELECT ${columns} FROM t`, overT));

  test("reads views and files, and names its columns", async () => {
    await db.query("CREATE VIEW few AS FROM t WHERE id = 5");
    await db.registerFile("registered", pathToFileURL(file));
    const program = 'store(output, "twice", j * 2); store(output, 3, id);';
    expect(await db.queryText(program, { ...overT, table: "few" })).toEqual({
      columns: [
        { name: "col3", type: "BIGINT" },
        { name: "twice", type: "INTEGER" },
      ],
      rows: [["5", "10"]],
    });
    for (const table of [file, "registered"])
      expect(await rowsOf(program, { ...overT, table })).toEqual(await rowsOf(program, overT));
    expect(await failureOf("j;", { ...overT, table: "fewe" })).toMatchObject({ hint: 'Did you mean "few"?' });
  });

  test("keeps the order of its rows on several workers", async () => {
    const create = "CREATE VIEW many AS FROM range(100000) r(n)";
    await Promise.all([db.query(create), oracle.run(create)]);
    const program = 'when n % 3 == 0 { store(output, 0, CastString(n) + " is a multiple of three"); }';
    const { rows } = await oracle.queryText(
      "SELECT CASE WHEN n % 3 = 0 THEN n || ' is a multiple of three' END FROM many",
    );
    expect((await rowsOf(program, { ...overT, table: "many" })).join()).toBe(rows.join());
  });

  test("computes once what its columns share", async () => {
    const primitives = await primitivesOf(
      "s = sqrt(x); store(output, 0, s + 1); when s > 2 { store(output, 1, s * 2); }",
      overT,
    );
    expect(primitives.filter(({ ir }) => ir.includes("sqrt"))).toMatchObject([{ simd: true }]);
  });

  test.each([
    ["1 + load(entry_arg, 13);", "unknown-column", "load(entry_arg, 13)"],
    ['load(entry_arg, "nope");', "unknown-column", 'load(entry_arg, "nope")'],
    ["load(entry_arg, j);", "type-mismatch", "load(entry_arg, j)"],
    ["store(entry_arg, 0, j);", "type-mismatch", "store(entry_arg, 0, j)"],
    ["store(output, 0, j); store(output, 0, x);", "type-mismatch", "store(output, 0, x)"],
    ["store(output, 0, [1]);", "unsupported", "store(output, 0, [1])"],
    ["r = ListAdd([1], j);", "unsupported", "ListAdd([1], j)"],
    ["r = output;", "invalid-query", "output"],
  ])("refuses %s", async (text, code, at) => expect(await failureOf(text, overT)).toMatchObject({ code, at }));
});
