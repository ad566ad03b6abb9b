import { transfer } from "comlink";
import { buffersOf } from "../../formats/arrow/buffers.ts";
import { cancelled, type Outcome, outcomeOf } from "../../types/diagnostic.ts";
import type { Report } from "../../types/api/report.ts";
import type { FormatOptions, Request } from "../../types/api/request.ts";
import type { Excerpt, Progress, TextResult, Timings } from "../../types/api/results.ts";
import type { Field } from "../../types/sql-type.ts";
import type { Encoded } from "../encode.ts";
import { executeAndKeep, explainLast, queryArrow, streamArrow, streamBytes } from "../requests.ts";
import { Run } from "../run/run.ts";
import type { Session } from "../session.ts";
import { KeptResult } from "../kept-result.ts";
import { parseRequest } from "../languages.ts";

/** The client chooses it, so that it can cancel a request before any reply. */
export type RequestId = number;

/** A request's value, with how far it had come by then. */
export interface Reply<T> {
  readonly value: T;
  readonly progress: Progress;
}

/** What the client learns of a result whose rows stay in the engine. */
interface KeptSummary {
  readonly fields: readonly Field[];
  readonly rowCount: number;
  readonly timings: Timings;
  readonly filesWritten: string[];
}

/** Runs requests, and keeps what outlives one call: streams, results and prepared texts. */
export class QueryService {
  private readonly session: Session;
  private readonly runs = new Map<RequestId, Run>();
  private readonly streams = new Map<RequestId, AsyncGenerator<Encoded | Uint8Array, void>>();

  constructor(session: Session) {
    this.session = session;
  }

  /** Requests that name `id` then use the parsed text and its plans, until `release`. */
  prepare(id: RequestId, request: Request): Promise<Outcome<void>> {
    return outcomeOf(() => void this.session.scripts.set(id, parseRequest(request, true)));
  }

  async query(id: RequestId, request: Request): Promise<Outcome<Reply<Encoded>>> {
    return withTransferredBuffers(await this.complete(id, request, queryArrow), ({ value }) => value);
  }

  execute(id: RequestId, request: Request, analyze = false): Promise<Outcome<Reply<KeptSummary>>> {
    return this.complete(id, request, async (run) => {
      const rows = await executeAndKeep(run, analyze);
      this.session.results.set(id, new KeptResult(this.session.machine.heap, rows, run.record.report));
      const { timings } = run.record;
      return { fields: rows.fields, rowCount: rows.stored.rowCount, timings, filesWritten: [...run.filesWritten] };
    });
  }

  explain(id: RequestId, request: Request, analyze: boolean): Promise<Outcome<Reply<Report>>> {
    return this.complete(id, request, (run) => explainLast(run, analyze));
  }

  /** The next batch of a stream, which the first call starts; undefined at its end. `cancel` ends it sooner. */
  async next(id: RequestId, request?: Request): Promise<Outcome<Reply<Encoded | undefined>>> {
    if (request) this.streams.set(id, streamArrow(this.begin(id, request)));
    return withTransferredBuffers(await this.advance<Encoded>(id), ({ value }) => value);
  }

  /** As `next`, for the bytes of a file. */
  async nextBytes(
    id: RequestId,
    format: FormatOptions,
    request?: Request,
  ): Promise<Outcome<Reply<Uint8Array | undefined>>> {
    if (request) this.streams.set(id, streamBytes(this.begin(id, request), format));
    const outcome = await this.advance<Uint8Array>(id);
    const bytes = "value" in outcome ? outcome.value.value : undefined;
    // Part of a buffer may be a codec's, which goes on using the rest.
    return transfer(outcome, bytes && bytes.length === bytes.buffer.byteLength ? [bytes.buffer] : []);
  }

  private advance<Piece>(id: RequestId): Promise<Outcome<Reply<Piece | undefined>>> {
    const [run, stream] = [this.runs.get(id), this.streams.get(id)];
    return outcomeOf(async () => {
      if (!run || !stream) throw cancelled();
      const { value, done } = await stream.next();
      await this.session.saved?.saveCounters();
      if (done) await this.cancel(id);
      const { progress } = run.record;
      return { value: value as Piece | undefined, progress: done ? { ...progress, fraction: 1 } : progress };
    });
  }

  /** For a stream, resolves when its memory is back. */
  async cancel(id: RequestId): Promise<void> {
    this.runs.get(id)?.cancel();
    const stream = this.streams.get(id);
    if (!stream) return;
    this.streams.delete(id);
    await stream.return();
    this.end(id);
  }

  progress(id: RequestId): Progress | undefined {
    const run = this.runs.get(id);
    const firstRows = run?.record.takeFirstRows();
    return run && { ...run.record.progress, ...(firstRows && { firstRows }) };
  }

  async slice(id: RequestId, from: number, to: number): Promise<Outcome<Encoded>> {
    const outcome = await outcomeOf(() => this.session.result(id).slice(from, to));
    return withTransferredBuffers(outcome, (encoded) => encoded);
  }

  excerpt(id: RequestId, part: Excerpt): Promise<Outcome<TextResult["rows"]>> {
    return outcomeOf(() => this.session.result(id).excerpt(part));
  }

  report(id: RequestId): Promise<Outcome<Report | undefined>> {
    return outcomeOf(() => this.session.result(id).report?.());
  }

  release(id: RequestId): void {
    this.session.results.get(id)?.memory.release();
    this.session.results.delete(id);
    this.session.scripts.delete(id);
  }

  private begin(id: RequestId, request: Request): Run {
    const run = new Run(this.session, request);
    this.runs.set(id, run);
    return run;
  }

  private end(id: RequestId): void {
    this.runs.get(id)?.endStatement();
    this.runs.delete(id);
  }

  private async complete<T>(
    id: RequestId,
    request: Request,
    work: (run: Run) => Promise<T>,
  ): Promise<Outcome<Reply<T>>> {
    const run = this.begin(id, request);
    const outcome = await outcomeOf(async () => {
      const value = await work(run);
      await this.session.saved?.saveCounters();
      return { value, progress: { ...run.record.progress, fraction: 1 } };
    });
    this.end(id);
    return outcome;
  }
}

/** Has an outcome's Arrow buffers moved to the client instead of copied. */
function withTransferredBuffers<T>(outcome: Outcome<T>, rowsOf: (value: T) => Encoded | undefined): Outcome<T> {
  const batches = "value" in outcome ? (rowsOf(outcome.value)?.batches ?? []) : [];
  return transfer(outcome, buffersOf(batches));
}
