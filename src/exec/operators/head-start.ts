import { HeadStart } from "../../io/remote/blob-scan.ts";
import { inputsOf, type Plan, type ScanPlan } from "../../plan/plan.ts";
import type { QueryContext } from "../context.ts";
import { skippingTest } from "./scan.ts";

/** In the order in which they run: a join stores its right input first, and a `with` its definition. */
function scansOf(plan: Plan): ScanPlan[] {
  if (plan.kind === "scan") return [plan];
  return (plan.kind === "union" ? plan.inputs : inputsOf(plan).toReversed()).flatMap(scansOf);
}

/** Asks for the first bytes of a query's Blobs, so that its later scans need not wait for theirs. */
export async function giveHeadStart(context: QueryContext, plan: Plan): Promise<void> {
  const { visits, settings, mode } = context;
  const scans = scansOf(plan);
  if (!visits || mode === "compile" || scans.length < 2) return;
  const headStart = (context.headStart = new HeadStart());
  for (const scan of scans) {
    if (!scan.relation.isInBlob || headStart.isFull) continue;
    const ruledOutBy = skippingTest(context, scan, []);
    const rehearsal = await scan.relation.scan({
      columns: scan.columns.map(({ position }) => position),
      mayMatch: (summaryAt) => !ruledOutBy?.(summaryAt),
      ruledOutBy,
      morselRows: context.morselRows(scan.relation.rowCount),
      useCache: settings.column_cache,
      announce: headStart.announce,
    });
    rehearsal.close();
  }
  await headStart.start(visits);
}
