import type { ExpectedRange } from "../../../io/remote/protocol.ts";
import { SLOT_BYTES } from "../../../storage/column-cache.ts";
import type { Heap } from "../../../storage/memory/heap.ts";
import type { ScannedChunk } from "../source.ts";

/** What a scan will read of a row group, given the chunks of each column. A filter may spare it any of them. */
export function expectedRanges(
  heap: Heap,
  columns: readonly (readonly ScannedChunk[])[],
  isFiltered: boolean,
): ExpectedRange[] {
  const isDecoded = ({ slots, pieceCount }: ScannedChunk): boolean =>
    Array.from({ length: pieceCount }).every((_, piece) => heap.word(slots + piece * SLOT_BYTES) !== 0);
  // Which pages those are is not known until the offset index has been read.
  const needsFewPages = ({ indexTo, wantedRows, rowCount }: ScannedChunk): boolean =>
    indexTo > 0 && 2 * wantedRows < rowCount;
  return columns.flatMap((chunks, column) =>
    isDecoded(chunks[0]!) || needsFewPages(chunks[0]!)
      ? []
      : chunks.map(({ from, to }) => ({ from, to, doubtfulColumn: isFiltered ? column : undefined })),
  );
}
