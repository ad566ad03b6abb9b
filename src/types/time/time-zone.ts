import { childTypes, mapType, someType } from "../nested-type.ts";
import { isZoned, type SqlType } from "../sql-type.ts";
import type { IntervalValue } from "../value.ts";
import { DAYS_PER_CYCLE } from "./calendar.ts";

// Instants and readings of a wall clock are seconds since 1970 here, and an offset is the seconds ahead of UTC.

/** From the instant `at` on, clocks are `offset` ahead. */
export interface Transition {
  readonly at: number;
  readonly offset: number;
}

/** No zone changes its offset twice within this many seconds, which are three days. */
export const MIN_TRANSITION_GAP = 2 ** 18;
/** No zone changed its offset before 1830, and none plans a change of its rules after 2104. */
export const FIRST_CHANGE = -131 * 2 ** 25;
export const LAST_CHANGE = 126 * 2 ** 25;
/** Zones apply no further from 1970, so that adding an offset never leaves the range of a timestamp. */
export const FURTHEST = 9_223_371_000_000;

/** Transitions are searched for a stretch at a time, of about a year. */
const STRETCH = 2 ** 25;
const CYCLE = DAYS_PER_CYCLE * 86_400;
const FIXED_NAME = /^(?:UTC|GMT)(?:([+-])(\d\d?)(?::?(\d\d))?)?$/i;
const PRINTED_OFFSET = /([+−-])(\d\d):(\d\d)(?::(\d\d))?$/;

export function offsetOfFields(sign = "+", hours = "0", minutes = "0", seconds = "0"): number {
  return (sign === "+" ? 1 : -1) * ((Number(hours) * 60 + Number(minutes)) * 60 + Number(seconds)) || 0;
}

/** A zone's rules, which `Intl` knows but tells only an instant at a time. */
export class TimeZone {
  readonly name: string;
  private readonly rules: Intl.DateTimeFormat | number;
  private readonly stretches = new Map<number, Transition[]>();

  constructor(name: string, rules: Intl.DateTimeFormat | number) {
    this.name = name;
    this.rules = rules;
  }

  /** Its offset, if that never changes. */
  get fixedOffset(): number | undefined {
    return typeof this.rules === "number" ? this.rules : undefined;
  }

  offsetAt(instant: number): number {
    if (Math.abs(instant) > FURTHEST) return 0;
    if (typeof this.rules === "number") return this.rules;
    const cycles = Math.max(0, Math.floor((instant - LAST_CHANGE) / CYCLE));
    const near = Math.max(FIRST_CHANGE, instant - cycles * CYCLE);
    return this.stretch(Math.floor(near / STRETCH)).findLast(({ at }) => at <= near)!.offset;
  }

  offsetNow(): number {
    return this.offsetAt(Date.now() / 1000);
  }

  /** A reading that comes twice is taken as the later, and one that is skipped as if clocks had not yet changed. */
  offsetOfWall(wall: number): number {
    if (Math.abs(wall) > FURTHEST) return 0;
    const before = this.offsetAt(wall - MIN_TRANSITION_GAP / 2);
    const after = this.offsetAt(wall + MIN_TRANSITION_GAP / 2);
    return before === after || this.offsetAt(wall - after) === after ? after : before;
  }

  /** The offset at `from` or earlier, and then each change up to `to` or later. */
  transitions(from: number, to: number): Transition[] {
    const found: Transition[] = [];
    for (let index = Math.floor(from / STRETCH); index * STRETCH <= to; index++)
      found.push(...this.stretch(index).filter(({ offset }, i) => i > 0 || offset !== found.at(-1)?.offset));
    return found;
  }

  private stretch(index: number): Transition[] {
    let found = this.stretches.get(index);
    if (found) return found;
    const start = index * STRETCH;
    found = [{ at: start, offset: this.offsetFromIntl(start) }];
    for (let end = start + MIN_TRANSITION_GAP; end <= start + STRETCH; end += MIN_TRANSITION_GAP) {
      const offset = this.offsetFromIntl(end);
      if (offset === found.at(-1)!.offset) continue;
      let at = end;
      for (let step = MIN_TRANSITION_GAP / 2; step >= 1; step /= 2)
        if (this.offsetFromIntl(at - step) === offset) at -= step;
      found.push({ at, offset });
    }
    this.stretches.set(index, found);
    return found;
  }

  private offsetFromIntl(instant: number): number {
    if (typeof this.rules === "number") return this.rules;
    return offsetOfFields(...(PRINTED_OFFSET.exec(this.rules.format(instant * 1000))?.slice(1) ?? []));
  }
}

export const UTC = new TimeZone("UTC", 0);

const zones = new Map([["utc", UTC]]);

/** An IANA name in any case, or an offset such as `UTC+05:30`. */
export function zoneNamed(name: string): TimeZone | undefined {
  const zone = zones.get(name.toLowerCase()) ?? openZone(name);
  if (zone) zones.set(name.toLowerCase(), zone);
  return zone;
}

function openZone(name: string): TimeZone | undefined {
  const [isFixed, sign, hours, minutes] = FIXED_NAME.exec(name) ?? [];
  if (isFixed) {
    const isValid = Number(hours ?? 0) < 24 && Number(minutes ?? 0) < 60;
    return isValid ? new TimeZone(name.toUpperCase(), offsetOfFields(sign, hours, minutes)) : undefined;
  }
  if (!/^[a-z]/i.test(name)) return undefined;
  try {
    const rules = new Intl.DateTimeFormat("en-US", { timeZone: name, timeZoneName: "longOffset", year: "numeric" });
    const known = rules.resolvedOptions().timeZone;
    return new TimeZone(known.toLowerCase() === name.toLowerCase() ? known : name, known === "UTC" ? 0 : rules);
  } catch {
    return undefined;
  }
}

/** Whether the length of an interval may depend on where it starts. */
export function stepsByCalendar({ months, days }: IntervalValue, zone: string): boolean {
  return months !== 0 || (days !== 0 && zoneNamed(zone)!.fixedOffset === undefined);
}

/** Whether the text of a value, or its meaning, depends on the `TimeZone` setting. */
export function needsZone(type: SqlType): boolean {
  return someType(type, (part) => isZoned(part) || part.id === "TIMETZ");
}

/** The type, with the zone in which its values are written and read as text. */
export function withZone(type: SqlType, zone: string): SqlType {
  if (!needsZone(type)) return type;
  const children = childTypes(type).map((child) => withZone(child, zone));
  if (type.id === "MAP") return mapType(withZone(type.key, zone), withZone(type.value, zone));
  if (type.id === "STRUCT")
    return { ...type, fields: type.fields.map(({ name }, i) => ({ name, type: children[i]! })) };
  return "element" in type ? { ...type, element: children[0]! } : ({ ...type, zone } as SqlType);
}

export function zoneOfType(type: SqlType): TimeZone {
  return "zone" in type && type.zone ? zoneNamed(type.zone)! : UTC;
}
