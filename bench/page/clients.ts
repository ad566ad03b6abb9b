import type { AsyncDuckDBConnection } from "@duckdb/duckdb-wasm";
import type { RecordBatch, Table } from "apache-arrow";
import type { Database } from "x128";
import { arrowText } from "../arrow-text.ts";
import { type Client, type Rows, SAMPLE_STEP, type Sample } from "../interfaces/trial.ts";

type Pieces = readonly (Table | RecordBatch)[];

function sample(pieces: Pieces): Sample {
  const rows: Rows = [];
  let rowCount = 0;
  for (const piece of pieces) {
    for (let row; (row = rows.length * SAMPLE_STEP - rowCount) < piece.numRows;)
      rows.push(...arrowText(piece.slice(row, row + 1)).rows);
    rowCount += piece.numRows;
  }
  return { rowCount, rows };
}

async function collect(batches: AsyncIterable<RecordBatch>): Promise<Pieces> {
  const all = [];
  for await (const batch of batches) all.push(batch);
  return all;
}

export function x128Client(db: Database, forgetFiles: (sql: string) => Promise<void>): Client<Pieces> {
  return {
    query: async (sql) => [await db.query(sql)],
    queryText: async (sql) => (await db.queryText(sql)).rows,
    stream: (sql) => collect(db.stream(sql)),
    async prepare(sql) {
      const prepared = await db.prepare(sql);
      return async (parameter) => [await prepared.query([parameter])];
    },
    dsl: async ({ text, table }) => [await db.query(text, { language: "dsl", table })],
    forgetFiles,
    sample,
  };
}

/** It has an apache-arrow of its own, which works alike. */
export function wasmClient(connection: AsyncDuckDBConnection): Client<Pieces> {
  return {
    query: async (sql) => [(await connection.query(sql)) as never],
    async queryText(sql) {
      const table = await connection.query(`SELECT COLUMNS(*)::VARCHAR FROM (${sql})`);
      const columns = table.schema.fields.map((_, i) => [...table.getChildAt(i)!]);
      return Array.from({ length: table.numRows }, (_, row) => columns.map((column) => column[row]));
    },
    stream: async (sql) => collect((await connection.send(sql)) as never),
    async prepare(sql) {
      const prepared = await connection.prepare(sql);
      return async (parameter) => [(await prepared.query(parameter)) as never];
    },
    sample,
  };
}
