import * as arrow from "apache-arrow";
import { readFixed } from "../../storage/values.ts";
import { formatValue } from "../../types/text/format.ts";
import { type EnumType, type SqlType, UUID } from "../../types/sql-type.ts";
import { unpackTime } from "../../types/time/time-with-offset.ts";
import { type ArrowColumn, arrowLayout } from "./buffers.ts";
import type { ExactLayout } from "../../storage/layout.ts";

const UUID_LENGTH = 36;

function uuidsAsText({ validity, data }: ArrowColumn, length: number): ArrowColumn {
  const [view, layout] = [new DataView(data.buffer), arrowLayout(UUID, false) as ExactLayout];
  const texts = Array.from({ length }, (_, row) => formatValue(readFixed(view, layout, 16 * row), UUID));
  const offsets = Int32Array.from({ length: length + 1 }, (_, row) => row * UUID_LENGTH);
  return { validity, offsets: new Uint8Array(offsets.buffer), data: new TextEncoder().encode(texts.join("")) };
}

/** Turns the types that the engine holds in a form of its own into Arrow's. It may change the buffers in place. */
export function inArrowForm(type: SqlType, column: ArrowColumn, length: number): ArrowColumn {
  if (type.id === "UUID") return uuidsAsText(column, length);
  if (type.id === "UHUGEINT") for (let row = 0; row < length; row++) column.data[16 * row + 15]! ^= 0x80;
  if (type.id === "TIMETZ") {
    const words = new BigInt64Array(column.data.buffer);
    words.set(words.map((time) => unpackTime(time).micros));
  }
  return column;
}

export function enumArrowType({ labels }: EnumType): arrow.Dictionary {
  const Indices = labels.length <= 2 ** 8 ? arrow.Uint8 : labels.length <= 2 ** 16 ? arrow.Uint16 : arrow.Uint32;
  return new arrow.Dictionary(new arrow.Utf8(), new Indices());
}

const dictionaries = new WeakMap<EnumType, arrow.Vector>();

/** The batches of a column share one, so that it is written once. */
export function enumDictionary(type: EnumType): arrow.Vector {
  if (!dictionaries.has(type)) dictionaries.set(type, arrow.vectorFromArray(type.labels, new arrow.Utf8()));
  return dictionaries.get(type)!;
}
