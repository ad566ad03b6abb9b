import type { Builder } from "./builder.ts";
import { convert, multiplyWide } from "./convert.ts";
import { bytesOf, type Element, ELEMENTS, integerElement, isFloatElement, isSigned } from "./element.ts";
import type { Instruction } from "./ir.ts";
import { anyLane, broadcast, extractLane, laneBits, perLane, resizeMask, zipParts } from "./lanes.ts";
import { load, store } from "./memory-access.ts";
import { type Operation, operationOf } from "./operations.ts";

/** A plain number takes the element type of the value that it meets. */
export type Operand = Value | number | bigint;

export type Comparison = "eq" | "ne" | "lt" | "le" | "gt" | "ge";

/**
 * A staged value: one scalar, or 2 to 16 lanes spread over as many 128-bit registers as they need. The same methods
 * serve both, and a scalar that meets lanes is broadcast. Integers wrap at their element's width. An operation that
 * Wasm has no SIMD form of is done lane by lane.
 */
export class Value {
  readonly b: Builder;
  readonly element: Element;
  readonly parts: readonly Instruction[];
  readonly lanes: number;
  /** The width of a lane. A `bool` lane is a mask of all ones or all zeros, as wide as the values that were compared. */
  readonly laneBytes: number;

  constructor(b: Builder, element: Element, parts: readonly Instruction[], lanes = 1, laneBytes = bytesOf(element)) {
    this.b = b;
    this.element = element;
    this.parts = parts;
    this.lanes = lanes;
    this.laneBytes = laneBytes;
  }

  /** Its value, when it is a scalar constant. Unsigned 32- and 64-bit values come as their signed bits. */
  get constant(): number | bigint | undefined {
    const [first] = this.parts;
    return first!.op === "const" ? (first!.immediate as number | bigint) : undefined;
  }

  /** `operand` as a value of this element type. */
  like(operand: Operand): Value {
    if (!(operand instanceof Value)) return this.b.constant(this.element, operand);
    if (operand.element !== this.element) throw new Error(`Expected ${this.element}, got ${operand.element}`);
    return operand;
  }

  /** Names a fact about this value for the cost model: see `cost/facts.ts`. It changes no instruction. */
  note(fact: string | undefined): this {
    this.parts[0]!.note = fact;
    return this;
  }

  withParts(parts: readonly Instruction[]): Value {
    return new Value(this.b, this.element, parts, this.lanes, this.laneBytes);
  }

  /** The same value with the lanes, and for a mask the width, of `model`. */
  shapedAs(model: Value): Value {
    if (model.lanes === 1) this.scalar("a scalar variable");
    const spread = broadcast(this, model.lanes);
    return this.element === "bool" ? resizeMask(spread, model.laneBytes) : spread;
  }

  scalar(purpose: string): Instruction {
    this.b.requireScalar(this.lanes, purpose);
    return this.parts[0]!;
  }

  /** A pointer takes a 32-bit number of bytes. */
  add(other: Operand): Value {
    if (this.element !== "ptr") return this.binary("add", other).wrapped();
    const bytes = other instanceof Value ? other.to("i32") : this.b.constant("i32", other);
    return this.withParts([this.b.emit("ptr.add", [this.scalar("an address"), bytes.scalar("an address")])]);
  }

  /** Two pointers give their distance as `i32`. */
  sub(other: Operand): Value {
    if (this.element === "ptr") return this.to("i32").sub(this.like(other).to("i32"));
    return this.binary("sub", other).wrapped();
  }

  mul(other: Operand): Value {
    if (this.lanes > 1 && this.laneBytes === 1) return this.mulWide(other).to(this.element);
    if (other instanceof Value && other.lanes > this.lanes) return other.mul(this);
    return this.binary("mul", other).wrapped();
  }

  /** The exact product of integers of up to 32 bits, in the type twice as wide. */
  mulWide(other: Operand): Value {
    return multiplyWide(this, this.like(other));
  }

  /** Integers round toward zero, and trap on a zero divisor or on overflow. */
  div(other: Operand): Value {
    return this.binary("div", other).wrapped();
  }

  rem(other: Operand): Value {
    return this.binary("rem", other);
  }

  /** A NaN on either side gives NaN. */
  min(other: Operand): Value {
    return this.operation("min", other).exists ? this.binary("min", other) : this.b.select(this.lt(other), this, other);
  }

  max(other: Operand): Value {
    return this.operation("max", other).exists ? this.binary("max", other) : this.b.select(this.gt(other), this, other);
  }

  neg(): Value {
    return this.operation("neg").exists ? this.unary("neg") : this.like(0).sub(this);
  }

  abs(): Value {
    if (ELEMENTS[this.element].sign === "_u") return this;
    return this.operation("abs").exists ? this.unary("abs") : this.b.select(this.lt(0), this.neg(), this);
  }

  /** `nearest` rounds halves to even. The bit counts are of 32- and 64-bit integers. */
  unary(name: "neg" | "abs" | "sqrt" | "floor" | "ceil" | "trunc" | "nearest" | "clz" | "ctz" | "popcnt"): Value {
    if (this.lanes > 1 && !this.operation(name).exists) return perLane([this], (x) => x.unary(name));
    return this.withParts(this.parts.map((part) => this.b.emit(this.operation(name).op, [part])));
  }

  and(other: Operand): Value {
    return this.logical("and", this.like(other), 0);
  }

  or(other: Operand): Value {
    return this.logical("or", this.like(other), 1);
  }

  xor(other: Operand): Value {
    return this.bitwise("xor", this.like(other));
  }

  /** Logical for a `bool`, bitwise for an integer. */
  not(): Value {
    if (this.lanes > 1) return this.withParts(this.parts.map((part) => this.b.emit("v128.not", [part])));
    if (this.element !== "bool") return this.xor(-1);
    if (this.constant !== undefined) return this.b.bool(!this.constant);
    const { note } = this.parts[0]!;
    return this.withParts([this.b.emit("i32.eqz", this.parts)]).note(note && `!${note}`);
  }

  /** The count, of any integer type, must be below the element's width. */
  shl(count: Operand): Value {
    return this.shift("shl", count).wrapped();
  }

  /** Keeps the sign of a signed element. */
  shr(count: Operand): Value {
    return this.shift("shr", count);
  }

  eq(other: Operand): Value {
    return this.compare("eq", other);
  }

  ne(other: Operand): Value {
    return this.compare("ne", other);
  }

  lt(other: Operand): Value {
    return this.compare("lt", other);
  }

  le(other: Operand): Value {
    return this.compare("le", other);
  }

  gt(other: Operand): Value {
    return this.compare("gt", other);
  }

  ge(other: Operand): Value {
    return this.compare("ge", other);
  }

  /** Floats compare as in IEEE 754. */
  compare(name: Comparison, operand: Operand): Value {
    const other = this.like(operand);
    if (this.element === "bool") return this.to("u8").compare(name, other.to("u8"));
    if (!this.operation(name, other).exists) {
      const flipped = (x: Value): Value => x.to("i64").xor(1n << 63n);
      return flipped(this).compare(name, flipped(other));
    }
    const { parts, lanes } = this.binary(name, other);
    return new Value(this.b, "bool", parts, lanes, lanes > 1 ? this.laneBytes : 1);
  }

  /** Integers wrap, floats saturate toward zero, a `bool` is 0 or 1, and anything but zero is true. */
  to(element: Element): Value {
    return element === this.element ? this : convert(this, element);
  }

  /** The same bits as another element type of the same width; one full register may change width too. */
  reinterpret(element: Element): Value {
    if (this.lanes > 1) return new Value(this.b, element, this.parts, (this.lanes * this.laneBytes) / bytesOf(element));
    if (isFloatElement(element) === isFloatElement(this.element)) return this.to(element);
    const op = `${ELEMENTS[element].scalar}.reinterpret_${ELEMENTS[this.element].scalar}`;
    return new Value(this.b, element, [this.b.emit(op, this.parts)]);
  }

  /** A 32-bit scalar that is known to be 0 or 1, without the comparison that `to("bool")` makes. */
  asBool(): Value {
    return new Value(this.b, "bool", [this.scalar("a bit")]);
  }

  broadcast(lanes: number): Value {
    return broadcast(this, lanes);
  }

  lane(index: number): Value {
    return extractLane(this, index);
  }

  /** Whether any lane of a `bool` is true, as a scalar. */
  any(): Value {
    return anyLane(this);
  }

  /** An `i32` whose bit `i` is lane `i` of a `bool`. */
  bitmask(): Value {
    return laneBits(this);
  }

  /** Looks each of sixteen byte indexes up in these sixteen bytes; an index past them gives zero. */
  swizzle(indexes: Value): Value {
    return this.withParts([this.b.emit("i8x16.swizzle", [this.parts[0]!, indexes.parts[0]!])]);
  }

  /** Picks sixteen bytes from the 32 of two registers. */
  shuffle(other: Value, bytes: readonly number[]): Value {
    return this.withParts([this.b.emit("i8x16.shuffle", [this.parts[0]!, other.parts[0]!], bytes)]);
  }

  /** The address of item `index` of an array that starts at this pointer. */
  at(index: Value, itemBytes: number): Value {
    return this.add(index.to("i32").mul(itemBytes));
  }

  /** Reads `lanes` consecutive elements at this pointer. */
  load(element: Element, offset = 0, lanes = 1): Value {
    return load(this, element, offset, lanes, false);
  }

  /** Reads memory that is always readable and does not change while the function runs, so it may leave a loop. */
  loadInvariant(element: Element, offset = 0, lanes = 1): Value {
    return load(this, element, offset, lanes, true);
  }

  /** Reads item `index` of an array at this pointer, for each lane of `index`. */
  gather(element: Element, index: Value): Value {
    return perLane([index], (i) => this.at(i, bytesOf(element)).load(element));
  }

  store(value: Value, offset = 0): void {
    store(this, value, offset);
  }

  /** Atomically replaces the pointer at this pointer, and gives the one that was there. */
  exchange(pointer: Value): Value {
    return this.withParts([this.b.emit("ptr.atomic.rmw.xchg", [this.parts[0]!, pointer.parts[0]!], 0)]);
  }

  /** Atomically stores 64 bits at this pointer if there are only zeros there, and gives whether it did. */
  claim(bits: Value): Value {
    const operands = [this.parts[0]!, bits.like(0).parts[0]!, bits.parts[0]!];
    return bits.withParts([this.b.emit("i64.atomic.rmw.cmpxchg", operands, 0)]).eq(0);
  }

  /** Atomically adds to the `i32` at this pointer, and gives what was there. */
  increase(amount: Value): Value {
    return amount.withParts([this.b.emit("i32.atomic.rmw.add", [this.parts[0]!, amount.parts[0]!], 0)]);
  }

  /** Atomically sets bits of the `i32` at this pointer. */
  setBits(bits: Value): void {
    this.b.emit("i32.atomic.rmw.or", [this.parts[0]!, bits.parts[0]!], 0);
  }

  /** Copies bytes to this pointer; the ranges may overlap. It costs a call, so short copies are faster as loads. */
  copyFrom(source: Value, bytes: Value): void {
    this.b.emit("memory.copy", [this.parts[0]!, source.parts[0]!, bytes.scalar("a copy")]);
  }

  fill(byte: Value, bytes: Value): void {
    this.b.emit("memory.fill", [this.parts[0]!, byte.parts[0]!, bytes.scalar("a fill")]);
  }

  /** A scalar of under 32 bits is kept extended to its register, which arithmetic can undo. */
  wrapped(): Value {
    if (this.lanes > 1 || this.laneBytes >= 4) return this;
    const bits = 8 * this.laneBytes;
    if (isSigned(this.element)) return this.withParts([this.b.emit(`i32.extend${bits}_s`, this.parts)]);
    return this.withParts([this.b.emit("i32.and", [...this.parts, ...this.b.i32(2 ** bits - 1).parts])]);
  }

  private operation(name: string, other?: Operand): Operation {
    return operationOf(this.element, this.lanes > 1 || (other instanceof Value && other.lanes > 1), name);
  }

  private binary(name: string, operand: Operand): Value {
    const other = this.like(operand);
    const { op, exists } = this.operation(name, other);
    if (this.lanes + other.lanes === 2) return this.withParts([this.b.emit(op, [this.parts[0]!, other.parts[0]!])]);
    return exists ? zipParts(op, this, other) : perLane([this, other], (x, y) => x.binary(name, y));
  }

  /** Validity is mostly a constant, and settling it here lets a kernel see that it has no NULLs to handle. */
  private logical(name: "and" | "or", other: Value, deciding: number): Value {
    if (this.element === "bool") {
      if (this.constant !== undefined) return this.constant === deciding ? this : other;
      if (other.constant !== undefined) return other.constant === deciding ? other : this;
    }
    return this.bitwise(name, other);
  }

  private bitwise(name: string, other: Value): Value {
    if (this.lanes + other.lanes === 2) return this.binary(name, other);
    const useThis = other.lanes === 1 || (this.lanes > 1 && this.laneBytes <= other.laneBytes);
    const model = useThis ? this : other;
    return zipParts(`v128.${name}`, this.shapedAs(model), other.shapedAs(model));
  }

  private shift(name: "shl" | "shr", count: Operand): Value {
    const by = count instanceof Value ? count : this.b.constant("i32", count);
    if (by.lanes > 1) return perLane([this, by], (x, n) => x.shift(name, n));
    const countElement = integerElement(this.lanes === 1 && this.laneBytes === 8 ? 8 : 4, false);
    const amount = by.to(countElement).parts[0]!;
    return this.withParts(this.parts.map((part) => this.b.emit(this.operation(name).op, [part, amount])));
  }
}
