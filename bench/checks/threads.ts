import type { Site } from "../browser.ts";
import { inCorpus } from "../corpus.ts";
import { type QueryResult, isAsked, race, type RaceOptions, X128 } from "../race.ts";
import { best, geometricMean, table, verdict } from "../report.ts";
import clickbench from "../suites/clickbench.ts";
import everyday from "../suites/everyday.ts";
import tpch from "../suites/tpch.ts";

export const LONG_MS = 50;
const REQUIRED_GAIN = 1.7;

/** Runs three suites on one thread, and their long queries again on two. */
export async function checkThreads(site: Site, { runs }: RaceOptions, only?: readonly string[]): Promise<string> {
  const pairs: { name: string; one: number; two: number }[] = [];
  for (const [suiteName, suite] of Object.entries({ tpch, clickbench, everyday })) {
    const run = async (threads: number, isWanted: (query: string) => boolean): Promise<Map<string, QueryResult>> => {
      const queries = Object.entries(suite.queries()).filter(([query]) => isWanted(query));
      if (queries.length === 0) return new Map();
      const { results } = await race(site, { ...suite, threads }, Object.fromEntries(queries), { runs, alone: true });
      for (const { query, faults } of results) if (faults[0]) throw new Error(`${query} failed ${faults[0].message}`);
      return new Map(results.map((result) => [result.query, result]));
    };
    if (!inCorpus(suite.needs)) continue;
    const alone = await run(1, (query) => isAsked(`${suiteName}/${query}`, only));
    const together = await run(2, (query) => alone.has(query) && best(alone.get(query)!, X128)! >= LONG_MS);
    for (const [query, result] of together)
      pairs.push({ name: `${suiteName}/${query}`, one: best(alone.get(query)!, X128)!, two: best(result, X128)! });
  }
  if (pairs.length === 0) return "Skipped, as there is no long query.";
  const gains = pairs.map(({ one, two }) => one / two);
  const [mean, worst] = [geometricMean(gains), Math.min(...gains)];
  return [
    table([
      ["ms", "1 thread", "2 threads", "gain"],
      ...pairs.map(({ name, one, two }, i) => [name, one.toFixed(1), two.toFixed(1), `${gains[i]!.toFixed(2)}x`]),
    ]),
    `Two threads are ${mean.toFixed(2)}x one, as a geometric mean over ${pairs.length} queries; ` +
      `the worst is ${pairs[gains.indexOf(worst)]!.name}, at ${worst.toFixed(2)}x.\n` +
      `The required ${REQUIRED_GAIN}x ${verdict(mean >= REQUIRED_GAIN)}.`,
  ].join("\n\n");
}
