import type { Exact } from "../../jit/exact.ts";
import type { Value } from "../../jit/value.ts";
import { type Datum, present, type Staged } from "../../storage/staged/datum.ts";
import { buildList, fieldsOf, List, ListBuilder } from "../../storage/staged/nested.ts";
import { compareBytes, Text } from "../../storage/staged/text.ts";
import { listType, structType } from "../../types/nested-type.ts";
import { BIGINT, BOOLEAN, JSON_TYPE, type SqlType, UBIGINT, VARCHAR } from "../../types/sql-type.ts";
import type { Argument, ScalarDefinition, ScalarOverload } from "../definition.ts";
import { defineHost, type Kernel } from "../kernel.ts";
import { strict } from "../overload.ts";
import { TEXTS } from "../regexp/lists.ts";
import { asLength } from "../text/strings.ts";
import { leadingDigits } from "../casts/number-readers.ts";
import { between, firstByte, hasByte, isDigit, oneOf } from "../text/bytes.ts";
import { invalidInput } from "../../types/diagnostic.ts";
import { canonical, plainText } from "./canonical.ts";
import {
  contentOf,
  elementCount,
  elementOf,
  exists,
  extentOf,
  forEachChild,
  hasValue,
  memberOf,
  type Node,
  nodeIf,
  rootOf,
} from "./nodes.ts";
import { hasWildcard, parsePath, parsePlainPath, type Path, type Step } from "./path.ts";
import { minified } from "./support.ts";
import { isAt } from "./tokens.ts";
import { follow, parseTree, printTree } from "./tree.ts";
import { isValidJson } from "./validate.ts";

/** A path of more steps is left to the host, which keeps its code short. */
const MAX_STEPS = 32;

/** What a function makes of the value that a path leads to. */
interface Reading {
  readonly returns: SqlType;
  read(this: void, k: Kernel, node: Node): Datum;
}

const STEPS = listType(
  structType([
    { name: "key", type: VARCHAR },
    { name: "index", type: BIGINT },
  ]),
);

function positionOf({ index }: Step): bigint | null {
  return index === undefined ? null : BigInt(Math.max(-(2 ** 32), Math.min(index, 2 ** 32)));
}

const stepsOfPath = defineHost({
  name: "json_path_steps",
  prepare: () => (path: string) => parsePlainPath(path).map((step) => [step.key ?? null, positionOf(step)]),
});

const findAll = defineHost({
  name: "json_find_all",
  prepare:
    ({ options }) =>
    (json: string) =>
      follow(parseTree(json), options as Path).map(printTree),
});

function takeStep(k: Kernel, node: Node, step: Step): Node {
  const [key, position] = [step.key, positionOf(step)];
  const member = key === undefined ? undefined : memberOf(k, node, k.text(key));

  const element = position === null ? undefined : elementOf(node, k.b.constant("i64", position));
  if (!member || !element) return member ?? element!;
  return between(node, node.length.sub(member.length.max(element.length)), node.length);
}

/** Visits what the path leads to. Without a wildcard that is exactly one node, which may be missing. */
function forEachMatch(k: Kernel, json: Text, path: Path, visit: (node: Node) => void): void {
  const walk = (node: Node, [step, ...rest]: Path): void => {
    if (!step) visit(node);
    else if (step.every) forEachChild(node, step.every as "[" | "{", (child) => walk(child, rest));
    else walk(takeStep(k, node, step), rest);
  };
  if (path.length <= MAX_STEPS && path.every(({ every }) => every !== "**")) return walk(rootOf(json), path);
  const found = k.callHost(findAll, { params: [JSON_TYPE], returns: TEXTS, options: path }, [minified(k, json)]);
  const matches = new List((found as Text).as(TEXTS));
  if (hasWildcard(path)) matches.forEach(({ value }) => visit(value as Text));
  else visit(matches.at(k.b.i32(0), matches.length.gt(0)).value as Text);
}

function nodeAt(k: Kernel, json: Text, path: Path): Node {
  let found: Node | undefined;
  forEachMatch(k, json, path, (node) => (found = node));
  return found!;
}

/** The host parses a path that is not a constant, unless it is a member's name or has only `.name` and `[1]`. */
export function nodeAtAny(k: Kernel, json: Text, path: Text): Node {
  const { b } = k;
  const root = rootOf(json);
  const isName = path.length.gt(0).and(isAt(path, 0, "$/*").not());
  const [left, at] = [b.variable(root.length), b.variable(b.select(isName, b.i32(-1), 1))];
  const node = (): Node => between(root, root.length.sub(left.get()), root.length);
  b.while(
    () => isName.or(isAt(path, 0, "$")).and(at.get().lt(path.length)),
    ({ exit }) => {
      const start = at.get().add(1);
      const takeMember = (): void => {
        at.set(b.select(isName, path.length, firstByte(path, oneOf(".["), start)));
        left.set(memberOf(k, node(), between(path, start, at.get())).length);
      };
      const takeElement = (): void => {
        const { value, count } = leadingDigits(path.data.add(start), path.length.sub(start));
        exit(
          isAt(path, at.get(), "[")
            .and(count.gt(0))
            .and(isAt(path, start.add(count), "]"))
            .not(),
        );
        at.set(start.add(count).add(1));
        left.set(elementOf(node(), value.to("i64")).length);
      };
      const isBare = start.lt(path.length).and(isAt(path, start, '."[*').not());
      b.if(isName.or(isAt(path, at.get().max(0), ".").and(isBare)), takeMember, takeElement);
    },
  );
  const isSlow = at
    .get()
    .ne(path.length)
    .or(isAt(path, 0, "/*"));
  b.if(isSlow.and(k.matters), () => {
    const steps = k.callHost(stepsOfPath, { params: [VARCHAR], returns: STEPS }, [path]) as Text;
    left.set(root.length);
    new List(steps.as(STEPS)).forEach(({ value }) => {
      const [key, index] = fieldsOf(value as Text) as [Datum<Text>, Datum<Exact>];
      const member = memberOf(k, nodeIf(key.valid, node()), key.value);
      left.set(member.length.max(elementOf(nodeIf(index.valid, node()), index.value.to("i64")).length));
    });
  });
  return node();
}

function reading(
  { returns, read }: Reading,
  params: readonly SqlType[],
  find: (k: Kernel, json: Text, by: never) => Node,
): ScalarOverload {
  return strict([JSON_TYPE, ...params], returns, (k, json: Text, by: Staged) => {
    const { value, valid } = read(k, find(k, Text.select(k.matters, json, Text.empty(k.b)), by as never));
    k.nullWhen(valid.not());
    return value;
  });
}

function atPath(what: Reading, { type, constant }: Argument): ScalarOverload {
  const listed = listType(what.returns);
  if (type.id === "LIST") {
    if (!Array.isArray(constant) || constant.includes(null))
      throw invalidInput("A list of JSON paths must be a constant without NULLs.");
    const paths = constant.map((path) => parsePlainPath(String(path)));
    return strict([JSON_TYPE, TEXTS], listed, (k, json: Text) =>
      buildList(
        k,
        listed,
        paths.map((path) => what.read(k, nodeAt(k, json, path))),
      ),
    );
  }
  if (typeof constant !== "string") return reading(what, [VARCHAR], nodeAtAny);
  const path = parsePath(constant);
  if (!hasWildcard(path)) return reading(what, [VARCHAR], (k, json) => nodeAt(k, json, path));
  return strict([JSON_TYPE, VARCHAR], listed, (k, json: Text) => {
    const list = new ListBuilder(k, listed);
    forEachMatch(k, json, path, (node) => k.b.if(exists(node), () => list.append(what.read(k, node))));
    return list.finish();
  });
}

/** `pathless` is for a function whose path may be left out, and `indexed` for one that takes an integer for it. */
function overloadsOf(what: Reading, form?: "pathless" | "indexed"): ScalarDefinition["overloads"] {
  return ([, path = { type: VARCHAR }]) => {
    const byIndex = reading(what, [BIGINT], (_, json, index: Exact) => elementOf(rootOf(json), index.to("i64")));
    const others = form === "pathless" ? [reading(what, [], (_, json) => rootOf(json))] : form ? [byIndex] : [];
    return [atPath(what, path), ...others];
  };
}

/** Whether a run of digits is no more than `most`. */
function fits(k: Kernel, digits: Node, most: bigint): Value {
  const limit = k.text(String(most));
  const isNoMore = compareBytes(k.b, digits.data, limit.data, limit.length)[0].le(0);
  return digits.length.lt(limit.length).or(digits.length.eq(limit.length).and(isNoMore));
}

export function kindOf(k: Kernel, node: Node): Datum {
  const isNegative = isAt(node, 0, "-");
  const number = extentOf(nodeIf(isAt(node, 0, "0-9-"), node));
  const digits = between(number, isNegative.to("i32"), number.length);
  const isWhole = exists(number).and(hasByte(digits, (bytes) => isDigit(bytes).not()).not());
  const kinds: [Value, string][] = [
    [isAt(node, 0, "{"), "OBJECT"],
    [isAt(node, 0, "["), "ARRAY"],
    [isAt(node, 0, '"'), "VARCHAR"],
    [isAt(node, 0, "tf"), "BOOLEAN"],
    [hasValue(node).not(), "NULL"],
    [isWhole.and(isNegative).and(fits(k, digits, 2n ** 63n)), "BIGINT"],
    [isWhole.and(isNegative.not()).and(fits(k, digits, 2n ** 64n - 1n)), "UBIGINT"],
  ];
  const value = kinds.reduceRight((rest, [holds, name]) => Text.select(holds, k.text(name), rest), k.text("DOUBLE"));
  return { value, valid: exists(node) };
}

function keysOf(k: Kernel, node: Node): Datum {
  const list = new ListBuilder(k, TEXTS);
  forEachChild(node, "{", (_, key) =>
    list.append(
      present(
        k.b,
        contentOf(key, (bytes) => k.allocate(bytes)),
      ),
    ),
  );
  return { value: list.finish(), valid: exists(node) };
}

function scalarOf(k: Kernel, node: Node): Datum {
  const valid = hasValue(node).and(isAt(node, 0, "[{").not());
  return { value: canonical(k, nodeIf(valid, node)), valid };
}

export const JSON_EXTRACTION: readonly ScalarDefinition[] = [
  {
    name: "json_extract",
    aliases: ["json_extract_path", "->"],
    doc: "The JSON at a path, a member's name or an index. A wildcard or a list of paths gives a list.",
    example: { sql: `json_extract('{"a": [1, "b"]}', '$.a[1]')`, result: '"b"' },
    overloads: overloadsOf(
      { returns: JSON_TYPE, read: (k, node) => ({ value: canonical(k, node), valid: exists(node) }) },
      "indexed",
    ),
  },
  {
    name: "json_extract_string",
    aliases: ["json_extract_path_text", "->>"],
    doc: "As `json_extract`, but gives text: a string loses its quotes, and `null` is NULL.",
    example: { sql: `'{"a": "b"}' ->> 'a'`, result: "b" },
    overloads: overloadsOf(
      { returns: VARCHAR, read: (k, node) => ({ value: plainText(k, node), valid: hasValue(node) }) },
      "indexed",
    ),
  },
  {
    name: "json_value",
    doc: "As `json_extract`, but NULL for an array, an object or `null`.",
    example: { sql: `json_value('{"a": [1]}', '$.a')`, result: null },
    overloads: overloadsOf({ returns: VARCHAR, read: scalarOf }, "indexed"),
  },
  {
    name: "json_exists",
    doc: "Whether a path leads to a value.",
    example: { sql: `json_exists('{"a": null}', '$.a')`, result: "true" },
    overloads: overloadsOf({ returns: BOOLEAN, read: (k, node) => present(k.b, exists(node)) }),
  },
  {
    name: "json_type",
    doc: "The kind of a value, or of the one at a path.",
    example: { sql: "json_type('[1.5]', '$[0]')", result: "DOUBLE" },
    overloads: overloadsOf({ returns: VARCHAR, read: kindOf }, "pathless"),
  },
  {
    name: "json_keys",
    doc: "The keys of an object, or of the one at a path.",
    example: { sql: `json_keys('{"a": 1, "b": 2}')`, result: "[a, b]" },
    overloads: overloadsOf({ returns: TEXTS, read: keysOf }, "pathless"),
  },
  {
    name: "json_array_length",
    doc: "The length of an array, or of the one at a path. It is 0 for any other value.",
    example: { sql: "json_array_length('[1, [2, 3]]')", result: "2" },
    overloads: overloadsOf(
      { returns: UBIGINT, read: (_, node) => ({ value: asLength(elementCount(node)), valid: exists(node) }) },
      "pathless",
    ),
  },
  {
    name: "json_valid",
    doc: "Whether a string is JSON.",
    example: { sql: "json_valid('{')", result: "false" },
    overloads: () => [strict([VARCHAR], BOOLEAN, (k, text: Text) => isValidJson(k, text))],
  },
  {
    name: "json",
    doc: "The same JSON without its spaces.",
    example: { sql: "json('[1, 2]')", result: "[1,2]" },
    overloads: () => [strict([JSON_TYPE], JSON_TYPE, minified)],
  },
];
