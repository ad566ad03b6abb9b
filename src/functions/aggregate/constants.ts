import { QueryError } from "../../types/diagnostic.ts";
import { isListOrArray } from "../../types/nested-type.ts";
import type { SqlValue } from "../../types/value.ts";
import type { Argument } from "../definition.ts";
import { scaleOf } from "../numeric/numbers.ts";

/** The value of an argument that must be the same for every row. */
export function constantOf({ constant }: Argument, role: string): SqlValue {
  if (constant !== undefined) return constant;
  throw new QueryError({ code: "invalid-query", message: `${role} must be a constant.` });
}

/** Where a quantile, or each of a list, lies among the values. A negative fraction counts from the top. */
export interface Fractions {
  readonly values: readonly number[];
  readonly isList: boolean;
  readonly fromTop: boolean;
}

export function fractionsOf(arg: Argument, least: number): Fractions {
  const given = constantOf(arg, "A quantile's fraction");
  const isList = Array.isArray(given);
  const type = isListOrArray(arg.type) ? arg.type.element : arg.type;
  const values = ((isList ? given : [given]) as SqlValue[]).map((value) =>
    typeof value === "bigint" ? Number(`${value}e-${scaleOf(type)}`) : typeof value === "number" ? value : NaN,
  );
  const refuse = (message: string): never => {
    throw new QueryError({ code: "invalid-query", message });
  };
  if (!values.every((value) => value >= least && value <= 1))
    refuse(`A quantile's fraction must be a number from ${least} to 1.`);
  const fromTop = values.some((value) => value < 0);
  if (fromTop && values.some((value) => value > 0)) refuse("The fractions of one quantile must have the same sign.");
  return { values: values.map(Math.abs), isList, fromTop };
}
