import type { ReactNode } from "react";
import type { Removal } from "../../types/api/editing.ts";
import { countOf } from "../../types/counts.ts";
import { useActiveTab } from "../store/context.ts";
import { Listing } from "../widgets/Listing.tsx";
import { Notice } from "../widgets/Notice.tsx";

/** While the program has an error, the last IR stays in view, dimmed. */
export function IrPanel(): ReactNode {
  const ir = useActiveTab((tab) => tab.ir);
  const problem = useActiveTab((tab) => tab.problems?.[0]);
  return (
    <aside className="ir-panel" aria-label="IR" data-stale={problem !== undefined}>
      {ir ? (
        <div className="ir-stages">
          <Stage title="Before optimisation" code={ir.before} removed={ir.removed} />
          <Stage title="After optimisation" code={ir.after} />
        </div>
      ) : (
        <Notice title="No IR yet">It appears here as you type a program.</Notice>
      )}
      <p role="status">{problem && [problem.message, problem.hint].join(" ")}</p>
    </aside>
  );
}

const REASONS = { unused: "Dropped first, as unused", repeated: "Merged first, as a repeat" };

function Stage({
  title,
  code,
  removed = [],
}: {
  title: string;
  code: string;
  removed?: readonly Removal[];
}): ReactNode {
  const notes = removed.map(({ reason, text }) => `// ${REASONS[reason]}:\n//   ${text.replace(/\s+/g, " ")}\n`);
  return (
    <section aria-label={title}>
      <h2>
        {title} <small>{countOf(code.trimEnd().split("\n").length, "line")}</small>
      </h2>
      <Listing code={notes.join("") + code} />
    </section>
  );
}
