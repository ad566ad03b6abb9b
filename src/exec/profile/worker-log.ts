import type { ScanMeter, ScanStep } from "../../storage/scan/morsel.ts";
import type { GroupAccount } from "../../storage/scan/scan-account.ts";

const { timeOrigin } = performance;

/** Milliseconds that mean the same on every thread. */
export function wallClock(): number {
  return timeOrigin + performance.now();
}

/** One morsel, or several that a worker ran one after another. */
export interface MorselSpan {
  readonly start: number;
  end: number;
  morsels: number;
  rows: number;
}

/** What one worker did in one job, as plain data. */
export interface WorkerLog {
  readonly worker: number;
  busyMs: number;
  morselSpans: MorselSpan[];
  readonly accounts: GroupAccount[];
  readonly steps: Partial<Record<ScanStep, { calls: number; rows: number; bytes: number; milliseconds: number }>>;
}

const MAX_MORSEL_SPANS = 512;

export function logMorsel(log: WorkerLog, start: number, pausedMs: number, rows: number): void {
  const morselSpan = { start, end: wallClock(), morsels: 1, rows };
  log.busyMs += morselSpan.end - start - pausedMs;
  // Neighbours are joined in pairs whenever the list is full, so that a query of any length keeps a short one.
  if (log.morselSpans.length === MAX_MORSEL_SPANS)
    log.morselSpans = log.morselSpans.flatMap((each, i, all) => (i % 2 ? [] : join(each, all[i + 1]!)));
  const last = log.morselSpans.at(-1);
  if (last && last.morsels < log.morselSpans[0]!.morsels) join(last, morselSpan);
  else log.morselSpans.push(morselSpan);
}

function join(first: MorselSpan, second: MorselSpan): MorselSpan {
  return Object.assign(first, {
    end: second.end,
    morsels: first.morsels + second.morsels,
    rows: first.rows + second.rows,
  });
}

export function meterFor({ steps }: WorkerLog): ScanMeter {
  return (step, since, rows, bytes) => {
    const total = (steps[step] ??= { calls: 0, rows: 0, bytes: 0, milliseconds: 0 });
    total.calls++;
    total.rows += rows;
    total.bytes += bytes;
    total.milliseconds += performance.now() - since;
  };
}
