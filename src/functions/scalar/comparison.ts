import type { Comparison, Value } from "../../jit/value.ts";
import { compareStaged, notDistinct } from "../../storage/staged/compare.ts";
import { type Datum, present, selectDatum } from "../../storage/staged/datum.ts";
import { BOOLEAN, type SqlType } from "../../types/sql-type.ts";
import { castFunction } from "../casts/cast.ts";
import { commonType, comparisonType } from "../coercion.ts";
import type { Argument, ScalarDefinition, ScalarOverload, StrictOverload } from "../definition.ts";
import { nullAware, strict } from "../overload.ts";
import { emitIn } from "./in-list.ts";

function comparing(
  args: readonly Argument[],
  isEquality: boolean,
  overload: (type: SqlType) => ScalarOverload,
): ScalarOverload[] {
  const type = comparisonType(args, isEquality);
  return type ? [{ ...overload(type), castsAny: true }] : [];
}

function comparison(name: string, test: Comparison, meaning: string, result: boolean): ScalarDefinition {
  return {
    name,
    doc: `Whether the left side is ${meaning} the right.`,
    example: { sql: `1 ${name} 2`, result: String(result) },
    overloads: (args) =>
      comparing(args, test === "eq" || test === "ne", (type) =>
        strict([type, type], BOOLEAN, (_, x, y) => compareStaged(test, x, y)),
      ),
  };
}

function distinctness(isDistinct: boolean): ScalarDefinition["overloads"] {
  return (args) =>
    comparing(args, true, (type) =>
      nullAware([type, type], BOOLEAN, (k, x, y) =>
        present(k.b, isDistinct ? notDistinct(x, y).not() : notDistinct(x, y)),
      ),
    );
}

function nullTest(test: (valid: Value) => Value): ScalarDefinition["overloads"] {
  return (args) =>
    args.slice(0, 1).map(({ type }) => nullAware([type], BOOLEAN, (k, { valid }) => present(k.b, test(valid))));
}

function extreme(beats: Comparison): ScalarDefinition["overloads"] {
  const better = (best: Datum, next: Datum): Datum => {
    const wins = next.valid.and(best.valid.not().or(compareStaged(beats, next.value, best.value)));
    return { value: selectDatum(wins, next, best).value, valid: best.valid.or(next.valid) };
  };
  return (args) => {
    const type = commonType(args);
    if (!type || args.length === 0) return [];
    const params = args.map(() => type);
    return [{ ...nullAware(params, type, (_, ...values) => values.reduce(better)), castsAny: true }];
  };
}

/** The result keeps the type of the first argument, which is therefore cast here for the comparison alone. */
function nullIf(own: SqlType, compared: SqlType): ScalarOverload {
  const cast = castFunction(own, compared) as StrictOverload;
  return nullAware([own, compared], own, (k, x, y) => {
    if (own.id === "NULL") return x;
    k.nullWhen(x.valid.not());
    const isEqual = y.valid.and(compareStaged("eq", cast.emit(k, x.value), y.value));
    return { value: x.value, valid: isEqual.not() };
  });
}

export const COMPARISONS: readonly ScalarDefinition[] = [
  { ...comparison("=", "eq", "equal to", false), aliases: ["=="] },
  { ...comparison("!=", "ne", "not equal to", true), aliases: ["<>"] },
  comparison("<", "lt", "less than", true),
  comparison("<=", "le", "at most", true),
  comparison(">", "gt", "greater than", false),
  comparison(">=", "ge", "at least", false),
  {
    name: "is_distinct_from",
    doc: "Whether two values differ, taking NULL as a value like any other.",
    example: { sql: "1 IS DISTINCT FROM NULL", result: "true" },
    overloads: distinctness(true),
  },
  {
    name: "is_not_distinct_from",
    doc: "Whether two values are equal or both NULL.",
    example: { sql: "NULL IS NOT DISTINCT FROM NULL", result: "true" },
    overloads: distinctness(false),
  },
  {
    name: "is_null",
    doc: "Whether a value is NULL.",
    example: { sql: "NULL IS NULL", result: "true" },
    overloads: nullTest((valid) => valid.not()),
  },
  {
    name: "is_not_null",
    doc: "Whether a value is not NULL.",
    example: { sql: "0 IS NOT NULL", result: "true" },
    overloads: nullTest((valid) => valid),
  },
  {
    name: "not",
    doc: "Negates a condition.",
    example: { sql: "NOT true", result: "false" },
    overloads: () => [strict([BOOLEAN], BOOLEAN, (_, x: Value) => x.not())],
  },
  {
    name: "in",
    doc: "Whether a value equals an item of a list. If it equals none and an item is NULL, the result is NULL.",
    example: { sql: "3 IN (1, 2, NULL)", result: null },
    overloads: (args) =>
      comparing(args, true, (type) => {
        const params = args.map(() => type);
        return nullAware(params, BOOLEAN, (k, needle, ...items) => emitIn(k, needle, items));
      }),
  },
  {
    name: "nullif",
    doc: "NULL if the two values are equal, and otherwise the first.",
    example: { sql: "nullif(5, 5)", result: null },
    overloads: (args) => (args.length === 2 ? comparing(args, true, (type) => nullIf(args[0]!.type, type)) : []),
  },
  {
    name: "greatest",
    doc: "The largest argument that is not NULL.",
    example: { sql: "greatest(1, NULL, 3)", result: "3" },
    overloads: extreme("gt"),
  },
  {
    name: "least",
    doc: "The smallest argument that is not NULL.",
    example: { sql: "least('pear', 'apple')", result: "apple" },
    overloads: extreme("lt"),
  },
];
