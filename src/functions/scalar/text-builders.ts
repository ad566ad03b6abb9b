import { Exact } from "../../jit/exact.ts";
import { type Datum, nullOf, present } from "../../storage/staged/datum.ts";
import type { Text } from "../../storage/staged/text.ts";
import { BIGINT, BLOB, INTEGER, NULL, VARCHAR } from "../../types/sql-type.ts";
import type { ScalarDefinition } from "../definition.ts";
import type { Kernel } from "../kernel.ts";
import { nullAware, strict } from "../overload.ts";
import { asLength, bytesOfCharacters, characterCount, countOccurrences, forEachSeparated } from "../text/strings.ts";
import { between, type Bytes } from "../text/bytes.ts";
import { writeText } from "../text/writer.ts";

/** Leaves out the parts that are NULL. */
export function concatenate(k: Kernel, parts: readonly Datum<Bytes>[]): Text {
  const sizes = parts.map(({ value, valid }) => k.b.select(valid, value.length, 0));
  const total = sizes.reduce((sum, size) => sum.add(asLength(size)), Exact.constant(k.b, 0));
  return writeText(k, total, (out) =>
    parts.forEach(({ value }, i) => out.append({ data: value.data, length: sizes[i]! })),
  );
}

function joinWith(k: Kernel, separator: Datum<Text>, ...parts: Datum<Text>[]): Datum {
  let anyBefore = k.b.bool(false);
  const pieces = parts.flatMap((part) => {
    const before = { value: separator.value, valid: separator.valid.and(anyBefore).and(part.valid) };
    anyBefore = anyBefore.or(part.valid);
    return [before, part];
  });
  return { value: concatenate(k, pieces), valid: separator.valid };
}

function replace(k: Kernel, text: Text, from: Text, to: Text): Text {
  const growth = countOccurrences(k.b, text, from).mul(asLength(to.length).sub(asLength(from.length)));
  return writeText(k, growth.add(asLength(text.length)), (out) => {
    const last = forEachSeparated(k.b, text, from, (start, end) => {
      out.append(between(text, start, end));
      out.append(to);
    });
    out.append(between(text, last, text.length));
  });
}

function repeat(k: Kernel, text: Text, count: Exact): Text {
  const times = Exact.select(text.length.eq(0), 0, count.max(0));
  return writeText(k, times.mul(asLength(text.length)), (out) => k.b.for(0, times.to("i32"), () => out.append(text)));
}

function padding(name: "lpad" | "rpad"): ScalarDefinition["overloads"] {
  const emit = (k: Kernel, text: Text, width: Exact, fill: Text): Text => {
    const kept = bytesOfCharacters(text, width);
    const missing = width.sub(characterCount(text)).max(0);
    k.fail(missing.gt(0).and(fill.length.eq(0)), "invalid-input", `${name} cannot pad with an empty string.`);
    const perFill = characterCount(fill).max(1);
    const [times, rest] = [missing.div(perFill), bytesOfCharacters(fill, missing.rem(perFill))];
    const total = times.mul(asLength(fill.length)).add(asLength(rest)).add(asLength(kept));
    return writeText(k, total, (out) => {
      if (name === "rpad") out.append({ data: text.data, length: kept });
      k.b.for(0, times.to("i32"), () => out.append(fill));
      out.append({ data: fill.data, length: rest });
      if (name === "lpad") out.append({ data: text.data, length: kept });
    });
  };
  return () => [strict([VARCHAR, INTEGER, VARCHAR], VARCHAR, emit)];
}

function chr(k: Kernel, point: Exact): Text {
  const isCharacter = point.within({ min: 0n, max: 0x10ffffn }).and(point.within({ min: 0xd800n, max: 0xdfffn }).not());
  k.fail(isCharacter.not(), "invalid-input", "The number is not the code point of a character.");
  return writeText(k, 4, (out) => out.character(point.to("i32")));
}

function overlay(k: Kernel, text: Text, inset: Text, position: Exact, ...[given]: Exact[]): Text {
  const count = given ? Exact.select(given.lt(0), characterCount(inset), given) : characterCount(inset);
  const [head, tail] = [position.sub(1), position.sub(1).add(count)].map((at) => bytesOfCharacters(text, at));
  const parts = [{ data: text.data, length: head! }, inset, between(text, tail!, text.length)];
  return concatenate(
    k,
    parts.map((part) => present(k.b, part)),
  );
}

export const TEXT_BUILDERS: readonly ScalarDefinition[] = [
  {
    name: "||",
    doc: "Joins two values as text, or two BLOBs. It is NULL if either is.",
    example: { sql: "'X' || 128", result: "X128" },
    overloads(args) {
      if (args.length === 2 && args.some(({ type }) => type.id === "NULL")) {
        return [
          nullAware(
            args.map(({ type }) => type),
            NULL,
            (k) => nullOf(k.b, NULL),
          ),
        ];
      }
      const type = args.every((arg) => arg.type.id === "BLOB") ? BLOB : VARCHAR;
      const emit = (k: Kernel, x: Text, y: Text): Text => concatenate(k, [present(k.b, x), present(k.b, y)]);
      return [{ ...strict([type, type], type, emit), castsAny: true }];
    },
  },
  {
    name: "concat",
    doc: "Joins any number of values as text, and leaves out NULLs.",
    example: { sql: "concat('X', NULL, 128)", result: "X128" },
    overloads(args) {
      const params = [VARCHAR, ...args.slice(1).map(() => VARCHAR)];
      const emit = (k: Kernel, ...parts: Datum<Text>[]): Datum => present(k.b, concatenate(k, parts));
      return [{ ...nullAware(params, VARCHAR, emit), castsAny: true }];
    },
  },
  {
    name: "concat_ws",
    doc: "Joins the values that are not NULL as text, with the first argument between them.",
    example: { sql: "concat_ws('-', 1, NULL, 2)", result: "1-2" },
    overloads(args) {
      const params = [VARCHAR, VARCHAR, ...args.slice(2).map(() => VARCHAR)];
      return [{ ...nullAware(params, VARCHAR, joinWith), castsAny: /^(VARCHAR|NULL)$/.test(args[0]?.type.id ?? "") }];
    },
  },
  {
    name: "replace",
    doc: "Replaces each occurrence of the second string by the third.",
    example: { sql: "replace('a-b-c', '-', '+')", result: "a+b+c" },
    overloads: () => [strict([VARCHAR, VARCHAR, VARCHAR], VARCHAR, replace)],
  },
  {
    name: "overlay",
    doc: "Puts the second string at a position, in place of a number of characters that is its own length if left out.",
    example: { sql: "overlay('abcdef' PLACING 'X' FROM 2 FOR 3)", result: "aXef" },
    overloads: () =>
      [[BIGINT], [BIGINT, BIGINT]].map((bounds) => strict([VARCHAR, VARCHAR, ...bounds], VARCHAR, overlay)),
  },
  {
    name: "repeat",
    doc: "A string n times over.",
    example: { sql: "repeat('ab', 3)", result: "ababab" },
    overloads: () => [VARCHAR, BLOB].map((type) => strict([type, BIGINT], type, repeat)),
  },
  {
    name: "lpad",
    doc: "Fills a string on the left up to a number of characters, or cuts it to that number.",
    example: { sql: "lpad('7', 3, '0')", result: "007" },
    overloads: padding("lpad"),
  },
  {
    name: "rpad",
    doc: "Fills a string on the right up to a number of characters, or cuts it to that number.",
    example: { sql: "rpad('7', 4, '.-')", result: "7.-." },
    overloads: padding("rpad"),
  },
  {
    name: "chr",
    doc: "The character with a code point.",
    example: { sql: "chr(8364)", result: "€" },
    overloads: () => [strict([INTEGER], VARCHAR, chr)],
  },
];
