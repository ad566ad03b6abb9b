import { type KeyboardEvent, type ReactNode, type RefObject, useCallback, useEffect, useMemo, useState } from "react";
import { useStore } from "zustand";
import { useWorkbenchState } from "../store/context.ts";
import { VirtualList } from "../widgets/VirtualList.tsx";
import { actionsOf } from "./actions.ts";
import type { Explorer } from "./explorer.ts";
import { sectionsOf } from "./nodes.ts";
import { ProfileCard } from "./profiles/ProfileCard.tsx";
import type { ProfiledColumn } from "./profiles/profiler.ts";
import { type Row, rowsOf } from "./tree.ts";
import { heightOf, TreeRow } from "./TreeRow.tsx";

function subjectsOf(row: Row | undefined): ProfiledColumn[] {
  return row?.node.kind === "column" && !row.node.part.column.unreadable && !row.node.entry.isOnCluster
    ? [row.node]
    : [];
}

export function TreeView({ explorer, ref }: { explorer: Explorer; ref: RefObject<HTMLDivElement | null> }): ReactNode {
  const { tree, profiler, workbench } = explorer;
  const catalog = useWorkbenchState((state) => state.catalog);
  const files = useStore(workbench.files.store);
  const { search, toggled, toggledInSearch, selected } = useStore(tree.store);
  const sections = useMemo(() => sectionsOf(catalog, files), [catalog, files]);
  const rows = useMemo(
    () => rowsOf(sections, { search, toggled, toggledInSearch }),
    [sections, search, toggled, toggledInSearch],
  );
  const index = useMemo(() => rows.findIndex(({ key }) => key === selected), [rows, selected]);
  const row = rows[index];
  const [subject] = subjectsOf(row);

  const [[from, to], setView] = useState<[number, number]>([0, 0]);
  const onView = useCallback((...view: [number, number]) => setView(view), []);
  useEffect(() => {
    profiler.watch(to > from ? [row, ...rows.slice(from, to)].flatMap(subjectsOf) : []);
  }, [profiler, rows, row, from, to]);

  const onRowClick = ({ node, key, isOpen }: Row, isDouble: boolean): void => {
    if (isDouble)
      void actionsOf(node, explorer)
        .find((action) => action.key === "Enter")
        ?.run();
    else if (isOpen !== undefined) tree.setOpen(key, !isOpen);
  };

  const onKeyDown = (event: KeyboardEvent): void => {
    const { key, ctrlKey, metaKey, altKey } = event;
    if (!row || ctrlKey || metaKey || altKey || event.target !== event.currentTarget) return;
    const action = actionsOf(row.node, explorer).find((each) => each.key === key);
    if (action) {
      // The keys go on from the row above, as this one may go.
      if (key === "Delete") tree.select(rows[index - 1]?.key);
      void action.run();
    } else if (key === "ArrowLeft" && !row.isOpen) tree.select(row.parent || row.key);
    else if (key === "ArrowRight" && row.isOpen) tree.select((rows[index + 1] ?? row).key);
    else if (!["ArrowLeft", "ArrowRight", "Enter", " "].includes(key)) return;
    else if (row.isOpen !== undefined) tree.setOpen(row.key, !row.isOpen);
    event.preventDefault();
  };

  return (
    <>
      {rows.length === 0 && search && <p role="status">No file, table or column has such a name.</p>}
      <VirtualList
        ref={ref}
        className="tree"
        role="tree"
        aria-label="Files, tables and views"
        items={rows}
        heightOf={heightOf}
        selected={index}
        onSelect={(chosen) => tree.select(rows[chosen]!.key)}
        onRowClick={onRowClick}
        onView={onView}
        onKeyDown={onKeyDown}
      >
        {(each, _, props) => <TreeRow key={each.key} row={each} explorer={explorer} {...props} />}
      </VirtualList>
      {subject && (
        <ProfileCard
          profiler={profiler}
          subject={subject}
          onClose={() => {
            tree.select(undefined);
            ref.current!.focus();
          }}
        />
      )}
    </>
  );
}
