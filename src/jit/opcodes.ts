import type { IrType } from "./ir.ts";

/** `pure` may be moved anywhere; `traps` and `reads` may be dropped when unused; `writes` stays. */
export type Effect = "pure" | "traps" | "reads" | "writes";

export interface Opcode {
  /** Its key in the table. Instructions keep this string, which is quicker to look up than one that was just built. */
  readonly name: string;
  /** Its name in WAT; empty for an instruction that only changes a value's IR type. */
  readonly mnemonic: string;
  readonly bytes: readonly number[];
  readonly params: readonly IrType[];
  readonly result: IrType | "void";
  readonly effect: Effect;
  readonly immediate?: "offset" | "offset-and-lane-0" | "lane" | "bytes" | undefined;
  /** The base-2 logarithm of the alignment that an access must state. */
  readonly alignment?: number | undefined;
}

const table = new Map<string, Opcode>();

const SIMD = 0xfd;
const MISC = 0xfc;
const ATOMIC = 0xfe;

function encode(prefix: number | undefined, code: number): number[] {
  if (prefix === undefined) return [code];
  return code < 0x80 ? [prefix, code] : [prefix, (code & 0x7f) | 0x80, code >> 7];
}

/** Defines instructions with consecutive codes, given as `"shape: name name"`; a `_` skips a code. */
function define(
  prefix: number | undefined,
  code: number,
  list: string,
  signature: string,
  rest?: Partial<Opcode>,
): void {
  const [shape, names] = list.split(": ") as [string, string];
  const [params, result] = signature.split(" -> ") as [string, Opcode["result"]];
  names.split(" ").forEach((name, i) => {
    if (name === "_") return;
    const mnemonic = `${shape}.${name}`;
    const bytes = encode(prefix, code + i);
    table.set(mnemonic, {
      name: mnemonic,
      mnemonic,
      bytes,
      params: params.split(" ") as IrType[],
      result,
      effect: "pure",
      ...rest,
    });
  });
}

const scalar = define.bind(null, undefined);
const simd = define.bind(null, SIMD);
const LOAD = { effect: "reads", immediate: "offset" } as const;
const STORE = { effect: "writes", immediate: "offset" } as const;
const INTEGER_COMPARISONS = "eq ne lt_s lt_u gt_s gt_u le_s le_u ge_s ge_u";
const FLOAT_COMPARISONS = "eq ne lt gt le ge";

(["i32", "i64", "f32", "f64"] as const).forEach((type, i) => {
  scalar(0x28 + i, `${type}: load`, `ptr -> ${type}`, LOAD);
  scalar(0x36 + i, `${type}: store`, `ptr ${type} -> void`, STORE);
});
scalar(0x2c, "i32: load8_s load8_u load16_s load16_u", "ptr -> i32", LOAD);
scalar(0x3a, "i32: store8 store16", "ptr i32 -> void", STORE);

for (const [type, test, count] of [
  ["i32", 0x45, 0x67],
  ["i64", 0x50, 0x79],
] as const) {
  const binary = `${type} ${type} -> ${type}`;
  scalar(test, `${type}: eqz`, `${type} -> i32`);
  scalar(test + 1, `${type}: ${INTEGER_COMPARISONS}`, `${type} ${type} -> i32`);
  scalar(count, `${type}: clz ctz popcnt`, `${type} -> ${type}`);
  scalar(count + 3, `${type}: add sub mul _ _ _ _ and or xor shl shr_s shr_u rotl`, binary);
  scalar(count + 6, `${type}: div_s div_u rem_s rem_u`, binary, { effect: "traps" });
}
for (const [type, compare, unary] of [
  ["f32", 0x5b, 0x8b],
  ["f64", 0x61, 0x99],
] as const) {
  scalar(compare, `${type}: ${FLOAT_COMPARISONS}`, `${type} ${type} -> i32`);
  scalar(unary, `${type}: abs neg ceil floor trunc nearest sqrt`, `${type} -> ${type}`);
  scalar(unary + 7, `${type}: add sub mul div min max`, `${type} ${type} -> ${type}`);
}
scalar(0xa7, "i32: wrap_i64", "i64 -> i32");
scalar(0xac, "i64: extend_i32_s extend_i32_u", "i32 -> i64");
for (const [type, code] of [
  ["f32", 0xb2],
  ["f64", 0xb7],
] as const) {
  scalar(code, `${type}: convert_i32_s convert_i32_u`, `i32 -> ${type}`);
  scalar(code + 2, `${type}: convert_i64_s convert_i64_u`, `i64 -> ${type}`);
}
scalar(0xb6, "f32: demote_f64", "f64 -> f32");
scalar(0xbb, "f64: promote_f32", "f32 -> f64");
(
  [
    ["i32", "f32"],
    ["i64", "f64"],
    ["f32", "i32"],
    ["f64", "i64"],
  ] as const
).forEach(([to, from], i) => scalar(0xbc + i, `${to}: reinterpret_${from}`, `${from} -> ${to}`));
scalar(0xc0, "i32: extend8_s extend16_s", "i32 -> i32");
(
  [
    ["i32", "f32"],
    ["i32", "f64"],
    ["i64", "f32"],
    ["i64", "f64"],
  ] as const
).forEach(([to, from], i) => define(MISC, 2 * i, `${to}: trunc_sat_${from}_s trunc_sat_${from}_u`, `${from} -> ${to}`));
define(MISC, 10, "memory: copy", "ptr ptr i32 -> void", { effect: "writes", bytes: [MISC, 10, 0, 0] });
define(MISC, 11, "memory: fill", "ptr i32 i32 -> void", { effect: "writes", bytes: [MISC, 11, 0] });
define(ATOMIC, 0x1e, "i32: atomic.rmw.add", "ptr i32 -> i32", { ...STORE, alignment: 2 });
define(ATOMIC, 0x33, "i32: atomic.rmw.or", "ptr i32 -> i32", { ...STORE, alignment: 2 });
define(ATOMIC, 0x49, "i64: atomic.rmw.cmpxchg", "ptr i64 i64 -> i64", { ...STORE, alignment: 3 });
define(ATOMIC, 0x41, "i32: atomic.rmw.xchg", "ptr i32 -> i32", { ...STORE, alignment: 2 });

const UNARY = "v128 -> v128";
const BINARY = "v128 v128 -> v128";
simd(0x00, "v128: load _ _ _ _ _ _ _ load16_splat", "ptr -> v128", LOAD);
simd(0x5c, "v128: load32_zero load64_zero", "ptr -> v128", LOAD);
simd(0x0b, "v128: store", "ptr v128 -> void", STORE);
simd(0x59, "v128: store16_lane store32_lane store64_lane", "ptr v128 -> void", {
  ...STORE,
  immediate: "offset-and-lane-0",
});
simd(0x0c, "v128: const", " -> v128", { params: [], immediate: "bytes" });
simd(0x0d, "i8x16: shuffle", BINARY, { immediate: "bytes" });
simd(0x0e, "i8x16: swizzle", BINARY);
(
  [
    ["i8x16", "i32", 0x15, "extract_lane_s extract_lane_u"],
    ["i16x8", "i32", 0x18, "extract_lane_s extract_lane_u"],
    ["i32x4", "i32", 0x1b, "extract_lane"],
    ["i64x2", "i64", 0x1d, "extract_lane"],
    ["f32x4", "f32", 0x1f, "extract_lane"],
    ["f64x2", "f64", 0x21, "extract_lane"],
  ] as const
).forEach(([shape, lane, code, extracts], i) => {
  simd(0x0f + i, `${shape}: splat`, `${lane} -> v128`);
  simd(code, `${shape}: ${extracts}`, `v128 -> ${lane}`, { immediate: "lane" });
  simd(code + extracts.split(" ").length, `${shape}: replace_lane`, `v128 ${lane} -> v128`, { immediate: "lane" });
});
simd(0x23, `i8x16: ${INTEGER_COMPARISONS}`, BINARY);
simd(0x2d, `i16x8: ${INTEGER_COMPARISONS}`, BINARY);
simd(0x37, `i32x4: ${INTEGER_COMPARISONS}`, BINARY);
simd(0xd6, "i64x2: eq ne lt_s gt_s le_s ge_s", BINARY);
simd(0x41, `f32x4: ${FLOAT_COMPARISONS}`, BINARY);
simd(0x47, `f64x2: ${FLOAT_COMPARISONS}`, BINARY);
simd(0x4d, "v128: not", UNARY);
simd(0x4e, "v128: and andnot or xor", BINARY);
simd(0x52, "v128: bitselect", "v128 v128 v128 -> v128");
simd(0x53, "v128: any_true", "v128 -> i32");
["i8x16", "i16x8", "i32x4", "i64x2"].forEach((shape, i, shapes) => {
  const code = 0x60 + 0x20 * i;
  simd(code, `${shape}: abs neg`, UNARY);
  simd(code + 4, `${shape}: bitmask`, "v128 -> i32");
  simd(code + 11, `${shape}: shl shr_s shr_u`, "v128 i32 -> v128");
  simd(code + 14, `${shape}: add _ _ sub`, BINARY);
  if (i < 3) simd(code + 22, `${shape}: min_s min_u max_s max_u`, BINARY);
  if (i === 0) return;
  const halves = (name: string): string =>
    ["s", "u"].map((sign) => `${name}_low_${shapes[i - 1]}_${sign} ${name}_high_${shapes[i - 1]}_${sign}`).join(" ");
  simd(code + 7, `${shape}: ${halves("extend")}`, UNARY);
  simd(code + 21, `${shape}: mul`, BINARY);
  simd(code + 28, `${shape}: ${halves("extmul")}`, BINARY);
});
simd(0x62, "i8x16: popcnt", UNARY);
simd(0x67, "f32x4: ceil floor trunc nearest", UNARY);
simd(0x74, "f64x2: ceil floor _ _ _ _ trunc", UNARY);
simd(0x94, "f64x2: nearest", UNARY);
for (const [shape, code] of [
  ["f32x4", 0xe0],
  ["f64x2", 0xec],
] as const) {
  simd(code, `${shape}: abs neg _ sqrt`, UNARY);
  simd(code + 4, `${shape}: add sub mul div min max`, BINARY);
}
simd(0x5e, "f32x4: demote_f64x2_zero", UNARY);
simd(0x5f, "f64x2: promote_low_f32x4", UNARY);
simd(0xf8, "i32x4: trunc_sat_f32x4_s trunc_sat_f32x4_u _ _ trunc_sat_f64x2_s_zero trunc_sat_f64x2_u_zero", UNARY);
simd(0xfa, "f32x4: convert_i32x4_s convert_i32x4_u", UNARY);
simd(0xfe, "f64x2: convert_low_i32x4_s convert_low_i32x4_u", UNARY);

function definePointer(names: string, params: IrType[], result: Opcode["result"]): void {
  for (const name of names.split(" "))
    table.set(`ptr.${name}`, { ...opcode(`i32.${name}`), name: `ptr.${name}`, params, result });
}
definePointer("add", ["ptr", "i32"], "ptr");
definePointer("eq ne lt_u gt_u le_u ge_u", ["ptr", "ptr"], "i32");
definePointer("load", ["ptr"], "ptr");
definePointer("store", ["ptr", "ptr"], "void");
definePointer("atomic.rmw.xchg", ["ptr", "ptr"], "ptr");
scalar(0, "ptr: to_bits", "ptr -> i32", { mnemonic: "", bytes: [] });
scalar(0, "ptr: from_bits", "i32 -> ptr", { mnemonic: "", bytes: [] });

table.set("unreachable", {
  name: "unreachable",
  mnemonic: "unreachable",
  bytes: [0],
  params: [],
  result: "void",
  effect: "writes",
});

export function opcodeNames(): string[] {
  return [...table.keys()];
}

export function hasOpcode(op: string): boolean {
  return table.has(op);
}

export function opcode(op: string): Opcode {
  const found = table.get(op);
  if (!found) throw new Error(`There is no instruction ${op}`);
  return found;
}

export function effectOf(op: string): Effect {
  return op === "call" ? "writes" : (table.get(op)?.effect ?? "pure");
}
