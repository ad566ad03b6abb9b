import type { Exact } from "../../jit/exact.ts";
import type { Value } from "../../jit/value.ts";
import { type Datum, nullOf, type Staged } from "../../storage/staged/datum.ts";
import { List, ListBuilder } from "../../storage/staged/nested.ts";
import { copyOverrunning, Text } from "../../storage/staged/text.ts";
import { isListOrArray, type ListType, listType, type SequenceType } from "../../types/nested-type.ts";
import { NULL, type SqlType } from "../../types/sql-type.ts";
import { commonType } from "../coercion.ts";
import type { Argument, Library, ScalarDefinition, ScalarOverload } from "../definition.ts";
import type { Kernel } from "../kernel.ts";
import { nullAware } from "../overload.ts";

/** The most elements that a function may put in one list. */
const MAX_LIST_LENGTH = 2 ** 27;

/** The LIST that an argument is read as: an ARRAY is one too, and NULL is a list of NULLs. */
export function asList(arg: Pick<Argument, "type"> | undefined): ListType | undefined {
  if (arg?.type.id === "NULL") return listType(NULL);
  return arg && isListOrArray(arg.type) ? listType(arg.type.element) : undefined;
}

/** The one LIST that all the arguments are read as. */
export function commonList(args: readonly Argument[]): ListType | undefined {
  const lists = args.map(asList);
  return lists.every((type) => type !== undefined)
    ? (commonType(lists.map((type) => ({ type }))) as ListType | undefined)
    : undefined;
}

/** The overloads of a function whose first argument is a list. */
export function overList(
  overloads: (type: ListType, args: readonly Argument[], library: Library) => readonly ScalarOverload[],
): ScalarDefinition["overloads"] {
  return (args, library) => {
    const type = asList(args[0]);
    return type ? overloads(type, args, library) : [];
  };
}

/** Like `overList`, for a function whose result has no type when its list is a bare NULL. */
export function overTypedList(overloads: Parameters<typeof overList>[0]): ScalarDefinition["overloads"] {
  return (args, library) => (args[0]?.type.id === "NULL" ? [alwaysNull(args)] : overList(overloads)(args, library));
}

export function alwaysNull(args: readonly Argument[], returns: SqlType = NULL): ScalarOverload {
  return nullAware(
    args.map(({ type }) => type),
    returns,
    (k) => nullOf(k.b, returns),
  );
}

/** An overload whose parameters were chosen for the arguments, which are therefore cast whatever it takes. */
export function casting(overload: ScalarOverload): ScalarOverload {
  return { ...overload, castsAny: true };
}

export function listOf(value: Staged): List {
  return new List(value as Text);
}

/** The list of what `fill` appends, which is at most `most` elements if that is given. */
export function collect(
  k: Kernel,
  type: SequenceType,
  most: Value | undefined,
  fill: (out: ListBuilder) => void,
): Text {
  return k.b.withLocals(() => {
    const out = new ListBuilder(k, type, most);
    fill(out);
    return out.finish();
  });
}

export function mapElements(
  k: Kernel,
  type: SequenceType,
  list: List,
  change: (element: Datum, index: Value) => Datum,
): Text {
  return collect(k, type, list.length, (out) => list.forEach((element, index) => out.append(change(element, index))));
}

/** For a result that was put together in scratch memory. */
export function lastingCopy(k: Kernel, { data, length }: Pick<Text, "data" | "length">): Text {
  const copy = k.allocate(length);
  copyOverrunning(copy, data, length);
  return Text.of(copy, length);
}

/** A wanted number of elements as an `i32`, which is zero in place of a negative one. */
export function checkedLength(k: Kernel, length: Exact): Value {
  const message = `A computed list would have more than ${MAX_LIST_LENGTH.toLocaleString("en")} elements.`;
  k.fail(length.gt(MAX_LIST_LENGTH), "limit-exceeded", message);
  return length.max(0).to("i32");
}
