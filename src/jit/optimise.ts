import { removeDeadCode } from "./dead-code.ts";
import { type Factory, fold } from "./fold.ts";
import {
  type Branch,
  type Instruction,
  type IrFunction,
  newInstruction,
  type Region,
  type Statement,
  walk,
} from "./ir.ts";
import { effectOf } from "./opcodes.ts";

/** Folds constants, merges common subexpressions, moves invariants out of loops and removes dead code. */
export function optimise(fn: IrFunction): IrFunction {
  return removeDeadCode(new Rewriter(fn).run());
}

const NO_ARGS: readonly Instruction[] = [];

function hashOf(args: readonly Instruction[], immediate: Instruction["immediate"]): number {
  let hash = 0;
  if (typeof immediate === "object") for (const byte of immediate) hash = Math.imul(hash, 31) + byte;
  else if (typeof immediate === "bigint") hash = Number(immediate % 1000000007n);
  else if (immediate !== undefined) hash = immediate + (immediate % 1) * 2 ** 30;
  for (const { id } of args) hash = Math.imul(hash, 65599) + id + 1;
  return hash & (2 ** 30 - 1);
}

function isSame(
  known: Instruction,
  op: string,
  args: readonly Instruction[],
  immediate: Instruction["immediate"],
): boolean {
  if (known.op !== op || known.args[0] !== args[0] || known.args[1] !== args[1] || known.args[2] !== args[2])
    return false;
  return typeof immediate === "object" ? String(known.immediate) === String(immediate) : known.immediate === immediate;
}

interface Scope {
  readonly body: Statement[];
  readonly depth: number;
  readonly isLoop: boolean;
  open: boolean;
}

/** Copies a function in one forward pass, giving each instruction its simplest equal in the outermost place that suits. */
class Rewriter implements Factory {
  private readonly source: IrFunction;
  private readonly copies: Instruction[] = [];
  private readonly regions = new Map<Region, { copy: Region; keptPhis: number[] }>();
  private readonly scopes: Scope[] = [];
  private readonly scopeOf: Scope[] = [];
  /** Constants and pure instructions, by `hashOf`. */
  private readonly known = new Map<number, Instruction[]>();
  private readonly branchesTo = new Map<Region, Branch[]>();
  private idCount = 0;
  private span: Instruction["span"];

  constructor(source: IrFunction) {
    this.source = source;
    walk(source.body, (statement) => {
      if (statement.kind === "loop") this.branchesTo.set(statement, []);
      if (statement.kind === "branch") this.branchesTo.get(statement.target)?.push(statement);
    });
  }

  run(): IrFunction {
    let params: Instruction[] = [];
    const body = this.scoped(false, () => {
      params = this.source.params.map((param) => this.redefine(param));
      this.rewrite(this.source.body);
    });
    return { ...this.source, params, body, idCount: this.idCount, unoptimised: this.source };
  }

  constant(type: Instruction["type"], value: number | bigint): Instruction {
    const alike = this.alike(NO_ARGS, value);
    for (const known of alike)
      if (known.op === "const" && known.type === type && Object.is(known.immediate, value)) return known;
    const constant = this.create("const", type, NO_ARGS, value, this.scopes[0]!);
    alike.push(constant);
    return constant;
  }

  instruction(op: string, args: readonly Instruction[]): Instruction {
    return this.pure(op, /\.(eq|ne|[lg][te])/.test(op) ? "i32" : args[0]!.type, args, undefined, true);
  }

  private create(
    op: string,
    type: Instruction["type"],
    args: readonly Instruction[],
    immediate: Instruction["immediate"],
    scope: Scope,
  ): Instruction {
    const id = this.idCount++;
    this.scopeOf[id] = scope;
    return newInstruction(id, op, type, args, immediate, this.span);
  }

  private get scope(): Scope {
    return this.scopes.at(-1)!;
  }

  private copyOf(value: Instruction): Instruction {
    return value.op === "const" ? this.constant(value.type, value.immediate as number) : this.copies[value.id]!;
  }

  private redefine(value: Instruction): Instruction {
    return (this.copies[value.id] = this.create(value.op, value.type, NO_ARGS, value.immediate, this.scope));
  }

  private scoped(isLoop: boolean, fill: () => void): Statement[] {
    const scope: Scope = { body: [], depth: this.scopes.length, isLoop, open: true };
    this.scopes.push(scope);
    fill();
    this.scopes.pop();
    scope.open = false;
    return scope.body;
  }

  /** Stops at the first statement that never falls through. */
  private rewrite(body: readonly Statement[]): void {
    const out = this.scope.body;
    for (const statement of body) {
      switch (statement.kind) {
        case "instruction":
          this.rewriteInstruction(statement);
          if (statement.note) this.copies[statement.id]!.note ??= statement.note;
          break;
        case "block":
          out.push(this.rewriteRegion(statement));
          break;
        case "loop":
          out.push(this.rewriteRegion(statement));
          return;
        case "when": {
          const condition = this.copyOf(statement.condition);
          if (condition.op !== "const") {
            out.push({
              kind: "when",
              id: this.idCount++,
              condition,
              body: this.scoped(false, () => this.rewrite(statement.body)),
            });
          } else if (condition.immediate) return this.rewrite(statement.body);
          break;
        }
        case "branch": {
          const { copy, keptPhis } = this.regions.get(statement.target)!;
          out.push({
            kind: "branch",
            id: this.idCount++,
            target: copy,
            args: keptPhis.map((i) => this.copyOf(statement.args[i]!)),
          });
          return;
        }
        case "return":
          out.push({ kind: "return", id: this.idCount++, args: statement.args.map((arg) => this.copyOf(arg)) });
          return;
      }
    }
  }

  private rewriteRegion(region: Region): Region {
    const isLoop = region.kind === "loop";
    const copy: Region = { kind: region.kind, id: this.idCount++, phis: [], initial: [], body: [] };
    const keptPhis: number[] = [];
    region.phis.forEach((phi, i) => {
      const neverChanges = this.branchesTo.get(region)?.every(({ args }) => args[i] === phi);
      if (neverChanges) this.copies[phi.id] = this.copyOf(region.initial[i]!);
      else keptPhis.push(i);
    });
    const definePhis = (): Instruction[] => (copy.phis = keptPhis.map((i) => this.redefine(region.phis[i]!)));
    this.regions.set(region, { copy, keptPhis });
    if (isLoop) copy.initial = keptPhis.map((i) => this.copyOf(region.initial[i]!));
    copy.body = this.scoped(isLoop, () => {
      if (isLoop) definePhis();
      this.rewrite(region.body);
    });
    if (!isLoop) definePhis();
    return copy;
  }

  private rewriteInstruction(source: Instruction): void {
    const { op, type, immediate, callee } = source;
    const args = source.args.map((arg) => this.copyOf(arg));
    const effect = source.invariant ? "pure" : effectOf(op);
    this.span = source.span;
    if (effect === "pure" || effect === "traps") {
      this.copies[source.id] = this.pure(op, type, args, immediate, effect === "pure");
      return;
    }
    const copy = this.create(op, type, args, immediate, this.scope);
    copy.callee = callee;
    copy.outputs = source.outputs?.map((output) => this.redefine(output));
    this.scope.body.push(copy);
    this.copies[source.id] = copy;
  }

  private pure(
    op: string,
    type: Instruction["type"],
    args: readonly Instruction[],
    immediate: Instruction["immediate"],
    movable: boolean,
  ): Instruction {
    const simpler = immediate === undefined ? fold(op, type, args, this) : undefined;
    if (simpler) return simpler;
    const alike = this.alike(args, immediate);
    while (alike.length > 0 && !this.scopeOf[alike.at(-1)!.id]!.open) alike.pop();
    for (const earlier of alike)
      if (isSame(earlier, op, args, immediate) && this.scopeOf[earlier.id]!.open) return earlier;
    const scope = movable ? this.outsideLoops(args) : this.scope;
    const instruction = this.create(op, type, args, immediate, scope);
    scope.body.push(instruction);
    alike.push(instruction);
    return instruction;
  }

  private alike(args: readonly Instruction[], immediate: Instruction["immediate"]): Instruction[] {
    const hash = hashOf(args, immediate);
    let alike = this.known.get(hash);
    if (!alike) this.known.set(hash, (alike = []));
    return alike;
  }

  /** The scope just outside the outermost loop in which none of `args` changes. */
  private outsideLoops(args: readonly Instruction[]): Scope {
    let depth = 0;
    for (const arg of args) depth = Math.max(depth, this.scopeOf[arg.id]!.depth);
    while (depth + 1 < this.scopes.length && !this.scopes[depth + 1]!.isLoop) depth++;
    return this.scopes[depth]!;
  }
}
