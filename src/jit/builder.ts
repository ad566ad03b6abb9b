import type { Span } from "../types/diagnostic.ts";
import { bytesOf, type Element, ELEMENTS, isSigned } from "./element.ts";
import {
  type Branch,
  type Callee,
  type Immediate,
  type Instruction,
  type IrFunction,
  type IrType,
  newInstruction,
  type Region,
  type Statement,
} from "./ir.ts";
import { select } from "./lanes.ts";
import { opcode } from "./opcodes.ts";
import { type Operand, Value } from "./value.ts";

/** Thrown when code that only works a row at a time is staged on lanes. Whoever asked for SIMD then stages it as scalar. */
export class NotVectorisable {
  readonly reason: string;

  constructor(reason: string) {
    this.reason = reason;
  }
}

/** A mutable local. The builder turns it into SSA values; it lasts to the end of the block or loop that made it. */
export interface Variable {
  get(): Value;
  set(value: Operand): void;
}

export interface LoopControl {
  /** Leaves the loop, if `condition` holds or is missing. */
  readonly exit: (condition?: Value) => void;
  /** Starts the next iteration, likewise. */
  readonly repeat: (condition?: Value) => void;
}

interface Edge {
  readonly branch: Branch;
  readonly definitions: readonly Instruction[];
}

const NO_ARGS: readonly Instruction[] = [];

/** Builds one function. Plain `if` and `for` run while compiling; the builder's methods and `Value`s become code. */
export class Builder {
  /** Given to each new instruction. */
  span: Span | undefined;
  private readonly params: Instruction[] = [];
  private readonly root: Statement[] = [];
  private body = this.root;
  private idCount = 0;
  /** The current value of each register of each variable in scope. */
  private definitions: Instruction[] = [];
  private readonly edges = new Map<Region, Edge[]>();
  /** Loop phis of variables that the loop turned out not to change. */
  private readonly unchanged = new Map<Instruction, Instruction>();

  /** How many values and statements have been staged. */
  get size(): number {
    return this.idCount;
  }

  param(element: Element): Value {
    const param = this.create("param", ELEMENTS[element].scalar, NO_ARGS, this.params.length);
    this.params.push(param);
    return new Value(this, element, [param]);
  }

  /** An integer wraps to its element type. */
  constant(element: Element, value: number | bigint | boolean): Value {
    const { scalar } = ELEMENTS[element];
    let immediate: number | bigint;
    if (scalar === "i64") immediate = BigInt.asIntN(64, BigInt(value));
    else if (scalar === "f64") immediate = Number(value);
    else if (scalar === "f32") immediate = Math.fround(Number(value));
    else {
      const spare = 32 - 8 * bytesOf(element);
      const high = (typeof value === "bigint" ? Number(BigInt.asIntN(32, value)) : Number(value)) << spare;
      immediate = isSigned(element) ? high >> spare : (high >>> spare) | 0;
    }
    return new Value(this, element, [this.create("const", scalar, NO_ARGS, immediate)]);
  }

  i32(value: number): Value {
    return this.constant("i32", value);
  }

  bool(value: boolean): Value {
    return this.constant("bool", value);
  }

  /** Sixteen constant `u8` lanes. */
  bytes(values: readonly number[]): Value {
    return new Value(this, "u8", [this.emit("v128.const", NO_ARGS, values)], 16);
  }

  /** Evaluates both sides, without a branch. One of them must be a `Value`, which gives the type. */
  select(condition: Value, whenTrue: Operand, whenFalse: Operand): Value {
    const typed = (whenTrue instanceof Value ? whenTrue : whenFalse) as Value;
    return select(condition, typed.like(whenTrue), typed.like(whenFalse));
  }

  requireScalar(lanes: number, purpose: string): void {
    if (lanes > 1) throw new NotVectorisable(purpose);
  }

  /** It keeps the element type and the lanes of `initial`. */
  variable(initial: Value): Variable {
    const first = this.definitions.length;
    this.definitions.push(...initial.parts);
    return {
      get: () => initial.withParts(this.definitions.slice(first, first + initial.parts.length)),
      set: (value) => {
        const { parts } = initial.like(value).shapedAs(initial);
        parts.forEach((part, i) => (this.definitions[first + i] = part));
      },
    };
  }

  /** Ends the variables that `body` makes, which every later block and loop would otherwise carry along. */
  withLocals<T>(body: () => T): T {
    const outer = this.definitions.length;
    const result = body();
    this.definitions.length = outer;
    return result;
  }

  /** Runs `body` once; `exit` skips the rest of it. */
  block(body: (exit: LoopControl["exit"]) => void): void {
    const entry = [...this.definitions];
    const region = this.region("block", (region) => body((condition) => this.branch(region, condition)));
    const edges = this.edges.get(region)!;
    this.definitions = entry.map((before, slot) => {
      const incoming = edges.map(({ definitions }) => this.resolve(definitions[slot]!));
      if (incoming.every((value) => value === this.resolve(before))) return before;
      const phi = this.create("phi", before.type, NO_ARGS);
      region.phis.push(phi);
      edges.forEach(({ branch }, i) => branch.args.push(incoming[i]!));
      return phi;
    });
  }

  /** Repeats `body` until it exits. */
  loop(body: (control: LoopControl) => void): void {
    this.block((exit) => {
      const initial = this.definitions;
      const phis = initial.map(({ type }) => this.create("phi", type, NO_ARGS));
      this.definitions = [...phis];
      const region = this.region("loop", (region) => body({ exit, repeat: (when) => this.branch(region, when) }));
      const edges = this.edges.get(region)!;
      region.phis = phis;
      region.initial = initial;
      phis.forEach((phi, slot) => {
        const incoming = edges.map(({ definitions }) => this.resolve(definitions[slot]!));
        edges.forEach(({ branch }, i) => branch.args.push(incoming[i]!));
        if (incoming.every((value) => value === phi)) this.unchanged.set(phi, initial[slot]!);
      });
      this.definitions = [...initial];
    });
  }

  if(condition: Value, then: () => void, otherwise?: () => void): void {
    const known = condition.constant;
    if (known !== undefined) return known ? then() : otherwise?.();
    this.block((exit) => {
      if (otherwise) {
        this.when(condition, () => {
          then();
          exit();
        });
        otherwise();
      } else {
        exit(condition.not());
        then();
      }
    });
  }

  while(condition: () => Value, body: (control: LoopControl) => void): void {
    this.loop((control) => {
      control.exit(condition().not());
      body(control);
    });
  }

  /** Counts from `from` up to but not including `to`, as `i32`, or as `ptr` between two pointers. */
  for(from: Operand, to: Operand, body: (index: Value, exit: LoopControl["exit"]) => void, step = 1): void {
    this.block((exit) => {
      const index = this.variable(from instanceof Value ? from : this.constant("i32", from));
      exit(index.get().ge(to));
      this.loop(({ repeat }) => {
        body(index.get(), exit);
        index.set(index.get().add(step));
        repeat(index.get().lt(to));
        exit();
      });
    });
  }

  return(...values: Value[]): void {
    this.body.push({ kind: "return", id: this.idCount++, args: values.flatMap(({ parts }) => parts) });
  }

  /** Says that the call before it never returns, so that no register is saved around that call. */
  unreachable(): void {
    this.emit("unreachable", NO_ARGS);
  }

  /** Returns the callee's results, one instruction each. */
  call(callee: Callee, args: readonly Value[]): Instruction[] {
    const operands = args.map((arg) => arg.scalar("a call"));
    const outputs = callee.results.map((type) => this.create("output", type, NO_ARGS));
    this.body.push(Object.assign(this.create("call", "void", operands), { callee, outputs }));
    return outputs;
  }

  /** Appends one instruction. Kernels use the methods of `Value` instead. */
  emit(op: string, args: readonly Instruction[], immediate?: Immediate, invariant?: boolean): Instruction {
    const { name, result } = op === "select" ? { name: op, result: args[0]!.type } : opcode(op);
    const instruction = this.create(name, result, args, immediate, invariant);
    this.body.push(instruction);
    return instruction;
  }

  finish(name: string, results: readonly Value[] = []): IrFunction {
    this.return(...results);
    const types = results.flatMap(({ parts }) => parts.map(({ type }) => type as IrType));
    return { name, params: this.params, results: types, body: this.root, idCount: this.idCount };
  }

  private create(
    op: string,
    type: Instruction["type"],
    args: readonly Instruction[],
    immediate?: Immediate,
    invariant?: boolean,
  ): Instruction {
    return newInstruction(this.idCount++, op, type, args, immediate, this.span, invariant);
  }

  private region(kind: Region["kind"], fill: (region: Region) => void): Region {
    const region: Region = { kind, id: this.idCount++, phis: [], initial: [], body: [] };
    this.edges.set(region, []);
    this.nest(region, () => {
      fill(region);
      this.branch(region);
    });
    return region;
  }

  private when(condition: Value, fill: () => void): void {
    const before = [...this.definitions];
    this.nest({ kind: "when", id: this.idCount++, condition: condition.scalar("a branch"), body: [] }, fill);
    this.definitions = before;
  }

  private nest(statement: Statement & { body: Statement[] }, fill: () => void): void {
    const outer = this.body;
    outer.push(statement);
    this.body = statement.body;
    fill();
    this.body = outer;
  }

  private branch(target: Region, condition?: Value): void {
    if (condition) return this.when(condition, () => this.branch(target));
    const branch: Branch = { kind: "branch", id: this.idCount++, target, args: [] };
    this.edges.get(target)!.push({ branch, definitions: [...this.definitions] });
    this.body.push(branch);
  }

  private resolve(value: Instruction): Instruction {
    const before = this.unchanged.get(value);
    return before ? this.resolve(before) : value;
  }
}
