import type { Builder } from "../../jit/builder.ts";
import type { Value } from "../../jit/value.ts";
import type { Node } from "./graph.ts";
import type { Runtime } from "./runtime.ts";
import { elementsOf, fromParts, partsOf, type Stored } from "./slice.ts";
import type { Type } from "./types.ts";

const [WANTED, DONE] = [1, 2];
/** A cell is a slot for its state and one for each value. */
const SLOT_BYTES = 8;

/**
 * Computes values on demand, with one copy of their code. A branch that needs such a value marks it as wanted and
 * starts the program again, which then computes it on the way. Whatever is costly or can be observed is remembered in
 * a cell too, so nothing of that kind is done twice.
 */
export class LazyValues {
  private readonly b: Builder;
  private readonly cells = new Map<Node, { offset: number; types: readonly Type[] }>();
  private readonly memory: Value;
  private restart!: () => void;

  constructor(runtime: Runtime, remembered: ReadonlyMap<Node, readonly Type[]>) {
    const b = (this.b = runtime.b);
    let offset = 0;
    for (const [node, types] of remembered) {
      this.cells.set(node, { offset, types });
      offset += SLOT_BYTES * (1 + types.length);
    }
    this.memory = runtime.allocate(offset);
    this.memory.fill(b.i32(0), b.i32(offset));
  }

  has(node: Node): boolean {
    return this.cells.has(node);
  }

  restartable(program: () => void): void {
    this.b.loop(({ exit, repeat }) => {
      this.restart = repeat;
      program();
      exit();
    });
  }

  once(node: Node, compute: () => Stored[]): Stored[] {
    this.b.if(this.state(node).ne(DONE), () => this.write(node, compute()));
    return this.read(node);
  }

  whenWanted(node: Node, compute: () => Stored[]): void {
    this.b.if(this.state(node).eq(WANTED), () => this.write(node, compute()));
  }

  demand(node: Node): Stored[] {
    this.b.if(this.state(node).ne(DONE), () => {
      this.setState(node, WANTED);
      this.restart();
    });
    return this.read(node);
  }

  private state(node: Node): Value {
    return this.memory.load("i32", this.cells.get(node)!.offset);
  }

  private setState(node: Node, state: number): void {
    this.memory.store(this.b.i32(state), this.cells.get(node)!.offset);
  }

  private offsetOf(node: Node, value: number, part: number): number {
    return this.cells.get(node)!.offset + SLOT_BYTES * (1 + value) + 4 * part;
  }

  private write(node: Node, values: readonly Stored[]): void {
    values.forEach((value, i) =>
      partsOf(value).forEach((part, j) => this.memory.store(part, this.offsetOf(node, i, j))),
    );
    this.setState(node, DONE);
  }

  private read(node: Node): Stored[] {
    return this.cells.get(node)!.types.map((type, i) =>
      fromParts(
        type,
        elementsOf(type).map((element, j) => this.memory.load(element, this.offsetOf(node, i, j))),
      ),
    );
  }
}
