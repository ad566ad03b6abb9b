/**
 * What is read of a value: all of it, or only whether it is NULL, how long it is, and some parts of its children. A
 * struct's children are its fields. A list has one, its element, and so has a map, whose element is a key and a value.
 */
export type Parts = "all" | readonly (Parts | undefined)[];

export function partsOfChild(parts: Parts, child: number): Parts | undefined {
  return parts === "all" ? parts : parts[child];
}

export function onlyChild(child: number, parts: Parts | undefined): Parts {
  return Array.from({ length: child + 1 }, (_, i) => (i === child ? parts : undefined));
}

export function uniteParts(x: Parts | undefined, y: Parts | undefined): Parts | undefined {
  if (!x || !y) return x ?? y;
  if (x === "all" || y === "all") return "all";
  return Array.from({ length: Math.max(x.length, y.length) }, (_, child) => uniteParts(x[child], y[child]));
}
