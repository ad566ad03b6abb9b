import {
  CompressionCodecs,
  ConvertedTypes,
  Encodings,
  FieldRepetitionTypes,
  PageTypes,
  ParquetTypes,
} from "hyparquet/src/constants.js";
import type { ByteSource } from "../../../io/source.ts";
import { formatValue } from "../../../types/text/format.ts";
import { BLOB, type SqlType, typeName } from "../../../types/sql-type.ts";
import { withMetadata } from "./footer.ts";
import { type Leaf, LOGICAL } from "./leaf.ts";
import { type SchemaNode, schemaTree, shapeOfNode } from "./schema.ts";
import { boundValue } from "./statistics.ts";
import type { Struct } from "../thrift.ts";

type Cell = string | number | boolean | Uint8Array | undefined | readonly Cell[];
type Row = Record<string, Cell>;

/** A table function that lists what a footer says. Its columns are as in CREATE TABLE, and VARCHAR by default. */
export interface Listing {
  readonly columns: string;
  readonly rows: (metadata: Struct, file: ByteSource, footerBytes: number) => Row[];
}

export const LISTINGS: Readonly<Record<string, Listing>> = {
  parquet_metadata: {
    columns: `file_name, row_group_id BIGINT, row_group_num_rows BIGINT, row_group_num_columns BIGINT,
      row_group_bytes BIGINT, column_id BIGINT, file_offset BIGINT, num_values BIGINT, path_in_schema, type, stats_min,
      stats_max, stats_null_count BIGINT, stats_distinct_count BIGINT, stats_min_value, stats_max_value, compression,
      encodings, index_page_offset BIGINT, dictionary_page_offset BIGINT, data_page_offset BIGINT,
      total_compressed_size BIGINT, total_uncompressed_size BIGINT, key_value_metadata MAP(BLOB, BLOB),
      bloom_filter_offset BIGINT, bloom_filter_length BIGINT, min_is_exact BOOLEAN, max_is_exact BOOLEAN,
      row_group_compressed_bytes BIGINT,
      geo_bbox STRUCT(xmin DOUBLE, xmax DOUBLE, ymin DOUBLE, ymax DOUBLE, zmin DOUBLE, zmax DOUBLE, mmin DOUBLE, mmax DOUBLE),
      geo_types VARCHAR[], encoding_stats STRUCT(page_type VARCHAR, "encoding" VARCHAR, count INTEGER)[],
      stats_nan_count BIGINT`,
    rows: chunkRows,
  },
  parquet_schema: {
    columns: `file_name, name, type, type_length, repetition_type, num_children BIGINT, converted_type, scale BIGINT,
      precision BIGINT, field_id BIGINT, logical_type, duckdb_type, column_id BIGINT`,
    rows: (metadata) => schemaRows(schemaTree(metadata.structs(2))).map((row, id) => ({ ...row, column_id: id })),
  },
  parquet_file_metadata: {
    columns: `file_name, created_by, num_rows BIGINT, num_row_groups BIGINT, format_version BIGINT, encryption_algorithm,
      footer_signing_key_metadata, file_size_bytes UBIGINT, footer_size UBIGINT, column_orders VARCHAR[]`,
    rows: (metadata, { size }, footerBytes) => [
      {
        created_by: metadata.text(6),
        num_rows: metadata.natural(3),
        num_row_groups: metadata.list(4).length,
        format_version: metadata.natural(1),
        file_size_bytes: size,
        footer_size: footerBytes,
        column_orders: metadata.has(7) ? metadata.structs(7).map(orderText) : undefined,
      },
    ],
  },
  parquet_kv_metadata: {
    columns: "file_name, key BLOB, value BLOB",
    rows: (metadata) => pairsOf(metadata.structs(5)).map(([key, value]) => ({ key, value })),
  },
};

export function listFooter({ rows }: Listing, file: ByteSource): Promise<Row[]> {
  return withMetadata(file, (metadata, bytes) =>
    rows(metadata, file, bytes).map((row) => ({ ...row, file_name: file.name })),
  );
}

function pairsOf(pairs: readonly Struct[]): Uint8Array[][] {
  return pairs.map((pair) => [1, 2].map((id) => pair.bytes(id) ?? new Uint8Array()));
}

function nodesUnder(node: SchemaNode): SchemaNode[] {
  return [node, ...node.children.flatMap(nodesUnder)];
}

function member(names: readonly (string | undefined)[], id: unknown): string | undefined {
  return names[Number(id)];
}

function chunkRows(metadata: Struct): Row[] {
  const leaves = nodesUnder(schemaTree(metadata.structs(2))).flatMap(({ leaf }) => leaf ?? []);
  return metadata.structs(4).flatMap((group, groupId) =>
    group.structs(1).map((chunk, columnId, chunks) => {
      const column = chunk.struct(3);
      return {
        row_group_id: groupId,
        row_group_num_rows: group.natural(3),
        row_group_num_columns: chunks.length,
        row_group_bytes: group.natural(2),
        row_group_compressed_bytes: group.natural(6),
        column_id: columnId,
        ...(column && columnRow(column, leaves[columnId])),
        file_offset: chunk.natural(2),
      };
    }),
  );
}

function columnRow(column: Struct, leaf: Leaf | undefined): Row {
  const [statistics, geometry] = [column.struct(12), column.struct(17)];
  const bound = (id: number): string | undefined => {
    const bytes = statistics?.bytes(id);
    if (!bytes || !leaf) return undefined;
    const value = boundValue(leaf, bytes);
    return value === undefined ? formatValue(bytes, BLOB) : formatValue(value, leaf.type);
  };
  const box = geometry?.struct(1);
  return {
    num_values: column.natural(5),
    path_in_schema: column.texts(3).join(", "),
    type: member(ParquetTypes, column.natural(1)),
    stats_min: bound(2),
    stats_max: bound(1),
    stats_null_count: statistics?.natural(3),
    stats_distinct_count: statistics?.natural(4),
    stats_min_value: bound(6),
    stats_max_value: bound(5),
    compression: member(CompressionCodecs, column.natural(4)),
    encodings: column
      .list(2)
      .map((id) => member(Encodings, id))
      .join(", "),
    index_page_offset: column.natural(10),
    dictionary_page_offset: column.natural(11),
    data_page_offset: column.natural(9),
    total_compressed_size: column.natural(7),
    total_uncompressed_size: column.natural(6),
    key_value_metadata: pairsOf(column.structs(8)),
    bloom_filter_offset: column.natural(14),
    bloom_filter_length: column.natural(15),
    min_is_exact: statistics?.flag(8),
    max_is_exact: statistics?.flag(7),
    geo_bbox: box && [1, 2, 3, 4, 5, 6, 7, 8].map((id) => box.number(id)),
    geo_types: geometry?.list(2).map((code) => geometryName(Number(code))),
    encoding_stats: column.has(13)
      ? column
          .structs(13)
          .map((pages) => [member(PageTypes, pages.natural(1)), member(Encodings, pages.natural(2)), pages.natural(3)])
      : undefined,
    stats_nan_count: statistics?.natural(9),
  };
}

const GEOMETRIES = [
  "point",
  "linestring",
  "polygon",
  "multipoint",
  "multilinestring",
  "multipolygon",
  "geometrycollection",
];

/** The thousands of a WKB code tell its dimensions. */
function geometryName(code: number): string {
  return (GEOMETRIES[(code % 1000) - 1] ?? "unknown") + (["", "_z", "_m", "_zm"][Math.floor(code / 1000)] ?? "");
}

/** The repeated group inside a list or map has the type of that. */
function schemaRows(node: SchemaNode, type?: SqlType): Row[] {
  const wraps = type !== undefined && "element" in type && !node.isRepeated;
  const inner = node.children.flatMap((child) =>
    schemaRows(child, wraps && !child.leaf ? type : shapeOfNode(child).type),
  );
  return [schemaRow(node, type), ...inner];
}

function schemaRow({ element, name }: SchemaNode, type: SqlType | undefined): Row {
  const logical = element.struct(10);
  return {
    name,
    type: member(ParquetTypes, element.natural(1)),
    type_length: element.natural(2)?.toString(),
    repetition_type: member(FieldRepetitionTypes, element.natural(3)),
    num_children: element.natural(5),
    converted_type: member(ConvertedTypes, element.natural(6)),
    scale: element.natural(7),
    precision: element.natural(8),
    field_id: element.number(9),
    logical_type: logical && logicalText(logical),
    duckdb_type: type && typeName(type),
  };
}

/** These texts are the ones that Thrift's C++ library prints. */
function orderText(order: Struct): string {
  const orders = ["TYPE_ORDER=TypeDefinedOrder()", "IEEE_754_TOTAL_ORDER=IEEE754TotalOrder()"];
  return `ColumnOrder(${orders.find((_, i) => order.has(i + 1)) ?? ""})`;
}

function logicalText(logical: Struct): string | undefined {
  const [name, id] = Object.entries(LOGICAL).find(([, each]) => logical.has(each)) ?? [];
  const details = id && logical.struct(id);
  if (!name || !details) return undefined;
  const title = name === "UUID" ? name : name === "INTEGER" ? "Int" : name[0]! + name.slice(1).toLowerCase();
  return `${title}Type(${logicalDetails(name, details)})`;
}

function logicalDetails(name: string, details: Struct): string {
  const crs = `crs=${details.text(1) ?? "<null>"}`;
  switch (name) {
    case "DECIMAL":
      return `scale=${details.natural(1)}, precision=${details.natural(2)}`;
    case "INTEGER":
      return `bitWidth=${details.natural(1)}, isSigned=${Number(details.flag(2))}`;
    case "TIME":
    case "TIMESTAMP": {
      const units = ["Milli", "Micro", "Nano"].map(
        (unit, i) => `${unit.toUpperCase()}S=${details.struct(2)?.has(i + 1) ? `${unit}Seconds()` : "<null>"}`,
      );
      return `isAdjustedToUTC=${Number(details.flag(1))}, unit=TimeUnit(${units.join(", ")})`;
    }
    case "GEOMETRY":
      return crs;
    case "GEOGRAPHY":
      return `${crs}, algorithm=${member(["SPHERICAL", "VINCENTY", "THOMAS", "ANDOYER", "KARNEY"], details.natural(2)) ?? "<null>"}`;
    default:
      return "";
  }
}
