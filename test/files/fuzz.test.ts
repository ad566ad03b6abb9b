import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { seeded } from "../seeded.ts";
import { openX128, scratchFolder } from "../support.ts";

const SEED = Number(process.env.X128_FUZZ_SEED ?? 1);
const ROUNDS = Number(process.env.X128_FUZZ_ROUNDS ?? 40);

// A file of a few kilobytes that asks for more than this fails with "out-of-memory", which is no clear error.
const [db, folder] = [await openX128({ threads: 2, memoryLimit: "32MB" }), scratchFolder()];

await db.query(`CREATE TABLE bystander AS SELECT n, 'a text that is not inline ' || n AS word FROM range(20000) t(n);
  CREATE TABLE t AS SELECT n, if(n % 3 > 0, n % 2 = 0, NULL) AS flag, n / 7 AS x, (n * 1234567890123.45)::DECIMAL(30,2) AS d,
    if(n % 5 > 0, ['a, "b"', 'größer als 😀 und länger', ''][n % 3 + 1], NULL) AS word, repeat('é', n % 9) || n AS text,
    DATE '2024-01-31' + n::INT AS day, make_timestamp(n * 1000003) AS seen, to_days(n::INT) AS span,
    if(n % 7 > 0, [{a: n, b: ['x' || n, NULL]}, NULL][:n % 3], NULL) AS l, MAP {'k': n % 4} AS m, [n, 1]::INT[2] AS pair
  FROM range(40) t(n)`);
const bystander = async () => (await db.queryText("SELECT sum(n), sum(hash(n, word)) FROM bystander")).rows;
const memoryUsed = async () => (await db.status()).memoryUsed;

const COLUMNS = ["n, flag, word, text", "n, x, d, day, seen, span", "n, l, m, pair"];
const MARKS = Buffer.from('",;\n\r\\{}[]:0-e. \0\x01\x7f\x80\xff', "latin1");
/** Extremes of lengths and offsets, as words and as varints. */
const NUMBERS = ["ffffff7f", "ffffffff", "00000080", "00000010", "00000000", "feffffff07", "ffffffffffffffff7f"];

function mutator(seed) {
  const { below, pick } = seeded(seed * 7919);
  const number = () => Buffer.from(pick(NUMBERS), "hex");
  const piece = (bytes) => bytes.subarray(below(bytes.length + 1)).subarray(0, 1 + below(40));
  const overwritten = (bytes, at, patch) =>
    Buffer.from(bytes).fill(patch, at, Math.min(bytes.length, at + patch.length));
  const spliced = (bytes, at, cut, patch) => Buffer.concat([bytes.subarray(0, at), patch, bytes.subarray(at + cut)]);
  const inPlace = [
    (bytes, at) => overwritten(bytes, at, Buffer.of(bytes[at] ^ (1 << below(8)))),
    (bytes, at) => overwritten(bytes, at, Buffer.of(bytes[at] + pick([-2, -1, 1, 2]))),
    (bytes, at) => overwritten(bytes, at, Buffer.of(pick(MARKS))),
    (bytes, at) => overwritten(bytes, pick([at, at & ~3]), number()),
    (bytes, at) => overwritten(bytes, at, Buffer.of(below(256), ...piece(bytes))),
  ];
  const resizing = [
    (bytes, at) => spliced(bytes, at, 0, Buffer.of(pick(MARKS))),
    (bytes, at) => spliced(bytes, at, 0, piece(bytes)),
    (bytes, at) => spliced(bytes, at, pick([1, 9, Infinity]), Buffer.of()),
  ];
  // Most edits keep the offsets, or a binary file would seldom be read past its footer.
  return (bytes) => {
    for (let edits = pick([1, 1, 2, 3]); edits > 0 && bytes.length > 0; edits--)
      bytes = pick(below(5) ? inPlace : resizing)(bytes, below(bytes.length));
    return bytes;
  };
}

/** Reads everything, and then by a filter that statistics can answer. Gives the code of the error, if any. */
async function outcomeOf(name, bytes) {
  await db.registerFile(name, bytes);
  try {
    const { columns } = await db.queryText(`FROM '${name}'`);
    if (columns[0].name === "n" && columns[0].type === "BIGINT") await db.queryText(`FROM '${name}' WHERE n = 33`);
    return "rows";
  } catch ({ code, message }) {
    const report = `${message}\n${bytes.toString("base64")}`;
    expect.soft(["invalid-file", "ambiguous", "unsupported", "limit-exceeded"], report).toContain(code);
    expect.soft(message, report).toContain(`"${name}"`);
    return code;
  } finally {
    await db.unregisterFile(name);
  }
}

async function fuzz(name, files) {
  const [mutate, outcomes] = [mutator(SEED), new Set()];
  const before = [await bystander(), await memoryUsed()];
  for (const whole of files) {
    expect(await outcomeOf(name, whole)).toBe("rows");
    for (let round = 0; round < ROUNDS; round++) outcomes.add(await outcomeOf(name, mutate(whole)));
  }
  expect(outcomes).toContain("invalid-file");
  expect([await bystander(), await memoryUsed()]).toEqual(before);
}

test.each([
  ["parquet", "COMPRESSION uncompressed"],
  ["parquet", "COMPRESSION snappy, ROW_GROUP_SIZE 20"],
  ["parquet", "COMPRESSION zstd"],
  ["parquet", "COMPRESSION gzip"],
  ["csv", "HEADER"],
  ["csv", "DELIMITER ';', NEW_LINE '\\r\\n', DATEFORMAT '%d.%m.%Y', FORCE_QUOTE *"],
  ["csv", "COMPRESSION gzip"],
  ["jsonl", "FORMAT json"],
  ["json", "ARRAY"],
  ["json", "COMPRESSION gzip"],
  ["arrow", "FORMAT arrow"],
  ["arrows", "FORMAT arrows"],
])("a mutated .%s file (%s) gives rows or an error that names it, and harms nothing", async (extension, options) => {
  const path = join(folder, `whole.${extension}`);
  const files = [];
  for (const columns of COLUMNS) {
    await db.query(`COPY (SELECT ${columns} FROM t) TO '${path}' (${options})`);
    files.push(readFileSync(path));
  }
  await fuzz(`mutated.${extension}`, files);
});

test("so does compressed Arrow with views, which only other programs write", () =>
  fuzz(
    "mutated.arrow",
    ["lz4.arrow", "zstd.arrow"].map((name) => readFileSync(new URL(`arrow/${name}`, import.meta.url))),
  ));
