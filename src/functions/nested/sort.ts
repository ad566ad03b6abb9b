import type { Value } from "../../jit/value.ts";
import { type Datum, present } from "../../storage/staged/datum.ts";
import { layoutOfType } from "../../storage/layout.ts";
import type { Direction } from "../../storage/staged/order.ts";
import type { Text } from "../../storage/staged/text.ts";
import { type ListType, listType } from "../../types/nested-type.ts";
import { BIGINT, VARCHAR } from "../../types/sql-type.ts";
import { Records } from "../aggregate/records.ts";
import type { Argument, ScalarDefinition, ScalarOverload } from "../definition.ts";
import type { Kernel } from "../kernel.ts";
import { constantText, strict } from "../overload.ts";
import { asLength } from "../text/strings.ts";
import { invalidInput } from "../../types/diagnostic.ts";
import { alwaysNull, collect, listOf, overList, overTypedList } from "./support.ts";

/** The elements in order, or their positions. Equal elements keep their order. */
function sort(k: Kernel, value: Text, returns: ListType, givesPositions: boolean, direction: Direction): Text {
  const { b } = k;
  const list = listOf(value);
  const types = givesPositions ? [list.elementType, BIGINT] : [list.elementType];
  const rowOf = (element: Datum, index: Value): Datum[] =>
    givesPositions ? [element, present(b, asLength(index).add(1))] : [element];
  const room = Records.scratch(
    k,
    types.map((type) => layoutOfType(type, false)),
    list.length,
  );
  const count = b.variable(b.i32(0));
  list.forEach((element, index) => {
    room.write(room.at(count.get()), rowOf(present(b, element.value), index));
    count.set(count.get().add(element.valid.to("i32")));
  });
  const records = room.first(count.get());
  records.sort(k, [{ field: 0, ...direction }]);
  return collect(k, returns, list.length, (out) => {
    const appendNulls = (): void =>
      b.if(records.count.lt(list.length), () =>
        list.forEach((element, index) => b.if(element.valid.not(), () => out.append(rowOf(element, index).at(-1)!))),
      );
    if (direction.nullsFirst) appendNulls();
    records.forEach((row) => out.append(row.at(-1)!));
    if (!direction.nullsFirst) appendNulls();
  });
}

function orderOf(direction: Argument | undefined, nulls: Argument | undefined, isReversed: boolean): Direction {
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
