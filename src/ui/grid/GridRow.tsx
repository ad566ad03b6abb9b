import { memo, type ReactNode } from "react";
import type { IndexRange } from "../../types/api/results.ts";
import { formatCount } from "../../types/counts.ts";
import { LOADED_LENGTH, type LoadedRows, valueAt } from "../store/results/row-window.ts";
import type { PlacedColumn } from "./geometry.ts";
import { within } from "./selection.ts";

interface GridRowProps {
  readonly index: number;
  readonly columns: readonly PlacedColumn[];
  readonly loaded: LoadedRows;
  /** The columns that are selected in this row. */
  readonly selected?: IndexRange | undefined;
  readonly activeColumn?: number | undefined;
  readonly activeId?: string;
}

function shownText(value: string): string {
  return value.replaceAll(/\r\n?|\n/g, "↵") + (value.length === LOADED_LENGTH ? "…" : "");
}

/** A scroll leaves its props as they are, so only the rows that come into view are rendered. */
export const GridRow = memo(function GridRow(props: GridRowProps): ReactNode {
  const { index, columns, loaded, selected, activeColumn, activeId } = props;
  const values = columns.map((column) => valueAt(loaded, index, column.index));
  return (
    <div role="row" aria-rowindex={index + 2} aria-busy={values.includes(undefined)} className="grid-row">
      <div className="row-number" data-selected={selected !== undefined} aria-hidden>
        {formatCount(index + 1)}
      </div>
      {columns.map(({ index: column, left, width, isNumber }, i) => {
        const value = values[i];
        return (
          <div
            key={column}
            id={column === activeColumn ? activeId : undefined}
            role="gridcell"
            aria-colindex={column + 1}
            aria-selected={selected !== undefined && within(selected, column)}
            className={`${isNumber ? "number" : ""} ${value === null ? "null" : ""}`}
            style={{ left, width }}
          >
            {value === null ? "NULL" : value && shownText(value)}
          </div>
        );
      })}
    </div>
  );
});
