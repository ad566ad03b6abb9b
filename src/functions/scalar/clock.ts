import type { Exact } from "../../jit/exact.ts";
import { DATE, type SqlType, TIME, TIMESTAMP, TIMESTAMPTZ, TIMETZ } from "../../types/sql-type.ts";
import type { ScalarDefinition } from "../definition.ts";
import { strict } from "../overload.ts";
import { Moment } from "../time/calendar.ts";
import { packedTime } from "../time/zones.ts";

function ofClock(returns: SqlType, read: (now: Moment) => Exact): ScalarDefinition["overloads"] {
  const overload = strict([], returns, (k, now: Exact) => read(new Moment(k, now, TIMESTAMPTZ)));
  return () => [{ ...overload, readsClock: true }];
}

export const CLOCK: readonly ScalarDefinition[] = [
  {
    name: "now",
    aliases: ["current_timestamp", "get_current_timestamp", "transaction_timestamp"],
    doc: "When the statement began, to the millisecond, as a TIMESTAMPTZ.",
    example: { sql: "now() = current_timestamp", result: "true" },
    overloads: ofClock(TIMESTAMPTZ, ({ instant }) => instant),
  },
  {
    name: "today",
    aliases: ["current_date"],
    doc: "The DATE of `now()`, in `TimeZone`.",
    example: { sql: "today() - current_date", result: "0" },
    overloads: ofClock(DATE, ({ days }) => days),
  },
  {
    name: "current_localtimestamp",
    aliases: ["localtimestamp"],
    doc: "`now()` as a TIMESTAMP, in `TimeZone`.",
    example: { sql: "typeof(localtimestamp)", result: "TIMESTAMP" },
    overloads: ofClock(TIMESTAMP, ({ micros }) => micros),
  },
  {
    name: "current_localtime",
    aliases: ["localtime"],
    doc: "The TIME of `now()`, in `TimeZone`.",
    example: { sql: "typeof(localtime)", result: "TIME" },
    overloads: ofClock(TIME, ({ microsOfDay }) => microsOfDay),
  },
  {
    name: "get_current_time",
    aliases: ["current_time"],
    doc: "The time of `now()`, with the offset of `TimeZone`.",
    example: { sql: "typeof(current_time)", result: "TIME WITH TIME ZONE" },
    overloads: ofClock(TIMETZ, ({ microsOfDay, offset }) => packedTime({ micros: microsOfDay, offset })),
  },
];
