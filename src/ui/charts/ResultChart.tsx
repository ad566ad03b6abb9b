import { ImageDown } from "lucide-react";
import { type ReactNode, type RefObject, useEffect, useRef } from "react";
import { useStore } from "zustand";
import { download } from "../download.ts";
import { openSql } from "../output/open-sql.ts";
import { SqlLine } from "../output/SqlLine.tsx";
import { useWorkbench } from "../store/context.ts";
import type { ResultView } from "../store/results/result-view.ts";
import type { FinishedRun } from "../store/state.ts";
import { IconButton } from "../widgets/IconButton.tsx";
import { Notice } from "../widgets/Notice.tsx";
import { type Option, Picker, pickerOptions } from "../widgets/Picker.tsx";
import { useSize } from "../widgets/use-size.ts";
import type { Drawing } from "./chart-query.ts";
import { AGGREGATES, choicesOfX, choicesOfY, KINDS } from "./chart-spec.ts";
import { chartOf } from "./chart-state.ts";
import { drawResult } from "./draw-result.ts";
import { standalone } from "./plot.ts";
import "./charts.css";

const MIN_HEIGHT = 140;

function titleOf({ kind, xLabel, yLabel }: Drawing): string {
  return `${KINDS[kind]} chart: ${yLabel} by ${xLabel}`;
}

/** It brings the plotting library with it, so it is loaded lazily. */
export function ResultChart({ run }: { run: FinishedRun }): ReactNode {
  const { view } = run;
  const { tabs } = useWorkbench();
  const chart = chartOf(view);
  const { spec, drawing, isBusy } = useStore(chart.store);
  const shown = useStore(view.store, (state) => state.shown);
  const frame = useRef<HTMLDivElement>(null);
  useEffect(() => void chart.update(), [chart, shown]);
  const save = (): void => {
    const svg = standalone(frame.current!.querySelector("svg")!, titleOf(drawing!));
    download(`${tabs.active.title}.svg`, new Blob([svg], { type: "image/svg+xml" }));
  };
  const hasMarks = drawing !== undefined && drawing.marks.length > 0;
  return (
    <>
      <div className="result-bar chart-controls">
        <Controls view={view} />
        <span className="muted note" title={drawing?.note}>
          {drawing?.note}
        </span>
        <IconButton label="Save the chart as SVG" icon={ImageDown} disabled={!hasMarks} onClick={save} />
      </div>
      <div className="result-chart" aria-busy={isBusy}>
        {hasMarks && <Picture frame={frame} drawing={drawing} />}
        {drawing && !hasMarks && <Notice title="Nothing to draw">No row has values in these columns.</Notice>}
        {!drawing && !isBusy && (
          <Notice title="The chart was not drawn">
            <button className="link" onClick={() => void chart.draw(spec)}>
              Try again
            </button>
          </Notice>
        )}
      </div>
      {drawing && (
        <SqlLine label="SQL of the chart" sql={drawing.sql} onOpen={() => openSql(tabs, run, "chart", drawing.sql)} />
      )}
    </>
  );
}

function Picture({ frame, drawing }: { frame: RefObject<HTMLDivElement | null>; drawing: Drawing }): ReactNode {
  const { width, height } = useSize(frame);
  useEffect(() => {
    if (width > 0) frame.current!.replaceChildren(drawResult(drawing, width, Math.max(height - 1, MIN_HEIGHT)));
  }, [frame, drawing, width, height]);
  return <div ref={frame} className="picture" role="img" aria-label={titleOf(drawing)} tabIndex={0} />;
}

function Controls({ view }: { view: ResultView }): ReactNode {
  const chart = chartOf(view);
  const spec = useStore(chart.store, (state) => state.spec);
  const { kind, x, y, aggregate } = spec;
  const named = (positions: readonly number[]): Option<number>[] => positions.map((i) => [i, view.columns[i]!.name]);
  const isGrouped = kind === "bar" || kind === "line";
  return (
    <>
      <Picker
        label="Kind of chart"
        options={pickerOptions(KINDS).filter(([each]) => chart.specOf(each))}
        value={kind}
        onPick={(picked) => void chart.chooseKind(picked)}
      />
      <span className="muted">of</span>
      {isGrouped && y !== undefined && (
        <Picker
          label="Aggregate"
          options={pickerOptions(AGGREGATES)}
          value={aggregate}
          onPick={(picked) => void chart.draw({ ...spec, aggregate: picked })}
        />
      )}
      {kind !== "histogram" && (
        <>
          <Picker
            label="Y column"
            options={[
              ...(isGrouped ? [[undefined, "Count of rows"] as const] : []),
              ...named(choicesOfY(view.columns)),
            ]}
            value={y}
            onPick={(picked) => void chart.draw({ ...spec, y: picked })}
          />
          <span className="muted">by</span>
        </>
      )}
      <Picker
        label="X column"
        options={named(choicesOfX(kind, view.columns))}
        value={x}
        onPick={(picked) => void chart.draw({ ...spec, x: picked })}
      />
    </>
  );
}
