export function isUrl(name: string): boolean {
  return /^[a-z][a-z\d]+:\/\//i.test(name);
}

/** The part of a file's name that tells its format and its partitions. Only an HTTP URL has a query. */
export function withoutQuery(name: string): string {
  return /^https?:\/\//i.test(name) ? name.replace(/[?#].*/s, "") : name;
}

export function isDataFile(name: string): boolean {
  return /\.(parquet|[ct]sv|json|jsonl|ndjson|arrows?|feather)(\.gz|\.zst)?$/i.test(name);
}

/** What writers and systems leave beside data: `_SUCCESS`, `.part-0.crc`, `_temporary/`. `_key=1/` is a partition. */
export function isStrayFile(name: string): boolean {
  return name.startsWith(".") || (name.startsWith("_") && !name.includes("=") && !isDataFile(name));
}
