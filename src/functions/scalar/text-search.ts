import { Exact } from "../../jit/exact.ts";
import type { Value } from "../../jit/value.ts";
import type { Text } from "../../storage/staged/text.ts";
import { BIGINT, BOOLEAN, INTEGER, VARCHAR } from "../../types/sql-type.ts";
import type { ScalarDefinition } from "../definition.ts";
import type { Kernel } from "../kernel.ts";
import { strict } from "../overload.ts";
import { characterCount, find, findRare, hasAt } from "../text/strings.ts";

function hasAtEdge(offset: (text: Text, part: Text) => Value): ScalarDefinition["overloads"] {
  const emit = ({ b }: Kernel, text: Text, part: Text): Value => {
    const found = b.variable(b.bool(false));
    b.if(text.length.ge(part.length), () => found.set(hasAt(text, part, offset(text, part))));
    return found.get();
  };
  return () => [strict([VARCHAR, VARCHAR], BOOLEAN, emit)];
}

function position(_: Kernel, text: Text, needle: Text): Exact {
  const at = find(text, needle);
  return Exact.select(at.lt(0), 0, characterCount({ data: text.data, length: at }).add(1));
}

function firstCodePoint(ifEmpty: number): ScalarDefinition["overloads"] {
  const emit = ({ b }: Kernel, text: Text): Exact => {
    const byte = (at: number): Value =>
      text.head
        .shr(32 + 8 * at)
        .to("u8")
        .to("i32");
    const ofSize = (size: number): Value =>
      [1, 2, 3].slice(0, size - 1).reduce((code, at) => code.shl(6).or(byte(at).and(0x3f)), byte(0).and(0x7f >> size));
    const long = b.select(byte(0).lt(0xe0), ofSize(2), b.select(byte(0).lt(0xf0), ofSize(3), ofSize(4)));
    const code = b.select(text.length.eq(0), ifEmpty, b.select(byte(0).lt(0x80), byte(0), long));
    return Exact.of(code, { min: BigInt(ifEmpty), max: 2n ** 21n - 1n });
  };
  return () => [strict([VARCHAR], INTEGER, emit)];
}

export const TEXT_SEARCHES: readonly ScalarDefinition[] = [
  {
    name: "contains",
    doc: "Whether the second string occurs in the first.",
    example: { sql: "contains('workbench', 'kb')", result: "true" },
    // Two bare NULLs could as well be a list and an element.
    overloads: (args) =>
      args.length === 2 && args.every(({ type }) => type.id === "NULL")
        ? []
        : [strict([VARCHAR, VARCHAR], BOOLEAN, (_, text: Text, needle: Text) => findRare(text, needle).ge(0))],
  },
  {
    name: "starts_with",
    aliases: ["prefix"],
    doc: "Whether the first string starts with the second.",
    example: { sql: "starts_with('workbench', 'work')", result: "true" },
    overloads: hasAtEdge(({ length }) => length.like(0)),
  },
  {
    name: "ends_with",
    aliases: ["suffix"],
    doc: "Whether the first string ends with the second.",
    example: { sql: "ends_with('workbench', 'work')", result: "false" },
    overloads: hasAtEdge((text, part) => text.length.sub(part.length)),
  },
  {
    name: "strpos",
    aliases: ["instr", "position"],
    doc: "Where the second string first occurs in the first, counted from 1. It is 0 if it does not.",
    example: { sql: "strpos('workbench', 'bench')", result: "5" },
    overloads: () => [strict([VARCHAR, VARCHAR], BIGINT, position)],
  },
  {
    name: "ascii",
    doc: "The code point of the first character, or 0 for an empty string.",
    example: { sql: "ascii('A')", result: "65" },
    overloads: firstCodePoint(0),
  },
  {
    name: "unicode",
    aliases: ["ord"],
    doc: "The code point of the first character, or -1 for an empty string.",
    example: { sql: "unicode('€')", result: "8364" },
    overloads: firstCodePoint(-1),
  },
];
