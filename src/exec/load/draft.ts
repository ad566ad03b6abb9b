import type { Slice } from "../../storage/column-kernels.ts";
import type { Layout } from "../../storage/layout.ts";
import type { Arena, Heap } from "../../storage/memory/heap.ts";
import type { Address } from "../../storage/memory/memory.ts";
import { rowsIn } from "../../storage/scan/morsel.ts";
import type { Summary } from "../../storage/scan/relation.ts";
import { allocateSketch } from "../../storage/table/sketch.ts";
import { isNested } from "../../types/nested-type.ts";
import { representationOf, type SqlType } from "../../types/sql-type.ts";
import type { QueryContext } from "../context.ts";
import { DictionaryBuilder } from "./dictionary-builder.ts";

/** A column that is being loaded. Its narrowest layout is known only once all its values are, and then it is packed. */
export interface Draft {
  readonly type: SqlType;
  /** Holds what is needed only until then. */
  readonly scratch: Arena;
  /** Of the values that are not in the dictionary. */
  readonly sketch: Address;
  readonly strings?: {
    readonly arena: Arena;
    /** The state of a `DictionaryBuilder`. */
    readonly dictionary: Address;
    /** Each worker's bump allocator, for strings outside the dictionary. */
    readonly bumps: readonly Address[];
  };
}

/** Rows that have been added to a draft. */
export interface Segment extends Slice {
  readonly summary: Summary;
}

/** Strings are kept as a dictionary while it is this small, or has at most this many entries for each row. */
export const SMALL_DICTIONARY = 4096;
const MAX_ENTRIES_PER_ROW = 0.6;

export const CODES: Layout = { kind: "dictionary", stored: "u32", nullable: true };

export function newDraft(context: QueryContext, type: SqlType, scratch: Arena): Draft {
  const { heap } = context;
  const draft = { type, scratch, sketch: allocateSketch(heap, scratch) };
  if (representationOf(type) !== "bytes") return draft;
  const arena = context.createArena();
  const dictionary = DictionaryBuilder.allocate(heap, scratch, arena);
  return { ...draft, strings: { arena, dictionary, bumps: context.workerBumps(arena) } };
}

/** The most entries with which a column of so many rows is worth keeping as a dictionary. */
export function mostEntries(type: SqlType, rows: number): number {
  return isNested(type) ? 0 : Math.max(SMALL_DICTIONARY, rows * MAX_ENTRIES_PER_ROW);
}

/** The draft's dictionary, if it has all the rows so far and is worth keeping for them. */
export function dictionaryOf(
  heap: Heap,
  { type, strings }: Draft,
  segments: readonly Segment[],
): DictionaryBuilder | undefined {
  if (!strings || segments.some(({ layout }) => layout.kind !== "dictionary")) return undefined;
  const builder = new DictionaryBuilder(heap, strings.dictionary);
  return builder.size <= mostEntries(type, rowsIn(segments)) ? builder : undefined;
}
