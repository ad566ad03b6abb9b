import { type ReactNode, useState } from "react";
import type { PrimitiveReport, Report } from "../../types/api/report.ts";
import { countOf } from "../../types/counts.ts";
import { formatFigure, formatTime } from "../profile/figures.ts";
import { isRough } from "../profile/trace.ts";
import { primitivesOf } from "../store/reports/selection.ts";
import type { Task } from "../store/use-task.ts";
import { Notice } from "../widgets/Notice.tsx";
import { Picker } from "../widgets/Picker.tsx";
import { CodePane, type PaneLinks } from "./CodePane.tsx";
import { type Change, type Compared, describeChange } from "./compare-settings.ts";
import type { Form } from "./lines.ts";
import { counterpart, type Place } from "./place.ts";

interface ComparisonProps extends PaneLinks {
  readonly task: Task<Compared>;
  readonly change: Change;
  readonly shown: Place;
  readonly form: Form;
}

export function Comparison({ task, change, ...rest }: ComparisonProps): ReactNode {
  if (task.status === "failed") return <Notice title="The query could not be compared">{task.message}</Notice>;
  if (task.status !== "done") return <Notice title="Measuring the query under both settings" />;
  const { shown, ...pane } = rest;
  const { own, other } = task.value;
  const measured = shown.primitive && counterpart(own, shown.primitive);
  return (
    <>
      <Side report={own} setting={change.name} primitive={shown.fn === shown.primitive ? measured : undefined}>
        <code>{shown.fn.name}</code>
        <CodePane {...pane} fn={shown.fn} />
      </Side>
      <OtherSide {...rest} report={other} setting={change.name} />
    </>
  );
}

type OtherSideProps = Omit<ComparisonProps, "task" | "change"> & Pick<SideProps, "report" | "setting">;

function OtherSide({ report, setting, shown, ...pane }: OtherSideProps): ReactNode {
  const all = primitivesOf(report);
  const [choice, setChoice] = useState<{ beside: Place; index: number }>();
  const pickedHere = all.find((each) => each === pane.picked?.fn);
  const closest = pickedHere ?? (shown.primitive && counterpart(report, shown.primitive, pane.text));
  const primitive = choice?.beside === shown ? all[choice.index] : (closest ?? all[0]);
  if (!primitive) return <Notice title="No code">Under this setting the query needs none.</Notice>;
  return (
    <Side report={report} setting={setting} primitive={primitive}>
      <Picker
        label="Primitive to compare with"
        options={all.map(({ name }, index) => [index, `${index + 1}. ${name}`])}
        value={all.indexOf(primitive)}
        onPick={(index) => setChoice({ beside: shown, index })}
      />
      <CodePane {...pane} fn={primitive} />
    </Side>
  );
}

interface SideProps {
  readonly report: Report;
  readonly setting: Change["name"];
  readonly primitive: PrimitiveReport | undefined;
  readonly children: readonly [name: ReactNode, listing: ReactNode];
}

function Side({ report, setting, primitive, children: [name, listing] }: SideProps): ReactNode {
  const title = describeChange({ name: setting, value: report.settings[setting] });
  const cycles = primitive && !isRough(primitive, report.time!) && formatFigure(primitive.cyclesPerRow!);
  return (
    <section className="compared" aria-label={title}>
      <header>
        <strong>{title}</strong>
        <span>{countOf(primitivesOf(report).length, "primitive")}</span>
        <div>{name}</div>
        <p>
          Measured: {cycles && `${cycles} cycles a row here, `}
          {formatTime(report.time!.workerMs)} of worker time in all
        </p>
      </header>
      {listing}
    </section>
  );
}
