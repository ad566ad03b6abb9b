import { ArrowDown, ArrowUp, ListFilter } from "lucide-react";
import { type PointerEvent, type ReactNode, useRef } from "react";
import { useStore } from "zustand";
import type { IndexRange } from "../../types/api/results.ts";
import type { ResultView } from "../store/results/result-view.ts";
import type { PlacedColumn } from "./geometry.ts";
import { gridOf } from "./grid-state.ts";
import { within } from "./selection.ts";

interface GridHeaderProps {
  readonly view: ResultView;
  readonly columns: readonly PlacedColumn[];
  readonly selected: IndexRange | undefined;
}

/** Its controls are for the pointer. The grid has a key for each. */
export function GridHeader({ view, columns, selected }: GridHeaderProps): ReactNode {
  const { sort, filters } = useStore(view.store, (state) => state.arrangement);
  return (
    <div role="row" aria-rowindex={1} className="grid-header">
      <div className="row-number" title="Select everything" aria-hidden />
      {columns.map(({ index, name, type, left, width, isNumber }) => {
        const key = sort.find(({ column }) => column === index);
        return (
          <div
            key={index}
            role="columnheader"
            aria-colindex={index + 1}
            aria-label={`${name} ${type}`}
            aria-sort={key && (key.isDescending ? "descending" : "ascending")}
            className={isNumber ? "number" : undefined}
            data-selected={selected && within(selected, index)}
            style={{ left, width }}
          >
            <div
              data-control
              role="presentation"
              className="column-name"
              title={`Sort by ${name}. With Shift, add it to the sort.`}
              onClick={({ shiftKey }) => void view.sortBy(index, shiftKey)}
            >
              <span>{name}</span>
              {key && (key.isDescending ? <ArrowDown size={13} /> : <ArrowUp size={13} />)}
            </div>
            <small title={`Select this column of ${type}`}>{type}</small>
            <div
              data-control
              role="presentation"
              className="column-filter"
              data-on={filters.some(({ column }) => column === index)}
              title={`Filter by ${name}`}
              onClick={() => view.startFilter(index)}
            >
              <ListFilter size={12} />
            </div>
            <Resizer view={view} column={index} width={width} />
          </div>
        );
      })}
    </div>
  );
}

function Resizer({ view, column, width }: { view: ResultView; column: number; width: number }): ReactNode {
  const grid = gridOf(view);
  const origin = useRef(0);
  const start = (event: PointerEvent): void => {
    origin.current = event.clientX - width;
    event.currentTarget.setPointerCapture(event.pointerId);
  };
  const move = ({ currentTarget, pointerId, clientX }: PointerEvent): void => {
    if (currentTarget.hasPointerCapture(pointerId)) grid.resize(column, clientX - origin.current);
  };
  return (
    <div
      data-control
      className="column-resizer"
      title="Drag to resize, or double-click to fit"
      onPointerDown={start}
      onPointerMove={move}
      onDoubleClick={() => grid.fit(column)}
    />
  );
}
