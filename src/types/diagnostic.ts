import { urlsWithoutSecrets } from "./secrets.ts";

/** Offsets into the query's text in UTF-16 units, as the editor counts; `to` is exclusive. */
export interface Span {
  readonly from: number;
  readonly to: number;
}

export type ErrorCode =
  | "syntax"
  | "unknown-column"
  | "unknown-table"
  | "unknown-function"
  | "unknown-setting"
  | "ambiguous"
  | "already-exists"
  | "type-mismatch"
  | "invalid-query"
  | "invalid-input"
  | "conversion"
  | "overflow"
  | "division-by-zero"
  | "constraint"
  | "transaction"
  | "file-not-found"
  | "invalid-file"
  | "io"
  // A file did not keep a promise that the query was compiled on. It has been noted, so running again succeeds.
  | "stale-plan"
  // A statement cannot be checked any further without running a part of it.
  | "needs-data"
  | "out-of-memory"
  | "limit-exceeded"
  | "cancelled"
  | "closed"
  | "unsupported"
  | "internal";

/** An error as plain data, which crosses a worker boundary intact. */
export interface Diagnostic {
  readonly code: ErrorCode;
  readonly message: string;
  readonly span?: Span | undefined;
  readonly hint?: string | undefined;
}

export class QueryError extends Error implements Diagnostic {
  override readonly name = "QueryError";
  readonly code: ErrorCode;
  readonly span: Span | undefined;
  readonly hint: string | undefined;

  constructor({ code, message, span, hint }: Diagnostic) {
    super(message);
    this.code = code;
    this.span = span;
    this.hint = hint;
  }
}

export function unsupported(feature: string, span?: Span): QueryError {
  return new QueryError({ code: "unsupported", message: `${feature} is not supported.`, span });
}

export function invalidQuery(message: string, span?: Span, hint?: string): QueryError {
  return new QueryError({ code: "invalid-query", message, span, hint });
}

export function typeMismatch(message: string, span?: Span, hint?: string): QueryError {
  return new QueryError({ code: "type-mismatch", message, span, hint });
}

export function invalidInput(message: string, hint?: string): QueryError {
  return new QueryError({ code: "invalid-input", message, hint });
}

export function cancelled(): QueryError {
  return new QueryError({ code: "cancelled", message: "The query was cancelled." });
}

export function hasCode(error: unknown, ...codes: ErrorCode[]): error is QueryError {
  return error instanceof QueryError && codes.includes(error.code);
}

/** `span` locates an error that has no place of its own. A URL that the message quotes loses its keys. */
export function toDiagnostic(error: unknown, span?: Span): Diagnostic {
  if (error instanceof QueryError) {
    return { code: error.code, message: urlsWithoutSecrets(error.message), span: error.span ?? span, hint: error.hint };
  }
  const detail = error instanceof Error ? (error.stack ?? error.message) : String(error);
  return { code: "internal", message: `Internal error: ${urlsWithoutSecrets(detail)}`, span };
}

/** A result or its failure, for calls between threads: a thrown error would lose its fields on the way. */
export type Outcome<T> = { readonly value: T } | { readonly error: Diagnostic };

export async function outcomeOf<T>(work: () => T | Promise<T>): Promise<Outcome<T>> {
  try {
    return { value: await work() };
  } catch (error) {
    return { error: toDiagnostic(error) };
  }
}

export function unwrap<T>(outcome: Outcome<T>): T {
  if ("error" in outcome) throw new QueryError(outcome.error);
  return outcome.value;
}
