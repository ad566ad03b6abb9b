import { DuckDBInstance } from "@duckdb/node-api";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { afterAll, expect } from "vitest";
import { open } from "../src/client/index.ts";

export const corpus = resolve(process.env.X128_CORPUS ?? "../shared/corpus");

/** Every value of every switch besides its default. */
export const SWITCHES = [
  { fusion: false },
  { simd: false },
  { selection: "branching" },
  { selection: "predicated" },
  { vector_size: 1 },
  { vector_size: 77 },
  { vector_size: 4_194_304 },
  { optimize_from_rows: 2 ** 31 },
];

/** This and the next three are called at the top of a test file or suite, and clean up after it. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "x128-"));
  afterAll(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** The built library starts ten times as fast as its source. It lies within the package, to find its dependencies. */
export function builtLibrary() {
  const folder = resolve(`dist/test-${process.pid}`);
  execFileSync(process.execPath, ["scripts/build-lib.js", folder]);
  afterAll(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** Its small tables get the code that large ones do. */
export async function openX128(options = { threads: 2 }) {
  const opening = open(options);
  afterAll(async () => (await opening).close());
  const db = await opening;
  await db.query("SET optimize_from_rows = 0");
  return db;
}

/** DuckDB, with a `queryText` like ours. */
export async function openOracle() {
  const instance = await DuckDBInstance.create(":memory:", {
    autoinstall_known_extensions: "false",
    autoload_known_extensions: "false",
  });
  const connection = await instance.connect();
  afterAll(() => instance.closeSync());
  await connection.run("SET TimeZone = 'UTC'");
  return {
    connection,
    run: (sql) => connection.run(sql),
    async queryText(sql) {
      const query = sql.trim().replace(/;$/, "");
      const described = await connection.runAndReadAll(`DESCRIBE ${query}`);
      const text = await connection.runAndReadAll(`SELECT CAST(COLUMNS(*) AS VARCHAR) FROM (${query}\n)`);
      return { columns: described.getRows().map(([name, type]) => ({ name, type })), rows: text.getRows() };
    },
  };
}

export function sorted(rows, keys = rows) {
  return rows
    .map((row, i) => [JSON.stringify(keys[i]), row])
    .sort(([x], [y]) => (x < y ? -1 : Number(x > y)))
    .map(([, row]) => row);
}

/** Sums of doubles depend on the order of their terms, so this keeps only their first digits. */
export function roundDoubles({ columns, rows }) {
  const round = (value, i) =>
    value !== null && columns[i].type === "DOUBLE" && /\d/.test(value) ? Number(value).toPrecision(11) : value;
  return { columns, rows: rows.map((row) => row.map(round)) };
}

/** Doubles that differ only in their last bits may lie either side of a tie, so those are made equal before they are rounded. */
function withNearDoublesOf(expected, { columns, rows }) {
  const nearest = (value, other, i) =>
    columns[i].type === "DOUBLE" && value && other && Math.abs(value - other) < 1e-13 * Math.abs(other) ? other : value;
  return { columns, rows: rows.map((row, r) => row.map((value, i) => nearest(value, expected.rows[r]?.[i], i))) };
}

/** Expects DuckDB's names, types and values: in its order if `ordered`, and with doubles rounded if `approximate`. */
export async function expectSame(db, oracle, sql, { ordered = false, approximate = false, settings } = {}) {
  const round = approximate ? roundDoubles : (result) => result;
  const inOrder = ({ columns, rows }) => ({
    columns,
    rows: ordered ? rows : sorted(rows, round({ columns, rows }).rows),
  });
  const [ours, theirs] = [inOrder(await db.queryText(sql, { settings })), inOrder(await oracle.queryText(sql))];
  const [actual, expected] = [round(approximate ? withNearDoublesOf(theirs, ours) : ours), round(theirs)];
  // Comparing as text first spares a slow deep comparison of large equal results.
  if (JSON.stringify(actual) !== JSON.stringify(expected)) expect(actual, sql).toEqual(expected);
  return actual;
}
