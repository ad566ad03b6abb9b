import type { Arm, Graph, Node } from "./graph.ts";

/** A longer chain of list functions is cut into several loops, which bounds the depth of staging one. */
const MAX_FUSED_CHAIN = 64;

/** Code that runs under one condition. */
export class Scope {
  readonly parent: Scope | undefined;
  readonly depth: number;
  /** The other arm of the same branch. */
  sibling: Scope | undefined;
  /** In the order in which they are computed. */
  readonly nodes: Node[] = [];
  /** What it is sure to need, of the nodes that it shares with other branches. */
  readonly shared: Node[] = [];

  constructor(parent?: Scope) {
    this.parent = parent;
    this.depth = parent ? parent.depth + 1 : 0;
  }
}

export interface Placement {
  /** The innermost scope that holds all the node's uses. */
  home: Scope;
  /** Where its arguments are needed. It is not `home` if `home` can run without needing the node. */
  inner: Scope;
  /** A branch's two scopes, and which of its results are used. */
  arms?: readonly [Scope, Scope];
  readonly results: number[];
  /** The node whose loop computes the items of this list. If that is another node, the list is never stored. */
  loop: Node | undefined;
  /** How many list functions follow it in that loop. */
  chain: number;
}

interface Demand {
  readonly scopes: Set<Scope>;
  /** Where it is computed if it is used at all. */
  readonly bound: Scope[];
  /** The calls that take it, and `undefined` for any other use. */
  readonly users: (Node | undefined)[];
  readonly results: Set<number>;
}

/** Decides which nodes are computed, under which conditions, and which list functions share a loop. */
export class Schedule {
  readonly main: Arm;
  readonly root = new Scope();
  readonly live: readonly Node[];
  private readonly placements: Placement[] = [];
  private readonly demands: Demand[];

  constructor({ nodes, main }: Pick<Graph, "nodes" | "main">) {
    this.main = main;
    this.demands = nodes.map(() => ({ scopes: new Set(), bound: [], users: [], results: new Set() }));
    this.demandArm(main, this.root, [...main.results.keys()]);
    for (const node of nodes.toReversed()) this.place(node);
    this.live = nodes.filter(({ id }) => this.placements[id]);
    for (const node of this.live) {
      const placement = this.of(node);
      if (this.canSpeculate(node)) placement.home = placement.inner = this.root;
      placement.home.nodes.push(node);
    }
  }

  of(node: Node): Placement {
    return this.placements[node.id]!;
  }

  /** Several branches share it and none is sure to run, so it is computed when the first of them asks. */
  isOnDemand(node: Node): boolean {
    const { home, inner } = this.of(node);
    return home !== inner;
  }

  /** Whether both arms of a branch are computed beforehand, so that it need only select. */
  isSelect(branch: Node & { kind: "branch" }): boolean {
    const { arms, results } = this.of(branch);
    return branch.arms.every(
      (arm, side) => arms![side]!.nodes.length === 0 && results.every((i) => !this.isOnDemand(arm.results[i]!)),
    );
  }

  /** Computing it in vain costs less than a branch would, and cannot be observed. */
  private canSpeculate(node: Node): boolean {
    const isReady = (arg: Node): boolean => this.of(arg).inner === this.root;
    if (!node.args.every(isReady)) return false;
    if (node.kind !== "branch") return node.kind !== "call" || node.fn.isCheap;
    const { results } = this.of(node);
    return node.arms.every((arm) => arm.effects.length === 0 && results.every((i) => isReady(arm.results[i]!)));
  }

  private demand(node: Node, scope: Scope, user?: Node): void {
    this.demands[node.id]!.scopes.add(scope);
    this.demands[node.id]!.users.push(user);
  }

  private demandArm(arm: Arm, scope: Scope, results: readonly number[]): void {
    for (const i of results) this.demand(arm.results[i]!, scope);
    for (const node of arm.effects) this.demand(node, scope);
    for (const node of arm.bound) this.demands[node.id]!.bound.push(scope);
  }

  /** Every user of `node` has been placed. */
  private place(node: Node): void {
    const { scopes, bound, users, results } = this.demands[node.id]!;
    if (scopes.size === 0) return;
    for (const scope of bound) scopes.add(scope);
    const home = [...scopes].reduce(commonScope);
    // What both arms of a branch need, the scope around them needs. A set's iterator also visits what is added.
    for (const scope of scopes) if (scope.sibling && scopes.has(scope.sibling)) scopes.add(scope.parent!);
    const inner = scopes.has(home) ? home : new Scope(home);
    if (inner !== home) for (const scope of scopes) scope.shared.push(node);
    const placement: Placement = { home, inner, results: [...results], loop: node, chain: 0 };
    this.placements[node.id] = placement;

    for (const arg of node.args) this.demand(arg, inner, node);
    if (node.kind === "result") this.demands[node.args[0]!.id]!.results.add(node.index);
    if (node.kind === "call" && node.fn.fusion && node.type.endsWith("list") && home === inner) this.fuse(node, users);
    if (node.kind === "branch") {
      const arms = (placement.arms = [new Scope(inner), new Scope(inner)] as const);
      [arms[0].sibling, arms[1].sibling] = [arms[1], arms[0]];
      node.arms.forEach((arm, side) => this.demandArm(arm, arms[side]!, placement.results));
    }
  }

  /** A list joins the loop of its users if they have just one, in its own scope. */
  private fuse(node: Node & { kind: "call" }, users: Demand["users"]): void {
    const placement = this.of(node);
    const isFilter = node.fn.fusion === "filter";
    let [loop, chain]: [Node | undefined, number] = [undefined, 0];
    for (const user of users) {
      const fusion = user?.kind === "call" ? user.fn.fusion : undefined;
      if (!fusion || (isFilter && fusion !== "reduce")) return;
      if (fusion === "measure") continue;
      const next = this.of(user!);
      if (next.inner !== placement.home || (loop && loop !== next.loop)) return;
      [loop, chain] = [next.loop ?? user, Math.max(chain, next.chain + 1)];
    }
    if (chain <= MAX_FUSED_CHAIN) Object.assign(placement, { loop, chain });
  }
}

function commonScope(x: Scope, y: Scope): Scope {
  while (x !== y && x.parent && y.parent) {
    if (x.depth > y.depth) x = x.parent;
    else y = y.parent;
  }
  return x.depth < y.depth ? x : y;
}
