import type { Builder } from "../jit/builder.ts";
import type { Operand, Value } from "../jit/value.ts";
import type { Datum, Staged } from "../storage/staged/datum.ts";
import type { Text } from "../storage/staged/text.ts";
import type { ErrorCode, Span } from "../types/diagnostic.ts";
import type { SqlType } from "../types/sql-type.ts";
import type { SqlValue } from "../types/value.ts";
import type { ScalarOverload } from "./definition.ts";
import type { TimeZone } from "../types/time/time-zone.ts";

export interface HostSignature {
  readonly params: readonly SqlType[];
  readonly returns: SqlType;
  /** Constants for `prepare`, as plain data that can be sent to a worker. */
  readonly options?: unknown;
}

/** Plain TypeScript that generated code can call, for work that is rare or that a library does. */
export interface HostFunction {
  /** Workers find it by this name, which must be unique. */
  readonly name: string;
  /** It may return null. */
  readonly nullable?: boolean;
  /** It never throws, so it may run on dictionary entries that no row uses, and predicates may be reordered around it. */
  readonly infallible?: boolean;
  /** Fetches a library that it needs, before a worker prepares it. */
  load?(): Promise<void>;
  /** Runs once a worker. The function that it returns gets no NULLs, and fails by throwing a `QueryError`. */
  prepare(signature: HostSignature): (...args: never[]) => SqlValue;
}

const hostFunctions = new Map<string, HostFunction>();

export function defineHost(host: HostFunction): HostFunction {
  if (hostFunctions.has(host.name)) throw new Error(`Two host functions are named ${host.name}`);
  hostFunctions.set(host.name, host);
  return host;
}

export function hostNamed(name: string): HostFunction {
  return hostFunctions.get(name)!;
}

/**
 * What a function's `emit` can use. Its code may also run on rows that are NULL, filtered out or in an untaken branch,
 * whose numbers are arbitrary, in range or not: it must not trap, hang or index memory by them unguarded. A function
 * that takes or gives a string, and gives a string or a boolean, runs only on rows that matter.
 */
export interface Kernel {
  readonly b: Builder;
  /** For a function that must branch around its work on the other rows. */
  readonly matters: Value;
  /** The `TimeZone` setting. Ask for it only where it is needed, as that keeps a constant from being folded early. */
  readonly zone: TimeZone;
  /** Fails the query if `condition` holds for a row that matters. A tolerant function calls it outside `b.if` and loops. */
  fail(condition: Value, code: ErrorCode, message: string, span?: Span): void;
  /** Makes the result NULL where `condition` holds. Call it outside `b.if` and loops. */
  nullWhen(condition: Value): void;
  text(constant: string | Uint8Array): Text;
  /** The address of a constant table. */
  data(bytes: Uint8Array): Value;
  /** Room for a computed string. Up to 16 bytes past it may be written too. */
  allocate(bytes: Operand): Value;
  /** Working memory, which the next row uses again. */
  scratch(bytes: Operand): Value;
  /** The same, as a bump allocator that is empty here. */
  scratchBump(): Value;
  /** Memory that starts as zeros, for each worker and each run, and is kept from row to row. */
  cache(bytes: number): Value;
  /** The address of eight bytes that start as random ones, for each worker and each run. */
  seed(): Value;
  /** Stages another function, such as the cast of a list's element. It may be called in loops and branches. */
  apply(fn: ScalarOverload, ...args: Datum[]): Datum;
  /** Calls `host` for the rows that matter and where `only` holds. For other rows the result is arbitrary. */
  callHost(host: HostFunction, signature: HostSignature, args: readonly Staged[], only?: Value): Staged;
}
