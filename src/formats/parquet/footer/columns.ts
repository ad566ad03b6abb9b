import { CompressionCodecs, Encodings, PageTypes } from "hyparquet/src/constants.js";
import type { ByteRange } from "../../../io/byte-range.ts";
import { sumOf } from "../../../types/collections.ts";
import { unsupported } from "../../../types/diagnostic.ts";
import type { StructType } from "../../../types/nested-type.ts";
import type { Field } from "../../../types/sql-type.ts";
import { uniqueNames } from "../../../types/names/unique-names.ts";
import { check } from "../../binary/errors.ts";
import { isDictionaryEncoding } from "../decode/pages.ts";
import { type LeafShape, leavesOf, readableType, schemaTree, type Shape, shapeOfNode } from "./schema.ts";
import type { Struct } from "../thrift.ts";

/** Early versions of parquet-mr left the dictionary page's header out of a chunk's size. */
const CHUNK_PADDING_BYTES = 100;

/** About what an offset index takes for a page. */
const PAGE_LOCATION_BYTES = 10;

/** One leaf of one row group. */
export interface Chunk extends ByteRange {
  readonly rowCount: number;
  /** Inside a list, a leaf has an entry for each element, and for each list without any. Elsewhere it has one a row. */
  readonly entryCount: number;
  /** A position in `CompressionCodecs`. */
  readonly codec: number;
  readonly uncompressedBytes: number;
  /** As it lies in the file; zero if there is none, or the footer does not say. */
  readonly dictionaryBytes: number;
  readonly onlyDictionaryPages: boolean;
  /** Of data pages. It is a guess unless the footer counts them. */
  readonly pageCount: number;
  readonly statistics: Struct | undefined;
  readonly columnIndex: ByteRange | undefined;
  readonly offsetIndex: ByteRange | undefined;
  /** It reaches to the footer if that does not give its length. */
  readonly bloomFilter: ByteRange | undefined;
}

export interface LeafColumn extends LeafShape {
  readonly optional: boolean;
  /** It lies in a group that may be NULL, and not every writer counts those among its NULLs. */
  readonly inheritsNulls: boolean;
  /** One for each row group. */
  readonly chunks: readonly Chunk[];
  /** False if its bounds were found by an order that is unknown, or known to be wrong. */
  readonly knownOrder: boolean;
}

/** What a scan can ask for: a column at the top of the schema, or a field that only structs lie around. */
export interface Column extends Field {
  readonly shape: Shape;
  /** None if the column cannot be read. */
  readonly leaves: readonly LeafColumn[];
  /** For a struct, the position of its first field among the columns. The others follow. */
  readonly firstField?: number;
}

export interface RowGroup {
  readonly rows: number;
  readonly chunks: readonly Struct[];
}

/** The fields of structs come after the first `topCount` columns. */
export function columnsOf(
  metadata: Struct,
  groups: readonly RowGroup[],
  dataEnd: number,
  binaryAsString: boolean,
): { columns: Column[]; topCount: number } {
  const { children } = schemaTree(metadata.structs(2), binaryAsString);
  const orders = metadata.structs(7);
  // Until Arrow 4, which calls itself parquet-cpp-arrow, the bytes of decimals were compared as if each had a sign.
  const misordersDecimals = metadata.text(6)?.startsWith("parquet-cpp version");
  const leaves: LeafColumn[] = [];
  const leafColumn = (shape: LeafShape, inheritsNulls: boolean): LeafColumn => {
    const order = orders[shape.leafIndex];
    return (leaves[shape.leafIndex] ??= {
      ...shape,
      optional: shape.definition > 0,
      inheritsNulls,
      chunks: groups.map(({ rows, chunks }) => chunkOf(chunks[shape.leafIndex], shape, rows, dataEnd)),
      knownOrder:
        (!order || order.has(1) || order.has(2)) && !(misordersDecimals && shape.leaf.conversion === "decimal"),
    });
  };
  const columnOf = (name: string, shape: Shape): Column => {
    const type = readableType(shape);
    const inheritsNulls = shape.kind !== "leaf";
    const own = type.id === "OPAQUE" ? [] : leavesOf(shape).map((leaf) => leafColumn(leaf, inheritsNulls));
    return { name, type, shape, leaves: own };
  };
  const names = uniqueNames(children.map(({ name }) => name));
  const columns = children.map((node, i) => columnOf(names[i] || `C${i}`, shapeOfNode(node)));
  for (const [position, column] of columns.entries()) {
    if (column.shape.kind !== "struct" || column.type.id === "OPAQUE") continue;
    columns[position] = { ...column, firstField: columns.length };
    const { fields } = column.type as StructType;
    column.shape.children.forEach((child, i) => columns.push(columnOf(`${column.name}.${fields[i]!.name}`, child)));
  }
  return { columns, topCount: children.length };
}

function chunkOf(chunk: Struct | undefined, { repetition }: LeafShape, rowCount: number, dataEnd: number): Chunk {
  const metadata = chunk?.struct(3);
  check(metadata, "a row group lacks a column");
  if (chunk?.text(1)) throw unsupported("A Parquet footer that points into other files");
  const entryCount = metadata.required(5, "a column's number of values");
  check(
    repetition > 0 ? entryCount >= rowCount : entryCount === rowCount,
    "a column and its row group differ in their number of rows",
  );
  const firstData = metadata.required(9, "a column's offset");
  // Some writers give zero for a dictionary page that is not there.
  const from = Math.min(metadata.natural(11) || firstData, firstData);
  const to = from + metadata.required(7, "a column's size");
  check(to <= dataEnd, "a column lies outside the file");
  const codec = metadata.required(4, "a column's codec");
  check(codec in CompressionCodecs, "a column has an unknown codec");
  const offsetIndex = rangeWithin(dataEnd, chunk!.natural(4), chunk!.natural(5));
  const filterAt = metadata.natural(14);
  const dataPages = metadata.structs(13).filter((pages) => PageTypes[pages.natural(1) ?? 0] !== "DICTIONARY_PAGE");
  const counted = sumOf(dataPages, (pages) => pages.natural(3) ?? 0);
  const guessed = offsetIndex ? Math.ceil((offsetIndex.to - offsetIndex.from) / PAGE_LOCATION_BYTES) : 1;
  return {
    from,
    to: Math.min(to + CHUNK_PADDING_BYTES, dataEnd),
    rowCount,
    entryCount,
    codec,
    uncompressedBytes: metadata.required(6, "a column's size"),
    dictionaryBytes: firstData - from,
    onlyDictionaryPages: hasOnlyDictionaryPages(metadata, dataPages),
    pageCount: counted || guessed,
    statistics: metadata.struct(12),
    columnIndex: rangeWithin(dataEnd, chunk!.natural(6), chunk!.natural(7)),
    offsetIndex,
    bloomFilter: rangeWithin(dataEnd, filterAt, metadata.natural(15) ?? dataEnd - (filterAt ?? 0)),
  };
}

function rangeWithin(end: number, from = 0, length = 0): ByteRange | undefined {
  return from > 0 && length > 0 && from + length <= end ? { from, to: from + length } : undefined;
}

function hasOnlyDictionaryPages(metadata: Struct, dataPages: readonly Struct[]): boolean {
  const used = dataPages.length > 0 ? dataPages.map((pages) => pages.natural(2)) : metadata.list(2);
  // The chunk's own list has the encodings of its levels too.
  const ofValues = used.map((id) => Encodings[Number(id)]).filter((name) => name !== "RLE" && name !== "BIT_PACKED");
  return ofValues.length > 0 && ofValues.every(isDictionaryEncoding);
}
