import { ArrowDown, ArrowUp, Copy, Download, ListFilter, X } from "lucide-react";
import type { ReactNode } from "react";
import { useStore } from "zustand";
import { countOf, formatCount } from "../../types/counts.ts";
import { keysLabel } from "../commands/keys.ts";
import { gridOf } from "../grid/grid-state.ts";
import { useWorkbench } from "../store/context.ts";
import { takesValue } from "../store/results/arrangement.ts";
import type { ResultView } from "../store/results/result-view.ts";
import { Menu } from "../widgets/Menu.tsx";
import { Segmented } from "../widgets/Segmented.tsx";
import { EXPORT_FORMATS, exportRows, saveFile } from "./export.ts";

const FORMS = { table: "Table", chart: "Chart" } as const;

export function ResultBar({ view }: { view: ResultView }): ReactNode {
  const { tabs } = useWorkbench();
  const { form, shown, arrangement } = useStore(view.store);
  const grid = gridOf(view);
  const hasSelection = useStore(grid.store, (state) => state.selection !== undefined);
  const copies = [
    { title: "Without headers", summary: keysLabel("Mod+C"), choose: () => void grid.copy(false) },
    { title: "With headers", summary: keysLabel("Shift+C"), choose: () => void grid.copy(true) },
  ];
  const exports = EXPORT_FORMATS.map((format) => ({
    ...format,
    choose: () => void exportRows(view, tabs.active.title, format),
  }));
  return (
    <div className="result-bar">
      <Segmented label="Show as" titles={FORMS} pressed={[form]} onPress={(each) => view.showAs(each)} />
      <button className="icon-button labelled" onClick={() => grid.startFilter()}>
        <ListFilter size={14} /> Filter
      </button>
      <Chips view={view} />
      {arrangement.filters.length > 0 && (
        <span className="muted" role="status" aria-label="Rows that match">
          {formatCount(shown.rowCount)} of {countOf(view.original.rowCount, "row")}
        </span>
      )}
      {form === "table" && (
        <Menu
          label="Copy"
          className="icon-button labelled"
          groups={[{ title: hasSelection ? "Copy the selection" : "Copy all rows", items: copies }]}
        >
          <Copy size={14} /> Copy
        </Menu>
      )}
      <Menu
        label="Export"
        className="icon-button labelled"
        groups={[{ title: `Export ${countOf(shown.rowCount, "row")} as`, items: exports }]}
      >
        <Download size={14} /> Export
      </Menu>
    </div>
  );
}

function Chips({ view }: { view: ResultView }): ReactNode {
  const requested = useStore(view.store, (state) => state.requested);
  const { filters, sort } = requested;
  return (
    <div className="chips">
      {filters.map((filter, i) => {
        const { name } = view.columns[filter.column]!;
        const text = `${name} ${filter.operator}${takesValue(filter.operator) ? ` ${filter.value || "''"}` : ""}`;
        return (
          <Chip
            key={i}
            label={`the filter ${text}`}
            onChange={() => view.edit({ draft: filter, replaces: filter })}
            onRemove={() => view.arrange({ sort, filters: filters.toSpliced(i, 1) })}
          >
            <span>{text}</span>
          </Chip>
        );
      })}
      {sort.map(({ column, isDescending }, i) => (
        <Chip
          key={`sort ${column}`}
          label={`the sort by ${view.columns[column]!.name}`}
          onChange={() => view.arrange({ filters, sort: sort.with(i, { column, isDescending: !isDescending }) })}
          onRemove={() => view.arrange({ filters, sort: sort.toSpliced(i, 1) })}
        >
          {isDescending ? <ArrowDown size={12} /> : <ArrowUp size={12} />} <span>{view.columns[column]!.name}</span>
        </Chip>
      ))}
    </div>
  );
}

interface ChipProps {
  readonly label: string;
  readonly onChange: () => unknown;
  readonly onRemove: () => unknown;
  readonly children: ReactNode;
}

function Chip({ label, onChange, onRemove, children }: ChipProps): ReactNode {
  return (
    <span className="chip">
      <button aria-label={`Change ${label}`} title={`Change ${label}`} onClick={onChange}>
        {children}
      </button>
      <button aria-label={`Remove ${label}`} onClick={onRemove}>
        <X size={12} />
      </button>
    </span>
  );
}

export function WrittenFiles({ view }: { view: ResultView }): ReactNode {
  const names = view.original.filesWritten;
  if (names.length === 0) return null;
  const items = names.map((title) => ({ title, summary: "", choose: () => void saveFile(view, title) }));
  return (
    <div className="result-bar written-file">
      {items.length === 1 ? (
        <button className="button primary" onClick={items[0]!.choose}>
          <Download size={14} /> <span>Save {names[0]}</span>
        </button>
      ) : (
        <Menu label="Save a file" className="button primary" groups={[{ title: countOf(names.length, "file"), items }]}>
          <Download size={14} /> Save a file
        </Menu>
      )}
      <span className="muted">COPY writes inside the browser. Saving puts a file among your downloads.</span>
    </div>
  );
}
