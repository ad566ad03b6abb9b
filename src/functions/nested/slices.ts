import { Exact } from "../../jit/exact.ts";
import type { Datum } from "../../storage/staged/datum.ts";
import type { List } from "../../storage/staged/nested.ts";
import type { Text } from "../../storage/staged/text.ts";
import { unsupported } from "../../types/diagnostic.ts";
import type { ListType } from "../../types/nested-type.ts";
import { BIGINT, BLOB, type SqlType, UBIGINT, VARCHAR } from "../../types/sql-type.ts";
import type { Argument, ScalarDefinition, ScalarOverload } from "../definition.ts";
import type { Kernel } from "../kernel.ts";
import { nullAware, strict } from "../overload.ts";
import { asLength, characterCount, sliceCharacters } from "../text/strings.ts";
import { alwaysNull, asList, casting, collect, listOf, overList, overTypedList } from "./support.ts";

/** From zero, for a position that counts from 1 or back from the end. The length is found only if it can be needed. */
function indexOf(position: Exact, length: () => Exact): Exact {
  return position.range.min >= 0n
    ? position.sub(1)
    : Exact.select(position.lt(0), length().add(position), position.sub(1));
}

/** NULL outside the list. */
export function elementAt(list: List, index: Exact, isWanted = index.b.bool(true)): Datum {
  return list.at(index.to("i32"), isWanted.and(index.ge(0)).and(index.lt(asLength(list.length))));
}

const STRING_POSITIONS = { min: -(2n ** 32n), max: 2n ** 32n - 1n };

function characterAt(k: Kernel, text: Text, position: Exact): Text {
  k.fail(position.within(STRING_POSITIONS).not(), "invalid-input", "A position in a string must be below 2^32.");
  const index = indexOf(position.assume(STRING_POSITIONS), () => characterCount(text));
  return sliceCharacters(text, index, index.add(1));
}

function extracting(args: readonly Argument[]): ScalarOverload[] {
  const type = args[0]?.type.id === "NULL" ? undefined : asList(args[0]);
  if (!type) return [strict([VARCHAR, BIGINT], VARCHAR, characterAt)];
  const emit = (_: Kernel, { value }: Datum, position: Datum): Datum => {
    const list = listOf(value);
    return elementAt(
      list,
      indexOf(position.value as Exact, () => asLength(list.length)),
      position.valid,
    );
  };
  return [nullAware([type, BIGINT], type.element, emit)];
}

/** The indexes from zero of a slice's first item and of the one after its last. A bound that was left out is undefined. */
function boundsOf(length: Exact, first: Exact | undefined, last: Exact | undefined): [Exact, Exact] {
  const from = first
    ? indexOf(first, () => length)
        .max(0)
        .min(length)
    : Exact.constant(length.b, 0);
  const to = last
    ? indexOf(last, () => length)
        .add(1)
        .min(length)
    : length;
  return [from, to.max(from)];
}

function sliceList(
  k: Kernel,
  type: ListType,
  list: List,
  first: Exact | undefined,
  last: Exact | undefined,
  step: Exact,
): Text {
  const length = asLength(list.length);
  k.fail(step.eq(0).and(length.gt(0)), "invalid-input", "The step of a slice cannot be zero.");
  const isBackward = step.lt(0);
  const [forward, backward] = [boundsOf(length, first, last), boundsOf(length, last, first)];
  const [from, to] = [0, 1].map((i) => Exact.select(isBackward, backward[i]!, forward[i]!)) as [Exact, Exact];
  const stride = step.abs().max(1);
  const count = to.sub(from).add(stride).sub(1).div(stride).to("i32");
  const start = Exact.select(isBackward, to.sub(1), from).to("i32");
  return collect(k, type, count, (out) =>
    k.b.for(0, count, (i) => out.append(list.at(start.add(i.mul(step.to("i32")))))),
  );
}

function sliceString(type: SqlType, text: Text, first: Exact | undefined, last: Exact | undefined): Text {
  const countsFromEnd = [first, last].some((bound) => bound && bound.range.min < 0n);
  const [from, to] = boundsOf(
    type.id === "VARCHAR" && countsFromEnd ? characterCount(text) : asLength(text.length),
    first,
    last,
  );
  return type.id === "VARCHAR" ? sliceCharacters(text, from, to) : text.slice(from.to("i32"), to.sub(from).to("i32"));
}

/** As in DuckDB, an empty list stands for a bound that was left out. */
function slicing(args: readonly Argument[]): ScalarOverload[] {
  const [subject, ...bounds] = args;
  if (!subject || bounds.length < 2 || bounds.length > 3) return [];
  if (subject.type.id === "NULL") return [alwaysNull(args)];
  const isOmitted = bounds.map(({ constant }, i) => i < 2 && Array.isArray(constant) && constant.length === 0);
  const type = asList(subject) ?? [VARCHAR, BLOB].find(({ id }) => id === subject.type.id);
  if (!type) return [];
  if (type.id !== "LIST" && bounds.length === 3) throw unsupported("A slice of a string with a step");
  const emit = (k: Kernel, value: Text, ...given: Exact[]): Text => {
    const [first, last, step = Exact.constant(k.b, 1)] = given.map((bound, i) => (isOmitted[i] ? undefined : bound));
    return type.id === "LIST"
      ? sliceList(k, type, listOf(value), first, last, step)
      : sliceString(type, value, first, last);
  };
  return [casting(strict([type, ...bounds.map((bound, i) => (isOmitted[i] ? bound.type : BIGINT))], type, emit))];
}

function fixedSlice(...[first, last, step]: readonly (number | undefined)[]): ScalarDefinition["overloads"] {
  return overTypedList((type) => [
    strict([type], type, (k, list) => {
      const bound = (position: number | undefined): Exact | undefined =>
        position === undefined ? undefined : Exact.constant(k.b, position);
      return sliceList(k, type, listOf(list), bound(first), bound(last), Exact.constant(k.b, step ?? 1));
    }),
  ]);
}

function lengthAlong(k: Kernel, type: SqlType, list: List, dimension: Exact): Exact {
  const lengths = [asLength(list.length)];
  for (let inner = type.id === "ARRAY" ? type.element : undefined; inner?.id === "ARRAY"; inner = inner.element)
    lengths.push(Exact.constant(k.b, inner.size));
  const isOutside = dimension.lt(1).or(dimension.gt(lengths.length));
  k.fail(isOutside, "invalid-input", `The dimension must be from 1 to ${lengths.length}.`);
  return lengths.reduce((others, length, i) => Exact.select(dimension.eq(i + 1), length, others));
}

export const LIST_SLICES: readonly ScalarDefinition[] = [
  {
    name: "list_extract",
    aliases: ["list_element", "array_extract"],
    signatures: ["(T[], BIGINT) → T", "(VARCHAR, BIGINT) → VARCHAR"],
    doc: "The element or character at a position, counted from 1 or back from the end. It is also written `list[i]`.",
    example: { sql: "[4, 5, 6][-1]", result: "6" },
    overloads: extracting,
  },
  {
    name: "list_slice",
    aliases: ["array_slice"],
    signatures: [
      "(T[], BIGINT, BIGINT) → T[]",
      "(T[], BIGINT, BIGINT, BIGINT) → T[]",
      "(VARCHAR, BIGINT, BIGINT) → VARCHAR",
    ],
    doc: "The elements or characters from one position to another. It is also written `list[from:to:step]`.",
    example: { sql: "[1, 2, 3, 4, 5][2:4]", result: "[2, 3, 4]" },
    overloads: slicing,
  },
  {
    name: "list_reverse",
    aliases: ["array_reverse"],
    signatures: ["(T[]) → T[]"],
    doc: "The elements in the opposite order.",
    example: { sql: "list_reverse([1, 2, 3])", result: "[3, 2, 1]" },
    overloads: fixedSlice(undefined, undefined, -1),
  },
  {
    name: "array_pop_front",
    signatures: ["(T[]) → T[]"],
    doc: "A list without its first element.",
    example: { sql: "array_pop_front([1, 2, 3])", result: "[2, 3]" },
    overloads: fixedSlice(2),
  },
  {
    name: "array_pop_back",
    signatures: ["(T[]) → T[]"],
    doc: "A list without its last element.",
    example: { sql: "array_pop_back([1, 2, 3])", result: "[1, 2]" },
    overloads: fixedSlice(1, -2),
  },
  {
    name: "array_length",
    signatures: ["(T[]) → BIGINT", "(T[], BIGINT) → BIGINT"],
    doc: "The number of elements, or that along a dimension of nested arrays. `length` takes a list too.",
    example: { sql: "array_length([1, NULL])", result: "2" },
    overloads: overList((_, [subject]) => {
      const type = subject!.type.id === "ARRAY" ? subject!.type : asList(subject)!;
      return [
        strict([type], BIGINT, (_k, list) => asLength(listOf(list).length)),
        strict([type, BIGINT], BIGINT, (k, list, dimension: Exact) => lengthAlong(k, type, listOf(list), dimension)),
      ];
    }),
  },
  {
    name: "cardinality",
    signatures: ["(MAP) → UBIGINT", "(T[]) → UBIGINT"],
    doc: "The number of entries of a map, or of elements of a list.",
    example: { sql: "cardinality(MAP {'a': 1})", result: "1" },
    overloads: ([subject]) => {
      const type = subject?.type.id === "MAP" ? subject.type : asList(subject);
      return type ? [strict([type], UBIGINT, (_, list) => asLength(listOf(list).length))] : [];
    },
  },
];
