import type { Database } from "../../client/index.ts";
import { sumOf } from "../../types/collections.ts";
import { quoteText } from "../../types/names/quotes.ts";

/** So few that turning them into text never holds up the page. */
const PAGE_ROWS = 2000;

export interface Chunk {
  /** Of the leaf in the schema, with points between the names. */
  readonly path: string;
  readonly type: string;
  /** As stored. */
  readonly bytes: number;
  readonly uncompressedBytes: number;
  readonly codec: string;
  readonly encodings: string;
  readonly hasBloomFilter: boolean;
  /** Null where the writer gave no such statistic. */
  readonly min: string | null;
  readonly max: string | null;
  readonly nulls: number | null;
}

export interface RowGroup {
  readonly rows: number;
  readonly bytes: number;
  /** One for each leaf. */
  readonly chunks: readonly Chunk[];
}

/** What a Parquet file's footer says of it. */
export interface Layout {
  readonly writer: string | null;
  readonly rows: number;
  readonly bytes: number;
  readonly footerBytes: number;
  readonly groups: readonly RowGroup[];
}

export async function readLayout(db: Database, name: string, signal: AbortSignal): Promise<Layout> {
  const file = quoteText(name);
  const options = { signal, queriesOnly: true };
  const facts = await db.queryText(
    `SELECT created_by, num_rows, file_size_bytes, footer_size FROM parquet_file_metadata(${file})`,
    options,
  );
  const listing = await db.execute(
    `SELECT row_group_id, row_group_num_rows, replace(path_in_schema, ', ', '.'), type, total_compressed_size,
       total_uncompressed_size, compression, encodings, bloom_filter_offset,
       left(coalesce(stats_min_value, stats_min), 200), left(coalesce(stats_max_value, stats_max), 200), stats_null_count
     FROM parquet_metadata(${file})`,
    options,
  );
  const groups = new Map<unknown, { rows: number; chunks: Chunk[] }>();
  try {
    for (let from = 0; from < listing.rowCount && !signal.aborted; from += PAGE_ROWS) {
      for (const [id, rows, ...cells] of (await listing.sliceText(from, from + PAGE_ROWS)).rows) {
        if (!groups.has(id)) groups.set(id, { rows: Number(rows), chunks: [] });
        groups.get(id)!.chunks.push(chunkOf(cells));
      }
    }
  } finally {
    await listing.release();
  }
  const [writer, rows, bytes, footerBytes] = facts.rows[0]!;
  return {
    writer: writer ?? null,
    rows: Number(rows),
    bytes: Number(bytes),
    footerBytes: Number(footerBytes),
    groups: Array.from(groups.values(), (group) => ({ ...group, bytes: sumOf(group.chunks, (each) => each.bytes) })),
  };
}

function chunkOf(cells: readonly (string | null)[]): Chunk {
  const [path, type, bytes, uncompressed, codec, encodings, bloom, min = null, max = null, nulls] = cells;
  return {
    path: path ?? "",
    type: type ?? "",
    bytes: Number(bytes),
    uncompressedBytes: Number(uncompressed),
    codec: codec ?? "",
    encodings: encodings ?? "",
    hasBloomFilter: bloom !== null,
    min,
    max,
    nulls: nulls === null ? null : Number(nulls),
  };
}
