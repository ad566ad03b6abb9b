import { type ReactNode, useState } from "react";
import type { Report } from "../../types/api/report.ts";
import { sumOf } from "../../types/collections.ts";
import { PipelineMark } from "../plan-view/PipelineMark.tsx";
import { useWorkbench } from "../store/context.ts";
import { useSelection } from "../store/reports/use-selection.ts";
import { reveal } from "../widgets/reveal.ts";
import { type Column, COLUMNS, Share } from "./columns.tsx";
import { formatFigure } from "./figures.ts";
import type { Trace, TraceRow } from "./trace.ts";

const SCAN_STEPS = new Map([
  ["read", "Reading the file"],
  ["decompress", "Decompressing pages"],
  ["sieve", "Filtering before the other columns are decoded"],
  ["decode", "Decoding pages"],
]);

interface Order {
  readonly column: Column;
  readonly direction: "descending" | "ascending";
}

type Total = Trace["outside"];

function totalOf(rows: readonly Total[]): Total {
  const sum = (field: keyof Total): number => sumOf(rows, (row) => row[field]);
  return { workerMs: sum("workerMs"), permille: sum("permille") };
}

function comparer({ column, direction }: Order): (a: TraceRow, b: TraceRow) => number {
  return (a, b) => {
    const [x, y] = [column.sortKey(a), column.sortKey(b)];
    return (direction === "ascending" ? 1 : -1) * (Number(x > y) - Number(x < y));
  };
}

/** In running order until it is sorted. Sorted pipelines come in the order of their first rows. */
export function TraceTable({ report, trace }: { report: Report; trace: Trace }): ReactNode {
  const workbench = useWorkbench();
  const { primitives, node, selection } = useSelection(report);
  const [order, setOrder] = useState<Order>();
  const groups = trace.pipelines
    .map((rows, index) => ({ index, rows: order ? rows.toSorted(comparer(order)) : rows }))
    .filter(({ rows }) => rows.length > 0);
  if (order) groups.sort((a, b) => comparer(order)(a.rows[0]!, b.rows[0]!));

  const isLinked = (row: TraceRow): boolean =>
    row.primitive
      ? primitives.includes(row.primitive)
      : !(selection && "primitive" in selection) && row.node === node?.id;
  const firstLinked = groups.flatMap(({ rows }) => rows).find(isLinked);
  const select = ({ primitive, node }: TraceRow): void =>
    workbench.tabs.link({ ...(primitive ? { kind: "primitive", primitive } : { kind: "node", node }), by: "profile" });

  return (
    <table aria-label="Profile">
      <Head order={order} setOrder={setOrder} />
      {groups.map(({ index, rows }) => (
        <tbody key={index}>
          <TotalRow total={totalOf(rows)}>
            <PipelineMark index={index} /> {report.pipelines[index]!.name}
          </TotalRow>
          {rows.map((row, i) => (
            <tr
              key={i}
              ref={row === firstLinked && selection?.by !== "profile" ? reveal : undefined}
              aria-current={isLinked(row)}
              onClick={() => select(row)}
              onDoubleClick={() => row.primitive && void workbench.selectOutput("code")}
            >
              <th scope="row" title={row.name}>
                <button>{row.primitive ? <code>{row.name}</code> : SCAN_STEPS.get(row.name)}</button>
              </th>
              {COLUMNS.map(({ cell }, column) => (
                <td key={column}>{cell(row)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      ))}
      <tfoot>
        <TotalRow total={trace.outside} note="Such as claiming and preparing morsels, and the measuring itself">
          Outside the primitives
        </TotalRow>
        <TotalRow total={totalOf([...trace.pipelines.flat(), trace.outside])}>Total</TotalRow>
      </tfoot>
    </table>
  );
}

function TotalRow({ total, note, children }: { total: Total; note?: string; children: ReactNode }): ReactNode {
  return (
    <tr className="total">
      <th scope="row">{children}</th>
      <td>
        <Share permille={total.permille} />
      </td>
      <td>{formatFigure(total.workerMs)}</td>
      <td colSpan={COLUMNS.length - 2}>{note}</td>
    </tr>
  );
}

function Head({
  order,
  setOrder,
}: {
  order: Order | undefined;
  setOrder: (order: Order | undefined) => void;
}): ReactNode {
  const sortBy = (column: Column): void => {
    if (order?.column !== column) setOrder({ column, direction: "descending" });
    else setOrder(order.direction === "descending" ? { column, direction: "ascending" } : undefined);
  };
  return (
    <thead>
      <tr>
        <th scope="col">
          <button title="Put the rows in running order" onClick={() => setOrder(undefined)}>
            Primitive <small>{order ? "by pipeline" : "in running order"}</small>
          </button>
        </th>
        {COLUMNS.map((column, i) => (
          <th key={i} scope="col" aria-sort={order?.column === column ? order.direction : undefined}>
            <button title={column.help} onClick={() => sortBy(column)}>
              {column.title} <small>{column.note}</small>
            </button>
          </th>
        ))}
      </tr>
    </thead>
  );
}
