import { CompressionCodecs } from "hyparquet/src/constants.js";
import { codeElement, exactLayout, type Layout, layoutOfType, unbasedLayout } from "../../../storage/layout.ts";
import type { Summary } from "../../../storage/scan/relation.ts";
import {
  bitsRange,
  decimal,
  MAX_DECIMAL_PRECISION,
  rangeContains,
  rangeOfType,
  representationOf,
} from "../../../types/sql-type.ts";
import type { Chunk, LeafColumn } from "../footer/columns.ts";
import { storableRange } from "../footer/statistics.ts";

/** Work that is done once an entry pays when there are this many rows to each. */
const MIN_ROWS_PER_ENTRY = 4;
const USUAL_ENTRY_BYTES = 8;

/** Holds whatever can be read from a column, with no help from its statistics. */
export function safeLayout(column: LeafColumn): Layout {
  const { type, leaf, optional } = column;
  if (type.id !== "DECIMAL") return typeLayout(column, optional);
  // Some writers let a value have more digits than its type, and DuckDB reads it if it fits the type's machine word.
  const bits = [16, 32, 64].find((size) => rangeContains(bitsRange(size, true), rangeOfType(type)));
  const range = bits ? bitsRange(bits, true) : rangeOfType(decimal(MAX_DECIMAL_PRECISION, 0));
  return unbasedLayout(storableRange(leaf, range), optional);
}

export function typeLayout({ type, leaf }: LeafColumn, nullable: boolean): Layout {
  return representationOf(type) === "exact"
    ? unbasedLayout(storableRange(leaf), nullable)
    : layoutOfType(type, nullable);
}

/** The narrowest layout by what the footer claims, which the decoder must check. */
export function promisedLayout(column: LeafColumn, { min, max, hasNulls }: Summary): Layout {
  const nullable = column.optional && hasNulls !== false;
  if (typeof min === "bigint" && typeof max === "bigint") return exactLayout({ min, max }, nullable);
  const filled = column.chunks.filter(({ statistics, rowCount }) => statistics?.natural(3) !== rowCount);
  if (representationOf(column.type) !== "bytes" || !suitsCodes(filled)) return typeLayout(column, nullable);
  const entries = filled.reduce((most, chunk) => Math.max(most, mostEntries(chunk)), 0);
  return { kind: "dictionary", stored: codeElement(entries + 1), nullable };
}

function suitsCodes(chunks: readonly Chunk[]): boolean {
  let [entries, rows] = [0, 0];
  for (const { onlyDictionaryPages, dictionaryBytes, statistics, rowCount } of chunks) {
    if (!onlyDictionaryPages || dictionaryBytes === 0) return false;
    entries += statistics?.natural(4) || dictionaryBytes / USUAL_ENTRY_BYTES;
    rows += rowCount;
  }
  return entries * MIN_ROWS_PER_ENTRY <= rows;
}

/** Without a count, it errs high: an entry takes four bytes or more, and hardly ever compresses to under half a byte. */
function mostEntries({ statistics, dictionaryBytes, codec }: Chunk): number {
  return statistics?.natural(4) || dictionaryBytes * (CompressionCodecs[codec] === "UNCOMPRESSED" ? 1 / 4 : 2);
}
