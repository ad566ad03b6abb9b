import { typed } from "../../expr/call-kernel.ts";
import { type Expr, type Literal, literal } from "../../expr/expr.ts";
import { castFunction } from "../../functions/casts/cast.ts";
import type { Kernel } from "../../functions/kernel.ts";
import { listOf, mapElements } from "../../functions/nested/support.ts";
import { nullAware } from "../../functions/overload.ts";
import { resolveScalar } from "../../functions/resolve.ts";
import type { Datum } from "../../storage/staged/datum.ts";
import { buildStruct, fieldOf } from "../../storage/staged/nested.ts";
import type { Text } from "../../storage/staged/text.ts";
import { childTypes, type SequenceType, type StructType } from "../../types/nested-type.ts";
import type { SqlType } from "../../types/sql-type.ts";
import type { Reshape } from "./projection.ts";

type Step = (k: Kernel, stored: Datum, constants: readonly Datum[]) => Datum;

/** Between strings and BLOBs the bytes stay as they are, where a cast would write or read escapes. */
const RECODINGS: Readonly<Record<string, string>> = { "BLOB VARCHAR": "decode", "VARCHAR BLOB": "encode" };

/** The value of the type `to` that a stored one stands for. */
export function reshaped(stored: Expr, to: SqlType, reshape: Reshape): Expr {
  const constants: Literal[] = [];
  const step = stepOf(stored.type, to, reshape, constants);
  const args = [stored, ...constants];
  const params = args.map(({ type }) => type);
  const overload = nullAware(params, to, (k, value, ...given) => step(k, value, given));
  return { kind: "call", fn: { ...overload, name: "reshape" }, args, type: to };
}

/** It adds to `constants` the values of the fields that are not stored. */
function stepOf(from: SqlType, to: SqlType, reshape: Reshape | undefined, constants: Literal[]): Step {
  if (!reshape) return (_, stored) => typed(stored, to);
  if (reshape.kind === "convert") {
    const recoding = RECODINGS[`${from.id} ${to.id}`];
    const convert = recoding ? resolveScalar(recoding, [{ type: from }]) : castFunction(from, to);
    return (k, stored) => k.apply(convert, stored);
  }
  const targets = childTypes(to);
  if (reshape.kind === "list") {
    const step = stepOf(childTypes(from)[0]!, targets[0]!, reshape.element, constants);
    return (k, { value, valid }, given) => ({
      value: mapElements(k, to as SequenceType, listOf(value), (element) => step(k, element, given)),
      valid,
    });
  }
  const fields = reshape.fields.map((origin, i): Step => {
    if ("value" in origin) {
      const place = constants.push(literal(origin.value, targets[i]!)) - 1;
      return (_k, _struct, given) => given[place]!;
    }
    const step = stepOf(origin.type, targets[i]!, origin.reshape, constants);
    return (k, struct, given) => step(k, fieldOf(struct.value as Text, origin.position), given);
  });
  return (k, struct, given) => {
    const values = fields.map((field) => field(k, struct, given));
    return { value: buildStruct(k, to as StructType, values), valid: struct.valid };
  };
}
