import { CornerDownRight, Download } from "lucide-react";
import { Fragment, type ReactNode } from "react";
import type { PipelineReport, PrimitiveReport } from "../../types/api/report.ts";
import { download } from "../download.ts";
import { PipelineMark } from "../plan-view/PipelineMark.tsx";
import { formatFigure } from "../profile/figures.ts";
import { IconButton } from "../widgets/IconButton.tsx";
import { reveal } from "../widgets/reveal.ts";
import { type Place, routinesOf } from "./place.ts";

interface PrimitiveListProps {
  readonly pipelines: readonly PipelineReport[];
  readonly shown: Place;
  /** Those of the selected text or plan node. */
  readonly linked: readonly PrimitiveReport[];
  readonly onShow: (place: Place) => void;
}

function downloadModule({ wasm }: PipelineReport, index: number): void {
  const bytes = Uint8Array.from(atob(wasm), (character) => character.charCodeAt(0));
  download(`pipeline-${index + 1}.wasm`, new Blob([bytes], { type: "application/wasm" }));
}

/** Wraps between its words. */
function Name({ name }: { name: string }): ReactNode {
  return <code>{name.split(/(?=_)/).flatMap((word, i) => [<wbr key={i} />, word])}</code>;
}

export function PrimitiveList({ pipelines, shown, linked, onShow }: PrimitiveListProps): ReactNode {
  const item = (place: Place, key: number, content: ReactNode): ReactNode => {
    const isShown = place.fn === shown.fn;
    return (
      <button
        key={key}
        ref={isShown ? reveal : undefined}
        aria-current={isShown}
        data-linked={linked.some((primitive) => primitive === place.fn)}
        title={place.fn.name}
        onClick={() => onShow(place)}
      >
        {content}
      </button>
    );
  };
  const routines = (caller: Place): ReactNode =>
    routinesOf(caller.pipeline, caller.fn).map((fn, i) =>
      item(
        { ...caller, fn },
        i + 1,
        <>
          <CornerDownRight size={12} /> <Name name={fn.name} />
        </>,
      ),
    );
  return (
    <nav aria-label="Primitives">
      {pipelines.map((pipeline, index) => (
        <section key={index}>
          <header>
            <PipelineMark index={index} />
            <h2 title={pipeline.name}>{pipeline.name}</h2>
            <IconButton
              label={`Download pipeline ${index + 1} as .wasm`}
              icon={Download}
              onClick={() => downloadModule(pipeline, index)}
            />
          </header>
          {pipeline.primitives.map((primitive, i) => {
            const place = { pipeline, primitive, fn: primitive };
            return (
              <Fragment key={i}>
                {item(
                  place,
                  0,
                  <>
                    <Name name={primitive.name} /> {primitive.simd && <span className="badge">SIMD</span>}{" "}
                    <span className="cycles">{formatFigure(primitive.estimatedCyclesPerRow)}</span>
                  </>,
                )}
                {primitive === shown.primitive && routines(place)}
              </Fragment>
            );
          })}
          {pipeline.driver &&
            item({ pipeline, fn: pipeline.driver }, 0, <small>Driver: calls these for each vector</small>)}
        </section>
      ))}
    </nav>
  );
}
