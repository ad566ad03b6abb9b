import type { Value } from "../../jit/value.ts";
import type { Datum } from "../../storage/staged/datum.ts";
import { Text } from "../../storage/staged/text.ts";
import { JSON_TYPE, VARCHAR } from "../../types/sql-type.ts";
import type { ScalarDefinition } from "../definition.ts";
import { defineHost, type HostFunction, type Kernel } from "../kernel.ts";
import { nullAware, withSlowPath } from "../overload.ts";
import { type Bytes, firstByte, oneOf } from "../text/bytes.ts";
import { asLength } from "../text/strings.ts";
import { writeText } from "../text/writer.ts";
import { exists, extentOf, forEachChild, hasValue, memberAs, type Node, nodeIf } from "./nodes.ts";
import { parsePlainPath, type Path } from "./path.ts";
import { minified, onTrees } from "./support.ts";
import { isAt } from "./tokens.ts";
import {
  checkDepth,
  childrenOf,
  follow,
  isObject,
  type Member,
  membersByKey,
  parseTree,
  positionOf,
  printTree,
  quoteKey,
  type Tree,
} from "./tree.ts";

function defineOnTrees(name: string, compute: (...trees: Tree[]) => Tree): HostFunction {
  return defineHost({
    name,
    prepare:
      () =>
      (...texts: string[]) =>
        printTree(compute(...texts.map(parseTree))),
  });
}

/** RFC 7396, where `null` removes a member; or if `keepsAtNull`, leaves it alone. */
function merge(target: Tree | undefined, patch: Tree, keepsAtNull: boolean): Tree {
  if (!isObject(patch)) return keepsAtNull && patch === "null" ? target! : patch;
  if (keepsAtNull && target !== undefined && !isObject(target)) return patch;
  const [before, changes] = [membersByKey(target), membersByKey(patch)];
  const isKept = ([key]: Member): boolean => !changes.has(key) || (keepsAtNull && changes.get(key) === "null");
  const changed = patch.members
    .filter(([, value]) => value !== "null")
    .map(([key, value]): Member => [key, merge(before.get(key), value, keepsAtNull)]);
  return { members: [...(isObject(target) ? target.members.filter(isKept) : []), ...changed] };
}

/** As in DuckDB, a patch replaces a whole document that is not an object, and keeps its nulls. */
function merging(keepsAtNull: boolean): (target: Tree, patch: Tree) => Tree {
  return (target, patch) => (isObject(patch) && !isObject(target) ? patch : merge(target, patch, keepsAtNull));
}

function normalised(tree: Tree): Tree {
  if (!isObject(tree)) return typeof tree === "string" ? tree : tree.map(normalised);
  const members = tree.members.map(([key, value]) => ({
    name: JSON.parse(key) as string,
    member: [key, normalised(value)] as Member,
  }));
  return {
    members: members.sort((x, y) => Number(x.name > y.name) - Number(x.name < y.name)).map(({ member }) => member),
  };
}

/** The patch that makes `after` of `before`. */
function difference(before: Tree, after: Tree): Tree {
  if (!isObject(before) || !isObject(after)) return after;
  const [old, current] = [membersByKey(before), membersByKey(after)];
  const removed = before.members.filter(([key]) => !current.has(key)).map(([key]): Member => [key, "null"]);
  const changed = after.members.flatMap(([key, value]): Member[] => {
    const was = old.get(key);
    if (was === undefined) return [[key, value]];
    const patch = difference(was, value);
    const isSame =
      isObject(was) && isObject(patch)
        ? patch.members.length === 0
        : printTree(normalised(was)) === printTree(normalised(value));
    return isSame ? [] : [[key, patch]];
  });
  return { members: [...removed, ...changed] };
}

function withoutNulls(tree: Tree): Tree {
  if (!isObject(tree)) return typeof tree === "string" ? tree : tree.map(withoutNulls);
  return {
    members: tree.members.filter(([, value]) => value !== "null").map(([key, value]) => [key, withoutNulls(value)]),
  };
}

/** Puts `value` at the path, and makes the containers that lead to it. Undefined where it cannot go. */
function placed(tree: Tree | undefined, [step, ...rest]: Path, value: Tree): Tree | undefined {
  if (!step) return value;
  const parent = tree ?? (step.key === undefined ? [] : { members: [] });
  const [children, position = -1] = [childrenOf(parent), positionOf(parent, step)];
  const child = position >= 0 && position <= children.length ? placed(children[position], rest, value) : undefined;
  if (child === undefined) return undefined;
  if (!isObject(parent)) return children.toSpliced(position, 1, child);
  return { members: parent.members.toSpliced(position, 1, [quoteKey(step.key!), child]) };
}

function setting(name: string, applies: (exists: boolean) => boolean): ScalarDefinition["overloads"] {
  const host = defineHost({
    name,
    prepare: () => (json: string, written: string, value: string) => {
      const [tree, path] = [parseTree(json), parsePlainPath(written)];
      checkDepth(path.length);
      return applies(follow(tree, path).length > 0) ? printTree(placed(tree, path, parseTree(value)) ?? tree) : json;
    },
  });
  return () => [onTrees(host, [JSON_TYPE, VARCHAR, JSON_TYPE], JSON_TYPE)];
}

const remove = defineHost({
  name: "json_remove",
  nullable: true,
  prepare: () => (json: string, written: string) => {
    const [tree, path] = [parseTree(json), parsePlainPath(written)];
    if (path.length === 0) return null;
    const [parent = ""] = follow(tree, path.slice(0, -1));
    const position = positionOf(parent, path.at(-1)!) ?? -1;
    if (position >= 0) (isObject(parent) ? parent.members : (parent as Tree[])).splice(position, 1);
    return printTree(tree);
  },
});

/** `json_merge_patch` of two objects in canonical text, where the patch has no object inside. */
function patchedFlat(k: Kernel, target: Bytes, patch: Bytes): Text {
  return writeText(k, asLength(target.length).add(asLength(patch.length)).add(2), (out) => {
    const copyMembers = (object: Bytes, isKept: (value: Node, key: Bytes) => Value): void =>
      forEachChild(object, "{", (value, key) =>
        k.b.if(isKept(value, key), () => {
          const quote = key.data.add(-1);
          out.append({ data: quote, length: value.data.sub(quote).add(extentOf(value).length) });
          out.put(",");
        }),
      );
    out.put("{");
    copyMembers(target, (_, key) => exists(memberAs(patch, key)).not());
    copyMembers(patch, hasValue);
    out.skip(out.length.gt(1).to("i32").neg());
    out.put("}");
  });
}

/** Combines its arguments from the left. A NULL makes the result NULL, and the next argument then takes its place. */
function combining(name: string, combine: (x: Tree, y: Tree) => Tree, most = Infinity): ScalarDefinition["overloads"] {
  const host = defineOnTrees(name, combine);
  const signature = { params: [JSON_TYPE, JSON_TYPE], returns: JSON_TYPE };
  const emit = (k: Kernel, ...args: Datum<Text>[]): Datum =>
    args
      .map(({ value, valid }) => ({ value: minified(k, Text.select(valid, value, Text.empty(k.b))), valid }))
      .reduce((x, y) => {
        const both = x.valid.and(y.valid);
        const isFlat = k.b
          .bool(name === "json_merge_patch")
          .and(isAt(x.value, 0, "{").and(isAt(y.value, 0, "{")))
          .and(firstByte(y.value, oneOf("{"), k.b.i32(1)).eq(y.value.length));
        const flat = isFlat.constant === 0 ? y.value : patchedFlat(k, nodeIf(isFlat, x.value), nodeIf(isFlat, y.value));
        const combined = withSlowPath(k, flat, both.and(isFlat.not()), [host, signature, x.value, y.value]);
        return { value: Text.select(both, combined, y.value), valid: y.valid };
      });
  return (args) => [nullAware(Array(Math.min(Math.max(args.length, 2), most)).fill(JSON_TYPE), JSON_TYPE, emit)];
}

const [normalise, stripNulls] = [
  defineOnTrees("json_normalize", normalised),
  defineOnTrees("json_strip_nulls", withoutNulls),
];

export const JSON_EDITING: readonly ScalarDefinition[] = [
  {
    name: "json_set",
    doc: "Puts a value at a path.",
    example: { sql: "json_set('{}', '$.a.b', '1')", result: '{"a":{"b":1}}' },
    overloads: setting("json_set", () => true),
  },
  {
    name: "json_insert",
    doc: "Puts a value at a path, if none is there.",
    example: { sql: "json_insert('[1]', '$[#]', '2')", result: "[1,2]" },
    overloads: setting("json_insert", (exists) => !exists),
  },
  {
    name: "json_replace",
    doc: "Puts a value at a path, if one is there.",
    example: { sql: "json_replace('[1]', '$[0]', '2')", result: "[2]" },
    overloads: setting("json_replace", (exists) => exists),
  },
  {
    name: "json_remove",
    doc: "Removes the value at a path.",
    example: { sql: "json_remove('[1, 2]', '$[0]')", result: "[2]" },
    overloads: () => [onTrees(remove, [JSON_TYPE, VARCHAR], JSON_TYPE)],
  },
  {
    name: "json_merge_patch",
    doc: "Merges objects into the first. A member that is `null` is removed.",
    example: { sql: `json_merge_patch('{"a": 1, "b": 2}', '{"a": null}')`, result: '{"b":2}' },
    overloads: combining("json_merge_patch", merging(false)),
  },
  {
    name: "json_deep_merge",
    doc: "Merges objects into the first. A member that is `null` changes nothing.",
    example: { sql: `json_deep_merge('{"a": 1}', '{"a": null, "b": 2}')`, result: '{"a":1,"b":2}' },
    overloads: combining("json_deep_merge", merging(true)),
  },
  {
    name: "json_merge_patch_diff",
    doc: "The patch with which `json_merge_patch` makes the second value of the first.",
    example: { sql: `json_merge_patch_diff('{"a": 1}', '{"b": 2}')`, result: '{"a":null,"b":2}' },
    overloads: combining("json_merge_patch_diff", difference, 2),
  },
  {
    name: "json_normalize",
    doc: "The same JSON with the members of each object in the order of their keys.",
    example: { sql: `json_normalize('{"b": 1, "a": 2}')`, result: '{"a":2,"b":1}' },
    overloads: () => [onTrees(normalise, [JSON_TYPE], VARCHAR)],
  },
  {
    name: "json_strip_nulls",
    doc: "Removes every member that is `null`.",
    example: { sql: `json_strip_nulls('{"a": null}')`, result: "{}" },
    overloads: () => [onTrees(stripNulls, [JSON_TYPE], JSON_TYPE)],
  },
];
