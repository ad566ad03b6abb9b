import type { Span } from "../types/diagnostic.ts";
import { ByteWriter } from "./byte-writer.ts";
import { type Callee, type Instruction, type IrFunction, operandsOf, type Statement } from "./ir.ts";

// Every primitive of every query comes through here, so it writes bytes, and makes no string until the end.
const out = new ByteWriter();
const float = new Float64Array(1);
const floatHalves = new Uint32Array(float.buffer);

const wordIds = new Map<string, number>();
const calleeIds = new WeakMap<Callee, number>();
let lastCalleeId = 0;

/** Text that is equal for two functions just when they are. */
export function fingerprint({ name, params, body }: IrFunction, { withSpans }: { withSpans: boolean }): string {
  out.length = 0;
  writeText(name);
  writeDefinitions(params);
  writeBody(body, withSpans);
  return out.toKey();
}

/** A number that no other callee has had. */
export function identityOf(callee: Callee): number {
  if (!calleeIds.has(callee)) calleeIds.set(callee, ++lastCalleeId);
  return calleeIds.get(callee)!;
}

function write(natural: number): void {
  out.unsigned(natural >>> 0);
}

function writeText(text: string): void {
  write(text.length);
  for (let i = 0; i < text.length; i++) write(text.charCodeAt(i));
}

/** One of a fixed set: an opcode, a type or a kind of statement. */
function writeWord(word: string): void {
  let id = wordIds.get(word);
  if (id === undefined) wordIds.set(word, (id = wordIds.size));
  write(id);
}

function writeImmediate(immediate: Instruction["immediate"]): void {
  if (immediate === undefined) return write(0);
  if (typeof immediate !== "number") return (write(1), writeText(String(immediate)));
  if (Object.is(immediate, immediate | 0)) return (write(2), write(immediate));
  float[0] = immediate;
  write(3);
  floatHalves.forEach((half) => write(half));
}

function writeDefinitions(values: readonly Instruction[]): void {
  write(values.length);
  for (const { id, type } of values) {
    write(id);
    writeWord(type);
  }
}

function writeBody(body: readonly Statement[], withSpans: boolean): void {
  write(body.length);
  for (const statement of body) {
    writeWord(statement.kind === "instruction" ? statement.op : statement.kind);
    writeOperands(operandsOf(statement));
    if (statement.kind === "instruction") writeInstruction(statement, withSpans ? statement.span : undefined);
    else if (statement.kind === "branch") write(statement.target.id);
    else if (statement.kind !== "return") writeBody(statement.body, withSpans);
    if (statement.kind !== "block" && statement.kind !== "loop") continue;
    write(statement.id);
    writeDefinitions(statement.phis);
  }
}

function writeOperands(operands: readonly Instruction[]): void {
  write(operands.length);
  for (const { op, id, type, immediate } of operands) {
    write(op === "const" ? 0 : id + 1);
    if (op !== "const") continue;
    writeWord(type);
    writeImmediate(immediate);
  }
}

function writeInstruction(
  { id, immediate, invariant, note, callee, outputs }: Instruction,
  span: Span | undefined,
): void {
  write(id);
  writeImmediate(immediate);
  write((invariant ? 1 : 0) | (span ? 2 : 0) | (note ? 4 : 0));
  if (span) write(span.from);
  if (span) write(span.to);
  if (note) writeText(note);
  if (!callee) return;
  write(identityOf(callee));
  writeDefinitions(outputs!);
}
