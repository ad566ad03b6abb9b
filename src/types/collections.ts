const DEFAULT_LRU_LIMIT = 512;

export function append<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}

/** Node 20 has no `Map.groupBy`. */
export function groupBy<Item, Key>(items: readonly Item[], keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) append(groups, keyOf(item), item);
  return groups;
}

export function sumOf<Item>(items: readonly Item[], amount: (item: Item) => number): number {
  return items.reduce((sum, item) => sum + amount(item), 0);
}

/** Looks `key` up in a cache that evicts the least recently used. */
export function getOrCreateLru<Key, Item>(
  cache: Map<Key, Item>,
  key: Key,
  create: () => Item,
  limit = DEFAULT_LRU_LIMIT,
): Item {
  const item = cache.get(key) ?? create();
  cache.delete(key);
  cache.set(key, item);
  if (cache.size > limit) cache.delete(cache.keys().next().value as Key);
  return item;
}

/** A function of an immutable object that computes each result once. */
export function memoised<Key extends object, Result>(compute: (key: Key) => Result): (key: Key) => Result {
  const results = new WeakMap<Key, Result>();
  return (key) => {
    let result = results.get(key);
    if (result === undefined && !results.has(key)) results.set(key, (result = compute(key)));
    return result as Result;
  };
}

/** The first position below `count` that `isPast` holds for, or else `count`. It must hold for all later ones too. */
export function partitionPoint(count: number, isPast: (position: number) => boolean): number {
  let [low, high] = [0, count];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (isPast(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** Consecutive items that together weigh no more than `limit`, or one that does by itself. */
export function batchByWeight<Item>(items: readonly Item[], weigh: (item: Item) => number, limit: number): Item[][] {
  const groups: Item[][] = [];
  let weight = Infinity;
  for (const item of items) {
    weight += weigh(item);
    if (weight > limit) {
      groups.push([]);
      weight = weigh(item);
    }
    groups.at(-1)!.push(item);
  }
  return groups;
}
