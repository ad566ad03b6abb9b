import { Exact } from "../../jit/exact.ts";
import type { Value } from "../../jit/value.ts";
import { blankOf, type Staged } from "../../storage/staged/datum.ts";
import type { Text } from "../../storage/staged/text.ts";
import { QueryError } from "../../types/diagnostic.ts";
import { isNested } from "../../types/nested-type.ts";
import {
  isFloat,
  isJson,
  isNumeric,
  sameType,
  type SqlType,
  typeName,
  VARCHAR,
  type EnumType,
} from "../../types/sql-type.ts";
import { binaryConversion } from "./binary.ts";
import { decimalToDouble } from "../numeric/decimal-to-double.ts";
import type { BoundScalar } from "../definition.ts";
import { jsonConversion } from "../json/casts.ts";
import type { Kernel } from "../kernel.ts";
import { nestedConversion } from "../nested/casts.ts";
import { nestedText } from "../nested/to-text.ts";
import {
  divideRounding,
  fitted,
  floatElement,
  isFiniteFloat,
  powerOfTen,
  roundDouble,
  scaleOf,
  wholeToExact,
} from "../numeric/numbers.ts";
import { fromText, toText } from "./text.ts";
import { convertEnum, labelOf } from "./enums.ts";
import { temporalConversion } from "./temporal.ts";
import { doubleToUnsigned, exactToUnsigned, unsignedToDouble, unsignedToExact } from "../numeric/unsigned.ts";

/** Is handed the rows that cannot be converted. */
type Reject = (rows: Value) => void;
type Conversion = (k: Kernel, value: Staged, reject: Reject) => Staged;

export function castFunction(from: SqlType, to: SqlType, tolerant = false): BoundScalar {
  const convert = conversion(from, to, tolerant) ?? (tolerant ? toNull(to) : undefined);
  const pair = `${typeName(from)} to ${typeName(to)}`;
  if (!convert) throw new QueryError({ code: "conversion", message: `There is no cast from ${pair}.` });
  const message = `Could not convert ${pair}: the value is out of range.`;
  return {
    name: tolerant ? "try_cast" : "cast",
    params: [from],
    returns: to,
    tolerant,
    // Checking a document takes longer than finding a value in it.
    isShared: from.id === "VARCHAR" && !isJson(from) && isJson(to),
    emit: (k, value) =>
      convert(k, value, (rows) => (tolerant ? k.nullWhen(rows) : k.fail(rows, "conversion", message))),
  };
}

function conversion(from: SqlType, to: SqlType, tolerant: boolean): Conversion | undefined {
  if (sameType(from, to)) return (_, value) => value;
  if (from.id === "NULL") return toNull(to);
  if (from.id === "OPAQUE" || to.id === "OPAQUE" || to.id === "NULL") return undefined;
  const json = jsonConversion(from, to, tolerant, castFunction);
  if (json) return json;
  if (to.id === "VARCHAR" && isNested(from))
    return (k, value) => nestedText(k, value as Text, (child) => castFunction(child, to));
  if (to.id === "VARCHAR") return (k, value) => toText(k, value, from);
  if (isNested(to)) return nestedConversion(from, to, (child, into) => castFunction(child, into, tolerant));
  if (from.id === "VARCHAR") return (k, value) => fromText(k, value as Text, to, tolerant);
  if (from.id === "ENUM") return fromEnum(from, to, tolerant);
  if ([from, to].every((type) => isNumeric(type) || type.id === "BOOLEAN" || type.id === "UHUGEINT")) {
    return (_, value, reject) => convertNumber(value as Exact | Value, from, to, reject);
  }
  return (temporalConversion(from, to) as Conversion | undefined) ?? binaryConversion(from, to);
}

function fromEnum(from: EnumType, to: SqlType, tolerant: boolean): Conversion | undefined {
  if (to.id === "ENUM") return (k, position, reject) => convertEnum(k, position as Exact, [from, to], reject);
  const read = conversion(VARCHAR, to, tolerant);
  return read && ((k, position, reject) => read(k, labelOf(k, position as Exact, from), reject));
}

function toNull(type: SqlType): Conversion {
  return (k) => {
    k.nullWhen(k.b.bool(true));
    return blankOf(k.b, type);
  };
}

function convertNumber(value: Exact | Value, from: SqlType, to: SqlType, reject: Reject): Staged {
  if (isFloat(from)) return convertFloat(value as Value, to, reject);
  if (!(value instanceof Exact)) {
    // TRUE stays true in a DECIMAL that has no room for a one.
    const isFraction = to.id === "DECIMAL" && to.precision === to.scale;
    return isFraction ? Exact.of(value) : convertExact(Exact.of(value), 0, to, reject);
  }
  if (from.id !== "UHUGEINT") return convertExact(value, scaleOf(from), to, reject);
  if (isFloat(to) || to.id === "BOOLEAN") return convertFloat(unsignedToDouble(value), to, reject);
  return convertExact(unsignedToExact(value, reject), 0, to, reject);
}

function convertExact(value: Exact, scale: number, to: SqlType, reject: Reject): Staged {
  if (to.id === "BOOLEAN") return value.ne(0);
  if (to.id === "UHUGEINT") return exactToUnsigned(divideRounding(value, powerOfTen(scale)), reject);
  if (isFloat(to)) return scale ? decimalToDouble(value, scale).to(floatElement(to)) : value.toFloat(floatElement(to));
  const shift = scaleOf(to) - scale;
  return fitted(to, reject, (onOverflow) =>
    shift >= 0 ? value.mul(powerOfTen(shift), onOverflow) : divideRounding(value, powerOfTen(-shift)),
  );
}

function convertFloat(value: Value, to: SqlType, reject: Reject): Staged {
  if (to.id === "BOOLEAN") return value.ne(0);
  const double = value.to("f64");
  if (to.id === "DECIMAL") return wholeToExact(roundDouble(double.mul(Number(powerOfTen(to.scale)))), to, reject);
  if (to.id === "UHUGEINT") return doubleToUnsigned(double.unary("nearest"), reject);
  if (!isFloat(to)) return wholeToExact(double.unary("nearest"), to, reject);
  if (to.id === "DOUBLE") return double;
  const single = value.to("f32");
  reject(isFiniteFloat(value).and(isFiniteFloat(single).not()));
  return single;
}
