import type { IntegerElement } from "../../jit/element.ts";
import { Exact } from "../../jit/exact.ts";
import type { Value } from "../../jit/value.ts";
import { notDistinct } from "../../storage/staged/compare.ts";
import { type Datum, present, type Staged } from "../../storage/staged/datum.ts";
import type { List } from "../../storage/staged/nested.ts";
import type { ListType } from "../../types/nested-type.ts";
import { BOOLEAN, INTEGER, sameType, type SqlType, UBIGINT } from "../../types/sql-type.ts";
import { commonType, comparisonType } from "../coercion.ts";
import type { Argument, Library, ScalarDefinition, ScalarOverload } from "../definition.ts";
import type { Kernel } from "../kernel.ts";
import { nullAware, strict } from "../overload.ts";
import { asLength } from "../text/strings.ts";
import { ElementSet } from "./element-set.ts";
import { asList, casting, collect, commonList, listOf, overList, overTypedList } from "./support.ts";

/** Tests children against one wanted value, which has been cast to `type`. NULL matches NULL. */
export interface Matcher {
  readonly type: SqlType;
  matches(k: Kernel, child: Datum, wanted: Datum): Value;
}

/** Casts one child at a time, where casting their parent would copy it. */
export function matcher(childType: SqlType, wanted: Argument, library: Library): Matcher | undefined {
  const type = commonType([{ type: childType }, wanted]);
  if (!type) return undefined;
  const cast = library.cast(childType, type);
  return { type, matches: (k, child, value) => notDistinct(k.apply(cast, child), value) };
}

/** The index of the first element that passes, or -1. */
export function firstWhere(list: List, passes: (element: Datum) => Value): Value {
  const { b } = list.length;
  return b.withLocals(() => {
    const found = b.variable(b.i32(-1));
    list.forEach((element, index, exit) =>
      b.if(passes(element), () => {
        found.set(index);
        exit();
      }),
    );
    return found.get();
  });
}

const LANES = 8;

/** `firstWhere` for an integer that is not NULL among packed integers of its own type, several at a time. */
function findInteger(list: List, wanted: Value): Value {
  const { b } = wanted;
  return b.withLocals(() => {
    const found = b.variable(list.length);
    const searchBlock = (index: Value, exit: () => void): void => {
      const equal = list.slots.at(index, list.slot.width).load(wanted.element, 0, LANES).eq(wanted).bitmask();
      const hits = equal.and(list.validity.add(index).load("bool", 0, LANES).bitmask()).and(2 ** LANES - 1);
      b.if(hits.ne(0), () => {
        found.set(index.add(hits.unary("ctz")));
        exit();
      });
    };
    b.for(0, list.length, searchBlock, LANES);
    return b.select(found.get().lt(list.length), found.get(), -1);
  });
}

function searching(
  returns: SqlType,
  finish: (position: Value, list: Datum, wanted: Datum) => Datum,
): ScalarDefinition["overloads"] {
  return (args, library) => {
    const type = asList(args[0]);
    const test = type && args[1] && matcher(type.element, args[1], library);
    if (!test) return [];
    const emit = (k: Kernel, datum: Datum, wanted: Datum): Datum => {
      const list = listOf(datum.value);
      const { layout } = list.slot;
      const isPacked = layout.kind === "exact" && layout.stored !== "i128" && sameType(test.type, type.element);
      const position =
        isPacked && (wanted.valid.constant === 1 || returns === BOOLEAN)
          ? findInteger(list, (wanted.value as Exact).to(layout.stored as IntegerElement))
          : firstWhere(list, (element) => test.matches(k, element, wanted));
      return finish(position, datum, wanted);
    };
    return [casting(nullAware([type, test.type], returns, emit))];
  };
}

/** The position from 1 of what was found at an index from 0, and NULL for -1. */
export function positionOf(index: Value): Datum {
  return { value: Exact.of(index.add(1)), valid: index.ge(0) };
}

function emptySetFor(k: Kernel, list: List): ElementSet {
  return new ElementSet(k, list.length, (position) => list.at(position).value);
}

function forEachValue(list: List, body: (value: Staged, index: Value) => void): void {
  list.forEach(({ value, valid }, index) => index.b.if(valid, () => body(value, index)));
}

function setOf(k: Kernel, list: List): ElementSet {
  const set = emptySetFor(k, list);
  forEachValue(list, (value, index) => set.add(value, index));
  return set;
}

/** Visits the first of each value but NULL. */
function forEachDistinct(k: Kernel, list: List, body: (value: Staged) => void): void {
  const seen = emptySetFor(k, list);
  forEachValue(list, (value, index) => k.b.if(seen.add(value, index), () => body(value)));
}

/** Whether some value of `list` is in `within`, or with `isFound` false, whether some is not. */
function someValue(k: Kernel, list: Staged, within: Staged, isFound: boolean): Value {
  const set = setOf(k, listOf(within));
  const passes = ({ value, valid }: Datum): Value => valid.and(set.find(value).compare(isFound ? "ge" : "lt", 0));
  return firstWhere(listOf(list), passes).ge(0);
}

function relating(test: (k: Kernel, x: Staged, y: Staged) => Value): ScalarDefinition["overloads"] {
  return (args) => {
    const type = commonList(args);
    return type ? [casting(strict([type, type], BOOLEAN, test))] : [];
  };
}

function intersection(type: ListType): ScalarOverload {
  return nullAware([type, type], type, (k, x, y) => {
    const [list, other] = [listOf(x.value), setOf(k, listOf(y.value))];
    const value = collect(k, type, list.length, (out) =>
      forEachDistinct(k, list, (each) => k.b.if(other.find(each).ge(0), () => out.append(present(k.b, each)))),
    );
    return { value, valid: x.valid };
  });
}

/** `x < ANY (list)` and its kin. As over a subquery, it is NULL where only a NULL might have passed. */
export function anyElement(comparator: string, args: readonly Argument[], library: Library): ScalarOverload[] {
  const list = asList(args[1]);
  const type = list && comparisonType([args[0]!, { type: list.element }], comparator === "=" || comparator === "!=");
  if (!type) return [];
  const [cast, compare] = [library.cast(list.element, type), library.scalar(comparator, [{ type }, { type }])];
  const emit = (k: Kernel, x: Datum, elements: Datum): Datum => {
    const isCertain = k.b.variable(k.b.bool(true));
    const found = firstWhere(listOf(elements.value), (element) => {
      const { value, valid } = k.apply(compare, x, k.apply(cast, element));
      isCertain.set(isCertain.get().and(valid));
      return valid.and(value as Value);
    }).ge(0);
    return { value: found, valid: found.or(isCertain.get()) };
  };
  return [casting(nullAware([type, list], BOOLEAN, emit))];
}

export const LIST_SEARCHES: readonly ScalarDefinition[] = [
  {
    name: "list_contains",
    aliases: ["list_has", "array_contains", "array_has"],
    signatures: ["(T[], T) → BOOLEAN"],
    doc: "Whether a list has an element. It is also written `x IN list`.",
    example: { sql: "list_contains([1, 2], 2)", result: "true" },
    overloads: searching(BOOLEAN, (position, list, wanted) => ({
      value: position.ge(0),
      valid: list.valid.and(wanted.valid),
    })),
  },
  {
    name: "list_position",
    aliases: ["list_indexof", "array_position", "array_indexof"],
    signatures: ["(T[], T) → INTEGER"],
    doc: "The position of the first equal element, or NULL. It finds NULL too.",
    example: { sql: "list_position(['a', 'b'], 'b')", result: "2" },
    overloads: searching(INTEGER, positionOf),
  },
  {
    name: "list_has_any",
    aliases: ["array_has_any", "&&"],
    signatures: ["(T[], T[]) → BOOLEAN"],
    doc: "Whether two lists share an element other than NULL.",
    example: { sql: "[1, 2] && [2, 3]", result: "true" },
    overloads: relating((k, x, y) => someValue(k, x, y, true)),
  },
  {
    name: "list_has_all",
    aliases: ["array_has_all", "@>"],
    signatures: ["(T[], T[]) → BOOLEAN"],
    doc: "Whether the first list has every element of the second, NULL aside.",
    example: { sql: "[1, 2, 3] @> [3, 1]", result: "true" },
    overloads: relating((k, x, y) => someValue(k, y, x, false).not()),
  },
  {
    name: "<@",
    signatures: ["(T[], T[]) → BOOLEAN"],
    doc: "Whether the second list has every element of the first, NULL aside.",
    example: { sql: "[1, 4] <@ [1, 2, 3]", result: "false" },
    overloads: relating((k, x, y) => someValue(k, x, y, false).not()),
  },
  {
    name: "list_intersect",
    aliases: ["array_intersect"],
    signatures: ["(T[], T[]) → T[]"],
    doc: "The distinct elements of the first list that the second has too, without NULL.",
    example: { sql: "list_intersect([3, 1, 2], [2, 3])", result: "[3, 2]" },
    overloads: (args) => {
      const type = commonList(args);
      return type ? [casting(intersection(type))] : [];
    },
  },
  {
    name: "list_distinct",
    aliases: ["array_distinct"],
    signatures: ["(T[]) → T[]"],
    doc: "The first of each element, without NULL.",
    example: { sql: "list_distinct([1, 1, NULL])", result: "[1]" },
    overloads: overTypedList((type) => [
      strict([type], type, (k, value) => {
        const list = listOf(value);
        return collect(k, type, list.length, (out) =>
          forEachDistinct(k, list, (each) => out.append(present(k.b, each))),
        );
      }),
    ]),
  },
  {
    name: "list_unique",
    aliases: ["array_unique"],
    signatures: ["(T[]) → UBIGINT"],
    doc: "The number of distinct elements other than NULL.",
    example: { sql: "list_unique([1, 1, NULL, 2])", result: "2" },
    overloads: overList((type) => [
      strict([type], UBIGINT, (k, value) => {
        const count = k.b.variable(k.b.i32(0));
        forEachDistinct(k, listOf(value), () => count.set(count.get().add(1)));
        return asLength(count.get());
      }),
    ]),
  },
];
