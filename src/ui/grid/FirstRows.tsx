import { memo, type ReactNode } from "react";
import type { TextResult } from "../../types/api/results.ts";
import {
  columnEdges,
  fitColumns,
  HEADER_HEIGHT,
  headerWidth,
  placeColumns,
  ROW_HEIGHT,
  textWidth,
} from "./geometry.ts";
import { GridRow } from "./GridRow.tsx";
import "./grid.css";

/** What a running query has given so far: a still picture of the grid that is to come, as far as the window reaches. */
export const FirstRows = memo(function FirstRows({ first: { columns, rows } }: { first: TextResult }): ReactNode {
  const loaded = { firstRow: 0, firstColumn: 0, rows };
  const gutter = textWidth("1,000,000");
  const edges = columnEdges(fitColumns(columns.map(headerWidth), loaded, new Set()));
  const placed = placeColumns(columns, edges, gutter, { from: 0, to: columns.length }).filter(
    ({ left }) => left < innerWidth,
  );
  const sizes = { "--row": `${ROW_HEIGHT}px`, "--header": `${HEADER_HEIGHT}px`, "--gutter": `${gutter}px` };
  return (
    <div className="result" style={sizes}>
      <div role="grid" aria-label="First rows" aria-readonly className="grid still">
        <div role="row" aria-rowindex={1} className="grid-header">
          <div className="row-number" aria-hidden />
          {placed.map(({ index, name, type, left, width, isNumber }) => (
            <div key={index} role="columnheader" className={isNumber ? "number" : undefined} style={{ left, width }}>
              <div className="column-name">
                <span>{name}</span>
              </div>
              <small>{type}</small>
            </div>
          ))}
        </div>
        {rows.slice(0, innerHeight / ROW_HEIGHT).map((_, index) => (
          <GridRow key={index} index={index} columns={placed} loaded={loaded} />
        ))}
      </div>
    </div>
  );
});
