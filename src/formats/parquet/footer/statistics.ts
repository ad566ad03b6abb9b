import { rangeOfElement } from "../../../jit/element.ts";
import type { Summary } from "../../../storage/scan/relation.ts";
import { sumOf } from "../../../types/collections.ts";
import {
  type Range,
  rangeContains,
  rangeOfType,
  representationOf,
  TIMESTAMP_INFINITY,
  UNSIGNED_BIAS,
} from "../../../types/sql-type.ts";
import type { Chunk, LeafColumn } from "./columns.ts";
import { type Leaf, UTC_TIMES, type UtcTime } from "./leaf.ts";
import type { PageTable } from "../morsel/page-table.ts";
import type { Struct } from "../thrift.ts";
import { MICROS_PER_SECOND } from "../../../types/time/calendar.ts";
import { packTime } from "../../../types/time/time-with-offset.ts";
import { compareByteArrays, type SqlValue } from "../../../types/value.ts";

/** Strings stay bytes here, as JavaScript orders its own differently. */
type Bound = boolean | bigint | number | Uint8Array;

interface RawSummary extends Summary {
  readonly min?: Bound | undefined;
  readonly max?: Bound | undefined;
}

const strictDecoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** The part of `range` that an exact column can store, as a decimal may claim more digits than its integers have. */
export function storableRange({ type, physical, conversion }: Leaf, range = rangeOfType(type)): Range {
  if (type.id !== "DECIMAL" || conversion === "decimal") return range;
  const stored = rangeOfElement(physical === "INT32" ? "i32" : "i64");
  return range.max > stored.max ? stored : range;
}

export function chunkSummary(column: LeafColumn, chunk: Chunk): Summary {
  return withText(column, rawSummary(column, chunk));
}

export function fileSummary(column: LeafColumn): Summary {
  const all = column.chunks.map((chunk) => rawSummary(column, chunk));
  const filled = all.filter(({ hasValues }) => hasValues !== false);
  const extreme = (end: "min" | "max", sign: number): Bound | undefined => {
    const bounds = filled.map((summary) => summary[end]);
    return bounds.reduce(
      (x, y) => (x === undefined || y === undefined ? undefined : sign * compare(x, y) > 0 ? x : y),
      bounds[0],
    );
  };
  const some = (name: "hasNulls" | "hasValues"): boolean | undefined =>
    all.some((summary) => summary[name]) || (all.every((summary) => summary[name] === false) ? false : undefined);
  return withText(column, {
    min: extreme("min", -1),
    max: extreme("max", 1),
    hasNulls: some("hasNulls"),
    hasValues: some("hasValues"),
    distinct: estimateDistinct(column.chunks, filled),
  });
}

/** Groups whose bounds follow one another hold different values, as do those where few repeat; others hold the same. */
function estimateDistinct(chunks: readonly Chunk[], summaries: readonly RawSummary[]): number | undefined {
  if (summaries.length === 0 || summaries.some(({ distinct }) => distinct === undefined)) return undefined;
  const total = sumOf(summaries, ({ distinct }) => distinct!);
  const ascends = summaries.slice(1).every(({ min }, i) => {
    const before = summaries[i]!;
    return (
      min !== undefined && before.max !== undefined && compare(before.max, min) <= 0 && compare(before.min!, min) < 0
    );
  });
  const rows = sumOf(chunks, ({ rowCount }) => rowCount);
  return ascends || 2 * total > rows ? total : summaries.reduce((most, { distinct }) => Math.max(most, distinct!), 0);
}

/** One for each page. Undefined unless the column index has as many pages as the table. */
export function pageSummaries(column: LeafColumn, index: Struct, table: PageTable): Summary[] | undefined {
  const [nullPages, mins, maxes, nullCounts, nanCounts] = [1, 2, 3, 5, 8].map((id) => index.list(id));
  if ([nullPages, mins, maxes].some((list) => list!.length !== table.count)) return undefined;
  const countOf = (item: unknown): number | undefined =>
    typeof item === "bigint" && item >= 0n ? Number(item) : undefined;
  return nullPages!.map((isNull, page) => {
    const rows = table.firstRowOf(page + 1) - table.firstRowOf(page);
    const nulls = countOf(nullCounts![page]);
    // Some writers call every page NULL that they have no statistics for.
    if (isNull !== false) return column.optional && nulls === rows ? { hasNulls: true, hasValues: false } : {};
    const bounds = [mins![page], maxes![page]].map((bound) => (bound instanceof Uint8Array ? bound : undefined));
    return withText(column, summaryOfClaims(column, { rows, nulls, nans: countOf(nanCounts![page]), bounds }));
  });
}

function rawSummary(column: LeafColumn, { statistics, rowCount }: Chunk): RawSummary {
  const { conversion, physical } = column.leaf;
  // The older pair of fields was ordered as signed numbers or signed bytes, whatever the values meant.
  const olderPairHolds = conversion !== "unsigned" && !physical.endsWith("BYTE_ARRAY");
  const bounds = (statistics?.has(5) || !olderPairHolds ? [6, 5] : [2, 1]).map((id) => statistics?.bytes(id));
  const claims = { rows: rowCount, nulls: statistics?.natural(3), nans: statistics?.natural(9), bounds };
  return { ...summaryOfClaims(column, claims), distinct: statistics?.natural(4) || undefined };
}

/** What a writer says of a chunk or a page. */
interface Claims {
  readonly rows: number;
  readonly nulls: number | undefined;
  readonly nans: number | undefined;
  readonly bounds: readonly (Uint8Array | undefined)[];
}

function summaryOfClaims({ leaf, optional, inheritsNulls, knownOrder }: LeafColumn, claims: Claims): RawSummary {
  const { rows, nans, bounds } = claims;
  const nulls = !optional ? 0 : inheritsNulls && claims.nulls === 0 ? undefined : claims.nulls;
  const counts = nulls === undefined || nulls > rows ? {} : { hasNulls: nulls > 0, hasValues: nulls < rows };
  if (!knownOrder) return counts;
  const [min, max] = bounds.map((bytes) => bytes && boundOf(leaf, bytes));
  if (min === undefined || max === undefined || !(compare(min, max) <= 0)) return counts;
  if (typeof min === "bigint") {
    const possible = storableRange(leaf);
    if (min < possible.min || (max as bigint) > possible.max) return counts;
  }
  // Writers leave NaN out of the bounds, and it sorts last.
  return { ...counts, min, max: typeof max === "number" && nans !== 0 ? undefined : max };
}

/** Undefined if the bytes are no value of the leaf's type. */
export function boundValue(leaf: Leaf, bytes: Uint8Array): SqlValue | undefined {
  const { type } = leaf;
  const bound = type.id === "OPAQUE" || type.id === "NULL" ? undefined : boundOf(leaf, bytes);
  if (typeof bound === "bigint" && !rangeContains(rangeOfType(type), { min: bound, max: bound })) return undefined;
  return type.id === "VARCHAR" ? textOf(bound) : bound;
}

function boundOf({ type, physical, width, conversion }: Leaf, bytes: Uint8Array): Bound | undefined {
  if (representationOf(type) === "bytes") return bytes;
  if (physical === "BOOLEAN") return bytes.length === 1 ? bytes[0] !== 0 : undefined;
  if (physical === "BYTE_ARRAY" ? bytes.length === 0 || bytes.length > 16 : bytes.length !== width) return undefined;
  if (conversion === "decimal") return bytes.length > 16 ? undefined : bigEndian(bytes, true);
  if (conversion === "uuid") return bigEndian(bytes, false) - UNSIGNED_BIAS;
  const view = new DataView(bytes.buffer, bytes.byteOffset);
  if (physical === "FLOAT") return view.getFloat32(0, true);
  if (physical === "DOUBLE") return view.getFloat64(0, true);
  if (physical !== "INT32" && physical !== "INT64") return undefined;
  const value = bigEndian(bytes.toReversed(), conversion !== "unsigned");
  if (value === TIMESTAMP_INFINITY || value === -TIMESTAMP_INFINITY) return value;
  if (conversion in UTC_TIMES) return packTime((value * MICROS_PER_SECOND) / UTC_TIMES[conversion as UtcTime], 0);
  return conversion === "millis" ? value * 1000n : value;
}

function bigEndian(bytes: Uint8Array, signed: boolean): bigint {
  const value = bytes.reduce((high, byte) => (high << 8n) | BigInt(byte), 0n);
  return signed ? BigInt.asIntN(8 * bytes.length, value) : value;
}

/** NaN if either is. */
function compare(x: Bound, y: Bound): number {
  if (!(x instanceof Uint8Array && y instanceof Uint8Array)) return x < y ? -1 : x > y ? 1 : x === y ? 0 : NaN;
  return compareByteArrays(x, y);
}

function withText({ type }: LeafColumn, summary: RawSummary): Summary {
  return type.id === "VARCHAR" ? { ...summary, min: textOf(summary.min), max: textOf(summary.max) } : summary;
}

function textOf(bound: Bound | undefined): SqlValue | undefined {
  try {
    return bound && strictDecoder.decode(bound as Uint8Array);
  } catch {
    // The writer cut it short in the middle of a character.
    return undefined;
  }
}
