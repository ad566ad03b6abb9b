import { QueryError } from "../types/diagnostic.ts";
import { ByteWriter } from "./byte-writer.ts";
import { isLikely } from "./cost/facts.ts";
import { type Callee, type Immediate, type IrFunction, type IrType, isImport, paramTypes } from "./ir.ts";
import { lower } from "./lower.ts";
import { opcode } from "./opcodes.ts";

const VALUE_TYPES: Record<string, number> = { i32: 0x7f, ptr: 0x7f, i64: 0x7e, f32: 0x7d, f64: 0x7c, v128: 0x7b };
const EMPTY_BLOCK = 0x40;
const END = 0x0b;
const SECTIONS = { custom: 0, type: 1, import: 2, function: 3, export: 7, code: 10 };
export const MAX_PAGES = 65536;
/** What browsers allow in one function. */
const MAX_LOCALS = 50_000;

const [out, code] = [new ByteWriter(), new ByteWriter()];
const floatBytes = new Uint8Array(8);
const floatBits = new DataView(floatBytes.buffer);

/** A function's locals and code, with a gap for the index of each callee. */
interface Body {
  readonly bytes: Uint8Array;
  readonly calls: readonly { readonly at: number; readonly callee: Callee }[];
  /** The browser keeps an unlikely path out of line, and saves registers for its calls only there. */
  readonly hints: readonly { readonly at: number; readonly isTaken: boolean }[];
}

const bodies = new WeakMap<IrFunction, Body>();

function writeOp(op: string, immediate: Immediate | undefined): ByteWriter {
  const number = immediate as number;
  switch (op) {
    case "local.get":
      return code.byte(0x20).unsigned(number);
    case "local.set":
      return code.byte(0x21).unsigned(number);
    case "block":
    case "loop":
    case "if":
      return code.byte(op === "block" ? 0x02 : op === "loop" ? 0x03 : 0x04).byte(EMPTY_BLOCK);
    case "end":
      return code.byte(END);
    case "br":
    case "br_if":
      return code.byte(op === "br" ? 0x0c : 0x0d).unsigned(number);
    case "return":
      return code.byte(0x0f);
    case "call":
      return code.byte(0x10);
    case "select":
      return code.byte(0x1b);
    case "i32.const":
    case "i64.const":
      return code.byte(op === "i32.const" ? 0x41 : 0x42).signed(number);
    case "f32.const":
      floatBits.setFloat32(0, number, true);
      return code.byte(0x43).raw(floatBytes.subarray(0, 4));
    case "f64.const":
      floatBits.setFloat64(0, number, true);
      return code.byte(0x44).raw(floatBytes);
  }
  const { bytes, immediate: kind, alignment = 0 } = opcode(op);
  for (let i = 0; i < bytes.length; i++) code.byte(bytes[i]!);
  if (kind === "bytes") code.raw(immediate as number[]);
  else if (kind === "lane") code.byte(number);
  else if (kind) code.byte(alignment).unsigned(number);
  return kind === "offset-and-lane-0" ? code.byte(0) : code;
}

function encodeBody(fn: IrFunction): Body {
  const calls: { at: number; callee: Callee }[] = [];
  const hints: { at: number; isTaken: boolean }[] = [];
  code.length = 0;
  const locals = lower(fn, (op, immediate, origin) => {
    const isTaken =
      op === "if" || op === "br_if" ? origin.kind === "when" && isLikely(origin.condition.note) : undefined;
    if (isTaken !== undefined) hints.push({ at: code.length, isTaken });
    writeOp(op, immediate);
    if (op === "call" && origin.kind === "instruction") calls.push({ at: code.gap(), callee: origin.callee! });
  });
  if (locals.length > MAX_LOCALS) {
    const message = `The generated code needs more than WebAssembly's limit of ${MAX_LOCALS} values in one function.`;
    throw new QueryError({ code: "limit-exceeded", message });
  }
  out.length = 0;
  out.vector(locals.slice(fn.params.length), ({ type }) => out.byte(1).byte(VALUE_TYPES[type]!));
  for (const place of [...calls, ...hints]) place.at += out.length;
  return { bytes: out.raw(code.written).byte(END).written.slice(), calls, hints };
}

/** A function that can be called and linked as `fn` can, but has no IR to list. */
export function encodedOnly(fn: IrFunction): IrFunction {
  const stub = { name: fn.name, params: fn.params, results: fn.results, body: [], idCount: fn.idCount };
  bodies.set(stub, encodeBody(fn));
  return stub;
}

/** A module that exports `exported` by name, holds all that they call, and imports from `env` its memory and the rest. */
export function encodeModule(exported: readonly IrFunction[], sharedMemory: boolean): Uint8Array<ArrayBuffer> {
  const reached = new Set<Callee>(exported);
  const functions: IrFunction[] = [];
  for (const fn of reached) {
    if (isImport(fn)) continue;
    if (!bodies.has(fn)) bodies.set(fn, encodeBody(fn));
    functions.push(fn);
    for (const { callee } of bodies.get(fn)!.calls) reached.add(callee);
  }
  const imports = [...reached].filter(isImport);
  const all = [...imports, ...functions];
  const indexes = new Map<Callee, number>(all.map((callee, i) => [callee, i]));
  const hinted = functions.filter((fn) => bodies.get(fn)!.hints.length > 0);

  const section = (id: number, write: () => void): unknown => out.byte(id).sized(write);
  const types = (list: readonly IrType[]): unknown => out.vector(list, (type) => out.byte(VALUE_TYPES[type]!));
  out.length = 0;
  out.raw([0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0]);
  section(SECTIONS.type, () =>
    out.vector(all, (callee) => {
      out.byte(0x60);
      types(paramTypes(callee));
      types(callee.results);
    }),
  );
  section(SECTIONS.import, () => {
    out.unsigned(imports.length + 1);
    imports.forEach(({ name }, index) => out.name("env").name(name).byte(0).unsigned(index));
    out
      .name("env")
      .name("memory")
      .byte(2)
      .byte(sharedMemory ? 3 : 1)
      .byte(1)
      .unsigned(MAX_PAGES);
  });
  section(SECTIONS.function, () => out.vector(functions, (fn) => out.unsigned(indexes.get(fn)!)));
  section(SECTIONS.export, () => out.vector(exported, (fn) => out.name(fn.name).byte(0).unsigned(indexes.get(fn)!)));
  section(SECTIONS.custom, () =>
    out.name("metadata.code.branch_hint").vector(hinted, (fn) => {
      out.unsigned(indexes.get(fn)!);
      out.vector(bodies.get(fn)!.hints, ({ at, isTaken }) => out.unsigned(at).byte(1).byte(Number(isTaken)));
    }),
  );
  section(SECTIONS.code, () =>
    out.vector(functions, (fn) => {
      const { bytes, calls } = bodies.get(fn)!;
      const start = out.unsigned(bytes.length).length;
      out.raw(bytes);
      for (const { at, callee } of calls) out.patch(start + at, indexes.get(callee)!);
    }),
  );
  return out.written.slice();
}
