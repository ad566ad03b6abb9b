import type { ByteRange } from "../../../io/byte-range.ts";
import type { Arena, Heap } from "../../../storage/memory/heap.ts";
import type { Address } from "../../../storage/memory/memory.ts";
import type { ColumnChunk } from "../../../storage/scan/morsel.ts";
import { assemble } from "../decode/assemble.ts";
import { type Cut, pageOfCut } from "./cut-page.ts";
import { decodeLeaf, decodePiece } from "../decode/decode.ts";
import { countFrom } from "../kernels/levels.ts";
import type { MorselFile } from "./morsel-file.ts";
import type { PageSpan } from "./page-table.ts";
import { type Page, pagesIn } from "../decode/pages.ts";
import { type Cell, type ColumnOfGroup, dictionaryRange } from "./segment.ts";

/** What has to be read of the file for a whole piece. */
export function rangesOf({ of, piece }: Cell): readonly ByteRange[] {
  if (of.column.kind !== "leaf") return of.column.kind === "nested" ? of.chunks : [];
  return [of.chunk.pieceCount > 1 ? dictionaryRange(of) : { from: 0, to: 0 }, ...partsOf(of, piece)];
}

function partsOf({ table }: ColumnOfGroup, piece: PageSpan): (Cut | PageSpan)[] {
  return table?.hasCuts ? table.partsOf(piece) : [piece];
}

function pagesOf(part: Cut | PageSpan, bytes: Uint8Array): Page[] {
  return "skip" in part ? [pageOfCut(part, bytes)] : pagesIn(bytes, part.endRow - part.firstRow);
}

/** Fills `arena` from the bytes of the piece's ranges. Returns the root that `decodedPiece` reads. */
export async function makePiece(
  { heap, checkpoint, meter }: MorselFile,
  arena: Arena,
  { of, piece }: Cell,
  slices: readonly Uint8Array[],
): Promise<Address> {
  const { column, chunks } = of;
  const rows = piece.endRow - piece.firstRow;
  let made: ColumnChunk;
  if (column.kind === "leaf") {
    const pages = [
      ...pagesIn(slices[0]!, 0),
      ...partsOf(of, piece).flatMap((part, i) => pagesOf(part, slices[i + 1]!)),
    ];
    made = await decodePiece(heap, arena, { column, chunk: chunks[0]!, pages, checkpoint, meter });
  } else if (column.kind === "nested") {
    let next = 0;
    made = await assemble(heap, arena, column.shape, rows, (values, levels) => {
      const [leaf, chunk, bytes] = [column.leaves[next]!, chunks[next]!, slices[next++]!];
      const pages = pagesIn(bytes, chunk.entryCount);
      return decodeLeaf(heap, values, levels, { column: leaf, chunk, pages, checkpoint, meter });
    });
  } else {
    made = { data: heap.allocate(arena, 8 * rows), validity: 0 };
    countFrom(heap, chunks[0]!.from, rows, made.data);
  }
  const root = heap.allocate(arena, 16);
  heap.words.set([made.data, made.validity, made.entries ?? 0, made.entryCount ?? 0], root >>> 2);
  return root;
}

export function decodedPiece({ words }: Heap, root: Address): ColumnChunk {
  const at = root >>> 2;
  return { data: words[at]!, validity: words[at + 1]!, entries: words[at + 2]!, entryCount: words[at + 3]! };
}
