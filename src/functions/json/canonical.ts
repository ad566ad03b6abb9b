// What is taken out of a document is written again in one way: without spaces, with the fewest escapes, and with each
// number that has a fraction in the shortest digits of its DOUBLE.
import { defineRoutine } from "../../jit/routine.ts";
import { Text } from "../../storage/staged/text.ts";
import type { Kernel } from "../kernel.ts";
import { between, byteAt, type Bytes, code, oneOf, isDigit, seekerOf } from "../text/bytes.ts";
import { GrowingWriter, rewriteBytes, Writer } from "../text/writer.ts";
import { contentOf, extentOf, type Node } from "./nodes.ts";
import { shortestNumber } from "./numbers.ts";
import {
  isAt,
  isCloser,
  isQuoteOrEscape,
  needsEscape,
  readEscape,
  skipWhile,
  stringAt,
  writeEscape,
} from "./tokens.ts";

/** Up to fifteen digits survive a DOUBLE unchanged. */
export const SAFE_DIGITS = 15;
/** `0.000000`, after which a number is written with an exponent. */
const TINY = 0x3030_3030_3030_2e30n;

function copyString(out: Writer, content: Bytes): void {
  const { b } = content.data;
  out.put('"');
  rewriteBytes(out, content, oneOf("\\"), (at) => {
    const [point, size] = readEscape(b, content.data, content.length, at);
    const isSpecial = point
      .to("u32")
      .lt(0x80)
      .and(needsEscape(point.to("u8")));
    b.if(
      isSpecial,
      () => writeEscape(out, point.to("u8")),
      () => out.character(point.max(0)),
    );
    return size;
  });
  out.put('"');
}

/** Stops at the end or at a number that must be written anew, and gives the bytes written and read. */
const copyCanonical = defineRoutine("json_canonical", ["ptr", "ptr", "i32"], ["i32", "i32"], (b, to, data, length) => {
  const [json, out, at] = [{ data, length }, new Writer(to), b.variable(b.i32(0))];
  const seek = seekerOf(json, isQuoteOrEscape);
  const copyNumber = (): void => {
    const first = at.get().add(isAt(json, at.get(), "-").to("i32"));
    const point = skipWhile(json, first, isDigit);
    const hasPoint = isAt(json, point, ".");
    const end = skipWhile(json, point.add(hasPoint.to("i32")), isDigit);
    const kept = b.variable(end);
    b.while(
      () =>
        kept
          .get()
          .gt(point.add(2))
          .and(byteAt(json, kept.get().sub(1)).eq(code("0"))),
      () => kept.set(kept.get().sub(1)),
    );
    const isInexact = kept
      .get()
      .sub(first)
      .gt(SAFE_DIGITS + 1)
      .or(data.add(first).load("u64").eq(TINY));
    b.if(isAt(json, end, "eE").or(hasPoint.and(isInexact)), () => b.return(out.length, at.get()));
    const isZero = hasPoint.not().and(isAt(json, first, "0"));
    out.append(between(json, b.select(isZero, first, at.get()), kept.get()));
    at.set(end);
  };
  b.while(
    () => at.get().lt(length),
    ({ repeat }) => {
      const byte = byteAt(json, at.get());
      b.if(byte.eq(code('"')), () => {
        const quoted = stringAt(json, at.get(), seek);
        b.if(
          quoted.hasEscapes,
          () => copyString(out, quoted),
          () => out.append(between(json, at.get(), quoted.next)),
        );
        at.set(quoted.next);
        repeat();
      });
      b.if(oneOf("0-9-")(byte), () => {
        copyNumber();
        repeat();
      });
      b.if(isCloser(byte).and(out.length.gt(0)), () =>
        out.skip(b.select(out.end.get().add(-1).load("u8").eq(code(",")), b.i32(-1), 0)),
      );
      out.end.get().store(byte);
      out.skip(byte.gt(code(" ")));
      at.set(at.get().add(1));
    },
  );
  return [out.length, length];
});

export function writeCanonical(k: Kernel, out: GrowingWriter, json: Bytes): void {
  const { b } = k;
  const at = b.variable(b.i32(0));
  b.loop(({ exit }) => {
    const rest = between(json, at.get(), json.length);
    out.reserve(rest.length.add(1));
    const [written, read] = copyCanonical(b, out.end.get(), rest.data, rest.length);
    out.skip(written);
    exit(read.eq(rest.length));
    const end = skipWhile(rest, read, oneOf("0-9.eE+-"));
    const number = Text.of(rest.data.add(read), end.sub(read));
    out.push(shortestNumber(k, number));
    at.set(at.get().add(end));
  });
}

export function canonical(k: Kernel, node: Node): Text {
  const json = extentOf(node);
  const out = new GrowingWriter(k, json.length.add(1));
  writeCanonical(k, out, json);
  return out.text();
}

/** A string's content, and any other value's JSON. */
export function plainText(k: Kernel, node: Node, isCanonical = true): Text {
  const { b } = k;
  const [data, length] = [b.variable(node.data), b.variable(b.i32(0))];
  const keep = (text: Bytes): void => {
    data.set(text.data);
    length.set(text.length);
  };
  b.if(
    isAt(node, 0, '"'),
    () => keep(contentOf(stringAt(node, b.i32(0)), (bytes) => k.allocate(bytes))),
    () => keep(isCanonical ? canonical(k, node) : extentOf(node)),
  );
  return Text.of(data.get(), length.get());
}
