import { Exact } from "../../jit/exact.ts";
import type { Interval } from "../../storage/staged/datum.ts";
import { MICROS_PER_SECOND } from "../../types/time/calendar.ts";
import { MICROS_PER_DAY } from "../../types/sql-type.ts";
import { addMonths, civilOf, monthNumber } from "./calendar.ts";
import type { Kernel } from "../kernel.ts";
import { fixedOffsetOf, offsetAt, toInstant, toWall, type Zone } from "./zones.ts";

/** Arithmetic on finite instants, in the days and months of a zone. A day need not have 24 hours. */
export class ZonedCalendar {
  private readonly k: Kernel;
  private readonly zone: Zone;
  readonly hasEvenDays: boolean;

  constructor(k: Kernel, zone: Zone = k.zone) {
    this.k = k;
    this.zone = zone;
    this.hasEvenDays = fixedOffsetOf(zone) !== undefined;
  }

  wall(instant: Exact): Exact {
    return toWall(this.k, instant, this.zone);
  }

  instant(wall: Exact): Exact {
    return toInstant(this.k, wall, this.zone);
  }

  /** Keeps the time on the clock. If that day skips it, the result is as much later as clocks went forward. */
  addDays(instant: Exact, days: Exact): Exact {
    const rough = instant.add(days.mul(MICROS_PER_DAY));
    if (days.constant === 0n || this.hasEvenDays) return rough;
    const offset = (at: Exact): Exact => offsetAt(this.k, at, this.zone);
    const reached = offset(rough);
    const correction = offset(instant).sub(reached).rem(86_400);
    const corrected = rough.add(correction.mul(MICROS_PER_SECOND));
    return Exact.select(correction.lt(0).and(offset(corrected).ne(reached)), rough, corrected);
  }

  addMonths(instant: Exact, months: Exact): Exact {
    if (months.constant === 0n) return instant;
    const wall = this.wall(instant);
    const day = addMonths(wall.floorDiv(MICROS_PER_DAY), months);
    const moved = this.instant(day.mul(MICROS_PER_DAY).add(wall.floorMod(MICROS_PER_DAY)));
    return this.hasEvenDays ? moved : Exact.select(months.eq(0), instant, moved);
  }

  /** Months, days and then the time, except that DuckDB adds the time first if any field is negative. */
  add(instant: Exact, { months, days, micros }: Interval): Exact {
    const first = Exact.select(months.min(days).min(micros).lt(0), micros, 0);
    return this.addDays(this.addMonths(instant.add(first), months), days).add(micros.sub(first));
  }

  /** How many can be added to `start` without passing `end`. */
  wholeDays(start: Exact, end: Exact): Exact {
    if (this.hasEvenDays) return end.sub(start).floorDiv(MICROS_PER_DAY);
    const nearest = end
      .sub(start)
      .add(MICROS_PER_DAY / 2n)
      .floorDiv(MICROS_PER_DAY);
    return nearest.sub(Exact.of(this.addDays(start, nearest).gt(end)));
  }

  /** Likewise. */
  wholeMonths(start: Exact, end: Exact): Exact {
    const crossed = this.monthOf(end).sub(this.monthOf(start));
    return crossed.sub(Exact.of(this.addMonths(start, crossed).gt(end)));
  }

  /** Counted as by `monthNumber`. */
  monthOf(instant: Exact): Exact {
    return monthNumber(civilOf(this.wall(instant).floorDiv(MICROS_PER_DAY)));
  }
}

/** Measures from the earlier of two values to the later, and negates that if `end` is the earlier. */
export function ordered(start: Exact, end: Exact): { early: Exact; late: Exact; signed: (size: Exact) => Exact } {
  return {
    early: start.min(end),
    late: start.max(end),
    signed: (size) => Exact.select(end.lt(start), size.neg(), size),
  };
}
