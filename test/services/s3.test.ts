import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { remoteSetup, trafficOf } from "../remote/support.ts";
import { createBucket, createSecret } from "./s3.ts";
import { service } from "./service.ts";

const { db, oracle, folder, written, rows, failure } = await remoteSetup();
const bucket = await createBucket("node");

beforeEach(() => rows(createSecret()));

test.each(["parquet", "csv", "json"])("partitions of %s read as DuckDB reads them from disk", async (format) => {
  const local = join(folder, format);
  await oracle.run(
    `COPY (SELECT i, 'n' || i % 89 AS name, i % 5 AS part FROM range(300000) t(i)) TO '${local}' (FORMAT ${format}, PARTITION_BY part)`,
  );
  for (const path of readdirSync(local, { recursive: true }).filter((each) => each.endsWith(format)))
    await bucket.put(`${format}/${path}`, readFileSync(join(local, path)));
  const sql = (root) =>
    `SELECT part, sum(i), max(name) FROM '${root}/*/*.${format}' WHERE part <> 2 GROUP BY 1 ORDER BY 1`;
  expect(await rows(sql(`s3://node/${format}`))).toEqual((await oracle.queryText(sql(local))).rows);
});

test("keys with awkward characters are signed, listed and read", async () => {
  const names = ["a b", "c+d", "e&<f>=", "größe%20", "g'(1)!", "h#;,@$~"].sort();
  for (const name of names) await bucket.put(`odd +/${name}.csv`, "x\n1\n");
  const urls = names.map((name) => `s3://node/odd +/${name}.csv`);
  expect((await rows("SELECT filename FROM 's3://node/odd +/*.csv'")).flat()).toEqual(urls);
  for (const url of urls) expect((await db.queryText("FROM read_csv(?)", { params: [url] })).rows).toEqual([["1"]]);
});

test("a listing of more than one page", async () => {
  for (let done = 0; done < 1100; done += 20)
    await Promise.all(Array.from({ length: 20 }, (_, i) => bucket.put(`many/${done + i}+.csv`, `x\n${done + i}\n`)));
  expect(await rows("SELECT count(*), sum(x) FROM 's3://node/many/*99+.csv'")).toEqual([["11", "6589"]]);
  expect(await rows("SELECT count(DISTINCT file) FROM glob('s3://node/many/*')")).toEqual([["1100"]]);
}, 600_000);

test("a narrow range of a sorted 200 MB file fetches under 3%, and nothing the second time", async () => {
  const bytes = await written(
    "big.parquet",
    "SELECT i AS id, hash(i) AS a, hash(i + 1) AS b FROM range(10000000) t(i)",
  );
  expect(bytes.length).toBeGreaterThan(200e6);
  await bucket.put("big.parquet", bytes);
  const sql = (file) => `SELECT count(*), max(a), min(b) FROM '${file}' WHERE id BETWEEN 5000000 AND 5001000`;
  const [remote, settings] = [sql("s3://node/big.parquet"), { column_cache: false }];
  expect((await trafficOf(db, remote, settings)).bytesFetched).toBeLessThan(0.03 * bytes.length);
  expect(await trafficOf(db, remote, settings)).toMatchObject({ requests: 1, bytesFetched: 0 });
  for (const text of [sql, (file) => `SELECT sum(id), max(a), min(b) FROM '${file}'`])
    expect(await rows(text("s3://node/big.parquet"))).toEqual(
      (await oracle.queryText(text(join(folder, "big.parquet")))).rows,
    );
});

test("an object that is replaced is read anew", async () => {
  for (const value of ["1", "2"]) {
    await bucket.put("replaced.csv", `x\n${value}\n`);
    for (const name of ["replaced.csv", "replaced*.csv"])
      expect(await rows(`FROM 's3://node/${name}'`)).toEqual([[value]]);
  }
});

test("presigned and public objects need no key, and others are refused without the right one", async () => {
  await bucket.put("private.csv", "x\n1\n");
  await bucket.put("public.csv", "x\n2\n", { "x-amz-acl": "public-read" });
  expect(await failure("FROM 's3://node/none.csv'")).toMatchObject({ code: "file-not-found" });
  expect((await failure("FROM 's3://no-bucket/*.csv'")).message).toContain("404 (NoSuchBucket)");
  expect(await rows("FROM 's3://node/private.csv'")).toEqual([["1"]]);
  await rows(createSecret("wrong"));
  expect((await failure("FROM 's3://node/private.csv'")).message).toContain("403 (SignatureDoesNotMatch)");
  await rows(`CREATE OR REPLACE SECRET (TYPE s3, ENDPOINT 'http://${service("s3").host}')`);
  expect((await failure("FROM 's3://node/private.csv'")).hint).toContain("CREATE SECRET");
  expect(await rows("FROM 's3://node/public.csv'")).toEqual([["2"]]);
  const url = await bucket.presigned("private.csv");
  expect(await rows(`FROM '${url}'`)).toEqual([["1"]]);
  expect((await trafficOf(db, `FROM '${await bucket.presigned("private.csv", 601)}'`)).bytesFetched).toBe(1);
  const { message, hint } = await failure(`FROM '${url.replace("Expires=600", "Expires=601")}'`);
  expect(hint).toContain("signature");
  expect(message).not.toContain(new URL(url).searchParams.get("X-Amz-Signature"));
});
