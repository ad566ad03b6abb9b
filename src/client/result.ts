import { toTable } from "../formats/arrow/record-batch.ts";
import { toTextRows } from "../formats/arrow/text-rows.ts";
import type { RequestId } from "../session/services/queries.ts";
import type { Encoded } from "../session/encode.ts";
import { columnInfo, type IndexRange, type TextResult } from "../types/api/results.ts";
import { VARCHAR } from "../types/sql-type.ts";
import { invalidInput } from "../types/diagnostic.ts";
import type { Result } from "./api.ts";
import { type Connection } from "./connection.ts";

export function asTable({ fields, batches }: Encoded): ReturnType<typeof toTable> {
  return toTable(fields, batches);
}

export function asText({ fields, batches, isText }: Encoded): TextResult {
  const types = fields.map(({ type }) => (isText ? VARCHAR : type));
  return { columns: fields.map(columnInfo), rows: toTextRows(types, batches) };
}

/** The ways to read rows that the engine keeps. */
export function resultMethods(
  connection: Connection,
  id: RequestId,
  rowCount: number,
): Pick<Result, "slice" | "sliceText" | "excerpt" | "report" | "release"> {
  function check({ from, to }: IndexRange): void {
    if (!Number.isInteger(from) || from < 0 || !Number.isInteger(Math.min(to, rowCount)) || to < 0) {
      throw invalidInput("A slice starts and ends at whole numbers that are not negative.");
    }
  }
  async function slice(from = 0, to = rowCount): Promise<Encoded> {
    check({ from, to });
    return connection.ask((engine) => engine.queries.slice(id, from, to));
  }
  return {
    slice: async (from, to) => asTable(await slice(from, to)),
    sliceText: async (from, to) => asText(await slice(from, to)),
    async excerpt(part) {
      [part.rows, part.columns, { from: 0, to: part.maxLength ?? 0 }].forEach(check);
      return connection.ask((engine) => engine.queries.excerpt(id, part));
    },
    report: () => connection.ask((engine) => engine.queries.report(id)),
    release: () => connection.tell((engine) => engine.queries.release(id)),
  };
}
