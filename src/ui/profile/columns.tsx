import type { ReactNode } from "react";
import { formatCount } from "../../types/counts.ts";
import { formatBytes } from "../format.ts";
import { formatFigure } from "./figures.ts";
import type { TraceRow } from "./trace.ts";

export interface Column {
  readonly title: string;
  /** Its unit, and where its figures come from. */
  readonly note: string;
  readonly help: string;
  readonly sortKey: (row: TraceRow) => number | string;
  readonly cell: (row: TraceRow) => ReactNode;
}

export const ROUGH = "Too little time was measured for the clock to be sure of this figure";

function timed({ isRough, workerMs }: TraceRow, value: number | undefined): ReactNode {
  if (value === undefined || workerMs === 0) return "–";
  if (!isRough) return formatFigure(value);
  return (
    <span className="rough" title={ROUGH}>
      ~{formatFigure(value)}
    </span>
  );
}

export function Share({ permille }: { permille: number }): ReactNode {
  return (
    <span className="share">
      <meter aria-hidden max={1000} value={permille} /> <span>{(permille / 10).toFixed(1)}%</span>
    </span>
  );
}

/** The most telling come first, as a narrow panel scrolls to the others. */
export const COLUMNS: readonly Column[] = [
  {
    title: "Share",
    note: "of worker time",
    help: "Its part of the time that all workers together spent on the query",
    sortKey: (row) => row.workerMs,
    cell: (row) => <Share permille={row.permille} />,
  },
  {
    title: "Time",
    note: "ms, measured",
    help: "Summed over all workers",
    sortKey: (row) => row.workerMs,
    cell: (row) => timed(row, row.workerMs),
  },
  {
    title: "Cycles/row",
    note: "measured",
    help: "Its time at the measured clock rate, over its rows",
    sortKey: (row) => row.cyclesPerRow,
    cell: (row) => timed(row, row.cyclesPerRow),
  },
  {
    title: "Cycles/row",
    note: "estimated",
    help: "From a model of its IR, without running it",
    sortKey: (row) => row.primitive?.estimatedCyclesPerRow ?? -1,
    cell: (row) => (row.primitive ? formatFigure(row.primitive.estimatedCyclesPerRow) : "–"),
  },
  {
    title: "Bound",
    note: "estimated",
    help: "What the model finds to limit it",
    sortKey: (row) => row.primitive?.estimatedBound ?? "",
    cell: (row) => row.primitive?.estimatedBound ?? "–",
  },
  {
    title: "Calls",
    note: "counted",
    help: "A primitive is called once for each vector",
    sortKey: (row) => row.calls,
    cell: (row) => formatCount(row.calls),
  },
  {
    title: "Rows",
    note: "counted",
    help: "The rows that it was given. A scan's steps count a row once for each column",
    sortKey: (row) => row.rows,
    cell: (row) => formatCount(row.rows),
  },
  {
    title: "Bytes",
    note: "estimated",
    help: "What its loop loads and stores, as read off its code. The bytes of a scan's steps are counted",
    sortKey: (row) => row.bytes,
    cell: (row) => formatBytes(Math.round(row.bytes)),
  },
  {
    title: "GB/s",
    note: "estimated",
    help: "One worker's bandwidth: the bytes over the measured time",
    sortKey: (row) => row.gigabytesPerSecond ?? -1,
    cell: (row) => timed(row, row.gigabytesPerSecond),
  },
];
