import type { Branch, Instruction, IrFunction, Region, Statement } from "./ir.ts";
import { effectOf } from "./opcodes.ts";

/** Keeps the stores, calls and returns, with the values and the control flow that they need. Changes `fn`'s regions. */
export function removeDeadCode(fn: IrFunction): IrFunction {
  const live = findLive(fn);
  const isLive = ({ id }: Statement): boolean => live[id] === 1;
  const sweep = (body: readonly Statement[]): Statement[] => {
    const kept = body.filter(isLive);
    for (const statement of kept) {
      if (statement.kind === "instruction" || statement.kind === "return") continue;
      if (statement.kind === "branch")
        statement.args = statement.args.filter((_, i) => isLive(statement.target.phis[i]!));
      else statement.body = sweep(statement.body);
      if (statement.kind !== "block" && statement.kind !== "loop") continue;
      statement.initial = statement.initial.filter((_, i) => isLive(statement.phis[i]!));
      statement.phis = statement.phis.filter(isLive);
    }
    return kept;
  };
  return { ...fn, body: sweep(fn.body) };
}

/** By id, as are all of its tables. */
function findLive(fn: IrFunction): number[] {
  const live = Array<number>(fn.idCount).fill(0);
  const parents = Array<Statement | undefined>(fn.idCount);
  const branchesTo = Array<Branch[]>(fn.idCount);
  const waiting: Statement[] = [];
  const need = (statement: Statement): void => {
    if (!live[statement.id]) waiting.push(statement);
    live[statement.id] = 1;
  };

  const index = (body: readonly Statement[], parent?: Statement): void => {
    for (const statement of body) {
      parents[statement.id] = parent;
      if (statement.kind === "instruction") {
        if (effectOf(statement.op) === "writes") need(statement);
      } else if (statement.kind === "return") need(statement);
      else if (statement.kind === "branch") branchesTo[statement.target.id]!.push(statement);
      else {
        branchesTo[statement.id] = [];
        if (statement.kind !== "when") for (const phi of statement.phis) parents[phi.id] = statement;
        index(statement.body, statement);
      }
    }
  };
  const needIncoming = (phi: Instruction): void => {
    const { id, phis, initial } = parents[phi.id] as Region;
    const i = phis.indexOf(phi);
    for (const { args } of branchesTo[id]!) need(args[i]!);
    if (initial[i]) need(initial[i]);
  };

  index(fn.body);
  for (let statement; (statement = waiting.pop());) {
    const parent = parents[statement.id];
    if (parent) need(parent);
    if (statement.kind === "instruction" && statement.op === "phi") needIncoming(statement);
    else if (statement.kind === "instruction" || statement.kind === "return") statement.args.forEach(need);
    else if (statement.kind === "when") need(statement.condition);
    else if (statement.kind !== "branch") branchesTo[statement.id]!.forEach(need);
  }
  return live;
}
