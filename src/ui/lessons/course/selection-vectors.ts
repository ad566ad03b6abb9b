import type { Spread } from "../../charts/chart-data.ts";
import { because, isFaster, noneSomeOrAll, versus } from "../curve.ts";
import { columnOf, createTable, scattered, script } from "../data.ts";
import { CYCLES_A_ROW, type Lesson } from "../lesson.ts";

const ROWS = 2 ** 19;
const VECTOR = 1024;
const TABLE = "lesson_orders";
const COLUMNS = ["a", "b", "c", "d"];
const SETUP = createTable(TABLE, ROWS, {
  v: scattered(100),
  ...Object.fromEntries(COLUMNS.map((name, index) => [name, `${scattered(1000, index + 1)} / 8`])),
});
const PERCENTS = [1, 10, 25, 50, 75, 99];
const SELECTING = "selection vector";
const COPYING = "copying";

const query = (percent: number): string => `SELECT sum(a * b), sum(c * d) FROM ${TABLE} WHERE v < ${percent}`;

function select(keys: Uint8Array, first: number, limit: number, positions: Int32Array): number {
  let count = 0;
  for (let row = first; row < first + VECTOR; row++) {
    positions[count] = row;
    count += (keys[row]! - limit) >>> 31;
  }
  return count;
}

function dotSelected(x: Float64Array, y: Float64Array, positions: Int32Array, count: number): number {
  let sum = 0;
  for (let i = 0; i < count; i++) sum += x[positions[i]!]! * y[positions[i]!]!;
  return sum;
}

function copy(column: Float64Array, positions: Int32Array, count: number, into: Float64Array): Float64Array {
  for (let i = 0; i < count; i++) into[i] = column[positions[i]!]!;
  return into;
}

function dot(x: Float64Array, y: Float64Array, count: number): number {
  let sum = 0;
  for (let i = 0; i < count; i++) sum += x[i]! * y[i]!;
  return sum;
}

/** The query a vector at a time. It gives the two sums added together. */
function sumOfProducts(keys: Uint8Array, columns: readonly Float64Array[], limit: number, copies: boolean): number {
  const positions = new Int32Array(VECTOR);
  const left = new Float64Array(VECTOR);
  const right = new Float64Array(VECTOR);
  let sum = 0;
  for (let first = 0; first < ROWS; first += VECTOR) {
    const count = select(keys, first, limit, positions);
    for (let pair = 0; pair < columns.length; pair += 2) {
      const x = columns[pair]!;
      const y = columns[pair + 1]!;
      sum += copies
        ? dot(copy(x, positions, count, left), copy(y, positions, count, right), count)
        : dotSelected(x, y, positions, count);
    }
  }
  return sum;
}

export const selectionVectors: Lesson = {
  title: "Selection vectors",
  text: [
    "After a filter, an engine can copy the surviving rows of every column into dense vectors. Or it can leave them where they are, and hand later primitives a selection vector: the list of their positions. Copying costs a pass over each column, and a selection costs an indirection on each read.",
    "X128 never copies, so both ways are written here as JavaScript primitives, which filter and then multiply four columns. The engine runs the same query beside them.",
  ],
  question: "at which selectivities does the selection vector beat copying?",
  choices: ["At none", "At some", "At every one"],
  axes: {
    title: "Selecting against copying",
    x: { label: "% of rows that pass", scale: "linear" },
    y: { label: CYCLES_A_ROW },
  },
  setup: SETUP,
  async trials(lab) {
    const keys = new Uint8Array(await columnOf(lab, TABLE, "v"));
    const columns = await Promise.all(COLUMNS.map((name) => columnOf(lab, TABLE, name)));
    return PERCENTS.flatMap((x) => [
      ...[SELECTING, COPYING].map((series) => ({
        series,
        x,
        units: ROWS,
        loop: (): number => sumOfProducts(keys, columns, x, series === COPYING),
      })),
      { series: "X128", x, units: ROWS, sql: query(x), settings: {} },
    ]);
  },
  conclude(curve) {
    const at = (x: number): [Spread, Spread] => [curve.at(x, SELECTING), curve.at(x, COPYING)];
    return {
      possible: noneSomeOrAll(PERCENTS.map((x) => isFaster(...at(x)))),
      text:
        `When 99% of the rows pass, the selection vector ${versus(...at(99))} copying.` +
        because(...at(99), {
          faster: "Each value is used once, so a copy never earns its cost back.",
          slower: "On this machine, dense loops gain more than the copy costs.",
        }) +
        ` When 1% pass, it ${versus(...at(1))} copying.` +
        because(...at(1), { level: "There is little to copy, and the filter is most of the work." }),
    };
  },
  editor: script(SETUP, "In the Code tab, the sums read their columns through the filter's positions.", query(50)),
};
