import { compare, fastestFirst } from "../../experiment/spread.ts";
import { because, versus } from "../curve.ts";
import { createTable, scattered, script } from "../data.ts";
import { CYCLES_A_ROW, type Lesson } from "../lesson.ts";

const ROWS = 2 ** 20;
const SETUP = createTable("lesson_percent", ROWS, { v: scattered(100) });
/** At 0 and 100 the table's summaries would decide, and no filter would run. */
const PERCENTS = [1, 10, 20, 30, 40, 50, 60, 70, 80, 90, 99];

const query = (percent: number): string => `SELECT count(*) FROM lesson_percent WHERE v < ${percent}`;

export const branches: Lesson = {
  title: "Branch misprediction",
  text: [
    "A processor guesses which way each branch will go and runs ahead. When it guesses wrong, it throws that work away.",
    "A branching filter asks of each row whether to keep it. A predicated one has no such branch: it writes every row's position, and moves on by 0 or 1. Both run here without SIMD, over values in random order.",
  ],
  question: "when is the branching filter slowest?",
  choices: ["When few rows pass", "When about half pass", "When most pass"],
  axes: {
    title: "A filter by selectivity",
    x: { label: "% of rows that pass", scale: "linear" },
    y: { label: CYCLES_A_ROW },
  },
  setup: SETUP,
  trials: async () =>
    PERCENTS.flatMap((x) =>
      ["branching", "predicated"].map((selection) => ({
        series: selection,
        x,
        units: ROWS,
        sql: query(x),
        settings: { selection, simd: false },
      })),
    ),
  conclude(curve) {
    const points = curve.series("branching");
    const worst = fastestFirst(points).at(-1)!;
    const rivals = points.filter(({ spread }) => compare(spread, worst.spread) !== "faster");
    const half = curve.at(50, "branching");
    const most = curve.at(99, "branching");
    return {
      possible: [...new Set(rivals.map(({ x }) => Number(Number(x) >= 25) + Number(Number(x) > 75)))],
      text:
        `The branching filter's highest median is at ${worst.x}%. Keeping half the rows ${versus(half, most)} keeping nearly all.` +
        because(half, most, {
          slower: "It does less work there, so the time is lost on wrong guesses.",
          level: "Wrong guesses do not show: they are cheap here, or the browser compiled the branch away.",
        }) +
        ` At 50%, predication ${versus(curve.at(50, "predicated"), half)} branching.` +
        ` At 1%, it ${versus(curve.at(1, "predicated"), curve.at(1, "branching"))} branching.`,
    };
  },
  editor: script(SETUP, "Put SET simd = false; first, run it, and sweep it in the Tuning tab.", query(50)),
};
