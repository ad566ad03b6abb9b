import { createStore } from "zustand/vanilla";
import type { Files } from "../store/files/files.ts";
import { FILES, type TreeNode } from "./nodes.ts";

/** A node that is shown. */
export interface Row {
  readonly node: TreeNode;
  readonly key: string;
  readonly parent: string;
  readonly level: number;
  /** Undefined for a leaf. */
  readonly isOpen: boolean | undefined;
  /** Among its siblings, from 1. */
  position: number;
  siblings: number;
}

interface TreeState {
  readonly search: string;
  /** What the user has opened or closed, by key. */
  readonly toggled: ReadonlyMap<string, boolean>;
  /** The same during this search, which opens whatever holds a match. */
  readonly toggledInSearch: ReadonlyMap<string, boolean>;
  readonly selected: string | undefined;
}

function keyOf(parent: string, id: string): string {
  return `${parent}\0${id}`;
}

/** The rows in order. A search keeps the nodes whose labels have all its words, and those that lead to them. */
export function rowsOf(
  sections: readonly TreeNode[],
  { search, toggled, toggledInSearch }: Omit<TreeState, "selected">,
): Row[] {
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  const isMatch = ({ kind, label }: TreeNode): boolean =>
    !["section", "members", "problem"].includes(kind) && words.every((word) => label.toLowerCase().includes(word));
  const chosen = words.length > 0 ? toggledInSearch : toggled;
  const visit = (nodes: readonly TreeNode[], parent: string, level: number, isFiltered: boolean): Row[] => {
    const own: Row[] = [];
    const rows = nodes.flatMap((node) => {
      if (isFiltered && !node.children && !isMatch(node)) return [];
      const key = keyOf(parent, node.id);
      const found = isFiltered && node.children ? visit(node.children(), key, level + 1, true) : [];
      if (isFiltered && found.length === 0 && !isMatch(node)) return [];
      const isOpen = node.children && (chosen.get(key) ?? (found.length > 0 || node.startsOpen === true));
      const row = { node, key, parent, level, isOpen, position: own.length + 1, siblings: 0 };
      own.push(row);
      if (!isOpen) return row;
      return [row, ...(found.length > 0 ? found : visit(node.children!(), key, level + 1, false))];
    });
    for (const row of own) row.siblings = own.length;
    return rows;
  };
  return visit(sections, "", 1, words.length > 0);
}

/** What is open, selected and searched for in the tree. */
export class Tree {
  readonly store = createStore<TreeState>(() => ({
    search: "",
    toggled: new Map(),
    toggledInSearch: new Map(),
    selected: undefined,
  }));

  constructor(files: Files) {
    files.store.subscribe(({ latest }, previous) => {
      if (!latest || latest === previous.latest) return;
      const section = keyOf("", FILES);
      this.search("");
      for (const key of [section, keyOf(section, latest.name)]) this.setOpen(key, true);
      this.select(keyOf(section, latest.name));
    });
  }

  search(search: string): void {
    this.store.setState({ search, toggledInSearch: new Map() });
  }

  select(selected: string | undefined): void {
    this.store.setState({ selected });
  }

  setOpen(key: string, isOpen: boolean): void {
    const state = this.store.getState();
    const name = state.search.trim() ? "toggledInSearch" : "toggled";
    this.store.setState({ [name]: new Map(state[name]).set(key, isOpen) });
  }
}
