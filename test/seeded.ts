/** A Lehmer generator. The seed must be above 0. */
export function seeded(seed) {
  const below = (bound) => (seed = (seed * 48271) % 2147483647) % bound;
  return { below, pick: (items) => items[below(items.length)] };
}
