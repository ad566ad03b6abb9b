import { Exact, type ExactOperand } from "../../jit/exact.ts";
import type { Value } from "../../jit/value.ts";
import { finiteRange, isZoned, MICROS_PER_DAY, rangeOfType, type SqlType } from "../../types/sql-type.ts";
import { type Civil, civilOfDays, DAYS_PER_CYCLE } from "../../types/time/calendar.ts";
import type { Kernel } from "../kernel.ts";
import { fitted } from "../numeric/numbers.ts";
import { offsetAt, toWall } from "./zones.ts";

// The arithmetic counts years from March, which puts the leap day last and makes every step a division by a constant.
const DAYS_FROM_MARCH_OF_YEAR_0 = 719_468;
const DAYS_PER_FOUR_YEARS = 1461;
const DAYS_PER_FIVE_MONTHS = 153;

export function civilOf(days: Exact): Civil<Exact> {
  const quarterDays = days.add(DAYS_FROM_MARCH_OF_YEAR_0).mul(4).add(3);
  const inCentury = quarterDays.floorMod(DAYS_PER_CYCLE).floorDiv(4).mul(4).add(3);
  const fifthDays = inCentury.floorMod(DAYS_PER_FOUR_YEARS).floorDiv(4).mul(5).add(2);
  const fromMarch = fifthDays.floorDiv(DAYS_PER_FIVE_MONTHS);
  const isNextYear = Exact.of(fromMarch.ge(10));
  const yearAt = (day: bigint): bigint => BigInt(civilOfDays(Number(day)).year);
  return {
    year: quarterDays
      .floorDiv(DAYS_PER_CYCLE)
      .mul(100)
      .add(inCentury.floorDiv(DAYS_PER_FOUR_YEARS))
      .add(isNextYear)
      .assume({ min: yearAt(days.range.min), max: yearAt(days.range.max) }),
    month: fromMarch.add(3).sub(isNextYear.mul(12)).assume({ min: 1n, max: 12n }),
    day: fifthDays.floorMod(DAYS_PER_FIVE_MONTHS).floorDiv(5).add(1),
  };
}

/** Months since January of year 0. */
export function monthNumber({ year, month }: { year: Exact; month: ExactOperand }): Exact {
  return year.mul(12).add(month).sub(1);
}

/** The first day of a month that is counted as by `monthNumber`. */
export function monthStart(months: Exact): Exact {
  const fromMarch = months.sub(2);
  const year = fromMarch.floorDiv(12);
  const leapDays = year.floorDiv(4).sub(year.floorDiv(100)).add(year.floorDiv(400));
  const inYear = fromMarch.floorMod(12).mul(DAYS_PER_FIVE_MONTHS).add(2).floorDiv(5);
  return year.mul(365).add(leapDays).add(inYear).sub(DAYS_FROM_MARCH_OF_YEAR_0);
}

export function yearStart(year: Exact): Exact {
  return monthStart(year.mul(12));
}

/** From 1 for Monday. */
export function isoWeekday(days: Exact): Exact {
  return days.add(3).floorMod(7).add(1);
}

/** A week belongs to the ISO year of its Thursday. */
export function thursdayOf(days: Exact): Exact {
  return days.add(3).floorDiv(7).mul(7);
}

export function isoYear(days: Exact): Exact {
  return civilOf(thursdayOf(days)).year;
}

/** From 0 for Sunday. */
export function weekday(days: Exact): Exact {
  return days.add(4).floorMod(7);
}

export function dayOfYear(days: Exact): Exact {
  return days
    .sub(yearStart(civilOf(days).year))
    .assume({ min: 0n, max: 365n })
    .add(1);
}

export function isoWeek(days: Exact): Exact {
  return dayOfYear(thursdayOf(days)).add(6).floorDiv(7);
}

/** A day that the new month lacks becomes its last. */
export function addMonths(days: Exact, months: Exact): Exact {
  const civil = civilOf(days);
  const target = monthNumber(civil).add(months);
  return monthStart(target)
    .add(civil.day)
    .min(monthStart(target.add(1)))
    .sub(1);
}

/** A date or a timestamp as a calendar and a clock show it. Each form is staged only if it is asked for. */
export class Moment {
  readonly #k: Kernel;
  readonly #value: Exact;
  readonly #type: SqlType;
  #wall: Exact | undefined;

  /** `value` is a finite DATE, TIMESTAMP or TIMESTAMPTZ, or a TIME. */
  constructor(k: Kernel, value: Exact, type: SqlType) {
    this.#k = k;
    this.#value = value.assume(finiteRange(type));
    this.#type = type;
  }

  get isDate(): boolean {
    return this.#type.id === "DATE";
  }

  /** Microseconds since 1970 in UTC. */
  get instant(): Exact {
    return this.isDate ? this.#value.mul(MICROS_PER_DAY) : this.#value;
  }

  /** Microseconds since 1970 on the clock. */
  get micros(): Exact {
    return (this.#wall ??= isZoned(this.#type) ? toWall(this.#k, this.#value) : this.instant);
  }

  /** Seconds ahead of UTC. */
  get offset(): Exact {
    return isZoned(this.#type) ? offsetAt(this.#k, this.#value) : Exact.constant(this.#k.b, 0);
  }

  get days(): Exact {
    return this.isDate ? this.#value : this.micros.floorDiv(MICROS_PER_DAY);
  }

  get microsOfDay(): Exact {
    return this.clock(1n, MICROS_PER_DAY);
  }

  /** What a hand of the clock shows that moves every `step` microseconds and has `steps` places. */
  clock(step: bigint, steps: bigint): Exact {
    return this.isDate ? Exact.constant(this.#k.b, 0) : this.micros.floorDiv(step).floorMod(steps);
  }

  get civil(): Civil<Exact> {
    return civilOf(this.days);
  }
}

export function isInfinite(value: Exact, type: SqlType): Value {
  return value.within(finiteRange(type)).not();
}

/** The moment of a value, for a function that is NULL at the infinities. */
export function finiteMoment(k: Kernel, value: Exact, type: SqlType): Moment {
  k.nullWhen(isInfinite(value, type));
  return new Moment(k, value, type);
}

/** Maps one date or timestamp to another. An infinity stays one, and `reject` gets the rows that do not fit. */
export function keepingInfinity(
  value: Exact,
  [from, to]: readonly [SqlType, SqlType],
  reject: (rows: Value) => void,
  compute: (finite: Exact) => Exact,
): Exact {
  const infinite = isInfinite(value, from);
  const result = fitted(
    to,
    (rows) => reject(rows.and(infinite.not())),
    () => compute(value.assume(finiteRange(from))),
  );
  const { min, max } = rangeOfType(to);
  return Exact.select(infinite, Exact.select(value.lt(0), min, max), result);
}
