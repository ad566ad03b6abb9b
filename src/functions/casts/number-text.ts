import { defineRoutine } from "../../jit/routine.ts";
import type { Value } from "../../jit/value.ts";
import type { Kernel } from "../kernel.ts";
import { Wide } from "../../jit/wide.ts";

export const [ZERO, MINUS, POINT] = ["0", "-", "."].map((character) => character.charCodeAt(0)) as [
  number,
  number,
  number,
];

export const EACH_BYTE = 0x0101_0101_0101_0101n;

/** Holds a sign, a point and the digits of any DECIMAL. */
const NUMBER_BYTES = 41;

/** The digits of a `u64` below 10⁸, a byte each from the first, and how many follow its leading zeros: one at least. */
export function eightDigits(value: Value): { characters: Value; count: Value } {
  // Each step divides all of the word's parts at once, by a reciprocal: into fours, then pairs, then digits.
  let parts = value;
  for (const [bits, reciprocal, shift, mask] of [
    [32, 109_951_163, 40, 0x3fffn],
    [16, 10_486, 20, 0x7f_0000_007fn],
    [8, 103, 10, 0x000f_000f_000f_000fn],
  ] as const) {
    const first = parts.mul(reciprocal).shr(shift).and(mask);
    parts = parts
      .sub(first.mul(10 ** (bits / 8)))
      .shl(bits)
      .or(first);
  }
  const zeros = parts
    .or(1n << 56n)
    .unary("ctz")
    .to("i32")
    .shr(3);
  return { characters: parts.or(BigInt(ZERO) * EACH_BYTE), count: zeros.neg().add(8) };
}

/** Writes backward from `end`, by eight digits, and so over up to eight bytes before the text. Returns where that starts. */
const writeInteger = defineRoutine(
  "write_integer",
  ["ptr", "u64", "bool"],
  ["ptr"],
  (b, end, magnitude, isNegative) => {
    const [at, rest] = [b.variable(end), b.variable(magnitude)];
    b.loop(() => {
      const higher = rest.get().div(1e8);
      const { characters, count } = eightDigits(rest.get().sub(higher.mul(1e8)));
      at.get().add(-8).store(characters);
      b.if(higher.eq(0), () => {
        const start = at.get().add(count.neg());
        start.add(-1).store(b.constant("u8", MINUS));
        b.return(start.add(isNegative.to("i32").neg()));
      });
      at.set(at.get().add(-8));
      rest.set(higher);
    });
    return [end];
  },
);

/** An integer of up to 64 bits in decimal, with a point before its last `scale` digits. */
export function decimalText(
  k: Pick<Kernel, "b" | "allocate">,
  value: Value,
  scale: Value | number = 0,
  minDigits: Value | number = 1,
): { data: Value; length: Value } {
  const end = k.allocate(NUMBER_BYTES).add(NUMBER_BYTES);
  const [isNegative, bits] = [value.lt(0), value.to("u64")];
  const magnitude = k.b.select(isNegative, bits.neg(), bits);
  const [data] =
    scale === 0 && minDigits === 1
      ? writeInteger(k.b, end, magnitude, isNegative)
      : writeNumber(k.b, end, magnitude, isNegative, scale, minDigits);
  return { data, length: end.sub(data) };
}

/** The same for 128 bits: a magnitude without a sign, and whether it is negative. */
export function wideText(
  k: Kernel,
  { low, high }: Wide,
  isNegative: Value,
  scale = 0,
  minDigits = 1,
): { data: Value; length: Value } {
  const end = k.allocate(NUMBER_BYTES).add(NUMBER_BYTES);
  const [data] = writeWide(k.b, end, low, high, isNegative, scale, minDigits);
  return { data, length: end.sub(data) };
}

const GROUP_DIGITS = 9;

/** Writes groups of digits until the rest fits 64 bits. A point among them goes with its group. */
const writeWide = defineRoutine(
  "write_wide",
  ["ptr", "u64", "i64", "bool", "i32", "i32"],
  ["ptr"],
  (b, end, low, high, isNegative, scale, minDigits) => {
    const [at, restLow, restHigh, written] = [b.variable(end), b.variable(low), b.variable(high), b.variable(b.i32(0))];
    b.while(
      () => restHigh.get().ne(0),
      () => {
        const group = Wide.constant(b, 10n ** BigInt(GROUP_DIGITS));
        const { quotient, remainder } = new Wide(restLow.get(), restHigh.get()).divideUnsigned(group);
        at.set(writeNumber(b, at.get(), remainder.low, b.bool(false), scale.sub(written.get()), GROUP_DIGITS)[0]);
        restLow.set(quotient.low);
        restHigh.set(quotient.high);
        written.set(written.get().add(GROUP_DIGITS));
      },
    );
    return writeNumber(b, at.get(), restLow.get(), isNegative, scale.sub(written.get()), minDigits.sub(written.get()));
  },
);

/** Writes backward from `end`, and returns where the text starts. */
export const writeNumber = defineRoutine(
  "write_number",
  ["ptr", "u64", "bool", "i32", "i32"],
  ["ptr"],
  (b, end, magnitude, isNegative, scale, minDigits) => {
    const [at, rest, written] = [b.variable(end), b.variable(magnitude), b.variable(b.i32(0))];
    const put = (byte: Value): void => {
      at.set(at.get().add(-1));
      at.get().store(byte.to("u8"));
    };
    b.loop(({ exit }) => {
      const higher = rest.get().div(10);
      put(rest.get().sub(higher.mul(10)).add(ZERO));
      rest.set(higher);
      written.set(written.get().add(1));
      b.if(written.get().eq(scale), () => put(b.i32(POINT)));
      exit(higher.eq(0).and(written.get().ge(minDigits)));
    });
    b.if(isNegative, () => put(b.i32(MINUS)));
    return [at.get()];
  },
);

/** The fewest digits that read back the same, in fixed or exponent form, whichever is shorter: `0.001`, `1e-04`. */
export function compactFloat(value: number, isSingle: boolean): string {
  if (Number.isNaN(value)) return "nan";
  if (value < 0 || Object.is(value, -0)) return `-${compactFloat(-value, isSingle)}`;
  if (value === Infinity) return "inf";
  const [mantissa, power] = (isSingle ? fewestDigits(value) : value).toExponential().split("e") as [string, string];
  const [digits, whole] = [mantissa.replace(".", ""), Number(power) + 1];
  const scientific = `${mantissa}e${power[0]}${power.slice(1).padStart(2, "0")}`;
  let fixed = `${digits.slice(0, whole)}.${digits.slice(whole)}`;
  if (whole <= 0) fixed = `0.${"0".repeat(-whole)}${digits}`;
  else if (whole >= digits.length) fixed = String(BigInt(value));
  return fixed.length <= scientific.length ? fixed : scientific;
}

function fewestDigits(single: number): number {
  for (let digits = 1; ; digits++) {
    // A power of two has more room above than below, so the nearest number may miss where the next one fits.
    const candidates = [single, single * (1 + 2 ** -25)].map((near) => Number(near.toPrecision(digits)));
    const found = candidates.find((candidate) => Math.fround(candidate) === single);
    if (found !== undefined) return found;
  }
}
