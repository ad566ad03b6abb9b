import { afterAll, beforeEach, describe, expect, test } from "vitest";
import { open } from "../../src/client/index.ts";
import { withoutSecrets } from "../../src/types/secrets.ts";
import { openX128, scratchFolder } from "../support.ts";
import { answer, ids, startTrinoMock, type } from "./mock.ts";
import { partsOf } from "./support.ts";

const [db, mock, folder] = [await openX128(), await startTrinoMock(), scratchFolder()];
afterAll(mock.close);
const ATTACH = `ATTACH OR REPLACE '${mock.url}/hive' AS lake (TYPE trino)`;
const IDS = "SELECT id FROM lake.sales.orders";
const rows = async (sql, options?) => (await db.queryText(sql, options)).rows;
const methods = () => mock.requests.map(({ method }) => method);

beforeEach(async () => {
  await db.query(ATTACH);
  Object.assign(mock, { reply: ids("[[1]]"), faults: [], requests: [] });
});

describe("the SQL that is sent", () => {
  const sentFor = async (sql) => {
    const { sent, local } = await partsOf(db, sql.replaceAll(/\b(orders|items)\b/g, "lake.sales.$1"));
    return {
      local,
      sql: sent
        .join("; ")
        .replaceAll(/t\d*\.|"/g, "")
        .replaceAll(/\s+/g, " "),
    };
  };

  test.each([
    ["SELECT n / 2 FROM orders", "(CAST(n AS double) / 2e+0)"],
    ["SELECT n // 2 FROM orders", "(n / 2)"],
    ["SELECT sum(id) FROM orders", "sum(CAST(id AS decimal(19, 0)))"],
    ["SELECT avg(price) FROM orders", "sum(price) AS decimal(38, 2)) AS double) / count(price))"],
    ["SELECT price * price FROM orders", "CAST((price * price) AS decimal(18, 4))"],
    ["SELECT id FROM orders ORDER BY n DESC LIMIT 2 OFFSET 1", "ORDER BY n DESC NULLS LAST OFFSET 1 LIMIT 2"],
    ["SELECT id FROM orders WHERE ratio > 1", "((ratio > 1e+0) OR is_nan(ratio))"],
    ["SELECT id FROM orders WHERE id = 9007199254740993", "BIGINT '9007199254740993'"],
    [
      "SELECT id FROM orders WHERE note = 'it''s' AND code = 'a'",
      "(note = 'it''s') AND (rtrim(CAST(code AS varchar), ' ') = 'a')",
    ],
    ["SELECT id FROM orders WHERE n <> 0 AND 4 // n = 2", "CASE WHEN (n <> 0) IS DISTINCT FROM true THEN false ELSE"],
    ["SELECT count(*) FROM orders JOIN items USING (id)", "JOIN hive.sales."],
    [
      `WITH r AS (SELECT n, sum(ratio) s FROM orders GROUP BY n)
        SELECT id FROM items JOIN r USING (n) WHERE s > (SELECT 0.5 * avg(s + 1) FROM r) AND r.n > 2`,
      "OVER (RANGE",
    ],
    ["SELECT 1 FROM (SELECT max(id) m FROM orders) WHERE m > 0", "SELECT max(id) AS max FROM"],
  ])("%s", async (query, part) => {
    expect(await sentFor(query)).toEqual({ local: [], sql: expect.stringContaining(part) });
  });

  test.each([
    [
      "SELECT id FROM orders WHERE upper(note) = 'A' AND n > 1",
      ["Filter"],
      /^SELECT id, note FROM \S+ \w+ WHERE \(n > 1\)$/,
    ],
    ["SELECT id FROM orders WHERE upper(note) = 'A' AND 4 // n = 2", ["Filter"], /^SELECT id, n, note FROM \S+ \w+$/],
    ["SELECT substring(note, -2), ratio::INT FROM orders", [], /^SELECT ratio, note FROM/],
    [
      "SELECT upper(note) FROM orders ORDER BY n + 1 LIMIT 3 OFFSET 2",
      [],
      /ORDER BY \(n \+ 1\) NULLS LAST OFFSET 2 LIMIT 3$/,
    ],
    ["SELECT median(n) FROM orders WHERE id > 0", ["Aggregate"], /^SELECT n FROM .* WHERE/],
    ["SELECT id FROM orders WHERE day < 'infinity'", ["Filter"], /^SELECT id, day FROM \S+ \w+$/],
    ["FROM range(3) r(n) JOIN (SELECT n, count(*) FROM orders GROUP BY n) USING (n)", ["Join", "Scan"], /GROUP BY n$/],
    [
      "SELECT r.n FROM orders o, range(3) r(n), items i WHERE o.n = r.n AND o.id = i.id",
      ["Join", "Scan"],
      /^[^;]* JOIN [^;]*$/,
    ],
  ])("%s", async (query, local, sql) => {
    expect(await sentFor(query)).toEqual({ local, sql: expect.stringMatching(sql) });
  });

  test("has a prepared statement's values, and a string's line breaks", async () => {
    await db.query(`PREPARE p AS SELECT count(*) FROM (${IDS} WHERE note = $1 LIMIT 5)`);
    for (const note of ["a\nb", "c"]) {
      await db.query(`EXECUTE p('${note}')`);
      expect(mock.requests.findLast(({ sql }) => sql).sql).toContain(`= '${note}')`);
    }
  });
});

describe("the protocol", () => {
  test("keeps 64-bit integers exact over several pages", async () => {
    mock.reply = ids("[[9007199254740993],[null]]", "[]", "[[-9223372036854775808],[-5]]");
    expect((await rows(IDS)).flat()).toEqual(["9007199254740993", null, "-9223372036854775808", "-5"]);
    expect(mock.requests[0].headers).toMatchObject({
      "x-trino-user": "x128",
      "x-trino-client-capabilities": "PARAMETRIC_DATETIME",
    });
  });

  const of = (rawType, ...children) => ({ rawType, arguments: children.map((value) => ({ kind: "TYPE", value })) });
  const field = (name, typeSignature) => ({ kind: "NAMED_TYPE", value: { fieldName: { name }, typeSignature } });
  const instant = type("timestamp with time zone", 6);

  test.each([
    [type("varchar"), String.raw`"],\"data\":[\\ \uD83D\uDE42 é"`, '],"data":[\\ 🙂 é'],
    [type("json"), String.raw`"{\"a\":[1]}"`, '{"a":[1]}'],
    [type("char", 3), '"a  "', "a"],
    [type("boolean"), "false", "false"],
    [type("double"), "1.0E-5", "1e-05"],
    [type("double"), "-0.0", "-0.0"],
    [type("real"), '"-Infinity"', "-inf"],
    [type("decimal", 38, 3), '"-12345678901234567890.120"', "-12345678901234567890.120"],
    [type("date"), '"+12345-02-03"', "12345-02-03"],
    [instant, '"2024-01-02 03:04:05.123456 UTC"', "2024-01-02 03:04:05.123456+00"],
    [instant, '"2024-01-02 03:04:05.000000 -05:30"', "2024-01-02 08:34:05+00"],
    [instant, '"2024-01-02 03:04:05.000000 Europe/Paris"', "2024-01-02 02:04:05+00"],
    [type("interval year to month"), '"1-2"', "1 year 2 months"],
    [of("array", type("varbinary")), '["AP9B",null]', String.raw`['\\x00\\xFFA', NULL]`],
    [of("map", type("integer"), type("bigint")), '{"2":9007199254740993,"1":null}', "{2=9007199254740993, 1=NULL}"],
    [
      of("array", { rawType: "row", arguments: [field("a", type("date")), field("b", type("varchar"))] }),
      '[["2024-02-29","x"],null,[null,"y"]]',
      "[{'a': 2024-02-29, 'b': x}, NULL, {'a': NULL, 'b': y}]",
    ],
  ])("reads a value (%#)", async (signature, json, text) => {
    mock.reply = answer({ x: signature, n: type("integer") }, `[[${json},1], [ null , 2 ],\n[${json},3]]`);
    const settings = { TimeZone: "Asia/Tokyo" };
    await db.query("CREATE OR REPLACE TABLE got AS FROM trino_query('lake', 'SELECT 1')", { settings });
    expect((await rows("FROM got")).flat()).toEqual([text, "1", null, "2", text, "3"]);
  });

  test.each(["[[1],[2,3]]", "[[1],[]]", "[[1],2]"])("refuses the rows %s", async (page) => {
    mock.reply = ids(page);
    await expect(rows(IDS)).rejects.toMatchObject({ code: "io", message: expect.stringContaining("not an array") });
  });

  const status = (code) => (response) => response.writeHead(code, { "Retry-After": "0" }).end();

  test("asks again when the server is busy, or an answer is lost or cut short", async () => {
    mock.faults = [
      (response) => response.destroy(),
      (response) => response.end('{"id":'),
      ...[429, 502, 503, 504].map(status),
    ];
    expect(await rows(IDS)).toEqual([["1"]]);
    expect(mock.faults).toEqual([]);
  });

  test.each([
    [Array(10).fill(status(503)), /did not answer in 10 attempts: HTTP 503/],
    [[status(500)], /refused the request with HTTP 500/],
    [[(response) => response.writeHead(307, { Location: "/elsewhere" }).end()], /redirect/],
  ])("gives up with the cause, and cancels (%#)", async (faults, message) => {
    mock.faults = faults;
    await expect(rows(IDS)).rejects.toMatchObject({ code: "io", message: expect.stringMatching(message) });
    expect(methods().at(-1)).toBe("DELETE");
  });

  test("follows no nextUri to another origin", async () => {
    const other = await startTrinoMock();
    mock.faults = [
      (response) =>
        response.end(JSON.stringify({ stats: { state: "RUNNING" }, nextUri: `${other.url}/v1/statement/0/0` })),
    ];
    await expect(rows(IDS)).rejects.toThrow(/no other server/);
    other.close();
    expect(other.requests).toEqual([]);
  });

  test("refuses a value that is not of its column's type", async () => {
    mock.reply = ids("[[9223372036854775808]]");
    await expect(rows(IDS)).rejects.toMatchObject({ code: "conversion" });
    await expect(rows("SELECT note FROM lake.sales.orders")).rejects.toThrow(/gave bigint where VARCHAR/);
  });

  test("a failure has its cause and the SQL, and leaves no memory behind", async () => {
    const { memoryUsed } = await db.status();
    const error = {
      message: "Failed",
      errorName: "DIVISION_BY_ZERO",
      failureInfo: { cause: { message: "/ by zero" } },
    };
    mock.reply = { ...ids("[[1]]"), error };
    await expect(rows(IDS)).rejects.toMatchObject({
      code: "division-by-zero",
      message: expect.stringContaining("Failed (/ by zero)"),
      hint: expect.stringContaining('FROM "hive"."sales"."orders"'),
      span: { to: expect.any(Number) },
    });
    expect((await db.status()).memoryUsed).toBe(memoryUsed);
  });

  test("reports progress, and cancels", async () => {
    mock.reply = { ...ids(), isEndless: true };
    const controller = new AbortController();
    let seen;
    const onProgress = (progress) => progress.rowsScanned > 0 && ((seen ??= progress), controller.abort());
    await expect(rows(IDS, { signal: controller.signal, onProgress })).rejects.toMatchObject({ code: "cancelled" });
    expect(seen).toMatchObject({ fraction: 0.5, rowsScanned: 1000, trino: [{ catalog: "lake", state: "RUNNING" }] });
    expect(methods()).toContain("DELETE");
  });

  test("fetches no more than a reader takes", async () => {
    mock.reply = ids(...Array(200).fill(JSON.stringify(Array(5000).fill([1]))));
    for await (const batch of db.stream("FROM trino_query('lake', 'SELECT 1')")) if (batch.numRows > 0) break;
    await expect.poll(methods).toContain("DELETE");
    expect(methods().length).toBeLessThan(30);
    expect(mock.requests.flatMap(({ sql }) => sql || [])).toEqual(["SELECT 1"]);
  });
});

describe("names", () => {
  test("are listed, and columns come when a table is named", async () => {
    const columns = async () =>
      (await db.catalog()).flatMap(({ attached, columns }) => (attached ? columns.length : []));
    expect(await columns()).toEqual([0, 0]);
    expect((await rows("DESCRIBE LAKE.Sales.ORDERS"))[2].slice(0, 2)).toEqual(["price", "DECIMAL(15,2)"]);
    expect(await columns()).toEqual([0, 7]);
    expect(await rows("SHOW TABLES FROM lake.sales")).toEqual([["items"], ["orders"]]);
    expect(await rows("SHOW DATABASES")).toEqual([["lake"], ["memory"]]);
    await expect(rows("FROM lake.orders")).rejects.toMatchObject({ hint: 'Did you mean "lake.sales.orders"?' });
    await expect(rows("FROM lake.sales.gone")).rejects.toMatchObject({ code: "unknown-table" });
    await expect(rows(`DETACH lake; ${IDS}`)).rejects.toMatchObject({ hint: 'No catalog is attached as "lake".' });
  });

  test("checking and completing a text send nothing", async () => {
    await db.query("DESCRIBE lake.sales.orders");
    mock.requests = [];
    const faults = async (text) => (await db.analyse(text)).diagnostics.map(({ code }) => code);
    const names = async (text) => (await db.complete(text, text.length)).suggestions.map(({ name }) => name);
    expect(await faults(`${ATTACH}; SELECT nothing FROM lake.sales.orders`)).toEqual(["unknown-column"]);
    expect(
      await faults("FROM lake.sales.items; FROM trino_query('lake', 'DROP TABLE t'); SHOW TABLES FROM lake"),
    ).toEqual([]);
    expect(await faults(`ATTACH '${mock.url}/c' (TYPE trino); USE c.s; FROM t, c.s.u`)).toEqual([]);
    expect(await names("FROM lake.")).toEqual(["sales"]);
    expect(await names("FROM lake.sales.")).toEqual(["items", "orders"]);
    expect(await names("FROM ")).toContain("lake.sales.orders");
    expect(await names("FROM lake.sales.orders o WHERE o.")).toContain("price");
    expect(mock.requests).toEqual([]);
  });

  test("USE hides a local table, and nothing changes an attached one", async () => {
    await db.query("CREATE TABLE orders AS SELECT 5 AS id; USE lake.sales");
    expect(await rows("SELECT id FROM orders")).toEqual([["1"]]);
    for (const sql of [
      "DELETE FROM orders",
      "DROP TABLE orders",
      "INSERT INTO lake.sales.items SELECT 1",
      "CREATE TABLE lake.sales.t (x INT)",
    ])
      await expect(rows(sql), sql).rejects.toMatchObject({ code: "unsupported" });
    expect(await rows("USE memory; FROM orders")).toEqual([["5"]]);
    await db.query("DROP TABLE orders");
  });

  test.each([{ queriesOnly: true }, { lastStatementOnly: true }])(
    "%o keeps trino_query to queries",
    async (options) => {
      for (const sql of ["DELETE FROM t", "-- \u2028select\nDELETE FROM t"])
        await expect(db.query(`FROM trino_query('lake', '${sql}')`, options)).rejects.toThrow(
          /Only a query can be sent/,
        );
    },
  );

  test("READ_ONLY keeps trino_query to queries", async () => {
    await db.query(ATTACH.replace("trino)", "trino, READ_ONLY)"));
    await expect(rows("FROM trino_query('lake', 'EXPLAIN ANALYZE DELETE FROM t')")).rejects.toThrow(/READ_ONLY/);
    expect(await rows("FROM trino_query('lake', '/* a */ (SELECT 1)')")).toEqual([["1"]]);
  });

  test("a saved view outlives the attachment", async () => {
    const first = await open({ workspace: folder });
    await first.query(`${ATTACH}; CREATE VIEW v AS ${IDS}`);
    expect((await first.catalog()).find(({ name }) => name === "v").isOnCluster).toBe(true);
    await first.close();
    const second = await open({ workspace: folder });
    await expect(second.query("FROM v")).rejects.toMatchObject({ code: "unknown-table" });
    expect((await second.queryText(`${ATTACH}; FROM v`)).rows).toEqual([["1"]]);
    await second.close();
  });
});

test.each([
  `ATTACH '${mock.url}/c' (TYPE trino, USER 'me', PASSWORD 'hunter2')`,
  `ATTACH '${mock.url}/c' AS c (TYPE trino, TOKEN hunter2)`,
  `ATTACH '${mock.url}/c' (TYPE trino, PASWORD "hunter2")`,
  `ATTACH '${mock.url}/c' (TYPE trino, PASSWORD = 'hunter2')`,
  `ATTACH '${mock.url.replace("//", "//me:hunter2@")}/c' (TYPE trino)`,
])("a key is neither sent in the clear nor repeated (%#)", async (sql) => {
  const { message, hint } = await db.query(sql).then(
    () => expect.unreachable(),
    (error) => error,
  );
  expect([message, hint, withoutSecrets(sql)].join()).not.toContain("hunter2");
  expect(mock.requests).toEqual([]);
});
