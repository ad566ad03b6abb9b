// Node 20 has neither `Map.groupBy` nor `Math.sumPrecise`.

const MOST_RECALLED = 512;

export function append<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  if (!lists.get(key)?.push(item)) lists.set(key, [item]);
}

export function groupBy<Item, Key>(items: readonly Item[], keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) append(groups, keyOf(item), item);
  return groups;
}

export function sumOf<Item>(items: readonly Item[], amount: (item: Item) => number): number {
  return items.reduce((sum, item) => sum + amount(item), 0);
}

/** Looks `key` up in a cache that keeps what was used last. */
export function recall<Key, Item>(cache: Map<Key, Item>, key: Key, create: () => Item, limit = MOST_RECALLED): Item {
  const item = cache.get(key) ?? create();
  cache.delete(key);
  cache.set(key, item);
  if (cache.size > limit) cache.delete(cache.keys().next().value as Key);
  return item;
}
