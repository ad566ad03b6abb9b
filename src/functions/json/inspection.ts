import type { Value } from "../../jit/value.ts";
import type { Text } from "../../storage/staged/text.ts";
import { listType, structType } from "../../types/nested-type.ts";
import { quoteExcerpt } from "../../types/text/parse.ts";
import { BOOLEAN, JSON_TYPE, UBIGINT, VARCHAR } from "../../types/sql-type.ts";
import type { SqlValue } from "../../types/value.ts";
import type { ScalarDefinition } from "../definition.ts";
import { defineHost, type Kernel } from "../kernel.ts";
import { strict, withSlowPath } from "../overload.ts";
import { invalidInput } from "../../types/diagnostic.ts";
import { between, byteAt, code, firstByte, oneOf } from "../text/bytes.ts";
import { GrowingWriter } from "../text/writer.ts";
import { extentOf, hasFlat } from "./nodes.ts";
import { parsePlainPath } from "./path.ts";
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
  positionOf,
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
  const values = trees.filter((tree) => tree !== "null");
  const kinds = [...new Set(values.map(kindOf))];
  if (kinds.length > 1) {
    const areNumbers = kinds.every((kind) => /BIGINT|DOUBLE/.test(kind));
    return !areNumbers ? '"JSON"' : kinds.includes("DOUBLE") ? '"DOUBLE"' : '"HUGEINT"';
  }
  if (kinds[0] === "ARRAY") return [structureOf(values.flatMap(childrenOf))];
  if (kinds[0] !== "OBJECT") return `"${kinds[0] ?? "NULL"}"`;
  const byKey = new Map<string, Tree[]>();
  for (const [key, value] of values.filter(isObject).flatMap(({ members }) => members)) {
    if (!byKey.get(key)?.push(value)) byKey.set(key, [value]);
  }
  return byKey.size === 0
    ? '"JSON"'
    : { members: Array.from(byKey, ([key, each]): Member => [key, structureOf(each)]) };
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

const ROWS = listType(
  structType(
    Object.entries({
      key: VARCHAR,
      value: JSON_TYPE,
      type: VARCHAR,
      atom: JSON_TYPE,
      id: UBIGINT,
      parent: UBIGINT,
      fullkey: VARCHAR,
      path: VARCHAR,
    }).map(([name, type]) => ({ name, type })),
  ),
);

/** A value in its document. Ids count the values and the keys before it. */
interface Place {
  readonly tree: Tree;
  readonly id: number;
  readonly key: string | null;
  readonly path: string;
  readonly parent?: Place;
}

function sizeOf(tree: Tree): number {
  return childrenOf(tree).reduce((sum, child) => sum + sizeOf(child) + Number(isObject(tree)), 1);
}

function placesIn(parent: Place): Place[] {
  const { tree: container } = parent;
  let next = parent.id + 1;
  return childrenOf(container).map((tree, i) => {
    const name = isObject(container) ? (JSON.parse(container.members[i]![0]) as string) : undefined;
    const step = name === undefined ? `[${i}]` : /^[a-z]\w*$/i.test(name) ? `.${name}` : `."${name}"`;
    const id = next + Number(name !== undefined);
    next = id + sizeOf(tree);
    return { tree, id, key: name ?? String(i), path: parent.path + step, parent };
  });
}

function walking(name: string, isDeep: boolean): ScalarDefinition["overloads"] {
  const rowOf = ({ tree, id, key, path, parent }: Place): SqlValue => {
    const atom = typeof tree === "string" && tree !== "null" ? tree : null;
    return [
      key,
      printTree(tree),
      kindOf(tree),
      atom,
      BigInt(id),
      isDeep && parent ? BigInt(parent.id) : null,
      path,
      parent?.path ?? path,
    ];
  };
  const allIn = (place: Place): Place[] => [place, ...placesIn(place).flatMap(allIn)];
  const prepare =
    () =>
    (json: string, path = "$"): SqlValue => {
      if (!path.startsWith("$"))
        throw invalidInput(`The path of ${name} must start with $, which ${quoteExcerpt(path)} does not.`);
      let found: Place | undefined = { tree: parseTree(json), id: 0, key: null, path };
      for (const step of parsePlainPath(path)) found &&= placesIn(found)[positionOf(found.tree, step) ?? -1];
      if (!found) return [];
      const top = { tree: found.tree, id: found.id, key: null, path };
      return (isDeep || typeof top.tree === "string" ? allIn(top) : placesIn(top)).map(rowOf);
    };
  const host = defineHost({ name, prepare });
  return () => [onTrees(host, [JSON_TYPE], ROWS), onTrees(host, [JSON_TYPE, VARCHAR], ROWS)];
}

/** The rows of `json_each` and `json_tree`, as a list. */
export const [EACH_ROWS, TREE_ROWS] = [walking("json_each", false), walking("json_tree", true)];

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
