import { rewindIndexes } from "../exec/change/keys.ts";
import { type StopFlag, untilStopped } from "../io/stop-flag.ts";
import { type ErrorCode, QueryError } from "../types/diagnostic.ts";
import { Catalog } from "./catalog.ts";
import { stampOf, withStamp } from "./stamps.ts";

/** What goes wrong while a statement runs, as opposed to while it is read and bound. */
const ABORTING = new Set<ErrorCode>([
  "constraint",
  "conversion",
  "overflow",
  "division-by-zero",
  "invalid-input",
  "out-of-memory",
]);

export type Access = "reads" | "writes";

function transactionError(message: string): QueryError {
  return new QueryError({ code: "transaction", message });
}

/** The current catalog, and who may replace it. A transaction is the catalog that it began with, kept to go back to. */
export class Transactions {
  catalog = Catalog.initial();
  private open: { readonly before: Catalog; readonly isReadOnly: boolean; hasFailed: boolean } | undefined;
  private lastWriter = Promise.resolve();
  private writers = 0;

  get isOpen(): boolean {
    return this.open !== undefined;
  }

  get canCommit(): boolean {
    return this.open?.hasFailed === false;
  }

  /** Writers take turns, so each starts from what the one before has left. Readers never wait. */
  async inTurn<T>(stop: StopFlag, work: () => Promise<T> | T): Promise<T> {
    const previous = this.lastWriter;
    let finish!: () => void;
    const done = new Promise<void>((resolve) => (finish = resolve));
    this.lastWriter = previous.then(() => done);
    try {
      if (this.writers++ > 0) await unlessStopped(previous, stop);
      return await work();
    } finally {
      this.writers--;
      finish();
    }
  }

  publish(catalog: Catalog): void {
    const old = this.catalog;
    this.catalog = catalog.snapshot();
    old.clear();
  }

  begin(isReadOnly: boolean): void {
    if (this.open) throw transactionError("A transaction is already open.");
    this.open = { before: this.catalog.snapshot(), isReadOnly, hasFailed: false };
  }

  /** A transaction in which a statement has failed is rolled back, whichever was asked for. */
  end(how: "commit" | "rollback"): void {
    if (!this.open) throw transactionError(`There is no transaction to ${how === "commit" ? "commit" : "roll back"}.`);
    const { before, hasFailed } = this.open;
    this.open = undefined;
    if (how === "rollback" || hasFailed) {
      for (const entry of before.all("table")) {
        if (this.catalog.at("table", entry) === entry) continue;
        rewindIndexes(entry.relation);
        before.put({ ...entry, relation: withStamp(entry.relation.sealed(), stampOf(entry.relation)) });
      }
      before.preferences = this.catalog.preferences;
      this.publish(before);
    }
    before.clear();
  }

  check(access: Access): void {
    if (this.open?.hasFailed)
      throw transactionError("A statement of this transaction has failed, so it needs a ROLLBACK.");
    if (this.open?.isReadOnly && access === "writes") throw transactionError("This transaction is READ ONLY.");
  }

  noteFailure(error: unknown): void {
    if (this.open && error instanceof QueryError && ABORTING.has(error.code)) this.open.hasFailed = true;
  }
}

function unlessStopped(turn: Promise<void>, stop: StopFlag): Promise<void> {
  return untilStopped(
    stop,
    (signal) =>
      new Promise((resolve, reject) => {
        signal.addEventListener("abort", () => reject(signal.reason));
        void turn.then(resolve);
      }),
  );
}
