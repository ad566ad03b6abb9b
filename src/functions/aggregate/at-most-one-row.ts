import type { Value } from "../../jit/value.ts";
import { BOOLEAN } from "../../types/sql-type.ts";
import type { BoundScalar } from "../definition.ts";
import { strict } from "../overload.ts";

/** Fails if a scalar subquery has several rows, and is TRUE otherwise. Only plans call it, so it is not in the library. */
export const AT_MOST_ONE_ROW: BoundScalar = {
  name: "at_most_one_row",
  ...strict([BOOLEAN], BOOLEAN, (k, hasSeveral) => {
    k.fail(hasSeveral as Value, "invalid-input", "A subquery that is used as a value gave more than one row.");
    return (hasSeveral as Value).not();
  }),
};
