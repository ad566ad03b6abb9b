import { isFloatElement } from "../../../jit/element.ts";
import { defineRoutine } from "../../../jit/routine.ts";
import { Value } from "../../../jit/value.ts";
import type { Runtime } from "../runtime.ts";
import { Slice, type Stored } from "../slice.ts";
import { compare } from "./operations.ts";

const MURMUR_SEED = 0x9747b28c;
const GOLDEN_RATIO = 0x9e37_79b9_7f4a_7c15n;

/** MurmurHash3 x86_32. */
export const murmurHash = defineRoutine("murmur_hash", ["ptr", "i32"], ["u32"], (b, data, length) => {
  const rotate = (x: Value, bits: number): Value => x.shl(bits).or(x.shr(32 - bits));
  const scramble = (word: Value): Value => rotate(word.mul(0xcc9e2d51), 15).mul(0x1b873593);
  const spread = (x: Value, bits: number): Value => x.xor(x.shr(bits));
  const hash = b.variable(b.constant("u32", MURMUR_SEED));
  const whole = length.and(-4);
  const mix = (at: Value): void =>
    hash.set(
      rotate(hash.get().xor(scramble(data.add(at).load("u32"))), 13)
        .mul(5)
        .add(0xe6546b64),
    );
  b.for(0, whole, mix, 4);
  const tail = data
    .add(whole)
    .load("u32")
    .and(b.constant("u32", 1).shl(length.and(3).shl(3)).sub(1));
  const all = hash.get().xor(scramble(tail)).xor(length.to("u32"));
  return [spread(spread(spread(all, 16).mul(0x85ebca6b), 13).mul(0xc2b2ae35), 16)];
});

/** Its high bits are the well mixed ones. */
function hashOf(key: Stored): Value {
  if (key instanceof Slice) return murmurHash(key.data.b, key.data, key.length)[0];
  // Adding zero turns -0 into 0.
  const bits = isFloatElement(key.element) ? key.to("f64").add(0).reinterpret("u64") : key.to("u64");
  const product = bits.mul(GOLDEN_RATIO);
  return product.xor(product.shr(32)).mul(GOLDEN_RATIO).shr(32).to("u32");
}

/** An open hash table of positions in a list. It is at most half full. */
export class KeyTable {
  private readonly keys: Slice;
  /** Each holds a position, or -1. */
  private readonly slots: Slice;
  private readonly shift: Value;

  constructor(runtime: Runtime, keys: Slice) {
    const { b } = runtime;
    this.keys = keys;
    this.shift = keys.length.max(2).sub(1).unary("clz").sub(1);
    this.slots = Slice.allocate(runtime, "i32", b.i32(1).shl(b.i32(32).sub(this.shift)));
    this.slots.data.fill(b.i32(-1), this.slots.byteLength);
  }

  /** The first position of `key` among those added, or -1. */
  find(key: Stored): Value {
    return this.slots.number(this.slotOf(key));
  }

  /** Gives the first position of the key at `position`. NaN equals nothing, so it takes no slot. */
  add(position: Value): Value {
    const { b } = position;
    const key = this.keys.get(position);
    const slot = this.slotOf(key);
    const earlier = this.slots.number(slot);
    const first = b.select(earlier.lt(0), position, earlier);
    b.if(key instanceof Value ? key.eq(key) : b.bool(true), () => this.slots.set(slot, first));
    return first;
  }

  private slotOf(key: Stored): Value {
    const { b } = this.shift;
    const slot = b.variable(hashOf(key).shr(this.shift).to("i32"));
    b.loop(({ exit }) => {
      const position = this.slots.number(slot.get());
      exit(position.lt(0));
      exit(compare("eq", this.keys.get(position), key));
      slot.set(slot.get().add(1).and(this.slots.length.sub(1)));
    });
    return slot.get();
  }
}

/** Visits each position with the first that has the same key, and the number of keys before it. Gives their total. */
export function numberKeys(
  runtime: Runtime,
  keys: Slice,
  visit: (at: Value, first: Value, count: Value) => void,
): Value {
  const table = new KeyTable(runtime, keys);
  const count = runtime.b.variable(runtime.b.i32(0));
  keys.forEach((at) => {
    const first = table.add(at);
    visit(at, first, count.get());
    count.set(count.get().add(first.eq(at).to("i32")));
  });
  return count.get();
}
