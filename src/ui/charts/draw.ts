import * as Plot from "@observablehq/plot";
import { countOf } from "../../types/counts.ts";
import { formatBytes, formatMeasure, formatPowerOfTwo } from "../format.ts";
import { type ChartData, isMeasured, type MeasuredPoint, type Point } from "./chart-data.ts";
import { CHARACTER_WIDTH, plot } from "./plot.ts";

const COLOURS = ["accent", "syntax-number", "syntax-type", "syntax-function", "syntax-string"].map(
  (token) => `var(--${token})`,
);
const LINE_CHART_HEIGHT = 270;
const BAR_HEIGHT = 22;
const X_FORMATS = { bars: String, linear: String, counts: formatPowerOfTwo, bytes: formatBytes };

function distinct<T>(values: readonly T[]): T[] {
  return [...new Set(values)];
}

const median = ({ spread }: MeasuredPoint): number => spread.median;
const low = ({ spread }: MeasuredPoint): number => spread.low;
const high = ({ spread }: MeasuredPoint): number => spread.high;

function tooltip({ series, spread, failure }: Point): string {
  if (!spread) return `${series}: ${failure}`;
  const [middle, from, to] = [spread.median, spread.low, spread.high].map(formatMeasure);
  return `${series}: ${middle} (${from} to ${to} over ${countOf(spread.runs, "run")})`;
}

/** One SVG element that holds the legend too, and takes its colours from the theme's tokens. */
export function draw(chart: ChartData, width: number): SVGSVGElement {
  const series = distinct(chart.points.map((point) => point.series));
  const options = chart.x.scale === "bars" ? bars(chart) : lines(chart, width);
  return plot({
    ...options,
    width,
    marginTop: 34,
    marginBottom: 38,
    ariaLabel: chart.title,
    color: { domain: series, range: COLOURS },
    marks: [...options.marks!, series.length > 1 ? legend(series) : []],
  });
}

function legend(series: readonly string[]): Plot.Markish {
  return series.map((name, index) => {
    const after = series.slice(index + 1).reduce((sum, { length }) => sum + length * CHARACTER_WIDTH + 22, 0);
    return Plot.text([`● ${name}`], { frameAnchor: "top-right", dx: -after, dy: -28, fill: () => name });
  });
}

/** At 1, 2 and 5 times each power of ten. */
function logTicks(points: readonly MeasuredPoint[]): number[] {
  const least = Math.min(...points.map(low));
  const most = Math.max(...points.map(high));
  const ticks = [];
  for (let power = Math.floor(Math.log10(least)); 10 ** power <= most; power++)
    ticks.push(10 ** power, 2 * 10 ** power, 5 * 10 ** power);
  const inside = ticks.filter((tick) => tick >= least && tick <= most);
  return inside.length > 1 || points.length === 0 ? inside : [least, most];
}

/** Each series must come in the order of its x. */
function lines({ x, y, band, points, landmarks = [] }: ChartData, width: number): Plot.PlotOptions {
  const measured = points.filter(isMeasured);
  const xs = distinct(points.map((point) => Number(point.x))).toSorted((a, b) => a - b);
  const [first, last] = [xs[0]!, xs.at(-1)!];
  const inView = landmarks.filter((landmark) => landmark.x >= first && landmark.x <= last);
  const tickEvery = Math.ceil((xs.length * (x.scale === "bytes" ? 56 : 36)) / (width - 70));
  // Work too short for the clock measures 0, which has no logarithm.
  const isLog = y.isLog && measured.every((point) => low(point) > 0);
  const ticks = isLog ? logTicks(measured) : 5;
  const failed = points.filter((point) => point.failure);
  return {
    height: LINE_CHART_HEIGHT,
    marginLeft: 46,
    x: {
      type: x.scale === "linear" ? "linear" : "log",
      domain: [first, last],
      inset: 12,
    },
    y: isLog ? { type: "log", insetTop: 24, insetBottom: 12 } : { zero: true, insetTop: 24 },
    marks: [
      band && [
        Plot.rect([band], { x1: "from", x2: "to", fill: "var(--accent)", fillOpacity: 0.07 }),
        Plot.text([band], { x: "from", text: "label", frameAnchor: "top", textAnchor: "start", dx: 5, dy: 4 }),
      ],
      Plot.axisX(
        xs.filter((_, index) => index % tickEvery === 0),
        { label: x.label, labelAnchor: "center", labelArrow: false, text: X_FORMATS[x.scale] },
      ),
      Plot.gridY({ ticks }),
      Plot.axisY({ label: y.label, labelArrow: false, ticks, tickSize: 0, text: formatMeasure }),
      Plot.ruleX(inView, { x: "x", stroke: "var(--border-strong)", strokeDasharray: "3 3" }),
      Plot.text(inView, { x: "x", text: "label", frameAnchor: "top", textAnchor: "end", rotate: -90, dx: -12, dy: 28 }),
      Plot.areaY(measured, { x: "x", y1: low, y2: high, fill: "series", fillOpacity: 0.18, z: "series" }),
      Plot.line(measured, { x: "x", y: median, stroke: "series", z: "series" }),
      Plot.dot(measured, { x: "x", y: median, fill: "series", title: tooltip }),
      Plot.text(failed, { x: "x", text: () => "✕\nfailed", frameAnchor: "top", fill: "var(--danger)", title: tooltip }),
    ],
  };
}

function bars({ y, points }: ChartData): Plot.PlotOptions {
  const measured = points.filter(isMeasured);
  const names = points.map((point) => String(point.x));
  return {
    height: 72 + BAR_HEIGHT * names.length,
    marginLeft: 16 + CHARACTER_WIDTH * Math.max(...names.map(({ length }) => length)),
    marginRight: 44,
    x: { domain: [0, Math.max(0, ...measured.map(high)) || 1] },
    y: { type: "band", domain: names, label: null, tickSize: 0, padding: 0.35 },
    marks: [
      Plot.gridX({ ticks: 4 }),
      Plot.axisX({ label: y.label, labelAnchor: "center", labelArrow: false, ticks: 4, tickSize: 0 }),
      Plot.barX(measured, { x: median, y: "x", fill: "series", fillOpacity: 0.75, rx: 2, title: tooltip }),
      Plot.ruleY(measured, { x1: low, x2: high, y: "x", stroke: "var(--text)", strokeWidth: 1.5 }),
      Plot.text(measured, {
        x: high,
        y: "x",
        text: (point: MeasuredPoint) => formatMeasure(median(point)),
        textAnchor: "start",
        dx: 6,
        fill: "var(--text)",
      }),
      Plot.text(
        points.filter((point) => point.failure),
        { y: "x", text: () => "✕ failed", frameAnchor: "left", dx: 4, fill: "var(--danger)", title: tooltip },
      ),
    ],
  };
}
