import type { ReactNode } from "react";

interface SegmentedProps<Id extends string> {
  readonly label: string;
  /** Each button's title, in order. */
  readonly titles: Readonly<Record<Id, string>>;
  readonly pressed: readonly NoInfer<Id>[];
  readonly onPress: (id: NoInfer<Id>) => void;
}

/** A row of buttons that stay pressed. */
export function Segmented<Id extends string>({ label, titles, pressed, onPress }: SegmentedProps<Id>): ReactNode {
  return (
    <div role="group" aria-label={label} className="segmented">
      {(Object.keys(titles) as Id[]).map((id) => (
        <button key={id} aria-pressed={pressed.includes(id)} onClick={() => onPress(id)}>
          {titles[id]}
        </button>
      ))}
    </div>
  );
}
