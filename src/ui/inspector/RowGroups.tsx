import { type KeyboardEvent, type MouseEvent, type ReactNode, useMemo } from "react";
import { formatCount } from "../../types/counts.ts";
import { formatBytes } from "../format.ts";
import { VirtualList } from "../widgets/VirtualList.tsx";
import { Cell, Head } from "./Cells.tsx";
import type { RowGroup } from "./layout.ts";
import { colourOf, HEAD_HEIGHT, rowHeight, type View } from "./view.ts";

export function RowGroups({ onGroup, ...view }: View & { onGroup: (group: number) => void }): ReactNode {
  const { groups, scan, group, leaf, onLeaf } = view;
  const largest = useMemo(() => groups.reduce((most, { bytes }) => Math.max(most, bytes), 1), [groups]);
  const { chunks } = groups[group]!;
  const column = chunks[leaf]?.path ?? "";
  const onKeyDown = (event: KeyboardEvent): void => {
    const next = { ArrowLeft: leaf - 1, ArrowRight: leaf + 1 }[event.key];
    if (next !== undefined && chunks[next]) onLeaf(next);
  };
  return (
    <VirtualList
      className="row-groups"
      role="grid"
      aria-label="Row groups"
      aria-rowcount={groups.length + 1}
      items={groups}
      heightOf={rowHeight}
      selected={group}
      onSelect={onGroup}
      onKeyDown={onKeyDown}
      head={
        <Head titles={["Group", "Rows", "Size", "Column chunks by size", `Min of ${column}`, "Max", "Last query"]} />
      }
      headHeight={HEAD_HEIGHT}
    >
      {(each, index, props) => {
        const reason = scan?.skipped.get(index);
        return (
          <div key={index} {...props} aria-rowindex={index + 2}>
            <Cell text={String(index)} />
            <Cell text={formatCount(each.rows)} />
            <Cell text={formatBytes(each.bytes)} />
            <span role="gridcell">
              <Strip group={each} width={largest} view={view} isSkipped={reason !== undefined} />
            </span>
            <Cell text={each.chunks[leaf]?.min ?? null} />
            <Cell text={each.chunks[leaf]?.max ?? null} />
            <span role="gridcell">{reason ? <mark>Skipped: {reason}</mark> : scan && "Not skipped"}</span>
          </div>
        );
      }}
    </VirtualList>
  );
}

interface StripProps {
  readonly group: RowGroup;
  /** The bytes that fill the cell. */
  readonly width: number;
  readonly view: View;
  readonly isSkipped: boolean;
}

/** The chunks side by side. All that look alike are one path, as there may be thousands. */
function Strip({ group: { chunks }, width, view: { scan, leaf, onLeaf }, isSkipped }: StripProps): ReactNode {
  const ends: number[] = [];
  for (const { bytes } of chunks) ends.push((ends.at(-1) ?? 0) + (1000 * bytes) / width);
  const boxOf = (i: number): string => `M${ends[i - 1] ?? 0} 0H${ends[i]}V1H${ends[i - 1] ?? 0}z`;
  const paths = new Map<string, string>();
  for (const i of chunks.keys()) {
    const isRead = !isSkipped && (scan?.leaves.has(i) ?? true);
    const fill = isRead ? colourOf(i) : `color-mix(in srgb, ${colourOf(i)} 22%, var(--surface))`;
    paths.set(fill, (paths.get(fill) ?? "") + boxOf(i));
  }
  const chunkAt = ({ clientX, currentTarget }: MouseEvent): number => {
    const box = currentTarget.getBoundingClientRect();
    return ends.findIndex((end) => end > (1000 * (clientX - box.left)) / box.width);
  };
  return (
    <svg
      viewBox="0 0 1000 1"
      preserveAspectRatio="none"
      aria-hidden
      onClick={(event) => chunkAt(event) >= 0 && onLeaf(chunkAt(event))}
      onMouseMove={(event) => {
        const chunk = chunks[chunkAt(event)];
        event.currentTarget.parentElement!.title = chunk ? `${chunk.path}: ${formatBytes(chunk.bytes)}` : "";
      }}
    >
      {Array.from(paths, ([fill, outline]) => (
        <path key={fill} d={outline} style={{ fill }} />
      ))}
      {chunks[leaf] && <path className="chosen" d={boxOf(leaf)} />}
    </svg>
  );
}
