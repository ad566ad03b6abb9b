// Finds its way in JSON text without building a tree. The text has been validated; if it has not, as a file's may not
// have been, the answers mean nothing but stay inside it.
import type { LoopControl } from "../../jit/builder.ts";
import { defineRoutine } from "../../jit/routine.ts";
import type { Value } from "../../jit/value.ts";
import { compareBytes, Text } from "../../storage/staged/text.ts";
import type { Kernel } from "../kernel.ts";
import { between, byteAt, type Bytes, type ByteTest, code, firstByte, seekerOf } from "../text/bytes.ts";
import {
  isAt,
  isCloser,
  isOpener,
  isQuoteOrEscape,
  peek,
  type Quoted,
  skipSpace,
  stringAt,
  unescape,
} from "./tokens.ts";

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

/** Goes through an array or an object by its quotes and brackets alone, and gives its length. */
function passContainer(json: Bytes, visit?: (string: Quoted, depth: Value) => void): Value {
  const { b } = json.data;
  const seek = seekerOf(json, (bytes) => isOpener(bytes).or(isCloser(bytes)).or(isQuoteOrEscape(bytes)));
  const [at, depth] = [b.variable(b.i32(1)), b.variable(b.i32(1))];
  b.loop(({ exit, repeat }) => {
    at.set(seek(at.get()));
    exit(at.get().eq(json.length));
    const byte = byteAt(json, at.get());
    b.if(byte.eq(code('"')), () => {
      const string = stringAt(json, at.get(), seek);
      visit?.(string, depth.get());
      at.set(string.next);
      repeat();
    });
    at.set(at.get().add(1));
    depth.set(depth.get().add(isOpener(byte).to("i32")).sub(isCloser(byte).to("i32")));
    exit(depth.get().eq(0));
  });
  return at.get();
}

const valueLength = defineRoutine("json_value_length", ["ptr", "i32"], ["i32"], (b, data, length) => {
  const json = { data, length };
  const endsScalar: ByteTest = (bytes) =>
    isCloser(bytes)
      .or(bytes.eq(code(",")))
      .or(bytes.le(code(" ")));
  b.if(isAt(json, 0, '"'), () => b.return(stringAt(json, b.i32(0)).next));
  b.if(isAt(json, 0, "[{").not(), () => b.return(firstByte(json, endsScalar)));
  return [passContainer(json)];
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
    const json = { data, length };
    const returnIfWanted = (string: Quoted): void => {
      const colon = skipSpace(json, string.next);
      b.if(
        isAt(json, colon, ":").and(
          areSame(
            contentOf(string, () => room),
            { data: name, length: size },
          ),
        ),
        () => b.return(skipSpace(json, colon.add(1)).min(length)),
      );
    };
    b.if(isAt(json, 0, "{"), () => {
      passContainer(json, (string, depth) =>
        b.if(depth.eq(1).and(string.length.eq(size).or(string.hasEscapes)), () => returnIfWanted(string)),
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

function areSame(x: Bytes, y: Bytes): Value {
  const { b } = x.data;
  const isSame = b.variable(x.length.eq(y.length));
  b.if(isSame.get(), () => isSame.set(compareBytes(b, x.data, y.data, x.length)[0].eq(0)));
  return isSame.get();
}

/** The first member with a canonical key, in canonical text. */
export function memberAs(node: Node, key: Bytes): Node {
  const found = node.data.b.variable(node.length);
  forEachChild(node, "{", (child, own, exit) =>
    node.data.b.if(areSame(own, key), () => {
      found.set(child.data.sub(node.data));
      exit();
    }),
  );
  return from(node, found.get());
}

/** Whether a node has each child of a part, which opens as it does and has only scalars in it. */
const hasChildren = defineRoutine("json_has_children", ["ptr", "i32", "ptr", "i32"], ["bool"], (b, p, m, q, n) => {
  const [node, part] = [
    { data: p, length: m },
    { data: q, length: n },
  ];
  const require = (holds: Value): void => b.if(holds.not(), () => b.return(b.bool(false)));
  forEachChild(part, "{", (wanted, key) => require(areSame(extentOf(memberAs(node, key)), extentOf(wanted))));
  forEachChild(part, "[", (wanted) => {
    const isFound = b.variable(b.bool(false));
    forEachChild(node, "[", (child, _, exit) => {
      isFound.set(areSame(extentOf(child), extentOf(wanted)));
      exit(isFound.get());
    });
    require(isFound.get());
  });
  return [b.bool(true)];
});

/** Whether a value at any depth is a scalar, or has all of a container of scalars. In canonical texts, equal values have equal bytes. */
export const hasFlat = defineRoutine("json_has_flat", ["ptr", "i32", "ptr", "i32"], ["bool"], (b, p, m, q, n) => {
  const [json, part, at] = [{ data: p, length: m }, { data: q, length: n }, b.variable(b.i32(0))];
  const foundIf = (isFound: Value): void => b.if(isFound, () => b.return(b.bool(true)));
  b.while(
    () => at.get().lt(m),
    ({ repeat }) => {
      const node = from(json, at.get());
      const first = byteAt(node, 0);
      at.set(at.get().add(1));
      b.if(isOpener(first).and(first.eq(peek(part, 0))), () =>
        foundIf(hasChildren(b, node.data, node.length, q, n)[0]),
      );
      repeat(isAt(node, 0, "[]{},:"));
      const own = extentOf(node);
      at.set(at.get().add(own.length.max(1).sub(1)));
      foundIf(areSame(own, part).and(isAt(json, at.get(), ":").not()));
    },
  );
  return [b.bool(false)];
});
