import { X } from "lucide-react";
import type { ReactNode } from "react";
import { type Filter, FILTER_OPERATORS, takesValue } from "../store/results/arrangement.ts";
import type { ResultView, ViewState } from "../store/results/result-view.ts";
import { IconButton } from "../widgets/IconButton.tsx";
import { Picker } from "../widgets/Picker.tsx";

interface FilterFormProps {
  readonly view: ResultView;
  readonly editing: NonNullable<ViewState["editing"]>;
}

export function FilterForm({ view, editing }: FilterFormProps): ReactNode {
  const { column, operator, value } = editing.draft;
  const change = (part: Partial<Filter>): void => view.edit({ ...editing, draft: { ...editing.draft, ...part } });
  return (
    <div role="presentation" onKeyDown={({ key }) => key === "Escape" && view.edit(undefined)}>
      <form
        className="result-bar"
        aria-label="Filter"
        onSubmit={(event) => {
          event.preventDefault();
          void view.applyFilter();
        }}
      >
        <span className="muted">Keep the rows where</span>
        <Picker
          label="Column"
          options={view.columns.map(({ name }, index) => [index, name])}
          value={column}
          onPick={(index) => change({ column: index })}
        />
        <Picker
          label="Test"
          options={FILTER_OPERATORS.map((each) => [each, each])}
          value={operator}
          onPick={(picked) => change({ operator: picked })}
        />
        {takesValue(operator) && (
          <input
            aria-label="Value"
            placeholder={operator === "contains" ? "text, in any case" : view.columns[column]!.type}
            spellCheck={false}
            value={value}
            onChange={({ target }) => change({ value: target.value })}
          />
        )}
        <button className="button primary">Apply</button>
        <IconButton type="button" label="Close the filter" icon={X} onClick={() => view.edit(undefined)} />
      </form>
    </div>
  );
}
