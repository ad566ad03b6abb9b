import { Pacer } from "../../exec/scheduler/pacer.ts";
import { clearFailure, type StopFlag } from "../../io/stop-flag.ts";
import type { BindContext } from "../../lang/sql/context.ts";
import type { Relation } from "../../storage/scan/relation.ts";
import { hasCode, QueryError } from "../../types/diagnostic.ts";

/**
 * The files of one statement whose columns were guessed from a sample. A scan corrects a guess when it meets a row that
 * belies it. These are the cases where that would be too late, and every row is checked first.
 */
export class Guesses {
  private readonly relations = new Set<Relation>();
  private readonly stop: StopFlag;

  constructor(stop: StopFlag) {
    this.stop = stop;
  }

  watching(context: BindContext): BindContext {
    const note = (relation: Relation): Relation => {
      if (relation.verifyGuesses) this.relations.add(relation);
      return relation;
    };
    return {
      ...context,
      openFile: async (...args) => note(await context.openFile(...args)),
      tableFunction: async (...args) => note(await context.tableFunction(...args)),
    };
  }

  /** True if the statement may have failed on a wrong guess, which has now been corrected. */
  async mayExplain(error: unknown): Promise<boolean> {
    if (!hasCode(error, "unknown-column", "type-mismatch", "conversion")) return false;
    clearFailure(this.stop);
    return this.settle(error.code === "unknown-column" ? "names" : "types");
  }

  /** The batches that a stream can begin with, whose types will hold for all that follow. */
  async firstOf<Batch>(batches: AsyncGenerator<Batch>): Promise<Batch[]> {
    const first = (await batches.next()).value as Batch;
    if (this.relations.size === 0) return [first];
    const second = await batches.next();
    if (second.done) return [first];
    try {
      if (!(await this.settle("types"))) return [first, second.value];
      throw new QueryError({ code: "stale-plan", message: "A file has other columns than its first rows showed." });
    } catch (error) {
      await batches.return(undefined);
      throw error;
    }
  }

  private async settle(what: "names" | "types"): Promise<boolean> {
    const pacer = new Pacer(this.stop);
    let hasChanged = false;
    for (const relation of this.relations)
      if (await relation.verifyGuesses!(what, () => pacer.checkpoint())) hasChanged = true;
    return hasChanged;
  }
}
