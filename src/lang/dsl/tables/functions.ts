import type { Expr } from "../../../expr/expr.ts";
import type { ScalarOverload } from "../../../functions/definition.ts";
import { resolveAmong } from "../../../functions/resolve.ts";
import type { Value } from "../../../jit/value.ts";
import type { Span } from "../../../types/diagnostic.ts";
import { apply, castToParams, located, type Operand } from "../../sql/bind/expressions/operand.ts";
import { signatureOf } from "../definition.ts";
import { FunctionRegistry } from "../registry.ts";
import { type RecordedIntrinsic, replay } from "../tape.ts";
import { fromSql, toSql } from "./call.ts";
import { SQL_TYPES } from "./types.ts";

/** The intrinsics of a database. It never changes, so a statement keeps those that it began with. */
export class DatabaseFunctions {
  readonly registry = new FunctionRegistry();
  readonly intrinsics: readonly RecordedIntrinsic[];

  /** Of two with one name and the same parameters, the later counts. */
  constructor(intrinsics: readonly RecordedIntrinsic[]) {
    this.intrinsics = [...new Map(intrinsics.map((each) => [signatureOf(each.name, each.params), each])).values()];
    for (const each of this.intrinsics)
      this.registry.intrinsic({ ...each, override: true }, (b, ...args) => replay(each.tape, b, args));
  }

  /** Differs whenever a function does. */
  get stamp(): string {
    return JSON.stringify(this.intrinsics, (_, value) => (typeof value === "bigint" ? String(value) : value));
  }

  /** A call from SQL, where `name` is in lower case. Undefined if no intrinsic has that name. */
  call(name: string, args: readonly Operand[], span: Span): Expr | undefined {
    const overloads = this.intrinsics.filter((each) => each.name.toLowerCase() === name).map(sqlOverload);
    if (overloads.length === 0) return undefined;
    const fn = located(span, () => resolveAmong(name, overloads, args));
    return apply(fn, castToParams(args, fn.params), span);
  }
}

function sqlOverload({ name, params, returns, tape }: RecordedIntrinsic): ScalarOverload {
  return {
    identity: signatureOf(name, params),
    params: params.map((type) => SQL_TYPES[type]),
    returns: SQL_TYPES[returns],
    emit: ({ b }, ...args) =>
      toSql(
        replay(
          tape,
          b,
          args.map((arg, i) => fromSql(arg, params[i]!) as Value),
        ),
      ),
  };
}
