import { enumeratePairs, type Hyperedge, MAX_NODES } from "./dphyp.ts";
import { isSeveral } from "./edges.ts";
import type { JoinGraph, JoinTree } from "./graph.ts";

/** The exhaustive search gets a step for this much of the greedy plan's cost, so it takes a small part of the query's time. */
const COST_PER_STEP = 4000;
const MIN_STEPS = 400;
const MAX_STEPS = 20_000;

export function cheapestTree(graph: JoinGraph): JoinTree {
  const greedy = joinGreedily(graph, graph.leaves);
  const count = graph.leaves.length;
  const budget = Math.min(MAX_STEPS, Math.max(MIN_STEPS, greedy.cost / COST_PER_STEP));
  // Even a chain, which has the fewest, takes about n³/6 steps.
  const parts = count > 2 && count <= MAX_NODES && count ** 3 < 6 * budget && searchExhaustively(graph, budget);
  const searched = parts ? joinGreedily(graph, parts) : greedy;
  return searched.cost <= greedy.cost ? searched : greedy;
}

/** The cheapest tree of each part of the graph that hangs together. Undefined if there are too many to try. */
function searchExhaustively(graph: JoinGraph, budget: number): JoinTree[] | undefined {
  const best = new Map(graph.leaves.map((leaf) => [Number(leaf.inputs), leaf]));
  const isWhole = enumeratePairs(graph.leaves.length, hyperedgesOf(graph), budget, {
    isMade: (set) => best.has(set),
    visit(a, b) {
      const link = graph.link(best.get(a)!, best.get(b)!);
      if (!link) return;
      const known = best.get(a | b);
      const rows = known?.rows ?? graph.rowsOf(link);
      const cost = graph.costOf(link, rows);
      if (!known || cost < known.cost) best.set(a | b, graph.treeOf(link, rows, cost));
    },
  });
  if (!isWhole) return undefined;
  const parts: JoinTree[] = [];
  let covered = 0;
  // A set is a greater number than any part of it.
  for (const set of Int32Array.from(best.keys()).sort().reverse()) {
    if (set & covered) continue;
    parts.unshift(best.get(set)!);
    covered |= set;
  }
  return parts;
}

function hyperedgesOf({ leaves, edges: { conditions, attachments } }: JoinGraph): Hyperedge[] {
  const edges = attachments.map(({ needs, right }): readonly bigint[] => [needs, right]);
  leaves.forEach(({ inputs, keyed }, i) => {
    for (const other of leaves.slice(0, i)) if (keyed & other.inputs) edges.push([inputs, other.inputs]);
  });
  for (const { needs, sides } of conditions) {
    const rest = needs & (needs - 1n);
    if (sides || !isSeveral(rest)) edges.push(sides ?? [needs ^ rest, rest]);
  }
  return edges.map(([a, b]) => [Number(a), Number(b)]);
}

/** Always makes the join that gives the fewest rows next, and a cross product only when no join is left. */
function joinGreedily(graph: JoinGraph, trees: readonly JoinTree[]): JoinTree {
  const joinsWith = (b: JoinTree, others: readonly JoinTree[]): JoinTree[] =>
    others.flatMap((a) => {
      const link = graph.link(a, b);
      return link ? graph.treeOf(link) : [];
    });
  let parts = trees;
  let candidates = parts.flatMap((part, i) => joinsWith(part, parts.slice(0, i)));
  while (parts.length > 1) {
    const next =
      candidates.length > 0
        ? candidates.reduce((a, b) => (sizeOf(b) < sizeOf(a) ? b : a))
        : crossSmallest(graph, parts);
    const isApart = (other: JoinTree): boolean => !(other.inputs & next.inputs);
    const others = parts.filter(isApart);
    candidates = [...candidates.filter(isApart), ...joinsWith(next, others)];
    parts = [...others, next];
  }
  return parts[0]!;
}

/** A join without keys is as large as the pairs that it must try. */
function sizeOf({ rows, source }: JoinTree): number {
  return "kind" in source || source.hasKeys ? rows : source.left.rows * source.right.rows;
}

function crossSmallest(graph: JoinGraph, parts: readonly JoinTree[]): JoinTree {
  const [a, b] = parts.filter(({ awaits }) => !awaits).sort((x, y) => x.rows - y.rows);
  return graph.treeOf(graph.innerJoin(a!, b!));
}
