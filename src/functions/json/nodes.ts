// Finds its way in JSON text without building a tree. The text has been validated; if it has not, as a file's may not
// have been, the answers mean nothing but stay inside it.
import type { LoopControl } from "../../jit/builder.ts";
import { defineRoutine } from "../../jit/routine.ts";
import type { Value } from "../../jit/value.ts";
import { compareBytes, Text } from "../../storage/staged/text.ts";
import type { Kernel } from "../kernel.ts";
import { between, byteAt, type Bytes, type ByteTest, code, firstByte } from "../text/bytes.ts";
import { isAt, isCloser, isOpener, peek, type Quoted, skipSpace, stringAt, unescape } from "./tokens.ts";

/** The text from a value's first byte to the end of its document. It is empty if there is no such value. */
export type Node = Bytes;

function from(json: Bytes, at: Value): Node {
  return between(json, at, json.length);
}

export function rootOf(json: Bytes): Node {
  return from(json, skipSpace(json, json.data.b.i32(0)));
}

export function nodeIf(condition: Value, { data, length }: Node): Node {
  return { data, length: data.b.select(condition, length, 0) };
}

export function exists(node: Node): Value {
  return node.length.gt(0);
}

/** Whether it exists and is not `null`. */
export function hasValue(node: Node): Value {
  return exists(node).and(
    isAt(node, 0, "n")
      .and(isAt(node, 1, "u"))
      .not(),
  );
}

const valueLength = defineRoutine("json_value_length", ["ptr", "i32"], ["i32"], (b, data, length) => {
  const json = { data, length };
  const endsScalar: ByteTest = (bytes) =>
    isCloser(bytes)
      .or(bytes.eq(code(",")))
      .or(bytes.le(code(" ")));
  const isStructure: ByteTest = (bytes) =>
    isOpener(bytes)
      .or(isCloser(bytes))
      .or(bytes.eq(code('"')));
  b.if(isAt(json, 0, '"[{').not(), () => b.return(firstByte(json, endsScalar)));
  const [at, depth] = [b.variable(b.i32(0)), b.variable(b.i32(0))];
  b.loop(({ exit }) => {
    const byte = byteAt(json, at.get());
    depth.set(depth.get().add(isOpener(byte).to("i32")).sub(isCloser(byte).to("i32")));
    b.if(
      byte.eq(code('"')),
      () => at.set(stringAt(json, at.get()).next),
      () => at.set(at.get().add(1)),
    );
    exit(depth.get().eq(0));
    at.set(firstByte(json, isStructure, at.get()));
    exit(at.get().eq(length));
  });
  return [at.get()];
});

/** Just the value's own text. */
export function extentOf({ data, length }: Node): Bytes {
  return { data, length: valueLength(data.b, data, length)[0] };
}

type Visit = (child: Node, key: Quoted, exit: LoopControl["exit"]) => void;

/** Visits the children if the node opens with `opener`. Those of an array have no key. */
export function forEachChild(node: Node, opener: "[" | "{", visit: Visit): void {
  const { b } = node.data;
  b.if(isAt(node, 0, opener), () => {
    const at = b.variable(b.i32(0));
    b.loop(({ exit }) => {
      const start = skipSpace(node, at.get().add(1));
      exit(start.ge(node.length).or(isCloser(peek(node, start))));
      const key = opener === "{" ? stringAt(node, start) : undefined;
      const value = key ? skipSpace(node, skipSpace(node, key.next).add(1)).min(node.length) : start;
      visit(from(node, value), key!, exit);
      at.set(skipSpace(node, value.add(extentOf(from(node, value)).length)));
      exit(isAt(node, at.get(), ",").not());
    });
  });
}

/** What a string stands for. `room` is asked for only if it has escapes. */
export function contentOf(quoted: Quoted, room: (bytes: Value) => Value): Text {
  const { b } = quoted.data;
  const [data, length] = [b.variable(quoted.data), b.variable(quoted.length)];
  b.if(quoted.hasEscapes, () => {
    data.set(room(quoted.length));
    length.set(unescape(b, data.get(), quoted.data, quoted.length)[0]);
  });
  return Text.of(data.get(), length.get());
}

const findMember = defineRoutine(
  "json_member",
  ["ptr", "i32", "ptr", "i32", "ptr"],
  ["i32"],
  (b, data, length, name, size, room) => {
    forEachChild({ data, length }, "{", (child, quoted) => {
      const key = contentOf(quoted, () => room);
      b.if(key.length.eq(size), () =>
        b.if(compareBytes(b, key.data, name, size)[0].eq(0), () => b.return(child.data.sub(data))),
      );
    });
    return [length];
  },
);

/** The first member with this name. */
export function memberOf(k: Kernel, node: Node, name: Bytes): Node {
  return from(node, findMember(k.b, node.data, node.length, name.data, name.length, k.scratch(node.length))[0]);
}

const countElements = defineRoutine("json_count_elements", ["ptr", "i32"], ["i32"], (b, data, length) => {
  const count = b.variable(b.i32(0));
  forEachChild({ data, length }, "[", () => count.set(count.get().add(1)));
  return [count.get()];
});

export function elementCount({ data, length }: Node): Value {
  return countElements(data.b, data, length)[0];
}

const findElement = defineRoutine("json_element", ["ptr", "i32", "i64"], ["i32"], (b, data, length, index) => {
  const left = b.variable(index);
  b.if(index.lt(0), () => left.set(index.add(elementCount({ data, length }).to("i64"))));
  forEachChild({ data, length }, "[", (child) => {
    b.if(left.get().eq(0), () => b.return(child.data.sub(data)));
    left.set(left.get().sub(1));
  });
  return [length];
});

/** `index` is an `i64` that counts from 0, or if it is negative back from the end. */
export function elementOf(node: Node, index: Value): Node {
  return from(node, findElement(index.b, node.data, node.length, index)[0]);
}

/** Whether a scalar is one of the values at any depth. Both texts are canonical, so equal values have equal bytes. */
export const hasScalar = defineRoutine(
  "json_has_scalar",
  ["ptr", "i32", "ptr", "i32"],
  ["bool"],
  (b, data, length, wanted, size) => {
    const [json, at] = [{ data, length }, b.variable(b.i32(0))];
    b.while(
      () => at.get().lt(length),
      ({ repeat }) => {
        const start = at.get();
        at.set(start.add(1));
        repeat(isAt(json, start, "[]{},:"));
        const own = extentOf(from(json, start));
        at.set(start.add(own.length.max(1)));
        repeat(own.length.ne(size).or(isAt(json, at.get(), ":")));
        b.if(compareBytes(b, own.data, wanted, size)[0].eq(0), () => b.return(b.bool(true)));
      },
    );
    return [b.bool(false)];
  },
);
