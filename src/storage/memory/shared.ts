import type { Arena, Heap } from "./heap.ts";

export interface RefCounted {
  retain(): void;
  release(): void;
}

/** A value that is freed when the last of those who retained it lets go. */
export class Shared<T> implements RefCounted {
  readonly value: T;
  private readonly free: (value: T) => void;
  private holders = 0;

  constructor(value: T, free: (value: T) => void) {
    this.value = value;
    this.free = free;
  }

  retain(): void {
    this.holders++;
  }

  release(): void {
    if (--this.holders === 0) this.free(this.value);
  }
}

export function shareArena(heap: Heap, arena: Arena): Shared<Arena> {
  return new Shared(arena, () => heap.release(arena));
}
