import { type Mode, QueryContext } from "../../exec/context.ts";
import { execute, executeIntoSpool } from "../../exec/execute.ts";
import { loadTable } from "../../exec/load/load-table.ts";
import type { Batch } from "../../exec/operators/batches.ts";
import { batchOfValues } from "../../exec/operators/scan.ts";
import { createStopFlag } from "../../io/stop-flag.ts";
import type { Query } from "../../plan/plan.ts";
import { StoredRows } from "../../storage/spill/stored-rows.ts";
import type { Table } from "../../storage/table/table.ts";
import { readValue } from "../../storage/values.ts";
import type { SqlValue } from "../../types/value.ts";
import type { Run } from "./run.ts";

const DRAIN_BATCH_ROWS = 262144;
/** For each thread, as the rows of a RETURNING pass through all of them. */
const REPLY_BYTES = 8 * 2 ** 20;

/**
 * What a query is to its statement. The report and the progress are of its `own`. An `inner` one does other work for it,
 * and a `reply` says how it went.
 */
export type Role = "own" | "inner" | "reply";

/** Runs a statement's queries, and gives their rows in the form that is wanted. */
export class Executor {
  protected readonly run: Run;

  constructor(run: Run) {
    this.run = run;
  }

  async *batches(
    query: Query,
    batchRows: number,
    mode: Mode = "run",
    role: Role = "own",
  ): AsyncGenerator<Batch & { context: QueryContext }, void> {
    const { context, close } = this.open(query, mode, role);
    try {
      const { plan, columns } = query;
      if (role !== "own" && plan.kind === "values" && plan.columns === columns)
        yield { ...batchOfValues(context, plan), context };
      else for await (const batch of execute(context, query, batchRows)) yield { ...batch, context };
      await this.run.visits?.settle();
    } finally {
      close();
    }
  }

  /** The caller owns the rows. */
  async store(query: Query, mode: Mode, role: Role): Promise<StoredRows> {
    if (this.spillLevelOf(role) > 0 && query.plan.kind !== "values") {
      const { context, close } = this.open(query, mode, role);
      return executeIntoSpool(context, query)
        .then((spool) => spool.giveAway())
        .finally(close);
    }
    let stored: StoredRows | undefined;
    for await (const { context, layouts, arena, parts } of this.batches(query, Infinity, mode, role))
      stored = new StoredRows(context.heap, layouts, context.giveAway(arena), parts);
    return stored!;
  }

  /** The rows of a bound query that the statement asks for itself. */
  async *values(bound: Query, batchRows = DRAIN_BATCH_ROWS): AsyncGenerator<SqlValue[], void> {
    const query = this.run.planner.optimiseInner(bound);
    for await (const { parts, layouts, context } of this.batches(query, batchRows, "run", "inner"))
      for (const { columns, from, to } of parts)
        for (let row = from; row < to; row++)
          yield query.columns.map(({ type }, i) => readValue(context.heap, type, layouts[i]!, columns[i]!, row));
  }

  /** Runs a query for its errors and its report. */
  async drain(query: Query, mode: Mode): Promise<void> {
    const batches = this.batches(query, DRAIN_BATCH_ROWS, mode);
    while (!(await batches.next()).done);
  }

  /** The table is held until the statement ends. */
  async load(name: string, query: Query, role: Role = "own"): Promise<Table> {
    const { context, close } = this.open(query, "run", role);
    try {
      const table = this.run.keep(await loadTable(context, name, query));
      await this.run.visits?.settle();
      return table;
    } finally {
      close();
    }
  }

  /** A reply has one attempt, so that one spills. */
  private spillLevelOf(role: Role): number {
    return role === "reply" ? 1 : this.run.spillLevel;
  }

  private open(query: Query, mode: Mode, role: Role): { context: QueryContext; close: () => void } {
    const { machine } = this.run.session;
    // Once a statement has taken effect, neither a cancel nor a full memory keeps it from saying so.
    const endAllowance =
      role !== "reply"
        ? undefined
        : this.run.session.limitMemory(
            Math.max(machine.heap.limit, machine.heap.usedBytes + REPLY_BYTES * this.run.settings.threads),
          );
    const { settings, stop, isHandedOver, keepsReport, visits } = this.run;
    const context = new QueryContext(machine, settings, role === "reply" ? createStopFlag() : stop, {
      mode,
      spillLevel: this.spillLevelOf(role),
      isCautious: isHandedOver,
      isReported: mode !== "run" || keepsReport,
      visits,
    });
    const noteEnd = this.run.record.noteStart(context);
    if (role === "own")
      this.run.record.follow(context, query, this.run.request.firstRows ? this.run.fieldsOf(query) : undefined);
    const close = (): void => {
      noteEnd();
      context.close();
      endAllowance?.();
    };
    return { context, close };
  }
}
