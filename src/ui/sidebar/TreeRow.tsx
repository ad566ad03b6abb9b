import {
  Binary,
  Braces,
  Brackets,
  Calendar,
  ChevronRight,
  Clock,
  Database,
  File,
  FileQuestion,
  Files,
  Folder,
  Hash,
  KeyRound,
  Layers,
  LoaderCircle,
  type LucideIcon,
  Table2,
  Tag,
  ToggleLeft,
  TriangleAlert,
  Type,
} from "lucide-react";
import type { ReactNode } from "react";
import { countOf, formatCount } from "../../types/counts.ts";
import { formatCompact } from "../format.ts";
import type { RowProps } from "../widgets/VirtualList.tsx";
import { actionsOf } from "./actions.ts";
import { type Family, familyOf, shortType } from "./columns.ts";
import type { Explorer } from "./explorer.ts";
import type { TreeNode } from "./nodes.ts";
import { Glance } from "./profiles/Glance.tsx";
import type { Row } from "./tree.ts";
import type { CatalogEntry } from "../../types/api/results.ts";
import { UnreadColumns } from "./UnreadColumns.tsx";

const COLUMN_ICONS: Record<Family, LucideIcon> = {
  number: Hash,
  date: Calendar,
  time: Clock,
  boolean: ToggleLeft,
  text: Type,
  bytes: Binary,
  struct: Braces,
  list: Brackets,
  map: KeyRound,
  other: Tag,
};

const ICONS: Partial<Record<TreeNode["kind"] | CatalogEntry["kind"], LucideIcon>> = {
  "attached table": Table2,
  catalog: Database,
  schema: Folder,
  file: File,
  table: Table2,
  view: Layers,
  folder: Folder,
  member: File,
  members: Files,
  opening: LoaderCircle,
  missing: FileQuestion,
  unreadable: TriangleAlert,
  "left out": TriangleAlert,
};

function iconOf(node: TreeNode): LucideIcon | undefined {
  if (node.kind === "column") return COLUMN_ICONS[familyOf(node.part.column)];
  if (node.kind !== "entry") return ICONS[node.kind];
  return node.entry.error ? TriangleAlert : node.entry.files ? Folder : ICONS[node.entry.kind];
}

export function heightOf({ node: { kind } }: Row): number {
  return { section: 32, problem: 70, missing: 46, column: 24, member: 24 }[kind as string] ?? 26;
}

export function TreeRow({ row, explorer, ...props }: RowProps & { row: Row; explorer: Explorer }): ReactNode {
  const { node, level, isOpen, position, siblings } = row;
  const [Icon, actions] = [iconOf(node), actionsOf(node, explorer)];
  const column = node.kind === "column" ? node.part.column : undefined;
  const isFaulty = node.kind === "unreadable" || (node.kind === "entry" && node.entry.error !== undefined);
  const note = column?.unreadable ? " (this type is not supported)" : "";
  return (
    <div
      {...props}
      style={{ ...props.style, "--level": Math.max(0, level - 2) }}
      className="tree-row"
      data-kind={node.kind}
      aria-label={column ? `${node.label} ${shortType(column)}${note}` : node.label || undefined}
      aria-level={level}
      aria-posinset={position}
      aria-setsize={siblings}
      aria-expanded={isOpen}
      aria-busy={node.kind === "opening" || undefined}
    >
      {node.kind !== "problem" && <ChevronRight size={12} className="chevron" />}
      {Icon && <Icon size={column ? 12 : 14} className={isFaulty ? "row-icon danger" : "row-icon"} />}
      <span className="row-label" title={column ? `${node.label} ${column.type}${note}` : node.label}>
        {column?.unreadable ? <s>{node.label}</s> : <span>{node.label}</span>}
        {column && <small> {shortType(column)}</small>}
        {node.kind === "unread" && <UnreadColumns table={node.entry.sql} workbench={explorer.workbench} />}
      </span>
      <Aside node={node} explorer={explorer} />
      {actions.length > 0 && (
        <span className="row-actions">
          {actions.map(({ label, icon: ActionIcon, key: shortcut, run }) => (
            <button
              key={label}
              className={ActionIcon ? "icon-button" : "link"}
              aria-label={label}
              title={shortcut ? `${label} (${shortcut})` : label}
              tabIndex={props["aria-selected"] ? 0 : -1}
              onClick={() => void run()}
            >
              {ActionIcon ? <ActionIcon size={14} /> : label}
            </button>
          ))}
        </span>
      )}
    </div>
  );
}

function Aside({ node, explorer }: { node: TreeNode; explorer: Explorer }): ReactNode {
  if (node.kind === "column")
    return (
      !node.part.column.unreadable && !node.entry.isOnCluster && <Glance profiler={explorer.profiler} subject={node} />
    );
  if ("count" in node) return <small>{formatCount(node.count)}</small>;
  if (node.kind === "opening") return <small>Opening…</small>;
  if (node.kind !== "entry" || node.entry.rowCount === undefined) return null;
  const { rowCount, isRowCountEstimated } = node.entry;
  return (
    <small title={(isRowCountEstimated ? "About " : "") + countOf(rowCount, "row")}>
      {(isRowCountEstimated ? "≈" : "") + formatCompact(rowCount)}
    </small>
  );
}
