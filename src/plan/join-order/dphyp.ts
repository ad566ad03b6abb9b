/** Two disjoint sets of nodes, a bit for each, that can be joined once each is whole. */
export type Hyperedge = readonly [number, number];

/** Sets are the bits of a small integer. */
export const MAX_NODES = 30;

export interface PairVisitor {
  /** Whether the pairs visited so far have made this set. Single nodes always are made. */
  isMade(this: void, set: number): boolean;
  /** Gets two made sets that neighbour each other, though no edge need lie wholly between them. */
  visit(this: void, a: number, b: number): void;
}

/**
 * DPhyp, by Moerkotte and Neumann: visits each pair of connected sets that an edge joins, once, and only after every pair
 * that makes either set. Returns false if it gave up, having looked at `budget` sets.
 */
export function enumeratePairs(
  nodeCount: number,
  edges: readonly Hyperedge[],
  budget: number,
  { isMade, visit }: PairVisitor,
): boolean {
  const directed = edges.flatMap(([a, b]): Hyperedge[] => [
    [a, b],
    [b, a],
  ]);
  const isSimple = ([from, to]: Hyperedge): boolean => from === lowest(from) && to === lowest(to);
  const complex = directed.filter((edge) => !isSimple(edge));
  const adjacent = new Int32Array(nodeCount);
  for (const [from, to] of directed.filter(isSimple)) adjacent[31 - Math.clz32(from)]! |= to;
  let steps = 0;

  /** The lowest node of each set that an edge leads to. */
  const neighbours = (set: number, excluded: number): number => {
    let found = 0;
    for (let rest = set; rest; rest &= rest - 1) found |= adjacent[31 - Math.clz32(lowest(rest))]!;
    for (const [from, to] of complex) if ((from & set) === from && !(to & (set | excluded))) found |= lowest(to);
    return found & ~(set | excluded);
  };

  /** Gives `take` each made set that grows out of `set` without the excluded nodes, smaller ones first. */
  const grow = (set: number, excluded: number, take: (grown: number) => void): void => {
    const next = neighbours(set, excluded);
    const after = (added: number): number => (added - next) & next;
    for (let added = after(0); added && ++steps < budget; added = after(added))
      if (isMade(set | added)) take(set | added);
    for (let added = after(0); added && steps < budget; added = after(added)) grow(set | added, excluded | next, take);
  };

  const pairWithComplements = (set: number): void => {
    const excluded = set | upTo(lowest(set));
    const next = neighbours(set, excluded);
    for (let rest = next; rest && ++steps < budget; rest ^= highest(rest)) {
      const start = highest(rest);
      visit(set, start);
      grow(start, excluded | (next & upTo(start)), (complement) => visit(set, complement));
    }
  };

  for (let start = 1 << (nodeCount - 1); start; start >>= 1) {
    pairWithComplements(start);
    grow(start, upTo(start), pairWithComplements);
  }
  return steps < budget;
}

function lowest(set: number): number {
  return set & -set;
}

function highest(set: number): number {
  return 1 << (31 - Math.clz32(set));
}

/** A node and all lower ones. */
function upTo(node: number): number {
  return node | (node - 1);
}
