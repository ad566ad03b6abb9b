import { REGISTER_BYTES } from "../../jit/element.ts";
import type { Value } from "../../jit/value.ts";
import type { Kernel } from "../kernel.ts";
import type { Bytes } from "./bytes.ts";
import { Writer } from "./writer.ts";

/** A byte is judged by so many before it. */
const CONTEXT = 3;

export function isUtf8(k: Kernel, bytes: Bytes): Value {
  const { b } = k;
  // With zeros around the bytes, a character that is cut off at either end fails as any other does.
  const padded = new Writer(k.scratch(bytes.length.add(CONTEXT + REGISTER_BYTES)));
  padded.put("\0".repeat(CONTEXT));
  padded.append(bytes);
  padded.repeat("\0", b.i32(REGISTER_BYTES));
  const isBroken = b.variable(b.bool(false));
  const check = (at: Value): void => isBroken.set(utf8Faults(padded.start.add(at), CONTEXT).any().or(isBroken.get()));
  b.for(0, bytes.length.add(1), check, REGISTER_BYTES);
  return isBroken.get().not();
}

/** Which of sixteen bytes cannot follow the three before them. */
export function utf8Faults(text: Value, offset: number): Value {
  const back = (distance: number): Value => text.load("u8", offset - distance, REGISTER_BYTES);
  const [byte, previous] = [back(0), back(1)];
  const continues = byte.reinterpret("i8").lt(-0x40);
  const mustContinue = previous.ge(0xc0).or(back(2).ge(0xe0)).or(back(3).ge(0xf0));
  const neverOccurs = byte.ge(0xf5).or(byte.and(0xfe).eq(0xc0));
  const overlong = previous
    .eq(0xe0)
    .and(byte.lt(0xa0))
    .or(previous.eq(0xf0).and(byte.lt(0x90)));
  const surrogate = previous.eq(0xed).and(byte.ge(0xa0));
  const tooHigh = previous.eq(0xf4).and(byte.ge(0x90));
  return continues.xor(mustContinue).or(neverOccurs).or(overlong).or(surrogate).or(tooHigh);
}
