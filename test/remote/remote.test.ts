import { readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { open } from "../../src/client/index.ts";
import { startTrinoMock } from "../trino/mock.ts";
import { remoteSetup, trafficOf } from "./support.ts";

const { db, oracle, server, folder, cache, written, rows, failure } = await remoteSetup();

const ROWS = 400_000;
const table = (count = ROWS) =>
  `SELECT i AS id, hash(i) AS a, hash(i + 1) AS b, hash(i + 2) AS c, 'n' || i % 97 AS name FROM range(${count}) t(i)`;
const parquet = await written("t.parquet", table(), "(ROW_GROUP_SIZE 4096)");
const summary = (from) => `SELECT count(*), sum(id), max(a), min(c), count(DISTINCT name) FROM ${from}`;
const { rows: expected } = await oracle.queryText(summary(`(${table()})`));
const UNCACHED = { column_cache: false, disk_cache_limit: 0 };

let copies = 0;
/** An object that no cache knows. */
const fresh = (bytes = parquet, extension = "parquet") => server.put(`${++copies}.${extension}`, bytes);

async function inNewDatabase(work) {
  const other = await open({ threads: 1 });
  try {
    return await work(other);
  } finally {
    await other.close();
  }
}

describe("reading", () => {
  test.each(["csv", "csv.gz", "json", "arrow", "arrows"])("%s, by a URL with a query", async (extension) => {
    const [path, small] = [join(folder, `t.${extension}`), table(60_000).replaceAll(/hash\((.*?)\)/g, "($1) * 7919")];
    await db.query(`COPY (${small}) TO '${path}'`);
    const url = fresh(readFileSync(path), extension);
    expect(await rows(summary(`'${url}?from=a=1/b.x'`))).toEqual((await oracle.queryText(summary(`(${small})`))).rows);
  });

  test("ranges are joined, and no byte is fetched twice, even by two scans at once", async () => {
    const sql = summary(`'${fresh()}'`).replace("max(a)", "max(a) + 0 * max(b)");
    expect(await Promise.all([rows(sql, UNCACHED), rows(sql, UNCACHED)])).toEqual([expected, expected]);
    expect(server.bytesSent()).toBeLessThan(parquet.length + 2 ** 16);
    expect(server.log.length).toBeLessThan(20);
  });

  test("a scan has requests in flight for morsels that no worker has reached", async () => {
    const url = fresh();
    await rows(`DESCRIBE FROM '${url}'`);
    server.reset({ fault: ({ method }) => method === "GET" && "silence" });
    const controller = new AbortController();
    const running = db.query(summary(`'${url}'`), { signal: controller.signal, settings: { threads: 1 } });
    await vi.waitUntil(() => server.inFlight >= 3, 60_000);
    controller.abort();
    await expect(running).rejects.toMatchObject({ code: "cancelled" });
    await vi.waitUntil(() => server.inFlight === 0, 60_000);
  });

  test("one column of an Arrow file is fetched without the others", async () => {
    const path = join(folder, "wide.arrow");
    await db.query(
      `COPY (SELECT i::TINYINT AS x, repeat('y', 40) AS y FROM range(100) t(i), range(10000)) TO '${path}'`,
    );
    expect(await rows(`SELECT max(x) FROM '${fresh(readFileSync(path), "arrow")}'`)).toEqual([["99"]]);
    expect(server.bytesSent()).toBeLessThan(statSync(path).size / 4);
  });

  test("a LIMIT fetches little", async () => {
    expect(await rows(`SELECT id, a > 0 FROM '${fresh()}' LIMIT 1 OFFSET 1`, { threads: 1 })).toEqual([["1", "true"]]);
    expect(server.bytesSent()).toBeLessThan(parquet.length / 4);
  });

  test("a registered URL is read by ranges, under its name and in patterns", async () => {
    await db.registerFile("given.parquet", new URL(fresh()));
    onTestFinished(() => db.unregisterFile("given.parquet"));
    expect(await db.catalog()).toMatchObject([{ name: "given.parquet", rowCount: ROWS }]);
    expect(await rows("SELECT count(*) FROM 'giv*.parquet' WHERE id < 9")).toEqual([["9"]]);
    expect(server.bytesSent()).toBeLessThan(parquet.length / 20);
    expect(Buffer.from(await (await db.fileBlob("given.parquet")).arrayBuffer()).equals(parquet)).toBe(true);
    await expect(db.registerFile("x", new URL(`${server.url}/none`))).rejects.toMatchObject({ code: "file-not-found" });
  });

  test("text that is only checked or completed fetches nothing, and knows the columns once it has run", async () => {
    const sql = `SELECT nothing FROM '${fresh()}'`;
    expect(
      (await db.analyse(`${sql}; FROM glob('s3://b/*'); FROM parquet_schema('${server.url}/a')`)).diagnostics,
    ).toEqual([]);
    await db.complete(sql, 8);
    expect(server.log).toEqual([]);
    expect(await failure(sql)).toMatchObject({ code: "unknown-column" });
    server.reset();
    expect((await db.analyse(sql)).diagnostics).toMatchObject([{ code: "unknown-column" }]);
    expect(server.log).toEqual([]);
  });

  test.each([
    [{ answersHead: false }, undefined],
    [{ maxRangeBytes: 300_000 }, undefined],
    [{ validators: ["Last-Modified"] }, undefined],
    [{ honoursRange: false }, "the server ignores Range"],
    [{ validators: [] }, "the server gives no ETag or Last-Modified"],
  ])("from a server with %j", async (quirks, wholeBecause) => {
    server.reset(quirks);
    const sql = summary(`'${fresh()}'`);
    expect((await trafficOf(db, sql)).wholeBecause).toBe(wholeBecause);
    expect(await rows(sql, { column_cache: false })).toEqual(expected);
  });

  test("a type that changes late in an object without a version is learnt from one download", async () => {
    server.validators = [];
    const content = `x\n${"1\n".repeat(1_500_000)}0.5\n`;
    expect(await rows(`SELECT sum(x) FROM '${fresh(content, "csv")}'`)).toEqual([["1500000.5"]]);
    expect(server.log).toHaveLength(2);
  });

  test("objects that are stored with a Content-Encoding", async () => {
    server.encoding = "gzip";
    server.put("packed/a.csv.gz", gzipSync("x\n1\n2\n"));
    await rows(`CREATE SECRET (TYPE s3, ENDPOINT '${server.url}')`);
    expect(await rows("SELECT sum(x) FROM 's3://packed/*.gz'")).toEqual([["3"]]);
  });

  test("a view of a URL is listed without a request", async () => {
    await rows(`CREATE VIEW far AS FROM '${fresh("x\n1\n", "csv")}'`);
    onTestFinished(() => rows("DROP VIEW far"));
    await db.unregisterFile("any");
    server.reset();
    expect(await db.catalog()).toMatchObject([{ name: "far", columns: [{ name: "x" }] }]);
    expect(server.log).toEqual([]);
    expect(await rows(`CREATE TABLE t (x INT); COPY t FROM '${fresh("x\n2\n", "csv")}'; FROM t, far`)).toEqual([
      ["2", "1"],
    ]);
  });

  test("an empty object, and one that is missing", async () => {
    expect(await failure(`FROM '${fresh("")}'`)).toMatchObject({ code: "invalid-file" });
    expect(await failure(`FROM '${server.url}/*.csv'`)).toMatchObject({
      code: "file-not-found",
      hint: expect.stringMatching(/list/),
    });
  });
});

describe("faults", () => {
  const IMPATIENT = { ...UNCACHED, http_timeout: 1 };
  const FAULTS = [
    [503, "503"],
    [429, "429"],
    [500, "500"],
    ["drop", "no answer"],
    ["cut", "broke off"],
    ["short", "cut short"],
    ["stall", "nothing for 1 s"],
  ];

  test.each(FAULTS)("%s now and then is retried", async (fault) => {
    server.fault = ({ number }) => (fault === "stall" ? [3] : [0, 2, 5]).includes(number) && fault;
    expect(await rows(summary(`'${fresh()}'`), { ...IMPATIENT, http_retries: 12 })).toEqual(expected);
  });

  test.each([...FAULTS, ["silence", "nothing for 1 s"], [403, "403"]])(
    "%s that lasts is an error",
    async (fault, cause) => {
      const url = fresh();
      server.fault = ({ number }) => number > 2 && fault;
      const { code, message } = await failure(summary(`'${url}'`), {
        ...IMPATIENT,
        http_retries: 1,
        http_timeout: cause.includes("1 s") ? 1 : 60,
      });
      expect([code, message]).toEqual(["io", expect.stringMatching(`^"${url}" could not be fetched: .*${cause}`)]);
      expect(server.log.length).toBeLessThan(60);
    },
  );

  test("a server that takes two requests at a time is asked for fewer", async () => {
    const urls = Array.from({ length: 40 }, (_, i) => `'${fresh(`x\n${i}\n`, "csv")}'`);
    server.reset({ maxInFlight: 2, delayMs: 5 });
    expect(await rows(`SELECT sum(x) FROM read_csv([${urls}])`)).toEqual([["780"]]);
    expect(server.log.length).toBeLessThan(100);
  });

  const digits = (digit) => `x\n${`${digit}\n`.repeat(3_000_000)}`;
  test.each([
    [["ETag"], true],
    [["Last-Modified"], true],
    [["ETag"], false],
  ])("a change amid a query is an error, by %j, with ranges: %s", async (validators, honoursRange) => {
    const url = fresh(digits(1), "csv");
    const change = ({ path, number }) => {
      if (number !== 2) return;
      server.put(path, digits(2), new Date("2021-01-01"));
      server.honoursRange = honoursRange;
    };
    server.reset({ validators, fault: change });
    expect((await failure(`SELECT sum(x) FROM '${url}'`)).message).toBe(
      `"${url}" changed while the query was reading it.`,
    );
    expect(await rows(`SELECT sum(x) FROM '${url}'`)).toEqual([["6000000"]]);
  });

  test("a time that is too recent to tell versions apart is not relied on", async () => {
    const modified = new Date(Date.now() + 3_600_000);
    const url = server.put("recent.csv", digits(1), modified);
    server.reset({
      validators: ["Last-Modified"],
      fault: ({ number }) => number === 1 && void server.put("recent.csv", digits(2), modified),
    });
    expect(await rows(`SELECT min(x), max(x) FROM '${url}'`)).toEqual([["2", "2"]]);
  });
});

describe("the disk cache", () => {
  const cacheBytes = () => readdirSync(cache).reduce((sum, name) => sum + statSync(join(cache, name)).size, 0);

  test("a narrow range of keys fetches under 3%, and nothing after a restart", async () => {
    const sql = `SELECT count(*), max(a), max(c) FROM '${fresh()}' WHERE id BETWEEN 200000 AND 200100`;
    const first = await trafficOf(db, sql);
    expect(first).toMatchObject({ requests: server.log.length, bytesFetched: server.bytesSent() });
    expect(first.bytesFetched).toBeLessThan(0.03 * parquet.length);
    server.reset();
    const second = await inNewDatabase((other) => trafficOf(other, sql));
    expect(server.log.map(({ method }) => method)).toEqual(["HEAD"]);
    expect(second).toMatchObject({ requests: 1, bytesFetched: 0 });
    expect(second.cacheHits).toBeGreaterThan(1);
    expect((await rows(`EXPLAIN ANALYZE ${sql}`))[0][1]).toMatch(/remote: 1 request, 0 bytes fetched, \d+ cache hit/);
  });

  test.each([[["ETag"]], [["Last-Modified"]], [[]]])("a changed object is read anew, by %j", async (validators) => {
    server.reset({ validators });
    for (const value of [1, 2]) {
      const bytes = await written("v.parquet", `SELECT ${value} AS x`);
      const url = server.put(`v${validators}.parquet`, bytes, new Date(2020, value));
      expect(await rows(`FROM '${url}'`)).toEqual([[String(value)]]);
    }
  });

  describe.each([true, false])("a repeat that starts before the server has answered, column_cache = %s", (isOn) => {
    const settings = { column_cache: isOn };
    const pair = (x, name = "x") => written("pair.parquet", `SELECT ${x} AS ${name}, ${x} AS y`);

    test("asks for the versions of all its tables at once", async () => {
      const [first, second] = [fresh(await pair(1)), fresh(await pair(2))];
      const sql = `SELECT a.x + b.x FROM '${first}' a, '${second}' b`;
      await rows(sql, settings);
      server.reset({ fault: () => "silence" });
      const cancel = new AbortController();
      const outcome = db.queryText(sql, { settings, signal: cancel.signal }).catch(({ code }) => code);
      await vi.waitFor(() => expect(server.log.map(({ method }) => method)).toEqual(["HEAD", "HEAD"]), 5000);
      cancel.abort();
      expect(await outcome).toBe("cancelled");
    });

    /** A cached object has changed, and its server is slow to say so. */
    async function outdated() {
      const name = `outdated-${++copies}.parquet`;
      const url = server.put(name, await pair(1));
      await rows(`FROM '${url}'`, settings);
      server.put(name, await pair(2));
      server.reset({ delayMs: 100 });
      return `'${url}'`;
    }

    test.each(["nextval('s')", "n"])("takes a number from a sequence once: SELECT %s", async (number) => {
      await db.query("CREATE OR REPLACE SEQUENCE s");
      const first = number === "n" ? "(SELECT nextval('s') AS n), " : "";
      expect(await rows(`SELECT ${number}, x FROM ${first}${await outdated()}`, settings)).toEqual([["1", "2"]]);
    });

    test("sends a change to Trino once", async () => {
      const mock = await startTrinoMock();
      onTestFinished(async () => (await db.query("DETACH lake"), mock.close()));
      await db.query(`ATTACH '${mock.url}/hive' AS lake (TYPE trino)`);
      const sql = `SELECT x FROM ${await outdated()}, trino_query('lake', 'DELETE FROM t')`;
      expect(await rows(sql, settings)).toEqual([["2"]]);
      expect(mock.requests.filter((request) => request.sql === "DELETE FROM t")).toHaveLength(1);
    });

    test("gives no rows or error of a version that has gone", async () => {
      const url = server.put(`gone-${isOn}.parquet`, await pair(1));
      const replace = async (...args) => server.put(`gone-${isOn}.parquet`, await pair(...args));
      expect(await rows(`FROM '${url}'`, settings)).toEqual([["1", "1"]]);
      await replace(2);
      const kept = await db.execute(`SELECT x + y AS z FROM '${url}'`, { settings });
      expect((await kept.slice(0, 1)).toArray().map(({ z }) => z)).toEqual([4]);
      await kept.release();
      await replace(3, "renamed");
      expect(await rows(`SELECT renamed FROM '${url}'`, settings)).toEqual([["3"]]);
      server.reset({ fault: () => 403 });
      expect((await failure(`FROM '${url}'`, settings)).message).toContain("403");
    });
  });

  test("a server that refuses HEAD is asked for one byte", async () => {
    const sql = `SELECT max(id) FROM '${fresh()}'`;
    await rows(sql);
    server.reset({ answersHead: false });
    expect(await rows(sql, { column_cache: false })).toEqual([[String(ROWS - 1)]]);
    expect(server.bytesSent()).toBe(1);
  });

  test("an object that came whole is kept too", async () => {
    server.honoursRange = false;
    const url = fresh();
    await rows(`SELECT count(*) FROM '${url}'`);
    expect(await rows(summary(`'${url}'`))).toEqual(expected);
    expect(server.bytesSent()).toBe(parquet.length);
  });

  test.each([
    [
      "a flipped bit",
      (path, bytes) =>
        writeFileSync(
          path,
          bytes.map((byte, i) => (i % 100_000 === 99_999 ? byte ^ 1 : byte)),
        ),
    ],
    ["a torn end", (path, bytes) => truncateSync(path, bytes.length >> 1)],
    ["other bytes", (path) => writeFileSync(path, parquet)],
  ])("%s in a cached file is only a miss", async (_, spoil) => {
    await rows("CALL clear_disk_cache()");
    const sql = summary(`'${fresh()}'`);
    await rows(sql);
    const [name, ...others] = readdirSync(cache);
    expect(others).toEqual([]);
    spoil(join(cache, name), readFileSync(join(cache, name)));
    for (let run = 0; run < 3; run++) expect(await rows(sql, { column_cache: false })).toEqual(expected);
    expect((await trafficOf(db, sql, { column_cache: false })).bytesFetched).toBe(0);
  });

  test("it keeps within its limit, and the latest object stays", async () => {
    const settings = { column_cache: false, disk_cache_limit: Math.round(2.5 * parquet.length) };
    const queries = Array.from({ length: 4 }, () => summary(`'${fresh()}'`));
    for (const sql of queries) await rows(sql, settings);
    expect(cacheBytes()).toBeLessThanOrEqual(settings.disk_cache_limit);
    expect((await trafficOf(db, queries[3], settings)).bytesFetched).toBe(0);
    expect((await trafficOf(db, queries[0], settings)).bytesFetched).toBeGreaterThan(0);
    expect(await rows(summary(`'${fresh()}'`), { disk_cache_limit: "1MB" })).toEqual(expected);
    expect(cacheBytes()).toBeLessThanOrEqual(1e6);
  });

  test("two databases can fill it at once, and one that cannot write it reads on", async () => {
    const sql = summary(`'${fresh()}'`);
    const run = () => inNewDatabase(async (other) => (await other.queryText(sql)).rows);
    expect(await Promise.all([run(), run()])).toEqual([expected, expected]);
    vi.stubEnv("XDG_CACHE_HOME", join(folder, "t.parquet"));
    onTestFinished(() => vi.unstubAllEnvs());
    expect(await run()).toEqual(expected);
  });
});
