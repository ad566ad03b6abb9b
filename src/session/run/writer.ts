import { QueryContext } from "../../exec/context.ts";
import { isStopped } from "../../io/stop-flag.ts";
import { cancelled } from "../../types/diagnostic.ts";
import type { Settings } from "../../types/settings.ts";
import type { Access } from "../transactions.ts";
import type { Run } from "./run.ts";

/** How a statement changes the database: in its turn, wholly or not at all, and on disk before anyone sees it. */
export class Writer {
  private changing: { work?: QueryContext; readonly undo: (() => void)[] } | undefined;
  protected readonly run: Run;

  constructor(run: Run) {
    this.run = run;
  }

  /** The memory and the pace of the work in `change`, apart from its queries. A DROP needs none, and so works when there is none. */
  get work(): QueryContext {
    return (this.changing!.work ??= new QueryContext(this.run.session.machine, this.run.settings, this.run.stop));
  }

  checkTransaction(access: Access): void {
    this.run.session.transactions.check(access);
  }

  async changeSettings(change: (settings: Settings) => Settings): Promise<void> {
    const { session } = this.run;
    if (session.saved) await this.inTurn(() => session.saved!.changeSettings(change));
    else session.settings = change(session.settings);
  }

  inTurn<T>(work: () => Promise<T> | T): Promise<T> {
    const { saved, transactions } = this.run.session;
    return transactions.inTurn(this.run.stop, saved ? () => saved.exclusively(this.run, work) : work);
  }

  /** A COMMIT that cannot be saved rolls back. */
  endTransaction(how: "commit" | "rollback"): Promise<void> {
    const { session } = this.run;
    const { transactions, saved } = session;
    if (!saved || how === "rollback") return transactions.inTurn(this.run.stop, () => transactions.end(how));
    return this.inTurn(async () => {
      try {
        if (transactions.canCommit) await saved.save(this.run, session.catalog);
      } catch (error) {
        this.run.hasTakenEffect = true;
        transactions.end("rollback");
        throw error;
      }
      transactions.end("commit");
    });
  }

  /**
   * Lets `work` change the run's `catalog`, which is brought up to date first. That becomes the database's if `work` succeeds, and
   * until then nobody sees it. `reads` is for a change that leaves every table's rows as they are.
   */
  change<T>(work: () => Promise<T> | T, access: Access = "writes"): Promise<T> {
    return this.inTurn(async () => {
      this.checkTransaction(access);
      this.run.catchUp();
      this.changing = { undo: [] };
      try {
        const result = await work();
        if (isStopped(this.run.stop)) throw cancelled();
        await this.publish();
        return result;
      } catch (error) {
        for (const each of this.changing.undo) each();
        throw error;
      } finally {
        this.changing.work?.close();
        this.changing = undefined;
      }
    });
  }

  /** Within `change`. */
  onFailure(undo: () => void): void {
    this.changing!.undo.push(undo);
  }

  protected async publish(): Promise<void> {
    const { saved, transactions } = this.run.session;
    if (!transactions.isOpen) await saved?.save(this.run, this.run.catalog);
    transactions.publish(this.run.catalog);
  }
}
