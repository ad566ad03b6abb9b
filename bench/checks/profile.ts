import type { PrimitiveReport, Report } from "../../src/types/api/report.ts";
import type { Site } from "../browser.ts";
import { TPCH, tpchQueries } from "../data/tpch.ts";
import { prepare } from "../dataset.ts";
import type { Profiled, profile as inPage, Times } from "../page/profile.ts";
import { geometricMean, table, verdict } from "../report.ts";
import type { Setup } from "../timing.ts";

declare const profile: typeof inPage;

const THREADS = 2;
const CORE_QUERIES = ["Q1", "Q3", "Q6"];
/** A primitive counts when it takes more than this share of the workers' time in all queries. */
const HEAVY = 0.01;
const REQUIRED_CLOSE = 0.8;
const ALLOWED_GAP = 0.25;
const ALLOWED_SLOWDOWN = 0.1;

const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;
const primitivesOf = ({ pipelines }: Report): PrimitiveReport[] => pipelines.flatMap(({ primitives }) => primitives);
const sum = (amounts: readonly number[]): number => amounts.reduce((total, amount) => total + amount, 0);
const median = (amounts: readonly number[]): number => amounts.toSorted((x, y) => x - y)[amounts.length >> 1]!;
const accounted = (report: Report): number =>
  sum(primitivesOf(report).map(({ workerMs }) => workerMs!)) / report.time!.workerMs;

/** Checks the profiler against the clock, and the cost model against the profiler. */
export async function checkProfile(site: Site, runs: number, only?: readonly string[]): Promise<string> {
  const queries = Object.entries(tpchQueries()).filter(([name]) => only?.includes(name.toLowerCase()) ?? true);
  if (queries.length === 0) return `Skipped, as its queries are ${Object.keys(tpchQueries()).join(", ")}.`;
  await prepare(TPCH);
  const setup: Setup = { folder: TPCH.name, tables: TPCH.tables, threads: THREADS, storage: "tables" };
  const { page, browser } = await site.visit();
  try {
    const loaded = await page.evaluateHandle((given) => profile(given), setup);
    const results = new Map<string, Profiled>();
    const unsupported: string[] = [];
    for (const [name, sql] of queries) {
      const given = [sql, runs, CORE_QUERIES.includes(name)] as const;
      const json = await loaded.evaluate(async (run, args) => JSON.stringify(await run(...args)), given);
      if (json) results.set(name, JSON.parse(json));
      else unsupported.push(name);
    }
    return [
      ...(results.size > 0 ? [estimates(results), measurements(results)] : []),
      ...(unsupported.length > 0 ? [`Not supported: ${unsupported.join(", ")}.`] : []),
      `X128 in Chromium ${browser.version()}, ${THREADS} threads, ${TPCH.description}`,
    ].join("\n\n");
  } finally {
    await browser.close();
  }
}

function estimates(results: ReadonlyMap<string, Profiled>): string {
  const totalMs = sum([...results.values()].map(({ reports }) => median(reports.map(({ time }) => time!.workerMs))));
  const all = [...results].flatMap(([query, { reports }]) => {
    const runs = reports.map(primitivesOf);
    return runs[0]!.map((primitive, i) => {
      const typical = (field: "workerMs" | "cyclesPerRow"): number => median(runs.map((run) => run[i]?.[field] ?? 0));
      const cyclesPerRow = typical("cyclesPerRow");
      const ratio = primitive.estimatedCyclesPerRow / cyclesPerRow;
      return { ...primitive, query, cyclesPerRow, ratio, share: typical("workerMs") / totalMs };
    });
  });
  const heavy = all.filter(({ share }) => share > HEAVY).toSorted((x, y) => y.share - x.share);
  const isClose = ({ ratio }: { ratio: number }): boolean => ratio >= 1 / 2 && ratio <= 2;
  const close = heavy.filter(isClose).length;
  const rows = heavy.map((each) => [
    `${each.query} ${each.name.slice(0, 56)}`,
    percent(each.share),
    ...[each.cyclesPerRow, each.estimatedCyclesPerRow].map((cycles) => cycles.toFixed(1)),
    each.estimatedBound,
    `${each.ratio.toFixed(2)}x`,
  ]);
  const shareOf = (some: typeof all): number => sum(some.map(({ share }) => share));
  return (
    `${table([["cycles a row", "time", "measured", "estimated", "bound", "ratio"], ...rows])}\n\n` +
    `The estimate is within 2x for ${close} of the ${heavy.length} primitives that take over ${percent(HEAVY)} of the time: ` +
    `${percent(close / heavy.length)}. The required ${percent(REQUIRED_CLOSE)} ${verdict(close >= REQUIRED_CLOSE * heavy.length)}.\n` +
    `Of the time in all primitives, ${percent(shareOf(all.filter(isClose)) / shareOf(all))} is in ones estimated within 2x.`
  );
}

function measurements(results: ReadonlyMap<string, Profiled>): string {
  const rows = [...results].map(([query, { plain, analyzed, tuples, reports }]) => [
    query,
    ...[plain, analyzed].map(({ runMs }) => runMs.toFixed(1)),
    percent(analyzed.runMs / plain.runMs - 1),
    percent(median(reports.map(accounted))),
    [Math.min, Math.max].map((end) => percent(end(...reports.map(accounted)))).join(" to "),
    tuples && `${(tuples.runMs / plain.runMs).toFixed(1)}x`,
  ]);
  const slowdownOf = (time: keyof Times): number =>
    geometricMean([...results.values()].map(({ plain, analyzed }) => analyzed[time] / plain[time])) - 1;
  const slowdown = slowdownOf("runMs");
  const gaps = CORE_QUERIES.filter((query) => results.has(query)).map((query) => {
    const gap = Math.abs(median(results.get(query)!.reports.map(accounted)) - 1);
    return `${query}'s primitives add up to within ${percent(gap)} of the workers' time. The limit of ${percent(ALLOWED_GAP)} ${verdict(gap <= ALLOWED_GAP)}.`;
  });
  return [
    `${table([["", "ms running", "with analyze", "slowdown", "primitives / workers", "in single runs", "vector size 1"], ...rows])}\n`,
    ...gaps,
    `Analyzing slows a query's running by ${percent(slowdown)} as a geometric mean. ` +
      `The limit of ${percent(ALLOWED_SLOWDOWN)} ${verdict(slowdown < ALLOWED_SLOWDOWN)}.`,
    `With planning and generating code, the whole call takes ${percent(slowdownOf("wholeMs"))} longer.`,
  ].join("\n");
}
