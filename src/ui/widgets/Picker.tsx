import { ChevronDown } from "lucide-react";
import type { ReactNode } from "react";
import "./widgets.css";

export type Option<Value> = readonly [value: Value, title: string];

interface PickerProps<Value> {
  readonly label: string;
  readonly options: readonly Option<Value>[];
  readonly value: Value;
  readonly onPick: (value: Value) => void;
}

export function Picker<Value extends string | number | undefined>(props: PickerProps<Value>): ReactNode {
  const { label, options, value, onPick } = props;
  return (
    <div className="picker">
      <select
        aria-label={label}
        title={label}
        value={value ?? ""}
        onChange={({ target }) => onPick(options[target.selectedIndex]![0])}
      >
        {options.map(([id, title]) => (
          <option key={id ?? ""} value={id ?? ""}>
            {title}
          </option>
        ))}
      </select>
      <ChevronDown size={12} />
    </div>
  );
}

/** From the title of each value. */
export function pickerOptions<Value extends string>(titles: Readonly<Record<Value, string>>): Option<Value>[] {
  return Object.entries(titles) as [Value, string][];
}
