import type { Chunks } from "../../../io/sink.ts";
import { intoMorsels, type Part, rowsIn } from "../../../storage/scan/morsel.ts";
import { INTEGER, TIMESTAMP, VARCHAR } from "../../../types/sql-type.ts";
import type { Encoder, RowBatch, WriteRequest } from "../encoder.ts";
import { retyped, type Substitutes } from "../retype.ts";
import type { ChunkTask, Codec } from "./chunk.ts";
import { schemaOf } from "./schema.ts";
import { type Fields, serialise } from "./thrift.ts";

const MAGIC = "PAR1";
const GROUP_ROWS = 122880;
const PAGE_ROWS = 16384;
/** Chunks differ much in their work, so a batch has this many for each worker if that takes no more than a group each. */
const CHUNKS_PER_WORKER = 8;
const ZSTD_LEVEL = 3;
/** Says that a column's bounds follow the order of its type. */
const TYPE_ORDER = { 1: {} };

const SUBSTITUTES: Substitutes = { NULL: INTEGER, ENUM: VARCHAR, TIMESTAMP_S: TIMESTAMP };
/** Parquet holds only some values of these types. */
const AS_TEXT: Substitutes = {
  HUGEINT: VARCHAR,
  UHUGEINT: VARCHAR,
  INTERVAL: VARCHAR,
  TIMETZ: VARCHAR,
  STRUCT: VARCHAR,
};

export function parquetEncoder({ columns, options, threads }: WriteRequest): Encoder {
  const chosen = options.choice(["snappy", "zstd", "gzip", "uncompressed", "none"], "compression", "codec") ?? "snappy";
  const codec = (chosen === "none" ? "UNCOMPRESSED" : chosen.toUpperCase()) as Codec;
  const level = (codec === "ZSTD" ? options.integer("compression_level", -131072, 22) : undefined) ?? ZSTD_LEVEL;
  const groupRows = options.integer("row_group_size", 1, 2 ** 31 - 1) ?? GROUP_ROWS;
  const substitutes = { ...SUBSTITUTES, ...(options.flag("lossless") && AS_TEXT) };
  const exprs = columns.map((column) => retyped(column, substitutes));
  const { elements, leaves } = schemaOf(columns.map(({ name }, i) => ({ name, type: exprs[i]!.type })));

  function tasksOf({ layouts }: RowBatch, group: readonly Part[]): ChunkTask[] {
    const pages = intoMorsels(group, PAGE_ROWS);
    return leaves.map((leaf) => {
      const sliceOf = ({ columns: chunks, from, to }: Part): ChunkTask["pages"][number][number] => ({
        layout: layouts[leaf.column]!,
        chunk: chunks[leaf.column]!,
        from,
        to,
      });
      const [type, isLong] = [exprs[leaf.column]!.type, layouts[leaf.column]!.kind === "text"];
      return { type, leaf, pages: pages.map((page) => page.map(sliceOf)), codec, level, isLong };
    });
  }

  async function* encode(batches: AsyncIterable<RowBatch>): Chunks {
    const utf8 = new TextEncoder();
    const groups: Fields[] = [];
    let [offset, rowCount] = [0, 0];
    for await (const batch of batches) {
      if (offset === 0) yield utf8.encode(MAGIC);
      offset ||= MAGIC.length;
      const own = intoGroups(batch.parts, groupRows);
      const encoded = await batch.encodeChunks(own.flatMap((group) => tasksOf(batch, group)));
      for (const group of own) {
        const chunks: Fields[] = [];
        let groupBytes = 0;
        for (const chunk of encoded.splice(0, leaves.length)) {
          const { bytes, uncompressedBytes, dictionaryBytes, metadata } = chunk;
          const sizes = { 6: BigInt(uncompressedBytes), 7: BigInt(bytes.length) };
          const offsets = { 9: BigInt(offset + dictionaryBytes), 11: dictionaryBytes > 0 ? BigInt(offset) : undefined };
          chunks.push({ 2: 0n, 3: { ...metadata, ...sizes, ...offsets } });
          offset += bytes.length;
          groupBytes += uncompressedBytes;
          yield bytes;
        }
        groups.push({ 1: chunks, 2: BigInt(groupBytes), 3: BigInt(rowsIn(group)) });
        rowCount += rowsIn(group);
      }
    }
    const orders = leaves.map(() => TYPE_ORDER);
    const footer = serialise({ 1: 1, 2: elements, 3: BigInt(rowCount), 4: groups, 6: "X128", 7: orders });
    yield* [footer, new Uint8Array(Uint32Array.of(footer.length).buffer), utf8.encode(MAGIC)];
  }

  const batchGroups = Math.min(threads, Math.ceil((CHUNKS_PER_WORKER * threads) / leaves.length));
  return { exprs, batchRows: batchGroups * groupRows, encode };
}

/** A batch ends with a morsel, so it has some rows more than were asked for. A few join the group before them. */
function intoGroups(parts: readonly Part[], groupRows: number): Part[][] {
  const groups = intoMorsels(parts, groupRows);
  if (groups.length > 1 && rowsIn(groups.at(-1)!) < groupRows / 2) groups.push(groups.splice(-2).flat());
  return groups;
}
