import { type Address, type Memory, RESERVED_BYTES } from "./memory.ts";

/** Blocks start and end on cache lines, and are measured in them. */
export const LINE_BYTES = 64;

/** SIMD loops read past their last row, and a lookup by a 16-bit code there may read past its table. */
const GUARD_BYTES = 2 << 20;

// The words of a block's header, which is the line before its address.
const SIZE = -16;
const SIZE_BEFORE = -15;
const IS_FREE = -14;
const NEXT = -13;
const PREVIOUS = -12;
/** For the block's user. */
export const OWNER = -11;

// Words of the reserved area.
const TOP = 32;
const FREE_LISTS = 64;
const FIRST_BLOCK = RESERVED_BYTES + LINE_BYTES;

/**
 * Carves the memory into blocks, with a free list for each power of two; a freed block joins its free neighbours.
 * All state is in the memory itself, and the caller holds the lock.
 */
export class Blocks {
  private readonly memory: Memory;

  constructor(memory: Memory) {
    this.memory = memory;
  }

  get(block: Address, word: number): number {
    return this.memory.words[(block >>> 2) + word]!;
  }

  set(block: Address, word: number, value: number): void {
    this.memory.words[(block >>> 2) + word] = value;
  }

  /** In lines, with the header. */
  sizeOf(block: Address): number {
    return this.get(block, SIZE);
  }

  /** Returns zero when the address space is used up. */
  allocate(lines: number): Address {
    for (let list = freeList(lines); list <= freeList(2 ** 26); list += 4) {
      let tries = 16;
      for (let block = this.get(list, 0); block && tries-- > 0; block = this.get(block, NEXT)) {
        const spare = this.sizeOf(block) - lines;
        if (spare < 0) continue;
        this.unlink(list, block);
        this.writeHeader(block, lines, false);
        if (spare > 0) this.addFree(block + lines * LINE_BYTES, spare);
        return block;
      }
    }
    const top = this.get(0, TOP) || FIRST_BLOCK;
    const end = top + lines * LINE_BYTES;
    if (!this.memory.growTo(end + GUARD_BYTES)) return 0;
    this.set(0, TOP, end);
    this.writeHeader(top, lines, false);
    return top;
  }

  free(block: Address): void {
    let lines = this.sizeOf(block);
    const before = block - this.get(block, SIZE_BEFORE) * LINE_BYTES;
    const after = block + lines * LINE_BYTES;
    if (before !== block && this.get(before, IS_FREE)) {
      lines += this.removeFree(before);
      block = before;
    }
    if (after === this.get(0, TOP)) this.set(0, TOP, block);
    else this.addFree(block, lines + (this.get(after, IS_FREE) ? this.removeFree(after) : 0));
  }

  /** Puts a block first in the list whose head is the word at `list`. A block is in one list at a time. */
  link(list: Address, block: Address): void {
    const next = this.get(list, 0);
    this.set(block, NEXT, next);
    this.set(block, PREVIOUS, 0);
    if (next) this.set(next, PREVIOUS, block);
    this.set(list, 0, block);
  }

  unlink(list: Address, block: Address): void {
    const next = this.get(block, NEXT);
    const previous = this.get(block, PREVIOUS);
    if (next) this.set(next, PREVIOUS, previous);
    if (previous) this.set(previous, NEXT, next);
    else this.set(list, 0, next);
  }

  private removeFree(block: Address): number {
    this.unlink(freeList(this.sizeOf(block)), block);
    return this.sizeOf(block);
  }

  private addFree(block: Address, lines: number): void {
    this.writeHeader(block, lines, true);
    this.link(freeList(lines), block);
  }

  private writeHeader(block: Address, lines: number, isFree: boolean): void {
    this.set(block, SIZE, lines);
    this.set(block, IS_FREE, Number(isFree));
    this.set(block + lines * LINE_BYTES, SIZE_BEFORE, lines);
  }
}

function freeList(lines: number): Address {
  return 4 * (FREE_LISTS + 31 - Math.clz32(lines));
}
