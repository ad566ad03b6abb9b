import type { Variable } from "../../jit/builder.ts";
import type { Exact } from "../../jit/exact.ts";
import type { Value } from "../../jit/value.ts";
import { copyOverrunning, Text } from "../../storage/staged/text.ts";
import { formatBytes } from "../../types/bytes.ts";
import type { Kernel } from "../kernel.ts";
import { between, type Bytes, type ByteTest, code, firstByte } from "./bytes.ts";

/** The longest string that a function may compute. */
export const MAX_TEXT_BYTES = 2 ** 28;
export const TEXT_TOO_LONG = `A computed string would be longer than the limit of ${formatBytes(MAX_TEXT_BYTES)}.`;

const OVERRUN = 16;

/** Appends to memory that has room for all that is written, and for sixteen bytes more. */
export class Writer {
  readonly end: Variable;
  protected readonly first: Variable;

  constructor(start: Value) {
    this.first = start.b.variable(start);
    this.end = start.b.variable(start);
  }

  get start(): Value {
    return this.first.get();
  }

  get length(): Value {
    return this.end.get().sub(this.start);
  }

  /** One byte, or a few ASCII characters. */
  put(bytes: Value | string): void {
    const { b } = this.start;
    const each = typeof bytes === "string" ? Array.from(bytes, (byte) => b.i32(code(byte))) : [bytes];
    each.forEach((byte, i) => this.end.get().store(byte.to("u8"), i));
    this.skip(each.length);
  }

  /** The UTF-8 of an `i32` code point. */
  character(point: Value): void {
    const { b } = point;
    const more = [0x80, 0x800, 0x10000].map((first) => point.ge(first).to("i32")).reduce((sum, each) => sum.add(each));
    this.put(b.select(more.eq(0), point, point.shr(more.mul(6)).or(b.i32(0xf80).shr(more))));
    b.for(0, more, (i) => this.put(point.shr(more.sub(i).sub(1).mul(6)).and(0x3f).or(0x80)));
  }

  append({ data, length }: Bytes): void {
    copyOverrunning(this.end.get(), data, length);
    this.skip(length);
  }

  /** A count below zero writes nothing. */
  repeat(byte: Value | string, count: Value): void {
    const { b } = this.start;
    const lanes = (typeof byte === "string" ? b.i32(code(byte)) : byte).to("u8").broadcast(16);
    b.for(0, count, (at) => this.end.get().add(at).store(lanes), 16);
    this.skip(count.max(0));
  }

  skip(bytes: Value | number): void {
    this.end.set(this.end.get().add(bytes));
  }

  text(): Text {
    return Text.of(this.start, this.length);
  }
}

/** For text whose length has no useful bound. */
export class GrowingWriter extends Writer {
  private readonly k: Kernel;
  private readonly room: Variable;

  constructor(k: Kernel, room: Value) {
    // Other memory may be taken while it is in use, so it cannot count on the slack after the latest piece.
    super(k.allocate(room.add(OVERRUN)));
    this.k = k;
    this.room = k.b.variable(room);
  }

  /** Makes room for so many more bytes. Past the limit it asks for more memory than there can be, and fails as that does. */
  reserve(bytes: Value): void {
    const { k, start, length } = this;
    const needed = bytes.to("i64").add(length.to("i64"));
    k.b.if(needed.gt(this.room.get().to("i64")), () => {
      this.room.set(needed.to("i32").add(length));
      this.first.set(k.allocate(k.b.select(needed.gt(MAX_TEXT_BYTES), -1, this.room.get().add(OVERRUN))));
      this.end.set(this.start);
      this.append({ data: start, length });
    });
  }

  /** Makes room for a piece, and appends it. */
  push(piece: Bytes | string): void {
    this.reserve(typeof piece === "string" ? this.k.b.i32(piece.length) : piece.length);
    if (typeof piece === "string") this.put(piece);
    else this.append(piece);
  }
}

/** Makes a string of at most `room` bytes. */
export function writeText(k: Kernel, room: Exact | number, write: (out: Writer) => void): Text {
  if (typeof room !== "number") k.fail(room.gt(MAX_TEXT_BYTES), "limit-exceeded", TEXT_TOO_LONG);
  const out = new Writer(k.allocate(typeof room === "number" ? room : room.to("i32")));
  write(out);
  return out.text();
}

/** Copies a string but for the bytes that pass `isSpecial`. `rewrite` gets the offset of each, and says how many it took. */
export function rewriteBytes(
  out: Writer,
  text: Bytes,
  isSpecial: ByteTest,
  rewrite: (at: Value) => Value | number,
): void {
  const { b } = text.data;
  const from = b.variable(b.i32(0));
  b.loop(({ exit }) => {
    const at = firstByte(text, isSpecial, from.get());
    out.append(between(text, from.get(), at));
    exit(at.eq(text.length));
    from.set(at.add(rewrite(at)));
  });
}
