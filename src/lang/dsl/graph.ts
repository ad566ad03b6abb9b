import type { Removal } from "../../types/api/editing.ts";
import type { Span } from "../../types/diagnostic.ts";
import type { Literal } from "./ast.ts";
import type { Overload } from "./definition.ts";
import type { Source } from "./source.ts";
import type { Type } from "./types.ts";

/** One side of a branch, or the whole program. */
export interface Arm {
  readonly results: Node[];
  /** Stores, and the branches that hold them. They run even if nothing uses them. */
  readonly effects: Node[];
  /** The values of a pipeline's statements. Each that is used at all is computed here, and no later. */
  readonly bound: Node[];
}

export type Operation =
  | { readonly kind: "constant"; readonly value: Literal["value"] }
  | { readonly kind: "input"; readonly name: string }
  | { readonly kind: "call"; readonly fn: Overload }
  // Its argument is the condition. It has as many results as each of its arms.
  | { readonly kind: "branch"; readonly arms: readonly [Arm, Arm] }
  // Its argument is a branch.
  | { readonly kind: "result"; readonly index: number };

/** A typed value. Its id is above those of all that it is computed from. */
export type Node = Operation & {
  readonly id: number;
  readonly type: Type;
  readonly args: readonly Node[];
  readonly source: Source;
  readonly span: Span;
};

export function typesOf(nodes: readonly Node[]): Type[] {
  return nodes.map(({ type }) => type);
}

export function emptyArm(): Arm {
  return { results: [], effects: [], bound: [] };
}

/** Makes each distinct computation once. A variable is then only a name for a node, however often it is used. */
export class Graph {
  readonly nodes: Node[] = [];
  readonly main = emptyArm();
  /** Text that became no node. */
  readonly skipped: Omit<Removal, "text">[] = [];
  /** The program being checked. */
  source!: Source;
  private readonly open = [this.main];
  private readonly known = new Map<string, Node>();
  /** For each pointer that has been stored through, a number that changes whenever what it points at may have. */
  private readonly versions = new Map<Node, number>();
  private latestVersion = 0;

  get arm(): Arm {
    return this.open.at(-1)!;
  }

  constant(type: Type, value: Literal["value"], span: Span): Node {
    const text = typeof value === "object" ? JSON.stringify(value.map(String)) : value;
    return this.node(`${type} ${text}`, { kind: "constant", value }, type, [], span);
  }

  input(name: string, type: Type, span: Span): Node {
    return this.node(`$${name}`, { kind: "input", name }, type, [], span);
  }

  call(fn: Overload, args: readonly Node[], span: Span): Node {
    const operation = { kind: "call", fn } as const;
    if (fn.writes !== undefined) {
      const store = this.node(undefined, operation, fn.returns, args, span);
      this.versions.set(args[fn.writes]!, ++this.latestVersion);
      this.arm.effects.push(store);
      return store;
    }
    const keys = args.map((arg) => `${arg.id}:${this.versions.get(arg) ?? ""}`);
    if (fn.commutative) keys.unshift(...keys.splice(0, 2).sort());
    return this.node(`${fn.name}(${keys.join()})`, operation, fn.returns, args, span);
  }

  /** What is made from now until `leave` belongs to a new arm. */
  enter(): void {
    this.open.push(emptyArm());
  }

  leave(): Arm {
    const arm = this.open.pop()!;
    if (arm.effects.length > 0) this.forgetLoads();
    return arm;
  }

  /** Gives a node for each pair of results. */
  branch(condition: Node, arms: readonly [Arm, Arm], span: Span): Node[] {
    const hasEffects = arms.some(({ effects }) => effects.length > 0);
    const ids = arms.map(({ results }) => results.map(({ id }) => id).join());
    const key = hasEffects ? undefined : `?${condition.id} ${ids.join(" ")}`;
    const branch = this.node(key, { kind: "branch", arms }, "void", [condition], span);
    if (hasEffects) {
      this.arm.effects.push(branch);
      // A load that the second arm shared with what follows would be made before the first arm's stores.
      this.forgetLoads();
    }
    return arms[0].results.map(({ type }, index) =>
      this.node(`#${branch.id} ${index}`, { kind: "result", index }, type, [branch], span),
    );
  }

  private forgetLoads(): void {
    for (const pointer of this.versions.keys()) this.versions.set(pointer, ++this.latestVersion);
  }

  private node(key: string | undefined, operation: Operation, type: Type, args: readonly Node[], span: Span): Node {
    const earlier = key && this.known.get(key);
    if (earlier && args.length > 0) this.skipped.push({ span, reason: "repeated" });
    if (earlier) return earlier;
    const node = Object.assign(operation, { id: this.nodes.length, type, args, source: this.source, span });
    this.nodes.push(node);
    if (key) this.known.set(key, node);
    return node;
  }
}
