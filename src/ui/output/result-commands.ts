import { ArrowUpDown, ChartColumn, Copy, Download, Eye, ListFilter, Table, X } from "lucide-react";
import type { Command } from "../commands/registry.ts";
import { gridOf } from "../grid/grid-state.ts";
import { isUnarranged, UNARRANGED } from "../store/results/arrangement.ts";
import type { ResultView } from "../store/results/result-view.ts";
import type { Workbench } from "../store/workbench.ts";
import { EXPORT_FORMATS, exportRows, saveFile } from "./export.ts";

export function resultCommands({ tabs }: Workbench, view: ResultView): Command[] {
  const grid = gridOf(view);
  const hasCell = (): boolean => view.state.form === "table" && grid.state.selection !== undefined;
  const commands: Omit<Command, "group">[] = [
    {
      title: "Chart the result",
      icon: ChartColumn,
      isAvailable: () => view.state.form !== "chart",
      run: () => view.showAs("chart"),
    },
    {
      title: "Show the result as a table",
      icon: Table,
      isAvailable: () => view.state.form !== "table",
      run: () => view.showAs("table"),
    },
    { title: "Filter the rows", icon: ListFilter, run: () => grid.startFilter() },
    {
      title: "Sort by the selected column",
      icon: ArrowUpDown,
      isAvailable: hasCell,
      run: () => view.sortBy(grid.state.selection!.active.column),
    },
    {
      title: "Clear the sort and the filters",
      icon: X,
      isAvailable: () => !isUnarranged(view.state.requested),
      run: () => view.arrange(UNARRANGED),
    },
    { title: "View the selected cell", icon: Eye, isAvailable: hasCell, run: () => grid.openViewer() },
    { title: "Copy the cells", icon: Copy, run: () => grid.copy(false) },
    { title: "Copy the cells with headers", icon: Copy, run: () => grid.copy(true) },
    ...EXPORT_FORMATS.map((format) => ({
      title: `Export the result as ${format.title}`,
      icon: Download,
      run: () => exportRows(view, tabs.active.title, format),
    })),
    ...view.original.filesWritten.map((name) => ({
      title: `Save ${name}`,
      icon: Download,
      run: () => saveFile(view, name),
    })),
  ];
  return commands.map((command) => ({ ...command, group: "Results" }));
}
