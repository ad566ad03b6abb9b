import type { Value } from "../jit/value.ts";
import { selectStaged, type Staged } from "../storage/staged/datum.ts";
import { QueryError, unsupported } from "../types/diagnostic.ts";
import type { SqlType } from "../types/sql-type.ts";
import type { Argument, NullAwareOverload, StrictOverload } from "./definition.ts";
import { defineHost, type HostFunction, type HostSignature, type Kernel } from "./kernel.ts";

export function strict(params: readonly SqlType[], returns: SqlType, emit: StrictOverload["emit"]): StrictOverload {
  return { params, returns, emit };
}

export function nullAware(
  params: readonly SqlType[],
  returns: SqlType,
  emitNullable: NullAwareOverload["emitNullable"],
): NullAwareOverload {
  return { params, returns, emitNullable };
}

/** An overload that is plain TypeScript. */
export function hosted(
  host: HostFunction,
  params: readonly SqlType[],
  returns: SqlType,
  options?: unknown,
): StrictOverload {
  return strict(params, returns, (k, ...args) => k.callHost(host, { params, returns, options }, args));
}

/** A host function that needs no preparing and never fails. */
export function defineTotalHost(name: string, compute: ReturnType<HostFunction["prepare"]>): HostFunction {
  return defineHost({ name, infallible: true, prepare: () => compute });
}

/** `fast`, except for the rows where `isSlow` holds, which the host computes. */
export function withSlowPath<Result extends Staged>(
  k: Kernel,
  fast: Result,
  isSlow: Value,
  [host, signature, ...args]: readonly [HostFunction, HostSignature, ...Staged[]],
): Result {
  if (isSlow.constant === 0) return fast;
  return selectStaged(isSlow, k.callHost(host, signature, args, isSlow), fast) as Result;
}

/** A kernel for work whose result only `rows` will use. */
export function restricted(k: Kernel, rows: Value): Kernel {
  const overrides: Partial<Kernel> = {
    fail: (condition, ...rest) => k.fail(condition.and(rows), ...rest),
    nullWhen: (condition) => k.nullWhen(condition.and(rows)),
    callHost: (host, signature, args, only = rows) => k.callHost(host, signature, args, only.and(rows)),
  };
  return Object.assign(Object.create(k) as Kernel, overrides);
}

/** The text of an argument that decides what code is generated. NULL gives `ifNull`, as any choice then gives NULL. */
export function constantText(arg: Argument, role: string, ifNull: string): string {
  if (arg.constant === undefined) throw unsupported(`${role} that is not a constant`);
  if (arg.constant === null) return ifNull;
  if (typeof arg.constant === "string") return arg.constant;
  throw new QueryError({ code: "type-mismatch", message: `${role} must be text.` });
}
