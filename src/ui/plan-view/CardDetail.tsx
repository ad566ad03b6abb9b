import type { ReactNode } from "react";
import type { PlanReport } from "../../types/api/report.ts";

const URL_START = /^\w+:\/\/[^\s?*]*\/(?=\S)/;

/** A card has room for little, so a scan's filter goes before its list of columns, and a URL shows only its end. */
export function CardDetail({
  node: { operator, detail },
}: {
  node: Pick<PlanReport, "operator" | "detail">;
}): ReactNode {
  const columns = detail.indexOf(" [");
  const filter = detail.indexOf("] where ") + 1;
  const isFiltered = operator === "Scan" && columns >= 0 && filter > columns;
  const text = isFiltered ? detail.slice(0, columns) + detail.slice(filter) + detail.slice(columns, filter) : detail;
  return <code title={detail}>{operator === "Scan" ? text.replace(URL_START, "…/") : text}</code>;
}
