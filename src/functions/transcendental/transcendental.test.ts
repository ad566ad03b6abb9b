import { describe, expect, test } from "vitest";
import { exactly, ulpsFrom } from "../../../test/functions/real-numbers.ts";
import { bytesOf } from "../../jit/element.ts";
import { encodeModule } from "../../jit/encode.ts";
import { buildFunction } from "../../jit/routine.ts";
import * as staged from "./index.ts";

const SAMPLES = 500;
const FORMATS = {
  f32: { Floats: Float32Array, digits: 24, lowest: -149, highest: 128, round: Math.fround },
  f64: { Floats: Float64Array, digits: 53, lowest: -1074, highest: 1024, round: Number },
};

/** Applies `stage` to columns of numbers. */
function run(stage, element, lanes, columns) {
  const [count, width] = [columns[0].length, bytesOf(element)];
  const stride = (count + 16) * width;
  const fn = buildFunction("f", [], (b) => {
    const body = (i) => {
      const row = b.constant("ptr", 0).at(i, width);
      row.store(stage(...columns.map((_, c) => row.load(element, c * stride, lanes))));
    };
    b.for(0, count, body, lanes);
  });
  const memory = new WebAssembly.Memory({ initial: Math.ceil((2 * stride) / 65536), maximum: 65536 });
  const view = (c) => new FORMATS[element].Floats(memory.buffer, c * stride, count);
  columns.forEach((column, c) => view(c).set(column));
  new WebAssembly.Instance(new WebAssembly.Module(encodeModule([fn], false)), { env: { memory } }).exports.f();
  return [...view(0)];
}

/** The results for rows of arguments, having checked that the number of lanes changes none. */
function compute(stage, element, rows) {
  const columns = rows[0].map((_, c) => rows.map((row) => row[c]));
  const scalar = run(stage, element, 1, columns);
  for (const lanes of [2, 4, 16]) expect(run(stage, element, lanes, columns)).toEqual(scalar);
  return scalar;
}

let state = 1;
const nextRandom = () => (state = (state * 48271) % 0x7fffffff) / 0x7fffffff;
const uniform = (from, to) => from + (to - from) * (nextRandom() + nextRandom() / 2 ** 31);
const signed = (x) => (nextRandom() < 0.5 ? -x : x);
const magnitude = (from, to) => uniform(1, 2) * 2 ** Math.floor(uniform(from, to));
const range = (from, to) => Array.from({ length: to - from + 1 }, (_, i) => from + i);
/** Takes turns between the makers, so that usual and rare arguments share registers. */
const sample = (...makers) => range(1, SAMPLES).flatMap(() => makers.map((make) => [make()].flat()));

describe.each(["f32", "f64"])("%s", (element) => {
  const { digits, lowest, highest, round } = FORMATS[element];
  const [tiniest, largest] = [2 ** lowest, (2 - 2 ** (1 - digits)) * 2 ** (highest - 1)];
  const [underflow, overflow] = [lowest * Math.LN2, highest * Math.LN2];
  const anyPositive = () => magnitude(lowest, highest);
  const nearOne = () => 1 + signed(magnitude(1 - digits, -1));

  function worstError(name, samples, stage = staged[name]) {
    const rows = samples.map((row) => row.map(round));
    const errors = compute(stage, element, rows).map((y, i) =>
      ulpsFrom(exactly[name](...rows[i]), y, FORMATS[element]),
    );
    return errors.reduce((x, y) => Math.max(x, y));
  }

  function expectResults(stage, cases) {
    const results = compute(
      stage,
      element,
      cases.map((row) => row.slice(0, -1)),
    );
    expect(cases.map((row, i) => row.with(-1, results[i]))).toEqual(cases);
  }

  test("exp is within 1 ulp", () => {
    const rows = sample(
      () => uniform(-2, 2),
      () => uniform(underflow, overflow),
      () => uniform(underflow - 2, underflow + digits),
      () => overflow + signed(magnitude(-digits, 1)),
      () => signed(magnitude(-70, 0)),
    );
    expect(worstError("exp", rows)).toBeLessThan(1);
  });

  test.each(["log", "log2", "log10"])("%s is within 1 ulp", (name) => {
    const rows = sample(
      anyPositive,
      nearOne,
      () => uniform(0.5, 2),
      () => magnitude(lowest, lowest + digits),
    );
    expect(worstError(name, [...rows, [tiniest], [largest]])).toBeLessThan(1);
  });

  test.each([
    ["sin", 1],
    ["cos", 1],
    ["tan", 1.5],
  ])("%s is within %s ulp", (name, bound) => {
    const rows = sample(
      () => uniform(-7, 7),
      () => uniform(-3e8, 3e8),
      () => signed(anyPositive()),
      () => Math.round(magnitude(0, 40)) * (Math.PI / 2),
      () => Math.round(magnitude(0, 28)) * (Math.PI / 4) + signed(magnitude(-30, -3)),
    );
    // Angles that come unusually near a multiple of π/2.
    const nearest = {
      f32: [16367173 * 2 ** 72, 252.89820861816406],
      f64: [6381956970095103 * 2 ** 797, 45.553093477052, 14461176.67027838, 115689413.36222704],
    };
    expect(worstError(name, [...rows, ...nearest[element].map((x) => [x]), [largest]])).toBeLessThan(bound);
  });

  test("pow is within 1.5 ulp", () => {
    const reaching = (x, from, to) => [x, uniform(from, to) / Math.log(round(x))];
    const rows = sample(
      () => [uniform(0, 100), uniform(-10, 10)],
      () => [uniform(-10, 0), Math.round(uniform(-30, 30))],
      () => reaching(anyPositive(), underflow, overflow),
      () => reaching(nearOne(), underflow, overflow),
      () => reaching(uniform(1.35, 1.45), overflow - 9, overflow + 1),
      () => reaching(uniform(0.68, 0.75), underflow - 1, underflow + 2 * digits),
    );
    expect(
      worstError(
        "pow",
        rows.filter(([, y]) => Number.isFinite(y)),
      ),
    ).toBeLessThan(1.5);
  });

  test("exp of special values", () => {
    const infinite = [Infinity, largest, 1024].flatMap((x) => [
      [x, Infinity],
      [-x, 0],
    ]);
    expectResults(staged.exp, [[0, 1], [-0, 1], [tiniest, 1], [1, round(Math.E)], [NaN, NaN], ...infinite]);
  });

  test.each(["log", "log2", "log10"])("%s of special values", (name) => {
    const undefinedAt = [NaN, -tiniest, -1, -largest, -Infinity].map((x) => [x, NaN]);
    expectResults(staged[name], [[1, 0], [0, -Infinity], [-0, -Infinity], [Infinity, Infinity], ...undefinedAt]);
  });

  test.each(["sin", "cos", "tan"])("%s of special values", (name) => {
    const small = [0, -0, tiniest, -tiniest].map((x) => [x, name === "cos" ? 1 : x]);
    expectResults(staged[name], [...small, [NaN, NaN], [Infinity, NaN], [-Infinity, NaN]]);
  });

  const specials = [0, tiniest, 0.5, 1, 2, 2.5, 3, 2 ** digits - 1, 2 ** digits, largest, Infinity, NaN].flatMap(
    (x) => [x, -x],
  );

  /** C99's special cases, which are JavaScript's but for a base of 1 or -1. */
  const specialPowers = specials
    .flatMap((x) => specials.map((y) => [x, y, x === 1 || (x === -1 && Math.abs(y) === Infinity) ? 1 : round(x ** y)]))
    .filter(([, , result]) => [0, 1, Infinity, NaN].includes(Math.abs(result)));

  test("pow of special values", () => expectResults(staged.pow, specialPowers));

  test.each([-2, -1, 0, 0.5, 1, 2, 3])("pow with the constant exponent %d", (y) => {
    const stage = (x) => staged.pow(x, x.like(y));
    expectResults(
      stage,
      specialPowers.filter((row) => row[1] === y),
    );
    expect(
      worstError(
        "pow",
        sample(
          () => [anyPositive(), y],
          () => [uniform(0, 9), y],
        ),
        stage,
      ),
    ).toBeLessThan(1);
  });

  test.each([10, -2, 0, 1])("pow with the constant base %d", (x) => {
    const rows = specials.map((y) => [x, y]);
    expect(compute((_, y) => staged.pow(y.like(x), y), element, rows)).toEqual(compute(staged.pow, element, rows));
  });

  test("logarithms of powers of their base are exact", () => {
    expectResults(
      staged.log2,
      range(lowest, highest - 1).map((n) => [2 ** n, n]),
    );
    const normal = range(Math.ceil((lowest + digits) * Math.log10(2)), Math.floor(highest * Math.log10(2)));
    expectResults(
      staged.log10,
      normal.map((n) => [Number(`1e${n}`), n]),
    );
  });

  test("pow is exact where a float holds the result", () => {
    const ofTwo = range(lowest, highest - 1).flatMap((n) => [
      [2, n, 2 ** n],
      [0.5, -n, 2 ** n],
    ]);
    const ofIntegers = range(3, 1000).flatMap((x) =>
      range(1, Math.floor(digits / Math.log2(x))).map((n) => [-x, n, Number(BigInt(-x) ** BigInt(n))]),
    );
    const roots = range(2, 250).flatMap((x) => [
      [x * x, 0.5, x],
      [x * x, 1.5, x * x * x],
    ]);
    const ofTen = range(0, Math.floor(digits / Math.log2(5))).map((n) => [10, n, Number(`1e${n}`)]);
    expectResults(staged.pow, [...ofTwo, ...ofIntegers, ...roots, ...ofTen]);
  });
});

// JavaScript's are within an ulp or two themselves, and have C's special cases.
describe("of doubles alone", () => {
  const specials = [0, 5e-324, 1e-160, 0.5, 1, 2, 22, 2 ** 28, 710.4, 710.5, Number.MAX_VALUE, Infinity, NaN].flatMap(
    (x) => [x, -x],
  );
  const any = () => signed(magnitude(-1074, 1024));
  const nearOne = () => signed(1 + signed(magnitude(-53, -1)));

  function expectNear(name, rows) {
    const wrong = compute(staged[name], "f64", rows).flatMap((found, i) => {
      const expected = Math[name](...rows[i]);
      const isNear = expected !== 0 && Math.abs(found / expected - 1) <= 2 * Number.EPSILON;
      return Object.is(found, expected) || isNear ? [] : [[rows[i], found, expected]];
    });
    expect(wrong).toEqual([]);
  }

  test.each(["asin", "acos", "atan", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh", "cbrt"])("%s", (name) => {
    const rows = sample(
      any,
      nearOne,
      () => uniform(-1, 1),
      () => uniform(-30, 30),
      () => signed(magnitude(-60, 10)),
    );
    expectNear(name, [...rows, ...specials.map((x) => [x])]);
  });

  test("atan2", () => {
    const rows = sample(
      () => [any(), any()],
      () => [uniform(-9, 9), uniform(-9, 9)],
    );
    expectNear("atan2", [...rows, ...specials.flatMap((y) => specials.map((x) => [y, x]))]);
  });

  test("cube roots of cubes are exact", () => {
    const roots = range(-3000, 3000).map((n) => n * 67);
    expect(
      compute(
        staged.cbrt,
        "f64",
        roots.map((n) => [n * n * n]),
      ),
    ).toEqual(roots);
  });
});
