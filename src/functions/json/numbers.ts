// JSON writes a DOUBLE in its shortest digits, as JavaScript does, but always with a point or an exponent.
import { defineRoutine } from "../../jit/routine.ts";
import type { Value } from "../../jit/value.ts";
import { Text } from "../../storage/staged/text.ts";
import { DOUBLE, VARCHAR } from "../../types/sql-type.ts";
import { FLOAT_TEXT_BYTES, floatText, powerTable } from "../casts/float-text.ts";
import { readFloat } from "../casts/number-readers.ts";
import type { Kernel } from "../kernel.ts";
import { defineTotalHost, withSlowPath } from "../overload.ts";

function formatDouble(value: number): string {
  if (!Number.isFinite(value)) return String(value);
  const text = Object.is(value, -0) ? "-0" : String(value).replace("e+", "e");
  return /[.e]/.test(text) ? text : `${text}.0`;
}

const doubleHost = defineTotalHost("json_double", formatDouble);
const numberHost = defineTotalHost("json_number", (text: string) =>
  Number.isFinite(Number(text)) ? formatDouble(Number(text)) : text,
);

/** Gives no bytes for what is not finite, or has too many digits before its point for 64 bits. */
const writeDouble = defineRoutine("json_write_double", ["ptr", "ptr", "f64"], ["ptr", "i32"], (b, powers, room, x) => {
  const isWritten = x
    .abs()
    .lt(1e16)
    .or(x.abs().ge(1e21).and(x.abs().lt(Infinity)));
  b.if(isWritten.not(), () => b.return(room, b.i32(0)));
  const { data, length } = floatText(powers, room, x, true);
  return [data, length];
});

/** Gives NaN where it is not sure. */
const readDouble = defineRoutine("json_read_double", ["ptr", "ptr", "i32"], ["f64"], (b, powers, data, length) => {
  const { value, isRead } = readFloat(powers, Text.of(data, length), DOUBLE);
  return [b.select(isRead, value, NaN)];
});

function written(k: Kernel, value: Value, host: Parameters<typeof withSlowPath>[3]): Text {
  const [data, length] = writeDouble(k.b, powerTable(k), k.scratch(FLOAT_TEXT_BYTES), value);
  return withSlowPath(k, Text.of(data, length), length.eq(0), host);
}

/** The text lasts only until this code runs again. So does that of `shortestNumber`. */
export function doubleText(k: Kernel, value: Value): Text {
  return written(k, value, [doubleHost, { params: [DOUBLE], returns: VARCHAR }, value]);
}

/** A number that is too large for a DOUBLE stays as it is. */
export function shortestNumber(k: Kernel, number: Text): Text {
  const [value] = readDouble(k.b, powerTable(k), number.data, number.length);
  return written(k, value, [numberHost, { params: [VARCHAR], returns: VARCHAR }, number]);
}
