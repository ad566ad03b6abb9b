import { expect, test } from "vitest";
import { compile } from "../../src/client/dsl.ts";
import { FUNCTIONS, OPERATORS } from "../../src/lang/dsl/builtins/index.ts";
import { overloadsOf } from "../../src/lang/dsl/definition.ts";
import { ARRAYS, isNumber } from "../../src/lang/dsl/types.ts";
import { ascending, Failure, fit, MODEL, pack, seeded } from "./model.ts";

const LENGTHS = [0, 1, 2, 7, 8, 9, 16, 21, 67];
const FLOATS = [0, -0, 1, -1, 0.5, -2.5, 3, 0.1, 1e-4, 120000, 1e5, 255.9, -129.5, 3e9, -1e19, 1e30, 1e-40, 5e-324];
const SPECIAL = [Infinity, -Infinity, NaN];
const INTEGERS = [
  0n,
  1n,
  -1n,
  2n,
  3n,
  7n,
  -5n,
  100n,
  12345n,
  ...[7n, 15n, 31n, 63n].flatMap((n) => [2n ** n, 2n ** n - 1n]),
];
const STRINGS = [
  ..."|a|ab|b|naïve|-|7|-128|-129|255x|256|-0| 1|+1|65535|2147483648|-9223372036854775808".split("|"),
  ..."18446744073709551615|18446744073709551616|000000000000000000000012|a string of over sixteen bytes".split("|"),
];

const itemType = (type = "") => type.replace("list", "");
const random = seeded(1);
const pick = (items) => items[random(items.length)];

function sample(type, length, isTame) {
  if (type.endsWith("list")) return Array.from({ length }, () => sample(itemType(type), 0, isTame));
  if (type === "string") return pick(STRINGS);
  return fit(type, pick(type[0] !== "f" ? INTEGERS : isTame ? FLOATS : [...FLOATS, ...SPECIAL]));
}

/** Mostly arguments that the function takes, and in one round of four, lengths that differ. */
function argumentsFor({ name, params }, length, round) {
  const lengthOf = (i) => (round === 3 && i > 0 ? pick(LENGTHS) : length);
  const args = params.map((type, i) => sample(type, lengthOf(i), round % 2 === 0));
  const small = (i) => args[i].map(() => random(6));
  const bits = (i) => pack(Array.from({ length: lengthOf(i) }, () => random(2)));
  if (/^Group(Keys|Sum|Min|Max|Avg)|ListGather/.test(name)) args[1] = small(1);
  if (name.startsWith("Group") && params[2]) args[2] = random(8);
  if (name === "GetAt" && round > 0) args[1] = random(length + 2);
  if (name === "FindSorted") args[0] = ascending(args[0]).filter((x) => x === x);
  if (name === "Bucketize") args[1] = ascending(args[1]).filter((x) => x === x);
  if (name === "IfByBitmap") args[0] = bits(1);
  if (name === "FilterByBitmap") args[1] = bits(1);
  if (name === "FilterByBitmap" && params[2] && round > 0) args[2] = MODEL.CountBits({}, args[1]);
  return args;
}

function programOf({ name, params, takesContext }, isOperator) {
  const names = params.map((_, i) => `p${i}`);
  if (!isOperator) return `${name}(${[...names, ...(takesContext ? ["exec_ctx"] : [])].join(", ")});`;
  if (name === "?") return "if(p0, true, false);";
  return params.length === 1 ? `${name} p0;` : `p0 ${name} p1;`;
}

/** The maths may differ from JavaScript's in its last bits, and `StringCmp` promises only a sign. */
function comparable({ name, returns }, actual, expected) {
  if (name === "StringCmp") return Math.sign(actual);
  if (typeof actual === "object") return [...actual].map((x, i) => comparable({ name, returns }, x, expected[i]));
  const tolerance = returns.startsWith("f32") ? 3e-7 : 5e-16;
  const isClose = /exp|log|pow|sin|cos|tan/i.test(name) && Math.abs(actual / expected - 1) <= tolerance;
  return isClose ? expected : actual;
}

test.each([...OPERATORS, ...FUNCTIONS])("$name $patterns", (definition) => {
  const overloads = new Map(
    overloadsOf(definition)
      .reverse()
      .map((fn) => [fn.params.join(), fn]),
  );
  expect(overloads.size).toBeGreaterThan(0);
  for (const fn of overloads.values()) {
    const { name, params, returns } = fn;
    const named = (values) => Object.fromEntries(values.map((value, i) => [`p${i}`, value]));
    const typed = (args) =>
      named(args.map((arg, i) => (Array.isArray(arg) && ARRAYS[itemType(params[i])]?.from(arg)) || arg));
    const program = compile(programOf(fn, OPERATORS.includes(definition)), { inputs: named(params) });
    expect(program.type).toBe(returns);
    const model = (args) => MODEL[name]({ from: itemType(params[0]), to: itemType(returns) }, ...args);
    const rows = LENGTHS.flatMap((length) => [0, 1, 2, 3].map((round) => argumentsFor(fn, length, round)));

    const [actual, expected] = [[], []];
    for (const args of rows) {
      let wanted;
      try {
        wanted = model(args);
      } catch (error) {
        if (!(error instanceof Failure)) throw error;
        expect(() => program.execute(typed(args))).toThrow(`At line 1, column 1: ${name} `);
        continue;
      }
      expected.push({ params, args, result: wanted });
      actual.push({ params, args, result: comparable(fn, program.execute(typed(args)), wanted) });
    }
    expect(actual).toEqual(expected);

    if (params.length === 0 || ![...params, returns].every(isNumber)) continue;
    const columns = params.map((type, i) => ARRAYS[type].from(rows.slice(1), (args) => args[i]));
    const oneByOne = rows.slice(1).map((args) => program.execute(typed(args)));
    expect([...program.executeBatch(named(columns))], `${params} on lanes`).toEqual(oneByOne);
  }
});
