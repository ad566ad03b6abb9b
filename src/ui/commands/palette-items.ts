import { AppWindow, ArchiveRestore, BookOpen, ChevronRight, File, type LucideIcon, Table2 } from "lucide-react";
import { sumOf } from "../../types/collections.ts";
import { exampleGroups } from "../store/examples/file-examples.ts";
import { openExample } from "../store/examples/open-example.ts";
import type { Workbench } from "../store/workbench.ts";

export interface PaletteItem {
  readonly title: string;
  /** What kind of thing it is, or what choosing it does. */
  readonly note: string;
  readonly icon: LucideIcon;
  readonly keys?: string | undefined;
  readonly run: () => unknown;
}

export function paletteItems(workbench: Workbench): PaletteItem[] {
  const { commands, tabs, state } = workbench;
  const openTabs = state.tabs.map((tab) => ({ ...tab, note: "Go to tab", icon: AppWindow }));
  const closedTabs = state.closed.map((tab) => ({ ...tab, note: "Reopen tab", icon: ArchiveRestore }));
  return [
    ...commands.available().map((command) => ({ icon: ChevronRight, ...command, note: command.group })),
    ...[...openTabs, ...closedTabs].map(({ id, title, note, icon }) => ({
      title,
      note,
      icon,
      run: () => tabs.reopen(id),
    })),
    ...state.catalog.map((entry) => ({
      title: entry.name,
      note: `Preview ${entry.kind}`,
      icon: entry.kind === "file" ? File : Table2,
      run: () => workbench.openAndRun(workbench.files.previewOf(entry)),
    })),
    ...exampleGroups(state.catalog).flatMap(({ title: group, examples }) =>
      examples.map((example) => ({
        title: example.title,
        note: `Example · ${group}`,
        icon: BookOpen,
        run: () => openExample(workbench, example),
      })),
    ),
  ];
}

/** Those that have every word. A word counts most at the start of the title, and least in the note. */
export function matching(items: readonly PaletteItem[], words: readonly string[]): PaletteItem[] {
  const costOf = ({ title, note }: PaletteItem, word: string): number => {
    const at = title.toLowerCase().indexOf(word);
    if (at < 0) return note.toLowerCase().includes(word) ? 3 : Infinity;
    return at === 0 ? 0 : /[\p{L}\d]/u.test(title[at - 1]!) ? 2 : 1;
  };
  return items
    .map((item) => ({ item, cost: sumOf(words, (word) => costOf(item, word)) }))
    .filter(({ cost }) => cost < Infinity)
    .toSorted((a, b) => a.cost - b.cost)
    .map(({ item }) => item);
}
