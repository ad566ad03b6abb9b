import { compile } from "../../client/dsl.ts";
import type { Database } from "../../client/index.ts";
import type { Landmark, Point } from "../charts/chart-data.ts";
import { measure } from "../experiment/measure.ts";
import type { Lesson, LoopTrial, QueryTrial } from "./lesson.ts";

export interface Readings {
  readonly points: readonly Point[];
  readonly fraction: number;
  readonly clockGHz: number;
  readonly landmarks: readonly Landmark[];
}

async function cyclesOf(trial: QueryTrial | LoopTrial, db: Database, cyclesPerMs: number): Promise<number> {
  if ("loop" in trial) {
    trial.prepare?.();
    const start = performance.now();
    trial.loop();
    return (performance.now() - start) * cyclesPerMs;
  }
  const { sql, settings, cyclesIn } = trial;
  if (cyclesIn) return cyclesIn(await db.explain(sql, { settings, analyze: true }));
  const result = await db.execute(sql, { settings });
  await result.release();
  return result.timings.run * cyclesPerMs;
}

/** Runs a lesson's experiment in a database that has one thread and no other use. Its loops block the calling thread. */
export async function runExperiment(
  db: Database,
  lesson: Lesson,
  budgetMs: number,
  onReadings: (readings: Readings) => void,
): Promise<void> {
  const lab = { db, compile };
  const { clockGHz } = await db.explain("SELECT 1");
  if (lesson.setup) await db.queryText(lesson.setup);
  const trials = (await lesson.trials(lab)).map((trial) => ({
    place: { series: trial.series, x: trial.x },
    run: async (): Promise<number> => (await cyclesOf(trial, db, clockGHz * 1e6)) / trial.units,
  }));
  let readings!: Readings;
  await measure(trials, {
    budgetMs,
    onPoints: (points, fraction) => onReadings((readings = { points, fraction, clockGHz, landmarks: [] })),
  });
  // Last, as they matter least if time runs out.
  if (lesson.landmarks) onReadings({ ...readings, landmarks: await lesson.landmarks(lab) });
}
