import type { Exact } from "../../jit/exact.ts";
import { selectStaged } from "../../storage/staged/datum.ts";
import type { Text } from "../../storage/staged/text.ts";
import { type DatePart, datePartNamed, PART_SPELLINGS } from "../../types/time/date-parts.ts";
import { quoteExcerpt } from "../../types/text/parse.ts";
import { INTEGER, typeName, VARCHAR } from "../../types/sql-type.ts";
import type { Argument, StrictOverload } from "../definition.ts";
import { positionAmong } from "../casts/enums.ts";
import { defineHost, type Kernel } from "../kernel.ts";
import { clampedIndex, integerTable } from "../numeric/numbers.ts";
import { constantText, restricted, strict, withSlowPath } from "../overload.ts";
import { invalidInput } from "../../types/diagnostic.ts";

/** A function's overloads for each part that it takes, without the parameter that names the part. */
export type ByPart = Partial<Record<DatePart, readonly StrictOverload[]>>;

const PARTS = [...new Set(PART_SPELLINGS.values())];

export function knownPart(spelling: string): DatePart {
  const part = datePartNamed(spelling);
  if (!part) throw invalidInput(`${quoteExcerpt(spelling)} is not a part of a date or a time.`);
  return part;
}

const partNumber = defineHost({
  name: "part_number",
  prepare: () => (spelling: string) => BigInt(PARTS.indexOf(knownPart(spelling))),
});

function numberOfPart(k: Kernel, spelling: Text): Exact {
  const position = positionAmong(k, spelling, [...PART_SPELLINGS.keys()]);
  const numbers = Array.from(PART_SPELLINGS.values(), (part) => BigInt(PARTS.indexOf(part)));
  const found = integerTable(k, numbers)(clampedIndex(position, numbers.length));
  return withSlowPath(k, found, position.lt(0), [partNumber, { params: [VARCHAR], returns: INTEGER }, spelling]);
}

/** Computes every part that takes the parameters of `model`, and picks the one that each row names. */
function anyPart(name: string, byPart: ByPart, model: StrictOverload): StrictOverload {
  return strict([VARCHAR, ...model.params], model.returns, (k, spelling: Text, ...args) => {
    const number = numberOfPart(k, spelling);
    const options = PARTS.flatMap((part, i) => {
      const overload = byPart[part]?.find(({ params }) => params[0] === model.params[0]);
      return overload ? [{ overload, isNamed: number.eq(i) }] : [];
    });
    const isTaken = options.reduce((any, { isNamed }) => any.or(isNamed), k.b.bool(false));
    k.fail(isTaken.not(), "invalid-input", `${name} does not take this part of a ${typeName(model.params[0]!)}.`);
    return options
      .map(({ overload, isNamed }) => overload.emit(restricted(k, isNamed), ...args))
      .reduce((rest, value, i) => selectStaged(options[i]!.isNamed, value, rest));
  });
}

/** The overloads of a function whose first argument names a part. All that take seconds must give one type. */
export function afterPartName(name: string, byPart: ByPart, arg: Argument | undefined): StrictOverload[] {
  if (arg?.constant === undefined) return byPart.second!.map((model) => anyPart(name, byPart, model));
  const part = knownPart(constantText(arg, "A date part", "second"));
  if (!byPart[part]) throw invalidInput(`${name} does not take the part ${part}.`);
  return byPart[part].map((overload) => ({
    ...overload,
    params: [VARCHAR, ...overload.params],
    emit: (k, _, ...args) => overload.emit(k, ...args),
  }));
}

export function mapParts<Entry>(
  entries: Partial<Record<DatePart, Entry>>,
  overloadsOf: (entry: Entry) => readonly StrictOverload[],
): ByPart {
  return Object.fromEntries(Object.entries(entries).map(([part, entry]) => [part, overloadsOf(entry)]));
}
