import type { PrimitiveReport, Report, ScanStepReport, Work } from "../../types/api/report.ts";
import { sumOf } from "../../types/collections.ts";

/** A time of fewer of the clock's steps than this may be out by a third or more. */
const MIN_CLOCK_STEPS = 10;
/** Shares are whole tenths of a per cent. */
const WHOLE = 1000;

export interface TraceRow extends Omit<Work, "timedMs"> {
  readonly name: string;
  readonly node: number;
  /** Missing for a step of a scan. */
  readonly primitive?: PrimitiveReport;
  /** Estimated for a primitive, and measured for a step of a scan. */
  readonly bytes: number;
  readonly gigabytesPerSecond: number | undefined;
  readonly isRough: boolean;
  readonly permille: number;
}

export interface Trace {
  readonly pipelines: readonly (readonly TraceRow[])[];
  readonly outside: Pick<TraceRow, "workerMs" | "permille">;
  /** How far the rows' times, which are scaled up from samples, add up to more than the workers' time. */
  readonly excessMs: number;
}

/** Rounds so that the parts still add up to the whole, by giving what is left to the largest remainders. */
function apportion(amounts: readonly number[]): number[] {
  const total = sumOf(amounts, (amount) => amount);
  const exact = amounts.map((amount, i) => (total > 0 ? (WHOLE * amount) / total : i === 0 ? WHOLE : 0));
  const parts = exact.map(Math.floor);
  const left = WHOLE - sumOf(parts, (part) => part);
  for (const i of [...exact.keys()].sort((a, b) => (exact[b]! % 1) - (exact[a]! % 1)).slice(0, left)) parts[i]!++;
  return parts;
}

export function isRough(
  { calls = 0, timedMs = 0 }: Partial<Work>,
  { clockStepMs }: NonNullable<Report["time"]>,
): boolean {
  return calls > 0 && timedMs < MIN_CLOCK_STEPS * clockStepMs;
}

export function traceOf({ pipelines }: Report, time: NonNullable<Report["time"]>): Trace {
  const rowOf = (source: PrimitiveReport | ScanStepReport): Omit<TraceRow, "permille"> => {
    const { name, node, calls = 0, rows = 0, workerMs = 0, cyclesPerRow = 0 } = source;
    const own =
      "bytes" in source ? { bytes: source.bytes } : { bytes: rows * source.estimatedBytesPerRow, primitive: source };
    const gigabytesPerSecond = workerMs > 0 ? own.bytes / workerMs / 1e6 : undefined;
    return {
      name,
      node,
      calls,
      rows,
      workerMs,
      cyclesPerRow,
      ...own,
      gigabytesPerSecond,
      isRough: isRough(source, time),
    };
  };
  const groups = pipelines.map(({ scanSteps = [], primitives }) => [...scanSteps, ...primitives].map(rowOf));
  const times = groups.flat().map(({ workerMs }) => workerMs);
  const rest = times.reduce((left, workerMs) => left - workerMs, time.workerMs);
  const shares = apportion([Math.max(0, rest), ...times]).values();
  const nextShare = (): number => shares.next().value!;
  return {
    outside: { workerMs: Math.max(0, rest), permille: nextShare() },
    pipelines: groups.map((rows) => rows.map((row) => ({ ...row, permille: nextShare() }))),
    excessMs: Math.max(0, -rest),
  };
}
