import { Minus, Plus, Scan } from "lucide-react";
import { type ReactNode, useEffectEvent, useLayoutEffect, useMemo, useRef, useState } from "react";
import { createStore } from "zustand";
import { IconButton } from "../widgets/IconButton.tsx";
import { type Box, Camera, fittingScale } from "./camera.ts";
import { layOut, type Size, type Tree } from "./layout.ts";
import { Minimap } from "./Minimap.tsx";

interface GraphProps<Node> {
  readonly label: string;
  readonly root: Node;
  readonly card: Size;
  /** Kept in view. */
  readonly focus: Node | undefined;
  /** Where a graph that is too large to read whole opens, if nothing has the focus. */
  readonly start?: Node | undefined;
  /** Of the edge from a node to its parent. */
  readonly edgeOf: (node: Node) => { readonly rows: number; readonly colour?: string | undefined };
  readonly children: (node: Node) => ReactNode;
}

const MAX_EDGE_WIDTH = 16;
/** An upright tree is the more familiar, so it is turned on its side only to be shown this much larger. */
const GAIN_WORTH_TURNING = 1.15;

/** A tree of cards that pans and zooms, with edges as thick as their rows. */
export function Graph<Node extends Tree<Node>>(props: GraphProps<Node>): ReactNode {
  const { label, root, card, focus, start, edgeOf, children } = props;
  const frame = useRef<HTMLDivElement>(null);
  const camera = useRef<Camera>(null);
  const [view, setView] = useState<Size>({ width: 0, height: 0 });
  // Not state, which would render every card again on each step of a drag.
  const [seen] = useState(() => createStore<Box | undefined>(() => undefined));
  const [upright, sideways] = useMemo(() => [layOut(root, card, false), layOut(root, card, true)], [root, card]);
  const layout = fittingScale(sideways, view) > GAIN_WORTH_TURNING * fittingScale(upright, view) ? sideways : upright;
  const { placed } = layout;

  useLayoutEffect(() => {
    const element = frame.current!;
    camera.current = new Camera(element, seen.setState);
    const observer = new ResizeObserver(() => setView({ width: element.clientWidth, height: element.clientHeight }));
    observer.observe(element);
    return () => observer.disconnect();
  }, [seen]);
  const show = (how: "open" | "reveal", node: Node): void =>
    camera.current![how]({ ...placed.find((each) => each.node === node)!, ...card }, layout);
  const open = useEffectEvent(() => show("open", focus ?? start ?? root));
  const reveal = useEffectEvent((node: Node) => show("reveal", node));
  useLayoutEffect(() => open(), [layout, view]);
  useLayoutEffect(() => focus && reveal(focus), [focus]);

  const maxRows = placed.reduce((most, { node, edge }) => (edge ? Math.max(most, edgeOf(node).rows) : most), 1);
  return (
    <div className="graph">
      <div ref={frame} className="graph-frame">
        <div className="graph-content">
          <svg width={layout.width} height={layout.height} aria-hidden>
            {placed.map(({ node, edge }, index) => {
              const { rows, colour } = edgeOf(node);
              const strokeWidth = 1.5 + MAX_EDGE_WIDTH * Math.sqrt(rows / maxRows);
              return edge && <path key={index} d={edge} style={{ strokeWidth, stroke: colour }} />;
            })}
          </svg>
          <ul aria-label={label}>
            {placed.map(({ node, x, y }, index) => (
              <li key={index} style={{ left: x, top: y, ...card }}>
                {children(node)}
              </li>
            ))}
          </ul>
        </div>
      </div>
      <Minimap
        layout={layout}
        card={card}
        marked={start}
        seen={seen}
        onPick={(x, y) => camera.current!.panTo(x, y, layout)}
      />
      <div className="graph-controls">
        <IconButton label="Zoom in" icon={Plus} onClick={() => camera.current!.zoomBy(1.4)} />
        <IconButton label="Zoom out" icon={Minus} onClick={() => camera.current!.zoomBy(1 / 1.4)} />
        <IconButton label="Fit the plan" icon={Scan} onClick={() => camera.current!.fit(layout)} />
      </div>
    </div>
  );
}
