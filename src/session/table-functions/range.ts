import { evaluate } from "../../expr/fold.ts";
import { resolveScalar } from "../../functions/resolve.ts";
import { castToParams, operandOf } from "../../lang/sql/bind/expressions/operand.ts";
import { RangeRelation } from "../../storage/scan/range-relation.ts";
import { invalidInput, QueryError, unsupported } from "../../types/diagnostic.ts";
import { finiteRange, MICROS_PER_DAY, rangeContains } from "../../types/sql-type.ts";
import { stepsByCalendar } from "../../types/time/time-zone.ts";
import type { IntervalValue } from "../../types/value.ts";
import { refuseOptions, type TableCall } from "./definition.ts";

/** Row numbers must stay exact as doubles, and morsels countable in 32 bits. */
const MAX_RANGE_ROWS = 2 ** 44;

function lengthOf(name: string, step: IntervalValue, zone: string): bigint {
  if (stepsByCalendar(step, zone)) throw unsupported(`A step of months or zoned days in this ${name}`);
  if (step.days * Number(step.micros) < 0) throw invalidInput(`The step of ${name} cannot have parts of both signs.`);
  return BigInt(step.days) * MICROS_PER_DAY + step.micros;
}

/** `range` or `generate_series` as a table, of integers or timestamps that are evenly apart. */
export function rangeTable(call: TableCall): RangeRelation {
  refuseOptions(call);
  const [{ name, args }, zone] = [call, call.settings.TimeZone];
  const operands = args.map((arg) => operandOf(arg, arg.type.id === "VARCHAR"));
  const { params } = resolveScalar(name, operands);
  const type = params[0]!;
  const values = castToParams(operands, params).map((arg) => evaluate(arg, zone));
  if (values.includes(null)) return new RangeRelation(name, 0n, 1n, 0, type);
  const [start, end, by = 1n] = (args.length === 1 ? [0n, ...values] : values) as [
    bigint,
    bigint,
    (bigint | IntervalValue)?,
  ];
  if ([start, end].some((bound) => !rangeContains(finiteRange(type), { min: bound, max: bound })))
    throw invalidInput(`The bounds of ${name} must be finite.`);
  const step = typeof by === "bigint" ? by : lengthOf(name, by, zone);
  if (step === 0n) throw invalidInput(`The step of ${name} cannot be 0.`);
  const sign = step > 0n ? 1n : -1n;
  const lastDistance = (end - start) * sign - (name === "range" ? 1n : 0n);
  const rows = lastDistance < 0n ? 0 : Number(lastDistance / (step * sign)) + 1;
  if (rows > MAX_RANGE_ROWS)
    throw new QueryError({ code: "limit-exceeded", message: `${name} can give at most 2^44 rows.` });
  return new RangeRelation(name, start, step, rows, type);
}
