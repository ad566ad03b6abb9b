import type { Immediate, Instruction, IrFunction, Statement } from "./ir.ts";
import { lower, machineType } from "./lower.ts";
import { hasOpcode, opcode } from "./opcodes.ts";
import { type Line, printConstant, textOf } from "./print-ir.ts";

function printOp(op: string, immediate: Immediate | undefined, origin: Statement): string {
  if (op === "call") return `call $${(origin as Instruction).callee!.name}`;
  if (op.startsWith("local.")) return `${op} $${String(immediate)}`;
  if (!hasOpcode(op)) return immediate === undefined ? op : `${op} ${printConstant(immediate)}`;
  const { mnemonic, immediate: kind, alignment } = opcode(op);
  const words = [mnemonic];
  if (op === "v128.const") words.push("i8x16");
  if (kind === "bytes" || kind === "lane") words.push(String(immediate).replaceAll(",", " "));
  else if (kind && immediate) words.push(`offset=${String(immediate)}`);
  if (kind?.startsWith("offset") && !alignment && !/8(_[su])?$/.test(op)) words.push("align=1");
  if (kind === "offset-and-lane-0") words.push("0");
  return words.join(" ");
}

/** The function as the encoder writes it, in the WebAssembly text format. */
export function listWat(fn: IrFunction): Line[] {
  const code: Line[] = [];
  let depth = 1;
  const locals = lower(fn, (op, immediate, statement) => {
    if (op === "end") depth--;
    const text = printOp(op, immediate, statement);
    if (text) code.push({ text: "  ".repeat(depth) + text, statement });
    if (op === "block" || op === "loop" || op === "if") depth++;
  });
  const declarations = locals.map(
    ({ type }: Instruction, i) => `(${i < fn.params.length ? "param" : "local"} $${i} ${machineType(type)})`,
  );
  const results = fn.results.map((type) => `(result ${machineType(type)})`);
  const head = [`(func $${fn.name}`, ...declarations.splice(0, fn.params.length), ...results];
  const lines: Line[] = [{ text: head.join(" ") }];
  while (declarations.length > 0) lines.push({ text: `  ${declarations.splice(0, 5).join(" ")}` });
  (code.at(-1) ?? lines.at(-1)!).text += ")";
  return lines.concat(code);
}

export function printWat(fn: IrFunction): string {
  return textOf(listWat(fn));
}
