import type { ReactNode } from "react";
import { highlight } from "../widgets/highlight.tsx";

export function SqlLine({ label, sql, onOpen }: { label: string; sql: string; onOpen: () => unknown }): ReactNode {
  return (
    <div className="sql-line" role="group" aria-label={label}>
      <code role="group" tabIndex={0}>
        {highlight(sql, "sql")}
      </code>
      <button className="link" onClick={onOpen}>
        Open in a tab
      </button>
    </div>
  );
}
