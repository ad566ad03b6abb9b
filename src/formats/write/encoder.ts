import { type ColumnRef, type Expr, literal } from "../../expr/expr.ts";
import { castFunction } from "../../functions/casts/cast.ts";
import type { BoundScalar } from "../../functions/definition.ts";
import type { Chunks } from "../../io/sink.ts";
import type { Heap } from "../../storage/memory/heap.ts";
import { sameType, type SqlType } from "../../types/sql-type.ts";
import type { ArrowBatch } from "../arrow/buffers.ts";
import type { Rows } from "../arrow/encode-rows.ts";
import type { WriteOptions } from "./options.ts";
import type { ChunkTask, EncodedChunk } from "./parquet/chunk.ts";

/** Some of a query's rows. They last until the next are asked for. */
export interface RowBatch extends Rows {
  readonly heap: Heap;
  /** These two run on all workers. */
  toArrow(rows: Rows): Promise<ArrowBatch[]>;
  encodeChunks(tasks: readonly ChunkTask[]): Promise<EncodedChunk[]>;
}

/** Turns the rows of one query into the bytes of one file. */
export interface Encoder {
  /** What the query is to compute for each row, which every worker does in generated code. */
  readonly exprs: readonly Expr[];
  /** Computed first, for `exprs` to read. */
  readonly bindings?: readonly { readonly column: ColumnRef; readonly expr: Expr }[];
  /** About how many rows to bring at a time. */
  readonly batchRows: number;
  /** There is at least one batch, which may be empty. No bytes come before it, so a query that fails at once gives none. */
  encode(batches: AsyncIterable<RowBatch>): Chunks;
}

export interface WriteRequest {
  /** Their names differ. */
  readonly columns: readonly ColumnRef[];
  readonly options: WriteOptions;
  readonly timeZone: string;
  readonly threads: number;
  /** Empty if the bytes go to no file. */
  readonly fileName: string;
}

export function callOf(fn: BoundScalar, args: readonly Expr[]): Expr {
  return { kind: "call", fn, args, type: fn.returns };
}

export function converted(expr: Expr, type: SqlType): Expr {
  if (expr.type.id === "NULL") return literal(null, type);
  return sameType(expr.type, type) ? expr : callOf(castFunction(expr.type, type, false), [expr]);
}
