import type { Value } from "../../jit/value.ts";
import type { Datum } from "../../storage/staged/datum.ts";
import type { Text } from "../../storage/staged/text.ts";
import type { Kernel } from "../kernel.ts";
import { lanesBefore } from "../text/bytes.ts";
import { type Table } from "./table.ts";
import { backtrack, SLOT_BYTES, TRAIL_BYTES, walk } from "./walks.ts";

/** The most working memory that one string may need. */
export const MAX_SCRATCH_BYTES = 2 ** 24;

/** The first offset from `from` at which three of the bytes of the table's prefix are in place, or -1. */
function firstCandidate({ prefix = [] }: Table, { data, length }: Text, from: Value): Value {
  if (prefix.length < 2) return from;
  const places = [...new Set([0, prefix.length >> 1, prefix.length - 1])];
  const isInPlace = (at: Value, place: number): Value => {
    const [bytes, set] = [data.add(at).load("u8", place, 16), prefix[place]!];
    const tests = set.flatMap((low, i) => (i % 2 ? [] : bytes.sub(low).le(set[i + 1]! - 1 - low)));
    return tests.reduce((any, each) => any.or(each));
  };
  const [{ b }, end] = [from, length.sub(prefix.length - 1)];
  const found = b.variable(end);
  const searchBlock = (at: Value, exit: () => void): void => {
    const fits = places.map((place) => isInPlace(at, place)).reduce((all, each) => all.and(each));
    b.if(fits.any(), () => {
      found.set(at.add(lanesBefore(fits)));
      exit();
    });
  };
  b.for(from, end, searchBlock, 16);
  return b.select(found.get().lt(end), found.get(), -1);
}

/** Whether a string would need more working memory than the limit. */
export function isTooLong({ needsTrail, markRows }: Table, { length }: Text): Value {
  return needsTrail ? length.ge(Math.floor(MAX_SCRATCH_BYTES / (markRows + TRAIL_BYTES))) : length.b.bool(false);
}

export function hasMatch(k: Kernel, table: Table, text: Text): Value {
  if (table.needsTrail) return new Matcher(k, table, text).find(k.b.i32(0));
  const start = k.b.variable(firstCandidate(table, text, k.b.i32(0)));
  k.b.if(start.get().ge(0), () => start.set(walk(k.b, k.data(table.bytes), text.data, text.length, start.get())[0]));
  return start.get().ge(0);
}

/** The staged search of one string, which must not be too long. */
export class Matcher {
  private readonly k: Kernel;
  private readonly table: Table;
  private readonly text: Text;
  private readonly slots: Value;
  private readonly marks: Value;
  private readonly trail: Value;

  constructor(k: Kernel, table: Table, text: Text) {
    const positions = text.length.add(1);
    // A row of marks is read and written sixteen bytes at a time.
    const markBytes = positions.mul(table.markRows).add(31).and(-16);
    this.k = k;
    this.table = table;
    this.text = text;
    this.slots = k.scratch(positions.mul(TRAIL_BYTES).add(markBytes).add(SLOT_BYTES));
    this.marks = this.slots.add(SLOT_BYTES);
    this.trail = this.marks.add(markBytes);
    k.b.for(this.marks, this.trail, (at) => at.store(k.b.i32(0).broadcast(4)), 16);
  }

  /** Looks for the first match from a byte offset. */
  find(from: Value): Value {
    const { k, table, text, slots, marks, trail } = this;
    const { b } = k;
    const isFound = b.variable(b.bool(false));
    b.block((none) => {
      let start = firstCandidate(table, text, from);
      none(start.lt(0));
      if (table.screen) [start] = walk(b, k.data(table.screen), text.data, text.length, start);
      none(start.lt(0));
      isFound.set(backtrack(b, k.data(table.bytes), text.data, text.length, start, slots, marks, trail)[0]);
    });
    return isFound.get();
  }

  /** Lets a search start at the end of a match. The marks past it are still failures, so all searches together are linear. */
  resumeAt(end: Value): void {
    const { b } = end;
    const positions = this.text.length.add(1);
    b.for(0, this.table.markRows, (row) => this.marks.add(row.mul(positions).add(end)).store(b.constant("u8", 0)));
  }

  /** The byte offsets of a group of the last match. They are equal if it took no part. */
  group(group: number | Value): { start: Value; end: Value } {
    const [place, offset] = typeof group === "number" ? [this.slots, 8 * group] : [this.slots.at(group, 8), 0];
    const [start, end] = [0, 4].map((at) => place.load("i32", offset + at).max(0));
    return { start: start!, end: end! };
  }

  /** The text of a group of the last match, or NULL if it took no part. */
  captured(group: number): Datum<Text> {
    const { start, end } = this.group(group);
    return { value: this.text.slice(start, end.sub(start)), valid: this.slots.load("i32", 8 * group).ge(0) };
  }

  /** The text of a group if there was a match, and otherwise nothing, or with `keepsUnmatched` the whole string. */
  capturedIf(isFound: Value, group: number, keepsUnmatched: boolean): Text {
    const [{ b }, { text }, { start, end }] = [isFound, this, this.group(group)];
    return text.slice(b.select(isFound, start, 0), b.select(isFound, end.sub(start), keepsUnmatched ? text.length : 0));
  }
}
