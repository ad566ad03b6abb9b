import { CircleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { Diagnostic } from "../../types/diagnostic.ts";
import { useActiveTab, useWorkbench } from "../store/context.ts";
import { highlight } from "../widgets/highlight.tsx";

export function DiagnosticView({ diagnostic: { message, hint } }: { diagnostic: Diagnostic }): ReactNode {
  // The lines after a hint's first are the SQL that failed.
  const [advice, ...sql] = hint?.split("\n") ?? [];
  return (
    <div className="diagnostic-panel">
      <div role="alert" className="diagnostic">
        <CircleAlert size={16} />
        <strong>{message}</strong>
        {advice && <p>{advice}</p>}
        {sql.length > 0 && <pre>{highlight(sql.join("\n"), "sql")}</pre>}
        <MarkerLink />
      </div>
    </div>
  );
}

function MarkerLink(): ReactNode {
  const workbench = useWorkbench();
  const marker = useActiveTab((tab) => tab.marker);
  if (!marker) return null;
  const { from } = marker.span;
  const lines = workbench.tabs.active.text.slice(0, from).split("\n");
  // A caret, not a selection, which the next run would take for the whole query.
  return (
    <button className="link" onClick={() => workbench.tabs.focus(from)}>
      Line {lines.length}, column {lines.at(-1)!.length + 1}
    </button>
  );
}
