import { type ReactNode, useRef, useState } from "react";
import type { Report } from "../../types/api/report.ts";
import { primitivesOf } from "../store/reports/selection.ts";
import { queryOf } from "../store/tabs/source.ts";
import type { FinishedRun, OpenedRun } from "../store/state.ts";
import { useTask } from "../store/use-task.ts";
import { Notice } from "../widgets/Notice.tsx";
import { Picker } from "../widgets/Picker.tsx";
import { Segmented } from "../widgets/Segmented.tsx";
import { type CodeLine, CodePane } from "./CodePane.tsx";
import { Comparison } from "./Comparison.tsx";
import { HelpLine } from "./HelpLine.tsx";
import { type Change, changesFrom, compare, type Compared, describeChange } from "./compare-settings.ts";
import { type Form, FORMS } from "./lines.ts";
import { PrimitiveList } from "./PrimitiveList.tsx";
import { usePlace } from "./use-place.ts";
import { useSize } from "../widgets/use-size.ts";
import "./code.css";

const MIN_PANE_WIDTH = 250;
const ALL_FORMS = Object.keys(FORMS) as Form[];

interface CodeViewProps {
  readonly run: FinishedRun | OpenedRun;
  readonly report: Report;
}

export function CodeView(props: CodeViewProps): ReactNode {
  if (primitivesOf(props.report).length > 0) return <Explorer {...props} />;
  return <Notice title="No code">This query needed no generated code.</Notice>;
}

function Explorer({ run: { status, source }, report }: CodeViewProps): ReactNode {
  const { shown, picked, text, linked, show, pick } = usePlace(report);
  const [pointed, setPointed] = useState<CodeLine>();
  const links = { picked, text, onPick: pick, onPoint: setPointed };

  const [change, setChange] = useState<Change>();
  const [task, start] = useTask<Compared>();
  const changes = changesFrom(report.settings);
  const compareWith = (title: string): void => {
    const chosen = changes.find((each) => describeChange(each) === title);
    setChange(chosen);
    start(chosen && ((db, signal) => compare(db, source, report.settings, chosen, signal)));
  };

  // The listings that were asked for last take what room there is.
  const panes = useRef<HTMLDivElement>(null);
  const { width } = useSize(panes);
  const [wanted, setWanted] = useState<readonly Form[]>(["ir", "wat", "unoptimisedIr"]);
  const visible = wanted.slice(0, change ? 1 : Math.max(1, Math.floor(width / MIN_PANE_WIDTH)));
  const toggle = (form: Form): void => {
    if (!visible.includes(form)) setWanted([form, ...wanted.filter((other) => other !== form)]);
    else if (visible.length > 1) setWanted(visible.filter((other) => other !== form));
  };

  return (
    <div className="code-view">
      <p>Estimated cycles a row</p>
      <header>
        <Segmented label="Listings" titles={FORMS} pressed={visible} onPress={toggle} />
        <code title={shown.fn.name}>{!change && shown.fn.name}</code>
        {status === "done" && (
          <Picker
            label="Compare with"
            options={[
              ["", change ? "Stop comparing" : "Compare with…"],
              ...changes.map(describeChange).map((title) => [title, title] as const),
            ]}
            value={change ? describeChange(change) : ""}
            onPick={compareWith}
          />
        )}
      </header>
      <PrimitiveList pipelines={report.pipelines} shown={shown} linked={linked} onShow={show} />
      <div ref={panes} className="code-panes">
        {change ? (
          <Comparison {...links} task={task} change={change} shown={shown} form={visible[0]!} />
        ) : (
          ALL_FORMS.map(
            (form) => visible.includes(form) && <CodePane {...links} key={form} fn={shown.fn} form={form} />,
          )
        )}
      </div>
      <HelpLine pointed={pointed ?? picked} query={queryOf(source).text} />
    </div>
  );
}
