import {
  type Instruction,
  type IrFunction,
  type IrType,
  operandsOf,
  paramTypes,
  type Region,
  type Statement,
} from "./ir.ts";
import { opcode } from "./opcodes.ts";

function nameOf(statement: Statement): string {
  return statement.kind === "instruction" ? `v${statement.id} = ${statement.op}` : statement.kind;
}

/**
 * Checks that
 * - each value is defined once, before its uses and in a statement list that encloses them;
 * - operands have the types that their instruction, branch target or function takes;
 * - a branch stays inside its target;
 * - each statement list ends in a branch, a return or a loop, none of which falls through.
 */
export function verify(fn: IrFunction): void {
  // Both by id.
  const visible = Array<Instruction | Region | undefined>(fn.idCount);
  const defined = Array<boolean>(fn.idCount);
  const fail = (problem: string): never => {
    throw new Error(`Invalid IR in ${fn.name}: ${problem}`);
  };
  const typesOf = (values: readonly Instruction[]): string[] => values.map(({ type }) => type);

  const expectedOperands = (statement: Statement): readonly string[] => {
    switch (statement.kind) {
      case "block":
        return [];
      case "loop":
        return typesOf(statement.phis);
      case "when":
        return ["i32"];
      case "branch":
        return typesOf(statement.target.phis);
      case "return":
        return fn.results;
      case "instruction":
        if (statement.callee) return paramTypes(statement.callee);
        return statement.op === "select"
          ? [statement.type as IrType, statement.type, "i32"]
          : opcode(statement.op).params;
    }
  };

  const check = (body: readonly Statement[], given: readonly (Instruction | Region)[]): void => {
    const scope: (Instruction | Region)[] = [];
    const define = (entity: Instruction | Region): void => {
      if (defined[entity.id]) fail(`v${entity.id} is defined twice`);
      defined[entity.id] = true;
      visible[entity.id] = entity;
      scope.push(entity);
    };
    given.forEach(define);
    for (const statement of body) {
      const operands = operandsOf(statement);
      for (const operand of operands) {
        if (operand.op !== "const" && visible[operand.id] !== operand)
          fail(`${nameOf(statement)} uses v${operand.id} outside its scope`);
      }
      const expected = expectedOperands(statement);
      if (expected.length !== operands.length || operands.some(({ type }, i) => type !== expected[i]))
        fail(`${nameOf(statement)} takes (${expected.join(", ")}) but is given (${typesOf(operands).join(", ")})`);
      if (statement.kind === "instruction") {
        define(statement);
        statement.outputs?.forEach(define);
      }
      if (statement.kind === "branch" && visible[statement.target.id] !== statement.target)
        fail("a branch is outside its target");
      if (statement.kind === "when") check(statement.body, []);
      if (statement.kind === "loop") check(statement.body, [statement, ...statement.phis]);
      if (statement.kind === "block") {
        check(statement.body, [statement]);
        statement.phis.forEach(define);
      }
    }
    if (!["branch", "return", "loop"].includes(body.at(-1)?.kind ?? "")) fail("a statement list falls through");
    for (const entity of scope) visible[entity.id] = undefined;
  };

  check(fn.body, fn.params);
}
