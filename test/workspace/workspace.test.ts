import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { eraseWorkspace, exportWorkspace, readWorkspace } from "../../src/client/index.ts";
import { openFolder } from "../../src/io/folder.ts";
import { contentsOf, manifestOf, workspaces } from "./support.ts";

const { newFolder, openSaved } = workspaces();
const LARGE = "CREATE TABLE t AS SELECT i, md5(i::VARCHAR) AS s FROM range(20000) r(i)";
const filesOf = (folder, table) => manifestOf(folder).objects.find(({ name }) => name === table).files;

async function exported(folder, options) {
  const chunks = [];
  for await (const chunk of exportWorkspace(folder, options)) chunks.push(chunk);
  return Buffer.concat(chunks);
}

test("a change of a few rows writes only those, and any changes come back in order", async () => {
  const folder = newFolder();
  const [db, reader] = await Promise.all([openSaved(folder), openSaved(folder)]);
  await db.query(`${LARGE}; ALTER TABLE t ADD PRIMARY KEY (i)`);
  const [first] = filesOf(folder, "t");
  const expectSame = async (sql) => {
    const digest = "SELECT md5(string_agg(t::VARCHAR)), count(*) FROM t";
    expect(await reader.rows(digest), sql).toEqual(await db.rows(digest));
    expect(readdirSync(folder)).toHaveLength(filesOf(folder, "t").length + 1);
  };
  for (const sql of [
    "INSERT INTO t VALUES (9000000000, NULL)",
    "UPDATE t SET s = 'x' WHERE i = 500",
    "DELETE FROM t WHERE i IN (0, 499, 7000, 19999)",
    "UPDATE t SET i = -i WHERE i = 12",
    "UPDATE t SET s = 'many' WHERE i % 400 = 1",
    "INSERT INTO t VALUES (3, 'old'), (-3, 'new') ON CONFLICT DO UPDATE SET s = excluded.s",
    `MERGE INTO t USING (VALUES (4), (5), (-5)) v(k) ON i = k
     WHEN MATCHED AND k = 4 THEN DELETE WHEN MATCHED THEN UPDATE SET s = 'm' WHEN NOT MATCHED THEN INSERT VALUES (k, 'n')`,
    "BEGIN; DELETE FROM t WHERE i % 17 = 0; INSERT INTO t VALUES (17, 'back'); UPDATE t SET s = '' WHERE i < 40; COMMIT",
    "BEGIN; DELETE FROM t WHERE i = 100; ROLLBACK; DELETE FROM t WHERE i = 101",
    "ALTER TABLE t RENAME TO u; ALTER TABLE u RENAME s TO z; ALTER TABLE u RENAME TO t",
  ]) {
    await db.query(sql);
    await expectSame(sql);
    const [kept, ...others] = filesOf(folder, "t").sort((x, y) => y.rows - x.rows);
    expect(kept, sql).toEqual(first);
    expect(others.reduce((sum, { rows }) => sum + rows, 0)).toBeLessThan(200);
  }
  // The reader's rows are now in the order of the files, and not of the table.
  await reader.query(
    "UPDATE t SET z = 'theirs' WHERE i % 1000 = 2; DELETE FROM t WHERE i = 3; INSERT INTO t VALUES (-9, '')",
  );
  await expectSame();
  for (const sql of [
    "CHECKPOINT",
    "DELETE FROM t WHERE i % 3 = 0",
    "DELETE FROM t WHERE i > 2000",
    "ALTER TABLE t DROP z",
  ]) {
    await db.query(sql);
    await expectSame(sql);
    expect(filesOf(folder, "t").map(({ rows }) => [`${rows}`])).toEqual(await db.rows("SELECT count(*) FROM t"));
  }
  await db.query("TRUNCATE t");
  await expectSame();
});

test("many inserts leave few files", async () => {
  const folder = newFolder();
  const db = await openSaved(folder);
  await db.query(LARGE);
  for (let i = 0; i < 30; i++) await db.query("INSERT INTO t FROM t LIMIT 2500");
  expect(filesOf(folder, "t").length).toBeLessThan(7);
});

test("a table is loaded when a statement needs it, and a damaged one harms no other", async () => {
  const folder = newFolder();
  await (await openSaved(folder)).query(`${LARGE}; CREATE TABLE u AS SELECT 1 AS x; CREATE VIEW v AS FROM t`);
  const db = await openSaved(folder);
  const { memoryUsed } = await db.status();
  expect(await db.catalog()).toMatchObject([{ name: "t", rowCount: 20000 }, { name: "u" }, { columns: [{}, {}] }]);
  expect(await db.analyse("SELECT nope FROM v")).toMatchObject({ diagnostics: [{ code: "unknown-column" }] });
  expect((await db.status()).memoryUsed).toBe(memoryUsed);
  await db.query("BEGIN; DELETE FROM t; ROLLBACK");
  expect(await db.rows("SELECT count(*) FROM v")).toEqual([["20000"]]);

  rmSync(join(folder, filesOf(folder, "u")[0].file));
  await expect(db.query("INSERT INTO u VALUES (2)")).rejects.toThrow(/table "u" could not be loaded.*is missing/);
  await db.query("DROP TABLE u; DROP TABLE t");
  const { memoryUsed: used, memoryCached } = await db.status();
  expect([used, memoryCached]).toEqual([memoryUsed, 0]);
});

test("temporary objects, open transactions and keys are not saved, and a view outlasts its file", async () => {
  const folder = newFolder();
  const db = await openSaved(folder);
  const csv = new TextEncoder().encode("a\n7\n");
  await db.registerFile("a.csv", csv);
  await db.query(`CREATE VIEW v AS FROM 'a.csv'; CREATE TEMP TABLE hidden AS FROM v; CREATE SEQUENCE s;
    CREATE MACRO m() AS TABLE FROM read_csv('https://example.com/a.csv?X-Amz-Signature=hidden');
    SELECT nextval('s'); BEGIN; CREATE TABLE hidden2 AS FROM v; SET simd = false`);
  expect(JSON.stringify(contentsOf(folder))).not.toContain("hidden");
  await db.close();

  const later = await openSaved(folder);
  expect(await later.catalog()).toMatchObject([{ name: "v", error: expect.stringContaining("a.csv") }]);
  await later.registerFile("a.csv", csv);
  expect(await later.rows("SELECT a, nextval('s') FROM v")).toEqual([["7", "2"]]);
  expect((await later.status()).settings.simd).toBe(false);
  await later.query("RESET simd");
  expect(manifestOf(folder).settings).toEqual({});
});

test("a saved view asks nothing of its server until a query reads it, and keeps no key", async () => {
  let requests = 0;
  const server = createServer((_, response) => (requests++, response.end("a\n7\n")));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const folder = newFolder();
  const url = `http://127.0.0.1:${server.address().port}/a.csv?token=hidden`;
  const db = await openSaved(folder);
  await db.query(`CREATE SECRET (TYPE s3, KEY_ID 'hidden', SECRET 'hidden');
    CREATE VIEW v AS FROM '${url}'; CREATE VIEW w AS FROM read_csv(['${url}']) UNION FROM v`);
  expect(JSON.stringify(contentsOf(folder))).not.toContain("hidden");
  requests = 0;
  const later = await openSaved(folder);
  expect(await later.catalog()).toMatchObject([{ columns: [{ name: "a" }] }, { columns: [{ name: "a" }] }]);
  expect(requests).toBe(0);
  expect(await later.rows("FROM w")).toEqual([["7"]]);
});

test("a save that fails changes neither memory nor the folder, and orphans go at the next start", async () => {
  const folder = newFolder();
  const db = await openSaved(folder);
  await db.query("CREATE TABLE t (i INTEGER PRIMARY KEY); INSERT INTO t VALUES (1)");
  const before = contentsOf(folder);
  const obstacle = join(folder, "manifest.json.tmp");
  mkdirSync(obstacle);
  for (const sql of [
    "INSERT INTO t VALUES (2)",
    "DROP TABLE t",
    "SET simd = false",
    "BEGIN; UPDATE t SET i = 2; COMMIT",
  ])
    await expect(db.query(sql)).rejects.toMatchObject({ code: "io", message: expect.stringMatching(/not be saved/) });
  rmdirSync(obstacle);
  expect(contentsOf(folder)).toEqual(before);
  expect((await db.status()).settings.simd).toBe(true);
  expect(await db.rows("INSERT INTO t VALUES (2); FROM t")).toEqual([["1"], ["2"]]);

  const names = readdirSync(folder);
  const orphan = `${crypto.randomUUID()}.parquet`;
  for (const name of [orphan, `${orphan}.tmp`, "manifest.json.tmp", "mine.parquet"])
    writeFileSync(join(folder, name), "");
  await openSaved(folder);
  expect(readdirSync(folder).sort()).toEqual([...names, "mine.parquet"].sort());
});

test("a manifest that is damaged or newer is never overwritten, and can be exported or erased", async () => {
  const folder = newFolder();
  const db = await openSaved(folder);
  await db.query("CREATE TABLE t AS SELECT 1 AS x");
  const good = manifestOf(folder);
  const withTable = (changes) => JSON.stringify({ ...good, objects: [{ ...good.objects[0], ...changes }] });
  const write = (text) => writeFileSync(join(folder, "manifest.json"), text);

  write(JSON.stringify({ ...good, later: [1] }));
  await db.query("CREATE SCHEMA s");
  expect(manifestOf(folder).later).toEqual([1]);

  for (const [text, message] of [
    [JSON.stringify({ ...good, version: 2 }), /newer release/],
    [JSON.stringify(good).slice(0, 50), /not JSON/],
    [withTable({ files: [{ file: "../a.parquet", rows: 1, bytes: 1 }] }), /objects.0.files.0.file/],
    [withTable({ columns: [{ name: "x", type: { id: "LIST" } }] }), /columns.0.type/],
    [withTable({ parts: [[0, 0, 2]] }), /contradicts/],
    ["", /missing or empty/],
  ]) {
    write(text);
    const before = contentsOf(folder);
    await expect(db.query("DROP TABLE t")).rejects.toThrow(message);
    if (!text || text.includes('"version":2')) await expect(openSaved(folder)).rejects.toThrow(message);
    expect(await db.rows("FROM t")).toEqual([["1"]]);
    expect(contentsOf(folder)).toEqual(before);
  }
  expect((await exported(folder)).includes("PAR1")).toBe(true);
  await eraseWorkspace(folder);
  expect(readdirSync(folder)).toEqual(["manifest.json"]);
  expect(await db.catalog()).toEqual([]);
});

test("two databases share a workspace, and lose none of each other's changes", async () => {
  const folder = newFolder();
  const both = await Promise.all([openSaved(folder), openSaved(folder)]);
  const [one, two] = both;
  await one.query("CREATE SEQUENCE s; CREATE TABLE t (id INTEGER PRIMARY KEY DEFAULT nextval('s'), who INTEGER)");
  await Promise.all(both.map((db, who) => db.query(`INSERT INTO t (who) VALUES (${who});`.repeat(10))));
  for (const db of both)
    expect(await db.rows("SELECT count(*), max(id), sum(who) FROM t")).toEqual([["20", "20", "10"]]);

  await one.query("BEGIN; DELETE FROM t");
  await two.query("DELETE FROM t WHERE who = 0; SET TimeZone = 'Asia/Tokyo'");
  await expect(one.query("COMMIT")).rejects.toMatchObject({ code: "transaction" });
  expect(await one.rows("SELECT count(*) FROM t")).toEqual([["10"]]);
  expect((await one.status()).settings.TimeZone).toBe("Asia/Tokyo");

  const unlock = await (await openFolder(folder)).lock();
  const waiting = one.query("DROP TABLE t", { signal: AbortSignal.timeout(100) });
  await expect(waiting).rejects.toMatchObject({ code: "cancelled" });
  expect(await (await openSaved(folder)).rows("SELECT count(*) FROM t")).toEqual([["10"]]);
  unlock();
});

test("an engine that dies amid a change is replaced, with its files, statements and saved tables", async () => {
  const folder = newFolder();
  const crashes = [];
  const starting = once(process, "worker");
  const db = await openSaved(folder, { onCrash: (error) => crashes.push(error.message) });
  const [worker] = await starting;
  await db.registerFile("a.csv", new TextEncoder().encode("a\n7\n"));
  await db.query("CREATE TABLE t AS SELECT 1 AS x");
  await db.registerFolder("f", new Map([["f/b.csv", new Blob(["b\n8\n"])]]));
  const prepared = await db.prepare("FROM t, 'a.csv', 'f/*.csv'");
  const endless = "INSERT INTO t SELECT sum(i % 7) FROM range(1000000000000) r(i)";
  const onProgress = ({ rowsScanned }) => rowsScanned > 0 && worker.terminate();
  await expect(db.query(endless, { onProgress })).rejects.toThrow("The engine crashed");
  expect((await prepared.queryText()).rows).toEqual([["1", "7", "8"]]);
  expect(await db.rows("INSERT INTO t VALUES (2)")).toEqual([["1"]]);
  expect(crashes).toHaveLength(1);
});

describe("an exported workspace", () => {
  test("is a tar file that replaces another workspace whole, or not at all", async () => {
    const [source, target] = [newFolder(), newFolder()];
    const [from, to] = await Promise.all([openSaved(source), openSaved(target)]);
    await from.query(`${LARGE}; CREATE SEQUENCE s; SELECT nextval('s')`);
    await to.query("CREATE TABLE mine AS SELECT 1");
    const bytes = await exported(source, { notes: { a: 1 } });
    const listed = execFileSync("tar", ["-t"], { input: bytes, encoding: "utf8" }).trim().split("\n");
    expect(listed).toEqual(["manifest.json", filesOf(source, "t")[0].file, "notes.json", "checksums.json"]);

    const before = contentsOf(target);
    const restore = async (file, options) => (await readWorkspace(new Blob([file]))).restore(target, options);
    const flipped = (at) => bytes.map((byte, i) => (i === at ? byte ^ 1 : byte));
    await expect(restore(readFileSync("package.json"))).rejects.toThrow("not a workspace");
    await expect(restore(bytes.subarray(0, 50_000))).rejects.toThrow("cut short");
    await expect(restore(flipped(600))).rejects.toThrow("not as it was exported");
    await expect(restore(flipped(50_000))).rejects.toThrow("not as it was exported");
    await expect(restore(bytes, { signal: AbortSignal.abort() })).rejects.toMatchObject({ code: "cancelled" });
    expect(contentsOf(target)).toEqual(before);

    const archive = await readWorkspace(new Blob([bytes]));
    expect(archive).toMatchObject({ notes: { a: 1 }, objects: [{ name: "t" }, { name: "s" }] });
    await archive.restore(target);
    expect(await to.rows("SHOW TABLES")).toEqual([["t"]]);
    expect(await to.rows("SELECT nextval('s'), count(DISTINCT s) FROM t")).toEqual([["2", "20000"]]);
    expect(readdirSync(target)).toHaveLength(2);
  });
});
