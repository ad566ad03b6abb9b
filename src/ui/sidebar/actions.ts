import { Eye, type LucideIcon, ScanSearch, Table2, TextCursorInput, Trash2, X } from "lucide-react";
import { loadAsTable, memberOf, previewOf, type RowSource } from "../store/files/preview.ts";
import type { Draft } from "../store/state.ts";
import { expressionOf } from "./columns.ts";
import type { Explorer } from "./explorer.ts";
import type { TreeNode } from "./nodes.ts";

export interface Action {
  readonly label: string;
  /** Without one, the label is written out. */
  readonly icon?: LucideIcon;
  /** The key that runs it on the selected row. */
  readonly key?: "Enter" | "Delete";
  readonly run: () => unknown;
}

export function actionsOf(node: TreeNode, explorer: Explorer): Action[] {
  const { workbench } = explorer;
  const insert = (text: string): Action => ({
    label: "Insert the name",
    icon: TextCursorInput,
    run: () => workbench.tabs.insert(text),
  });
  const remove = (name: string): Action => ({
    label: "Remove",
    icon: X,
    key: "Delete",
    run: () => workbench.files.remove(name),
  });
  const read = (readable: RowSource, preview: () => Draft): Action[] => [
    { label: "Preview", icon: Eye, key: "Enter", run: () => workbench.openAndRun(preview()) },
    insert(readable.sql),
  ];
  const load = (file: RowSource): Action => ({
    label: "Load as a table",
    icon: Table2,
    run: () => workbench.openAndRun(loadAsTable(file, workbench.state.catalog)),
  });
  const inspect = (name: string, format: string | undefined): Action[] =>
    format === "parquet" ? [{ label: "Inspect", icon: ScanSearch, run: () => explorer.inspected.setState(name) }] : [];

  switch (node.kind) {
    case "entry": {
      const { entry, added } = node;
      const reading = read(entry, () => workbench.files.previewOf(entry));
      if (entry.kind === "file") {
        const own = entry.error
          ? []
          : [...reading, load(entry), ...inspect(entry.files?.[0] ?? entry.name, entry.format)];
        return added ? [...own, remove(added)] : own;
      }
      if (entry.attached) return reading;
      // What is dropped cannot be had back, so the user runs the statement.
      const text = `DROP ${entry.isMaterialised ? "MATERIALIZED VIEW" : entry.kind.toUpperCase()} ${entry.sql};\n`;
      const run = (): void => workbench.tabs.open({ title: `Drop ${entry.name}`, language: "sql", text });
      return [...reading, { label: "Drop…", icon: Trash2, key: "Delete", run }];
    }
    case "member": {
      const file = memberOf(node.name, node.entry.columns);
      return [...read(file, () => previewOf(file)), load(file), ...inspect(node.name, node.entry.format)];
    }
    case "column":
      return [{ ...insert(expressionOf(node.part)), key: "Enter" }];
    case "folder":
    case "opening":
      return [remove(node.added)];
    case "unreadable":
      return [{ label: "Leave out", key: "Delete", run: () => workbench.files.leaveOut(node.added) }];
    case "missing": {
      const { kind, name, handle } = node.missing;
      const find: Action = handle
        ? { label: "Allow", key: "Enter", run: () => workbench.files.allow(handle) }
        : { label: "Pick again", key: "Enter", run: () => explorer.pick(kind) };
      return [find, { label: "Forget", key: "Delete", run: remove(name).run }];
    }
    default:
      return [];
  }
}
