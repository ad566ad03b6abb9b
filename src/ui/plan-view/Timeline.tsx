import type { CSSProperties, ReactNode } from "react";
import type { PipelineReport } from "../../types/api/report.ts";
import { sumOf } from "../../types/collections.ts";
import { countOf } from "../../types/counts.ts";
import { formatDuration, formatShare } from "../format.ts";
import { pipelineColour, PipelineMark } from "./PipelineMark.tsx";
import { type Gap, gapsOf, lanesOf, type Morsel, ticksOf } from "./lanes.ts";

type Period = Pick<Gap, "startMs" | "endMs">;

function durationOf(periods: readonly Period[]): number {
  return sumOf(periods, ({ startMs, endMs }) => endMs - startMs);
}

export function Timeline({
  pipelines,
  elapsedMs,
}: {
  pipelines: readonly PipelineReport[];
  elapsedMs: number;
}): ReactNode {
  const gaps = gapsOf(pipelines);
  const percent = (ms: number): string => `${(100 * ms) / elapsedMs}%`;
  const place = ({ startMs, endMs }: Period): CSSProperties => ({
    left: percent(startMs),
    width: percent(endMs - startMs),
  });
  const describe = (morsel: Morsel): string =>
    `${pipelines[morsel.pipeline]!.name}: ${countOf(morsel.morsels, "morsel")}, ${countOf(morsel.rows, "row")}, ${formatDuration(durationOf([morsel]))}`;
  return (
    <div className="timeline">
      <div className="lanes" role="group" aria-label="Timeline">
        <span>Elapsed</span>
        <div className="axis">
          {ticksOf(elapsedMs).map((ms) => (
            <span key={ms} style={{ left: percent(ms) }}>
              {ms.toLocaleString("en-US")} ms
            </span>
          ))}
        </div>
        <span>Busy</span>
        <Lane name="Compiling" share={durationOf(gaps) / elapsedMs}>
          {gaps.map((gap) => (
            <i
              key={gap.pipeline}
              className="gap"
              title={`Before ${pipelines[gap.pipeline]!.name}: ${formatDuration(durationOf([gap]))}`}
              style={{ ...place(gap), color: pipelineColour(gap.pipeline) }}
            />
          ))}
        </Lane>
        {lanesOf(pipelines).map(([worker, morsels]) => (
          <Lane key={worker} name={`Worker ${worker + 1}`} share={durationOf(morsels) / elapsedMs}>
            {morsels.map((morsel, index) => (
              <i
                key={index}
                title={describe(morsel)}
                style={{ ...place(morsel), color: pipelineColour(morsel.pipeline) }}
              />
            ))}
          </Lane>
        ))}
      </div>
      <p>
        A hatched bar is the wait for a pipeline's first morsel, in which the engine finishes the pipeline before it and
        compiles this one.
      </p>
      <PipelineTable pipelines={pipelines} gaps={gaps} />
    </div>
  );
}

function Lane({ name, share, children }: { name: string; share: number; children: ReactNode }): ReactNode {
  return (
    <>
      <span>{name}</span>
      <div className="lane" role="img" aria-label={name}>
        {children}
      </div>
      <span>{formatShare(share)}</span>
    </>
  );
}

function PipelineTable({ pipelines, gaps }: { pipelines: readonly PipelineReport[]; gaps: readonly Gap[] }): ReactNode {
  return (
    <table aria-label="Pipelines">
      <thead>
        <tr>
          <th>Pipeline</th>
          <th>Morsels</th>
          <th>Wait, elapsed</th>
          <th>Worker time, summed</th>
        </tr>
      </thead>
      <tbody>
        {pipelines.map(({ name, morsels = [] }, index) => (
          <tr key={index}>
            <td>
              <PipelineMark index={index} /> {name}
            </td>
            <td>{sumOf(morsels, (each) => each.morsels)}</td>
            <td>{formatDuration(durationOf(gaps.filter(({ pipeline }) => pipeline === index)))}</td>
            <td>{formatDuration(durationOf(morsels))}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
