import { expect, test } from "vitest";
import { icebergSetup } from "./support.ts";
import { deletionVector, single } from "./writer.ts";

const { create, expectRows, readsOf, failure } = await icebergSetup();
const FIELDS = { id: [1, "long"], name: [2, "string"] };
const IDS = "{id: 1, name: 2}";
const rowsOf = (from, to) =>
  `SELECT i AS id, CASE WHEN i % 11 > 0 THEN 'a rather long name ' || i % 50 END AS name FROM range(${from}, ${to}) r(i)`;
const TOTALS = "SELECT count(*) AS n, sum(id) AS ids, count(name) AS names, sum(id * length(name)) AS mixed FROM t";

test("position deletes, dense and sparse, over several files and row groups", async () => {
  const table = create(FIELDS);
  const [a, b, c] = [
    await table.data(rowsOf(0, 300000), IDS),
    await table.data(rowsOf(300000, 600000), IDS),
    await table.data(rowsOf(600000, 600010), IDS),
  ];
  table.commit([a, b, c]).commit([
    await table.positionDeletes([
      [a, "FROM range(0, 400000, 3)"],
      [b, "VALUES (0), (1), (70000), (299999)"],
    ]),
    await table.positionDeletes([
      [a, "FROM range(100)"],
      [c, "FROM range(10)"],
    ]),
  ]);
  const left = `${rowsOf(100, 599999)} WHERE (i >= 300000 OR i % 3 > 0) AND i NOT IN (300000, 300001, 370000)`;
  for (const where of ["", "WHERE id BETWEEN 250000 AND 370001", "WHERE name LIKE '% 7' AND id % 97 = 1"])
    await expectRows(table.scan(), left, `${TOTALS} ${where}`);
  await expectRows(table.scan(), left, "SELECT count(*) AS n FROM t");
  await expectRows(table.scan(), left, "FROM t LIMIT 5 OFFSET 199930");
});

test("a commit deletes its own rows by position but not by key, and no later ones", async () => {
  const table = create(FIELDS);
  const [own, later] = [await table.data(rowsOf(0, 5), IDS), await table.data(rowsOf(0, 5), IDS)];
  const deletes = [
    await table.positionDeletes([
      [own, "SELECT 0"],
      [later, "SELECT 1"],
    ]),
    await table.equalityDeletes("SELECT 2::BIGINT AS id", "{id: 1}", [1]),
  ];
  table.commit([own], deletes).commit([later]);
  await expectRows(table.scan(), `${rowsOf(1, 5)} UNION ALL ${rowsOf(0, 5)}`);
});

test("a file that is carried over keeps its own sequence number, and a removed one is not read", async () => {
  const table = create(FIELDS);
  table.commit().commit([await table.equalityDeletes("SELECT 2::BIGINT AS id", "{id: 1}", [1])]);
  table.commit([
    await table.data(rowsOf(0, 3), IDS, { status: 0, sequence_number: 1 }),
    await table.data(rowsOf(7, 9), IDS, { status: 2 }),
  ]);
  await expectRows(table.scan(), rowsOf(0, 2));
});

test("equality deletes by several sets of keys match NULLs, and each applies to earlier files only", async () => {
  const table = create(FIELDS);
  table.commit([await table.data(rowsOf(0, 200000), IDS)]);
  table.commit(
    [await table.equalityDeletes("SELECT i AS id FROM range(0, 200000, 7) r(i)", "{id: 1}", [1])],
    [await table.data(rowsOf(0, 1000), IDS)],
  );
  table.commit([
    await table.equalityDeletes("FROM (VALUES (14::BIGINT, 'other'), (15, 'other')) v(id, name)", IDS, [1]),
    await table.equalityDeletes("FROM (VALUES (NULL), ('a rather long name 3')) v(name)", "{name: 2}", [2]),
    await table.equalityDeletes(`${rowsOf(20, 30)} UNION ALL SELECT 31, 'other'`, IDS, [2, 1]),
  ]);
  const left = `FROM (${rowsOf(0, 200000)} WHERE i % 7 > 0 UNION ALL ${rowsOf(0, 1000)})
    WHERE id NOT IN (14, 15) AND name <> 'a rather long name 3' AND id NOT BETWEEN 20 AND 29`;
  for (const sql of [TOTALS, "SELECT count(*) AS n FROM t", "SELECT name FROM t WHERE id < 60"])
    await expectRows(table.scan(), left, sql);
});

test("an equality delete holds after its column is promoted or dropped, and reaches into structs", async () => {
  const point = { type: "struct", fields: [{ id: 4, name: "x", type: "decimal(20, 1)" }] };
  const table = create({ a: [1, "int"], b: [2, "date"], p: [3, point] });
  const rows = "SELECT i::INT AS a, DATE '2020-01-01' + i::INT AS b, {x: i::DECIMAL(20, 1)} AS p FROM range(6) r(i)";
  const ids = "{a: 1, b: 2, p: {__duckdb_field_id: 3, x: 4}}";
  table.commit([await table.data(rows, ids)]);
  table.commit(await Promise.all([1, 2, 4].map((id) => table.equalityDeletes(`${rows} WHERE i = ${id}`, ids, [id]))));
  table.schemas.push({ type: "struct", fields: [{ id: 1, name: "a", type: "long" }] });
  table.commit([await table.equalityDeletes("SELECT 5::BIGINT AS a", "{a: 1}", [1])]);
  await expectRows(table.scan(), "FROM (VALUES (0::BIGINT), (3)) v(a)");
});

test("deletes keep to their partition and spec, unless that is unpartitioned", async () => {
  const table = create({ id: [1, "long"], part: [2, "string"] });
  table.specs.push([[2, "identity"]], [[2, "truncate[1]"]]);
  const data = (part, specId) =>
    table.data(`SELECT i AS id, '${part}' AS part FROM range(3) r(i)`, "{id: 1, part: 2}", {
      partition: [part],
      specId,
    });
  const without = (id, facts) => table.equalityDeletes(`SELECT ${id}::BIGINT AS id`, "{id: 1}", [1], facts);
  table.commit([await data("x", 1), await data("y", 1)], [await data("x", 2)]);
  table.commit([await without(0, { specId: 0 })], [await without(1, { specId: 1, partition: ["x"] })]);
  const left = "FROM (VALUES (2::BIGINT, 'x'), (1, 'y'), (2, 'y'), (1, 'x'), (2, 'x')) v(id, part)";
  for (const where of ["true", "part = 'x'", "part = 'y'"])
    await expectRows(table.scan(), left, `FROM t WHERE ${where}`);
  expect(await readsOf(`FROM ${table.scan()} WHERE part = 'y'`)).toEqual([2, 1, 1]);
});

test("a position delete file is not opened for data files outside its bounds", async () => {
  const table = create(FIELDS);
  const data = (id) => table.data(rowsOf(id, id + 2), IDS, { lower: { 1: single(id) }, upper: { 1: single(id + 1) } });
  const [a, b, c] = [await data(0), await data(10), await data(20)];
  const bounds = { lower: { 2147483546: a.file_path }, upper: { 2147483546: b.file_path } };
  table.commit(
    [a, b, c],
    [
      await table.positionDeletes(
        [
          [a, "SELECT 0"],
          [b, "SELECT 0"],
        ],
        bounds,
      ),
    ],
  );
  await expectRows(table.scan(), `${rowsOf(0, 22)} WHERE i IN (1, 11, 20, 21)`);
  expect(await readsOf(`FROM ${table.scan()} WHERE id > 15`)).toEqual([2, 1, 0]);
});

const EVEN = Array.from({ length: 5000 }, (_, i) => 2 * i);
const CONTAINERS = [
  [{ key: 0, values: [0, 65535] }, "i IN (0, 65535)"],
  [{ key: 1, values: EVEN }, "i BETWEEN 65536 AND 75535 AND i % 2 = 0"],
  [
    {
      key: 2,
      runs: [
        [1, 3],
        [100, 65436],
      ],
    },
    "i BETWEEN 131073 AND 131075 OR i BETWEEN 131172 AND 196607",
  ],
  [{ key: 3, values: EVEN }, "i >= 196608 AND i % 2 = 0"],
];

test.each([2, 3, 4])("a deletion vector of %i containers replaces its file's position deletes", async (count) => {
  const table = create(FIELDS);
  const file = await table.data(rowsOf(0, 200001), IDS);
  const containers = CONTAINERS.slice(0, count);
  table.commit([file], [await table.positionDeletes([[file, "SELECT 0"]])]);
  table.commit([table.vector(file, deletionVector(containers.map(([container]) => container)))]);
  await expectRows(
    table.scan(),
    `${rowsOf(0, 200001)} WHERE NOT (${containers.map(([, sql]) => sql).join(" OR ")})`,
    TOTALS,
  );
  expect(await readsOf(`SELECT count(*) FROM ${table.scan()}`)).toEqual([3, 1, 1]);
});

test("damaged deletes are errors that name their file", async () => {
  const blob = deletionVector([{ key: 0, values: [1] }]);
  const cases = [
    [(table, file) => table.vector(file, blob.with(-5, 9)), /2\.puffin" is damaged.*checksum/],
    [(table, file) => ({ ...table.vector(file, blob), content_offset: 5 }), /2\.puffin" is damaged.*outside/],
    ...[
      [{ key: 0, values: [2, 1] }],
      [{ key: 0, runs: [[65535, 2]] }],
      [1, 0].map((key) => ({ key, values: [1] })),
    ].map((containers) => [(table, file) => table.vector(file, deletionVector(containers)), /damaged.*out of order/]),
    [(table) => table.equalityDeletes("SELECT 'x' AS name", "{name: 2}", [1]), /2\.parquet" is damaged.*"id"/],
    [(table) => table.equalityDeletes("SELECT 1 AS id", "{id: 9}", [9]), /2\.parquet" deletes by the field 9/],
  ];
  for (const [damaged, message] of cases) {
    const table = create(FIELDS);
    const file = await table.data(rowsOf(0, 3), IDS);
    table.commit([file]).commit([await damaged(table, file)]);
    expect(await failure(`FROM ${table.scan()}`)).toMatchObject({
      code: "invalid-file",
      message: expect.stringMatching(message),
    });
  }
});
