import type { Expr } from "../../../expr/expr.ts";
import { unsupported } from "../../../types/diagnostic.ts";
import * as sql from "../../../types/sql-type.ts";
import { castTo } from "../../sql/bind/expressions/operand.ts";
import { SCALARS, type ScalarType } from "../types.ts";

export const SQL_TYPES: Readonly<Record<ScalarType, sql.SqlType>> = {
  i8: sql.TINYINT,
  u8: sql.UTINYINT,
  i16: sql.SMALLINT,
  u16: sql.USMALLINT,
  i32: sql.INTEGER,
  u32: sql.UINTEGER,
  i64: sql.BIGINT,
  u64: sql.UBIGINT,
  f32: sql.FLOAT,
  f64: sql.DOUBLE,
  string: sql.VARCHAR,
};

/** These come in as they are stored. */
const STORED_AS: Partial<Record<sql.SqlType["id"], ScalarType>> = {
  ...Object.fromEntries(SCALARS.map((type) => [SQL_TYPES[type].id, type])),
  BOOLEAN: "u8",
  DATE: "i32",
  TIME: "i64",
  TIME_NS: "i64",
  TIMESTAMP_S: "i64",
  TIMESTAMP_MS: "i64",
  TIMESTAMP: "i64",
  TIMESTAMPTZ: "i64",
  TIMESTAMP_NS: "i64",
  TIMESTAMPTZ_NS: "i64",
  BLOB: "string",
};

/** These are cast first. */
const CAST_TO: Partial<Record<sql.SqlType["id"], ScalarType>> = {
  DECIMAL: "f64",
  HUGEINT: "f64",
  UHUGEINT: "f64",
  ENUM: "string",
  UUID: "string",
  NULL: "i32",
};

/** The type that a program sees a SQL value as, if it can read it. */
export function athenaTypeOf({ id }: sql.SqlType): ScalarType | undefined {
  return STORED_AS[id] ?? CAST_TO[id];
}

/** An expression whose staged value has the bits of its Athena type. */
export function asInput(expr: Expr): Expr {
  if (!athenaTypeOf(expr.type)) throw unsupported(`Reading ${sql.typeName(expr.type)} in Athena`, expr.span);
  const type = CAST_TO[expr.type.id];
  return type ? castTo(expr, SQL_TYPES[type]) : expr;
}
