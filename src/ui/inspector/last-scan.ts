import type { FileScanReport, PlanReport, SkipReason } from "../../types/api/report.ts";
import { sumOf } from "../../types/collections.ts";
import { nodesOf } from "../store/reports/selection.ts";
import type { EditorTab } from "../store/state.ts";

/** What a query did with a file. Of a file that it scanned twice, only what both scans skipped counts. */
export interface LastScan {
  /** Of the query's tab. */
  readonly title: string;
  /** By row group. */
  readonly skipped: ReadonlyMap<number, SkipReason>;
  readonly leaves: ReadonlySet<number>;
  readonly pagesSkipped: number;
  readonly bytesRead: number;
  readonly isCutShort: boolean;
}

function scansOf(plan: PlanReport, name: string): FileScanReport[] {
  return nodesOf(plan).flatMap(({ scan }) => scan?.files?.filter((file) => file.name === name) ?? []);
}

function skippedBy({ skipped }: FileScanReport): Map<number, SkipReason> {
  return new Map(
    skipped.flatMap(({ from, to, reason }) => Array.from({ length: to - from }, (_, i) => [from + i, reason] as const)),
  );
}

/** Of the latest result in any tab whose query scanned the file. */
export async function lastScanOf(tabs: readonly EditorTab[], name: string): Promise<LastScan | undefined> {
  const runs = tabs.flatMap(({ title, run }) => (run.status === "done" ? { title, run } : []));
  for (const { title, run } of runs.sort((x, y) => y.run.id - x.run.id)) {
    const report = await run.result.report().catch(() => undefined);
    const scans = report ? scansOf(report.plan, name) : [];
    const [first, ...others] = scans.map(skippedBy);
    if (!first) continue;
    return {
      title,
      skipped: new Map([...first].filter(([group]) => others.every((other) => other.has(group)))),
      leaves: new Set(scans.flatMap(({ leaves }) => leaves)),
      pagesSkipped: Math.min(...scans.map(({ pagesSkipped = 0 }) => pagesSkipped)),
      bytesRead: sumOf(scans, ({ bytesRead = 0 }) => bytesRead),
      isCutShort: scans.some(({ isCutShort }) => isCutShort),
    };
  }
  return undefined;
}
