import type { Value } from "../../jit/value.ts";
import type { Text } from "../../storage/staged/text.ts";
import { BOOLEAN, JSON_TYPE, VARCHAR } from "../../types/sql-type.ts";
import type { ScalarDefinition } from "../definition.ts";
import { defineHost, type Kernel } from "../kernel.ts";
import { strict, withSlowPath } from "../overload.ts";
import { between, byteAt, code, firstByte, oneOf } from "../text/bytes.ts";
import { GrowingWriter } from "../text/writer.ts";
import { extentOf, hasFlat } from "./nodes.ts";
import { minified, onTrees } from "./support.ts";
import { isCloser, isOpener, peek } from "./tokens.ts";
import {
  childrenOf,
  descendantsOf,
  isObject,
  kindOf,
  type Member,
  membersByKey,
  parseTree,
  printTree,
  type Tree,
} from "./tree.ts";

const INDENT = 4;

function pretty(k: Kernel, given: Text): Text {
  const { b } = k;
  const json = minified(k, given);
  const [out, at, margin] = [new GrowingWriter(k, json.length.shl(1)), b.variable(b.i32(0)), b.variable(b.i32(0))];
  const breakLine = (change: Value): void => {
    margin.set(margin.get().add(change.mul(INDENT)));
    out.reserve(margin.get().max(0).add(1));
    out.put("\n");
    out.repeat(" ", margin.get());
  };
  b.while(
    () => at.get().lt(json.length),
    () => {
      const [start, byte] = [at.get(), byteAt(json, at.get())];
      const opens = isOpener(byte).and(isCloser(peek(json, start.add(1))).not());
      b.if(isCloser(byte), () => breakLine(b.i32(-1)));
      at.set(start.add(1));
      b.if(opens.or(oneOf(",:]}")(byte)).not(), () =>
        at.set(start.add(extentOf(between(json, start, json.length)).length.max(1))),
      );
      out.push(between(json, start, at.get()));
      b.if(byte.eq(code(":")), () => out.push(" "));
      b.if(opens.or(byte.eq(code(","))), () => breakLine(opens.to("i32")));
    },
  );
  return out.text();
}

/** Whether `whole` has all that `part` has, in any order. */
function covers(whole: Tree | undefined, part: Tree): boolean {
  if (typeof part === "string") return whole === part;
  if (!isObject(part))
    return Array.isArray(whole) && part.every((wanted) => whole.some((each) => covers(each, wanted)));
  const members = membersByKey(whole);
  return isObject(whole) && part.members.every(([key, value]) => covers(members.get(key), value));
}

/** The one structure that all of these values have. */
function structureOf(trees: readonly Tree[]): Tree {
  if (trees.length === 1 && typeof trees[0] === "string") return `"${kindOf(trees[0])}"`;
  const values = trees.filter((tree) => tree !== "null");
  const kinds = [...new Set(values.map(kindOf))];
  if (kinds.length > 1) {
    const areNumbers = kinds.every((kind) => /BIGINT|DOUBLE/.test(kind));
    return !areNumbers ? '"JSON"' : kinds.includes("DOUBLE") ? '"DOUBLE"' : '"HUGEINT"';
  }
  if (kinds[0] === "ARRAY")
    return [structureOf(values.length > 1 ? values.flatMap(childrenOf) : childrenOf(values[0]!))];
  if (kinds[0] !== "OBJECT") return `"${kinds[0] ?? "NULL"}"`;
  const byKey = new Map<string, Tree[]>();
  for (const { members } of values.filter(isObject)) {
    for (const [key, value] of members) if (!byKey.get(key)?.push(value)) byKey.set(key, [value]);
  }
  return byKey.size === 0 ? '"JSON"' : { members: [...byKey].map(([key, each]): Member => [key, structureOf(each)]) };
}

const structure = defineHost({
  name: "json_structure",
  prepare: () => (json: string) => printTree(structureOf([parseTree(json)])),
});

const contains = defineHost({
  name: "json_contains",
  prepare: () => (json: string, needle: string) => {
    const part = parseTree(needle);
    return descendantsOf(parseTree(json)).some((each) => covers(each, part));
  },
});

function emitContains(k: Kernel, json: Text, needle: Text): Value {
  const [whole, part] = [minified(k, json), minified(k, needle)];
  const [isFound] = hasFlat(k.b, whole.data, whole.length, part.data, part.length);
  return withSlowPath(k, isFound, firstByte(part, isOpener, k.b.i32(1)).lt(part.length), [
    contains,
    { params: [JSON_TYPE, JSON_TYPE], returns: BOOLEAN },
    whole,
    part,
  ]);
}

export const JSON_INSPECTION: readonly ScalarDefinition[] = [
  {
    name: "json_pretty",
    doc: "JSON with each member and element on a line of its own.",
    example: { sql: "length(json_pretty('[1]'))", result: "9" },
    overloads: () => [strict([JSON_TYPE], VARCHAR, pretty)],
  },
  {
    name: "json_contains",
    doc: "Whether some value in the first has all that the second has.",
    example: { sql: `json_contains('[{"a": 1, "b": 2}]', '{"b": 2}')`, result: "true" },
    overloads: () => [strict([JSON_TYPE, JSON_TYPE], BOOLEAN, emitContains)],
  },
  {
    name: "json_structure",
    doc: "The types in a value, as `json_transform` takes them.",
    example: { sql: `json_structure('{"a": [1.5]}')`, result: '{"a":["DOUBLE"]}' },
    overloads: () => [onTrees(structure, [JSON_TYPE], JSON_TYPE)],
  },
];
