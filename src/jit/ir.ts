import type { Span } from "../types/diagnostic.ts";

/** `ptr` is an address in the engine's memory; the encoder alone knows how wide it is. */
export type IrType = "i32" | "i64" | "f32" | "f64" | "v128" | "ptr";

/** A constant's value, a memory offset, a lane, or the sixteen bytes of a shuffle or vector constant. */
export type Immediate = number | bigint | readonly number[];

/**
 * An SSA value and the instruction that defines it. `op` is a name from the opcode table, or one of `const`, `param`,
 * `phi`, `select`, `call` and `output`. Scalar constants, parameters, phis and a call's outputs are in no statement list.
 */
export interface Instruction {
  readonly kind: "instruction";
  readonly id: number;
  readonly op: string;
  readonly type: IrType | "void";
  readonly args: readonly Instruction[];
  readonly immediate: Immediate | undefined;
  readonly span: Span | undefined;
  /** A load of memory that stays the same while the function runs, and so may be merged and moved. */
  readonly invariant: boolean | undefined;
  /** The name of a fact about its value, for the cost model. */
  note: string | undefined;
  /** Of a call. */
  callee: Callee | undefined;
  outputs: readonly Instruction[] | undefined;
}

/** Every instruction has every field, as code that meets one shape of object is the fastest. */
export function newInstruction(
  id: number,
  op: string,
  type: Instruction["type"],
  args: readonly Instruction[],
  immediate: Immediate | undefined,
  span: Span | undefined,
  invariant?: boolean,
): Instruction {
  return {
    kind: "instruction",
    id,
    op,
    type,
    args,
    immediate,
    span,
    invariant,
    note: undefined,
    callee: undefined,
    outputs: undefined,
  };
}

/** A branch to a `block` leaves it and sets its phis; a branch to a `loop` sets them and starts it again. */
export interface Region {
  readonly kind: "block" | "loop";
  readonly id: number;
  phis: Instruction[];
  /** A loop's phis on entry. */
  initial: Instruction[];
  body: Statement[];
}

export interface When {
  readonly kind: "when";
  readonly id: number;
  readonly condition: Instruction;
  body: Statement[];
}

export interface Branch {
  readonly kind: "branch";
  readonly id: number;
  readonly target: Region;
  args: Instruction[];
}

export interface Return {
  readonly kind: "return";
  readonly id: number;
  readonly args: readonly Instruction[];
}

/** Every statement list ends in a branch or a return. */
export type Statement = Instruction | Region | When | Branch | Return;

export interface IrFunction {
  readonly name: string;
  readonly params: readonly Instruction[];
  readonly results: readonly IrType[];
  readonly body: readonly Statement[];
  /** Every value and statement has an id below this. */
  readonly idCount: number;
  /** What `optimise` made it from. */
  readonly unoptimised?: IrFunction;
}

/** A function that the host supplies under this name. */
export interface Import {
  readonly name: string;
  readonly params: readonly IrType[];
  readonly results: readonly IrType[];
}

export type Callee = IrFunction | Import;

export function isImport(callee: Callee): callee is Import {
  return !("body" in callee);
}

export function paramTypes(callee: Callee): readonly IrType[] {
  return isImport(callee) ? callee.params : callee.params.map((param) => param.type as IrType);
}

export function operandsOf(statement: Statement): readonly Instruction[] {
  switch (statement.kind) {
    case "block":
    case "loop":
      return statement.initial;
    case "when":
      return [statement.condition];
    default:
      return statement.args;
  }
}

export function walk(body: readonly Statement[], visit: (statement: Statement) => void): void {
  for (const statement of body) {
    visit(statement);
    if ("body" in statement) walk(statement.body, visit);
  }
}
