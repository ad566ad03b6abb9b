import { formatCount } from "./counts.ts";
import type { RuntimeFilterReport } from "./report.ts";

const METHODS = { in: "a list", range: "a range", bitmap: "a bitmap", bloom: "a Bloom filter" } as const;

export function printRuntimeFilter({ subject, method, keys }: RuntimeFilterReport): string {
  return `${subject} in ${METHODS[method]} of ${formatCount(keys)} ${keys === 1 ? "key" : "keys"}`;
}
