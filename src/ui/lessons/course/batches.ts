import { formatCount } from "../../../types/counts.ts";
import { because, between, isFaster, versus } from "../curve.ts";
import { CYCLES_A_ROW, type Lesson } from "../lesson.ts";

const ROWS = 100_000;
const SIZES = [10, 100, 1000, 10_000, ROWS];
const FORMULA = "sum = a + b; r = if(sum < 1000, floor(log10(1 + sum)), 27.0);";
const BY_ROW = "execute";
const BY_BATCH = "executeBatch";

function inJavaScript(a: number, b: number): number {
  return a + b < 1000 ? Math.floor(Math.log10(1 + a + b)) : 27;
}

export const batches: Lesson = {
  title: "Rows against batches",
  text: [
    "A compiled formula can be called for each row, which crosses from JavaScript into WebAssembly every time. Or it can be handed whole columns, which costs more to set up, copies them in and out, and runs on SIMD lanes.",
    `This runs the Athena program “${FORMULA}” both ways and as a JavaScript loop, on batches of 10 to 100,000 rows.`,
  ],
  question: "from what size does a batch beat a call for each row?",
  choices: ["Already at 10", "At 100 or 1,000", "Later, or never"],
  axes: {
    title: "A formula by batch size",
    x: { label: "Rows in a batch", scale: "counts" },
    y: { label: CYCLES_A_ROW },
  },
  async trials({ compile }) {
    const program = compile(FORMULA, { inputs: { a: "f64", b: "f64" } });
    return SIZES.flatMap((size) => {
      const a = Float64Array.from({ length: size }, (_, row) => (row * 37) % 500);
      const b = a.toReversed();
      const into = new Float64Array(size);
      const ways = {
        [BY_ROW](): void {
          for (let row = 0; row < size; row++) into[row] = program.execute({ a: a[row], b: b[row] }) as number;
        },
        [BY_BATCH]: (): unknown => program.executeBatch({ a, b }, { into }),
        JavaScript(): void {
          for (let row = 0; row < size; row++) into[row] = inJavaScript(a[row]!, b[row]!);
        },
      };
      return Object.entries(ways).map(([series, batch]) => ({
        series,
        x: size,
        units: ROWS,
        loop(): Float64Array {
          for (let done = 0; done < ROWS; done += size) batch();
          return into;
        },
      }));
    });
  },
  conclude(curve) {
    const wins = SIZES.map((size) => isFaster(curve.at(size, BY_BATCH), curve.at(size, BY_ROW)));
    // The positions from which a batch may always win, and surely does.
    const maybe = wins.lastIndexOf(false) + 1;
    const surely = wins.findLastIndex((win) => !win) + 1;
    const choiceOf = (position: number): number => Number(position > 0) + Number(position > 2);
    const small = curve.at(10, BY_BATCH);
    const large = curve.at(ROWS, BY_BATCH);
    return {
      possible: between(choiceOf(maybe), choiceOf(surely)),
      text:
        (surely < SIZES.length
          ? `Batches clearly win from ${formatCount(SIZES[surely]!)} rows on.`
          : "Even the largest batch does not clearly win.") +
        ` A row in a batch of 10 ${versus(small, large)} a row in a batch of 100,000.` +
        because(small, large, { slower: "Its set-up is shared among fewer rows." }) +
        ` The largest batch ${versus(large, curve.at(ROWS, BY_ROW))} a call for each row,` +
        ` and ${versus(large, curve.at(ROWS, "JavaScript"))} the JavaScript loop.`,
    };
  },
  editor: {
    language: "sql",
    text: `-- In a query the batch is the vector: sweep its size in the Tuning tab.
SELECT avg(athena('${FORMULA}'))
FROM (SELECT CAST(n % 500 AS DOUBLE) AS a, CAST(n % 499 AS DOUBLE) AS b FROM range(1000000) t(n));
`,
  },
};
