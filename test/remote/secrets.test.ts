import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeEach, describe, expect, test } from "vitest";
import { locate } from "../../src/session/remote/locate.ts";
import { secretOf } from "../../src/session/remote/secret.ts";
import { Secrets } from "../../src/session/remote/secrets.ts";
import { startObjectServer } from "./object-server.ts";
import { remoteSetup } from "./support.ts";

// No request may use these.
Object.assign(process.env, { AWS_ACCESS_KEY_ID: "ambient", AWS_SECRET_ACCESS_KEY: "ambient" });

const { db, server, cache, written, rows, failure } = await remoteSetup();
const elsewhere = await startObjectServer();
afterAll(() => elsewhere.close());

const ENDPOINT = `TYPE s3, ENDPOINT '${server.host}', USE_SSL false`;
const KEY = "KEY_ID 'HUSHID', SECRET 'HUSH/KEY', SESSION_TOKEN 'HUSHTOKEN'";
const keysSent = ({ log }) => log.map(({ headers }) => /HUSH|ambient/.test(JSON.stringify(headers)));

beforeEach(async () => {
  elsewhere.reset();
  for (const [name] of await rows("FROM duckdb_secrets()")) await rows(`DROP SECRET ${name}`);
});

describe("S3", () => {
  test("patterns are listed page by page, and partitions that are ruled out are not fetched", async () => {
    const names = ["a b", "c+d", "e&<f>", "é%20", "g'(1)"];
    for (const year of [1, 2, 3])
      for (const name of names)
        server.put(`lake/t/year=${year}/${name}.parquet`, await written("p.parquet", `SELECT ${10 * year} AS x`));
    server.put("lake/t/year=1/_SUCCESS", "");
    server.pageSize = 4;
    await rows(`CREATE SECRET (${ENDPOINT}, ${KEY}, REGION 'eu-west-3')`);
    expect(
      await rows("SELECT year, sum(x) FROM 's3://lake/t/*/*.parquet' WHERE year < 3 GROUP BY 1 ORDER BY 1"),
    ).toEqual([
      ["1", "50"],
      ["2", "100"],
    ]);
    expect(server.log.filter(({ query }) => query.has("list-type"))).toHaveLength(4);
    expect(server.log.filter(({ path }) => path.includes("year="))).toHaveLength(10);
    for (const { headers } of server.log) {
      expect(headers.authorization).toMatch(/^AWS4-HMAC-SHA256 Credential=HUSHID\/\d{8}\/eu-west-3\/s3\//);
      expect(headers["x-amz-security-token"]).toBe("HUSHTOKEN");
    }
    expect((await rows("FROM glob('s3://lake/t/year=2/*')")).flat()).toEqual(
      names.toSorted().map((name) => `s3://lake/t/year=2/${name}.parquet`),
    );
    expect(await rows("SELECT sum(x) FROM read_parquet('s3://lake/t/')")).toEqual([["300"]]);
    expect(await rows("SELECT num_rows FROM parquet_file_metadata('s3a://lake/t/year=1/a b.parquet')")).toEqual([
      ["1"],
    ]);
    expect(await failure("FROM 's3://lake/t/*.parquet'")).toMatchObject({ code: "file-not-found" });
  });

  test.each([[["ETag"]], [[]]])(
    "an object that changes after it is listed is an error, with %j visible",
    async (validators) => {
      const path = `lake/late${validators}.csv`;
      server.put(path, "x\n1\n");
      server.reset({ validators, fault: ({ number }) => number === 1 && void server.put(path, "x\n2\n") });
      await rows(`CREATE SECRET (${ENDPOINT})`);
      expect((await failure(`FROM 's3://${path}*'`)).message).toMatch(/changed while/);
      expect(await rows(`FROM read_csv('s3://${path}*')`)).toEqual([["2"]]);
      expect(keysSent(server)).not.toContain(true);
    },
  );

  test("the longest scope chooses the endpoint and the key", async () => {
    server.put("lake/own/a.csv", "x\n1\n");
    elsewhere.put("lake-two/own/a.csv", "x\n2\n");
    await rows(`CREATE SECRET own (${ENDPOINT}, ${KEY}, SCOPE 's3://lake')`);
    await rows(`CREATE SECRET rest (TYPE s3, ENDPOINT '${elsewhere.url}')`);
    expect(await rows("FROM read_csv(['s3://lake/own/a.csv', 's3://lake-two/own/a.csv'])")).toEqual([["1"], ["2"]]);
    expect([keysSent(server), keysSent(elsewhere)]).toEqual([[true], [false]]);
    expect(await rows("SELECT name FROM which_secret('s3://lake/x', 's3')")).toEqual([["own"]]);
    for (const url of ["s3://lake/../lake-two/own/a.csv", "s3://lake#/a.csv", "s3://lake"])
      expect(await failure(`FROM '${url}'`)).toMatchObject({ code: "invalid-input" });
  });

  test.each([
    [undefined, "s3://b/k k", "https://b.s3.amazonaws.com/k%20k"],
    [{ type: "s3", region: "eu-west-1" }, "s3://b.c/k", "https://s3.eu-west-1.amazonaws.com/b.c/k"],
    [{ type: "s3", endpoint: "s3.example", use_ssl: false }, "s3://b/k", "http://b.s3.example/k"],
    [{ type: "s3", endpoint: "s3.example/base", url_style: "path" }, "s3://b/k", "https://s3.example/base/b/k"],
    [{ type: "r2", account_id: "id" }, "r2://b/k", "https://id.r2.cloudflarestorage.com/b/k"],
    [{ type: "gcs" }, "gs://b/k", "https://storage.googleapis.com/b/k"],
  ])("under %j, %s is at %s", (options, url, expected) => {
    const secrets = Object.assign(new Secrets(), {
      all: () => (options ? [secretOf("s", new Map(Object.entries(options)))] : []),
    });
    expect(locate(url, secrets)).toMatchObject({ url: expected, key: undefined });
  });
});

describe("a key goes only where it was given for", () => {
  test.each([
    ["S3", `CREATE SECRET (${ENDPOINT}, ${KEY})`, "s3://own/a.csv"],
    [
      "a token",
      `CREATE SECRET (TYPE http, BEARER_TOKEN 'HUSH', SCOPE '${server.url}/own/')`,
      `${server.url}/own/a.csv`,
    ],
    [
      "headers",
      `CREATE SECRET (TYPE http, EXTRA_HTTP_HEADERS MAP {'X-Key': 'HUSH'}, SCOPE '${server.url}/own/')`,
      `${server.url}/own/a.csv`,
    ],
  ])("%s follows no redirect out of its scope", async (_, create, url) => {
    const onward = { "own/a.csv": `${server.url}/other/a.csv`, "other/a.csv": elsewhere.put("a.csv", "x\n7\n") };
    server.fault = ({ path }) => ({ redirect: onward[path] });
    await rows(create);
    expect(await rows(`FROM '${url}'`, { disk_cache_limit: 0 })).toEqual([["7"]]);
    expect([keysSent(server), keysSent(elsewhere)]).toEqual([[true, false], [false]]);
  });

  test("an S3 key is not sent with an HTTP URL, nor a dropped one at all", async () => {
    await rows(
      `CREATE SECRET (${ENDPOINT}, ${KEY}); CREATE SECRET h (TYPE http, BEARER_TOKEN 'HUSH', SCOPE '${server.url}'); DROP SECRET h`,
    );
    await rows(`FROM '${server.put("plain.csv", "x\n1\n")}'`);
    expect(keysSent(server)).toEqual([false]);
  });

  test("two logins to one URL are two objects", async () => {
    server.put("logins.csv", "x\n1\n");
    const urls = ["one:a", "two:b"].map((login) => `'http://${login}@${server.host}/logins.csv'`);
    await rows(urls.map((url) => `FROM ${url}`).join(" UNION ALL "));
    expect(new Set(server.log.map(({ headers }) => headers.authorization)).size).toBe(2);
  });

  test("a user and a password in a URL are sent as Basic authentication", async () => {
    await rows(`FROM '${server.put("basic.csv", "x\n1\n").replace("//", "//me:p%40ss@")}'`);
    expect(server.log[0].headers.authorization).toBe(`Basic ${btoa("me:p@ss")}`);
  });
});

describe("no key is shown or stored", () => {
  const signed = (url) => `${url.replace("//", "//me:HUSH@")}?X-Amz-Credential=HUSH%2F1&X-Amz-Signature=HUSH`;

  test("in reports, names, listings or the cache", async () => {
    const url = signed(server.put("signed", await written("s.parquet", "SELECT 1 AS x")));
    const sql = `SELECT x, filename FROM '${url}' UNION ALL SELECT x, '' FROM read_parquet(['${url}'])`;
    await rows(`CREATE SECRET s (${ENDPOINT}, ${KEY})`);
    const shown = [
      await db.explain(sql, { analyze: true }),
      await rows(sql),
      await rows(`EXPLAIN ${sql}`),
      await rows("FROM duckdb_secrets()"),
    ];
    expect(server.log[0].query.get("X-Amz-Signature")).toBe("HUSH");
    expect(JSON.stringify(shown)).not.toContain("HUSH");
    expect(shown[3][0][6]).toContain(`endpoint=${server.host};key_id=redacted`);
    for (const name of readdirSync(cache))
      expect(name + readFileSync(join(cache, name), "latin1")).not.toMatch(/HUSH|127\.0/);
  });

  test("URLs that differ only in a key are different files", async () => {
    server.fault = ({ query }) => void server.put("keyed.csv", `x\n${query.get("key")}\n`);
    const url = `${server.url}/keyed.csv?key=`;
    expect(await rows(`FROM read_csv(['${url}1', '${url}2'])`)).toEqual([["1"], ["2"]]);
  });

  test.each([
    [`FROM '${signed(`${server.url}/missing`)}'`, "file-not-found"],
    [`FROM '${server.url.replace("//", "//me:HUSH/HUSH@")}/a.csv'`, "invalid-input"],
    ["FROM 's3://HUSH:HUSH/HUSH@lake/a.csv'", "invalid-input"],
    [`FROM iceberg_scan('${server.url.replace("//", "//me:HUSH#HUSH@")}/t')`, "invalid-input"],
    [`FROM t t '${signed(server.url)}'`, "syntax"],
    ["CREATE SECRET (TYPE s3, KEY_ID 'HUSH', SECRET 'HUSH', ENDPOINT '')", "invalid-input"],
    ["CREATE SECRET (TYPE s3, KEY_ID 'HUSH' SECRET 'HUSH')", "syntax"],
    ["CREATE SECRET (TYPE s3, KEY_ID 'a') 'HUSH'", "syntax"],
    ["CREATE SECRET (TYPE s3, KEY_ID 'a', SECRET HUSH/HUSH)", "invalid-input"],
    ["CREATE SECRET (TYPE s3, HUSH 'a')", "invalid-input"],
    ["CREATE SECRET (TYPE s3, KEY_ID 'HUSH')", "invalid-input"],
    ["CREATE SECRET (TYPE s3, KEY_ID 'a', SECRET 'HUSH\nHUSH')", "invalid-input"],
    ["CREATE SECRET (TYPE s3, ENDPOINT 'me:HUSH@host')", "invalid-input"],
    ["CREATE SECRET (TYPE http, BEARER_TOKEN 'HUSH')", "invalid-input"],
    ["CREATE SECRET (TYPE s3, PROVIDER credential_chain)", "unsupported"],
    [`CREATE PERSISTENT SECRET (TYPE s3, ${KEY})`, "unsupported"],
    ["SET s3_secret_access_key = 'HUSH'", "unsupported"],
  ])("in the error of %s", async (sql, code) => {
    const error = await failure(sql);
    expect(error.code).toBe(code);
    expect(`${error.message} ${error.hint}`).not.toMatch(/hush/i);
  });
});

test("secrets are replaced and dropped by name, take parameters, and are not made by checking text", async () => {
  await db.query("CREATE SECRET a (TYPE s3, KEY_ID ?, SECRET ?, REGION 'one')", { params: ["id", "key"] });
  expect(await failure("CREATE SECRET A (TYPE s3)")).toMatchObject({ code: "already-exists" });
  await rows("CREATE SECRET IF NOT EXISTS a (TYPE gcs); DROP SECRET IF EXISTS b");
  expect((await db.analyse("CREATE SECRET b (TYPE s3); DROP SECRET a")).diagnostics).toEqual([]);
  expect(await rows("SELECT name, type, scope FROM duckdb_secrets()")).toEqual([
    ["a", "s3", "['s3://', 's3a://', 's3n://']"],
  ]);
  expect(await rows("CREATE OR REPLACE SECRET a (TYPE gcs); SELECT type FROM duckdb_secrets()")).toEqual([["gcs"]]);
  expect(await failure("DROP SECRET b")).toMatchObject({ code: "invalid-query" });
});
