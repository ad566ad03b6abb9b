// Writes src/functions/transcendental/coefficients.ts. Each polynomial interpolates its function at Chebyshev nodes,
// which comes within a bit of the best fit. The arithmetic is fixed-point, on bigints.
import { writeFileSync } from "node:fs";
import { format, resolveConfig } from "prettier";

const BITS = 400n;
const ONE = 1n << BITS;
const fixed = (x) => BigInt(Math.round(x * 2 ** 60)) << (BITS - 60n);
const times = (x, y) => (x * y) >> BITS;
const factorial = (n) => (n ? n * factorial(n - 1n) : 1n);

/** The coefficients, lowest first, for the power series whose nth coefficient is `term(n)`. */
function fit(term, [from, to], degree) {
  const series = Array.from({ length: 60 }, (_, n) => term(BigInt(n)));
  const nodes = Array.from({ length: degree + 1 }, (_, i) =>
    fixed((from + to) / 2 + ((to - from) / 2) * Math.cos((Math.PI * (i + 0.5)) / (degree + 1))),
  );
  // Newton's divided differences, then his form multiplied out.
  const c = nodes.map((x) => series.reduceRight((sum, coefficient) => times(sum, x) + coefficient));
  for (let order = 1; order <= degree; order++)
    for (let i = degree; i >= order; i--) c[i] = ((c[i] - c[i - 1]) << BITS) / (nodes[i] - nodes[i - order]);
  for (let node = degree - 1; node >= 0; node--)
    for (let i = node; i < degree; i++) c[i] -= times(nodes[node], c[i + 1]);
  return c.map((coefficient) => Number(coefficient) / Number(ONE));
}

const REMAINDERS = [-0.3467, 0.3467];
const RATIOS = [0, 0.02944];
const ANGLES = [0, 0.617];
const FITS = [
  ["EXP", "(eʳ - 1 - r) / r² in r", (n) => ONE / factorial(n + 2n), REMAINDERS, { f32: 4, f64: 10 }],
  ["LOG", "(2 atanh s - 2s) / s³ in s²", (n) => (2n * ONE) / (2n * n + 3n), RATIOS, { f32: 3, f64: 6 }],
  ["LONG_LOG", "(2 atanh s - 2s - 2s³/3) / s⁵ in s²", (n) => (2n * ONE) / (2n * n + 5n), RATIOS, { f64: 7 }],
  ["SIN", "(sin r - r) / r³ in r²", (n) => (-ONE * (-1n) ** n) / factorial(2n * n + 3n), ANGLES, { f32: 3, f64: 6 }],
  [
    "COS",
    "(cos r - 1 + r²/2) / r⁴ in r²",
    (n) => (ONE * (-1n) ** n) / factorial(2n * n + 4n),
    ANGLES,
    { f32: 2, f64: 5 },
  ],
  ["ATAN", "(atan r - r) / r³ in r²", (n) => (-ONE * (-1n) ** n) / (2n * n + 3n), [0, 0.1915], { f64: 11 }],
  [
    "ASIN",
    "(asin s - s) / s³ in s²",
    (n) => (ONE * factorial(2n * n + 2n)) / (4n ** (n + 1n) * factorial(n + 1n) ** 2n * (2n * n + 3n)),
    [0, 0.25],
    { f64: 12 },
  ],
];

const declarations = FITS.map(([name, fitted, term, interval, degrees]) => {
  const fits = Object.entries(degrees);
  const summary = fits.map(([element, degree]) => `${degree} for ${element}`).join(" and ");
  const lists = fits.map(([element, degree]) => `${element}: [${fit(term, interval, degree)}]`);
  return `/** ${fitted}, on [${interval.join(", ")}], of degree ${summary}. */\nexport const ${name} = {${lists}} as const;`;
});
const path = "src/functions/transcendental/coefficients.ts";
const text = ["// Written by scripts/fit-polynomials.js. The lowest power comes first.", ...declarations].join("\n\n");
writeFileSync(path, await format(text, { ...(await resolveConfig(path)), filepath: path }));
