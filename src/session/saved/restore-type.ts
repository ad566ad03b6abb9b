// How values go into Parquet with COPY's option LOSSLESS, and come back as their own type.

import type { Expr } from "../../expr/expr.ts";
import { callOf } from "../../formats/write/encoder.ts";
import { castFunction } from "../../functions/casts/cast.ts";
import type { BoundScalar } from "../../functions/definition.ts";
import { nestedConversion } from "../../functions/nested/casts.ts";
import { isNested } from "../../types/nested-type.ts";
import type { SqlType } from "../../types/sql-type.ts";

export function restored(stored: Expr, type: SqlType): Expr {
  return callOf(restoring(stored.type, type), [stored]);
}

/** Unlike a cast, it takes a struct's fields by position, and can give the type of NULL. */
function restoring(from: SqlType, to: SqlType): BoundScalar {
  if (!isNested(from) || !isNested(to)) return castFunction(from, to, to.id === "NULL");
  const convert = nestedConversion(from.id === "STRUCT" ? { ...from, isTuple: true } : from, to, restoring);
  if (!convert) return castFunction(from, to);
  return { name: "restore", params: [from], returns: to, emit: convert };
}
