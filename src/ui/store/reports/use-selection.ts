import { useMemo } from "react";
import type { Report } from "../../../types/api/report.ts";
import { useActiveTab } from "../context.ts";
import { type Highlights, highlightsOf, type Selection } from "./selection.ts";

/** What is selected in the active tab's report, and what that lights up. `workbench.tabs.link` changes it. */
export function useSelection(report: Report): Highlights & { readonly selection: Selection | undefined } {
  const selection = useActiveTab((tab) => tab.linked);
  return useMemo(() => ({ ...highlightsOf(report, selection), selection }), [report, selection]);
}
