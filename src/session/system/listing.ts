import { storeValues } from "../../exec/operators/scan.ts";
import { Cursor } from "../../lang/sql/parse/cursor.ts";
import { parseType } from "../../lang/sql/parse/type.ts";
import type { Heap } from "../../storage/memory/heap.ts";
import { intoMorsels, memorySource } from "../../storage/scan/morsel.ts";
import type { Relation } from "../../storage/scan/relation.ts";
import { childTypes } from "../../types/nested-type.ts";
import { type Field, type SqlType, VARCHAR } from "../../types/sql-type.ts";
import type { SqlValue } from "../../types/value.ts";

type Cell = string | number | bigint | boolean | Uint8Array | null | undefined | readonly Cell[];

/** Values by the names of their columns. One that is left out is NULL, and one without a column is ignored. */
export type Row = Readonly<Record<string, Cell>>;

function valueOf(cell: Cell, type: SqlType): SqlValue {
  if (cell instanceof Uint8Array) return cell;
  const children = childTypes(type);
  if (typeof cell === "object" && cell) return cell.map((child, i) => valueOf(child, children[i] ?? children[0]!));
  return typeof cell === "number" && type.id !== "DOUBLE" ? BigInt(cell) : (cell ?? null);
}

/** Rows that describe the database. `columns` is as in CREATE TABLE, where a column without a type is a VARCHAR. */
export function listing(heap: Heap, name: string, columns: string, rows: readonly Row[]): Relation {
  const fields = new Cursor(`(${columns})`).parenthesisedList((cursor): Field => ({
    name: cursor.label().text,
    type: cursor.at(",") || cursor.at(")") ? VARCHAR : parseType(cursor).type,
  }));
  return {
    name,
    fields,
    rowCount: rows.length,
    summary: () => ({}),
    scan({ columns: positions, morselRows }) {
      const arena = heap.createArena();
      try {
        const stored = positions.map((position) => {
          const field = fields[position]!;
          return storeValues(
            { heap, arena },
            field.type,
            rows.map((row) => valueOf(row[field.name], field.type)),
          );
        });
        const part = { columns: stored.map(({ chunk }) => chunk), from: 0, to: rows.length };
        const source = memorySource(intoMorsels([part], morselRows));
        return { layouts: stored.map(({ layout }) => layout), source, close: () => heap.release(arena) };
      } catch (error) {
        heap.release(arena);
        throw error;
      }
    },
  };
}
