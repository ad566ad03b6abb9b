// The keys of equality deletes, each with the highest sequence number that deletes it, in a table with linear probing.
// A slot has that number, which is zero while it is empty, and then each key's value and validity. Before the
// slots lies a byte of tag bits for each, which turns most rows away without a miss in the processor's cache.

import type { Builder } from "../../jit/builder.ts";
import type { Value } from "../../jit/value.ts";
import { loadRow } from "../../storage/column-kernels.ts";
import { notDistinct } from "../../storage/staged/compare.ts";
import { loadDatum, type Packed, type Place as DatumPlace, storeDatum } from "../../storage/staged/datum.ts";
import { BUMP_BYTES, initialiseBump } from "../../storage/memory/bump.ts";
import { hashOf } from "../../storage/staged/hash.ts";
import { layoutKey, layoutOfType, widthOf } from "../../storage/layout.ts";
import type { Address } from "../../storage/memory/memory.ts";
import type { Part } from "../../storage/scan/morsel.ts";
import { allocateZeroed, kernel } from "../../storage/memory/runtime.ts";
import { Text } from "../../storage/staged/text.ts";
import type { Field } from "../../types/sql-type.ts";
import type { Place } from "../many/convert.ts";
import type { TargetColumn } from "../many/source.ts";

const SEQUENCE_BYTES = 8;
/** Most rows are not deleted, and a search for those ends at the first empty slot. */
const SLOTS_PER_KEY = 2;
const MIN_SLOTS = 2 ** 10;

export interface KeyTable {
  /** Every file's keys are put in these layouts, so that equal keys hash alike. */
  readonly columns: readonly TargetColumn[];
  readonly slots: Address;
  readonly mask: number;
  /** The bump allocator of long strings. */
  readonly strings: Address;
}

export function columnsInTypeLayouts(fields: readonly Field[]): TargetColumn[] {
  return fields.map(({ name, type }) => ({ name, type, layout: layoutOfType(type, true) }));
}

/** Of the key after these, or of the next slot. */
function offsetAfter(columns: readonly TargetColumn[]): number {
  return columns.reduce((sum, { layout }) => sum + widthOf(layout) + 1, SEQUENCE_BYTES);
}

export function createKeyTable({ heap, arena }: Place, keys: readonly Field[], mostKeys: number): KeyTable {
  const columns = columnsInTypeLayouts(keys);
  const size = 2 ** Math.ceil(Math.log2(Math.max(MIN_SLOTS, SLOTS_PER_KEY * mostKeys)));
  const strings = allocateZeroed(heap, arena, BUMP_BYTES);
  initialiseBump(heap, strings, arena);
  return {
    columns,
    slots: allocateZeroed(heap, arena, size * (1 + offsetAfter(columns))) + size,
    mask: size - 1,
    strings,
  };
}

function placeIn(slot: Value, columns: readonly TargetColumn[], key: number): DatumPlace {
  const dataOffset = offsetAfter(columns.slice(0, key));
  return { data: slot, dataOffset, validity: slot, validityOffset: dataOffset + widthOf(columns[key]!.layout) };
}

function keysAt(columns: readonly TargetColumn[], arrays: Value, row: Value): Packed[] {
  return columns.map(({ layout }, i) =>
    loadRow(layout, [arrays.loadInvariant("ptr", 8 * i), arrays.loadInvariant("ptr", 8 * i + 4)], row),
  );
}

/** The slot where the search for some keys starts, its byte of tags, and the keys' bit of that. */
function homeOf(slots: Value, mask: Value, keys: Packed[]): { home: Value; tags: Value; tag: Value } {
  const hash = hashOf(keys);
  const home = hash.shr(32).to("i32").and(mask);
  return { home, tags: slots.add(home.sub(mask).sub(1)), tag: slots.b.i32(1).shl(hash.shr(61).to("i32")) };
}

/** The slot that has the keys, or else the empty one where they would go. */
function slotOf(
  b: Builder,
  columns: readonly TargetColumn[],
  slots: Value,
  mask: Value,
  home: Value,
  keys: Packed[],
): Value {
  const index = b.variable(home);
  const slot = (): Value => slots.at(index.get(), offsetAfter(columns));
  b.loop(({ exit, repeat }) => {
    exit(slot().load("i64").eq(0));
    const matches = keys.map((key, i) => notDistinct(key, loadDatum(columns[i]!.layout, placeIn(slot(), columns, i))));
    exit(matches.reduce((x, y) => x.and(y)));
    index.set(index.get().add(1).and(mask));
    repeat();
  });
  return slot();
}

/** The addresses of each column's values and validity, for a kernel that takes any number of columns. */
function arraysOf({ heap, arena }: Place, { columns }: Part): Address {
  const arrays = heap.allocate(arena, 8 * columns.length);
  heap.words.set(
    columns.flatMap(({ data, validity }) => [data, validity]),
    arrays >>> 2,
  );
  return arrays;
}

function kernelName(verb: string, columns: readonly TargetColumn[]): string {
  return [verb, ...columns.map(({ layout }) => layoutKey(layout))].join("_");
}

/** `keys` start at row 0, in the table's layouts. */
export function addKeys(place: Place, table: KeyTable, keys: Part, sequence: bigint): void {
  const { columns } = table;
  const add = kernel(
    place.heap,
    kernelName("add_deleted_keys", columns),
    ["ptr", "i32", "ptr", "i32", "ptr", "i64"],
    (b, arrays, count, slots, mask, strings, number) => {
      b.for(0, count, (row) => {
        const own = keysAt(columns, arrays, row);
        const { home, tags, tag } = homeOf(slots, mask, own);
        tags.store(tags.load("u8").or(tag.to("u8")));
        const slot = slotOf(b, columns, slots, mask, home, own);
        const known = slot.load("i64");
        b.if(known.eq(0), () =>
          own.forEach(({ value, valid }, i) => {
            const lasting = value instanceof Text ? value.copied(strings) : value;
            storeDatum(columns[i]!.layout, placeIn(slot, columns, i), { value: lasting, valid });
          }),
        );
        slot.store(b.select(known.gt(number), known, number));
      });
    },
  );
  add(arraysOf(place, keys), keys.to, table.slots, table.mask, table.strings, sequence);
}

/** A row whose tag is set: its place among the positions, and the slot where its search starts. */
const Suspect = { place: 0, home: 4, touched: 8, bytes: 12 } as const;
const DELETED = -1;

/**
 * Of `count` positions, keeps those whose keys were not deleted after `sequence`, and gives their number. Each step is
 * a loop of its own, and only the search has a branch, so that the processor can overlap the misses in its cache.
 */
export function keepUnmatched(
  place: Place,
  table: KeyTable,
  keys: Part,
  sequence: bigint,
  positions: Address,
  count: number,
): number {
  const { columns } = table;
  const keep = kernel(
    place.heap,
    kernelName("keep_undeleted_keys", columns),
    ["ptr", "ptr", "i32", "ptr", "i32", "i64", "ptr"],
    (b, arrays, rows, total, slots, mask, number, suspects) => {
      const [found, kept] = [b.variable(b.i32(0)), b.variable(b.i32(0))];
      const keysOf = (i: Value): Packed[] => keysAt(columns, arrays, rows.at(i, 4).load("i32"));
      const eachSuspect = (visit: (suspect: Value, home: Value) => void): void =>
        b.for(0, found.get(), (i) => {
          const suspect = suspects.at(i, Suspect.bytes);
          visit(suspect, suspect.load("i32", Suspect.home));
        });
      b.for(0, total, (i) => {
        const [{ home, tags, tag }, suspect] = [
          homeOf(slots, mask, keysOf(i)),
          suspects.at(found.get(), Suspect.bytes),
        ];
        suspect.store(i, Suspect.place);
        suspect.store(home, Suspect.home);
        found.set(found.get().add(tags.load("u8").to("i32").and(tag).ne(0).to("i32")));
      });
      eachSuspect((suspect, home) => suspect.store(slots.at(home, offsetAfter(columns)).load("i32"), Suspect.touched));
      eachSuspect((suspect, home) => {
        const i = suspect.load("i32", Suspect.place);
        const isDeleted = slotOf(b, columns, slots, mask, home, keysOf(i)).load("i64").gt(number);
        rows.at(i, 4).store(b.select(isDeleted, b.i32(DELETED), rows.at(i, 4).load("i32")));
      });
      b.for(0, total, (i) => {
        const row = rows.at(i, 4).load("i32");
        rows.at(kept.get(), 4).store(row);
        kept.set(kept.get().add(row.ne(DELETED).to("i32")));
      });
      return [kept.get()];
    },
  );
  const suspects = place.heap.allocate(place.arena, count * Suspect.bytes);
  return keep(arraysOf(place, keys), positions, count, table.slots, table.mask, sequence, suspects);
}
