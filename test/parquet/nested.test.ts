import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { crc32 } from "../../src/formats/binary/compression/checksum.ts";
import { expectSame, openX128, SWITCHES } from "../support.ts";
import { oracle } from "./scan.ts";
import { COLUMNS, scratchFiles } from "./scratch.ts";
import { expectSameHoweverSkipped, chooser } from "./skipping.ts";
import { dataPage, littleEndian, parquetFile, TYPES } from "./writer.ts";

const db = await openX128();
const { copy, save } = scratchFiles();
const same = (sql, options) => expectSame(db, oracle, sql, { ordered: true, ...options });

describe("random nested tables under random writer options", () => {
  const rounds = Number(process.env.X128_FUZZ_ROUNDS ?? 16);
  const leaves = Object.entries(COLUMNS).flatMap(([name, value]) => (name === "double" ? [] : value));

  test.each(Array.from({ length: rounds }, (_, seed) => seed))("seed %i", async (seed) => {
    const { random, pick } = chooser(seed);
    const variety = pick(5, 1000, 2 ** 40);
    // Each draws on the integer `source`.
    const value = (source, depth) => {
      const draw = () => `hash(${source}, ${random(1000)})`;
      const item = `x${depth}`;
      const each = (body) => `list_transform(range((${draw()} % ${pick(2, 4, 7)})::INT), lambda ${item}: ${body})`;
      const inner = () => value(`hash(${source}, ${item})`, depth - 1);
      const made = pick(
        () =>
          pick(...leaves).replaceAll(
            /\b[hi]\b/g,
            (name) => `(hash(${draw()} % ${variety})${name === "i" ? " % 9999" : ""})::HUGEINT`,
          ),
        ...(depth > 0
          ? [
              () => each(inner()),
              () => `map_from_entries(${each(`{'k': ${pick(item, `'key number ' || ${item}`)}, 'v': ${inner()}}`)})`,
              () => `{${["a", "b", "c"].slice(random(3)).map((name) => `'${name}': ${value(source, depth - 1)}`)}}`,
            ]
          : []),
      )();
      return `CASE WHEN ${draw()} % 100 >= ${pick(0, 10, 60)} THEN ${made} END`;
    };
    const columns = `${value("i", 3)} AS p, ${value("i", 2)} AS q, {'n': ${value("i", 0)}, 'r': ${value("i", 2)}} AS s`;
    const options = [
      `COMPRESSION ${pick("uncompressed", "snappy", "zstd", "gzip", "brotli", "lz4")}`,
      `PARQUET_VERSION ${pick("V1", "V2")}`,
      `ROW_GROUP_SIZE ${pick(2048, 100_000)}`,
      `DICTIONARY_SIZE_LIMIT ${pick(1, 100, 10_000)}`,
      `DATA_PAGE_SIZE_LIMIT ${pick(1000, 20_000, 1_000_000)}`,
      `WRITE_BLOOM_FILTER ${pick(true, false)}`,
    ];
    const path = await copy(
      `SELECT i, ${columns}, ${value(`i // ${pick(1, 50, 900)}`, 0)} AS k FROM range(${pick(1, 300, 4500, 4500)}) t(i)`,
      options.join(),
    );
    await same(`FROM '${path}'`);
    await same(`SELECT s.r, s.n FROM '${path}' WHERE i >= 4200 OR i < 0`);
    await same(`SELECT count(p), count(s.n), count(DISTINCT q) FROM '${path}'`, { settings: pick(...SWITCHES) });
    // DuckDB skips too, so the truth comes from a table.
    await oracle.run(`CREATE OR REPLACE TABLE written AS FROM '${path}'`);
    const term = async (column) => {
      const drawn = await oracle.queryText(`SELECT ${column} FROM written ORDER BY hash(i, ${random(1000)}) LIMIT 2`);
      const [x, y = x] = drawn.rows.map(
        ([text]) => `${text === null ? "NULL" : `'${text.replaceAll("'", "''")}'`}::${drawn.columns[0].type}`,
      );
      return `${column} ${pick(`= ${x}`, `= ${x}`, `IN (${x}, ${y})`, `BETWEEN ${x} AND ${y}`, `> ${x}`, "IS NULL", ":: VARCHAR LIKE '%12%'")}`;
    };
    for (const filter of [
      await term("k"),
      `${await term("s.n")} ${pick("AND", "OR")} ${await term(pick("i", "k"))}`,
      "len(p::VARCHAR) % 9 = 1",
    ]) {
      const sql = `SELECT i, p, q, s.r, k FROM $ WHERE ${filter}`;
      await expectSameHoweverSkipped(db, sql.replace("$", `'${path}'`), {
        truth: sql.replace("$", "written"),
        ...pick({}, ...SWITCHES),
      });
    }
  });
});

describe("a struct's fields", async () => {
  const path = await copy(
    `SELECT CASE WHEN i % 7 > 0 THEN {'n': i, 'in': CASE WHEN i % 5 > 0 THEN {'w': 'word ' || i % 3, 'l': [i, NULL]} END,
       'big': md5(i::VARCHAR)} END AS s FROM range(300000) t(i)`,
    "ROW_GROUP_SIZE 200000",
  );

  test.each([
    `SELECT s."in".w, count(*), sum(s.n), sum(s."in".l[1]) FROM $ GROUP BY ALL ORDER BY ALL`,
    `SELECT s, s.n FROM $ WHERE s.n BETWEEN 199990 AND 200010`,
    `SELECT count(*) FROM $ WHERE s.n IS NULL`,
    `SELECT x.s.big, y.s."in" FROM (FROM $ LIMIT 20) x LEFT JOIN $ y ON x.s.n + 1 = y.s.n ORDER BY ALL`,
  ])("%s", (sql) => same(sql.replaceAll("$", `'${path}'`)));

  test("are left unread unless they are used", async () => {
    const chunks = `SELECT data_page_offset FROM parquet_metadata('${path}') WHERE path_in_schema = 's, big'`;
    const bytes = readFileSync(path);
    for (const [offset] of (await oracle.queryText(chunks)).rows) bytes.fill(0xff, Number(offset), Number(offset) + 50);
    const damaged = save(bytes);
    expect((await db.queryText(`SELECT max(s.n), max(s."in".w) FROM '${damaged}'`)).rows).toEqual([
      ["299998", "word 2"],
    ]);
    await expect(db.queryText(`SELECT max(s.big) FROM '${damaged}'`)).rejects.toThrow(/damaged in column "s.big"/);
  });
});

test("a page is checked against its checksum", async () => {
  expect(crc32(Buffer.from("123456789")) >>> 0).toBe(0xcbf43926);
  const page = dataPage(3, littleEndian(4, 1, 2, 3));
  const fileWith = (checksum) =>
    save(
      parquetFile([
        { type: TYPES.INT32, required: true, pages: [{ ...page, header: { ...page.header, 4: checksum } }] },
      ]),
    );
  expect((await db.queryText(`SELECT sum(c0) FROM '${fileWith(crc32(page.body))}'`)).rows).toEqual([["6"]]);
  await expect(db.queryText(`FROM '${fileWith(1)}'`)).rejects.toThrow(/"c0": a page does not match its checksum/);
});

test("read_parquet takes its options", async () => {
  const path = await copy(
    "SELECT i, ('b' || i)::BLOB AS b, {'l': [b]} AS s FROM range(9000) t(i)",
    "ROW_GROUP_SIZE 2048",
  );
  await same(`FROM read_parquet('${path}', file_row_number = true) WHERE i > 8990 OR i = 3`);
  await same(`SELECT s.l FROM read_parquet('${path}', file_row_number = 1) WHERE file_row_number = 5000`);
  await same(`FROM read_parquet('${path}', binary_as_string = true) x JOIN '${path}' y USING (i) WHERE i = 7`);
  await expect(db.query(`FROM read_parquet('${path}', encryption_config = 1)`)).rejects.toMatchObject({
    code: "unsupported",
  });
});

describe("a list or map is read only in the leaves that a query looks at", async () => {
  const item = "{a: nullif(x % 5, 0), b: 'some long text ' || x, c: {d: x * 2, e: [{f: x, g: i}]}}";
  const path = await copy(
    `SELECT i, if(i % 7 = 0, NULL, list_transform(range(i % 4), lambda x: if(x = 2, NULL, ${item}))) AS l,
      if(i % 5 = 0, NULL, MAP {'k': {p: i, q: 'q' || i}, 'other': NULL}) AS m FROM range(5000) t(i)`,
    "ROW_GROUP_SIZE 2048",
  );
  const scansOf = ({ scan, children }) => [...(scan ? [scan] : []), ...children.flatMap(scansOf)];

  test.each([
    ["SELECT l[1].b FROM t", 1],
    ["SELECT len(l), l IS NULL, l[3] IS NULL FROM t", 1],
    ["SELECT u.c.d FROM (SELECT unnest(l) AS u FROM t) WHERE u.a = 1", 2],
    ["SELECT list_transform(l[2:], lambda x: x.c.e[1].g + i) FROM t", 2],
    ["SELECT list_filter(l, lambda x: x.a = 1)[1].c FROM t", 4],
    ["SELECT list_transform(l, lambda x: l[1]) FROM t", 5],
    ["SELECT l[1].a, l FROM t", 5],
    ["SELECT l[1].a FROM (SELECT DISTINCT l FROM t) ORDER BY 1", 5],
    ["SELECT l[1].a FROM (FROM t ORDER BY l, i LIMIT 4000)", 6],
    ["SELECT map_keys(m), cardinality(m), map_contains(m, 'k') FROM t", 1],
    ["SELECT m['k'].q, map_values(m)[2] IS NULL, map_entries(m)[1].key FROM t", 2],
    ["SELECT m['k'] FROM t", 3],
  ])("%s", async (query, leaves) => {
    const from = (files) => query.replace("FROM t", `FROM read_parquet(${files})`);
    for (const files of [`'${path}'`, `['${path}', '${path}']`]) await same(from(files));
    const { plan } = await db.explain(from(`'${path}'`), { analyze: true });
    expect(scansOf(plan)[0].files[0].leaves).toHaveLength(leaves);
  });
});
