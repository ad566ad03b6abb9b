import type { Value } from "../../jit/value.ts";
import { layoutOfType } from "../../storage/layout.ts";
import { bumpAllocate } from "../../storage/memory/bump.ts";
import { type Datum, present } from "../../storage/staged/datum.ts";
import { type Text, TEXT_BUFFER_BYTES } from "../../storage/staged/text.ts";
import { typeMismatch } from "../../types/diagnostic.ts";
import { type ListType, listType } from "../../types/nested-type.ts";
import { BIGINT, BOOLEAN, NULL, sameType, type SqlType, typeName } from "../../types/sql-type.ts";
import { commonType } from "../coercion.ts";
import type { Argument, Lambda, Library, ScalarDefinition, ScalarOverload } from "../definition.ts";
import type { Kernel } from "../kernel.ts";
import { nullAware } from "../overload.ts";
import { asLength } from "../text/strings.ts";
import { localCell } from "./cell.ts";
import { casting, collect, lastingCopy, listOf, mapElements, overTypedList } from "./support.ts";

type Callback = (args: readonly Datum[], keep?: (result: Datum) => Datum) => Datum;

/** A function of a list, a lambda and `others`. What the lambda captures comes after those. */
function higherOrder(
  lambda: Lambda,
  [list, ...others]: readonly SqlType[],
  returns: SqlType,
  emit: (k: Kernel, call: Callback, ...args: Datum[]) => Datum,
): ScalarOverload[] {
  const overload = nullAware([list!, NULL, ...others], returns, (k, first, _, ...rest) => {
    const call: Callback = (args, keep) => lambda.emit(k, args, rest.slice(others.length), keep);
    return emit(k, call, first, ...rest.slice(0, others.length));
  });
  return [{ ...casting(overload), lambda }];
}

function positionOf(index: Value): Datum {
  return present(index.b, asLength(index).add(1));
}

function transforming(type: ListType, args: readonly Argument[]): ScalarOverload[] {
  const lambda = args[1]?.lambda?.([type.element, BIGINT], 1);
  if (!lambda) return [];
  const returns = listType(lambda.returns);
  return higherOrder(lambda, [type], returns, (k, call, { value, valid }) => ({
    value: mapElements(k, returns, listOf(value), (element, index) => call([element, positionOf(index)])),
    valid,
  }));
}

function filtering(type: ListType, args: readonly Argument[]): ScalarOverload[] {
  const lambda = args[1]?.lambda?.([type.element, BIGINT], 1, BOOLEAN);
  if (!lambda) return [];
  return higherOrder(lambda, [type], type, (k, call, { value, valid }) => {
    const list = listOf(value);
    const kept = collect(k, type, list.length, (out) =>
      list.forEach((element, index) => {
        const test = call([element, positionOf(index)]);
        k.b.if(test.valid.and(test.value as Value), () => out.append(element));
      }),
    );
    return { value: kept, valid };
  });
}

/** Each running string or list replaces the one before in a buffer, so that memory does not grow with their sum. */
function keeper(k: Kernel): (result: Datum) => Datum {
  const bump = k.scratchBump();
  const buffer = bumpAllocate(bump, TEXT_BUFFER_BYTES);
  buffer.store(k.b.constant("u64", 0));
  return ({ value, valid }) => ({ value: (value as Text).copied(bump, buffer), valid });
}

function reducing(type: ListType, args: readonly Argument[], library: Library): ScalarOverload[] {
  const [, { lambda: bind } = {}, initial] = args;
  if (!bind) return [];
  const start = initial && initial.type.id !== "NULL" ? initial.type : type.element;
  const tried = bind([start, type.element, BIGINT], 2);
  const running = commonType([{ type: start }, { type: tried.returns }]);
  if (!running)
    throw typeMismatch(`list_reduce starts from ${typeName(start)}, but its lambda gives ${typeName(tried.returns)}.`);
  const lambda = sameType(start, tried.returns) ? tried : bind([running, type.element, BIGINT], 2, running);
  const cast = initial ? undefined : library.cast(type.element, running);
  return higherOrder(lambda, initial ? [type, running] : [type], running, (k, call, { value, valid }, ...[given]) => {
    const list = listOf(value);
    const layout = layoutOfType(running, true);
    const [result, keep] = [localCell(k, layout), layout.kind === "text" ? keeper(k) : undefined];
    if (cast)
      k.fail(valid.and(list.length.eq(0)), "invalid-input", "list_reduce needs an initial value for an empty list.");
    result.set(cast ? k.apply(cast, list.at(k.b.i32(0), list.length.gt(0))) : given!);
    k.b.for(cast ? 1 : 0, list.length, (index) =>
      result.set(call([result.get(), list.at(index), positionOf(index)], keep)),
    );
    const last = result.get();
    return { value: keep ? lastingCopy(k, last.value as Text) : last.value, valid: valid.and(last.valid) };
  });
}

export const LAMBDA_FUNCTIONS: readonly ScalarDefinition[] = [
  {
    name: "list_transform",
    aliases: ["list_apply", "array_transform", "array_apply", "apply"],
    signatures: ["(T[], lambda) → U[]"],
    doc: "Applies a lambda to each element, and optionally its position.",
    example: { sql: "list_transform([1, 2], lambda x: x * 10)", result: "[10, 20]" },
    overloads: overTypedList(transforming),
  },
  {
    name: "list_filter",
    aliases: ["array_filter", "filter"],
    signatures: ["(T[], lambda) → T[]"],
    doc: "The elements for which a lambda is true.",
    example: { sql: "list_filter([5, 6, 7], lambda x, i: i > 1)", result: "[6, 7]" },
    overloads: overTypedList(filtering),
  },
  {
    name: "list_reduce",
    aliases: ["array_reduce", "reduce"],
    signatures: ["(T[], lambda) → T", "(T[], lambda, U) → U"],
    doc: "Folds the elements with a lambda, starting from the first or from an optional value.",
    example: { sql: "list_reduce([1, 2, 3], lambda total, x: total + x)", result: "6" },
    overloads: overTypedList(reducing),
  },
];
