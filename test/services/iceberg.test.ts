import { expect, test, vi } from "vitest";
import { remoteSetup } from "../remote/support.ts";
import { createSecret } from "./s3.ts";
import { askTrino, LAKE_BUCKET } from "./trino.ts";

vi.setConfig({ testTimeout: 300_000 });

const { db, rows } = await remoteSetup();
const schema = `iceberg${Date.now()}`;

test("a table that Trino wrote to S3, changed and deleted from reads as it does in Trino", async () => {
  const [table, location] = [`lake.${schema}.t`, `s3://${LAKE_BUCKET}/wh/${schema}/t`];
  for (const sql of [
    `CREATE SCHEMA lake.${schema}`,
    `CREATE TABLE ${table} WITH (location = '${location}', format = 'PARQUET', partitioning = ARRAY['bucket(clerk, 3)', 'year(day)']) AS
      SELECT CAST(o_orderkey AS integer) id, o_clerk clerk, o_orderdate day, o_totalprice price, o_orderstatus status,
        CAST(ROW(o_custkey, o_orderpriority) AS ROW(customer bigint, priority varchar)) detail, TIME '01:02:03.456789' clock
      FROM decimals.tiny.orders WHERE o_orderdate < DATE '1994-01-01'`,
    `DELETE FROM ${table} WHERE id % 7 = 3`,
    `ALTER TABLE ${table} RENAME COLUMN price TO total`,
    `ALTER TABLE ${table} ALTER COLUMN id SET DATA TYPE bigint`,
    `ALTER TABLE ${table} ADD COLUMN note varchar`,
    `ALTER TABLE ${table} SET PROPERTIES partitioning = ARRAY['status', 'truncate(id, 30000)']`,
    `UPDATE ${table} SET note = 'changed', total = -total WHERE id % 5 = 1`,
    `DELETE FROM ${table} WHERE id % 11 = 0`,
  ])
    await askTrino(sql);
  await rows(createSecret());
  const scan = `iceberg_scan('${location}')`;
  const columns = "id clerk day total status detail.customer detail.priority clock note".split(" ");
  const select = `SELECT ${columns.map((column) => `CAST(${column} AS varchar)`).join()}`;
  const filters = ["true", "clerk = 'Clerk#000000951'", "day >= DATE '1993-12-01'", "id < 30000 AND note IS NOT NULL"];
  for (const where of filters) {
    const sql = (from) => `${select} FROM ${from} WHERE ${where} ORDER BY id`;
    const expected = await askTrino(sql(table));
    expect(expected.length).toBeGreaterThan(0);
    for (const skipping of [true, false]) expect(await rows(sql(scan), { skipping })).toEqual(expected);
  }
  const plan = JSON.stringify((await db.explain(`FROM ${scan} WHERE ${filters[1]}`, { analyze: true })).plan);
  const { read, of } = JSON.parse(/"dataFiles":(\{.*?\})/.exec(plan)[1]);
  expect(read).toBeLessThan(of);
  const ids = await askTrino(
    `SELECT CAST(snapshot_id AS varchar) FROM lake.${schema}."t$snapshots" ORDER BY committed_at`,
  );
  expect(await rows(`SELECT snapshot_id FROM iceberg_snapshots('${location}') ORDER BY sequence_number`)).toEqual(ids);
  for (const [id] of ids) {
    const totals = "SELECT CAST(count(*) AS varchar), CAST(sum(id) AS varchar) FROM";
    expect(await rows(`${totals} iceberg_scan('${location}', snapshot_from_id = ${id})`)).toEqual(
      await askTrino(`${totals} ${table} FOR VERSION AS OF ${id}`),
    );
  }
});
