// The rows of `json_each` and `json_tree`, as a list.
import type { Value } from "../../jit/value.ts";
import { type Datum, present } from "../../storage/staged/datum.ts";
import { buildStruct, ListBuilder } from "../../storage/staged/nested.ts";
import { Text } from "../../storage/staged/text.ts";
import { listType, structType } from "../../types/nested-type.ts";
import { JSON_TYPE, UBIGINT, VARCHAR } from "../../types/sql-type.ts";
import { decimalText } from "../casts/number-text.ts";
import type { ScalarDefinition } from "../definition.ts";
import type { Kernel } from "../kernel.ts";
import { strict } from "../overload.ts";
import { between, byteAt, type Bytes, hasByte, oneOf } from "../text/bytes.ts";
import { asLength } from "../text/strings.ts";
import { rewriteBytes, Writer } from "../text/writer.ts";
import { kindOf, nodeAtAny } from "./extraction.ts";
import { contentOf, exists, extentOf, hasValue } from "./nodes.ts";
import { minified } from "./support.ts";
import { isAt, isCloser, isOpener, isQuoteOrEscape, stringAt } from "./tokens.ts";

const ROW = structType(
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
);

/** What is kept of each container that the walk is inside. */
const Level = { id: 0, pathLength: 4, children: 8, bytes: 12 } as const;

interface Place {
  readonly at: Value;
  /** Where the latest key began. */
  readonly keyAt: Value;
  /** Counts the values and the keys before it in the document. */
  readonly id: Value;
  /** Zero for the value that the walk starts at. */
  readonly depth: Value;
}

/** Visits, in canonical text, the value that begins at `start` and all inside it. */
function forEachValue(json: Bytes, start: Value, visit: (place: Place) => void): void {
  const { b } = start;
  const top = between(json, start, json.length);
  const end = b.select(exists(top), start.add(extentOf(top).length), 0);
  const [at, keyAt, id, depth] = [b.variable(b.i32(0)), b.variable(start), b.variable(b.i32(0)), b.variable(b.i32(0))];
  b.while(
    () => at.get().lt(end),
    ({ repeat }) => {
      const [token, byte] = [at.get(), byteAt(json, at.get())];
      const isInside = token.ge(start);
      at.set(token.add(1));
      depth.set(depth.get().sub(isCloser(byte).and(isInside).to("i32")).max(0));
      repeat(oneOf(",:]}")(byte));
      b.if(isOpener(byte).not(), () => at.set(token.add(extentOf(between(json, token, json.length)).length.max(1))));
      b.if(
        isAt(json, at.get(), ":"),
        () => keyAt.set(token),
        () => b.if(isInside, () => visit({ at: token, keyAt: keyAt.get(), id: id.get(), depth: depth.get() })),
      );
      depth.set(depth.get().add(isOpener(byte).and(isInside).to("i32")));
      id.set(id.get().add(1));
    },
  );
}

/** Writes the step from a value's parent to it, and gives its key or its index. */
function writeStep(k: Kernel, out: Writer, json: Bytes, { at, keyAt, depth }: Place, index: Value): Text {
  const { b } = k;
  const [data, length] = [b.variable(json.data), b.variable(b.i32(0))];
  const write = (key: Bytes, opener: string, closer: string): void => {
    out.put(opener);
    rewriteBytes(out, key, isQuoteOrEscape, (special) => {
      out.put("\\");
      out.put(byteAt(key, special));
      return 1;
    });
    out.put(closer);
    data.set(key.data);
    length.set(key.length);
  };
  const writeName = (): void => {
    const name = contentOf(stringAt(json, keyAt), (bytes) => k.allocate(bytes));
    const isBare = isAt(name, 0, "a-zA-Z").and(hasByte(name, (bytes) => oneOf("a-zA-Z0-9_")(bytes).not()).not());
    b.if(
      isBare,
      () => write(name, ".", ""),
      () => write(name, '."', '"'),
    );
  };
  b.if(isAt(json, at.sub(1).max(0), ":").and(depth.gt(0)), writeName, () => write(decimalText(k, index), "[", "]"));
  return Text.of(data.get(), length.get());
}

function rowsOf(k: Kernel, isDeep: boolean, given: Text, path: Text): Text {
  const { b } = k;
  const json = minified(k, given);
  const top = nodeAtAny(k, json, path);
  // No step is over three times as long as the text that it stands for.
  const fullKey = k.scratch(asLength(json.length).mul(3).add(asLength(path.length)).add(3).to("u32"));
  new Writer(fullKey).append(path);
  const levels = k.scratch(
    top.length
      .to("i64")
      .add(2)
      .mul(Level.bytes)
      .min(2 ** 32 - 1),
  );
  levels.store(path.length, Level.pathLength);
  levels.store(b.i32(0), Level.children);
  const rows = new ListBuilder(k, listType(ROW));
  forEachValue(json, json.length.sub(top.length), (place) => {
    const { at, id, depth } = place;
    const [parent, own] = [levels.at(depth, Level.bytes), levels.at(depth.add(1), Level.bytes)];
    const isContainer = isAt(json, at, "[{");
    own.store(id, Level.id);
    own.store(b.i32(0), Level.children);
    own.store(path.length, Level.pathLength);
    const addRow = (): void => {
      const [index, pathLength] = [parent.load("i32", Level.children), parent.load("i32", Level.pathLength)];
      parent.store(index.add(1), Level.children);
      const out = new Writer(fullKey);
      out.skip(pathLength);
      const key = writeStep(k, out, json, place, index);
      own.store(b.select(depth.gt(0), out.length, pathLength), Level.pathLength);
      const value = json.slice(at, extentOf(between(json, at, json.length)).length);
      const fields: Datum[] = [
        { value: key, valid: depth.gt(0) },
        present(b, value),
        kindOf(k, value),
        { value, valid: hasValue(value).and(isContainer.not()) },
        present(b, asLength(id)),
        { value: asLength(parent.load("i32", Level.id)), valid: depth.gt(0).and(b.bool(isDeep)) },
        ...[own.load("i32", Level.pathLength), pathLength].map((length) => present(b, Text.of(fullKey, length))),
      ];
      rows.append(present(b, buildStruct(k, ROW, fields)));
    };
    b.if(b.bool(isDeep).or(depth.eq(1)).or(depth.eq(0).and(isContainer.not())), addRow);
  });
  return rows.finish();
}

function walking(name: string, isDeep: boolean): ScalarDefinition["overloads"] {
  const emit = (k: Kernel, json: Text, ...[path = k.text("$")]: Text[]): Text => {
    k.fail(isAt(path, 0, "$").not(), "invalid-input", `The path of ${name} must start with $.`);
    return rowsOf(k, isDeep, json, path);
  };
  return () => [[JSON_TYPE], [JSON_TYPE, VARCHAR]].map((params) => strict(params, listType(ROW), emit));
}

export const [EACH_ROWS, TREE_ROWS] = [walking("json_each", false), walking("json_tree", true)];
