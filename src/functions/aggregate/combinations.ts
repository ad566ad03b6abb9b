// The aggregates that join their values with one operator.

import { type Layout, layoutOfType } from "../../storage/layout.ts";
import { type Datum, present, selectStaged, type Staged } from "../../storage/staged/datum.ts";
import { Text } from "../../storage/staged/text.ts";
import { BIT, DOUBLE, type SqlType, UHUGEINT } from "../../types/sql-type.ts";
import type { Accumulator, Cell } from "../accumulators.ts";
import { INTEGER_TYPES } from "../coercion.ts";
import type { AggregateDefinition, AggregateOverload, Library, StrictOverload } from "../definition.ts";
import type { Kernel } from "../kernel.ts";
import { deferred } from "./modifiers.ts";

/** `operator` names a scalar function that is associative and commutative on the type. */
function combining(operator: string, type: SqlType, library: Library): AggregateOverload {
  const offer = (k: Kernel, cell: Cell, { value, valid }: Datum): void => {
    const { emit } = library.scalar(operator, [{ type }, { type }]) as StrictOverload;
    const kept = cell.get();
    const joined = (): Staged => emit(k, kept.value, value);
    if (!(value instanceof Text)) return cell.setWhen(valid, present(k.b, selectStaged(kept.valid, joined(), value)));
    k.b.if(valid, () =>
      k.b.if(
        kept.valid,
        () => cell.set(present(k.b, joined())),
        () => cell.set(present(k.b, value)),
      ),
    );
  };
  const accumulator: Accumulator = {
    name: `combine ${operator}`,
    layouts: (): Layout[] => [layoutOfType(type, true)],
    update: (k, [cell], valid, [arg]) => offer(k, cell!, { value: arg!.value, valid }),
    merge: (k, [cell], [other]) => offer(k, cell!, other!),
  };
  const fold = { accumulators: [accumulator], finish: (_: Kernel, result: Datum) => result };
  // A string that is computed lasts no longer than its vector, so none is left in a state.
  return { params: [type], returns: type, ...(type.id === "BIT" ? deferred(fold, 1) : fold) };
}

function bitwise(operator: string): AggregateDefinition["overloads"] {
  return (_, library) => [...INTEGER_TYPES, UHUGEINT, BIT].map((type) => combining(operator, type, library));
}

export const COMBINATIONS: readonly AggregateDefinition[] = [
  {
    name: "product",
    doc: "The product, as a DOUBLE.",
    example: { sql: "product(x)", result: "12.0" },
    overloads: (_, library) => [combining("*", DOUBLE, library)],
  },
  {
    name: "bit_and",
    doc: "The bits that every value has.",
    example: { sql: "bit_and(x + 1)", result: "2" },
    overloads: bitwise("&"),
  },
  {
    name: "bit_or",
    doc: "The bits that any value has.",
    example: { sql: "bit_or(x)", result: "7" },
    overloads: bitwise("|"),
  },
  {
    name: "bit_xor",
    doc: "The bits that an odd number of values have.",
    example: { sql: "bit_xor(x)", result: "5" },
    overloads: bitwise("xor"),
  },
];
