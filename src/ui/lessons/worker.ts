import { expose } from "comlink";
import { open } from "../../client/index.ts";
import { LESSONS } from "./course/index.ts";
import { type Readings, runExperiment } from "./run.ts";

const BUDGET_MS = 3000;

async function run(index: number, onReadings: (readings: Readings) => unknown): Promise<void> {
  // It ends with this worker, and is not closed first: Chromium may never end a worker whose own worker is just ending.
  const db = await open({ threads: 1 });
  let delivery: unknown;
  await runExperiment(db, LESSONS[index]!, BUDGET_MS, (readings) => void (delivery = onReadings(readings)));
  // Readings go by a channel of their own, which the reply must not overtake.
  await delivery;
}

export type LessonWorker = typeof run;

expose(run);
