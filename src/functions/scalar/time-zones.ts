import { Exact } from "../../jit/exact.ts";
import type { Interval } from "../../storage/staged/datum.ts";
import type { Text } from "../../storage/staged/text.ts";
import { MICROS_PER_SECOND } from "../../types/time/calendar.ts";
import {
  INTERVAL,
  MICROS_PER_DAY,
  TIMESTAMP,
  TIMESTAMP_NS,
  TIMESTAMPTZ,
  TIMESTAMPTZ_NS,
  TIMETZ,
  VARCHAR,
} from "../../types/sql-type.ts";
import { MAX_OFFSET } from "../../types/time/time-with-offset.ts";
import type { Argument, StrictOverload } from "../definition.ts";
import type { Kernel } from "../kernel.ts";
import { overflowIn } from "../numeric/numbers.ts";
import { strict } from "../overload.ts";
import { convertMoment } from "../casts/temporal.ts";
import { offsetAt, packedTime, unpackedTime, zoneArgument } from "../time/zones.ts";

const COUNTERPARTS = [
  [TIMESTAMP, TIMESTAMPTZ],
  [TIMESTAMPTZ, TIMESTAMP],
  [TIMESTAMP_NS, TIMESTAMPTZ_NS],
  [TIMESTAMPTZ_NS, TIMESTAMP_NS],
] as const;

function atOffset(k: Kernel, time: Exact, offset: Exact): Exact {
  k.fail(offset.abs().gt(MAX_OFFSET), "overflow", "An offset from UTC must be less than 16 hours.");
  const own = unpackedTime(time);
  const micros = own.micros.add(offset.sub(own.offset).mul(MICROS_PER_SECOND)).floorMod(MICROS_PER_DAY);
  return packedTime({ micros, offset });
}

/** The overloads of `timezone` that `AT TIME ZONE` stands for. */
export function zoneChanges([name]: readonly Argument[]): StrictOverload[] {
  return [
    ...COUNTERPARTS.map(([from, to]) =>
      strict([VARCHAR, from], to, (k, text: Text, value: Exact) =>
        convertMoment(k, value, [from, to], overflowIn(k, "a change of zone", to), () => zoneArgument(name!, text)),
      ),
    ),
    strict([VARCHAR, TIMETZ], TIMETZ, (k, text: Text, time: Exact) => {
      const now = Exact.constant(k.b, Date.now() * 1000);
      return atOffset(k, time, offsetAt(k, now, zoneArgument(name!, text)));
    }),
    strict([INTERVAL, TIMETZ], TIMETZ, (k, { micros }: Interval, time: Exact) =>
      atOffset(k, time, micros.div(MICROS_PER_SECOND)),
    ),
  ];
}
