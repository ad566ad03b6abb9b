import type { FunctionReport, PipelineCode } from "../types/api/report.ts";
import type { Span } from "../types/diagnostic.ts";
import { type IrFunction, isImport, type Statement, walk } from "./ir.ts";
import { encodingOf } from "./module.ts";
import { type Line, listIr, textOf } from "./print-ir.ts";
import { listWat } from "./print-wat.ts";

type Listings = Omit<FunctionReport, "routines">;

/** Functions outlast queries, and many primitives call the same routines. */
const listed = new WeakMap<IrFunction, Listings>();

function spanOf({ statement }: Line): Span | null {
  const source = statement?.kind === "when" ? statement.condition : statement;
  return (source?.kind === "instruction" && source.span) || null;
}

function placeInIr(wat: readonly Line[], ir: readonly Line[]): number[] {
  const [first, last] = [new Map<Statement, number>(), new Map<Statement, number>()];
  ir.forEach(({ statement }, line) => {
    if (!statement) return;
    // A `when` may share its line with the one statement in it.
    if (statement.kind === "when" && !first.has(statement) && ir[line + 1]?.statement !== statement.body[0])
      first.set(statement.body[0]!, line);
    if (!first.has(statement)) first.set(statement, line);
    last.set(statement, line);
  });
  return wat.map(({ text, statement }) => (statement ? (/ end\)?$/.test(text) ? last : first).get(statement)! : 0));
}

function listingsOf(fn: IrFunction): Listings {
  if (!listed.has(fn)) {
    const [before, ir, wat] = [listIr(fn.unoptimised ?? fn), listIr(fn), listWat(fn)];
    const lines = { unoptimisedIr: before.map(spanOf), ir: ir.map(spanOf), wat: placeInIr(wat, ir) };
    listed.set(fn, { name: fn.name, unoptimisedIr: textOf(before), ir: textOf(ir), wat: textOf(wat), lines });
  }
  return listed.get(fn)!;
}

function calleesOf(fn: IrFunction): IrFunction[] {
  const callees = new Set<IrFunction>();
  walk(fn.body, (statement) => {
    if (statement.kind === "instruction" && statement.callee && !isImport(statement.callee))
      callees.add(statement.callee);
  });
  return [...callees];
}

function base64(bytes: Uint8Array): string {
  let text = "";
  for (const byte of bytes) text += String.fromCharCode(byte);
  return btoa(text);
}

/** The listings of a module's functions. `primitives` comes back in the order given. */
export function listModule(
  module: WebAssembly.Module,
  primitives: readonly IrFunction[],
  driver?: IrFunction,
): PipelineCode & { primitives: FunctionReport[] } {
  const places = new Map<IrFunction, number>();
  const placeOf = (routine: IrFunction): number => places.get(routine) ?? places.set(routine, places.size).size - 1;
  const describe = (fn: IrFunction): FunctionReport => {
    const callees = calleesOf(fn).filter((callee) => !primitives.includes(callee));
    return { ...listingsOf(fn), routines: callees.map(placeOf) };
  };
  const own = { primitives: primitives.map(describe), ...(driver && { driver: describe(driver) }) };
  // A map's iterator also visits what is added on the way.
  return { ...own, routines: Array.from(places.keys(), describe), wasm: base64(encodingOf(module)) };
}
