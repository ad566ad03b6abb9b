import { bytesOf, type Element } from "../../jit/element.ts";
import { Exact } from "../../jit/exact.ts";
import type { Value } from "../../jit/value.ts";
import { compareStaged } from "../../storage/staged/compare.ts";
import { type Datum, present, type Staged } from "../../storage/staged/datum.ts";
import { slotOf } from "../../storage/nested-layout.ts";
import { List, routineByType } from "../../storage/staged/nested.ts";
import { checkStop } from "../../storage/memory/runtime.ts";
import { Text } from "../../storage/staged/text.ts";
import { type ListType, listType, type SequenceType } from "../../types/nested-type.ts";
import { BIGINT, VARCHAR } from "../../types/sql-type.ts";
import type { Argument, ScalarDefinition, ScalarOverload } from "../definition.ts";
import type { Kernel } from "../kernel.ts";
import { constantText, strict } from "../overload.ts";
import { asLength } from "../text/strings.ts";
import { invalidInput } from "../../types/diagnostic.ts";
import { alwaysNull, collect, listOf, overList, overTypedList } from "./support.ts";

/** Runs this long are sorted by insertion, and then merged. */
const RUN = 16;
/** A sort looks at the stop flag each time that it has merged this many items. */
const LONG_RUN = 2 ** 16;

interface Order {
  readonly descending: boolean;
  readonly nullsFirst: boolean;
}

/** What a sort moves about: numbers themselves, or the indexes of elements. */
interface Items {
  readonly element: Element;
  of(list: List, index: Value): Value;
  valueOf(list: List, item: Value): Staged;
}

const INDEXES: Items = { element: "i32", of: (_, index) => index, valueOf: (list, index) => list.at(index).value };

function itemsFor({ element: type }: SequenceType, needsIndexes: boolean): Items {
  const { layout, width } = slotOf(type);
  if (needsIndexes || !("stored" in layout) || layout.stored === "i128") return INDEXES;
  const element = layout.stored;
  return {
    element,
    of: (list, index) => list.slots.at(index, width).load(element),
    valueOf: (_, item) => (layout.kind === "exact" ? Exact.of(item, layout.range) : item),
  };
}

function isBefore(list: List, items: Items, descending: boolean, x: Value, y: Value): Value {
  return compareStaged(descending ? "gt" : "lt", items.valueOf(list, x), items.valueOf(list, y));
}

function sortRuns(list: List, items: Items, descending: boolean, array: Value, count: Value): void {
  const { b } = array;
  const { element } = items;
  b.for(1, count, (next) => {
    const [item, hole] = [array.gather(element, next), b.variable(next)];
    b.while(
      () =>
        hole
          .get()
          .and(RUN - 1)
          .ne(0),
      ({ exit }) => {
        const earlier = array.gather(element, hole.get().sub(1));
        exit(isBefore(list, items, descending, item, earlier).not());
        array.at(hole.get(), bytesOf(element)).store(earlier);
        hole.set(hole.get().sub(1));
      },
    );
    array.at(hole.get(), bytesOf(element)).store(item);
  });
}

/** Merges two runs. It is a routine because a browser optimises a function only between calls. */
const MERGES = [false, true].map((needsIndexes) =>
  [false, true].map((descending) =>
    routineByType(
      `merge${needsIndexes ? "_positions" : ""}${descending ? "_down" : ""}`,
      ["ptr", "i32", "ptr", "ptr", "i32", "i32", "i32"],
      [],
      (type) => (b, data, length, from, to, start, middle, end) => {
        const [list, items] = [new List(Text.of(data, length).as(type)), itemsFor(type as SequenceType, needsIndexes)];
        const [left, right] = [b.variable(start), b.variable(middle)];
        b.for(start, end, (out) => {
          const [x, y] = [left, right].map((at) => from.gather(items.element, at.get().min(end.sub(1)))) as [
            Value,
            Value,
          ];
          const takesRight = right
            .get()
            .lt(end)
            .and(
              left
                .get()
                .ge(middle)
                .or(isBefore(list, items, descending, y, x)),
            );
          to.at(out, bytesOf(items.element)).store(b.select(takesRight, y, x));
          right.set(right.get().add(takesRight.to("i32")));
          left.set(left.get().add(takesRight.not().to("i32")));
        });
      },
    ),
  ),
);

/** Merges runs back and forth between two arrays, and gives the one that they end up in. */
function mergeRuns(
  first: Value,
  second: Value,
  count: Value,
  merge: (...args: [Value, Value, Value, Value, Value]) => void,
): Value {
  const { b } = first;
  const [from, to, width] = [b.variable(first), b.variable(second), b.variable(b.i32(RUN))];
  b.while(
    () => width.get().lt(count),
    () => {
      const start = b.variable(b.i32(0));
      b.while(
        () => start.get().lt(count),
        () => {
          const middle = start.get().add(width.get()).min(count);
          const end = middle.add(width.get()).min(count);
          merge(from.get(), to.get(), start.get(), middle, end);
          start.set(end);
          b.if(end.and(LONG_RUN - 1).eq(0), () => checkStop(b));
        },
      );
      const merged = to.get();
      to.set(from.get());
      from.set(merged);
      width.set(width.get().shl(1));
    },
  );
  return from.get();
}

/** The elements in order, or their positions. Equal elements keep their order. */
function sort(
  k: Kernel,
  value: Text,
  returns: ListType,
  givesPositions: boolean,
  { descending, nullsFirst }: Order,
): Text {
  const { b } = k;
  const [type, list] = [value.nested as SequenceType, listOf(value)];
  const items = itemsFor(type, givesPositions);
  const width = bytesOf(items.element);
  const array = k.scratch(list.length.mul(2 * width));
  const counted = b.variable(b.i32(0));
  list.forEach(({ valid }, index) => {
    array.at(counted.get(), width).store(items.of(list, index));
    counted.set(counted.get().add(valid.to("i32")));
  });
  const count = counted.get();
  sortRuns(list, items, descending, array, count);
  const merge = MERGES[Number(givesPositions)]![Number(descending)]!(type);
  const sorted = mergeRuns(array, array.at(count, width), count, (...args) =>
    merge(b, value.data, value.length, ...args),
  );
  const positionOf = (index: Value): Datum => present(b, asLength(index).add(1));
  return collect(k, returns, list.length, (out) => {
    const appendNulls = (): void =>
      b.if(count.lt(list.length), () =>
        list.forEach((element, index) =>
          b.if(element.valid.not(), () => out.append(givesPositions ? positionOf(index) : element)),
        ),
      );
    if (nullsFirst) appendNulls();
    b.for(0, count, (i) => {
      const item = sorted.gather(items.element, i);
      out.append(givesPositions ? positionOf(item) : present(b, items.valueOf(list, item)));
    });
    if (!nullsFirst) appendNulls();
  });
}

function orderOf(direction: Argument | undefined, nulls: Argument | undefined, isReversed: boolean): Order {
  const words = (arg: Argument, role: string): string => constantText(arg, role, "").toLowerCase().replaceAll(" ", "_");
  const sense = direction ? words(direction, "The direction of a sort") : "asc";
  if (!/^(asc|desc)(ending)?$/.test(sense)) throw invalidInput("The direction of a sort is 'ASC' or 'DESC'.");
  const descending = isReversed || sense.startsWith("desc");
  const place = nulls ? words(nulls, "The place of NULLs in a sort") : "nulls_last";
  const [, onAscending, onDescending = onAscending] =
    /^nulls_(first|last)(?:_on_asc_(first|last)_on_desc)?$/.exec(place) ?? [];
  if (!onAscending) throw invalidInput("The place of NULLs in a sort is 'NULLS FIRST' or 'NULLS LAST'.");
  return { descending, nullsFirst: (descending ? onDescending : onAscending) === "first" };
}

function sorting(
  gives: "elements" | "positions",
  isReversed = false,
): (type: ListType, args: readonly Argument[]) => ScalarOverload[] {
  return (type, args) => {
    const options = args.slice(1);
    if (options.length > (isReversed ? 1 : 2)) return [];
    if (options.some(({ constant }) => constant === null)) return [alwaysNull(args)];
    const order = orderOf(isReversed ? undefined : options[0], options[isReversed ? 0 : 1], isReversed);
    const returns = gives === "elements" ? type : listType(BIGINT);
    const emit = (k: Kernel, value: Text): Text => sort(k, value, returns, gives === "positions", order);
    return [strict([type, ...options.map(() => VARCHAR)], returns, emit)];
  };
}

export const LIST_SORTS: readonly ScalarDefinition[] = [
  {
    name: "list_sort",
    aliases: ["array_sort"],
    signatures: ["(T[]) → T[]", "(T[], VARCHAR) → T[]", "(T[], VARCHAR, VARCHAR) → T[]"],
    doc: "Sorts a list: 'ASC' or 'DESC', and then 'NULLS FIRST' or 'NULLS LAST'.",
    example: { sql: "list_sort([2, NULL, 3], 'DESC')", result: "[3, 2, NULL]" },
    overloads: overTypedList(sorting("elements")),
  },
  {
    name: "list_reverse_sort",
    aliases: ["array_reverse_sort"],
    signatures: ["(T[]) → T[]", "(T[], VARCHAR) → T[]"],
    doc: "Sorts a list from its largest element, with 'NULLS FIRST' or 'NULLS LAST'.",
    example: { sql: "list_reverse_sort([2, 3, 1])", result: "[3, 2, 1]" },
    overloads: overTypedList(sorting("elements", true)),
  },
  {
    name: "list_grade_up",
    aliases: ["array_grade_up", "grade_up"],
    signatures: ["(T[]) → BIGINT[]", "(T[], VARCHAR) → BIGINT[]", "(T[], VARCHAR, VARCHAR) → BIGINT[]"],
    doc: "The positions of the elements in the order that `list_sort` gives them.",
    example: { sql: "list_grade_up([30, 10, 20])", result: "[2, 3, 1]" },
    overloads: overList(sorting("positions")),
  },
];
