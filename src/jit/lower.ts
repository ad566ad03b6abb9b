import { type Immediate, type Instruction, type IrFunction, type IrType, operandsOf, type Statement } from "./ir.ts";
import { effectOf } from "./opcodes.ts";

/** Takes one instruction of Wasm's stack machine, with the statement that it belongs to. */
export type StackWriter = (op: string, immediate: Immediate | undefined, origin: Statement) => void;

const CONSTANTS: Record<string, string> = {
  i32: "i32.const",
  ptr: "i32.const",
  i64: "i64.const",
  f32: "f32.const",
  f64: "f64.const",
};

export function machineType(type: IrType | "void"): string {
  return type === "ptr" ? "i32" : type;
}

const MAX_TREE_DEPTH = 24;

/** Finds the values that can stay on the stack: used once, with no store, call or branch before that use. */
function findStackValues(fn: IrFunction): boolean[] {
  const byId = <T>(first: T): T[] => Array<T>(fn.idCount).fill(first);
  const [uses, definedIn, depths, onStack] = [byId(0), byId(0), byId(0), byId(false)];
  let stretch = 1;
  const visit = (body: readonly Statement[]): void => {
    for (const statement of body) {
      let depth = 0;
      for (const { id } of operandsOf(statement)) {
        onStack[id] = ++uses[id]! === 1 && definedIn[id] === stretch && depths[id]! < MAX_TREE_DEPTH;
        if (onStack[id]) depth = Math.max(depth, depths[id]! + 1);
      }
      if (statement.kind === "instruction" && effectOf(statement.op) !== "writes") {
        definedIn[statement.id] = stretch;
        depths[statement.id] = depth;
        continue;
      }
      stretch++;
      if ("body" in statement) visit(statement.body);
    }
  };
  visit(fn.body);
  return onStack;
}

/** Turns SSA into stack code, for the encoder or the WAT printer. Returns the value of each local, the parameters first. */
export function lower(fn: IrFunction, write: StackWriter): Instruction[] {
  const onStack = findStackValues(fn);
  const locals = [...fn.params];
  const localOf: number[] = [];
  fn.params.forEach((param, i) => (localOf[param.id] = i));
  const labels: Statement[] = [];

  const local = (value: Instruction): number => (localOf[value.id] ??= locals.push(value) - 1);
  const compute = (instruction: Instruction): void => {
    pushOperands(instruction);
    write(instruction.op, instruction.immediate, instruction);
  };
  const pushOperands = (user: Statement): void => {
    for (const value of operandsOf(user)) {
      if (value.op === "const") write(CONSTANTS[value.type]!, value.immediate, user);
      else if (onStack[value.id]) compute(value);
      else write("local.get", local(value), user);
    }
  };
  const pop = (targets: readonly Instruction[], origin: Statement): void => {
    for (let i = targets.length - 1; i >= 0; i--) write("local.set", local(targets[i]!), origin);
  };
  const depthOf = (target: Statement): number => labels.length - 1 - labels.lastIndexOf(target);
  const nested = (op: string, statement: Statement & { body: readonly Statement[] }): void => {
    write(op, undefined, statement);
    labels.push(statement);
    emit(statement.body);
    labels.pop();
    write("end", undefined, statement);
  };

  const emit = (body: readonly Statement[]): void => {
    for (const statement of body) {
      if (statement.kind === "instruction") {
        if (onStack[statement.id]) continue;
        compute(statement);
        pop(statement.outputs ?? (statement.type === "void" ? [] : [statement]), statement);
        continue;
      }
      pushOperands(statement);
      switch (statement.kind) {
        case "block":
          nested("block", statement);
          break;
        case "loop":
          pop(statement.phis, statement);
          nested("loop", statement);
          break;
        case "when": {
          const first = statement.body[0]!;
          if (first.kind === "branch" && first.args.length === 0) write("br_if", depthOf(first.target), statement);
          else nested("if", statement);
          break;
        }
        case "branch": {
          const { target } = statement;
          pop(target.phis, statement);
          if (target.kind === "loop" || depthOf(target) > 0) write("br", depthOf(target), statement);
          break;
        }
        case "return":
          if (labels.length > 0) write("return", undefined, statement);
      }
    }
  };

  emit(fn.body);
  return locals;
}
