import type { Value } from "../../jit/value.ts";
import { generalisedLayout, loadRow, type Slice, SLICE_PARAMS, sliceArguments } from "../../storage/column-kernels.ts";
import { layoutKey, VIEW_BYTES } from "../../storage/layout.ts";
import { BUMP_BYTES, initialiseBump } from "../../storage/memory/bump.ts";
import type { Arena, Heap } from "../../storage/memory/heap.ts";
import type { Address } from "../../storage/memory/memory.ts";
import { allocateZeroed, copyBytes, kernel } from "../../storage/memory/runtime.ts";
import { type Coded, decode, present } from "../../storage/staged/datum.ts";
import { hashOf } from "../../storage/staged/hash.ts";
import { Text } from "../../storage/staged/text.ts";
import { Directory, reserveSlots, slotAt, SlotField } from "../aggregate/directory.ts";

/** After the directory, whose slots hold codes. Its count leaves out the NULL entry. */
const State = {
  entries: Directory.bytes,
  entryCapacity: Directory.bytes + 4,
  strings: Directory.bytes + 8,
  bytes: Directory.bytes + 8 + BUMP_BYTES,
} as const;

const ROWS_PER_CALL = 4096;

/**
 * `add` copies new strings into the dictionary. `find` gives them zero and changes nothing, so all workers can do it at
 * once, in a dictionary that has had rows. `complete` then adds those alone.
 */
export type Encoding = "add" | "find" | "complete";

/** A dictionary that grows as a column is loaded. It is wholly in shared memory, so any one worker can add to it. */
export class DictionaryBuilder {
  private readonly heap: Heap;
  private readonly state: Address;

  constructor(heap: Heap, state: Address) {
    this.heap = heap;
    this.state = state;
  }

  /** The bytes of long strings go to the arena `strings`. */
  static allocate(heap: Heap, arena: Arena, strings: Arena): Address {
    const state = allocateZeroed(heap, arena, State.bytes);
    heap.setWord(state + Directory.arena, arena);
    heap.setWord(state + State.entries, allocateZeroed(heap, arena, VIEW_BYTES));
    initialiseBump(heap, state + State.strings, strings);
    return state;
  }

  get size(): number {
    return this.heap.word(this.state + Directory.count) + 1;
  }

  get entries(): Address {
    return this.heap.word(this.state + State.entries);
  }

  /** The bump allocator of the strings. */
  get strings(): Address {
    return this.state + State.strings;
  }

  /** How many rows can be encoded without moving the entries. */
  get room(): number {
    return this.heap.word(this.state + State.entryCapacity) - this.size;
  }

  /** Writes each row's code as a `u32`. */
  encode(slice: Slice, codes: Address, how: Encoding = "add"): void {
    const { heap } = this;
    const layout = generalisedLayout(slice.layout);
    // Rows that have the codes of a smaller dictionary look each of its entries up once.
    const size = (slice.layout.kind === "dictionary" && slice.layout.shared?.size) || Infinity;
    const known =
      size < slice.to - slice.from ? allocateZeroed(heap, heap.word(this.state + Directory.arena), 4 * size) : 0;
    const encode = kernel(
      heap,
      `encode_${layoutKey(layout)}_${how}${known ? "_once" : ""}`,
      [...SLICE_PARAMS, "ptr", "ptr", "ptr", "ptr"],
      (b, data, validity, entries, count, state, out, bump, translations) => {
        const encodeRow = (row: Value): void => {
          const given = loadRow(layout, [data, validity, entries], row);
          const translation = known ? translations.at((given.value as Coded).code.to("i32"), 4) : undefined;
          const code = b.variable(translation?.load("i32") ?? b.i32(0));
          b.if(given.valid.and(code.get().eq(0)), () => {
            code.set(codeOf(state, decode(given).value as Text, how === "find" ? undefined : bump));
            translation?.store(code.get());
          });
          out.at(row, 4).store(code.get());
        };
        if (how !== "find") reserveSlots(b, state, count);
        b.for(0, count, (row) =>
          b.if(how === "complete" ? out.gather("i32", row).eq(0) : b.bool(true), () => encodeRow(row)),
        );
      },
    );
    for (let from = slice.from; from < slice.to; from += ROWS_PER_CALL) {
      const to = Math.min(slice.to, from + ROWS_PER_CALL);
      if (how !== "find") this.reserveEntries(this.size + to - from);
      encode(
        ...sliceArguments({ ...slice, from, to }),
        this.state,
        codes + 4 * (from - slice.from),
        this.strings,
        known,
      );
    }
    if (known) heap.free(known);
  }

  /** A copy of the entries that takes no more room than they need. */
  copyEntries(arena: Arena, capacity = this.size): Address {
    const copy = this.heap.allocate(arena, capacity * VIEW_BYTES);
    copyBytes(this.heap, copy, this.entries, this.size * VIEW_BYTES);
    return copy;
  }

  reserveEntries(needed: number): void {
    const { heap, state, entries } = this;
    if (needed <= heap.word(state + State.entryCapacity)) return;
    heap.setWord(state + State.entries, this.copyEntries(heap.word(state + Directory.arena), 2 * needed));
    heap.setWord(state + State.entryCapacity, 2 * needed);
    heap.free(entries);
  }
}

/** A new string is added if there is a bump allocator for it, and room is reserved. Otherwise its code is zero. */
function codeOf(state: Value, text: Text, strings: Value | undefined): Value {
  const { b } = state;
  const entries = state.load("ptr", State.entries);
  const hash = hashOf([present(b, text)])
    .shr(32)
    .to("i32");
  const [slots, mask] = [state.load("ptr", Directory.slots), state.load("i32", Directory.capacity).sub(1)];
  const [index, code] = [b.variable(hash), b.variable(b.i32(0))];
  b.loop(({ exit }) => {
    const slot = slotAt(slots, index.get().and(mask));
    code.set(slot.load("i32", SlotField.item));
    b.if(code.get().eq(0), () => {
      if (!strings) return exit();
      code.set(state.load("i32", Directory.count).add(1));
      text.copied(strings).store(entries.at(code.get(), VIEW_BYTES));
      slot.store(hash, SlotField.hash);
      slot.store(code.get(), SlotField.item);
      state.store(code.get(), Directory.count);
      exit();
    });
    b.if(slot.load("i32", SlotField.hash).eq(hash), () =>
      exit(text.equals(Text.load(entries.at(code.get(), VIEW_BYTES), 0, false)).note("usual")),
    );
    index.set(index.get().add(1));
  });
  return code.get();
}
