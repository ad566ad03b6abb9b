import { availableParallelism, cpus, machine, totalmem, type } from "node:os";
import type { PipelineReport } from "../src/types/api/report.ts";
import { type Heat, type Race, X128 } from "./race.ts";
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

export function best({ times }: Heat, engine: string): number | undefined {
  return times.has(engine) ? Math.min(...times.get(engine)!) : undefined;
}

/** Above 1 where X128 is the faster. */
function speedUp(heat: Heat, peer: string): number | undefined {
  const [ours, theirs] = [best(heat, X128), best(heat, peer)];
  return ours === undefined || theirs === undefined ? undefined : theirs / ours;
}

const times = (ratio: number | undefined): Cell => (ratio === undefined ? undefined : `${ratio.toFixed(2)}x`);

const ms = (time: number | undefined): Cell => time?.toFixed(time < 10 ? 2 : 1);

export const verdict = (holds: boolean): string => (holds ? "holds" : "DOES NOT HOLD");

export function geometricMean(ratios: readonly number[]): number {
  return Math.exp(ratios.reduce((sum, ratio) => sum + Math.log(ratio), 0) / ratios.length);
}

function summary(heats: readonly Heat[], peer: string, required: number | undefined): string {
  const compared = heats.filter((heat) => speedUp(heat, peer) !== undefined);
  if (compared.length === 0) return `Against ${peer}: no query to compare.`;
  const ratios = compared.map((heat) => speedUp(heat, peer)!);
  const mean = geometricMean(ratios);
  const worst = Math.min(...ratios);
  const slower = compared.filter((_, i) => ratios[i]! < 1).map(({ query }) => query);
  const outcome = compared.length < heats.length ? "CANNOT BE JUDGED" : verdict(mean >= (required ?? 0));
  return (
    `Against ${peer}: ${times(mean)} as a geometric mean over ${compared.length} of ${heats.length} queries; ` +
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

function boundOf(heat: Heat, peer: string, { times, plusMs }: Bound): number {
  return times * (best(heat, peer) ?? NaN) + plusMs;
}

/** A query that failed is over its bound. */
function boundSummary(heats: readonly Heat[], peer: string, bound: Bound): string {
  const judge = (runs: string, timeOf: (heat: Heat) => number | undefined): string => {
    const over = heats.filter((heat) => !(timeOf(heat)! <= boundOf(heat, peer, bound))).map(({ query }) => query);
    const outcome = `${verdict(over.length === 0)}${over.length > 0 ? ` for ${over.join(", ")}` : ""}`;
    return `On ${runs} runs, the bound of ${bound.times} times ${peer}'s best time plus ${bound.plusMs} ms ${outcome}.`;
  };
  return `${judge("best", (heat) => best(heat, X128))}\n${judge("first", (heat) => heat.times.get(X128)?.[0])}`;
}

/** `required` and `bound` apply to the first peer. */
export function report({ heats, peers, versions }: Race, required: number | undefined, given?: Bound): string {
  const bound = peers.length > 0 ? given : undefined;
  const rows = heats.map((heat) => [
    heat.query,
    heat.unsupported ? "unsupported" : ms(heat.times.get(X128)?.[0]),
    ms(best(heat, X128)),
    ...peers.flatMap((peer) => [ms(best(heat, peer)), times(speedUp(heat, peer))]),
    ...(bound ? [boundOf(heat, peers[0]!, bound).toFixed(1)] : []),
  ]);
  const notes = heats.flatMap(({ query, unsupported, faults }) => [
    ...(unsupported ? [`${query}: ${unsupported}`] : []),
    ...faults.map(({ engine, message }) => `${query}: ${engine} FAILED ${message}`),
  ]);
  return [
    ...heats.flatMap(({ query, pipelines }) => (pipelines ? primitives(query, pipelines) : [])),
    table([
      ["ms", "X128 first run", X128, ...peers.flatMap((peer) => [peer, "ratio"]), ...(bound ? ["bound"] : [])],
      ...rows,
    ]),
    notes.join("\n"),
    peers.map((peer, i) => summary(heats, peer, i === 0 ? required : undefined)).join("\n"),
    bound ? boundSummary(heats, peers[0]!, bound) : "",
    versions.join("\n"),
  ]
    .filter((part) => part !== "")
    .join("\n\n");
}

export function hardware(): string {
  const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`;
  return `${type()} on ${machine()}, ${availableParallelism()} cores (model: ${cpus()[0]?.model}), ${memory}`;
}
