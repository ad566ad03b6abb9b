import { expect, test } from "vitest";
import { icebergSetup } from "./support.ts";
import { FIRST_ID, struct } from "./writer.ts";

const { db, create, expectRows, failure, rows } = await icebergSetup();
const list = (id, element) => ({ type: "list", "element-id": id, element });
const map = (id, key, value) => ({ type: "map", "key-id": id, key, "value-id": id + 1, value });

test("columns go by id through renames, swaps, drops and promotions", async () => {
  const table = create({ a: [1, "int"], b: [2, "float"], c: [3, "decimal(4,1)"], d: [4, "date"], gone: [5, "int"] });
  const old = "SELECT 1 AS a, 1.5::FLOAT AS b, 2.5::DECIMAL(4,1) AS c, DATE '2020-02-03' AS d, 7 AS gone";
  table.commit([await table.data(old, "{a: 1, b: 2, c: 3, d: 4, gone: 5}")]);
  table.schemas.push(
    struct({ a: [2, "double"], b: [1, "long"], c: [3, "decimal(30, 1)"], d: [4, "timestamp"], gone: [6, "int"] }),
  );
  const now =
    "SELECT 1.5::DOUBLE AS a, 1::BIGINT AS b, 2.5::DECIMAL(30,1) AS c, TIMESTAMP '2020-02-03' AS d, NULL::INT AS gone";
  await expectRows(table.publish().scan(), now, "FROM t WHERE b = 1 AND gone IS NULL AND d > '2020-01-01'");
  await expectRows(table.scan(`snapshot_from_id = ${FIRST_ID}`), old);
});

test("fields go by id inside structs, lists and maps", async () => {
  const fields = (inner) => ({ s: [1, inner(10)], l: [2, list(3, inner(20))], m: [4, map(5, "string", inner(30))] });
  const table = create(fields((id) => struct({ x: [id, "int"], y: [id + 1, "string"], z: [id + 2, "int"] })));
  const rowsOf = (value) =>
    `SELECT v AS s, CASE WHEN i < 2 THEN [v, NULL] END AS l, MAP {'k': v} AS m FROM (SELECT i, CASE WHEN i > 0 THEN ${value} END AS v FROM range(3) r(i))`;
  const ids = (own, id) => `{__duckdb_field_id: ${own}, x: ${id}, y: ${id + 1}, z: ${id + 2}}`;
  const all = `{s: ${ids(1, 10)}, l: {__duckdb_field_id: 2, element: ${ids(3, 20)}}, m: {__duckdb_field_id: 4, key: 5, value: ${ids(6, 30)}}}`;
  table.commit([await table.data(rowsOf("{x: i::INT, y: 'a string of some length', z: 9}"), all)]);
  const evolutions = [
    [
      (id) => struct({ z: [id, "int"], x: [id + 1, "string"], y: [id + 2, "int"] }),
      "{z: i::INT, x: 'a string of some length', y: 9}",
    ],
    [
      (id) => struct({ x: [id + 1, "string"], y: [id, "long"], z: [id + 3, "int", 42] }),
      "{x: 'a string of some length', y: i, z: 42}",
    ],
    [
      (id) => struct({ x: [id + 4, "int"], y: [id + 5, "string", "new"], z: [id + 6, "date"] }),
      "{x: NULL::INT, y: 'new', z: NULL::DATE}",
    ],
  ];
  for (const [inner, value] of evolutions) {
    table.schemas.push(struct(fields(inner)));
    for (const sql of ["FROM t", "SELECT s.x AS x, s.y AS y, s.z AS z, l[1].y AS e FROM t"])
      await expectRows(table.publish().scan(), rowsOf(value), sql);
  }
});

test("a column that a file lacks has its partition's value, or else its initial default", async () => {
  const table = create({
    id: [1, "int"],
    part: [2, "decimal(9,2)", "1.00"],
    big: [3, "long", "#9007199254740993"],
    bytes: [4, "binary", "00ff"],
    at: [5, "timestamptz", "2017-11-16T22:31:08.123456+00:00"],
    key: [6, "uuid", "f79c3e09-677c-4bbd-a479-3f349cb785e7"],
    s: [7, struct({ x: [8, "boolean", true] }), {}],
    l: [9, list(10, "double"), [1.5]],
  });
  table.specs.push([[2, "identity"]]);
  const data = (id, facts) => table.data(`SELECT ${id} AS id`, "{id: 1}", facts);
  table.commit(
    [await data(1, { specId: 0 })],
    [await data(2, { partition: [Buffer.of(0xff, 0x38)] }), await data(3, { partition: [null] })],
  );
  const expected = `SELECT id, part::DECIMAL(9,2) AS part, 9007199254740993 AS big, '\\x00\\xff'::BLOB AS bytes,
    TIMESTAMPTZ '2017-11-16 22:31:08.123456+00' AS "at", 'f79c3e09-677c-4bbd-a479-3f349cb785e7'::UUID AS key, {x: true} AS s,
    [1.5::DOUBLE] AS l FROM (VALUES (1, 1), (2, -2), (3, NULL)) v(id, part)`;
  for (const sql of ["FROM t", "SELECT id FROM t WHERE s.x AND part < 0"])
    await expectRows(table.scan(), expected, sql);
});

test("a file without ids is read through the name mapping, in the table's types and whatever the zone", async () => {
  const table = create({
    id: [1, "int"],
    s: [2, struct({ text: [3, "string"] })],
    text: [4, "string"],
    at: [5, "timestamptz"],
  });
  const stored =
    "SELECT 1::SMALLINT AS old, {t: encode('é\\')} AS s, encode('ü') AS text, TIMESTAMP '2020-01-01' AS moment";
  table.commit([await table.data(stored, "")]);
  expect((await failure(`FROM ${table.scan()}`)).message).toMatch(/1\.parquet" has no field ids/);
  const mapped = (id, names, fields?) => ({ "field-id": id, names, fields });
  const mapping = [
    mapped(1, ["id", "old"]),
    mapped(2, ["s"], [mapped(3, ["t"])]),
    mapped(4, ["text"]),
    mapped(5, ["moment"]),
  ];
  table.properties["schema.name-mapping.default"] = JSON.stringify(mapping);
  expect(
    await rows(`SELECT id, s.text, to_json(s), text, epoch_ms("at") FROM ${table.publish().scan()}`, {
      TimeZone: "Asia/Tokyo",
    }),
  ).toEqual([["1", "é\\", '{"text":"é\\\\"}', "ü", "1577836800000"]]);
});

test("a type that cannot be read, or that a file does not have, fails only the queries that read it", async () => {
  const table = create({ id: [1, "int"], v: [2, "variant"], n: [3, "long"] });
  table.commit([await table.data("SELECT 1 AS id, '2' AS n", "{id: 1, n: 3}")]);
  expect(await rows(`SELECT id FROM ${table.scan()}`)).toEqual([["1"]]);
  await expect(db.query(`FROM ${table.scan()}`)).rejects.toMatchObject({
    code: "unsupported",
    message: expect.stringContaining("VARIANT"),
  });
  expect((await failure(`SELECT n FROM ${table.scan()}`)).message).toMatch(/1\.parquet" stores "n" as VARCHAR/);
});

test("types that writers store in ways of their own", async () => {
  const table = create({ key: [1, "uuid"], clock: [2, "time"], fine: [3, "timestamp_ns"], nothing: [4, "unknown"] });
  const stored = "SELECT unhex(repeat('f1', 16)) AS key, TIMETZ '01:02:03+00' AS clock, DATE '1969-12-31' AS fine";
  table.commit([await table.data(stored, "{key: 1, clock: 2, fine: 3}")]);
  expect(await rows(`FROM ${table.scan()}`)).toEqual([
    ["f1f1f1f1-f1f1-f1f1-f1f1-f1f1f1f1f1f1", "01:02:03", "1969-12-31 00:00:00", null],
  ]);
});
