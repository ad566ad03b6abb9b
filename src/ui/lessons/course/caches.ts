import { cacheLandmarks } from "../../experiment/caches.ts";
import { compare } from "../../experiment/spread.ts";
import { formatBytes, formatMeasure } from "../../format.ts";
import { because, between, ratioChoices, versus } from "../curve.ts";
import { createTable, scattered, script } from "../data.ts";
import type { Lesson, LoopTrial } from "../lesson.ts";

const LINE_BYTES = 64;
const LINE_WORDS = LINE_BYTES / 4;
const STEPS = 2 ** 15;
const SIZES = between(6, 13).map((power) => 4 ** power);
const RANDOM = "random order";
const IN_ORDER = "in order";

/** Each line's first word leads to the next line, and its second round one random cycle of them all (Sattolo's shuffle). */
export function linkedLines(bytes: number): Int32Array {
  const links = new Int32Array(bytes / 4);
  for (let line = 0; line * LINE_WORDS < links.length; line++) {
    const here = line * LINE_WORDS;
    const earlier = Math.floor(Math.random() * line) * LINE_WORDS;
    links[here] = (here + LINE_WORDS) % links.length;
    links[here + 1] = links[earlier + 1]!;
    links[earlier + 1] = here + 1;
  }
  return links;
}

function follow(links: Int32Array, from: number, steps: number): number {
  let at = from;
  for (let step = 0; step < steps; step++) at = links[at]!;
  return at;
}

function walks(bytes: number): LoopTrial[] {
  const links = linkedLines(bytes);
  return [RANDOM, IN_ORDER].map((series) => {
    let at = series === RANDOM ? 1 : 0;
    // The other trials have pushed these lines out of the caches.
    const prepare = (): number => follow(links, 0, bytes / LINE_BYTES);
    return { series, x: bytes, units: STEPS, prepare, loop: () => (at = follow(links, at, STEPS)) };
  });
}

export const caches: Lesson = {
  title: "The cache hierarchy",
  text: [
    "Between a processor and its memory lie several caches, each larger and slower than the last. A hash table that outgrows one pays the next one's price for every lookup. A scan can escape this, as the processor sees where it is heading and fetches ahead.",
    "A JavaScript loop follows links from one cache line to another, so that each load waits for the one before. Dashed lines are the caches that X128's own probe measured.",
  ],
  question: "in random order, how much longer does a load take in 64 MiB than in 4 KiB?",
  choices: ["Under 3 times", "3 to 10 times", "Over 10 times"],
  axes: {
    title: "A load by the memory in use",
    x: { label: "Memory walked", scale: "bytes" },
    y: { label: "Cycles a load, measured", isLog: true },
  },
  trials: async () => SIZES.flatMap(walks),
  landmarks: async ({ db }) => cacheLandmarks(await db.machine(), 1),
  conclude(curve) {
    const near = curve.at(SIZES[0]!, RANDOM);
    const far = curve.at(SIZES.at(-1)!, RANDOM);
    const scan = curve.at(SIZES.at(-1)!, IN_ORDER);
    const rises = SIZES.filter(
      (bytes, index) => index > 0 && compare(curve.at(bytes, RANDOM), curve.at(SIZES[index - 1]!, RANDOM)) === "slower",
    );
    return {
      possible: ratioChoices(far, near, [3, 10]),
      text:
        `A random load costs ${formatMeasure(near.median)} cycles in 4 KiB, and ${formatMeasure(far.median)} in 64 MiB. ` +
        (rises.length > 0 ? `The first clear rise comes by ${formatBytes(rises[0]!)}.` : "No step up stands out.") +
        ` In 64 MiB, walking in order ${versus(scan, far)} walking at random.` +
        because(scan, far, { faster: "That is prefetching, and the reason why a column store scans where it can." }),
    };
  },
  editor: script(
    createTable("lesson_keys", 2 ** 21, { few: scattered(1000), many: scattered(1_000_000) }),
    "Group by few instead: the rows are the same, but the groups fit in a cache.",
    "SELECT many, count(*) AS n FROM lesson_keys GROUP BY 1 ORDER BY n DESC LIMIT 10",
  ),
};
