import type { Report } from "../../../client/index.ts";
import { sumOf } from "../../../types/collections.ts";
import { formatMeasure } from "../../format.ts";
import { because, type Curve, ratioChoices, versus } from "../curve.ts";
import { script } from "../data.ts";
import { CYCLES_A_ROW, type Lesson, OFF_CHART, type QueryTrial } from "../lesson.ts";
import { Q1, Q1_ROWS, Q1_SETUP, q1InJavaScript } from "./q1.ts";

const TUPLE = "Tuple at a time";
const VECTOR = "Vector at a time";
const COLUMN = "Column at a time";
const FUSED = "Vectors, fused";
const LOOP = "JavaScript loop";

function engine(x: string, vectorSize: number, fusion = false): QueryTrial {
  return { series: "X128", x, units: Q1_ROWS, sql: Q1, settings: { vector_size: vectorSize, fusion } };
}

function primitives(prefix: string): QueryTrial {
  const cyclesIn = ({ pipelines }: Report): number => {
    const named = pipelines[0]!.primitives.filter(({ name }) => name.startsWith(prefix));
    return sumOf(named, ({ cyclesPerRow }) => cyclesPerRow!) / named.length;
  };
  return { ...engine(prefix, 1024), series: OFF_CHART, units: 1, cyclesIn };
}

/** One call is too short for the clock, so the whole time is shared among the calls. */
function cyclesPerCall({ pipelines, time, clockGHz }: Report): number {
  const calls = pipelines.flatMap((pipeline) => pipeline.primitives).reduce((sum, each) => sum + each.calls!, 0);
  return (time!.workerMs * clockGHz * 1e6) / calls;
}

const cycles = (curve: Curve, x: string): string => `${formatMeasure(curve.at(x).median)} cycles`;

export const executionModels: Lesson = {
  title: "Tuple, vector, column",
  text: [
    "A classic engine passes one tuple at a time between its operators, and pays for a call at every step. A column engine pays once a column, but writes every intermediate result out to memory. X100 goes between them, a vector of about a thousand values at a time.",
    "X128 does all three by changing one number, and can also fuse the steps into one loop. Here it runs TPC-H's Q1 on a million rows, in exact decimals, beside a JavaScript loop in doubles that was written for this query alone.",
  ],
  question: "how much longer does a tuple at a time take than a vector at a time?",
  choices: ["Under twice as long", "2 to 20 times", "Over 20 times"],
  axes: { title: "TPC-H Q1", x: { label: "Method", scale: "bars" }, y: { label: CYCLES_A_ROW } },
  setup: Q1_SETUP,
  trials: async (lab) => [
    engine(TUPLE, 1),
    engine(VECTOR, 1024),
    engine(COLUMN, Q1_ROWS),
    engine(FUSED, 1024, true),
    { series: "JavaScript", x: LOOP, units: Q1_ROWS, loop: await q1InJavaScript(lab) },
    primitives("map_mul"),
    primitives("aggr_sum"),
    { ...engine("call", 1), series: OFF_CHART, units: 1, cyclesIn: cyclesPerCall },
  ],
  conclude(curve) {
    const tuple = curve.at(TUPLE);
    const vector = curve.at(VECTOR);
    const column = curve.at(COLUMN);
    return {
      possible: ratioChoices(tuple, vector, [2, 20]),
      text:
        `A tuple at a time ${versus(tuple, vector)} a vector at a time.` +
        because(tuple, vector, {
          slower: "The arithmetic is the same, so the difference goes on calls and loop set-up.",
        }) +
        ` A column at a time ${versus(column, vector)} a vector at a time.` +
        because(column, vector, {
          slower: "Its intermediate results are megabytes long, and leave the nearest caches.",
          level: "Unlike in 2005, this machine's caches and prefetching keep up with whole columns of this size.",
          faster: "That is the opposite of what the paper found.",
        }) +
        ` Fused, X128 ${versus(curve.at(FUSED), curve.at(LOOP))} the JavaScript loop.`,
    };
  },
  figures: [
    { name: "A multiplication, in vectors", paper: "2.2 cycles", yours: (curve) => cycles(curve, "map_mul") },
    { name: "An aggregate update, in vectors", paper: "6 cycles", yours: (curve) => cycles(curve, "aggr_sum") },
    {
      name: "One step, a tuple at a time",
      paper: "49 cycles (an addition in MySQL)",
      yours: (curve) => `${cycles(curve, "call")} (the mean primitive)`,
    },
  ],
  editor: script(Q1_SETUP, "Put SET fusion = false; first to see each step in the Profile tab.", Q1),
};
