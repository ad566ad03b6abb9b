import type { Arena, Heap } from "../../storage/memory/heap.ts";
import type { Address } from "../../storage/memory/memory.ts";

/** Bytes in the heap; `to` is exclusive. */
export interface Extent {
  readonly from: Address;
  readonly to: Address;
}

type Purpose =
  | "input"
  | "page"
  | "tables"
  | "literals"
  | "levels"
  | "validity"
  | "dictionary"
  | "codes"
  | "lengths"
  | "prefixes"
  | "plain"
  | "picked"
  | "unpicked";

/** The memory for decoding one piece: an arena for what lasts, and a buffer for each purpose that pages use in turn. */
export class Workspace {
  readonly heap: Heap;
  private readonly arena: Arena;
  private readonly buffers = new Map<Purpose, { at: Address; bytes: number }>();

  constructor(heap: Heap, arena: Arena) {
    this.heap = heap;
    this.arena = arena;
  }

  lasting(bytes: number): Address {
    return this.heap.allocate(this.arena, bytes);
  }

  /** It takes the place of the last buffer for the same purpose. */
  buffer(purpose: Purpose, bytes: number): Address {
    const known = this.buffers.get(purpose);
    if (known && known.bytes >= bytes) return known.at;
    if (known) this.heap.free(known.at);
    const at = this.lasting(bytes);
    this.buffers.set(purpose, { at, bytes });
    return at;
  }

  freeBuffers(): void {
    for (const { at } of this.buffers.values()) this.heap.free(at);
  }

  /** A copy into shared memory goes a byte at a time unless both sides are aligned alike, so this takes seven spare. */
  copyIn(bytes: Uint8Array, allocate: (bytes: number) => Address): Extent {
    const from = allocate(bytes.length + 7) + (bytes.byteOffset % 8);
    this.heap.write(from, bytes);
    return { from, to: from + bytes.length };
  }
}
