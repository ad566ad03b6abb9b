import type { HostSignature } from "../functions/kernel.ts";
import { BUMP_BYTES, initialiseBump } from "../storage/memory/bump.ts";
import type { Arena, Heap } from "../storage/memory/heap.ts";
import type { Address } from "../storage/memory/memory.ts";
import type { Diagnostic, Span } from "../types/diagnostic.ts";

/** A byte offset into a frame. */
export type Slot = number;

export interface HostCall {
  readonly name: string;
  readonly signature: HostSignature;
  /** Sixteen bytes for each argument and for the result, then bytes that say whether it is valid and whether it failed. */
  readonly values: Slot;
  /** The bump allocator for a string result. */
  readonly strings: Slot;
  readonly tolerant: boolean;
  readonly span: Span | undefined;
}

/** What generated code refers to by number when it calls back into JavaScript. */
export interface Callbacks {
  readonly failures: readonly Diagnostic[];
  readonly hostCalls: readonly HostCall[];
}

type Initialiser = (heap: Heap, at: Address, scratch: Arena, worker: number) => void;

const asKey = new TextDecoder("latin1");

/**
 * Lays out the memory that one worker runs a piece of generated code in: its arguments, constants and state. Addresses
 * and sizes reach the code through the frame, so the code is the same from run to run, and is compiled once.
 */
export class Frame implements Callbacks {
  readonly failures: Diagnostic[] = [];
  readonly hostCalls: HostCall[] = [];
  /** The `TimeZone` setting, where it is known. */
  zone: string | undefined;
  /** Whether a report may show the code. If not, it takes the constants that it compares with from here, to serve other queries too. */
  isShown = true;
  private size = 0;
  private readonly initialisers = new Map<Slot, Initialiser>();
  private readonly constants = new Map<string | Address, Slot>();

  constructor(zone?: string) {
    this.zone = zone;
  }

  /** Starts as zeros. */
  reserve(bytes: number, initialise?: Initialiser): Slot {
    const slot = this.size;
    this.size += Math.ceil(Math.max(bytes, 1) / 8) * 8;
    if (initialise) this.initialisers.set(slot, initialise);
    return slot;
  }

  /** A 32-bit word that starts as `value`, plus `perWorker` for each worker before this one. */
  argument(value: number, perWorker = 0): Slot {
    return this.reserve(4, (heap, at, _scratch, worker) => heap.setWord(at, value + worker * perWorker));
  }

  /** An argument that is asked for again and again. */
  address(value: Address): Slot {
    if (!this.constants.has(value)) this.constants.set(value, this.argument(value));
    return this.constants.get(value)!;
  }

  constant(bytes: Uint8Array): Slot {
    const key = asKey.decode(bytes);
    if (!this.constants.has(key))
      this.constants.set(
        key,
        this.reserve(bytes.length, (heap, at) => heap.write(at, bytes)),
      );
    return this.constants.get(key)!;
  }

  /** Holds the address of the worker's own scratch buffer. */
  buffer(bytes: number): Slot {
    return this.reserve(4, (heap, at, scratch) => heap.setWord(at, heap.allocate(scratch, bytes)));
  }

  /** Holds the arena of the scratch memory, for code that allocates blocks itself. */
  scratchArena(): Slot {
    return this.reserve(4, (heap, at, scratch) => heap.setWord(at, scratch));
  }

  /** A bump allocator of scratch memory. */
  bump(): Slot {
    return this.reserve(BUMP_BYTES, initialiseBump);
  }

  /** The frame holds constant strings, so `arena` must last as long as the results do; `scratch` only while the code runs. */
  instantiate(heap: Heap, arena: Arena, scratch: Arena, worker: number): Address {
    const address = heap.allocate(arena, this.size);
    heap.words.fill(0, address >>> 2, (address + this.size) >>> 2);
    for (const [slot, initialise] of this.initialisers) initialise(heap, address + slot, scratch, worker);
    return address;
  }
}
