import type { ReactNode } from "react";
import type { PipelineReport } from "../../types/api/report.ts";

const COLOURS = ["keyword", "type", "function", "number", "string"];

export function pipelineColour(index: number): string {
  return `var(--syntax-${COLOURS[index % COLOURS.length]})`;
}

export function PipelineMark({ index }: { index: number }): ReactNode {
  return (
    <span className="pipeline-mark" title={`Pipeline ${index + 1}`} style={{ color: pipelineColour(index) }}>
      {index + 1}
    </span>
  );
}

/** All of `pipelines`, or those at the places in `only`. */
export function PipelineList(props: { pipelines: readonly PipelineReport[]; only?: readonly number[] }): ReactNode {
  const { pipelines, only = [...pipelines.keys()] } = props;
  return (
    <ul className="pipeline-list" aria-label="Pipelines">
      {only.map((index) => (
        <li key={index}>
          <PipelineMark index={index} /> {pipelines[index]!.name}
        </li>
      ))}
    </ul>
  );
}
