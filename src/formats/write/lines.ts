import { type Expr, literal, newColumn } from "../../expr/expr.ts";
import { resolveScalar } from "../../functions/resolve.ts";
import { gzipped } from "../../io/compression.ts";
import type { Chunks } from "../../io/sink.ts";
import { VARCHAR } from "../../types/sql-type.ts";
import { unsupported } from "../../types/diagnostic.ts";
import { callOf, converted, type Encoder, type RowBatch, type WriteRequest } from "./encoder.ts";

const BATCH_ROWS = 32768;
/** The time to compile a function grows faster than its size, so a line of more columns is made in pieces. */
const PIECE_COLUMNS = 32;

/** The columns that one function writes. */
export interface Piece {
  readonly from: number;
  readonly to: number;
  readonly isLast: boolean;
}

export function piecesOf({ length }: readonly unknown[]): Piece[] {
  const count = Math.ceil(length / PIECE_COLUMNS);
  return Array.from({ length: count }, (_, i) => ({
    from: i * PIECE_COLUMNS,
    to: (i + 1) * PIECE_COLUMNS,
    isLast: i === count - 1,
  }));
}

function joined(pieces: readonly Expr[]): Pick<Encoder, "exprs" | "bindings"> {
  if (pieces.length === 1) return { exprs: pieces };
  const bindings = pieces.map((expr) => ({ column: newColumn("piece", VARCHAR), expr }));
  const columns = bindings.map(({ column }) => column);
  return { exprs: [callOf(resolveScalar("concat", columns), columns)], bindings };
}

/** What stands around the rows. */
export interface Framing {
  readonly before: string;
  readonly after?: string;
  /** The bytes at the start of each row's text that part it from the row before. */
  readonly separatorBytes?: number;
}

export function isGzipped({ options, fileName }: WriteRequest): boolean {
  const chosen = options.choice(["auto", "none", "uncompressed", "gzip"], "compression") ?? "auto";
  if (chosen === "auto" && /\.zst$/i.test(fileName)) throw unsupported("Writing text with Zstandard");
  return chosen === "gzip" || (chosen === "auto" && /\.gz$/i.test(fileName));
}

/** For a format in which a row is the texts of `pieces`, one after another. */
export function lineEncoder(request: WriteRequest, pieces: readonly Expr[], framing: Framing): Encoder {
  const pack = isGzipped(request) ? gzipped : (chunks: Chunks): Chunks => chunks;
  return { ...joined(pieces), batchRows: BATCH_ROWS, encode: (batches) => pack(joinLines(batches, framing)) };
}

async function* joinLines(batches: AsyncIterable<RowBatch>, framing: Framing): Chunks {
  const utf8 = new TextEncoder();
  let [isFirst, skipped] = [true, framing.separatorBytes ?? 0];
  for await (const batch of batches) {
    if (isFirst) yield utf8.encode(framing.before);
    isFirst = false;
    for (const { length, columns } of await batch.toArrow(batch)) {
      if (length === 0) continue;
      yield columns[0]!.data.subarray(skipped);
      skipped = 0;
    }
  }
  yield utf8.encode(framing.after ?? "");
}

/** The columns, with dates and timestamps as text where the options give a format for them. */
export function withDateFormats({ columns, options }: WriteRequest): Expr[] {
  const ofDates = options.text("dateformat", "date_format");
  const ofTimestamps = options.text("timestampformat", "timestamp_format");
  return columns.map((column) => {
    const { type } = column;
    const format = type.id === "DATE" ? ofDates : type.id.startsWith("TIMESTAMP") ? ofTimestamps : undefined;
    if (format === undefined) return column;
    const strftime = resolveScalar("strftime", [{ type }, { type: VARCHAR, constant: format }]);
    return callOf(strftime, [converted(column, strftime.params[0]!), literal(format, VARCHAR)]);
  });
}
