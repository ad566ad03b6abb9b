import { hasCode } from "../../types/diagnostic.ts";
import { watchMissedModules } from "../../types/on-demand.ts";
import { RowsNeeded } from "../saved/unloaded.ts";
import type { Run } from "./run.ts";

const MAX_SPILL_LEVEL = 2;

/**
 * Does the work of a statement, again if a file turns out to differ from what its footer or a sample promised,
 * if it needs a library or a saved table that has yet to be loaded, or if it runs out of memory and so has to spill.
 * Once it has taken effect it is never done again. Work that `isUnseen` until it ends may start on the cached versions of
 * remote files while their servers are asked, and what it gave is discarded if they have changed.
 */
export async function attempt<T>(
  run: Run,
  work: () => Promise<T>,
  isUnseen = false,
  discard?: (stale: T) => void,
): Promise<T> {
  run.endStatement();
  for (let spillLevel = 0, isFirst = true; ; isFirst = false) {
    await run.beginAttempt(spillLevel);
    run.visits!.versions.mayPresume = isUnseen && isFirst;
    const loadMissed = watchMissedModules();
    try {
      const result = await work();
      if (await run.hasReadCurrentFiles()) return result;
      discard?.(result);
    } catch (error) {
      if (run.hasTakenEffect) throw error;
      if (!hasCode(error, "cancelled") && !(await run.hasReadCurrentFiles())) continue;
      if (await loadMissed()) continue;
      if (error instanceof RowsNeeded) {
        await run.session.saved!.loadFor(run, error.table);
        continue;
      }
      if (hasCode(error, "stale-plan") || (await run.guesses.mayExplain(error))) continue;
      const maySpill = run.settings.max_temp_directory_size > 0;
      if (hasCode(error, "out-of-memory") && maySpill && spillLevel++ < MAX_SPILL_LEVEL) continue;
      if (!run.request.queriesOnly) run.session.transactions.noteFailure(error);
      throw error;
    }
  }
}
