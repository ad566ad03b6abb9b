import { formatBytes } from "../bytes.ts";
import { countOf, formatCount } from "../counts.ts";
import { type IcebergReport, type RuntimeFilterReport, type ScanReport, SKIP_REASONS } from "./report.ts";
import type { Traffic } from "./traffic.ts";
import type { TrinoStatus } from "./trino.ts";

// The parts of a scan's report as text, for EXPLAIN ANALYZE and the page alike.

/** Such as `7 by statistics, 2 by Bloom filter`. */
export function printSkippedBy({ skippedBy = {} }: ScanReport): string {
  return SKIP_REASONS.filter((reason) => skippedBy[reason])
    .map((reason) => `${formatCount(skippedBy[reason]!)} by ${reason}`)
    .join(", ");
}

const FILTER_METHODS = { in: "a list", range: "a range", bitmap: "a bitmap", bloom: "a Bloom filter" } as const;

export function printRuntimeFilter({ subject, method, keys }: RuntimeFilterReport): string {
  return `${subject} in ${FILTER_METHODS[method]} of ${formatCount(keys)} ${keys === 1 ? "key" : "keys"}`;
}

/** Such as `manifests 1 of 4, data files 2 of 30, delete files 1`. */
export function printIcebergReads({ manifests, dataFiles, deleteFiles }: IcebergReport): string {
  const share = ({ read, of }: IcebergReport["manifests"]): string => `${formatCount(read)} of ${formatCount(of)}`;
  return `manifests ${share(manifests)}, data files ${share(dataFiles)}, delete files ${formatCount(deleteFiles)}`;
}

export function printTraffic({
  requests,
  retries,
  bytesFetched,
  cacheHits,
  bytesFromCache,
  wholeBecause,
}: Traffic): string {
  return [
    countOf(requests, "request") + (retries > 0 ? ` (${retries} repeated)` : ""),
    `${formatBytes(bytesFetched)} fetched`,
    countOf(cacheHits, "cache hit") + (cacheHits > 0 ? ` (${formatBytes(bytesFromCache)})` : ""),
    ...(wholeBecause ? [`downloaded whole as ${wholeBecause}`] : []),
  ].join(", ");
}

export function printTrinoStatus({ state, id, rowsScanned, rowsReceived, bytesReceived }: TrinoStatus): string {
  if (state === undefined) return "not sent";
  const [scanned, received] = [rowsScanned, rowsReceived].map((rows) => formatCount(rows));
  return `${state.toLowerCase()}: ${scanned} rows scanned, ${received} received in ${formatBytes(bytesReceived)} (query ${id})`;
}
