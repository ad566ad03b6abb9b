import { doubleQuoted } from "../../types/names/quotes.ts";
import { withoutFormula } from "../../types/spreadsheet.ts";
import type { ChartData } from "./chart-data.ts";

function field(value: string | number | undefined): string {
  if (typeof value !== "string") return String(value ?? "");
  return doubleQuoted(withoutFormula(value));
}

export function toCsv({ x, y, points }: ChartData): string {
  const rows = [
    ["Series", x.label, `${y.label}: median`, "Low", "High", "Runs", "Failure"],
    ...points
      .filter(({ spread, failure }) => spread ?? failure)
      .map(({ series, x: at, spread, failure }) => [
        series,
        at,
        spread?.median,
        spread?.low,
        spread?.high,
        spread?.runs,
        failure,
      ]),
  ];
  return rows.map((row) => `${row.map(field).join(",")}\r\n`).join("");
}
