import { type Mode, QueryContext } from "../../exec/context.ts";
import { execute, executeIntoSpool } from "../../exec/execute.ts";
import type { Batch } from "../../exec/operators/batches.ts";
import { batchOfValues } from "../../exec/operators/scan.ts";
import { Visits } from "../../io/remote/visit.ts";
import { clearFailure, createStopFlag, isStopped, raiseFlag, Stop, type StopFlag } from "../../io/stop-flag.ts";
import { loadTable } from "../../exec/load/load-table.ts";
import type { ProgramQuery } from "../../lang/dsl/tables/alone.ts";
import type { QueryNode } from "../../lang/sql/ast.ts";
import { bindQuery } from "../../lang/sql/bind/binder.ts";
import type { BindContext, QueryParameters } from "../../lang/sql/context.ts";
import { optimise, type Step } from "../../plan/optimise.ts";
import type { Plan, Query } from "../../plan/plan.ts";
import { describeSteps } from "../../plan/steps.ts";
import type { Holdable } from "../../storage/shared.ts";
import { StoredRows } from "../../storage/stored-rows.ts";
import type { Table } from "../../storage/table.ts";
import { readValue } from "../../storage/values.ts";
import type { SqlValue } from "../../types/value.ts";
import { cancelled } from "../../types/diagnostic.ts";
import type { Request } from "../../types/request.ts";
import type { Settings } from "../../types/settings.ts";
import type { Field } from "../../types/sql-type.ts";
import { withZone } from "../../types/time-zone.ts";
import type { Catalog } from "../catalog.ts";
import { Guesses } from "./guesses.ts";
import { withResults } from "../kept-result.ts";
import type { ParsedQuery } from "../languages.ts";
import { bindParameters } from "./parameters.ts";
import { RunRecord } from "./record.ts";
import { needingRows } from "../saved/unloaded.ts";
import type { Session } from "../session.ts";
import { withSettings } from "../settings.ts";
import { bindContextOf } from "./bind-context.ts";
import type { Access } from "../transactions.ts";

const DRAIN_BATCH_ROWS = 262144;
/** For each thread, as the rows of a RETURNING pass through all of them. */
const REPLY_BYTES = 8 * 2 ** 20;
/** A worker that scans a file holds a row group's columns. */
const WORKER_BYTES = 48 * 2 ** 20;

/**
 * What a query is to its statement. The report and the progress are of its `own`. An `inner` one does other work for it,
 * and a `reply` says how it went.
 */
export type Role = "own" | "inner" | "reply";

export function fieldsOf({ columns }: Query, { settings }: Run): Field[] {
  return columns.map(({ name, type }) => ({ name, type: withZone(type, settings.TimeZone) }));
}

/** The life of one request. Each of its statements sees the catalog and settings as they were when that began. */
export class Run {
  readonly session: Session;
  readonly request: Request;
  readonly record = new RunRecord();
  readonly filesWritten = new Set<string>();
  /** All that is left of the current statement is to say how it went. */
  hasTakenEffect = false;
  protected snapshot: Catalog | undefined;
  private given: QueryParameters | undefined;
  private changing: { work?: QueryContext; readonly undo: (() => void)[] } | undefined;
  private readonly kept: Holdable[] = [];
  settings: Settings;
  guesses: Guesses;
  /** They last through all attempts at a statement, so that what one learns of a remote file holds for the next. */
  visits: Visits | undefined;
  private frugality = 0;
  private endOwnLimit: (() => void) | undefined;
  readonly stop: StopFlag;

  constructor(session: Session, request: Request) {
    [this.session, this.request, this.settings] = [session, request, session.settings];
    this.stop = request.stop ?? createStopFlag();
    this.guesses = new Guesses(this.stop);
  }

  cancel(): void {
    raiseFlag(this.stop, Stop.cancelled);
    this.visits?.close();
  }

  /** See `QueryContext.frugality`. */
  async beginAttempt(frugality: number): Promise<void> {
    this.endAttempt();
    const { session, request } = this;
    this.record.forgetQuery();
    this.guesses = new Guesses(this.stop);
    await session.saved?.refresh(this.stop);
    this.snapshot = session.catalog.snapshot();
    this.settings = withSettings(session.settings, request.settings ?? {});
    this.visits ??= new Visits(this.settings, !request.queriesOnly && !request.lastStatementOnly);
    this.frugality = frugality;
    if (frugality > 0) this.settings = withFewerThreads(this.settings, frugality);
    if (request.settings?.memory_limit !== undefined)
      this.endOwnLimit = session.limitMemory(this.settings.memory_limit);

    clearFailure(this.stop);
    if (isStopped(this.stop)) throw cancelled();
  }

  endStatement(): void {
    this.visits?.close();
    this.visits = undefined;
    this.hasTakenEffect = false;
    this.endAttempt();
  }

  private endAttempt(): void {
    this.snapshot?.clear();
    for (const held of this.kept.splice(0)) held.release();
    this.endOwnLimit?.();
    this.snapshot = this.given = this.endOwnLimit = undefined;
  }

  /** The statement's own copy. */
  get catalog(): Catalog {
    return this.snapshot!;
  }

  get params(): QueryParameters {
    return (this.given ??= bindParameters(this.request.params));
  }

  set params(params: QueryParameters) {
    this.given = params;
  }

  get bindContext(): BindContext {
    return withResults(this.bindContextIn(undefined), this);
  }

  /** For a stored query, whose bare names are first looked for in its own schema. */
  bindContextIn(home: string | undefined): BindContext {
    const rowsOf = async (query: Query): Promise<SqlValue[][]> => {
      const rows: SqlValue[][] = [];
      for await (const row of this.values(query)) rows.push(row);
      return rows;
    };
    const context = bindContextOf(this.session, this.catalog, this.settings, this.params, home, this.visits);
    const lookup = needingRows(context.lookup);
    return { ...this.guesses.watching({ ...context, lookup }), rowsOf };
  }

  /** The memory and the pace of the work in `change`, apart from its queries. A DROP needs none, and so works when there is none. */
  get work(): QueryContext {
    return (this.changing!.work ??= new QueryContext(this.session.machine, this.settings, "run", this.stop));
  }

  checkTransaction(access: Access): void {
    this.session.transactions.check(access);
  }

  async changeSettings(change: (settings: Settings) => Settings): Promise<void> {
    const { session } = this;
    if (session.saved) await this.inTurn(() => session.saved!.changeSettings(change));
    else session.settings = change(session.settings);
  }

  inTurn<T>(work: () => Promise<T> | T): Promise<T> {
    const { saved, transactions } = this.session;
    return transactions.inTurn(this.stop, saved ? () => saved.exclusively(this, work) : work);
  }

  /** A COMMIT that cannot be saved rolls back. */
  endTransaction(how: "commit" | "rollback"): Promise<void> {
    const { session } = this;
    const { transactions, saved } = session;
    if (!saved || how === "rollback") return transactions.inTurn(this.stop, () => transactions.end(how));
    return this.inTurn(async () => {
      try {
        if (transactions.canCommit) await saved.save(this, session.catalog);
      } catch (error) {
        this.hasTakenEffect = true;
        transactions.end("rollback");
        throw error;
      }
      transactions.end("commit");
    });
  }

  /**
   * Lets `work` change `catalog`, which is brought up to date first. That becomes the database's if `work` succeeds, and
   * until then nobody sees it. `reads` is for a change that leaves every table's rows as they are.
   */
  change<T>(work: () => Promise<T> | T, access: Access = "writes"): Promise<T> {
    return this.inTurn(async () => {
      this.checkTransaction(access);
      const [stale, latest] = [this.catalog, this.latestCatalog()];
      if (stale.version !== latest.version) {
        this.snapshot = latest.snapshot();
        stale.clear();
      }
      this.changing = { undo: [] };
      try {
        const result = await work();
        if (isStopped(this.stop)) throw cancelled();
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

  /** Holds a table or a result until the statement ends. */
  keep<Held extends Holdable>(held: Held): Held {
    held.retain();
    this.kept.push(held);
    return held;
  }

  async plan(node: QueryNode | ParsedQuery): Promise<Query> {
    if (node.kind !== "query" && node.plans) return node.plans.plan(this);
    const bound: ProgramQuery = await (node.kind === "query"
      ? bindQuery(node, this.bindContext)
      : node.bind(this.bindContext));
    this.record.prelude = bound.prelude;
    return this.optimiseWithViews(bound);
  }

  /** As `optimise`, where materialised views may stand in for parts of the query. */
  async optimiseWithViews(bound: Query): Promise<Query> {
    const views = this.catalog.all("table").filter(({ materialised }) => materialised);
    if (views.length === 0 || !this.settings.optimizer || !this.visits) return this.optimise(bound);
    const { substitutionFor } = await import("../materialised/views.ts");
    return this.optimise(bound, await substitutionFor(this, views, bound));
  }

  /** For the query that the report is to describe. */
  optimise(bound: Query, substitute?: (plan: Plan) => Plan): Query {
    const fired: Step[] = [];
    const query = optimise(bound, (step) => fired.push(step), this.settings.optimizer, substitute);
    this.record.steps = () => describeSteps(bound.plan, fired, query.plan);
    return query;
  }

  optimiseInner(bound: Query): Query {
    return optimise(bound, undefined, this.settings.optimizer);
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
      await this.visits?.settle();
    } finally {
      close();
    }
  }

  /** The caller owns the rows. */
  async store(query: Query, mode: Mode, role: Role): Promise<StoredRows> {
    if (this.frugalityOf(role) > 0 && query.plan.kind !== "values") {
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
    const query = this.optimiseInner(bound);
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
      const table = this.keep(await loadTable(context, name, query));
      await this.visits?.settle();
      return table;
    } finally {
      close();
    }
  }

  protected latestCatalog(): Catalog {
    return this.session.catalog;
  }

  protected async publish(): Promise<void> {
    const { saved, transactions } = this.session;
    if (!transactions.isOpen) await saved?.save(this, this.catalog);
    transactions.publish(this.catalog);
  }

  /** A reply has one attempt, so that is a frugal one. */
  private frugalityOf(role: Role): number {
    return role === "reply" ? 1 : this.frugality;
  }

  private open(query: Query, mode: Mode, role: Role): { context: QueryContext; close: () => void } {
    const { machine } = this.session;
    // Once a statement has taken effect, neither a cancel nor a full memory keeps it from saying so.
    const endAllowance =
      role !== "reply"
        ? undefined
        : this.session.limitMemory(
            Math.max(machine.heap.limit, machine.heap.usedBytes + REPLY_BYTES * this.settings.threads),
          );
    const context = new QueryContext(machine, this.settings, mode, role === "reply" ? createStopFlag() : this.stop);
    context.frugality = this.frugalityOf(role);
    [context.spills, context.visits] = [context.frugality > 0, this.visits];
    const noteEnd = this.record.noteStart(context);
    if (role === "own") this.record.follow(context, query, this.request.firstRows ? fieldsOf(query, this) : undefined);
    const close = (): void => {
      noteEnd();
      context.close();
      endAllowance?.();
    };
    return { context, close };
  }
}

function withFewerThreads(settings: Settings, frugality: number): Settings {
  const most = Math.max(1, Math.floor(Math.max(2, settings.memory_limit / WORKER_BYTES) / frugality ** 2));
  return { ...settings, threads: Math.min(settings.threads, most) };
}
