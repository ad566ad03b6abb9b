import type { Builder, Variable } from "../../jit/builder.ts";
import { integerElement, MAX_LANES } from "../../jit/element.ts";
import type { Value } from "../../jit/value.ts";

/** Reads a page in generated code. Whatever would take it past the end returns zero from the kernel instead. */
export class Cursor {
  private readonly b: Builder;
  private readonly position: Variable;
  private readonly end: Value;

  constructor(from: Value, to: Value) {
    this.b = from.b;
    this.position = this.b.variable(from);
    this.end = to;
  }

  get at(): Value {
    return this.position.get();
  }

  /** As `u32`. */
  get remaining(): Value {
    return this.end.sub(this.at).to("u32");
  }

  failIf(condition: Value): void {
    this.b.if(condition, () => this.b.return(this.b.constant("ptr", 0)));
  }

  /** Steps over a `u32` or `u64` number of bytes, and gives their address. */
  take(bytes: Value | number): Value {
    const start = this.at;
    this.failIf(this.remaining.to(typeof bytes === "number" ? "u32" : bytes.element).lt(bytes));
    this.position.set(start.add(bytes));
    return start;
  }

  /** A length in four bytes, and then that many bytes. */
  byteArray(): { data: Value; length: Value } {
    const length = this.at.load("u32");
    return { data: this.take(length.to("u64").add(4)).add(4), length };
  }

  /** Seven bits a byte, as `u64`. */
  varint(): Value {
    const { b } = this;
    const [value, shift] = [b.variable(b.constant("u64", 0)), b.variable(b.i32(0))];
    b.loop(({ exit }) => {
      const byte = this.take(1).load("u8");
      value.set(value.get().or(byte.and(0x7f).to("u64").shl(shift.get().and(63))));
      exit(byte.lt(0x80));
      shift.set(shift.get().add(7));
    });
    return value.get();
  }
}

/** Stages `body` on sixteen items at a time, and again on one at a time for the rest. */
export function forLanes(count: Value, body: (first: Value, lanes: number) => void): void {
  const whole = count.and(-MAX_LANES);
  count.b.for(0, whole, (first) => body(first, MAX_LANES), MAX_LANES);
  count.b.for(whole, count, (index) => body(index, 1));
}

/** A value of any layout, as bits to be stored again. */
export function loadBytes(at: Value, width: number): Value {
  return width === 16 ? at.load("u8", 0, 16) : at.load(integerElement(width, false));
}
