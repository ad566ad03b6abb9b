import type { QueryContext } from "../../exec/context.ts";
import { buildReport } from "../../exec/report.ts";
import { describeAsAlgebra } from "../../lang/algebra/print.ts";
import type { ProgramQuery } from "../../lang/dsl/tables/alone.ts";
import type { Query } from "../../plan/plan.ts";
import { describeSteps } from "../../plan/steps.ts";
import type { Report } from "../../types/api/report.ts";

/** What is kept of a query, in case its report is asked for. */
export interface ReportInput extends Pick<QueryContext, "trace" | "settings" | "mode"> {
  readonly query: Query;
  readonly prelude: ProgramQuery["prelude"];
  readonly optimised: Parameters<typeof describeSteps> | undefined;
  readonly isPlanReused: boolean;
}

export function reportOf({ query, trace, settings, mode, prelude, optimised, isPlanReused }: ReportInput): Report {
  const report = buildReport(query.plan, trace, settings);
  const pipelines = prelude ? [prelude(mode === "profile"), ...report.pipelines] : report.pipelines;
  return {
    ...report,
    pipelines,
    ...(optimised && describeSteps(...optimised)),
    ...(isPlanReused && { isPlanReused }),
    ...describeAsAlgebra(query, settings),
  };
}
