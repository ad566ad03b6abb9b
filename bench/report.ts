import { availableParallelism, cpus, machine, totalmem, type } from "node:os";
import type { PipelineReport } from "../src/types/api/report.ts";
import { type QueryResult, type Race, X128 } from "./race.ts";
import type { Suite } from "./suite.ts";

type Bound = NonNullable<Suite["bound"]>;
type Cell = string | undefined;

/** The first column is flush left and the others flush right. */
export function table(rows: readonly (readonly Cell[])[]): string {
  const widths = rows[0]!.map((_, i) => Math.max(...rows.map((row) => row[i]?.length ?? 1)));
  const line = (row: readonly Cell[]): string =>
    widths.map((width, i) => (row[i] ?? "-")[i === 0 ? "padEnd" : "padStart"](width)).join("  ");
  return rows.map(line).join("\n");
}

export function best({ times }: QueryResult, engine: string): number | undefined {
  return times.has(engine) ? Math.min(...times.get(engine)!) : undefined;
}

/** Above 1 where X128 is the faster. */
function speedUp(result: QueryResult, peer: string): number | undefined {
  const [ours, theirs] = [best(result, X128), best(result, peer)];
  return ours === undefined || theirs === undefined ? undefined : theirs / ours;
}

const times = (ratio: number | undefined): Cell => (ratio === undefined ? undefined : `${ratio.toFixed(2)}x`);

const ms = (time: number | undefined): Cell => time?.toFixed(time < 10 ? 2 : 1);

export const verdict = (holds: boolean): string => (holds ? "holds" : "DOES NOT HOLD");

export function geometricMean(ratios: readonly number[]): number {
  return Math.exp(ratios.reduce((sum, ratio) => sum + Math.log(ratio), 0) / ratios.length);
}

function summary(results: readonly QueryResult[], peer: string, required: number | undefined): string {
  const compared = results.filter((result) => speedUp(result, peer) !== undefined);
  if (compared.length === 0) return `Against ${peer}: no query to compare.`;
  const ratios = compared.map((result) => speedUp(result, peer)!);
  const mean = geometricMean(ratios);
  const worst = Math.min(...ratios);
  const slower = compared.filter((_, i) => ratios[i]! < 1).map(({ query }) => query);
  const outcome = compared.length < results.length ? "CANNOT BE JUDGED" : verdict(mean >= (required ?? 0));
  return (
    `Against ${peer}: ${times(mean)} as a geometric mean over ${compared.length} of ${results.length} queries; ` +
    `the worst is ${compared[ratios.indexOf(worst)]!.query}, at ${times(worst)}.` +
    (slower.length > 0 ? `\nSlower than ${peer}: ${slower.join(", ")}.` : "") +
    (required ? `\nThe required ${times(required)} ${outcome}.` : "")
  );
}

function primitives(query: string, pipelines: readonly PipelineReport[]): string {
  const rows = pipelines.flatMap((pipeline) => [
    [pipeline.name, "", "", "", "", "", ""],
    ...pipeline.primitives.map(({ name, simd, calls = 0, rows = 0, cyclesPerRow = 0, estimatedCyclesPerRow }) => [
      `  ${name}`,
      simd ? "yes" : "",
      ...[calls, rows].map((count) => count.toLocaleString("en")),
      ...[cyclesPerRow, estimatedCyclesPerRow, (rows * cyclesPerRow) / 1e6].map((cycles) => cycles.toFixed(1)),
    ]),
  ]);
  return table([[query, "SIMD", "calls", "rows", "cycles/row", "estimated", "M cycles"], ...rows]);
}

function boundOf(result: QueryResult, peer: string, { times, plusMs }: Bound): number {
  return times * (best(result, peer) ?? NaN) + plusMs;
}

/** A query that failed is over its bound. */
function boundSummary(results: readonly QueryResult[], peer: string, bound: Bound): string {
  const judge = (runs: string, timeOf: (result: QueryResult) => number | undefined): string => {
    const over = results
      .filter((result) => !(timeOf(result)! <= boundOf(result, peer, bound)))
      .map(({ query }) => query);
    const outcome = `${verdict(over.length === 0)}${over.length > 0 ? ` for ${over.join(", ")}` : ""}`;
    return `On ${runs} runs, the bound of ${bound.times} times ${peer}'s best time plus ${bound.plusMs} ms ${outcome}.`;
  };
  return `${judge("best", (result) => best(result, X128))}\n${judge("first", (result) => result.times.get(X128)?.[0])}`;
}

/** `required` and `bound` apply to the first peer. */
export function report({ results, peers, versions }: Race, required: number | undefined, given?: Bound): string {
  const bound = peers.length > 0 ? given : undefined;
  const rows = results.map((result) => [
    result.query,
    result.unsupported ? "unsupported" : ms(result.times.get(X128)?.[0]),
    ms(best(result, X128)),
    ...peers.flatMap((peer) => [ms(best(result, peer)), times(speedUp(result, peer))]),
    ...(bound ? [boundOf(result, peers[0]!, bound).toFixed(1)] : []),
  ]);
  const notes = results.flatMap(({ query, unsupported, faults }) => [
    ...(unsupported ? [`${query}: ${unsupported}`] : []),
    ...faults.map(({ engine, message }) => `${query}: ${engine} FAILED ${message}`),
  ]);
  return [
    ...results.flatMap(({ query, pipelines }) => (pipelines ? primitives(query, pipelines) : [])),
    table([
      ["ms", "X128 first run", X128, ...peers.flatMap((peer) => [peer, "ratio"]), ...(bound ? ["bound"] : [])],
      ...rows,
    ]),
    notes.join("\n"),
    peers.map((peer, i) => summary(results, peer, i === 0 ? required : undefined)).join("\n"),
    bound ? boundSummary(results, peers[0]!, bound) : "",
    versions.join("\n"),
  ]
    .filter((part) => part !== "")
    .join("\n\n");
}

export function hardware(): string {
  const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`;
  return `${type()} on ${machine()}, ${availableParallelism()} cores (model: ${cpus()[0]?.model}), ${memory}`;
}
