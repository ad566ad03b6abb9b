import { readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { avroFile, record } from "./avro-writer.ts";
import { icebergSetup } from "./support.ts";
import { FIRST_ID } from "./writer.ts";

const { db, server, create, rows, failure } = await icebergSetup();
const FIELDS = { id: [1, "int"] };
const idsIn = async (scan) => (await rows(`SELECT id FROM ${scan} ORDER BY id`)).join();
const refusal = (code, message) => ({ code, message: expect.stringMatching(message) });

/** Its snapshots hold 1, then 1 to 3, and then 1 and 3. */
async function history(location?, codec = "deflate") {
  const table = Object.assign(create(FIELDS, location), { codec });
  const second = await table.data("SELECT unnest([2, 3]) AS id", "{id: 1}", { name: "a=b%2F #c" });
  table.commit([await table.data("SELECT 1 AS id", "{id: 1}")]).commit([second]);
  return table.commit([await table.positionDeletes([[second, "SELECT 0"]])]);
}

test.each(["null", "deflate", "snappy", "zstandard"])("manifests in %s blocks", async (codec) => {
  expect(await idsIn((await history(undefined, codec)).scan())).toBe("1,3");
});

test("snapshots are listed, and chosen by their exact id or by time", async () => {
  const table = await history();
  expect(
    await rows(`SELECT snapshot_id, timestamp_ms FROM iceberg_snapshots('${table.folder}') WHERE sequence_number = 2`),
  ).toEqual([[String(FIRST_ID + 1n), "2020-01-02 00:00:00"]]);
  expect(await idsIn(table.scan(`snapshot_from_id = ${FIRST_ID + 1n}`))).toBe("1,2,3");
  const times = {
    "'2020-01-02'": "1,2,3",
    "TIMESTAMP '2020-01-01 23:59:59.9999'": "1",
    "TIMESTAMPTZ '2020-01-02 23:00:00-02'": "1,3",
  };
  for (const [time, ids] of Object.entries(times))
    expect(await idsIn(table.scan(`snapshot_from_timestamp = ${time}`))).toBe(ids);
  for (const option of ["snapshot_from_id = 5", "snapshot_from_timestamp = DATE '2019-01-01'"])
    expect(await failure(`FROM ${table.scan(option)}`)).toMatchObject(
      refusal("invalid-input", /v3.metadata.json" has no snapshot/),
    );
  // After a rollback, the log and not the snapshots' own times say which was current.
  const log = [1, 2, 1].map((n, day) => ({
    "snapshot-id": `#${FIRST_ID + BigInt(n - 1)}`,
    "timestamp-ms": Date.UTC(2020, 0, day + 1),
  }));
  expect(await idsIn(table.publish({ "snapshot-log": log }).scan("snapshot_from_timestamp = '2021-01-01'"))).toBe("1");
});

test("the metadata file is the one asked for, the hint's, or else the highest-numbered", async () => {
  const table = await history();
  const path = (name) => join(table.folder, "metadata", name);
  table.write("metadata/00010-3f.gz.metadata.json", gzipSync(readFileSync(path("v2.metadata.json"))));
  expect(await idsIn(table.scan())).toBe("1,2,3");
  expect((await rows(`EXPLAIN FROM ${table.scan()}`)).join()).toContain(
    "00010-3f.gz.metadata.json, the highest-numbered",
  );
  table.write("metadata/version-hint.text", "1\n");
  renameSync(path("v3.metadata.json"), path("rev-3.json"));
  expect(await idsIn(table.scan())).toBe("1");
  expect(await idsIn(table.scan("version = '00010-3f', metadata_compression_codec = 'gzip'"))).toBe("1,2,3");
  expect(await idsIn(table.scan("version = '3', version_name_format = 'rev-%s%s.json'"))).toBe("1,3");
  expect(await idsIn(`iceberg_scan('file://${path("00010-3f.gz.metadata.json")}')`)).toBe("1,2,3");
  expect(await failure(`FROM ${table.scan("version = '7'")}`)).toMatchObject(refusal("file-not-found", /version 7/));
});

test("a table without snapshots, one of version 1 without a manifest list, and the extra columns", async () => {
  expect(await rows(`SELECT count(id) FROM ${create(FIELDS).publish().scan()}`)).toEqual([["0"]]);
  const table = await history();
  expect(
    await rows(
      `SELECT id, file_row_number, parse_filename(filename) FROM ${table.scan("filename = true, file_row_number = true")} WHERE id = 3`,
    ),
  ).toEqual([["3", "1", "a=b%2F #c.parquet"]]);
  const snapshots = [{ "snapshot-id": 1, "timestamp-ms": 0, manifests: [table.manifests[1].manifest_path] }];
  const unset = { schemas: undefined, "current-schema-id": undefined, "partition-specs": undefined };
  table.publish({ ...unset, "format-version": 1, schema: table.schemas[0], snapshots, "current-snapshot-id": 1 });
  expect(await idsIn(table.scan())).toBe("2,3");
});

test("a copied table is read in place when told to, and its original's server is not asked", async () => {
  const table = await history(`${server.url}/original`);
  expect(await failure(`FROM ${table.scan()}`)).toMatchObject(refusal("invalid-input", /allow_moved_paths = true/));
  expect(await idsIn(table.scan("allow_moved_paths = true"))).toBe("1,3");
  expect(server.log).toEqual([]);
});

test("in a bucket and over HTTP", async () => {
  const table = await history("s3a://lake/t");
  for (const [path, bytes] of table.contents()) server.put(`lake/t/${path}`, bytes);
  await rows(
    `CREATE SECRET (TYPE s3, KEY_ID 'k', SECRET 's', ENDPOINT '${server.host}', USE_SSL false, URL_STYLE 'path')`,
  );
  for (const _ of [1, 2]) expect(await idsIn("iceberg_scan('s3://lake/t')")).toBe("1,3");
  expect((await rows("EXPLAIN ANALYZE FROM iceberg_scan('s3://lake/t')")).join()).toMatch(
    /manifests 3 of 3, data files 2 of 2, delete files 1.*remote:/s,
  );
  const onWeb = `iceberg_scan('${server.url}/lake/t/', allow_moved_paths = true)`;
  expect(await failure(`FROM ${onWeb}`)).toMatchObject(refusal("file-not-found", /HTTP cannot list/));
  server.put("lake/t/metadata/version-hint.text", "3");
  expect(await idsIn(onWeb)).toBe("1,3");
});

test("a remote table cannot have local files read", async () => {
  const url = server.put("v.metadata.json", readFileSync(join((await history()).folder, "metadata/v3.metadata.json")));
  expect(await failure(`FROM iceberg_scan('${url}')`)).toMatchObject(refusal("invalid-file", /names the local file/));
});

test("a registered folder lists a table as a scan, and no pattern takes in its files", async () => {
  const contents = (await history("/elsewhere")).contents();
  const plain = contents.find(([path]) => path === "data/1.parquet")[1];
  const files = [
    ...contents.map(([path, bytes]) => [`wh/t/${path}`, bytes]),
    ["wh/a/1.parquet", plain],
    ["wh/b/1.parquet", plain],
  ];
  expect(await db.registerFolder("wh", new Map(files.map(([path, bytes]) => [path, new Blob([bytes])])))).toEqual([]);
  const entries = (await db.catalog()).filter(({ folder }) => folder === "wh");
  expect(entries.map(({ sql }) => sql).sort()).toEqual([
    "'wh/a/1.parquet'",
    "'wh/b/1.parquet'",
    "iceberg_scan('wh/t', allow_moved_paths = true)",
  ]);
  const entry = entries.find(({ format }) => format === "iceberg");
  expect(entry.columns).toEqual([{ name: "id", type: "INTEGER" }]);
  expect(await idsIn(entry.sql)).toBe("1,3");
});

test("a materialised view stands in until the table has a new snapshot", async () => {
  const table = await history();
  const sql = `SELECT sum(id) AS total FROM ${table.scan()}`;
  await rows(`CREATE MATERIALIZED VIEW totals AS ${sql}`);
  expect((await rows(`EXPLAIN ${sql}`)).join()).toContain("materialised view totals");
  table.commit([await table.data("SELECT 10 AS id", "{id: 1}")]);
  expect(await rows(sql)).toEqual([["14"]]);
  await rows("DROP MATERIALIZED VIEW totals");
});

test("what is not implemented is refused by name", async () => {
  const withFile = async (facts) => {
    const table = create(FIELDS);
    return table.commit([await table.data("SELECT 1 AS id", "{id: 1}", facts)]);
  };
  const cases = [
    [(await withFile({ file_format: "orc" })).scan(), /ORC/],
    [(await withFile({ key_metadata: "key" })).scan(), /encrypt/],
    [(await history(undefined, "xz")).scan(), /snap-3.avro.*codec xz/],
    [create(FIELDS).publish({ "format-version": 4 }).scan(), /Version 4/],
    [(await history()).scan("mode = 'x'"), /option mode/],
  ];
  for (const [scan, message] of cases)
    expect(await failure(`FROM ${scan}`)).toMatchObject(refusal("unsupported", message));
});

test.each(["v3.metadata.json", "snap-3.avro", "m2.avro"])("damage to %s is never an internal error", async (name) => {
  const table = await history(undefined, "null");
  const path = `metadata/${name}`;
  const whole = readFileSync(join(table.folder, path));
  for (const length of [0, 3, whole.length >> 1, whole.length - 1]) {
    table.write(path, whole.subarray(0, length));
    expect(await failure(`FROM ${table.scan()}`)).toMatchObject(refusal("invalid-file", `${name}" is damaged`));
  }
  for (let at = 0; at < whole.length; at += 7) {
    table.write(path, whole.with(at, whole[at] ^ (1 << (at % 8))));
    const { code, message } = await failure(`FROM ${table.scan()}`);
    expect(code, message).not.toBe("internal");
  }
});

test("an Avro file that is cut between two blocks does not pass for one with fewer files", async () => {
  for (const name of ["m2.avro", "snap-3.avro"]) {
    const table = await history();
    table.snapshots.at(-1).summary = { "total-data-files": "2" };
    const whole = readFileSync(join(table.publish().folder, "metadata", name));
    table.write(`metadata/${name}`, whole.subarray(0, whole.indexOf(whole.subarray(-16)) + 16));
    expect(await failure(`FROM ${table.scan()}`)).toMatchObject(refusal("invalid-file", `${name}" is damaged`));
  }
});

test("an Avro schema cannot make billions of values out of no bytes", async () => {
  let doubled = record("r0", {});
  for (let i = 1; i <= 40; i++) doubled = record(`r${i}`, { first: doubled, second: `r${i - 1}` });
  const table = await history();
  for (const claimed of [doubled, { type: "array", items: "null" }]) {
    table.write(
      "metadata/snap-3.avro",
      avroFile("long", [2 ** 40], "null", { "avro.schema": JSON.stringify(claimed) }),
    );
    expect(await failure(`FROM ${table.scan()}`)).toMatchObject(refusal("invalid-file", "more values than its bytes"));
  }
});
