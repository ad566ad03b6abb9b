import {
  type CSSProperties,
  type KeyboardEvent,
  type MouseEvent,
  type ReactNode,
  useId,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
} from "react";
import { countOf } from "../../types/counts.ts";
import type { Span } from "../../types/diagnostic.ts";
import type { FunctionReport } from "../../types/api/report.ts";
import { highlight } from "../widgets/highlight.tsx";
import { rowAfterKey } from "../widgets/list-keys.ts";
import {
  firstLinked,
  type Form,
  FORMS,
  hotLoop,
  type LinePlace,
  linksOfLine,
  linksOfText,
  partsOf,
  spansIn,
} from "./lines.ts";
import { useSize } from "../widgets/use-size.ts";

const LINE_HEIGHT = 18;
const SPARE_LINES = 12;
/** The golden angle, which keeps neighbours apart however many there are. */
const HUE_STEP = 137.5;

/** A line under the pointer. */
export interface CodeLine extends LinePlace {
  readonly fn: FunctionReport;
}

export interface PaneLinks {
  readonly picked: CodeLine | undefined;
  /** The part of the query that is selected. */
  readonly text: Span | undefined;
  readonly onPick: (line: CodeLine) => void;
  readonly onPoint: (line: CodeLine | undefined) => void;
}

interface CodePaneProps extends PaneLinks {
  readonly fn: FunctionReport;
  readonly form: Form;
}

export function tintOf(part: number | undefined): CSSProperties | undefined {
  return part === undefined ? undefined : { "--hue": 170 + part * HUE_STEP };
}

/** One listing, of which only the lines in view are drawn. It opens at what is linked, or else at the hot loop. */
export function CodePane({ fn, form, picked, text, onPick, onPoint }: CodePaneProps): ReactNode {
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const { height } = useSize(scroller);
  const [top, setTop] = useState(0);
  const { lines, spans, partOf, loop, columns } = useMemo(() => {
    const lines = fn[form].split("\n");
    const columns = lines.reduce((most, line) => Math.max(most, line.length), 0);
    return { lines, spans: spansIn(fn, form), partOf: partsOf(fn), loop: hotLoop(lines), columns };
  }, [fn, form]);
  const ownPick = picked?.fn === fn ? picked : undefined;
  const links = useMemo(
    () => (ownPick ? linksOfLine(fn, ownPick, form) : text ? linksOfText(fn, text, form) : []),
    [fn, form, ownPick, text],
  );
  const current = ownPick?.form === form ? ownPick.line : undefined;
  const wanted = current ?? firstLinked(lines, links, loop);

  useLayoutEffect(() => {
    scroller.current!.scrollTo(0, ((loop?.from ?? 0) - 1) * LINE_HEIGHT);
  }, [lines, loop]);
  useLayoutEffect(() => {
    if (wanted === undefined) return;
    const { scrollTop, clientHeight } = scroller.current!;
    const y = wanted * LINE_HEIGHT;
    if (y < scrollTop || y + LINE_HEIGHT > scrollTop + clientHeight) scroller.current!.scrollTop = y - clientHeight / 3;
  }, [links, wanted]);

  const firstVisible = Math.ceil(top / LINE_HEIGHT);
  const page = Math.ceil(height / LINE_HEIGHT);
  const onKeyDown = (event: KeyboardEvent): void => {
    const line = rowAfterKey(event.key, current ?? firstVisible, lines.length, page);
    if (line === undefined) return;
    event.preventDefault();
    onPoint(undefined);
    onPick({ fn, form, line });
  };
  const atLine = ({ target }: MouseEvent, act: (line: CodeLine) => void): void => {
    const line = (target as Element).closest("[data-line]")?.getAttribute("data-line");
    if (line) act({ fn, form, line: Number(line) });
  };
  const digits = Math.max(2, String(lines.length).length);
  const first = Math.max(0, firstVisible - SPARE_LINES);
  return (
    <section className="code-pane">
      <h3>
        {FORMS[form]} <small>{countOf(lines.length, "line")}</small>
      </h3>
      <div
        ref={scroller}
        role="listbox"
        aria-label={FORMS[form]}
        aria-activedescendant={current === undefined ? undefined : id + current}
        tabIndex={0}
        onScroll={(event) => setTop(event.currentTarget.scrollTop)}
        onKeyDown={onKeyDown}
        onClick={(event) => atLine(event, onPick)}
        onPointerMove={(event) => atLine(event, onPoint)}
        onPointerLeave={() => onPoint(undefined)}
      >
        <pre
          style={{
            height: lines.length * LINE_HEIGHT,
            paddingTop: first * LINE_HEIGHT,
            minWidth: `${columns + digits + 4}ch`,
            "--digits": digits,
          }}
        >
          {lines.slice(first, firstVisible + page + SPARE_LINES).map((code, i) => {
            const line = first + i;
            return (
              <div
                key={line}
                id={id + line}
                role="option"
                aria-selected={links[line] === "same"}
                data-link={links[line]}
                data-line={line}
                data-number={line + 1}
                data-in-loop={loop && line >= loop.from && line < loop.to}
                className={spans[line] && "tinted"}
                style={tintOf(spans[line] && partOf(spans[line]))}
              >
                {highlight(code)}
              </div>
            );
          })}
        </pre>
      </div>
    </section>
  );
}
