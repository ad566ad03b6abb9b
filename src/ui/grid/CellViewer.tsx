import { Copy, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { formatCount } from "../../types/counts.ts";
import { isNestedColumn } from "../column-types.ts";
import type { ResultView } from "../store/results/result-view.ts";
import { IconButton } from "../widgets/IconButton.tsx";
import { Segmented } from "../widgets/Segmented.tsx";
import { looksLikeJson, mayBranch } from "./branches.ts";
import type { ViewedCell } from "./grid-state.ts";
import { PagedText } from "./Pages.tsx";
import { MAX_CHARACTERS } from "./tsv.ts";
import { ValueTree } from "./ValueTree.tsx";
import "./viewer.css";

const FORMS = { tree: "Tree", text: "Text" };

interface CellViewerProps {
  readonly view: ResultView;
  readonly cell: ViewedCell;
  readonly onClose: () => void;
}

export function CellViewer({ view, cell, onClose }: CellViewerProps): ReactNode {
  const [form, setForm] = useState<keyof typeof FORMS>("tree");
  const column = view.original.columns[cell.column]!;
  const value = { text: cell.text ?? "", isJson: !isNestedColumn(column) };
  const isCut = value.text.length > MAX_CHARACTERS;
  const hasTree = !isCut && mayBranch(value) && (!value.isJson || looksLikeJson(value.text));
  const copy = (): Promise<void> =>
    view.activities.perform("Copying", async () => {
      await navigator.clipboard.writeText(value.text);
      view.activities.notify({ title: "Copied the value as it is." });
    });
  return (
    <div role="presentation" className="cell-viewer" onKeyDown={({ key }) => key === "Escape" && onClose()}>
      <div className="result-bar">
        <strong title={column.name}>{column.name}</strong>
        <span className="muted">row {formatCount(cell.row + 1)}</span>
        {hasTree && <Segmented label="Show the value as" titles={FORMS} pressed={[form]} onPress={setForm} />}
        <IconButton label="Copy the value as it is" icon={Copy} disabled={isCut} onClick={() => void copy()} />
        <IconButton label="Close the value" icon={X} onClick={onClose} />
      </div>
      <div
        key={`${cell.row} ${cell.column}`}
        className="cell-value"
        role="region"
        aria-label="Whole value"
        tabIndex={0}
      >
        {isCut && <p className="muted">This is only the start of the value. Export has all of it.</p>}
        {!cell.text && <i className="muted">{cell.text === null ? "NULL" : "Empty text"}</i>}
        {hasTree && form === "tree" ? (
          <ValueTree {...value} />
        ) : (
          <PagedText text={value.text.slice(0, MAX_CHARACTERS)} />
        )}
      </div>
    </div>
  );
}
