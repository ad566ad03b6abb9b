import type { Heap } from "../../storage/memory/heap.ts";
import type { Morsel, MorselSource, Part, ReadMorsel } from "../../storage/scan/morsel.ts";
import type { Sieve } from "../../storage/scan/sieve.ts";
import { QueryError } from "../../types/diagnostic.ts";
import { sameType } from "../../types/sql-type.ts";
import { castSlice } from "./cast.ts";
import { inLayout, type Place, repeated } from "./convert.ts";
import { type FileSetSource, type FileSource, unconvertible } from "./source.ts";

/** `readerOf` gives the reader of one file's morsels. */
export function fileSetReader(readerOf: (kind: string) => ReadMorsel<MorselSource>): ReadMorsel<FileSetSource> {
  return async (heap: Heap, set, index, checkpoint, meter, sieves = []) => {
    const file = set.files[set.morsels[2 * index]!]!;
    const ownSieves = sieves.flatMap((sieve) => sieveForFile(heap, set, file, sieve) ?? []);
    const own = await readerOf(file.source.kind)(
      heap,
      file.source,
      set.morsels[2 * index + 1]!,
      checkpoint,
      meter,
      ownSieves,
    );
    return withConvertedParts(heap, own, (place, part) => [convertPart(place, set, file, part)]);
  };
}

/** What `convert` allocates goes with the morsel. */
export function withConvertedParts(heap: Heap, own: Morsel, convert: (place: Place, part: Part) => Part[]): Morsel {
  let arena = 0;
  const release = (): void => {
    if (arena) heap.release(arena);
    own.release?.();
  };
  try {
    arena = heap.createArena();
    return { ...own, parts: own.parts.flatMap((part) => convert({ heap, arena }, part)), release };
  } catch (error) {
    release();
    throw error;
  }
}

/** Undefined unless the file has all the sieve's columns, in their types. */
function sieveForFile(heap: Heap, set: FileSetSource, file: FileSource, sieve: Sieve): Sieve | undefined {
  const own = sieve.columns.flatMap((place) => {
    const feed = file.feeds[place]!;
    return "column" in feed && sameType(feed.type, set.columns[place]!.type) ? feed.column : [];
  });
  if (own.length < sieve.columns.length) return undefined;
  const run: Sieve["run"] = async (chunks, rows, out) => {
    const arena = heap.createArena();
    try {
      const converted = chunks.map((chunk, i) =>
        inLayout(
          { heap, arena },
          { layout: file.layouts[own[i]!]!, chunk, from: 0, to: rows },
          set.columns[sieve.columns[i]!]!.layout,
        ),
      );
      return await sieve.run(converted, rows, out);
    } finally {
      heap.release(arena);
    }
  };
  return { ...sieve, columns: own, run };
}

export function convertPart(
  place: Place,
  set: Pick<FileSetSource, "columns" | "timeZone">,
  file: Omit<FileSource, "source">,
  { columns, from, to }: Part,
): Part {
  const converted = set.columns.map(({ name, type, layout }, i) => {
    const feed = file.feeds[i]!;
    if ("value" in feed) return repeated(place, layout, feed.value, to - from);
    const slice = { layout: file.layouts[feed.column]!, chunk: columns[feed.column]!, from, to };
    if (sameType(feed.type, type)) return inLayout(place, slice, layout);
    try {
      return inLayout(place, castSlice(place, slice, feed.type, type, set.timeZone), layout);
    } catch (error) {
      throw error instanceof QueryError && error.code !== "out-of-memory"
        ? unconvertible(error, file.name, name)
        : error;
    }
  });
  return { columns: converted, from: 0, to: to - from };
}
