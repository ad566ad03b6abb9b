import type { FilePlan, GroupAccount, PageUse } from "../../storage/scan/scan-account.ts";
import type { FileScanReport, ScanReport, SkipReason } from "../../types/api/report.ts";
import { groupBy } from "../../types/collections.ts";

const MAX_FILES = 256;
const MAX_SKIPPED_RANGES = 8192;

/** What is known of a scan when it starts. */
export interface ScanTrace {
  readonly report: ScanReport;
  readonly files: readonly FilePlan[] | undefined;
}

/** `accounts` are the workers', if the scan was measured. */
export function scanReport({ report, files }: ScanTrace, accounts?: readonly GroupAccount[]): ScanReport {
  if (!files) return report;
  const byFile = groupBy(accounts ?? [], ({ file }) => file);
  const skippedBy: Partial<Record<SkipReason, number>> = {};
  let { runsSkipped } = report;
  const reports = files.map(({ name, leaves, groups }): FileScanReport => {
    const own = byFile.get(name) ?? [];
    const byGroup = groupBy(own, ({ group }) => group);
    const skipped: { from: number; to: number; reason: SkipReason }[] = [];
    let pagesSkipped = 0;
    for (const { id, rows, skipped: planned } of groups) {
      const work = byGroup.get(id) ?? [];
      const reason = planned ?? reasonForAll(work, rows);
      if (!reason) {
        pagesSkipped += unusedPages(work.flatMap(({ pages }) => pages));
        continue;
      }
      skippedBy[reason] = (skippedBy[reason] ?? 0) + 1;
      // These two were counted as the summaries were tested.
      if (reason !== "statistics" && reason !== "runtime filter") runsSkipped++;
      const last = skipped.at(-1);
      if (last?.to === id && last.reason === reason) last.to++;
      else skipped.push({ from: id, to: id + 1, reason });
    }
    const bytesRead = own.reduce((sum, account) => sum + account.bytesRead, 0);
    return { name, leaves, skipped, ...(accounts && { pagesSkipped, bytesRead }) };
  });
  return {
    ...report,
    runsSkipped,
    rowsSkipped: (accounts ?? []).reduce((sum, { rows, skipped }) => sum + (skipped ? rows : 0), report.rowsSkipped),
    skippedBy,
    ...(accounts && { pagesSkipped: reports.reduce((sum, { pagesSkipped }) => sum + pagesSkipped!, 0) }),
    files: bounded(reports),
  };
}

function reasonForAll(work: readonly GroupAccount[], rows: number): SkipReason | undefined {
  const isAll = work.every(({ skipped }) => skipped) && work.reduce((sum, each) => sum + each.rows, 0) >= rows;
  return isAll ? work[0]?.skipped : undefined;
}

function unusedPages(uses: readonly PageUse[]): number {
  let unused = 0;
  for (const ofColumn of groupBy(uses, ({ column }) => column).values()) {
    let reached = 0;
    for (const { from, to } of ofColumn.sort((x, y) => x.from - y.from)) {
      unused += Math.max(0, from - reached);
      reached = Math.max(reached, to);
    }
    unused += ofColumn.reduce((most, { count }) => Math.max(most, count - reached), 0);
  }
  return unused;
}

function bounded(files: readonly FileScanReport[]): FileScanReport[] {
  let room = MAX_SKIPPED_RANGES;
  return files.slice(0, MAX_FILES).map((file) => {
    const skipped = file.skipped.slice(0, room);
    room -= skipped.length;
    return skipped.length < file.skipped.length ? { ...file, skipped, isCutShort: true } : file;
  });
}
