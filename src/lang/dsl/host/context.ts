import { BUMP_BYTES, initialiseBump, resetBump, takeFromBump } from "../../../storage/memory/bump.ts";
import { type Arena, Heap, MAX_MEMORY_LIMIT } from "../../../storage/memory/heap.ts";
import { type Address, createMemory } from "../../../storage/memory/memory.ts";
import { type Diagnostic, invalidInput } from "../../../types/diagnostic.ts";

/** Generated code gets the address of a bump allocator, which is followed by the address of its constants. */
export const CONSTANTS_OFFSET = BUMP_BYTES;
/** Every piece starts on a multiple of this, so a typed array can view it. */
export const ALIGNMENT = 8;

let heap: Heap | undefined;

/** A thread's programs and contexts share one memory, as a process can reserve only so many. */
export function threadHeap(): Heap {
  if (!heap) {
    heap = new Heap(createMemory(false));
    heap.limit = MAX_MEMORY_LIMIT;
  }
  return heap;
}

const orphans = new FinalizationRegistry<Arena>((arena) => threadHeap().release(arena));

/** An arena that lasts as long as `owner`. */
export function arenaOf(owner: object): Arena {
  const arena = threadHeap().createArena();
  orphans.register(owner, arena);
  return arena;
}

/** The state of one execution at a time. */
export class ExecutionState {
  readonly heap = threadHeap();
  readonly context: ExecContext;
  readonly frame: Address;
  /** What each `ptr` stands for. */
  readonly objects: unknown[] = [];
  readonly failures = new Set<Diagnostic>();
  private readonly arena = arenaOf(this);
  private isBusy = false;

  constructor(context: ExecContext) {
    this.context = context;
    this.frame = this.heap.allocate(this.arena, CONSTANTS_OFFSET + 4);
    initialiseBump(this.heap, this.frame, this.arena);
  }

  begin(input: unknown, output: unknown, constants: Address): void {
    if (this.isBusy) throw invalidInput("This ExecContext is already in use.");
    this.isBusy = true;
    this.objects.push(input, output, this.context);
    this.heap.setWord(this.frame + CONSTANTS_OFFSET, constants);
  }

  take(bytes: number): Address {
    return takeFromBump(this.heap, this.frame, Math.ceil(bytes / ALIGNMENT) * ALIGNMENT);
  }

  end(): void {
    this.isBusy = false;
    while (this.objects.length > 0) this.objects.pop();
    if (this.failures.size > 0) this.failures.clear();
    resetBump(this.heap, this.frame);
  }
}

export const EXECUTION_STATE = Symbol("execution state");

/** An arena for strings and lists, which is emptied after each execution and keeps its size. It belongs to one thread. */
export class ExecContext {
  readonly [EXECUTION_STATE] = new ExecutionState(this);
}
