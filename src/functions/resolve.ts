import { QueryError, type Span, unsupported } from "../types/diagnostic.ts";
import { didYouMean } from "../types/names/nearest-name.ts";
import { type SqlType, typeName } from "../types/sql-type.ts";
import { castFunction } from "./casts/cast.ts";
import { castCost, isStringLiteral } from "./coercion.ts";
import type { Argument, BoundAggregate, BoundScalar, Definition, Library, Signature } from "./definition.ts";
import { AGGREGATES, SCALAR_GROUPS } from "./library.ts";
import { isMissingAggregate, isMissingFunction } from "./missing.ts";
import { nestedForm } from "./nested/index.ts";
import { type BoundWindow, WINDOW_FUNCTIONS } from "./window/windows.ts";
import { rareOverloads } from "./scalar/rare-overloads.ts";

const LISTED_CANDIDATES = 12;

function byName<Overload>(definitions: readonly Definition<Overload>[]): Map<string, Definition<Overload>> {
  return new Map(definitions.flatMap((each) => [each.name, ...(each.aliases ?? [])].map((name) => [name, each])));
}

const scalars = byName(Object.values(SCALAR_GROUPS).flat());
const aggregates = byName(AGGREGATES);
const windows = byName(WINDOW_FUNCTIONS);

export function isWindowName(name: string): boolean {
  return windows.has(name);
}

export function isAggregateName(name: string): boolean {
  return aggregates.has(name) || isMissingAggregate(name);
}

/** The optimiser knows calls by these names, so no other function may go by one. */
export function isScalarName(name: string): boolean {
  return scalars.has(name) || name === "cast" || name === "try_cast";
}

export function resolveScalar(name: string, args: readonly Argument[]): BoundScalar {
  const form = nestedForm(scalars.get(name)?.name ?? name, args);
  return form
    ? { ...resolveAmong(name, form.overloads(args, LIBRARY), args), name: form.name }
    : resolve(scalars, name, args, (own) => rareOverloads(own, args));
}

export function resolveAggregate(name: string, args: readonly Argument[]): BoundAggregate {
  return resolve(aggregates, name, args);
}

/** `key` is for a function that reads its ORDER BY key. */
export function resolveWindow(name: string, args: readonly Argument[], key?: Argument): BoundWindow {
  const definition = windows.get(name)!;
  return {
    ...resolveAmong(name, definition.overloads(key ? [...args, key] : args, LIBRARY), args),
    name: definition.name,
  };
}

export const LIBRARY: Library = { scalar: resolveScalar, aggregate: resolveAggregate, cast: castFunction };

function resolve<Overload extends Signature>(
  definitions: ReadonlyMap<string, Definition<Overload>>,
  name: string,
  args: readonly Argument[],
  extra: (name: string) => readonly Overload[] = () => [],
): Overload & { name: string } {
  const definition = definitions.get(name);
  if (!definition) throw unknownFunction(name);
  const overloads = [...definition.overloads(args, LIBRARY), ...extra(definition.name)];
  return { ...resolveAmong(name, overloads, args), name: definition.name };
}

/** The overload with the cheapest implicit casts. */
export function resolveAmong<Overload extends Signature>(
  name: string,
  overloads: readonly Overload[],
  args: readonly Argument[],
): Overload & { name: string } {
  const costs = overloads.map((overload) => costOf(overload, args));
  const least = Math.min(...costs);
  if (least === Infinity) throw mismatch(`${name} does not take ${typeList(args.map(({ type }) => type))}.`, overloads);
  const best = overloads.filter((_, i) => costs[i] === least);
  if (best.length > 1 && args.some(isStringLiteral)) {
    throw mismatch(`${name} could read a string here as more than one type. Cast it to the one you mean.`, best);
  }
  return { ...best[0]!, name };
}

function costOf({ params, castsAny }: Signature, args: readonly Argument[]): number {
  if (params.length !== args.length) return Infinity;
  return castsAny ? 0 : args.reduce((sum, arg, i) => sum + castCost(arg, params[i]!), 0);
}

function typeList(types: readonly SqlType[]): string {
  const names = types.slice(0, LISTED_CANDIDATES).map(typeName);
  return `(${names.join(", ")}${types.length > names.length ? ", …" : ""})`;
}

function mismatch(message: string, candidates: readonly Signature[]): QueryError {
  const lists = candidates.slice(0, LISTED_CANDIDATES).map(({ params }) => typeList(params));
  const more = candidates.length > lists.length ? " and more" : "";
  const hint = lists.length > 0 ? `It takes ${lists.join(", ")}${more}.` : "An explicit cast may be needed.";
  return new QueryError({ code: "type-mismatch", message, hint });
}

/** `others` are names that the language knows by itself. */
export function unknownFunction(name: string, span?: Span, others: readonly string[] = []): QueryError {
  if (isMissingFunction(name)) return unsupported(`The ${/^\w/.test(name) ? "function" : "operator"} ${name}`, span);
  const names = [
    ...scalars.keys(),
    ...aggregates.keys(),
    ...windows.keys(),
    "coalesce",
    "ifnull",
    "athena",
    ...others,
  ].filter((each) => /^\w/.test(each));
  const message = `There is no function named "${name}".`;
  return new QueryError({ code: "unknown-function", message, span, hint: didYouMean(name, names) });
}
