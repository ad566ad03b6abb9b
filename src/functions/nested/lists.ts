import { Exact } from "../../jit/exact.ts";
import type { Value } from "../../jit/value.ts";
import { type Datum, present, selectDatum } from "../../storage/staged/datum.ts";
import { buildList, buildStruct, type List, type ListBuilder } from "../../storage/staged/nested.ts";
import type { Text } from "../../storage/staged/text.ts";
import { typeMismatch } from "../../types/diagnostic.ts";
import { arrayType, type ListType, listType, type SequenceType, tupleType } from "../../types/nested-type.ts";
import { BIGINT, BOOLEAN, type SqlType, typeName, UBIGINT } from "../../types/sql-type.ts";
import { commonType } from "../coercion.ts";
import type { Argument, ScalarDefinition, ScalarOverload } from "../definition.ts";
import type { Kernel } from "../kernel.ts";
import { nullAware, strict } from "../overload.ts";
import { asLength } from "../text/strings.ts";
import { elementAt } from "./slices.ts";
import {
  alwaysNull,
  asList,
  casting,
  checkedLength,
  collect,
  commonList,
  listOf,
  mapElements,
  overTypedList,
} from "./support.ts";

function packing(args: readonly Argument[], typeOf: (element: SqlType) => SequenceType): ScalarOverload[] {
  const element = commonType(args);
  if (!element) {
    const names = new Set(args.map(({ type }) => typeName(type)));
    throw typeMismatch(`A list cannot mix values of the types ${[...names].join(" and ")}.`);
  }
  const type = typeOf(element);
  const emit = (k: Kernel, ...elements: Datum[]): Datum => present(k.b, buildList(k, type, elements));
  return [
    {
      ...casting(
        nullAware(
          args.map(() => element),
          type,
          emit,
        ),
      ),
      packs: true,
    },
  ];
}

function appendAll(out: ListBuilder, list: List): void {
  list.forEach((element) => out.append(element));
}

function concatenate(k: Kernel, type: ListType, lists: readonly List[]): Text {
  const total = checkedLength(
    k,
    lists.map(({ length }) => asLength(length)).reduce((x, y) => x.add(y)),
  );
  return collect(k, type, total, (out) => lists.forEach((list) => appendAll(out, list)));
}

/** `||`, which unlike `list_concat` gives NULL for a NULL list. */
export function joining(args: readonly Argument[]): ScalarOverload[] {
  const type = commonList(args);
  if (!type) return [];
  if (args.some((arg) => arg.type.id === "NULL")) return [alwaysNull(args)];
  return [casting(strict([type, type], type, (k, ...lists) => concatenate(k, type, lists.map(listOf))))];
}

function concatenating(args: readonly Argument[]): ScalarOverload[] {
  if (args.length > 0 && args.every(({ type }) => type.id === "NULL")) return [alwaysNull(args)];
  const type = args.length > 0 && commonList(args);
  if (!type) return [];
  const emit = (k: Kernel, ...lists: Datum[]): Datum =>
    present(
      k.b,
      concatenate(
        k,
        type,
        lists.map(({ value }) => listOf(value)),
      ),
    );
  return [
    casting(
      nullAware(
        args.map(() => type),
        type,
        emit,
      ),
    ),
  ];
}

/** Adds an element at one end of the list that is the argument at `listAt`. */
function adding(listAt: 0 | 1, end: "front" | "back"): ScalarDefinition["overloads"] {
  return (args) => {
    const type = args.length === 2 && commonList([args[listAt]!, { type: listType(args[1 - listAt]!.type) }]);
    if (!type) return [];
    const emit = (k: Kernel, ...given: Datum[]): Datum => {
      const [list, element] = [listOf(given[listAt]!.value), given[1 - listAt]!];
      const fill = (out: ListBuilder): void => {
        if (end === "front") out.append(element);
        appendAll(out, list);
        if (end === "back") out.append(element);
      };
      return present(k.b, collect(k, type, list.length.add(1), fill));
    };
    return [casting(nullAware(listAt === 0 ? [type, type.element] : [type.element, type], type, emit))];
  };
}

export function repeating(args: readonly Argument[]): ScalarOverload[] {
  const type = asList(args[0]);
  if (!type) return [];
  const emit = (k: Kernel, value: Text, times: Exact): Text => {
    const list = listOf(value);
    const total = checkedLength(k, times.mul(asLength(list.length)));
    return collect(k, type, total, (out) =>
      k.b.while(
        () => out.length.lt(total),
        () => appendAll(out, list),
      ),
    );
  };
  return [strict([type, BIGINT], type, emit)];
}

function flattening(type: ListType): ScalarOverload[] {
  const inner = asList({ type: type.element });
  if (!inner) return [];
  const emit = (k: Kernel, lists: Text): Text => {
    const total = k.b.variable(k.b.i32(0));
    listOf(lists).forEach(({ value }) => total.set(total.get().add(listOf(value).length)));
    return collect(k, inner, total.get(), (out) => listOf(lists).forEach(({ value }) => appendAll(out, listOf(value))));
  };
  return [strict([listType(inner)], inner, emit)];
}

function resizing(type: ListType): ScalarOverload[] {
  const emit = (k: Kernel, { value, valid }: Datum, size: Datum, ...[filler]: Datum[]): Datum => {
    const list = listOf(value);
    const length = checkedLength(k, Exact.select(size.valid.and(valid), size.value as Exact, 0));
    const elementFor = (i: Value): Datum => {
      const kept = list.at(i, i.lt(list.length));
      return filler ? selectDatum(i.lt(list.length), kept, filler) : kept;
    };
    return { value: collect(k, type, length, (out) => k.b.for(0, length, (i) => out.append(elementFor(i)))), valid };
  };
  return [
    casting(nullAware([type, UBIGINT], type, emit)),
    casting(nullAware([type, UBIGINT, type.element], type, emit)),
  ];
}

function zipping(args: readonly Argument[]): ScalarOverload[] {
  const hasFlag = args.at(-1)?.type.id === "BOOLEAN";
  const types = (hasFlag ? args.slice(0, -1) : args).map(asList);
  if (types.length === 0 || !types.every((type) => type !== undefined)) return [];
  const tuple = tupleType(types.map(({ element }) => element));
  const emit = (k: Kernel, ...given: Datum[]): Datum => {
    const { b } = k;
    const lists = given.slice(0, types.length).map(({ value }) => listOf(value));
    const lengths = lists.map(({ length }) => length);
    const truncates = hasFlag ? given.at(-1)!.valid.and(given.at(-1)!.value as Value) : b.bool(false);
    const length = lengths.reduce((x, y) => b.select(truncates, x.min(y), x.max(y)));
    const tupleAt = (i: Value): Datum =>
      present(
        b,
        buildStruct(
          k,
          tuple,
          lists.map((list) => list.at(i, i.lt(list.length))),
        ),
      );
    return present(
      b,
      collect(k, listType(tuple), length, (out) => b.for(0, length, (i) => out.append(tupleAt(i)))),
    );
  };
  return [nullAware(hasFlag ? [...types, BOOLEAN] : types, listType(tuple), emit)];
}

function selecting(type: ListType): ScalarOverload[] {
  const emit = (k: Kernel, list: Text, positions: Text): Text =>
    mapElements(k, type, listOf(positions), ({ value, valid }) => {
      k.fail(valid.not(), "invalid-input", "The positions of list_select cannot be NULL.");
      return elementAt(listOf(list), (value as Exact).sub(1));
    });
  return [strict([type, listType(BIGINT)], type, emit)];
}

function masking(type: ListType): ScalarOverload[] {
  const emit = (k: Kernel, list: Text, mask: Text): Text =>
    collect(k, type, listOf(mask).length, (out) =>
      listOf(mask).forEach(({ value, valid }, i) => {
        k.fail(valid.not(), "invalid-input", "The mask of list_where cannot hold NULL.");
        k.b.if(value as Value, () => out.append(elementAt(listOf(list), asLength(i))));
      }),
    );
  return [strict([type, listType(BOOLEAN)], type, emit)];
}

export const LISTS: readonly ScalarDefinition[] = [
  {
    name: "list_value",
    aliases: ["list_pack", "unpivot_list"],
    signatures: ["(T, …) → T[]"],
    doc: "A list of its arguments. It is also written `[a, b]`.",
    example: { sql: "list_value(1, 2)", result: "[1, 2]" },
    overloads: (args) => packing(args, listType),
  },
  {
    name: "array_value",
    signatures: ["(T, …) → T[n]"],
    doc: "An ARRAY of its arguments.",
    example: { sql: "typeof(array_value(1, 2))", result: "INTEGER[2]" },
    overloads: (args) => (args.length > 0 ? packing(args, (element) => arrayType(element, args.length)) : []),
  },
  {
    name: "list_concat",
    aliases: ["list_cat", "array_concat", "array_cat"],
    signatures: ["(T[], …) → T[]"],
    doc: "Joins lists, passing over those that are NULL. `||` joins two, and gives NULL for NULL.",
    example: { sql: "list_concat([1], NULL, [2, 3])", result: "[1, 2, 3]" },
    overloads: concatenating,
  },
  {
    name: "list_append",
    aliases: ["array_append", "array_push_back"],
    signatures: ["(T[], T) → T[]"],
    doc: "Adds an element to the end of a list.",
    example: { sql: "list_append([1, 2], 3)", result: "[1, 2, 3]" },
    overloads: adding(0, "back"),
  },
  {
    name: "list_prepend",
    aliases: ["array_prepend"],
    signatures: ["(T, T[]) → T[]"],
    doc: "Puts an element before a list.",
    example: { sql: "list_prepend(0, [1, 2])", result: "[0, 1, 2]" },
    overloads: adding(1, "front"),
  },
  {
    name: "array_push_front",
    signatures: ["(T[], T) → T[]"],
    doc: "Adds an element to the start of a list.",
    example: { sql: "array_push_front([1, 2], 0)", result: "[0, 1, 2]" },
    overloads: adding(0, "front"),
  },
  {
    name: "flatten",
    signatures: ["(T[][]) → T[]"],
    doc: "Joins the lists in a list, one level deep.",
    example: { sql: "flatten([[1], [2, 3]])", result: "[1, 2, 3]" },
    overloads: overTypedList(flattening),
  },
  {
    name: "list_resize",
    aliases: ["array_resize"],
    signatures: ["(T[], BIGINT) → T[]", "(T[], BIGINT, T) → T[]"],
    doc: "Cuts a list to a length, or fills it up with a value or NULL.",
    example: { sql: "list_resize([1], 3, 0)", result: "[1, 0, 0]" },
    overloads: overTypedList(resizing),
  },
  {
    name: "list_zip",
    aliases: ["array_zip"],
    signatures: ["(LIST, …) → TUPLE[]", "(LIST, …, BOOLEAN) → TUPLE[]"],
    doc: "Tuples of the lists' elements, up to the longest list, or to the shortest if a last argument is true.",
    example: { sql: "list_zip([1, 2], ['a'])", result: "[(1, a), (2, NULL)]" },
    overloads: zipping,
  },
  {
    name: "list_select",
    aliases: ["array_select"],
    signatures: ["(T[], BIGINT[]) → T[]"],
    doc: "The elements at a list of positions.",
    example: { sql: "list_select(['a', 'b', 'c'], [3, 1])", result: "[c, a]" },
    overloads: overTypedList(selecting),
  },
  {
    name: "list_where",
    aliases: ["array_where"],
    signatures: ["(T[], BOOLEAN[]) → T[]"],
    doc: "The elements where a second list is true.",
    example: { sql: "list_where([1, 2, 3], [true, false, true])", result: "[1, 3]" },
    overloads: overTypedList(masking),
  },
];
