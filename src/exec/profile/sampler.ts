import { now, readClock } from "../../expr/callbacks.ts";
import type { Frame, Slot } from "../../expr/frame.ts";
import { defineRoutine } from "../../jit/routine.ts";
import type { Value } from "../../jit/value.ts";
import type { Address, Memory } from "../../storage/memory/memory.ts";
import type { Primitive, Segment, Tally } from "../pipeline/primitive.ts";
import type { Measurement } from "./trace.ts";

/** Doubles, for each primitive. A timed call counts for all the calls since the last timed one. */
const Counters = { calls: 0, rows: 8, milliseconds: 16, callsCovered: 24, timed: 32, bytes: 40 } as const;
/** For each segment: doubles, then two 32-bit words. `weight` is how many runs this one stands for, or zero if it is not timed. */
const Schedule = {
  runs: 0,
  lastTimedRun: 8,
  milliseconds: 16,
  weight: 24,
  lastReading: 32,
  readingMs: 40,
  countdown: 48,
  random: 52,
  bytes: 56,
} as const;

/** Reading the clock may take this share of a segment's time, at its cost in a loop. A rare reading costs more than that. */
const CLOCK_SHARE = 1 / 100;
/**
 * The gap between timed runs grows with their number, so that even a short pipeline has this many samples. These early
 * ones come on top of the clock's share, and each stands for few runs, so more would cost much and tell little.
 */
const MIN_SAMPLES = 8;
const MAX_GAP = 64;
/** A call that takes longer than this, and than so many mean runs, was paused or did something rare: it stands only for itself. */
const ONE_OFF_MS = 0.25;
const ONE_OFF_RUNS = 8;

let clockCost: number | undefined;

/** The milliseconds that one reading of the clock takes. */
function costOfClock(): number {
  const readings = 1000;
  const attempt = (): number => {
    const start = readClock();
    for (let i = 1; i < readings; i++) readClock();
    return (readClock() - start) / readings;
  };
  return (clockCost ??= Math.min(attempt(), attempt(), attempt()));
}

function addTo(record: Value, field: number, amount: Value | number): void {
  record.store(record.load("f64", field).add(amount), field);
}

function meanRunOf(schedule: Value): Value {
  return schedule.load("f64", Schedule.milliseconds).max(1e-9).div(schedule.load("f64", Schedule.runs));
}

const beginRun = defineRoutine("begin_run", ["ptr", "f64"], [], (b, schedule, readings) => {
  const read = (field: number): Value => schedule.load("f64", field);
  const countdown = schedule.load("i32", Schedule.countdown);
  addTo(schedule, Schedule.runs, 1);
  schedule.store(countdown.sub(1), Schedule.countdown);
  schedule.store(b.constant("f64", 0), Schedule.weight);
  b.if(countdown.ne(0), () => b.return());

  const runs = read(Schedule.runs);
  const affordable = read(Schedule.readingMs).mul(readings).div(CLOCK_SHARE).div(meanRunOf(schedule));
  const meanGap = affordable.min(runs.div(MIN_SAMPLES)).min(MAX_GAP);
  // A fixed gap could fall in step with the data or the morsels, and one that varies much gives a few samples much weight.
  const random = schedule.load("u32", Schedule.random).mul(1_664_525).add(1_013_904_223);
  const share = random
    .to("f64")
    .div(2 ** 33)
    .add(0.75);
  schedule.store(random, Schedule.random);
  schedule.store(share.mul(meanGap).to("i32"), Schedule.countdown);
  schedule.store(runs.sub(read(Schedule.lastTimedRun)), Schedule.weight);
  schedule.store(runs, Schedule.lastTimedRun);
  schedule.store(now(b)[0], Schedule.lastReading);
});

const countCall = defineRoutine("count_call", ["ptr", "ptr", "i32"], [], (b, schedule, counters, rows) => {
  const read = (field: number): Value => schedule.load("f64", field);
  const weight = read(Schedule.weight);
  addTo(counters, Counters.calls, 1);
  addTo(counters, Counters.rows, rows.to("f64"));
  b.if(weight.eq(0), () => b.return());

  const [time] = now(b);
  const timed = time.sub(read(Schedule.lastReading)).sub(read(Schedule.readingMs));
  const isOneOff = timed.gt(meanRunOf(schedule).mul(ONE_OFF_RUNS).max(ONE_OFF_MS));
  const spent = b.select(isOneOff, timed, timed.mul(weight));
  addTo(counters, Counters.timed, timed);
  addTo(counters, Counters.milliseconds, spent);
  addTo(counters, Counters.callsCovered, weight);
  addTo(schedule, Schedule.milliseconds, spent);
  schedule.store(time, Schedule.lastReading);
});

/** What the driver stages around the calls of one run of a segment. */
export interface Probe {
  after(primitive: Primitive): void;
  tally(tally: Tally): void;
}

/**
 * Counts every call and row, and times some runs of each segment, chosen at random. A primitive often takes less than
 * the clock's step; but a step falls within it as often as its length says, so the sum over many calls is right.
 */
export class Sampler {
  private readonly slots = new Map<Segment | Primitive | Tally, Slot>();

  constructor(frame: Frame, segments: readonly Segment[]) {
    for (const segment of segments) {
      this.slots.set(
        segment,
        frame.reserve(Schedule.bytes, (heap, at) => heap.view.setFloat64(at + Schedule.readingMs, costOfClock(), true)),
      );
      for (const primitive of segment.primitives) this.slots.set(primitive, frame.reserve(Counters.bytes));
      for (const tally of segment.tallies) this.slots.set(tally, frame.reserve(8));
    }
  }

  begin(frame: Value, segment: Segment): Probe {
    const { b } = frame;
    const schedule = frame.add(this.slots.get(segment)!);
    beginRun(b, schedule, segment.primitives.length + 1);
    return {
      tally: (tally) => addTo(frame, this.slots.get(tally)!, frame.load("i32", tally.rows.count).to("f64")),
      after: (primitive) => {
        const rows = frame.load("i32", primitive.rows.count);
        // An expansion sees one vector in several calls, and its rows count in the last.
        const pending = primitive === segment.primitives[0] ? segment.expansion?.pending : undefined;
        const counted = pending === undefined ? rows : b.select(frame.load("i32", pending).eq(0), rows, 0);
        countCall(b, schedule, frame.add(this.slots.get(primitive)!), counted);
      },
    };
  }

  measure({ view }: Memory, frames: readonly Address[], primitive: Primitive): Measurement {
    const total = { calls: 0, rows: 0, milliseconds: 0, timedMs: 0 };
    for (const frame of frames) {
      const read = (counter: number): number => view.getFloat64(frame + this.slots.get(primitive)! + counter, true);
      total.calls += read(Counters.calls);
      total.rows += read(Counters.rows);
      total.timedMs += Math.max(0, read(Counters.timed));
      total.milliseconds +=
        (read(Counters.milliseconds) * read(Counters.calls)) / Math.max(1, read(Counters.callsCovered));
    }
    return { ...total, milliseconds: Math.max(0, total.milliseconds) };
  }

  count({ view }: Memory, frames: readonly Address[], tally: Tally): number {
    return frames.reduce((sum, frame) => sum + view.getFloat64(frame + this.slots.get(tally)!, true), 0);
  }
}
