import { ParquetFiles } from "../../src/formats/parquet/files.ts";
import { readParquetMorsel } from "../../src/formats/parquet/morsel/reader.ts";
import { currentSource, sourceOf } from "../../src/io/source.ts";
import { Heap } from "../../src/storage/memory/heap.ts";
import { createMemory } from "../../src/storage/memory/memory.ts";
import { readValue } from "../../src/storage/values.ts";
import { formatValue } from "../../src/types/text/format.ts";
import { openOracle } from "../support.ts";

export function newReader({ limit = 2 ** 30, shared = true } = {}) {
  const heap = new Heap(createMemory(shared));
  heap.limit = limit;
  const files = new ParquetFiles(heap);
  const reopen = async (source) => files.open({ file: await currentSource(source), options: new Map() });
  const open = async (input, name = "test.parquet") => reopen(await sourceOf(input, name));
  return { heap, files, open, reopen, idleBytes: heap.usedBytes };
}

export function startScan(relation, request = {}) {
  const columns = [...relation.fields.keys()];
  return relation.scan({ columns, mayMatch: () => true, morselRows: 16384, useCache: true, ...request });
}

/** Each requested column's values as text. `lanes` morsels are read at a time, as by that many workers. */
export async function scanText(heap, relation, { lanes = 1, ...request } = {}) {
  const scan = startScan(relation, request);
  const types = (request.columns ?? [...relation.fields.keys()]).map((position) => relation.fields[position].type);
  const source = structuredClone(scan.source);
  const morsels = [];
  let claimed = 0;
  const work = async () => {
    while (claimed < source.morselCount) {
      const index = claimed++;
      const { parts, release } = await readParquetMorsel(heap, source, index);
      morsels[index] = types.map((type, i) => parts.flatMap((part) => textOf(heap, type, scan.layouts[i], part, i)));
      release();
    }
  };
  const outcomes = await Promise.allSettled(Array.from({ length: lanes }, work));
  scan.close();
  const failure = outcomes.find(({ status }) => status === "rejected");
  if (failure) throw failure.reason;
  return types.map((_, i) => morsels.flatMap((columns) => columns[i]));
}

/** Runs again after a stale plan, as a query does. */
export function scanTextWithRerun(...args) {
  return scanText(...args).catch((error) => (error.code === "stale-plan" ? scanText(...args) : Promise.reject(error)));
}

function textOf(heap, type, layout, { columns, from, to }, column) {
  return Array.from({ length: to - from }, (_, row) => {
    const value = readValue(heap, type, layout, columns[column], from + row);
    return value === null ? null : formatValue(value, type);
  });
}

export const oracle = await openOracle();
const duckdb = oracle.connection;
// On one thread, string_agg keeps the order of the rows.
await duckdb.run("SET threads = 1");

const from = (path) => `FROM read_parquet('${path.replaceAll("'", "''")}', hive_partitioning = false)`;

export async function expectedFields(path) {
  const rows = (await duckdb.runAndReadAll(`DESCRIBE ${from(path)}`)).getRows();
  return rows.map(([name, type]) => ({ name, type }));
}

/** Fetched as one string, with noncharacters for separators and NULLs, which is many times faster than as rows. */
export async function expectedText(path, column, wrapper = "") {
  const joined = `string_agg(coalesce(${wrapper}(#${column + 1})::VARCHAR, '\ufdd0'), '\ufdd1')`;
  const [[text]] = (await duckdb.runAndReadAll(`SELECT '.' || ${joined} ${from(path)}`)).getRows();
  const values = text?.slice(1).split("\ufdd1") ?? [];
  return values.map((value) => (value === "\ufdd0" ? null : value));
}

/** Where two long lists first differ, which is far quicker to find and to read than a diff. */
export function firstDifference(actual, expected) {
  const row = expected.findIndex((value, i) => actual[i] !== value);
  if (row >= 0) return { row, actual: actual[row], expected: expected[row] };
  return actual.length === expected.length ? undefined : { rows: actual.length, expected: expected.length };
}
