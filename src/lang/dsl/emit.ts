// Gives `emitProgram`, which stages a typed program into any builder. It needs only a `Runtime`.
import type { Builder } from "../../jit/builder.ts";
import { Value } from "../../jit/value.ts";
import type { TypedProgram } from "./check.ts";
import { emitConstant } from "./constants.ts";
import { type Node, typesOf } from "./graph.ts";
import { LazyValues } from "./lazy-values.ts";
import { MAX_INSTRUCTIONS, MAX_NESTING } from "./limits.ts";
import type { Bytes, Runtime, Site } from "./runtime.ts";
import type { Schedule, Scope } from "./schedule.ts";
import { selectStored, Slice, type Stored, variables } from "./slice.ts";
import { asSlice, type Staged } from "./stream.ts";
import { itemOf, type Type } from "./types.ts";

/**
 * `inputs` follow `program.inputs`: a `Value` of that element type for a number, and `Bytes` for a string or a list.
 * The result is of the same kind, and a pipeline has none.
 *
 * A program with `isScalar` is straight-line code on any mix of scalars and lanes, and is safe on arbitrary numbers.
 * Any other throws `NotVectorisable` on lanes, and runs only where `isActive` holds.
 */
export function emitProgram(
  program: TypedProgram,
  runtime: Runtime,
  inputs: readonly (Value | Bytes)[],
  isActive = runtime.b.bool(true),
): Stored | undefined {
  const { b } = runtime;
  const named = new Map<string, Stored>();
  program.inputs.forEach(({ name, type }, i) => {
    const input = inputs[i]!;
    named.set(name, input instanceof Value ? input : new Slice(itemOf(type)!, input.data, input.length));
    if (input instanceof Value && !program.isScalar) input.scalar("a string, a list or a host function");
  });
  const run = (): Stored[] => new Emitter(program.schedule, runtime, named).run();
  if (program.isScalar || isActive.constant) return run()[0];
  const result = variables(b, typesOf(program.schedule.main.results));
  b.if(isActive, () => result.set(run()));
  return result.get()[0];
}

/** A comparison stays a mask until something needs it as a number. */
function asNumber<T extends Staged>(value: T): T | Value {
  return value instanceof Value && value.element === "bool" ? value.to("u8") : value;
}

function asMask(value: Staged): Value | undefined {
  if (!(value instanceof Value)) return undefined;
  if (value.element === "bool") return value;
  return value.constant === 0 || value.constant === 1 ? value.b.bool(value.constant === 1) : undefined;
}

class Emitter {
  private readonly b: Builder;
  private readonly schedule: Schedule;
  private readonly runtime: Runtime;
  private readonly inputs: ReadonlyMap<string, Stored>;
  /** By node: one value, or none for `void`, or a branch's results. */
  private readonly values: Staged[][] = [];
  private lazy: LazyValues | undefined;
  private depth = 0;

  constructor(schedule: Schedule, runtime: Runtime, inputs: ReadonlyMap<string, Stored>) {
    this.b = runtime.b;
    this.schedule = schedule;
    this.runtime = runtime;
    this.inputs = inputs;
  }

  run(): Stored[] {
    const { schedule } = this;
    const { live, root, main } = schedule;
    const body = (): Stored[] => this.scope(root, main.results);
    if (!live.some((node) => schedule.isOnDemand(node))) return body();

    const isCostly = (node: Node): boolean =>
      node.kind === "call" && !node.fn.isCheap && schedule.of(node).loop === node;
    const remembered = live.filter((node) => schedule.isOnDemand(node) || isCostly(node));
    const result = variables(this.b, typesOf(main.results));
    this.lazy = new LazyValues(this.runtime, new Map(remembered.map((node) => [node, this.resultTypes(node)])));
    this.lazy.restartable(() => result.set(body()));
    return result.get();
  }

  private resultTypes(node: Node): Type[] {
    if (node.kind === "branch") return typesOf(this.usedResults(node, 0));
    return node.type === "void" ? [] : [node.type];
  }

  private usedResults(branch: Node & { kind: "branch" }, side: 0 | 1): Node[] {
    return this.schedule.of(branch).results.map((i) => branch.arms[side].results[i]!);
  }

  private scope(scope: Scope, results: readonly Node[] = []): Stored[] {
    for (const node of scope.nodes) {
      const compute = (): Stored[] => this.compute(node).map(asNumber) as Stored[];
      if (this.schedule.isOnDemand(node)) {
        this.lazy!.whenWanted(node, () =>
          this.nested(node, () => {
            this.scope(this.schedule.of(node).inner);
            return compute();
          }),
        );
      } else this.values[node.id] = this.lazy?.has(node) ? this.lazy.once(node, compute) : this.compute(node);
    }
    return results.map((node) => asNumber(this.value(node)) as Stored);
  }

  private nested(node: Node, stage: () => Stored[]): Stored[] {
    if (++this.depth > MAX_NESTING) {
      const problem = `branches are nested deeper than the limit of ${MAX_NESTING} levels`;
      throw node.source.error("limit-exceeded", problem, node.span);
    }
    const values = stage();
    this.depth--;
    return values;
  }

  private value(node: Node, index = 0): Staged {
    return (this.schedule.isOnDemand(node) ? this.lazy!.demand(node) : this.values[node.id]!)[index]!;
  }

  private compute(node: Node): Staged[] {
    if (this.b.size > MAX_INSTRUCTIONS) {
      const problem = `the code is longer than the limit of ${MAX_INSTRUCTIONS} instructions`;
      throw node.source.error("limit-exceeded", problem, node.span);
    }
    const outerSpan = this.b.span;
    this.b.span = node.source.place(node.span);
    const values = this.stage(node);
    this.b.span = outerSpan;
    return values;
  }

  private stage(node: Node): Staged[] {
    switch (node.kind) {
      case "constant":
        return [this.b.withLocals(() => emitConstant(this.runtime, node.type, node.value))];
      case "input":
        return [this.inputs.get(node.name)!];
      case "call":
        return this.b.withLocals(() => this.call(node));
      case "branch":
        return this.b.withLocals(() => this.branch(node));
      case "result":
        return [this.value(node.args[0]!, this.schedule.of(node.args[0]!).results.indexOf(node.index))];
    }
  }

  private call(node: Node & { kind: "call" }): Staged[] {
    const { b, runtime } = this;
    const { fn, source, span } = node;
    const site: Site = {
      b,
      runtime,
      fn,
      fail: (condition, problem, code = "invalid-input") =>
        runtime.fail(condition, code, source.locate(`${fn.name} ${problem}`, span), source.place(span)),
    };
    const args = node.args.map((arg) => this.value(arg));
    const keepsMasks = fn.takesMasks && args.every((arg) => arg instanceof Value && arg.element === "bool");
    const result = fn.emit(site, ...((keepsMasks ? args : args.map(asNumber)) as never[]));
    if (!result) return [];
    return [result instanceof Value || this.schedule.of(node).loop !== node ? result : asSlice(runtime, result)];
  }

  private branch(node: Node & { kind: "branch" }): Staged[] {
    const condition = (this.value(node.args[0]!) as Value).to("bool");
    const sides = [this.usedResults(node, 0), this.usedResults(node, 1)] as const;
    if (this.schedule.isSelect(node)) {
      return sides[0].map((first, i) => {
        const x = this.value(first) as Stored;
        const y = this.value(sides[1][i]!) as Stored;
        const [p, q] = first.type === "u8" ? [asMask(x), asMask(y)] : [];
        return p && q ? selectStored(condition, p, q) : selectStored(condition, asNumber(x), asNumber(y));
      });
    }
    const { arms } = this.schedule.of(node);
    const results = variables(this.b, typesOf(sides[0]));
    const arm = (side: 0 | 1) => (): void => {
      const scope = arms![side];
      // Asked for only at its use, a shared load would see the stores that this arm has made by then.
      if (node.arms[side].effects.length > 0)
        for (const shared of scope.shared) if (this.schedule.isOnDemand(shared)) this.lazy!.demand(shared);
      results.set(this.nested(node, () => this.scope(scope, sides[side])));
    };
    this.b.if(condition, arm(0), arm(1));
    return results.get();
  }
}
