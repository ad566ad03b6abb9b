import { rangeOfElement } from "../../jit/element.ts";
import { Exact } from "../../jit/exact.ts";
import { perLane } from "../../jit/lanes.ts";
import { defineRoutine } from "../../jit/routine.ts";
import type { Value } from "../../jit/value.ts";
import { QueryError } from "../../types/diagnostic.ts";
import { BIGINT, DOUBLE, HUGEINT, INTEGER, rangeOfType, type SqlType } from "../../types/sql-type.ts";
import type { ScalarDefinition } from "../definition.ts";
import { defineHost, type Kernel } from "../kernel.ts";
import { checked, clampedIndex, integerTable } from "../numeric/numbers.ts";
import { hosted, strict, withSlowPath } from "../overload.ts";
import { gamma, GAMMA_AT_INTEGERS, logGamma } from "../transcendental/gamma.ts";

/** All that a HUGEINT holds. */
const FACTORIALS = Array.from({ length: 33 }).reduce<bigint[]>((all, _, n) => [...all, all[n]! * BigInt(n + 1)], [1n]);

function asHugeint(name: string, value: bigint): bigint {
  if (value <= rangeOfType(HUGEINT).max) return value;
  throw new QueryError({ code: "overflow", message: `Overflow in ${name}: the result does not fit HUGEINT.` });
}

/** One division brings the numbers to the same size, and then Stein's method needs only shifts. */
const gcd64 = defineRoutine("gcd", ["u64", "u64"], ["u64"], (b, x, y) => {
  b.if(x.min(y).eq(0), () => b.return(x.or(y)));
  const [small, large] = [b.variable(x.min(y)), b.variable(x.max(y).rem(x.min(y)))];
  const twos = small.get().or(large.get()).unary("ctz");
  small.set(small.get().shr(small.get().unary("ctz")));
  b.while(
    () => large.get().ne(0),
    () => {
      const odd = large.get().shr(large.get().unary("ctz"));
      large.set(odd.max(small.get()).sub(odd.min(small.get())));
      small.set(odd.min(small.get()));
    },
  );
  return [small.get().shl(twos)];
});

const wideGcd = defineHost({
  name: "gcd",
  prepare: () => (x: bigint, y: bigint) => {
    while (y !== 0n) [x, y] = [y, x % y];
    return asHugeint("gcd", x < 0n ? -x : x);
  },
});

function gcd(k: Kernel, x: Exact, y: Exact): Exact {
  const narrow = rangeOfElement("i64");
  const sizes = [x, y].map((each) => each.to("i64").abs().to("u64"));
  const fast = perLane(sizes, (p, q) => gcd64(k.b, p, q)[0]);
  const max = [x, y].flatMap(({ range }) => [range.max, -range.min]).reduce((p, q) => (p > q ? p : q));
  const signature = { params: [HUGEINT, HUGEINT], returns: HUGEINT };
  const isWide = x.within(narrow).and(y.within(narrow)).not();
  return withSlowPath(k, Exact.of(fast).assume({ min: 0n, max }), isWide, [wideGcd, signature, x, y]);
}

function onLargeIntegers(emit: (k: Kernel, x: Exact, y: Exact, type: SqlType) => Exact): ScalarDefinition["overloads"] {
  return () =>
    [BIGINT, HUGEINT].map((type) => strict([type, type], type, (k, x: Exact, y: Exact) => emit(k, x, y, type)));
}

function factorial(k: Kernel, n: Exact): Exact {
  k.fail(n.lt(0), "overflow", "A negative number has no factorial.");
  k.fail(n.ge(FACTORIALS.length), "overflow", "Overflow in factorial: the result does not fit HUGEINT.");
  return integerTable(k, FACTORIALS)(clampedIndex(n, FACTORIALS.length));
}

const binom = defineHost({
  name: "binom",
  prepare: () => (all: bigint, chosen: bigint) => {
    if (all < 0n || chosen < 0n) throw new QueryError({ code: "overflow", message: "binom takes no negative number." });
    let ways = chosen > all ? 0n : 1n;
    for (let i = 0n; i < chosen && i < all - chosen; i++) ways = asHugeint("binom", (ways * (all - i)) / (i + 1n));
    return ways;
  },
});

export const NUMBER_THEORY: readonly ScalarDefinition[] = [
  {
    name: "gcd",
    aliases: ["greatest_common_divisor"],
    doc: "The greatest common divisor.",
    example: { sql: "gcd(42, 57)", result: "3" },
    overloads: onLargeIntegers((k, x, y, type) => checked(k, "gcd", type, () => gcd(k, x, y))),
  },
  {
    name: "lcm",
    aliases: ["least_common_multiple"],
    doc: "The least common multiple.",
    example: { sql: "lcm(4, 6)", result: "12" },
    overloads: onLargeIntegers((k, x, y, type) =>
      checked(k, "lcm", type, (onOverflow) =>
        x
          .div(gcd(k, x, y).max(1))
          .mul(y, onOverflow)
          .abs(onOverflow),
      ),
    ),
  },
  {
    name: "factorial",
    doc: "The product of the integers from 1 to n, also written `n!`.",
    example: { sql: "factorial(5)", result: "120" },
    overloads: () => [strict([INTEGER], HUGEINT, factorial)],
  },
  {
    name: "binom",
    doc: "The number of ways to choose k things among n.",
    example: { sql: "binom(5, 2)", result: "10" },
    overloads: () => [hosted(binom, [INTEGER, INTEGER], HUGEINT)],
  },
  {
    name: "gamma",
    doc: "The gamma function, which for an integer is the factorial of the one before.",
    example: { sql: "gamma(5)", result: "24.0" },
    overloads: () => [strict([DOUBLE], DOUBLE, (k, x: Value) => gamma(x, k.data(GAMMA_AT_INTEGERS)))],
  },
  {
    name: "lgamma",
    doc: "The natural logarithm of the gamma function's absolute value.",
    example: { sql: "round(lgamma(5), 4)", result: "3.1781" },
    overloads: () => [strict([DOUBLE], DOUBLE, (_, x: Value) => logGamma(x))],
  },
];
