import { layoutOfType, VIEW_BYTES } from "../../storage/layout.ts";
import { loadDatum, present, type Staged, storeDatum } from "../../storage/staged/datum.ts";
import type { Text } from "../../storage/staged/text.ts";
import { type DatePart, datePartNamed, PART_SPELLINGS } from "../../types/time/date-parts.ts";
import { quoteExcerpt } from "../../types/text/parse.ts";
import { BOOLEAN, typeName, VARCHAR } from "../../types/sql-type.ts";
import type { Argument, StrictOverload } from "../definition.ts";
import { defineHost } from "../kernel.ts";
import { constantText, strict } from "../overload.ts";
import { partNamed } from "../time/part-names.ts";
import { invalidInput } from "../../types/diagnostic.ts";

/** A function's overloads for each part that it takes, without the parameter that names the part. */
export type ByPart = Partial<Record<DatePart, readonly StrictOverload[]>>;

const PARTS = [...new Set(PART_SPELLINGS.values())];

export function knownPart(spelling: string): DatePart {
  const part = datePartNamed(spelling);
  if (!part) throw invalidInput(`${quoteExcerpt(spelling)} is not a part of a date or a time.`);
  return part;
}

/** It is called only to fail, with a message that has the spelling. */
const checkPart = defineHost({ name: "check_part", prepare: () => (spelling: string) => !knownPart(spelling) });

/** Branches to the part that each row names, among those that take the parameters of `model`. */
function anyPart(name: string, byPart: ByPart, model: StrictOverload): StrictOverload {
  return strict([VARCHAR, ...model.params], model.returns, (k, spelling: Text, ...args) => {
    const { b } = k;
    const named = partNamed(k, spelling, PARTS);
    k.callHost(checkPart, { params: [VARCHAR], returns: BOOLEAN }, [spelling], named.lt(0));
    const [layout, slot] = [layoutOfType(model.returns, true), k.cache(VIEW_BYTES + 1)];
    const result = { data: slot, validity: slot, validityOffset: VIEW_BYTES };
    const isTaken = b.variable(b.bool(true));
    b.block((done) => {
      PARTS.forEach((part, i) => {
        const overload = byPart[part]?.find(({ params }) => params[0] === model.params[0]);
        if (!overload) return;
        b.if(named.eq(i), () => {
          storeDatum(layout, result, k.apply(overload, ...args.map((arg) => present(b, arg))));
          done();
        });
      });
      isTaken.set(b.bool(false));
    });
    k.fail(isTaken.get().not(), "invalid-input", `${name} does not take this part of a ${typeName(model.params[0]!)}.`);
    const { value, valid } = loadDatum(layout, result);
    k.nullWhen(valid.not());
    return value as Staged;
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
