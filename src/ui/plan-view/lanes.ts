import type { MorselReport, PipelineReport } from "../../types/api/report.ts";
import { groupBy } from "../../types/collections.ts";

export type Morsel = MorselReport & { readonly pipeline: number };

export interface Gap {
  readonly startMs: number;
  readonly endMs: number;
  /** The pipeline that the engine was getting ready. */
  readonly pipeline: number;
}

/** Each worker's morsels, by the worker's number. */
export function lanesOf(pipelines: readonly PipelineReport[]): [number, Morsel[]][] {
  const all = pipelines.flatMap(({ morsels = [] }, pipeline) => morsels.map((morsel) => ({ ...morsel, pipeline })));
  return [...groupBy(all, ({ worker }) => worker)].sort(([a], [b]) => a - b);
}

/** The time before each pipeline's first morsel in which no worker had one. */
export function gapsOf(pipelines: readonly PipelineReport[]): Gap[] {
  let busyUntil = 0;
  return pipelines.flatMap(({ morsels = [] }, pipeline) => {
    if (morsels.length === 0) return [];
    const gap = {
      pipeline,
      startMs: busyUntil,
      endMs: morsels.reduce((first, each) => Math.min(first, each.startMs), Infinity),
    };
    busyUntil = morsels.reduce((last, each) => Math.max(last, each.endMs), busyUntil);
    return gap.endMs > gap.startMs ? [gap] : [];
  });
}

/** Round times from 0 on, which stop short enough of `endMs` to leave room for a label. */
export function ticksOf(endMs: number): number[] {
  const power = 10 ** Math.floor(Math.log10(endMs / 7));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power * 7.5 >= endMs)!;
  return Array.from({ length: Math.floor((0.9 * endMs) / step) + 1 }, (_, i) => Number((i * step).toPrecision(6)));
}
