import type { Expr } from "../../expr/expr.ts";
import { castFunction } from "../../functions/casts/cast.ts";
import { JsonWriter } from "../../functions/json/write.ts";
import type { Kernel } from "../../functions/kernel.ts";
import { nullAware } from "../../functions/overload.ts";
import { type Datum, present } from "../../storage/staged/datum.ts";
import { sumOf } from "../../types/collections.ts";
import { VARCHAR } from "../../types/sql-type.ts";
import { callOf, type Encoder, type WriteRequest } from "./encoder.ts";
import { type Framing, lineEncoder, type Piece, piecesOf, withDateFormats } from "./lines.ts";

/** Besides its name. A line that needs more is moved as it grows. */
const USUAL_MEMBER_BYTES = 16;
const SEPARATOR = ",\n\t";
const ARRAY: Framing = { before: "[\n\t", after: "\n]\n", separatorBytes: SEPARATOR.length };

interface Style {
  readonly isArray: boolean;
  readonly isStrict: boolean;
}

export function jsonEncoder(request: WriteRequest): Encoder {
  const style = { isArray: request.options.flag("array") ?? false, isStrict: request.options.flag("strict") ?? false };
  const names = request.columns.map(({ name }) => name);
  const args = withDateFormats(request);
  const pieces = piecesOf(args).map((piece) =>
    membersOf(names.slice(piece.from, piece.to), args.slice(piece.from, piece.to), piece, style),
  );
  return lineEncoder(request, pieces, style.isArray ? ARRAY : { before: "" });
}

function membersOf(names: readonly string[], args: readonly Expr[], piece: Piece, style: Style): Expr {
  const { isArray, isStrict } = style;
  const params = args.map(({ type }) => type);
  const room = sumOf(names, (name) => name.length + USUAL_MEMBER_BYTES);
  const emit = (k: Kernel, ...values: Datum[]): Datum => {
    const writer = new JsonWriter(k, castFunction, isStrict, room);
    if (piece.from === 0) writer.verbatim(isArray ? `${SEPARATOR}{` : "{");
    values.forEach((value, i) => k.b.withLocals(() => writer.member(names[i]!, value, params[i]!)));
    if (piece.isLast) writer.close(isArray ? "}" : "}\n");
    return present(k.b, writer.text());
  };
  const identity = JSON.stringify([style, piece, names]);
  return callOf({ ...nullAware(params, VARCHAR, emit), name: "json_line", identity }, args);
}
