import type { Builder } from "../../jit/builder.ts";
import { defineRoutine } from "../../jit/routine.ts";
import type { Value } from "../../jit/value.ts";
import type { NestedType } from "../../types/nested-type.ts";
import { INLINE_BYTES, viewBytes } from "../layout.ts";
import { bumpAllocate } from "../memory/bump.ts";

/**
 * A staged string of bytes, always scalar. In memory it is a 16-byte view: the length, the first four bytes, and then
 * either the next eight bytes, padded with zeros, or, past twelve bytes, the address of the whole and four zeros.
 * It carries both forms, and what a kernel does not use is removed as dead code.
 */
export class Text {
  /** `i32`. */
  readonly length: Value;
  /** Where the bytes are. Reading up to 16 bytes past their end is safe. */
  readonly data: Value;
  /** The two halves of the view, as `u64`. */
  readonly head: Value;
  readonly tail: Value;
  /** The bytes may go before the query ends. */
  readonly transient: boolean;
  /** Set when the bytes are a nested value, which `nested.ts` reads and only `compare.ts` can compare. */
  readonly nested: NestedType | undefined;

  constructor([length, data, head, tail]: readonly Value[], transient: boolean, nested?: NestedType) {
    this.length = length!;
    this.data = data!;
    this.head = head!;
    this.tail = tail!;
    this.transient = transient;
    this.nested = nested;
  }

  /** Make it after the bytes are written, as it reads the first twelve. */
  static of(data: Value, byteLength: Value, transient = true): Text {
    const { b } = data;
    const length = byteLength.to("i32");
    const lowBytes = (count: Value): Value => b.constant("u64", 1).shl(count.shl(3)).sub(1);
    const prefix = data
      .load("u32")
      .to("u64")
      .and(lowBytes(length.min(4)));
    const rest = data.load("u64", 4).and(b.select(length.ge(INLINE_BYTES), -1, lowBytes(length.max(4).sub(4))));
    const tail = b.select(length.gt(INLINE_BYTES), data.to("u64"), rest);
    return new Text([length, data, length.to("u32").to("u64").or(prefix.shl(32)), tail], transient);
  }

  /** `data` holds a copy of `bytes` for as long as the query runs. */
  static constant(data: Value, bytes: Uint8Array): Text {
    const { b } = data;
    const view = new DataView(viewBytes(bytes, 0).buffer);
    const [head, inline] = [0, 8].map((at) => b.constant("u64", view.getBigUint64(at, true)));
    return new Text([b.i32(bytes.length), data, head!, bytes.length > INLINE_BYTES ? data.to("u64") : inline!], false);
  }

  static empty(b: Builder): Text {
    return Text.constant(b.constant("ptr", 0), new Uint8Array());
  }

  static load(view: Value, offset: number, transient: boolean): Text {
    const head = view.load("u64", offset);
    const tail = view.load("u64", offset + 8).note("textBytes");
    const length = head.to("i32").note("textLength");
    const data = view.b.select(length.gt(INLINE_BYTES), tail.to("ptr"), view.add(offset + 4));
    return new Text([length, data, head, tail], transient);
  }

  static select(condition: Value, x: Text, y: Text): Text {
    condition.scalar("a string");
    return new Text(
      x.values.map((value, i) => condition.b.select(condition, value, y.values[i]!)),
      x.transient || y.transient,
      x.nested ?? y.nested,
    );
  }

  get values(): readonly Value[] {
    return [this.length, this.data, this.head, this.tail];
  }

  /** The same bytes as a value of a nested type, or as a plain string. */
  as(nested: NestedType | undefined): Text {
    return new Text(this.values, this.transient, nested);
  }

  slice(start: Value, length: Value): Text {
    return Text.of(this.data.add(start), length, this.transient);
  }

  store(view: Value, offset = 0): void {
    view.store(this.head, offset);
    view.store(this.tail, offset + 8);
  }

  /** The same string, for storing, with a long one's bytes copied to a bump allocator, or over those in `buffer`. */
  copied(bump: Value, buffer?: Value): Text {
    const { b } = bump;
    const tail = b.variable(this.tail);
    b.if(this.length.gt(INLINE_BYTES), () => {
      const copy = buffer ? reserveInBuffer(b, buffer, bump, this.length)[0] : bumpAllocate(bump, this.length);
      copyOverrunning(copy, this.tail.to("ptr"), this.length);
      tail.set(copy.to("u64"));
    });
    return new Text([this.length, this.data, this.head, tail.get()], false, this.nested);
  }

  equals(other: Text): Value {
    const { b } = this.head;
    const sameHead = this.head.eq(other.head);
    const sameView = sameHead.and(this.tail.eq(other.tail));
    const isShort = ({ length }: Text): boolean => (length.constant ?? Infinity) <= INLINE_BYTES;
    if (isShort(this) || isShort(other)) return sameView;
    const equal = b.variable(sameView);
    b.if(sameHead.and(sameView.not()).and(this.length.gt(INLINE_BYTES)).note("seldom"), () =>
      equal.set(compareBytes(b, this.tail.to("ptr"), other.tail.to("ptr"), this.length)[0].eq(0)),
    );
    return equal.get();
  }

  /** An `i32` that is negative, zero or positive, by unsigned bytes. */
  compare(other: Text): Value {
    const { b } = this.head;
    const difference = this.head.xor(other.head).shr(32);
    const order = b.variable(b.i32(0));
    b.if(
      difference.ne(0),
      () => {
        const position = difference.unary("ctz").and(24).add(32);
        const byteOf = ({ head }: Text): Value => head.shr(position).to("u8").to("i32");
        order.set(byteOf(this).sub(byteOf(other)));
      },
      () => {
        const [common] = compareBytes(b, this.data, other.data, this.length.min(other.length));
        order.set(b.select(common.eq(0), this.length.sub(other.length), common));
      },
    );
    return order.get();
  }
}

/** A buffer for a string that is replaced again and again: its address and its capacity. */
export const TEXT_BUFFER_BYTES = 8;

/** The capacity at least doubles, so all that a buffer has ever taken is in proportion to its longest string. */
const reserveInBuffer = defineRoutine("room_in_buffer", ["ptr", "ptr", "i32"], ["ptr"], (b, buffer, bump, length) => {
  const capacity = buffer.load("i32", 4);
  b.if(length.gt(capacity), () => {
    // Whole registers, so that a copy never overruns into the next buffer.
    const grown = length.add(15).and(-16).max(capacity.shl(1));
    buffer.store(bumpAllocate(bump, grown));
    buffer.store(grown, 4);
  });
  return [buffer.load("ptr")];
});

/** Copies sixteen bytes at a time, and so may write up to fifteen too many. The ranges must not overlap. */
export function copyOverrunning(to: Value, from: Value, bytes: Value): void {
  to.b.for(0, bytes.to("i32"), (at) => to.add(at).store(from.add(at).load("u8", 0, 16)), 16);
}

/** The difference of the first unequal bytes among `length`, or zero. */
export const compareBytes = defineRoutine("compare_bytes", ["ptr", "ptr", "i32"], ["i32"], (b, x, y, length) => {
  b.for(
    0,
    length,
    (at) => {
      const difference = x.add(at).load("u64").xor(y.add(at).load("u64"));
      b.if(difference.ne(0), () => {
        const first = at.add(difference.unary("ctz").to("i32").shr(3));
        b.return(
          b.select(first.lt(length), x.add(first).load("u8").to("i32").sub(y.add(first).load("u8").to("i32")), 0),
        );
      });
    },
    8,
  );
  return [b.i32(0)];
});
