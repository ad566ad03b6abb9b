// A reference for the transcendental functions, on bigints. A real number is `[n, e]`, which stands for n * 2 ** e.

const BITS = 192n;
const ONE = 1n << BITS;
/** Enough to reduce the largest double, and to hold the smallest. */
const ANGLE_BITS = 1400n;

const abs = (n) => (n < 0n ? -n : n);
const bitLength = (n) => abs(n).toString(2).length;
const fixed = ([n, e], bits = BITS) => n << (BigInt(e) + bits);
const real = (n) => [n, -Number(BITS)];

function fromFloat(x) {
  const [bits] = new BigUint64Array(Float64Array.of(Math.abs(x)).buffer);
  const field = Number(bits >> 52n);
  const n = BigInt.asUintN(52, bits) + (field ? 1n << 52n : 0n);
  return [x < 0 ? -n : n, Math.max(field, 1) - 1075];
}

/** The sum of `first * ratio ** i / (2i + 1)`: an inverse tangent, hyperbolic if `ratio` is positive. */
function inverseTangent(first, ratio, bits = BITS) {
  let sum = 0n;
  for (let power = first, i = 1n; abs(power) > 1n; power = (power * ratio) >> bits, i += 2n) sum += power / i;
  return sum;
}

/** The sum of `ratio ** i / (start + step * i)!`, for a start of 0 or 1 and a step of 1 or 2. */
function taylor(ratio, start, step) {
  let sum = 0n;
  for (let term = ONE, n = start + step; term; n += step) {
    sum += term;
    term = ((term * ratio) >> BITS) / (step === 1n ? n : n * (n - 1n));
  }
  return sum;
}

const arccot = (n) => inverseTangent((1n << ANGLE_BITS) / n, -(1n << ANGLE_BITS) / (n * n), ANGLE_BITS);
const RIGHT_ANGLE = 8n * arccot(5n) - 2n * arccot(239n);
const LN_2 = 2n * inverseTangent(ONE / 3n, ONE / 9n);

function ln(x) {
  const [n, e] = fromFloat(x);
  const shift = bitLength(n) - 1;
  const m = fixed([n, -shift]);
  const s = ((m - ONE) << BITS) / (m + ONE);
  return BigInt(e + shift) * LN_2 + 2n * inverseTangent(s, (s * s) >> BITS);
}

const exp = (x) => [taylor(x % LN_2, 0n, 1n), Number(x / LN_2 - BITS)];

/** The sine of `x` plus some right angles. */
function sine(x, rightAngles) {
  const angle = fixed(fromFloat(x), ANGLE_BITS);
  const count = (angle + (x < 0 ? -RIGHT_ANGLE : RIGHT_ANGLE) / 2n) / RIGHT_ANGLE;
  const r = angle - count * RIGHT_ANGLE;
  const ratio = -((r * r) >> (2n * ANGLE_BITS - BITS));
  const quadrant = (count + rightAngles) & 3n;
  const n = quadrant & 1n ? taylor(ratio, 0n, 2n) << ANGLE_BITS : taylor(ratio, 1n, 2n) * r;
  return [quadrant & 2n ? -n : n, -Number(ANGLE_BITS + BITS)];
}

export const exactly = {
  exp: (x) => exp(fixed(fromFloat(x))),
  log: (x) => real(ln(x)),
  log2: (x) => real((ln(x) << BITS) / LN_2),
  log10: (x) => real((ln(x) << BITS) / ln(10)),
  pow(x, y) {
    const [n, e] = exp((ln(Math.abs(x)) * fixed(fromFloat(y))) >> BITS);
    return [x < 0 && y % 2 ? -n : n, e];
  },
  sin: (x) => sine(x, 0n),
  cos: (x) => sine(x, 1n),
  tan: (x) => [(sine(x, 0n)[0] << ANGLE_BITS) / sine(x, 1n)[0], -Number(ANGLE_BITS)],
};

/** How far a float is from a real number, in units of the last place. Infinity counts as `2 ** highest`. */
export function ulpsFrom([n, e], float, { digits, lowest, highest }) {
  if (Number.isNaN(float)) return Infinity;
  const top = bitLength(n) + e;
  if (top > highest) return float === (n < 0n ? -Infinity : Infinity) ? 0 : Infinity;
  const bits = BigInt(20 - Math.max(top - digits, lowest));
  const found = Number.isFinite(float) ? fromFloat(float) : [BigInt(Math.sign(float)), highest];
  return Number(abs(fixed(found, bits) - fixed([n, e], bits))) / 2 ** 20;
}
