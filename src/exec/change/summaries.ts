import type { Slice } from "../../storage/column-kernels.ts";
import { intoMorsels, rowsIn } from "../../storage/scan/morsel.ts";
import type { Summary } from "../../storage/scan/relation.ts";
import { countDistinct, mergeSketches } from "../../storage/table/sketch.ts";
import { type Block, type Chunk, type Column, ZONE_ROWS } from "../../storage/table/table.ts";
import { sumOf } from "../../types/collections.ts";
import type { SqlType } from "../../types/sql-type.ts";
import type { QueryContext } from "../context.ts";
import { NOTHING, unite } from "../load/summaries.ts";
import { forColumns, piecesOf } from "./tasks.ts";

/** Distinct values are counted again when the rows have grown by this factor. */
const RECOUNT_GROWTH = 1.125;

/** Some values of one column. */
export interface Typed {
  readonly type: SqlType;
  readonly slices: readonly Slice[];
}

/** Each column has the same number of values. */
export async function summariesOf(context: QueryContext, columns: readonly Typed[]): Promise<Summary[]> {
  const lists = columns.map(({ type, slices }) =>
    intoMorsels(slices, ZONE_ROWS).map((piece) => ({ step: "summarise", type, slices: piece }) as const),
  );
  const all = await forColumns(context, rowsIn(columns[0]?.slices ?? []), lists);
  return all.map((pieces) => pieces.reduce(unite, NOTHING));
}

/** The block with rows `from` up to `to` added, which `summary` covers. */
export function covering(block: Block, from: number, to: number, summary: Summary): Block {
  const zones = [...block.zones];
  for (let zone = Math.floor(from / ZONE_ROWS); zone * ZONE_ROWS < to; zone++)
    zones[zone] = unite(zones[zone] ?? NOTHING, summary);
  return { ...block, zones };
}

/** A column's rows in each of its blocks, but for so many of the first. */
export function slicesOf({ layout, blocks }: Column, chunks: readonly Chunk[], skipped = 0): Slice[] {
  return chunks.map(({ rows }, i) => {
    const from = Math.min(skipped, rows);
    skipped -= from;
    return { layout, chunk: blocks[i]!.arrays, from, to: rows };
  });
}

export function storedRows(chunks: readonly Chunk[]): number {
  return sumOf(chunks, ({ rows }) => rows);
}

/** The summary of all a column's zones, if they have the same. Any choice of its rows is then summed up about as well. */
export function commonZone({ blocks }: Column): Summary | undefined {
  const [first, ...others] = blocks.flatMap(({ zones }) => zones);
  const isAlike = (zone: Summary): boolean =>
    (["min", "max", "hasNulls", "hasValues"] as const).every((key) => zone[key] === first![key]);
  return others.length > 0 && others.every(isAlike) ? first : undefined;
}

/** The columns with the summary of every zone taken from its values, or else the one that is `known` of a column. */
export async function withZones(
  context: QueryContext,
  types: readonly SqlType[],
  columns: readonly Column[],
  chunks: readonly Chunk[],
  known: readonly (Summary | undefined)[] = [],
): Promise<Column[]> {
  const lists = columns.map((column, i) =>
    known[i]
      ? []
      : piecesOf(slicesOf(column, chunks)).map(
          (zone) => ({ step: "summarise", type: types[i]!, slices: [zone] }) as const,
        ),
  );
  return (await forColumns(context, storedRows(chunks), lists)).map((zones, i) => ({
    ...columns[i]!,
    blocks: columns[i]!.blocks.map((block, j) => ({
      ...block,
      zones: Array.from({ length: Math.ceil(chunks[j]!.rows / ZONE_ROWS) }, () => known[i] ?? zones.shift()!),
    })),
  }));
}

/** Brings the counts of distinct values up to date, once enough rows have come for it to matter. */
export async function recounted(
  context: QueryContext,
  columns: readonly Column[],
  chunks: readonly Chunk[],
): Promise<Column[]> {
  const rows = storedRows(chunks);
  const lists = columns.map((column) => {
    const counted = column.sketched?.rows ?? 0;
    if (column.layout.kind === "dictionary" || rows <= counted * RECOUNT_GROWTH) return [];
    return piecesOf(slicesOf(column, chunks, counted)).map((piece) => ({ step: "sketch", slices: [piece] }) as const);
  });
  return (await forColumns(context, rows, lists)).map((sketches, i) => {
    const column = columns[i]!;
    if (sketches.length === 0) return column;
    const sketch = mergeSketches(column.sketched ? [column.sketched.sketch, ...sketches] : sketches);
    return { ...column, summary: { ...column.summary, distinct: countDistinct(sketch) }, sketched: { sketch, rows } };
  });
}
