import type { Expr } from "../../expr/expr.ts";
import { partitionPoint } from "../../types/collections.ts";
import { inLayout, type Place } from "../many/convert.ts";
import type { Address } from "../../storage/memory/memory.ts";
import type { Part, ReadMorsel } from "../../storage/scan/morsel.ts";
import { castSlice } from "../many/cast.ts";
import { convertPart, withConvertedParts } from "../many/reader.ts";
import { readParquetMorsel } from "../parquet/morsel/reader.ts";
import { picked } from "../parquet/morsel/segment.ts";
import { allRows, unmarkedRows } from "./bitmap.ts";
import { keepUnmatched } from "./key-table.ts";
import type * as Reshaping from "./reshape.ts";
import { CAST_ZONE, type Deletes, type IcebergSource } from "./source.ts";

/** Where deleted rows lie this far apart on average, the runs between them are passed on and nothing is copied. */
const MIN_MEAN_RUN = 4096;

/** It brings the library of functions, which most tables have no use for. */
let reshaping: typeof Reshaping | undefined;

export const readIcebergMorsel: ReadMorsel<IcebergSource> = async (heap, source, index, checkpoint, meter, sieves) => {
  const { reshapes, deletes } = source;
  if (reshapes.some(Boolean)) reshaping ??= await import("./reshape.ts");
  const ownSieves = sieves?.filter(({ columns }) => columns.every((column) => !reshapes[column]));
  const morsel = await readParquetMorsel(heap, source.stored, index, checkpoint, meter, ownSieves);
  return withConvertedParts(heap, morsel, (place, stored) => {
    const part = reshapedPart(place, source, stored);
    return deletes ? survivorsOf(place, source, deletes, part) : [part];
  });
};

/** Parquet's parts start at row 0, as this and the next function take them to. */
function reshapedPart(place: Place, { stored, reshapes, layouts }: IcebergSource, part: Part): Part {
  const columns = part.columns.map((chunk, i) => {
    if (!reshapes[i]) return chunk;
    const { from, to, reshape, key } = reshapes[i];
    const slice = { layout: stored.columns[i]!.layout, chunk, from: 0, to: part.to };
    const conversion = { key, of: (value: Expr): Expr => reshaping!.reshaped(value, to, reshape) };
    return inLayout(place, castSlice(place, slice, from, to, CAST_ZONE, conversion), layouts[i]!);
  });
  return { ...part, columns };
}

function survivorsOf(place: Place, source: IcebergSource, deletes: Deletes, part: Part): Part[] {
  const { heap, arena } = place;
  const { layouts } = source;
  const { byPosition, byKey, sequence } = deletes;
  const positions = heap.allocate(arena, 4 * (part.to + 1));
  let count = byPosition
    ? unmarkedRows(heap, byPosition, part.columns[byPosition.column]!.data, part.to, positions)
    : allRows(heap, part.to, positions);
  for (const { table, feeds } of byKey) {
    const file = { name: source.stored.file.name, layouts, feeds };
    const keys = convertPart(place, { columns: table.columns, timeZone: CAST_ZONE }, file, part);
    count = keepUnmatched(place, table, keys, sequence, positions, count);
  }
  if (count === 0) return [];
  const columns = part.columns.slice(0, source.keptColumns);
  if ((part.to - count) * MIN_MEAN_RUN <= count) return runsOf(place, columns, positions, count);
  const picks = { positions, count, base: 0 };
  return [{ columns: columns.map((chunk, i) => picked(heap, arena, layouts[i]!, chunk, picks)), from: 0, to: count }];
}

function runsOf({ heap }: Place, columns: Part["columns"], positions: Address, count: number): Part[] {
  const deletedBefore = (rank: number): number => heap.word(positions + 4 * rank) - rank;
  const runs: Part[] = [];
  for (let rank = 0; rank < count;) {
    const gap = deletedBefore(rank);
    const end = partitionPoint(count, (other) => deletedBefore(other) > gap);
    runs.push({ columns, from: rank + gap, to: end + gap });
    rank = end;
  }
  return runs;
}
