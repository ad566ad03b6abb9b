// `trino_query`, which sends a text as it is.

import { scanAnswer } from "../../formats/trino/scan.ts";
import type { Rows } from "../../io/trino/page.ts";
import { type Connection, TrinoQuery } from "../../io/trino/query.ts";
import type { Heap } from "../../storage/memory/heap.ts";
import type { Relation } from "../../storage/scan/relation.ts";
import { fieldsOf, UNKNOWN_ROWS } from "./table.ts";

const COMMENT = /--[^\r\n]*|\/\*[^]*?\*\//g;
const READS =
  /^[\s(]*(?:(?:explain\s+analyze(?:\s+verbose)?[\s(]+)?(?:select|with|values|table)|show|describe|desc|explain(?!\s+analyze))\b/i;
const COUNT = [{ name: "rows", typeSignature: { rawType: "bigint", arguments: [] } }];

/** Whether it changes nothing, and so may be started to learn its columns, or run twice. */
export function isQuery(sql: string): boolean {
  return READS.test(sql.replace(COMMENT, " "));
}

/** The query that told of its columns goes on to give the first scan its rows. */
export async function queryRelation(heap: Heap, connection: Connection, sql: string): Promise<Relation> {
  const started = [new TrinoQuery(connection, sql)];
  const fields = fieldsOf(await started[0]!.describe());
  return {
    name: connection.name,
    fields,
    rowCount: UNKNOWN_ROWS,
    summary: () => ({}),
    scan: ({ columns }) =>
      scanAnswer(
        heap,
        started.pop() ?? new TrinoQuery(connection, sql),
        columns.map((position) => ({ type: fields[position]!.type, position })),
      ),
  };
}

/** One row with the number of rows that were changed. It is sent when that is first read, and only once. */
export function changeRelation(heap: Heap, connection: Connection, sql: string, after: () => Promise<void>): Relation {
  const query = new TrinoQuery(connection, sql);
  const fields = fieldsOf(COUNT);
  let done: Promise<Rows> | undefined;
  const change = async (): Promise<Rows> => {
    await query.all();
    await after();
    return { json: new TextEncoder().encode(`[[${query.updateCount ?? null}]]`), count: 1 };
  };
  return {
    name: connection.name,
    fields,
    rowCount: 1,
    summary: () => ({}),
    scan({ columns }) {
      let reads = 0;
      const next = async (): Promise<Rows | undefined> => (reads++ > 0 ? undefined : (done ??= change()));
      const answer = { status: query.status, columns: COUNT, next, close: () => Promise.resolve() };
      return scanAnswer(
        heap,
        answer,
        columns.map((position) => ({ type: fields[position]!.type, position })),
      );
    },
  };
}
