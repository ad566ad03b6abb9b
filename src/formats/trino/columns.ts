// A page of Trino's rows to columns, by the generated code that reads JSON files. What that leaves is read in JavaScript.

import { castFunction } from "../../functions/casts/cast.ts";
import { plainText } from "../../functions/json/canonical.ts";
import { JsonReader } from "../../functions/json/casts.ts";
import { extentOf, hasValue, type Node } from "../../functions/json/nodes.ts";
import { isAt, skipSpace } from "../../functions/json/tokens.ts";
import type { Kernel } from "../../functions/kernel.ts";
import { between } from "../../functions/text/bytes.ts";
import type { Rows, TypeSignature } from "../../io/trino/page.ts";
import { layoutOfType } from "../../storage/layout.ts";
import type { Arena, Heap } from "../../storage/memory/heap.ts";
import type { ColumnChunk } from "../../storage/scan/morsel.ts";
import { type Datum, nullOf } from "../../storage/staged/datum.ts";
import { Text } from "../../storage/staged/text.ts";
import { writeValue } from "../../storage/values.ts";
import { QueryError } from "../../types/diagnostic.ts";
import { parseExactJson } from "../../types/exact-json.ts";
import { listType, mapType, tupleType } from "../../types/nested-type.ts";
import { isNumeric, isZoned, type SqlType, typeName, VARCHAR } from "../../types/sql-type.ts";
import { ColumnConversion, type Converter } from "../text/convert.ts";
import { readShort } from "../text/shortcuts.ts";
import { Cell, Split, type Splitter, Stop } from "../text/split.ts";
import { isWrittenAsCast, readerOf } from "./types.ts";

/** An instant comes with its zone, so no other is needed. */
const ZONE = "UTC";

export interface ColumnTarget {
  readonly type: SqlType;
  readonly signature: TypeSignature;
  /** In each row. */
  readonly position: number;
}

/** The chunks are in the layouts of their types. `width` is the number of values in a row. */
export function columnsOf(
  heap: Heap,
  arena: Arena,
  { json, count }: Rows,
  width: number,
  targets: readonly ColumnTarget[],
): ColumnChunk[] {
  const split = new Split(heap, arena, rowSplitter(width), json, [0, json.length, json.length]);
  const fault = split.problem?.cause ?? (split.rowCount === count ? undefined : "has something other than rows");
  if (fault) throw new QueryError({ code: "io", message: `A page of Trino's answer ${fault}.` });
  return targets.map((target) => columnOf(split, arena, target));
}

function columnOf(split: Split, arena: Arena, { type, signature, position }: ColumnTarget): ColumnChunk {
  const { heap, rowCount } = split;
  const column = new ColumnConversion(split, arena, ZONE, converterOf(type, isWrittenAsCast(signature)), position);
  const [layout, read] = [layoutOfType(type, true), readerOf(signature, type)];
  for (let row = column.convert(0, rowCount); row < rowCount; row = column.convert(row + 1, rowCount)) {
    const value = read(parseExactJson(split.text(row, position)));
    writeValue(heap, layout, column.chunk, row, value, (bytes) => heap.allocate(arena, bytes));
  }
  return column.chunk;
}

/** For an array of rows, each an array of values. */
function rowSplitter(width: number): Splitter {
  return {
    name: "split_trino_rows",
    maxRecordBytes: Infinity,
    describe: () => ({ cause: `has a row that is not an array of ${width} values` }),
    prepare: () => width,
    emit(b, out, values): void {
      const at = b.variable(b.i32(0));
      const pass = (marks: string): void => {
        out.stopIf(isAt(out, at.get(), marks).not(), Stop.fault);
        at.set(skipSpace(out, at.get().add(1)));
      };
      b.loop(() => {
        out.begin(at.get());
        out.stopIf(isAt(out, at.get(), "]"), Stop.done);
        pass("[,");
        const cells = out.addCells(values);
        b.for(0, values, (i) => {
          pass("[,");
          const [cell, { length }] = [cells.at(i, Cell.bytes), extentOf(between(out, at.get(), out.length))];
          out.stopIf(length.eq(0), Stop.fault);
          cell.store(at.get(), Cell.from);
          cell.store(length, Cell.length);
          at.set(skipSpace(out, at.get().add(length)));
        });
        pass("]");
        out.addRow();
      });
    },
  };
}

function converterOf(type: SqlType, isAsCast: boolean): Converter {
  return {
    key: `trino ${typeName(type)} ${isAsCast}`,
    type,
    isNull: (_, cell) => hasValue(cell).not(),
    readShort: (cell) => (isNumeric(type) ? readShort(cell, { type, isGuess: false }) : undefined),
    read(k, cell) {
      if (isAsCast)
        return new JsonReader(k, castFunction, "exact", (...leaf) => readLeaf(k, ...leaf)).read(cell, asArrays(type));
      k.fail(k.b.bool(true), "conversion", "It is left to JavaScript.");
      return nullOf(k.b, type);
    },
  };
}

/** A row comes as an array. A tuple has the bytes of the struct that it stands for. */
function asArrays(type: SqlType): SqlType {
  if (type.id === "STRUCT") return tupleType(type.fields.map((field) => asArrays(field.type)));
  if (type.id === "MAP") return mapType(type.key, asArrays(type.value));
  return type.id === "LIST" ? listType(asArrays(type.element)) : type;
}

function readLeaf(k: Kernel, node: Node, type: SqlType): Datum {
  const [text, valid] = [plainText(k, node, false), hasValue(node)];
  if (type.id === "VARCHAR") return { value: text, valid };
  // A cast would look the zone's name up.
  const name = between(text, text.length.sub(ZONE.length + 1).max(0), text.length);
  const isUtc = isZoned(type) ? Text.of(name.data, name.length).equals(k.text(` ${ZONE}`)) : k.b.bool(false);
  const value = Text.of(text.data, k.b.select(isUtc, text.length.sub(name.length), text.length));
  return k.apply(castFunction(VARCHAR, type), { value, valid });
}
