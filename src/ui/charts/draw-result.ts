import * as Plot from "@observablehq/plot";
import { countOf } from "../../types/counts.ts";
import type { Drawing, Mark } from "./chart-query.ts";
import { CHARACTER_WIDTH, plot } from "./plot.ts";

const COLOUR = "var(--accent)";
const BAR_HEIGHT = { min: 18, max: 36 };
const NAME_LENGTH = 32;
const MARGINS = { marginTop: 26, marginRight: 28, marginBottom: 40, marginLeft: 62 };
/** A line through more points than this is not dotted. */
const DOTTED_POINTS = 60;

const FIGURE = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 15 });
const ROUNDED = new Intl.NumberFormat("en-US", {
  maximumSignificantDigits: 6,
  maximumFractionDigits: 0,
  roundingPriority: "morePrecision",
});
const COMPACT = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 4 });

function tickOf(value: number): string {
  const size = Math.abs(value);
  if (size >= 1e15 || (size > 0 && size < 1e-4)) return Number(value.toPrecision(4)).toExponential();
  return size >= 1e5 ? COMPACT.format(value) : ROUNDED.format(value);
}

function nameOf({ label }: Mark): string {
  return label === "" ? "''" : (label ?? "NULL");
}

function shortNameOf(mark: Mark): string {
  const name = nameOf(mark).replaceAll(/\s/g, " ");
  return name.length > NAME_LENGTH ? `${name.slice(0, NAME_LENGTH - 1)}…` : name;
}

function tooltipOf({ xLabel, yLabel, binWidth }: Drawing): (mark: Mark) => string {
  return (mark) =>
    `${xLabel}: ${binWidth ? "from " : ""}${nameOf(mark)}\n${yLabel}: ${FIGURE.format(mark.y)}` +
    (mark.rows > 1 ? `\n${countOf(mark.rows, "row")}` : "");
}

function axesOf({ xLabel, yLabel }: Drawing): Pick<Plot.PlotOptions, "x" | "y"> {
  return {
    x: { label: xLabel, labelAnchor: "center", labelArrow: false, labelOffset: 36 },
    y: { label: yLabel, labelArrow: false, grid: true, tickSize: 0, tickFormat: tickOf, nice: true },
  };
}

/** Bars stand at their positions, as two may have names that look alike. */
function bars(drawing: Drawing, width: number, height: number): Plot.PlotOptions {
  const { marks, xScale } = drawing;
  const axes = axesOf(drawing);
  const longest = Math.max(...marks.map((mark) => shortNameOf(mark).length)) * CHARACTER_WIDTH;
  const places = marks.map((_, i) => i);
  const band = {
    type: "band",
    domain: places,
    tickFormat: (i: number) => shortNameOf(marks[i]!),
    padding: 0.2,
  } as const;
  const style = { fill: COLOUR, fillOpacity: 0.85, title: tooltipOf(drawing) };
  const position = (_: Mark, i: number): number => i;
  if (xScale !== "names") {
    const every = Math.ceil((marks.length * (longest + 12)) / (width - MARGINS.marginLeft - MARGINS.marginRight));
    return {
      x: { ...axes.x, ...band, ticks: places.filter((i) => i % every === 0) },
      y: axes.y!,
      marks: [Plot.barY(marks, { ...style, x: position, y: "y" }), Plot.ruleY([0])],
    };
  }
  const margins = MARGINS.marginTop + MARGINS.marginBottom;
  return {
    height: Math.min(
      Math.max(height, margins + marks.length * BAR_HEIGHT.min),
      margins + marks.length * BAR_HEIGHT.max,
    ),
    marginLeft: Math.max(MARGINS.marginLeft, longest * 1.15 + 20),
    marginRight: 64,
    x: { ...axes.y, ...axes.x, label: drawing.yLabel },
    y: { ...band, label: drawing.xLabel, labelAnchor: "top", tickSize: 0 },
    marks: [
      Plot.barX(marks, { ...style, x: "y", y: position }),
      Plot.ruleX([0]),
      Plot.text(marks, {
        x: (mark: Mark) => Math.max(mark.y, 0),
        y: position,
        text: (mark: Mark) => tickOf(mark.y),
        textAnchor: "start",
        dx: 5,
      }),
    ],
  };
}

function continuous(drawing: Drawing): Plot.PlotOptions {
  const { kind, marks, xScale, binWidth = 0 } = drawing;
  const axes = axesOf(drawing);
  const title = tooltipOf(drawing);
  const x = { ...axes.x, type: xScale === "time" ? "utc" : "linear", inset: 8, tickSpacing: 110 } as const;
  const tip = Plot.tip(
    marks,
    (kind === "scatter" ? Plot.pointer : Plot.pointerX)({
      x: (mark: Mark) => mark.x + (kind === "histogram" ? binWidth / 2 : 0),
      y: "y",
      title,
      lineHeight: 1.3,
      lineWidth: 40,
      fill: "var(--surface)",
      stroke: "var(--border-strong)",
    }),
  );
  const point = { x: "x", y: "y", fill: COLOUR };
  const max = Math.max(...marks.map((mark) => mark.rows));
  const strength = ({ rows }: Mark): number => (max > 1 ? 0.25 + (0.75 * Math.log(rows)) / Math.log(max) : 0.7);
  const end = (mark: Mark): number => mark.x + binWidth;
  const shapes = (): Plot.Markish => {
    if (kind === "scatter") return Plot.dot(marks, { ...point, r: 3, fillOpacity: strength });
    if (kind === "histogram")
      return [
        Plot.rectY(marks, { x1: "x", x2: end, y: "y", fill: COLOUR, fillOpacity: 0.85, insetRight: 1 }),
        Plot.ruleY([0]),
      ];
    return [
      Plot.line(marks, { x: "x", y: "y", stroke: COLOUR }),
      marks.length <= DOTTED_POINTS ? Plot.dot(marks, { ...point, r: 2.5 }) : [],
    ];
  };
  return { x, y: axes.y!, opacity: { type: "identity" }, marks: [shapes(), tip] };
}

/** It is taller than `height` where it has more named bars than fit. */
export function drawResult(drawing: Drawing, width: number, height: number): SVGSVGElement {
  return plot({
    ...MARGINS,
    width,
    height,
    ...(drawing.kind === "bar" ? bars(drawing, width, height) : continuous(drawing)),
  });
}
