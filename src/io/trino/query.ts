import type { TrinoStatus } from "../../types/api/trino.ts";
import { type ErrorCode, QueryError } from "../../types/diagnostic.ts";
import { type Page, parsePage, type Rows, type TrinoColumn, valuesOf } from "./page.ts";
import type { TrinoServer } from "./server.ts";

const CODES: readonly [RegExp, ErrorCode][] = [
  [/^SYNTAX_ERROR$/, "syntax"],
  [/^(CATALOG|SCHEMA|TABLE)_NOT_FOUND$/, "unknown-table"],
  [/^COLUMN_NOT_FOUND$/, "unknown-column"],
  [/^FUNCTION_NOT_FOUND$/, "unknown-function"],
  [/^TYPE_MISMATCH$/, "type-mismatch"],
  [/^DIVISION_BY_ZERO$/, "division-by-zero"],
  [/^NUMERIC_VALUE_OUT_OF_RANGE$/, "overflow"],
  [/^INVALID_CAST_ARGUMENT$/, "conversion"],
  [/^(INVALID_FUNCTION_ARGUMENT|GENERIC_USER_ERROR)$/, "invalid-input"],
  [/^NOT_SUPPORTED$/, "unsupported"],
  [/^EXCEEDED_/, "limit-exceeded"],
];

/** For one statement of X128's, whose end or cancel `signal` tells of. */
export interface Connection {
  readonly server: TrinoServer;
  /** The name of the attachment. */
  readonly name: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly signal: AbortSignal;
}

/** A statement on Trino. It is sent when it is first asked for something, and stays one page ahead of its reader. */
export class TrinoQuery {
  readonly status: TrinoStatus;
  columns: readonly TrinoColumn[] | undefined;
  updateCount: Page["updateCount"];
  private readonly connection: Connection;
  private readonly closing = new AbortController();
  private readonly signal: AbortSignal;
  private nextPath: string | undefined;
  private ahead: Promise<Rows | undefined> | undefined;
  private cancelling: Promise<void> | undefined;

  constructor(connection: Connection, sql: string) {
    this.connection = connection;
    this.status = {
      catalog: connection.name,
      sql,
      fraction: 0,
      elapsedMs: 0,
      rowsScanned: 0,
      rowsReceived: 0,
      bytesReceived: 0,
    };
    this.signal = AbortSignal.any([connection.signal, this.closing.signal]);
    this.signal.addEventListener("abort", () => void this.close(), { once: true });
  }

  /** Waits only until the statement has been planned. Call it before `next`. */
  async describe(): Promise<readonly TrinoColumn[]> {
    let rows: Rows | undefined;
    while (!this.columns && !this.isFinished) rows = await this.poll();
    if (rows) this.ahead = Promise.resolve(rows);
    return this.columns ?? [];
  }

  /** Some rows, or undefined at the end. */
  async next(): Promise<Rows | undefined> {
    const rows = await (this.ahead ?? this.pollForRows());
    this.ahead = this.pollForRows();
    // Its failure is for the next call, if there is one.
    this.ahead.catch(() => undefined);
    return rows;
  }

  /** For a small result without long integers. */
  async all(): Promise<unknown[][]> {
    const pages: unknown[][][] = [];
    for (let rows; (rows = await this.next());) pages.push(valuesOf(rows));
    return pages.flat();
  }

  /** Cancels it, unless it has ended. */
  async close(): Promise<void> {
    this.closing.abort();
    if (this.nextPath !== undefined) {
      this.status.state = "CANCELLED";
      await (this.cancelling ??= this.connection.server.cancel(this.nextPath));
    }
  }

  private get isFinished(): boolean {
    return this.status.state !== undefined && this.nextPath === undefined;
  }

  private async pollForRows(): Promise<Rows | undefined> {
    let rows: Rows | undefined;
    while (!rows && !this.isFinished) rows = await this.poll();
    return rows;
  }

  private async poll(): Promise<Rows | undefined> {
    const { connection, status, nextPath } = this;
    const { server, headers } = connection;
    try {
      const init = nextPath ? ({ method: "GET" } as const) : ({ method: "POST", body: status.sql, headers } as const);
      const page = await server.request(nextPath ?? "/v1/statement", init, this.signal, (body) => {
        status.bytesReceived += body.length;
        return parsePage(body);
      });
      this.nextPath = page.nextUri === undefined ? undefined : server.pathOf(page.nextUri);
      this.note(page);
      if (page.error) throw this.failure(page.error);
      if (this.isFinished) await this.close();
      return page.rows;
    } catch (error) {
      await this.close();
      throw error;
    }
  }

  private note({ id, columns, rows, updateCount, stats }: Page): void {
    const { status } = this;
    const { state, totalSplits = 0, completedSplits = 0, processedRows = 0, elapsedTimeMillis = 0 } = stats;
    this.columns ??= columns;
    this.updateCount ??= updateCount;
    Object.assign(status, { id, state, rowsScanned: processedRows, elapsedMs: elapsedTimeMillis });
    status.fraction = this.isFinished ? 1 : Math.max(status.fraction, completedSplits / (totalSplits + 1));
    status.rowsReceived += rows?.count ?? 0;
  }

  private failure({ message, errorName, failureInfo }: NonNullable<Page["error"]>): QueryError {
    let root = failureInfo;
    while (root?.cause) root = root.cause;
    const cause = root?.message && !message.includes(root.message) ? ` (${root.message})` : "";
    return new QueryError({
      code: CODES.find(([names]) => names.test(errorName))?.[1] ?? "io",
      message: this.connection.server.withoutKeys(`Trino failed with ${errorName}: ${message}${cause}`),
      hint: `Its query ${this.status.id} was:\n${this.status.sql}`,
    });
  }
}
