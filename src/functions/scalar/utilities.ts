import { perLane } from "../../jit/lanes.ts";
import type { Value } from "../../jit/value.ts";
import { type Datum, nullOf, present } from "../../storage/staged/datum.ts";
import { SEED_ADDRESS } from "../../storage/memory/memory.ts";
import { Text } from "../../storage/staged/text.ts";
import { mapType } from "../../types/nested-type.ts";
import { BOOLEAN, DOUBLE, NULL, sameType, type SqlType, typeName, VARCHAR } from "../../types/sql-type.ts";
import { castCost } from "../coercion.ts";
import type { Argument, ScalarDefinition, ScalarOverload } from "../definition.ts";
import { defineHost, type Kernel } from "../kernel.ts";
import { nullAware, strict } from "../overload.ts";
import { invalidInput } from "../../types/diagnostic.ts";
import { concatenate } from "./text-builders.ts";

/** A scalar `u64`, by SplitMix64: a counter with an odd step, whose bits are then mixed. */
export function randomBits(k: Kernel, state = k.seed()): Value {
  const counter = state.load("u64").add(0x9e37_79b9_7f4a_7c15n);
  state.store(counter);
  const once = counter.xor(counter.shr(30)).mul(0xbf58_476d_1ce4_e5b9n);
  const twice = once.xor(once.shr(27)).mul(0x94d0_49bb_1331_11ebn);
  return twice.xor(twice.shr(31));
}

function random(k: Kernel): Value {
  const state = k.seed();
  return perLane([k.matters], () =>
    randomBits(k, state)
      .shr(11)
      .to("i64")
      .to("f64")
      .mul(2 ** -53),
  );
}

function setSeed(k: Kernel, { value, valid }: Datum<Value>): Datum {
  const { b } = k;
  k.fail(valid.and(value.abs().le(1).not()), "invalid-input", "A seed must be from -1 to 1.");
  b.if(k.matters.and(valid), () => b.constant("ptr", SEED_ADDRESS).store(value.reinterpret("u64").or(1)));
  return nullOf(b, NULL);
}

const raiseError = defineHost({
  name: "error",
  prepare: () => (message: string) => {
    throw invalidInput(message);
  },
});

function error(k: Kernel, message: Text, only: Value): Datum {
  k.callHost(raiseError, { params: [VARCHAR], returns: NULL }, [message], only);
  return nullOf(k.b, NULL);
}

function assertTrue(k: Kernel, condition: Datum<Value>, ...[detail]: Datum<Text>[]): Datum {
  const plain = k.text("Assertion failed");
  const message = detail
    ? Text.select(detail.valid, concatenate(k, [present(k.b, k.text("Assertion: ")), detail]), plain)
    : plain;
  return error(k, message, condition.valid.and(condition.value).not());
}

function namingType(spell: (name: string) => string): ScalarDefinition["overloads"] {
  return (args) =>
    args.slice(0, 1).map(({ type }) => nullAware([type], VARCHAR, (k) => present(k.b, k.text(spell(typeName(type))))));
}

/** Casts the first argument. The others only lend their types. */
function castingTo(type: SqlType, [, ...models]: readonly Argument[]): ScalarOverload[] {
  return [{ ...nullAware([type, ...models.map((model) => model.type)], type, (_, value) => value), castsAny: true }];
}

function replaceType(type: SqlType, from: SqlType, to: SqlType): SqlType {
  const replace = (child: SqlType): SqlType => replaceType(child, from, to);
  if (sameType(type, from)) return to;
  if (type.id === "MAP") return mapType(replace(type.key), replace(type.value));
  if (type.id === "STRUCT")
    return { ...type, fields: type.fields.map((field) => ({ ...field, type: replace(field.type) })) };
  return "element" in type ? { ...type, element: replace(type.element) } : type;
}

export const UTILITIES: readonly ScalarDefinition[] = [
  {
    name: "typeof",
    doc: "The name of a value's type.",
    example: { sql: "typeof(1.50)", result: "DECIMAL(3,2)" },
    overloads: namingType(String),
  },
  {
    name: "random",
    doc: "A random DOUBLE from 0 up to but not including 1.",
    example: { sql: "floor(random())", result: "0.0" },
    overloads: () => [{ ...strict([], DOUBLE, random), volatile: true }],
  },
  {
    name: "setseed",
    doc: "Makes the random values of later statements repeatable on one thread, from a seed between -1 and 1. They are not DuckDB's values.",
    example: { sql: "setseed(0.5)", result: null },
    overloads: () => [{ ...nullAware([DOUBLE], NULL, setSeed), volatile: true }],
  },
  {
    name: "pg_typeof",
    doc: "The name of a value's type, in lower case.",
    example: { sql: "pg_typeof(1)", result: "integer" },
    overloads: namingType((name) => name.toLowerCase()),
  },
  {
    name: "can_cast_implicitly",
    doc: "Whether the first argument's type becomes the second's without a cast being written.",
    example: { sql: "can_cast_implicitly(1::INTEGER, 1::BIGINT)", result: "true" },
    overloads([from, to]) {
      if (!from || !to) return [];
      const isImplicit = castCost({ type: from.type }, to.type) < Infinity;
      return [nullAware([from.type, to.type], BOOLEAN, ({ b }) => present(b, b.bool(isImplicit)))];
    },
  },
  {
    name: "replace_type",
    doc: "Casts each part of the first argument that has the type of the second to the type of the third.",
    example: { sql: "replace_type([1], 0, 0::DOUBLE)", result: "[1.0]" },
    overloads: (args) =>
      args.length === 3 ? castingTo(replaceType(args[0]!.type, args[1]!.type, args[2]!.type), args) : [],
  },
  {
    name: "constant_or_null",
    doc: "The first argument, or NULL if any other is NULL.",
    example: { sql: "constant_or_null(42, 1, 2)", result: "42" },
    overloads: (args) =>
      args.length > 1
        ? [
            strict(
              args.map(({ type }) => type),
              args[0]!.type,
              (_, first) => first,
            ),
          ]
        : [],
  },
  {
    name: "error",
    doc: "Fails the query with a message.",
    example: { sql: "if(1 < 2, 'fine', error('1 is too large'))", result: "fine" },
    overloads: () => [nullAware([VARCHAR], NULL, (k, { value, valid }: Datum<Text>) => error(k, value, valid))],
  },
  {
    name: "assert_true",
    doc: "Fails the query, with an optional message, unless a condition holds.",
    example: { sql: "assert_true(1 < 2)", result: null },
    overloads: () =>
      [[BOOLEAN], [BOOLEAN, VARCHAR]].map((params) => ({ ...nullAware(params, NULL, assertTrue), castsAny: true })),
  },
  {
    name: "version",
    doc: "The version of DuckDB whose SQL this is.",
    example: { sql: "version()", result: "v2.0.0" },
    overloads: () => [strict([], VARCHAR, (k) => k.text("v2.0.0"))],
  },
];
