import { sumOf } from "../../types/collections.ts";
import { toDiagnostic } from "../../types/diagnostic.ts";
import type { Place, Point } from "../charts/chart-data.ts";
import { MIN_RUNS, spreadOf } from "./spread.ts";

export interface Trial<P extends Place = Place> {
  readonly place: P;
  /** Runs once, and gives the figure to plot. */
  readonly run: () => Promise<number>;
}

export interface MeasureOptions<P extends Place> {
  /** Shared equally. A slow trial overruns its share to get a warm-up and `MIN_RUNS` runs. */
  readonly budgetMs: number;
  readonly signal?: AbortSignal;
  /** Gets a point for every trial, measured or not. */
  readonly onPoints: (points: (P & Point)[], fraction: number) => void;
}

const MAX_ROUNDS = 25;
const MAX_WARM_UPS = 10;
/** A browser's clock may tick only every 0.1 ms. */
const MIN_SAMPLE_MS = 3;
/** Drawing a chart takes a core from the work that is being timed. */
const REPORT_EVERY_MS = 300;

class TrialSamples<P extends Place> {
  private readonly trial: Trial<P>;
  private readonly shareMs: number;
  private readonly samples: number[] = [];
  private spentMs = 0;
  private failure: string | undefined;

  constructor(trial: Trial<P>, shareMs: number) {
    this.trial = trial;
    this.shareMs = shareMs;
  }

  get point(): P & Point {
    const { trial, failure, samples } = this;
    if (failure !== undefined) return { ...trial.place, failure };
    return samples.length > 0 ? { ...trial.place, spread: spreadOf(samples) } : trial.place;
  }

  /** It has had enough runs at 1. */
  get fraction(): number {
    const runs = this.samples.length;
    if (this.failure !== undefined) return 1;
    const spent = this.spentMs < this.shareMs ? this.spentMs / this.shareMs : 1;
    return Math.min(runs / MIN_RUNS, Math.max(runs / MAX_ROUNDS, spent));
  }

  async advance(signal: AbortSignal | undefined): Promise<void> {
    try {
      // The browser optimises a function only between calls.
      for (let warmUps = 0; this.samples.length === 0 && warmUps < MAX_WARM_UPS; warmUps++) {
        await this.sample(signal);
        if (this.spentMs > this.shareMs / 4) break;
      }
      this.samples.push(await this.sample(signal));
    } catch (error) {
      signal?.throwIfAborted();
      this.failure = toDiagnostic(error).message;
    }
  }

  private async sample(signal: AbortSignal | undefined): Promise<number> {
    const start = performance.now();
    let [sum, runs] = [0, 0];
    do {
      signal?.throwIfAborted();
      sum += await this.trial.run();
      runs++;
    } while (performance.now() - start < MIN_SAMPLE_MS);
    this.spentMs += performance.now() - start;
    return sum / runs;
  }
}

/** Goes round the trials again and again, so that a busy spell widens every spread instead of moving one point. */
export async function measure<P extends Place>(
  trials: readonly Trial<P>[],
  { budgetMs, signal, onPoints }: MeasureOptions<P>,
): Promise<void> {
  const allSamples = trials.map((trial) => new TrialSamples(trial, budgetMs / trials.length));
  let reportedAt = 0;
  const report = (): void => {
    reportedAt = performance.now();
    onPoints(
      allSamples.map(({ point }) => point),
      sumOf(allSamples, ({ fraction }) => fraction) / allSamples.length,
    );
  };
  report();
  for (let round = 0; round < MAX_ROUNDS; round++)
    for (const samples of allSamples.filter(({ fraction }) => fraction < 1)) {
      await samples.advance(signal);
      if (round === 0 || performance.now() - reportedAt > REPORT_EVERY_MS) report();
    }
  report();
}
