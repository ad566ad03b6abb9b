import type { Instruction } from "./ir.ts";

type Constant = number | bigint;

/** What folding may make; each goes through the optimiser again. */
export interface Factory {
  constant(type: Instruction["type"], value: Constant): Instruction;
  instruction(op: string, args: readonly Instruction[]): Instruction;
}

type IntegerFold = (x: bigint, y: bigint, bits: number) => bigint | boolean | undefined;

const unsigned = (bits: number, x: bigint): bigint => BigInt.asUintN(bits, x);
const count = (bits: number, y: bigint): bigint => y & BigInt(bits - 1);

/** Undefined leaves an instruction that would trap to do so. */
const INTEGER_FOLDS: Record<string, IntegerFold> = {
  add: (x, y) => x + y,
  sub: (x, y) => x - y,
  mul: (x, y) => x * y,
  div_s: (x, y) => (y === 0n || y === -1n ? undefined : x / y),
  rem_s: (x, y) => (y === 0n ? undefined : x % y),
  div_u: (x, y, bits) => (y === 0n ? undefined : unsigned(bits, x) / unsigned(bits, y)),
  rem_u: (x, y, bits) => (y === 0n ? undefined : unsigned(bits, x) % unsigned(bits, y)),
  and: (x, y) => x & y,
  or: (x, y) => x | y,
  xor: (x, y) => x ^ y,
  shl: (x, y, bits) => x << count(bits, y),
  shr_s: (x, y, bits) => x >> count(bits, y),
  shr_u: (x, y, bits) => unsigned(bits, x) >> count(bits, y),
  eqz: (x) => x === 0n,
  eq: (x, y) => x === y,
  ne: (x, y) => x !== y,
  lt_s: (x, y) => x < y,
  le_s: (x, y) => x <= y,
  gt_s: (x, y) => x > y,
  ge_s: (x, y) => x >= y,
  lt_u: (x, y, bits) => unsigned(bits, x) < unsigned(bits, y),
  le_u: (x, y, bits) => unsigned(bits, x) <= unsigned(bits, y),
  gt_u: (x, y, bits) => unsigned(bits, x) > unsigned(bits, y),
  ge_u: (x, y, bits) => unsigned(bits, x) >= unsigned(bits, y),
  wrap_i64: (x) => x,
  extend_i32_s: (x) => x,
  extend_i32_u: (x) => unsigned(32, x),
  extend8_s: (x) => BigInt.asIntN(8, x),
  extend16_s: (x) => BigInt.asIntN(16, x),
};

/** Rounding the double result of each of these to single precision gives the single-precision result. */
const FLOAT_FOLDS: Record<string, (x: number, y: number) => number | boolean> = {
  add: (x, y) => x + y,
  sub: (x, y) => x - y,
  mul: (x, y) => x * y,
  div: (x, y) => x / y,
  neg: (x) => -x,
  abs: Math.abs,
  sqrt: Math.sqrt,
  floor: Math.floor,
  ceil: Math.ceil,
  trunc: Math.trunc,
  eq: (x, y) => x === y,
  ne: (x, y) => x !== y,
  lt: (x, y) => x < y,
  le: (x, y) => x <= y,
  gt: (x, y) => x > y,
  ge: (x, y) => x >= y,
  promote_f32: (x) => x,
  demote_f64: (x) => x,
  convert_i32_s: (x) => x,
  convert_i32_u: (x) => x >>> 0,
};

const INVERSES: Record<string, string> = { eq: "ne", ne: "eq", lt: "ge", ge: "lt", gt: "le", le: "gt" };

function constantOf(instruction: Instruction | undefined): Constant | undefined {
  return instruction?.op === "const" ? (instruction.immediate as Constant) : undefined;
}

function evaluate(op: string, type: Instruction["type"], x: Constant, y: Constant): Constant | undefined {
  const name = op.slice(4);
  if (op.startsWith("f")) {
    const result = FLOAT_FOLDS[name]?.(Number(x), Number(y));
    // JavaScript does not keep a NaN's sign, which SQL prints.
    if (result === undefined || Number.isNaN(result)) return undefined;
    return type === "f32" ? Math.fround(Number(result)) : Number(result);
  }
  const fold = INTEGER_FOLDS[name];
  const result = fold?.(BigInt(x), BigInt(y), op.startsWith("i64") ? 64 : 32);
  if (result === undefined) return undefined;
  return type === "i64" ? BigInt.asIntN(64, BigInt(result)) : Number(BigInt.asIntN(32, BigInt(result)));
}

/** A simpler value that equals `op` applied to `args`, if there is one. */
export function fold(
  op: string,
  type: Instruction["type"],
  args: readonly Instruction[],
  make: Factory,
): Instruction | undefined {
  if (op === "select") {
    const condition = constantOf(args[2]);
    if (condition !== undefined) return condition ? args[0] : args[1];
    return args[0] === args[1] ? args[0] : undefined;
  }
  const left = args[0];
  const right = args[1];
  if (type === "v128" || type === "void" || !left) return undefined;
  const x = constantOf(left);
  const y = constantOf(right);
  if (right && x === undefined && y === undefined) return undefined;
  if (x !== undefined && (!right || y !== undefined)) {
    const value = evaluate(op, type, x, y ?? 0);
    return value === undefined ? undefined : make.constant(type, value);
  }
  if (op === "i32.eqz") {
    const [, operandType, comparison, sign = ""] = /^(i32|i64|ptr)\.(eq|ne|[lg][te])(_[su])?$/.exec(left.op) ?? [];
    return comparison ? make.instruction(`${operandType}.${INVERSES[comparison]}${sign}`, left.args) : undefined;
  }
  if (op === "i32.wrap_i64" && left.op.startsWith("i64.extend_i32")) return left.args[0];
  if (!right || op.startsWith("f")) return undefined;
  const name = op.slice(4);
  if (x !== undefined && type !== "ptr" && /^(add|mul|and|or|xor)$/.test(name))
    return make.instruction(op, [right, left]);
  return y === undefined ? undefined : foldIdentity(name, left, right, Number(y));
}

function foldIdentity(name: string, left: Instruction, right: Instruction, constant: number): Instruction | undefined {
  if (constant === 0 && /^(add|sub|or|xor|shl|shr_[su])$/.test(name)) return left;
  if (constant === 0 && (name === "mul" || name === "and")) return right;
  if (constant === 1 && /^(mul|div_[su])$/.test(name)) return left;
  return constant === -1 && name === "and" ? left : undefined;
}
