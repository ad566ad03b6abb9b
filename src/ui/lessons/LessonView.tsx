import { useEffect, useMemo, useRef, type ReactNode } from "react";
import { Chart } from "../charts/Chart.tsx";
import { RunControl } from "../experiment/RunControl.tsx";
import { formatMeasure } from "../format.ts";
import type { Attempt, LessonStore } from "./lesson-store.ts";
import { type Lesson, OFF_CHART } from "./lesson.ts";
import type { Readings } from "./run.ts";
import { verdictOf } from "./verdict.ts";

interface LessonViewProps {
  readonly lesson: Lesson;
  readonly attempt: Attempt;
  readonly lessons: LessonStore;
  readonly onOpen: () => void;
}

export function LessonView({ lesson, attempt, lessons, onOpen }: LessonViewProps): ReactNode {
  const { status, prediction, readings, failure } = attempt;
  const verdict = status === "done" ? verdictOf(lesson, readings?.points ?? [], prediction) : undefined;
  const outcome = useRef<HTMLDivElement>(null);
  const hasChart = readings !== undefined;
  useEffect(() => {
    if (hasChart) outcome.current!.scrollIntoView({ block: "nearest", behavior: "smooth" });
  }, [hasChart, status]);
  return (
    <article aria-label={lesson.title}>
      <h2>{lesson.title}</h2>
      {lesson.text.map((paragraph) => (
        <p key={paragraph}>{paragraph}</p>
      ))}
      <fieldset disabled={status === "running" || (status === "done" && prediction !== undefined)}>
        <legend>Predict: {lesson.question}</legend>
        {lesson.choices.map((choice, index) => (
          <label key={choice}>
            <input
              type="radio"
              name="prediction"
              checked={index === prediction}
              onChange={() => lessons.predict(index)}
            />
            {choice}
          </label>
        ))}
      </fieldset>
      <div className="lesson-actions">
        <RunControl
          label="Run the experiment"
          fraction={status === "running" ? (readings?.fraction ?? 0) : undefined}
          onStart={() => lessons.start()}
          onCancel={() => lessons.cancel()}
        />
        <button className="link" onClick={onOpen}>
          Open in the editor
        </button>
      </div>
      {readings && <LessonChart lesson={lesson} readings={readings} />}
      <div ref={outcome} role="status" aria-label="Conclusion" className="conclusion">
        {status === "cancelled" && "The experiment was cancelled."}
        {failure}
        {verdict && (
          <>
            <strong>{verdict.headline}</strong> {verdict.text}
          </>
        )}
      </div>
      {lesson.figures && <Figures figures={lesson.figures} measured={verdict?.figures} />}
      {readings && (
        <small>
          Medians and quartiles of elapsed time on one thread, without compiling, at a measured clock rate of{" "}
          {formatMeasure(readings.clockGHz)} GHz.
        </small>
      )}
    </article>
  );
}

function LessonChart({ lesson, readings }: { lesson: Lesson; readings: Readings }): ReactNode {
  const chart = useMemo(() => {
    const points = readings.points.filter(({ series }) => series !== OFF_CHART);
    return { ...lesson.axes, points, landmarks: readings.landmarks };
  }, [lesson, readings]);
  return <Chart chart={chart} />;
}

interface FiguresProps {
  readonly figures: NonNullable<Lesson["figures"]>;
  readonly measured: readonly string[] | undefined;
}

function Figures({ figures, measured }: FiguresProps): ReactNode {
  return (
    <table>
      <thead>
        <tr>
          <th>Figure</th>
          <th>The X100 paper, 2005</th>
          <th>Measured here</th>
        </tr>
      </thead>
      <tbody>
        {figures.map(({ name, paper }, index) => (
          <tr key={name}>
            <th scope="row">{name}</th>
            <td>{paper}</td>
            <td>{measured?.[index] ?? "–"}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
