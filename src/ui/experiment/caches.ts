import type { MachineProfile } from "../../types/api/machine.ts";
import type { Report } from "../../types/api/report.ts";
import { sumOf } from "../../types/collections.ts";
import type { Landmark } from "../charts/chart-data.ts";
import { formatBytes } from "../format.ts";

/** Where each cache is full, on an axis whose unit takes `bytesPerUnit`. */
export function cacheLandmarks({ caches }: Pick<MachineProfile, "caches">, bytesPerUnit: number): Landmark[] {
  return caches.map(({ bytes }, level) => ({
    x: bytes / bytesPerUnit,
    label: `L${level + 1} · ${formatBytes(bytes)}`,
  }));
}

/** Of the pipeline that took longest in an analysed report, or 0 if it has no vectors. */
export function vectorBytesPerRow({ pipelines }: Pick<Report, "pipelines">): number {
  const timeOf = ({ morsels = [] }: Report["pipelines"][number]): number =>
    sumOf(morsels, ({ startMs, endMs }) => endMs - startMs);
  return pipelines.toSorted((a, b) => timeOf(b) - timeOf(a))[0]?.vectorBytesPerRow ?? 0;
}
