import type { Site } from "../browser.ts";
import type { athena as inPage, Way } from "../page/athena.ts";
import { FORMULAS } from "../page/formulas.ts";
import { geometricMean, table, verdict } from "../report.ts";

declare const athena: typeof inPage;

const BATCHES = [10, 100, 1000, 10_000, 100_000];
const WAYS: readonly Way[] = ["JavaScript", "row by row", "batched", "as lists"];
/** A browser that has just started is busy with itself. */
const SETTLING_MS = 1500;
const COMPILES = 101;
const REQUIRED_SPEED_UP = 2;
const ALLOWED_SLOWDOWN = 1.7;

/** Times Athena's formulas beside JavaScript loops, on the page's own thread. */
export async function raceAthena(site: Site, runs: number, only?: readonly string[]): Promise<string> {
  const names = Object.keys(FORMULAS).filter((name) => only?.includes(name) ?? true);
  if (names.length === 0) return `Skipped, as its formulas are ${Object.keys(FORMULAS).join(", ")}.`;
  const { page, browser } = await site.visit();
  try {
    await page.waitForTimeout(SETTLING_MS);
    const compiles = await page.evaluate((count) => athena.timeCompiles(count), COMPILES);
    const rows = [["ns a row", "batch", ...WAYS, "speed-up"]];
    const [large, small]: [number[], number[]] = [[], []];
    for (const name of names) {
      for (const batch of BATCHES) {
        const times = await page.evaluate((args) => athena.timeFormula(...args), [name, batch, runs] as const);
        const speedUp = times.JavaScript! / times.batched!;
        const cells = WAYS.map((way) => times[way]?.toFixed(1) ?? "-");
        rows.push([name, batch.toLocaleString("en"), ...cells, `${speedUp.toFixed(2)}x`]);
        if (!FORMULAS[name]!.isPlain && batch === BATCHES.at(-1)) large.push(speedUp);
        if (name === "bucket" && batch === BATCHES[0]) small.push(1 / speedUp);
      }
    }
    const mean = geometricMean(large);
    const [first, median] = [compiles[0]!, compiles.toSorted((x, y) => x - y)[COMPILES >> 1]!];
    return [
      `${table(rows)}\n`,
      ...(only
        ? []
        : [
            `At 100,000 rows, formulas with branches or transcendental functions are ${mean.toFixed(2)}x the loop as a ` +
              `geometric mean. The required ${REQUIRED_SPEED_UP}x ${verdict(mean >= REQUIRED_SPEED_UP)}.`,
          ]),
      ...small.map(
        (ratio) =>
          `At a batch of 10, bucket takes ${ratio.toFixed(2)} times the loop's time. ` +
          `The limit of ${ALLOWED_SLOWDOWN} ${verdict(ratio <= ALLOWED_SLOWDOWN)}.`,
      ),
      `A ten-line program compiles in ${median.toFixed(2)} ms as the median of ${COMPILES}; the first took ${first.toFixed(1)} ms.`,
      `\nX128 in Chromium ${browser.version()}`,
    ].join("\n");
  } finally {
    await browser.close();
  }
}
