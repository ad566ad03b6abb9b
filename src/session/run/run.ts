import { Visits } from "../../io/remote/visit.ts";
import { clearFailure, createStopFlag, isStopped, raiseFlag, Stop, type StopFlag } from "../../io/stop-flag.ts";
import type { BindContext, QueryParameters } from "../../lang/sql/context.ts";
import type { Query } from "../../plan/plan.ts";
import type { RefCounted } from "../../storage/memory/shared.ts";
import type { SqlValue } from "../../types/value.ts";
import { cancelled } from "../../types/diagnostic.ts";
import type { Request } from "../../types/api/request.ts";
import type { Settings } from "../../types/settings.ts";
import type { Field } from "../../types/sql-type.ts";
import { withZone } from "../../types/time/time-zone.ts";
import type { Catalog } from "../catalog.ts";
import { Draws } from "./draws.ts";
import { Executor } from "./executor.ts";
import { Planner } from "./planner.ts";
import { Writer } from "./writer.ts";
import { Guesses } from "./guesses.ts";
import { withResults } from "../kept-result.ts";
import { bindParameters } from "./parameters.ts";
import { RunRecord } from "./record.ts";
import { requiringRows } from "../saved/unloaded.ts";
import type { Session } from "../session.ts";
import { withSettings } from "../settings.ts";
import { bindContextOf } from "./bind-context.ts";

/** A worker that scans a file holds a row group's columns. */
const WORKER_BYTES = 48 * 2 ** 20;

/** The life of one request. Each of its statements sees the catalog and settings as they were when that began. */
export class Run {
  readonly session: Session;
  readonly request: Request;
  readonly planner = new Planner(this);
  readonly executor = new Executor(this);
  readonly writer = new Writer(this);
  readonly record = new RunRecord();
  readonly filesWritten = new Set<string>();
  /** All that is left of the current statement is to say how it went. */
  hasTakenEffect = false;
  /** Its rows are handed over as they come, so it cannot start again if a later batch is too large. */
  isHandedOver = false;
  /** Its result stays in the engine, with a report of how it was made. */
  keepsReport = false;
  protected snapshot: Catalog | undefined;
  private given: QueryParameters | undefined;
  private readonly kept: RefCounted[] = [];
  settings: Settings;
  guesses: Guesses;
  draws = new Draws();
  /** They last through all attempts at a statement, so that what one learns of a remote file holds for the next. */
  visits: Visits | undefined;
  /** See `QueryContext.spillLevel`. */
  spillLevel = 0;
  private endOwnLimit: (() => void) | undefined;
  readonly stop: StopFlag;

  constructor(session: Session, request: Request) {
    this.session = session;
    this.request = request;
    this.settings = session.settings;
    this.stop = request.stop ?? createStopFlag();
    this.guesses = new Guesses(this.stop);
  }

  cancel(): void {
    raiseFlag(this.stop, Stop.cancelled);
    this.visits?.close();
  }

  async beginAttempt(spillLevel: number): Promise<void> {
    this.endAttempt();
    this.draws.giveBack();
    const { session, request } = this;
    this.record.forgetQuery();
    this.guesses = new Guesses(this.stop);
    await session.saved?.refresh(this.stop);
    this.snapshot = session.catalog.snapshot();
    this.settings = withSettings(session.settings, request.settings ?? {});
    this.visits ??= new Visits(this.settings, !request.queriesOnly && !request.lastStatementOnly);
    this.spillLevel = spillLevel;
    if (spillLevel > 0) this.settings = withFewerThreads(this.settings, spillLevel);
    if (request.settings?.memory_limit !== undefined)
      this.endOwnLimit = session.limitMemory(this.settings.memory_limit);

    clearFailure(this.stop);
    if (isStopped(this.stop)) throw cancelled();
  }

  /** False if the attempt presumed a version of a remote file that is not its server's. The next one then asks anew. */
  async hasReadCurrentFiles(): Promise<boolean> {
    if (await this.visits!.versions.areCurrent()) return true;
    this.endStatement();
    return false;
  }

  endStatement(): void {
    this.visits?.close();
    this.visits = undefined;
    this.hasTakenEffect = false;
    this.draws = new Draws();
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

  /** Brings `catalog` up to date with what other statements have done since this one began. */
  catchUp(): void {
    const [stale, latest] = [this.catalog, this.session.catalog];
    if (stale.version === latest.version) return;
    this.snapshot = latest.snapshot();
    stale.clear();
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
      for await (const row of this.executor.values(query)) rows.push(row);
      return rows;
    };
    const context = bindContextOf(this.session, this.catalog, this.settings, this.params, home, this);
    const lookup = requiringRows(context.lookup);
    return { ...this.guesses.watching({ ...context, lookup }), rowsOf };
  }

  /** As the client sees them. */
  fieldsOf({ columns }: Query): Field[] {
    return columns.map(({ name, type }) => ({ name, type: withZone(type, this.settings.TimeZone) }));
  }

  /** Holds a table or a result until the statement ends. */
  keep<Held extends RefCounted>(held: Held): Held {
    held.retain();
    this.kept.push(held);
    return held;
  }
}

function withFewerThreads(settings: Settings, spillLevel: number): Settings {
  const most = Math.max(1, Math.floor(Math.max(2, settings.memory_limit / WORKER_BYTES) / spillLevel ** 2));
  return { ...settings, threads: Math.min(settings.threads, most) };
}
