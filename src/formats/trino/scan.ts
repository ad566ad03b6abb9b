import type { TrinoQuery } from "../../io/trino/query.ts";
import { layoutOfType } from "../../storage/layout.ts";
import type { Heap } from "../../storage/memory/heap.ts";
import { memorySource } from "../../storage/scan/morsel.ts";
import type { Scan } from "../../storage/scan/relation.ts";
import { QueryError } from "../../types/diagnostic.ts";
import { sameType, type SqlType, typeName } from "../../types/sql-type.ts";
import { columnsOf } from "./columns.ts";
import { typeOf } from "./types.ts";

export type Answer = Pick<TrinoQuery, "status" | "columns" | "next" | "close">;

/** The columns at some positions of a query's rows, a page at a time. */
export function scanAnswer(heap: Heap, answer: Answer, wanted: readonly { type: SqlType; position: number }[]): Scan {
  return {
    layouts: wanted.map(({ type }) => layoutOfType(type, true)),
    source: memorySource([]),
    stream: {
      status: answer.status,
      async next(arena) {
        const rows = await answer.next();
        if (!rows) return undefined;
        const targets = wanted.map(({ type, position }) => {
          const signature = answer.columns?.[position]?.typeSignature;
          if (!signature || !holds(type, typeOf(signature))) {
            const message = `Trino gave ${signature?.rawType ?? "no column"} where ${typeName(type)} was expected.`;
            throw new QueryError({ code: "io", message, hint: "Its table may have changed. Run the query again." });
          }
          return { type, position, signature };
        });
        const columns = targets.length > 0 ? columnsOf(heap, arena, rows, answer.columns!.length, targets) : [];
        return { columns, from: 0, to: rows.count };
      },
      stop: () => void answer.close(),
    },
    close: () => void answer.close(),
  };
}

/** Trino has its own rules for the precision of a decimal, and a decimal stands in for a HUGEINT. */
function holds(type: SqlType, given: SqlType): boolean {
  if (given.id !== "DECIMAL") return sameType(type, given);
  return given.scale === (type.id === "DECIMAL" ? type.scale : type.id === "HUGEINT" ? 0 : NaN);
}
