import { countOf } from "../../types/counts.ts";
import type { CatalogEntry } from "../../types/api/results.ts";
import type { AddedFile, FilesState, MissingFile } from "../store/files/files.ts";
import { groupBy } from "../../types/collections.ts";
import { type Part, partsOf, wholeColumn } from "./columns.ts";

export type Content =
  | { readonly kind: "section"; readonly count: number }
  /** `added` is the name under which the user gave it, if it can be removed on its own. */
  | { readonly kind: "entry"; readonly entry: CatalogEntry; readonly added?: string | undefined }
  | { readonly kind: "folder" | "opening" | "unreadable" | "left out"; readonly added: string }
  | { readonly kind: "column"; readonly entry: CatalogEntry; readonly part: Part }
  | { readonly kind: "member"; readonly entry: CatalogEntry; readonly name: string }
  | { readonly kind: "missing"; readonly missing: MissingFile }
  | { readonly kind: "catalog" | "schema"; readonly count: number }
  /** The columns of an attached table, which are asked for when this is shown. */
  | { readonly kind: "unread"; readonly entry: CatalogEntry }
  | { readonly kind: "members" | "problem" };

/** What the tree could show. Children are made only when they are needed. */
export type TreeNode = Content & {
  readonly label: string;
  /** Tells it from its siblings. */
  readonly id: string;
  readonly children?: (() => TreeNode[]) | undefined;
  readonly startsOpen?: boolean;
};

export const FILES = "Files";

const ORDER = new Intl.Collator(undefined, { numeric: true });

function byLabel(nodes: TreeNode[]): TreeNode[] {
  return nodes.sort((x, y) => ORDER.compare(x.label, y.label));
}

export function sectionsOf(catalog: readonly CatalogEntry[], files: FilesState): TreeNode[] {
  const ofKind = (wanted: CatalogEntry["kind"], materialised = false): TreeNode[] =>
    catalog
      .filter(({ kind, isMaterialised = false }) => kind === wanted && isMaterialised === materialised)
      .map((entry) => entryNode(entry));
  const sections = {
    [FILES]: fileNodes(catalog, files),
    Trino: attachedNodes(
      catalog.filter(({ attached }) => attached),
      "catalog",
    ),
    Tables: ofKind("table"),
    Views: ofKind("view"),
    "Materialised views": ofKind("table", true),
  };
  return Object.entries(sections).flatMap(([label, nodes]): TreeNode[] => {
    const sorted = byLabel(nodes);
    const count = nodes.length;
    return count > 0 ? [{ kind: "section", label, id: label, count, children: () => sorted, startsOpen: true }] : [];
  });
}

function fileNodes(catalog: readonly CatalogEntry[], { added, missing, opening }: FilesState): TreeNode[] {
  const files = catalog.filter(({ kind }) => kind === "file");
  const nodes: TreeNode[] = [
    ...missing.map((each): TreeNode => ({
      kind: "missing",
      id: each.name,
      label: each.name,
      missing: each,
      ...problem(each.cause),
    })),
    ...files.flatMap((entry) => (entry.folder ? [] : { ...entryNode(entry, entry.name), id: entry.name })),
    ...[...new Set([...files.flatMap(({ folder }) => folder ?? []), ...added.flatMap(folderName)])].map((name) =>
      folderNode(
        name,
        files.filter(({ folder }) => folder === name),
        added.find((each) => each.name === name),
      ),
    ),
    ...opening.map(({ name }): TreeNode => ({ kind: "opening", id: name, label: name, added: name })),
  ];
  // Of those with one name, the last says most.
  return [...new Map(nodes.map((node) => [node.id, node])).values()];
}

function attachedNodes(entries: readonly CatalogEntry[], kind: "catalog" | "schema"): TreeNode[] {
  const groups = groupBy(entries, (entry) => entry.attached![kind]);
  return Array.from(groups, ([label, members]) => ({
    kind,
    id: label,
    label,
    count: members.length,
    startsOpen: kind === "catalog" || groups.size === 1,
    children: () =>
      byLabel(kind === "catalog" ? attachedNodes(members, "schema") : members.map((entry) => entryNode(entry))),
  }));
}

function folderName({ kind, name }: AddedFile): string[] {
  return kind === "folder" ? [name] : [];
}

function problem(cause: string | undefined): Pick<TreeNode, "children" | "startsOpen"> {
  return cause ? { children: () => [{ kind: "problem", id: "", label: cause }], startsOpen: true } : {};
}

function entryNode(entry: CatalogEntry, added?: string): TreeNode {
  const { name, sql, files, columns, error } = entry;
  const pathOf = (file: string): string => file.slice(entry.folder!.length + 1);
  const members = (): TreeNode[] =>
    files!.map((file) => ({ kind: "member", id: file, label: pathOf(file), entry, name: file }));
  const children = (): TreeNode[] => [
    ...(files
      ? [{ kind: "members", id: "files", label: countOf(files.length, "file"), children: members } as const]
      : []),
    ...columns.map((column, i) => columnNode(entry, wholeColumn(column), i)),
    ...(entry.attached && columns.length === 0 ? [{ kind: "unread", id: "", label: "", entry } as const] : []),
  ];
  const label = entry.attached?.table ?? (entry.folder && !added ? pathOf(name) : name);
  return { kind: "entry", id: sql, label, entry, added, children, ...problem(error) };
}

function columnNode(entry: CatalogEntry, part: Part, position: number): TreeNode {
  const children = part.column.nested && ((): TreeNode[] => partsOf(part).map((each, i) => columnNode(entry, each, i)));
  return { kind: "column", id: `${position} ${part.label}`, label: part.label, entry, part, children };
}

/** A folder that is one table is one entry. */
function folderNode(name: string, entries: readonly CatalogEntry[], added: AddedFile | undefined): TreeNode {
  const { unreadable = [], isPartial } = added ?? {};
  const warnings: TreeNode[] = [];
  if (unreadable.length > 0) {
    const children = (): TreeNode[] =>
      unreadable.map((file) => ({ kind: "problem", id: file.name, label: causeOf(file) }));
    const kind = isPartial ? "left out" : "unreadable";
    const label = `${countOf(unreadable.length, "file")} ${kind}`;
    warnings.push({ kind, id: "unreadable", added: name, label, children, startsOpen: unreadable.length <= 3 });
  }
  if (entries.length === 1) {
    const node = entryNode(entries[0]!, name);
    const startsOpen = node.startsOpen || unreadable.length > 0;
    return { ...node, id: name, startsOpen, children: () => [...warnings, ...node.children!()] };
  }
  const inner = [...warnings, ...byLabel(entries.map((entry) => entryNode(entry)))];
  const empty = inner.length === 0 ? "It holds no Parquet, CSV, JSON or Arrow file." : undefined;
  const startsOpen = unreadable.length > 0;
  return { kind: "folder", id: name, label: name, added: name, startsOpen, children: () => inner, ...problem(empty) };
}

function causeOf({ name, cause }: { name: string; cause: string }): string {
  return cause.includes(name) ? cause : `${name}: ${cause}`;
}
