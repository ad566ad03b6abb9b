import type { ReactNode } from "react";
import { printTrinoStatus } from "../../types/api/print-scan.ts";
import type { TrinoStatus } from "../../types/api/trino.ts";
import { highlight } from "../widgets/highlight.tsx";

/** The parts of a query that run on a cluster, each of which opens to show its SQL. */
export function SentToTrino({ queries = [] }: { queries: readonly TrinoStatus[] | undefined }): ReactNode {
  if (queries.length === 0) return null;
  return (
    <section className="sent-to-trino" aria-label="SQL sent to Trino">
      {queries.map((query, index) => (
        <details key={index}>
          <summary>
            SQL sent to <strong>{query.catalog}</strong> <span className="muted">{printTrinoStatus(query)}</span>
          </summary>
          <pre>{highlight(query.sql, "sql")}</pre>
        </details>
      ))}
    </section>
  );
}
