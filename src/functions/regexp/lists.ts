import type { Value } from "../../jit/value.ts";
import { type Datum, present } from "../../storage/staged/datum.ts";
import { ListBuilder } from "../../storage/staged/nested.ts";
import type { Text } from "../../storage/staged/text.ts";
import { type ListType, listType } from "../../types/nested-type.ts";
import { VARCHAR } from "../../types/sql-type.ts";
import type { Kernel } from "../kernel.ts";
import { byteAt, characterBytes } from "../text/bytes.ts";
import { Matcher } from "./matcher.ts";
import type { Table } from "./table.ts";

export const TEXTS = listType(VARCHAR);

function pastCharacter(text: Text, at: Value): Value {
  return at.add(characterBytes(byteAt(text, at)));
}

/** A list of what `describe` makes of each match. A search that gets no further passes a character. */
export function listMatches(
  k: Kernel,
  table: Table,
  text: Text,
  type: ListType,
  describe: (matcher: Matcher) => Datum,
): Text {
  const { b } = k;
  const [matcher, list, from] = [new Matcher(k, table, text), new ListBuilder(k, type), b.variable(b.i32(0))];
  b.loop(({ exit }) => {
    exit(matcher.find(from.get()).not());
    list.append(describe(matcher));
    const { start, end } = matcher.group(0);
    matcher.resumeAt(end);
    from.set(b.select(end.eq(start), pastCharacter(text, end), end));
    exit(from.get().gt(text.length));
  });
  return list.finish();
}

/** An empty match at the start of a part ends that part after one character. */
export function splitAtMatches(k: Kernel, table: Table, text: Text): Text {
  const { b } = k;
  const [matcher, list, from] = [new Matcher(k, table, text), new ListBuilder(k, TEXTS), b.variable(b.i32(0))];
  const appendUpTo = (end: Value): void => list.append(present(b, text.slice(from.get(), end.sub(from.get()))));
  b.while(
    () => from.get().lt(text.length),
    ({ exit }) => {
      exit(matcher.find(from.get()).not());
      const { start, end } = matcher.group(0);
      const [isStuck, next] = [end.eq(from.get()), pastCharacter(text, end)];
      exit(isStuck.and(next.eq(text.length)));
      appendUpTo(b.select(isStuck, next, start));
      matcher.resumeAt(end);
      from.set(b.select(isStuck, next, end));
    },
  );
  appendUpTo(text.length);
  return list.finish();
}
