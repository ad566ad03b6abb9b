import { formatCount } from "./counts.ts";
import { type ScanReport, SKIP_REASONS } from "./report.ts";

/** Such as `7 by statistics, 2 by Bloom filter`. */
export function printSkippedBy({ skippedBy = {} }: ScanReport): string {
  return SKIP_REASONS.filter((reason) => skippedBy[reason])
    .map((reason) => `${formatCount(skippedBy[reason]!)} by ${reason}`)
    .join(", ");
}
