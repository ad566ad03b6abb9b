import { cacheLandmarks, vectorBytesPerRow } from "../../experiment/caches.ts";
import { compare, fastestFirst } from "../../experiment/spread.ts";
import { formatPowerOfTwo } from "../../format.ts";
import { because, between, type Curve, ratioChoices, versus } from "../curve.ts";
import { script } from "../data.ts";
import { CYCLES_A_ROW, type Lesson } from "../lesson.ts";
import { Q1, Q1_ROWS, Q1_SETUP } from "./q1.ts";

const SERIES = "Q1, unfused";

/** The unbroken stretch around the fastest size in which none is clearly slower. */
function bestSizes(curve: Curve): string {
  const points = curve.series(SERIES);
  const best = fastestFirst(points)[0]!;
  const at = points.indexOf(best);
  const isSlower = points.map(({ spread }) => compare(spread, best.spread) === "slower");
  const ends = [points[isSlower.lastIndexOf(true, at) + 1]!, points[[...isSlower, true].indexOf(true, at) - 1]!];
  return [...new Set(ends)].map(({ x }) => formatPowerOfTwo(Number(x))).join(" to ");
}

export const vectorSize: Lesson = {
  title: "Vector size",
  text: [
    "Each call of a primitive has a fixed cost, which a longer vector spreads over more rows. But one primitive's output is the next one's input, and it is only cheap to read while all the query's vectors fit in a cache together.",
    "This runs Q1 with one operation in each primitive, as X100 did, at vector sizes from one row to the whole table. Dashed lines estimate where its vectors fill each measured cache.",
  ],
  question: "how does a vector of a million rows compare with one of 1,024?",
  choices: ["Faster", "Within a quarter", "Slower"],
  axes: {
    title: "Q1 by vector size",
    x: { label: "Rows in a vector", scale: "counts" },
    y: { label: CYCLES_A_ROW, isLog: true },
    band: { from: 128, to: 8192, label: "Best in 2005" },
  },
  setup: Q1_SETUP,
  trials: async () =>
    between(0, 10).map((power) => ({
      series: SERIES,
      x: 4 ** power,
      units: Q1_ROWS,
      sql: Q1,
      settings: { fusion: false, vector_size: 4 ** power },
    })),
  async landmarks({ db }) {
    const report = await db.explain(Q1, { analyze: true, settings: { fusion: false } });
    return cacheLandmarks(await db.machine(), vectorBytesPerRow(report));
  },
  conclude(curve) {
    const one = curve.at(1);
    const usual = curve.at(1024);
    const whole = curve.at(Q1_ROWS);
    return {
      possible: ratioChoices(whole, usual, [0.75, 1.25]),
      text:
        `Vectors of ${bestSizes(curve)} rows are the fastest, or not clearly slower. A vector of one row ${versus(one, usual)} one of 1,024,` +
        ` and a vector of the whole table ${versus(whole, usual)} it.` +
        because(whole, usual, {
          slower: "The curve rises on the right, as the paper's did once its vectors outgrew the caches.",
          level: "The paper's curve rose on the right and this one does not: memory here keeps up with these loops.",
          faster: "The paper's curve rose on the right, and this one falls.",
        }),
    };
  },
  figures: [{ name: "Best vector sizes", paper: "128 to 8K", yours: bestSizes }],
  editor: script(Q1_SETUP, "Sweep this query in the Tuning tab.", Q1),
};
