import { ChevronLeft, ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { StepNode, StepReport } from "../../types/api/report.ts";
import { formatCompact } from "../format.ts";
import { nodesOf } from "../store/reports/selection.ts";
import { IconButton } from "../widgets/IconButton.tsx";
import { CardDetail } from "./CardDetail.tsx";
import { Graph } from "./Graph.tsx";

const CARD = { width: 224, height: 84 };

/** `pushFilterIntoScan` is "Push filter into scan". */
function titleOf({ rule }: StepReport): string {
  const words = rule.replaceAll(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);
  return words.charAt(0).toUpperCase() + words.slice(1);
}

export function Stepper({ steps }: { steps: readonly StepReport[] }): ReactNode {
  const [at, setAt] = useState(0);
  const step = steps[at]!;
  const changed = nodesOf(step.plan).filter((node) => node.changed);
  const edgeOf = (node: StepNode): { rows: number } => ({ rows: node.estimatedRows });
  return (
    <div className="plan-split">
      <Graph label="Plan at this step" root={step.plan} card={CARD} focus={changed[0]} edgeOf={edgeOf}>
        {(node) => (
          <div className="plan-card step-card" data-changed={node.changed}>
            <span className="title">
              <strong>{node.operator}</strong>
              {node.changed && <mark>changed</mark>}
              <small>{formatCompact(node.estimatedRows)} est.</small>
            </span>
            <CardDetail node={node} />
          </div>
        )}
      </Graph>
      <section className="plan-details" aria-label="Optimiser step">
        <div className="step-controls">
          <IconButton label="Previous step" icon={ChevronLeft} disabled={at === 0} onClick={() => setAt(at - 1)} />
          <input
            type="range"
            aria-label="Step"
            aria-valuetext={titleOf(step)}
            max={steps.length - 1}
            value={at}
            onChange={({ currentTarget }) => setAt(currentTarget.valueAsNumber)}
          />
          <IconButton
            label="Next step"
            icon={ChevronRight}
            disabled={at === steps.length - 1}
            onClick={() => setAt(at + 1)}
          />
          {at + 1}/{steps.length}
        </div>
        <div aria-live="polite">
          <h2>{titleOf(step)}</h2>
          <p>{step.explanation}</p>
        </div>
        {step.removed.length > 0 && <h3>Before</h3>}
        {step.removed.map((line, index) => (
          <del key={index} title={line}>
            {line}
          </del>
        ))}
        {changed.length > 0 && <h3>After</h3>}
        {changed.map(({ operator, detail }, index) => (
          <ins key={index} title={detail}>
            {operator} {detail}
          </ins>
        ))}
        <h3>Steps</h3>
        {steps.map((each, index) => (
          <button key={index} className="plan-item" aria-current={index === at} onClick={() => setAt(index)}>
            {index + 1}. {titleOf(each)}
          </button>
        ))}
      </section>
    </div>
  );
}
