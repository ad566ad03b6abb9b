/** Suffixes names that clash, ignoring case, as DuckDB does: `x, x, X` become `x, x_1, X_2`. */
export function uniqueNames(names: readonly string[]): string[] {
  const lastSuffix = new Map<string, number>();
  return names.map((name) => {
    const key = name.toLowerCase();
    let unique = name;
    while (lastSuffix.has(unique.toLowerCase())) {
      const suffix = lastSuffix.get(key)! + 1;
      lastSuffix.set(key, suffix);
      unique = `${name}_${suffix}`;
    }
    lastSuffix.set(unique.toLowerCase(), 0);
    return unique;
  });
}
