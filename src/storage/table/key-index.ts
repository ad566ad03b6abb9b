import type { Value } from "../../jit/value.ts";
import type { SqlType } from "../../types/sql-type.ts";
import { allocateColumn, convertSlice, freeColumn, loadRow, type Slice } from "../column-kernels.ts";
import { lastingLayout, type Layout, layoutKey, layoutOfType, widthOf } from "../layout.ts";
import { BUMP_BYTES, initialiseBump } from "../memory/bump.ts";
import type { Arena, Heap } from "../memory/heap.ts";
import type { Address } from "../memory/memory.ts";
import { allocateZeroed, copyBytes, fillBytes, kernel } from "../memory/runtime.ts";
import type { ColumnChunk } from "../scan/morsel.ts";
import { compareStaged } from "../staged/compare.ts";
import { type Datum, decode } from "../staged/datum.ts";
import { hashOf } from "../staged/hash.ts";

/** One for each row id. `hash` is odd, or zero for a row that is in no chain. `next` is a row id plus one, or zero. */
const Link = { hash: 0, next: 4, bytes: 8 } as const;
const MIN_CAPACITY = 256;

/** What `add` gives for a key with a NULL, which equals no other. */
export const NULL_KEY = -2;

function headOf(heads: Value, shift: Value, hash: Value): Value {
  return heads.at(hash.shr(shift), 4);
}

/**
 * A hash table of a table's keys, with a copy of each, by row id. A chain starts at its latest row. So rows are taken
 * back in reverse order, and deletions need not be told: of the rows with one key, only the latest can be alive.
 */
export class KeyIndex {
  /** The row ids below this have been added or passed over. */
  count = 0;
  capacity = 0;
  /** The ids that were passed over, as their rows had been deleted. */
  readonly gaps: { readonly from: number; readonly to: number }[] = [];
  private readonly heap: Heap;
  private readonly arena: Arena;
  private readonly layouts: readonly Layout[];
  private keys: readonly ColumnChunk[] = [];
  private links: Address = 0;
  private heads: Address = 0;
  private strings: Address = 0;

  constructor(heap: Heap, types: readonly SqlType[]) {
    this.heap = heap;
    this.arena = heap.createArena();
    this.layouts = types.map((type) => lastingLayout(layoutOfType(type, true)));
  }

  free(): void {
    this.heap.release(this.arena);
  }

  /**
   * Adds rows with ids from `first` on. For each it gives the latest earlier row with that key, or -1.
   * Keys that are not `kept` point at their slices' strings, and must be taken back before those go.
   */
  add(slices: readonly Slice[], first: number, kept: boolean): Int32Array {
    const { heap, layouts } = this;
    const rows = slices[0]!.to - slices[0]!.from;
    this.reserve(first + rows);
    slices.forEach((slice, i) => {
      const strings = kept && layouts[i]!.kind === "text" ? this.strings : 0;
      convertSlice(heap, slice, layouts[i]!, this.keys[i]!, first, strings);
    });
    const addresses = this.keys.flatMap(({ data, validity }) => [data, validity]);
    const block = heap.allocate(this.arena, 4 * (addresses.length + rows));
    const found = block + 4 * addresses.length;
    heap.words.set(addresses, block >>> 2);
    this.linker()(block, this.links, this.heads, this.shift, first, rows, found);
    if (first > this.count) this.gaps.push({ from: this.count, to: first });
    this.count = first + rows;
    const earlier = new Int32Array(heap.read(found, 4 * rows).buffer);
    heap.free(block);
    return earlier;
  }

  /** Takes back the rows from an id on. */
  truncate(count: number): void {
    if (count >= this.count) return;
    const unlink = kernel(
      this.heap,
      "unlink_keys",
      ["ptr", "ptr", "i32", "i32", "i32"],
      (b, links, heads, shift, from, to) =>
        b.for(0, to.sub(from), (i) => {
          const link = links.at(to.sub(1).sub(i), Link.bytes);
          const hash = link.load("u32", Link.hash);
          b.if(hash.ne(0), () => headOf(heads, shift, hash).store(link.load("i32", Link.next)));
          link.store(b.i32(0), Link.hash);
        }),
    );
    unlink(this.links, this.heads, this.shift, count, this.count);
    this.count = count;
    while ((this.gaps.at(-1)?.from ?? -1) >= count) this.gaps.pop();
  }

  /** What leaves a hash's top bits, of which there are enough for as many chains as the capacity. */
  private get shift(): number {
    return Math.clz32(this.capacity) + 1;
  }

  private linker(): (...args: [Address, Address, Address, number, number, number, Address]) => void {
    const { heap, layouts } = this;
    return kernel(
      heap,
      `link_${layouts.map(layoutKey).join("_")}`,
      ["ptr", "ptr", "ptr", "i32", "i32", "i32", "ptr"],
      (b, addresses, links, heads, shift, first, rows, found) => {
        const arrays = layouts.map((_, i) => [addresses.load("ptr", 8 * i), addresses.load("ptr", 8 * i + 4)]);
        const keyOf = (row: Value): Datum[] => layouts.map((layout, i) => decode(loadRow(layout, arrays[i]!, row)));
        const all = (tests: readonly Value[]): Value => tests.reduce((x, y) => x.and(y));
        b.for(0, rows, (i) => {
          const row = first.add(i);
          const key = keyOf(row);
          const other = b.variable(b.i32(NULL_KEY + 1));
          b.if(all(key.map(({ valid }) => valid)), () => {
            const hash = hashOf(key).shr(32).to("u32").or(1);
            const head = headOf(heads, shift, hash);
            other.set(head.load("i32"));
            links.at(row, Link.bytes).store(hash, Link.hash);
            links.at(row, Link.bytes).store(other.get(), Link.next);
            head.store(row.add(1));
            b.while(
              () => other.get().ne(0),
              ({ exit }) => {
                const link = links.at(other.get().sub(1), Link.bytes);
                b.if(link.load("u32", Link.hash).eq(hash), () =>
                  exit(all(keyOf(other.get().sub(1)).map(({ value }, k) => compareStaged("eq", value, key[k]!.value)))),
                );
                other.set(link.load("i32", Link.next));
              },
            );
          });
          found.at(i, 4).store(other.get().sub(1));
        });
      },
    );
  }

  /** Makes room for the row ids below `count`. If memory runs out, the index is as it was. */
  reserve(count: number): void {
    if (count <= this.capacity) return;
    const { heap, arena, layouts } = this;
    const capacity = 2 ** Math.ceil(Math.log2(Math.max(MIN_CAPACITY, count)));
    if (!this.strings) initialiseBump(heap, (this.strings = heap.allocate(arena, BUMP_BYTES)), arena);
    const keys = layouts.map((layout) => allocateColumn(heap, arena, layout, capacity));
    const links = heap.allocate(arena, capacity * Link.bytes);
    const heads = allocateZeroed(heap, arena, 4 * capacity);
    this.keys.forEach((old, i) => {
      copyBytes(heap, keys[i]!.data, old.data, this.count * widthOf(layouts[i]!));
      freeColumn(heap, old);
    });
    copyBytes(heap, links, this.links, this.count * Link.bytes);
    fillBytes(heap, links + this.count * Link.bytes, 0, (capacity - this.count) * Link.bytes);
    for (const block of [this.links, this.heads]) if (block) heap.free(block);
    [this.keys, this.links, this.heads, this.capacity] = [keys, links, heads, capacity];

    const relink = kernel(heap, "relink_keys", ["ptr", "ptr", "i32", "i32"], (b, all, chains, shift, rows) =>
      b.for(0, rows, (row) => {
        const link = all.at(row, Link.bytes);
        const hash = link.load("u32", Link.hash);
        b.if(hash.ne(0), () => {
          link.store(headOf(chains, shift, hash).load("i32"), Link.next);
          headOf(chains, shift, hash).store(row.add(1));
        });
      }),
    );
    relink(links, heads, this.shift, this.count);
  }
}
