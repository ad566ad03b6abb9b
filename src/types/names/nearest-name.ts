/** Longer names are compared by this many leading characters, which bounds the quadratic cost of a comparison. */
const COMPARED_LENGTH = 64;

/** The candidate that `name` is most likely a slip for, ignoring case, if any is close. */
export function nearestName(name: string, candidates: Iterable<string>): string | undefined {
  const wanted = name.slice(0, COMPARED_LENGTH).toLowerCase();
  let nearest: string | undefined;
  let least = Infinity;
  for (const candidate of candidates) {
    const other = candidate.slice(0, COMPARED_LENGTH).toLowerCase();
    const distance = editDistance(wanted, other);
    const leavesPartOut = wanted.length > 2 && other.includes(wanted);
    const close = leavesPartOut || distance <= Math.max(wanted.length, other.length) / 2;
    if (close && distance < least) [nearest, least] = [candidate, distance];
  }
  return nearest;
}

/** The hint for an error about an unknown name. */
export function didYouMean(name: string, candidates: Iterable<string>): string | undefined {
  const nearest = nearestName(name, candidates);
  return nearest === undefined ? undefined : `Did you mean "${nearest}"?`;
}

/** Counts insertions, deletions, replacements and swaps of neighbours. */
function editDistance(a: string, b: string): number {
  let twoBack: number[] = [];
  let previous = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const replaced = previous[j - 1]! + (a[i - 1] === b[j - 1] ? 0 : 1);
      const swapped = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? twoBack[j - 2]! + 1 : Infinity;
      row.push(Math.min(replaced, swapped, previous[j]! + 1, row[j - 1]! + 1));
    }
    [twoBack, previous] = [previous, row];
  }
  return previous[b.length]!;
}
