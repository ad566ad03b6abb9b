import { MAX_PAGES } from "../../jit/encode.ts";

/** A byte offset into the engine's memory. It is unsigned: one that comes from Wasm needs `>>> 0`. Zero is null. */
export type Address = number;

const PAGE_BYTES = 65536;
const INITIAL_PAGES = 32;
/** The word at this index holds the memory's size in pages, so that a thread notices when another has grown it. */
const PAGES_WORD = 16;

/** Eight bytes from which random seeds are counted, once `setseed` has made them other than zero. */
export const SEED_ADDRESS = 80;

/** The bytes before this address hold the state of the memory and of its allocator. */
export const RESERVED_BYTES = 1024;

export function createMemory(shared: boolean): WebAssembly.Memory {
  return new WebAssembly.Memory({ initial: INITIAL_PAGES, maximum: MAX_PAGES, shared });
}

/** One thread's view of the engine's memory. A typed array goes stale when the memory grows, so keep none across an allocation. */
export class Memory {
  readonly wasm: WebAssembly.Memory;
  readonly shared: boolean;
  private pages = 0;
  private u8: Uint8Array;
  private u32: Uint32Array;
  private data: DataView;

  constructor(wasm: WebAssembly.Memory) {
    this.wasm = wasm;
    this.shared = !(wasm.buffer instanceof ArrayBuffer);
    [this.u8, this.u32, this.data] = this.views();
  }

  get bytes(): Uint8Array {
    this.refresh();
    return this.u8;
  }

  /** Index it with `address >>> 2`. */
  get words(): Uint32Array {
    this.refresh();
    return this.u32;
  }

  get view(): DataView {
    this.refresh();
    return this.data;
  }

  word(address: Address): number {
    return this.words[address >>> 2]!;
  }

  setWord(address: Address, value: number): void {
    this.words[address >>> 2] = value;
  }

  /** An unshared copy, which `TextDecoder` and `Blob` need in a browser. */
  read(address: Address, length: number): Uint8Array<ArrayBuffer> {
    return this.bytes.slice(address, address + length);
  }

  write(address: Address, bytes: Uint8Array): void {
    this.bytes.set(bytes, address);
  }

  /** Makes every address below `end` usable, or returns false. The caller holds the allocator's lock. */
  growTo(end: number): boolean {
    const needed = Math.ceil(end / PAGE_BYTES);
    const current = this.bytes.length / PAGE_BYTES;
    if (needed <= current) return true;
    if (needed > MAX_PAGES) return false;
    // Growing interrupts every thread, so do it in large steps; pages cost nothing until they are touched.
    const target = Math.min(MAX_PAGES, Math.max(needed, current + 256, Math.ceil(current * 1.25)));
    try {
      this.wasm.grow(target - current);
    } catch {
      return false;
    }
    [this.u8, this.u32, this.data] = this.views();
    this.u32[PAGES_WORD] = target;
    return true;
  }

  /** Catches up with another thread's growth, for this thread's Wasm instances too. */
  refresh(): void {
    if (this.u32[PAGES_WORD]! <= this.pages) return;
    this.wasm.grow(0);
    [this.u8, this.u32, this.data] = this.views();
  }

  private views(): [Uint8Array, Uint32Array, DataView] {
    const { buffer } = this.wasm;
    this.pages = buffer.byteLength / PAGE_BYTES;
    return [new Uint8Array(buffer), new Uint32Array(buffer), new DataView(buffer)];
  }
}
