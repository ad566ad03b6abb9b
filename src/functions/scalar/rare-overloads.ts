import type { Argument, StrictOverload } from "../definition.ts";
import { UNSIGNED_OVERLOADS } from "../numeric/unsigned.ts";
import { BIT_OVERLOADS } from "./bit-strings.ts";

const BY_TYPE: Readonly<Record<string, typeof BIT_OVERLOADS>> = { UHUGEINT: UNSIGNED_OVERLOADS, BIT: BIT_OVERLOADS };

/** Overloads that a function has besides those of its definition, which are kept with the type that they are for. */
export function rareOverloads(name: string, args: readonly Argument[]): StrictOverload[] {
  return [...new Set(args.map(({ type }) => type.id))].flatMap((id) => BY_TYPE[id]?.[name] ?? []);
}
