import type { MorselSource } from "../storage/scan/morsel.ts";
import type { Progress } from "../types/api/results.ts";
import type { TrinoStatus } from "../types/api/trino.ts";

/** Counts the morsels that workers have claimed from the query's scans. */
export class ProgressMeter {
  private expectedRows = 0;
  private readonly scans: { source: MorselSource; weight: number; claimed: () => number }[] = [];

  private readonly sent = new Map<TrinoStatus, number>();

  expect(rows: number): void {
    this.expectedRows += rows;
  }

  /** `weight` is the scan's share of what was expected, which includes the rows that it skips. `claimed` is a share too. */
  watch(source: MorselSource, weight: number, claimed: () => number): void {
    this.scans.push({ source, weight, claimed });
  }

  follow(status: TrinoStatus, weight: number): void {
    this.sent.set(status, weight);
  }

  read(): Progress {
    let [done, rowsScanned] = [0, 0];
    for (const { source, weight, claimed } of this.scans) {
      const share = source.morselCount ? Math.min(1, claimed()) : 1;
      done += share * weight;
      rowsScanned += Math.round(share * source.rowCount);
    }
    for (const [status, weight] of this.sent) {
      done += status.fraction * weight;
      rowsScanned += status.rowsScanned;
    }
    const fraction = this.expectedRows && Math.min(1, done / this.expectedRows);
    return { fraction, rowsScanned, ...(this.sent.size > 0 && { trino: [...this.sent.keys()] }) };
  }
}
