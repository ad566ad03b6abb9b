import { Exact } from "../../jit/exact.ts";
import type { Value } from "../../jit/value.ts";
import { Text } from "../../storage/staged/text.ts";
import { BIGINT, BLOB, VARCHAR } from "../../types/sql-type.ts";
import type { ScalarDefinition } from "../definition.ts";
import type { Kernel } from "../kernel.ts";
import { strict } from "../overload.ts";
import {
  asLength,
  characterCount,
  countOccurrences,
  find,
  forEachSeparated,
  sliceCharacters,
  startsCharacter,
} from "../text/strings.ts";

const SUBSTRING_BOUNDS = { min: -(2n ** 32n), max: 2n ** 32n - 1n };

/** Unicode's space separators. */
const SPACES = " \u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u202f\u205f\u3000";

/** `position`, or where that is negative, so far from the end. Characters are counted only if it can be. */
function fromEither(text: Text, position: Exact, ifPositive = position): Exact {
  if (position.range.min >= 0n) return ifPositive;
  return Exact.select(position.lt(0), characterCount(text).add(position), ifPositive);
}

export function substring(k: Kernel, text: Text, position: Exact, ...[length]: Exact[]): Text {
  for (const bound of length ? [position, length] : [position]) {
    k.fail(bound.within(SUBSTRING_BOUNDS).not(), "invalid-input", "The bounds of a substring must be below 2^32.");
  }
  const held = position.assume(SUBSTRING_BOUNDS);
  const start = fromEither(text, held, held.sub(1));
  if (!length) return sliceCharacters(text, start);
  const end = start.add(length.assume(SUBSTRING_BOUNDS));
  return sliceCharacters(text, start.min(end), start.max(end));
}

export function left(k: Kernel, text: Text, count: Exact): Text {
  return sliceCharacters(text, Exact.constant(k.b, 0), fromEither(text, count));
}

export function right(_: Kernel, text: Text, count: Exact): Text {
  return sliceCharacters(text, Exact.select(count.lt(0), count.neg(), characterCount(text).sub(count)));
}

function trim(k: Kernel, text: Text, unwanted: Text, sides: readonly ("start" | "end")[]): Text {
  const { b } = k;
  const edges = { start: b.variable(b.i32(0)), end: b.variable(text.length) };
  const isInside = (at: Value): Value => at.gt(edges.start.get()).and(at.lt(edges.end.get()));
  for (const side of sides) {
    const [edge, step] = [edges[side], side === "start" ? 1 : -1];
    b.while(
      () => edges.start.get().lt(edges.end.get()),
      ({ exit }) => {
        const next = b.variable(edge.get().add(step));
        b.while(
          () => isInside(next.get()).and(startsCharacter(text.data.add(next.get()).load("i8")).not()),
          () => next.set(next.get().add(step)),
        );
        const [from, to] = side === "start" ? [edge.get(), next.get()] : [next.get(), edge.get()];
        exit(find(unwanted, { data: text.data.add(from), length: to.sub(from) }).lt(0));
        edge.set(next.get());
      },
    );
  }
  return text.slice(edges.start.get(), edges.end.get().sub(edges.start.get()));
}

function trimming(...sides: ("start" | "end")[]): ScalarDefinition["overloads"] {
  return () => [
    strict([VARCHAR], VARCHAR, (k, text: Text) => trim(k, text, k.text(SPACES), sides)),
    strict([VARCHAR, VARCHAR], VARCHAR, (k, text: Text, unwanted: Text) => trim(k, text, unwanted, sides)),
  ];
}

function splitPart(k: Kernel, text: Text, separator: Text, position: Exact): Text {
  const { b } = k;
  const fromEnd = position.range.min < 0n ? countOccurrences(b, text, separator).add(position).add(1) : position;
  const wanted = Exact.select(position.lt(0), fromEnd, position.sub(1)).to("i64");
  const [index, end] = [b.variable(b.constant("i64", 0)), b.variable(text.length)];
  const start = forEachSeparated(b, text, separator, (_, to, stop) => {
    end.set(b.select(index.get().eq(wanted), to, text.length));
    stop(index.get().eq(wanted));
    index.set(index.get().add(1));
  });
  const part = text.slice(start, b.select(index.get().eq(wanted), end.get().sub(start), 0));
  if (separator.length.constant) return part;
  const at = fromEither(text, position, position.sub(1));
  return Text.select(separator.length.eq(0), sliceCharacters(text, at, at.add(1)), part);
}

export const TEXT_SLICES: readonly ScalarDefinition[] = [
  {
    name: "length",
    aliases: ["len", "char_length", "character_length"],
    doc: "The number of characters, which are Unicode code points.",
    example: { sql: "length('naïve')", result: "5" },
    overloads: () => [strict([VARCHAR], BIGINT, (_, text: Text) => characterCount(text))],
  },
  {
    name: "strlen",
    doc: "The number of bytes in a string.",
    example: { sql: "strlen('naïve')", result: "6" },
    overloads: () => [strict([VARCHAR], BIGINT, (_, text: Text) => asLength(text.length))],
  },
  {
    name: "octet_length",
    doc: "The number of bytes in a BLOB.",
    example: { sql: "octet_length('a\\x00'::BLOB)", result: "2" },
    overloads: () => [strict([BLOB], BIGINT, (_, blob: Text) => asLength(blob.length))],
  },
  {
    name: "substring",
    aliases: ["substr"],
    doc: "The characters from a position, counted from 1 or back from the end, up to an optional length.",
    example: { sql: "substring('workbench', 5, 3)", result: "ben" },
    overloads: () => [
      strict([VARCHAR, BIGINT], VARCHAR, substring),
      strict([VARCHAR, BIGINT, BIGINT], VARCHAR, substring),
    ],
  },
  {
    name: "left",
    doc: "The first n characters. A negative n leaves that many off the end.",
    example: { sql: "left('workbench', 4)", result: "work" },
    overloads: () => [strict([VARCHAR, BIGINT], VARCHAR, left)],
  },
  {
    name: "right",
    doc: "The last n characters. A negative n leaves that many off the start.",
    example: { sql: "right('workbench', 5)", result: "bench" },
    overloads: () => [strict([VARCHAR, BIGINT], VARCHAR, right)],
  },
  {
    name: "trim",
    doc: "Removes spaces, or the given characters, from both ends.",
    example: { sql: "trim('--a-b--', '-')", result: "a-b" },
    overloads: trimming("start", "end"),
  },
  {
    name: "ltrim",
    doc: "Removes spaces, or the given characters, from the start.",
    example: { sql: "ltrim('007', '0')", result: "7" },
    overloads: trimming("start"),
  },
  {
    name: "rtrim",
    doc: "Removes spaces, or the given characters, from the end.",
    example: { sql: "rtrim('1.500', '0')", result: "1.5" },
    overloads: trimming("end"),
  },
  {
    name: "split_part",
    doc: "The nth part between separators, counted from 1 or back from the end. It is empty if there is none.",
    example: { sql: "split_part('a,b,c', ',', 2)", result: "b" },
    overloads: () => [strict([VARCHAR, VARCHAR, BIGINT], VARCHAR, splitPart)],
  },
];
