import { Exact } from "../../jit/exact.ts";
import type { Value } from "../../jit/value.ts";
import { type Datum, present, selectDatum, type Staged } from "../../storage/staged/datum.ts";
import { finiteRange, HUGEINT, isNumeric, type SqlType } from "../../types/sql-type.ts";
import type { Kernel } from "../kernel.ts";
import { fitted, floatElement, isFiniteFloat, wholeToExact } from "../numeric/numbers.ts";
import type { WindowDefinition, WindowOverload, WindowRows } from "./windows.ts";

/** Whether values of a type lie along a line, so that `fill` can take them as values or as keys. */
export function isLinear(type: SqlType): boolean {
  return isNumeric(type) || /^(UHUGEINT|DATE|TIME(_NS)?$|TIMESTAMP)/.test(type.id);
}

function isUsable({ value, valid }: Datum, type: SqlType): Value {
  return valid.and(value instanceof Exact ? value.within(finiteRange(type)) : isFiniteFloat(value as Value));
}

function asDouble(x: Staged): Value {
  return x instanceof Exact ? x.toFloat("f64") : (x as Value).to("f64");
}

/** As a double. Integers are subtracted first, so that large ones that lie close together stay apart. */
function difference(x: Staged, y: Staged): Value {
  // Halves have the same ratios, and their differences cannot overflow.
  if (!(x instanceof Exact)) return asDouble(x).mul(0.5).sub(asDouble(y).mul(0.5));
  let isHuge = x.b.bool(false);
  const exact = x.sub(y as Exact, (overflowed) => (isHuge = overflowed));
  return x.b.select(isHuge, asDouble(x).sub(asDouble(y)), exact.toFloat("f64"));
}

/** The value that lies `part / whole` of the way from `from` to `to`. NULL if the type does not reach that far. */
function along(k: Kernel, type: SqlType, from: Staged, to: Staged, part: Value, whole: Value): Datum {
  const { b } = k;
  const share = part.div(whole);
  const mixed = asDouble(from).mul(share.neg().add(1)).add(asDouble(to).mul(share));
  if (!(from instanceof Exact && to instanceof Exact)) return present(b, mixed.to(floatElement(type)));

  // Where a double holds the distance exactly, only that is computed as one, so large values keep their last digits.
  const distance = difference(to, from);
  // A UHUGEINT is kept less 2^127, so even a small one is large here.
  const isNear = distance.abs().lt(type.id === "UHUGEINT" ? 2 ** 126 : 2 ** 53);
  const offset = b.select(isNear, distance.mul(part).div(whole), mixed);
  // As in DuckDB, a value between two others is rounded toward zero, and one beyond them to the nearest.
  const isNegative = type.id === "UHUGEINT" ? b.bool(false) : mixed.lt(0);
  const isBetween = share.ge(0).and(share.le(1));
  const towardZero = b.select(isNegative, offset.unary("ceil"), offset.unary("floor"));
  let valid = b.bool(true);
  const reject = (isOutside: Value): void => void (valid = valid.and(isOutside.not()));
  const steps = wholeToExact(b.select(isBetween, towardZero, offset.unary("nearest")), HUGEINT, reject);
  const value = fitted(type, reject, (onOverflow) => {
    const found = Exact.select(isNear, from, 0).add(steps, onOverflow);
    return Exact.select(isBetween, found.max(from.min(to)).min(from.max(to)), found);
  });
  return { value, valid };
}

function filling(type: SqlType, keyType: SqlType): Pick<WindowOverload, "emit" | "takes"> {
  const emit = (k: Kernel, rows: WindowRows, own: Datum, key: Datum): Datum => {
    const first = rows.before().sub(1).min(rows.size.sub(2)).max(0);
    const second = first.add(1).min(rows.size.sub(1));
    const [from, to] = [rows.valueAt(first), rows.valueAt(second)];
    const start = rows.valueAt(first, 1).value;
    const [part, whole] = [difference(key.value, start), difference(rows.valueAt(second, 1).value, start)];
    const isFlat = whole.eq(0);
    const found = along(k, type, from.value, to.value, k.b.select(isFlat, 0, part), k.b.select(isFlat, 1, whole));
    const valid = found.valid.and(from.valid).and(isUsable(key, keyType));
    return selectDatum(own.valid, own, { value: found.value, valid });
  };
  return { emit, takes: (value, key) => isUsable(value!, type).and(isUsable(key!, keyType)) };
}

export const FILL: WindowDefinition = {
  name: "fill",
  doc: "The value, or in place of NULL one on the line through the nearest two values, along the ORDER BY key.",
  example: { sql: "fill(nullif(10 * x, 20)) OVER (ORDER BY x)", result: "20" },
  overloads: ([value, key = value]) =>
    value && isLinear(value.type)
      ? [{ params: [value.type], returns: value.type, readsKey: true, ...filling(value.type, key!.type) }]
      : [],
};
