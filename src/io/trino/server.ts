import { PROXY } from "../../types/api/trino.ts";
import { cancelled, QueryError } from "../../types/diagnostic.ts";
import { backOff, pause, retryAfter } from "../back-off.ts";

const ATTEMPTS = 10;
const MAX_PAUSE_MS = 10_000;
/** Trino answers within a second or two, even if it has no rows yet. */
const STALL_MS = 60_000;
const CANCEL_MS = 2000;
const BUSY = [429, 502, 503, 504];

interface Call {
  readonly method: "GET" | "POST" | "DELETE";
  readonly body?: string;
  readonly headers?: Readonly<Record<string, string>>;
}

export interface Login {
  readonly headers: Readonly<Record<string, string>>;
  /** What a message must not repeat, even if the server does. */
  readonly keys: readonly string[];
}

/** A Trino coordinator. Nothing is sent to any other origin, and no redirect is followed. */
export class TrinoServer {
  readonly origin: string;
  // Private to the language, so that no copy or JSON of this object has the keys.
  readonly #login: Login;
  #base: string | undefined;

  constructor(origin: string, login: Login) {
    this.origin = origin;
    this.#login = login;
  }

  /** Gives what `read` makes of the body. It may throw, for a body that was cut short. */
  async request<T>(path: string, init: Call, signal: AbortSignal, read: (body: Uint8Array) => T): Promise<T> {
    this.#base ??= await baseOf(this.origin);
    for (let attempt = 1; ; attempt++) {
      let [wait, cause] = [backOff(attempt), ""];
      const stall = AbortSignal.timeout(STALL_MS);
      try {
        const response = await this.#fetch(path, init, AbortSignal.any([signal, stall]));
        if (response.status === 200) return read(new Uint8Array(await response.arrayBuffer()));
        const body = await response.text();
        if (!BUSY.includes(response.status)) throw this.#refusal(response.status, body);
        wait = retryAfter(response.headers) ?? wait;
        cause = `HTTP ${response.status}`;
      } catch (error) {
        if (signal.aborted) throw cancelled();
        if (error instanceof QueryError) throw error;
        cause = stall.aborted
          ? `nothing came for ${STALL_MS / 1000} seconds`
          : error instanceof SyntaxError
            ? "its answer is not Trino's JSON"
            : causeOf(error as Error);
        // Asking for a page again gives the same page, but a first request that fails is seldom a passing fault.
        if (init.method === "POST") throw this.#unreachable(cause);
      }
      if (attempt === ATTEMPTS) throw this.failure(`did not answer in ${ATTEMPTS} attempts: ${cause}`);
      // After a cancel, the next attempt says so.
      if (!signal.aborted) await pause(Math.min(wait, MAX_PAUSE_MS), signal).catch(() => undefined);
    }
  }

  /** Trino gives up a query that is not polled, so a cancel that is lost only comes later. */
  async cancel(path: string): Promise<void> {
    await this.#fetch(path, { method: "DELETE" }, AbortSignal.timeout(CANCEL_MS))
      .then((response) => response.text())
      .catch(() => undefined);
  }

  pathOf(nextUri: string): string {
    const url = URL.canParse(nextUri) ? new URL(nextUri) : undefined;
    if (url?.origin === this.origin) return url.pathname + url.search;
    throw this.failure(
      `pointed to ${url?.origin ?? "no address"} for the query's next page, and X128 follows it to no other server`,
      "Behind a load balancer, Trino needs http-server.process-forwarded=true.",
    );
  }

  withoutKeys(text: string): string {
    return this.#login.keys.reduce((rest, key) => rest.replaceAll(key, "…"), text);
  }

  failure(what: string, hint?: string): QueryError {
    return new QueryError({ code: "io", message: `Trino at ${this.origin} ${what}.`, hint });
  }

  #fetch(path: string, init: Call, signal: AbortSignal): Promise<Response> {
    const headers = { ...this.#login.headers, ...init.headers };
    return fetch(this.#base + path, { ...init, headers, signal, redirect: "manual", credentials: "omit" });
  }

  #refusal(status: number, body: string): QueryError {
    // A browser hides the status of a redirect.
    if (status < 400) return this.failure("answered with a redirect, which is not followed");
    const said = body.startsWith("<") ? "" : this.withoutKeys(body).trim().slice(0, 300).replace(/\.$/, "");
    const hint = status === 401 ? "ATTACH takes a USER with a PASSWORD, or a TOKEN." : undefined;
    return this.failure(`refused the request with HTTP ${status}${said && `: ${said}`}`, hint);
  }

  #unreachable(cause: string): QueryError {
    const isBlockable = "location" in globalThis && this.#base === this.origin;
    const hint = `Trino sends no CORS headers, so a page needs a proxy: start the workbench with x128 --trino ${this.origin}`;
    return this.failure(`could not be reached: ${cause}`, isBlockable ? hint : undefined);
  }
}

function causeOf({ message, cause }: Error): string {
  return (cause instanceof Error && cause.message) || message;
}

/** A page that the `x128` command serves goes through that, if it stands in for this server. */
async function baseOf(origin: string): Promise<string> {
  if (!("location" in globalThis) || !/^(127\.0\.0\.1|localhost)$/.test(location.hostname)) return origin;
  const proxied = await fetch(location.origin + PROXY.description)
    .then((response) => response.json() as Promise<{ origin?: string }>)
    .catch(() => undefined);
  return proxied?.origin === origin ? location.origin + PROXY.prefix : origin;
}
