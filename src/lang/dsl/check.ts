// Gives `check`: text, the types of its free names and a registry to a typed program, which `emit.ts` stages.
import type { QueryError, Span } from "../../types/diagnostic.ts";
import { didYouMean } from "../../types/names/nearest-name.ts";
import { type Assignment, type Name, namesIn, type Statement, type When } from "./ast.ts";
import { ExpressionChecker } from "./check-expression.ts";
import { type Arm, Graph, type Node } from "./graph.ts";
import { parse } from "./parser.ts";
import { FunctionRegistry } from "./registry.ts";
import { Schedule } from "./schedule.ts";
import { Source } from "./source.ts";
import { isNumber, type Type } from "./types.ts";

/** The names that a program may read without assigning them. A `Map` is one. */
export interface FreeNames {
  /** It is asked only about names that the program reads, and may throw. */
  get(name: string, span: Span): Type | undefined;
  /** For suggestions. */
  keys(): Iterable<string>;
  /** For a program that is quoted in a longer text: where a span of it lies in that. */
  readonly place?: ((span: Span) => Span) | undefined;
  /** Takes over a call whose type depends on a constant argument, as that of a table's `load` does. */
  call?(graph: Graph, name: string, args: readonly Node[], span: Span): Node | undefined;
}

export interface Input {
  readonly name: string;
  readonly type: Type;
  /** Where it is first read. */
  readonly span: Span;
}

export interface TypedProgram {
  /** A pipeline's is `void`. */
  readonly type: Type;
  /** The free names that the result depends on. */
  readonly inputs: readonly Input[];
  /** It has only numbers and calls no host function, so it can be staged on lanes. */
  readonly isScalar: boolean;
  readonly schedule: Schedule;
}

/** An array of programs is a pipeline. Spans are offsets into the program at fault. */
export function check(
  programs: string | readonly string[],
  freeNames: FreeNames = new Map(),
  registry?: FunctionRegistry,
): TypedProgram {
  return programOf(checkGraph(programs, freeNames, registry));
}

export function checkGraph(
  programs: string | readonly string[],
  freeNames: FreeNames,
  registry = new FunctionRegistry(),
): Graph {
  const graph = new Graph();
  const isPipeline = typeof programs !== "string";
  (isPipeline ? programs : [programs]).forEach((text, i, all) => {
    graph.source = new Source(text, all.length > 1 ? i + 1 : undefined, freeNames.place);
    const checker = new StatementChecker(graph, freeNames, registry, isPipeline);
    if (isPipeline) checker.block(parse(graph.source));
    else graph.main.results.push(checker.expressionProgram(parse(graph.source)));
  });
  return graph;
}

export function programOf(graph: Pick<Graph, "nodes" | "main">): TypedProgram {
  const schedule = new Schedule(graph);
  const { live } = schedule;
  return {
    type: graph.main.results[0]?.type ?? "void",
    inputs: live.flatMap((node) =>
      node.kind === "input" ? [{ name: node.name, type: node.type, span: node.span }] : [],
    ),
    isScalar: live.every(
      (node) => node.kind === "branch" || (isNumber(node.type) && !(node.kind === "call" && node.fn.host)),
    ),
    schedule,
  };
}

class StatementChecker {
  private readonly graph: Graph;
  private readonly freeNames: FreeNames;
  private readonly expressions: ExpressionChecker;
  private readonly variables = new Map<string, Node>();
  private readonly constants = new Set<string>();
  /** What each variable that the current block assigns held before the block. */
  private replaced = new Map<string, Node | undefined>();

  constructor(graph: Graph, freeNames: FreeNames, registry: FunctionRegistry, isPipeline: boolean) {
    this.graph = graph;
    this.freeNames = freeNames;
    this.expressions = new ExpressionChecker({
      graph,
      registry,
      isPipeline,
      lookUp: (name) => this.lookUp(name),
      intercept: (...call) => freeNames.call?.(graph, ...call),
    });
  }

  /** Only the statements that the last one depends on are typed. */
  expressionProgram(statements: readonly Statement[]): Node {
    const latest = new Map<string, Assignment>();
    const needs = new Map<Assignment, Assignment[]>();
    for (const statement of statements) {
      if (statement.kind === "when") throw this.invalid("when is only allowed in a pipeline", statement.span);
      const read = namesIn(statement.value).flatMap((name) => {
        const assignment = latest.get(name.name);
        if (!assignment && !this.freeNames.get(name.name, name.span)) throw this.undefinedName(name, latest.keys());
        return assignment ?? [];
      });
      needs.set(statement, read);
      if (!statement.target) continue;
      this.enforceLet(statement.target, statement.isLet, latest.has(statement.target.name));
      latest.set(statement.target.name, statement);
    }

    const last = statements.at(-1) as Assignment;
    const used = new Set([last]);
    for (const statement of used) for (const needed of needs.get(statement)!) used.add(needed);
    let result!: Node;
    for (const statement of needs.keys()) {
      if (!used.has(statement)) {
        const { target, value } = statement;
        this.graph.skipped.push({ span: { from: (target ?? value).span.from, to: value.span.to }, reason: "unused" });
        continue;
      }
      result = this.expressions.check(statement.value);
      if (statement.target) this.variables.set(statement.target.name, result);
    }
    if (result.type === "ptr" || result.type === "void")
      throw this.graph.source.error("type-mismatch", `a program's result cannot be ${result.type}`, last.value.span);
    return result;
  }

  block(statements: readonly Statement[]): void {
    for (const statement of statements) {
      if (statement.kind === "when") this.when(statement);
      else this.assignment(statement);
    }
  }

  private assignment({ target, isLet, value }: Assignment): void {
    const node = this.expressions.check(value);
    if (!target) return;
    this.enforceLet(target, isLet, this.variables.has(target.name));
    const before = isLet ? undefined : this.visible(target);
    if (before && before.type !== node.type) {
      const problem = `${target.name} is ${before.type}, and in a pipeline cannot become ${node.type}`;
      throw this.graph.source.error("type-mismatch", problem, target.span);
    }
    this.bind(target.name, before, node);
  }

  private bind(name: string, before: Node | undefined, node: Node): void {
    if (!this.replaced.has(name)) this.replaced.set(name, before);
    this.variables.set(name, node);
    this.graph.arm.bound.push(node);
  }

  /** Each outer variable that either side assigns becomes a result of the branch. */
  private when({ condition: written, body, otherwise, span }: When): void {
    const condition = this.expressions.condition(written);
    const sides = [this.side(body), this.side(otherwise)] as const;
    const names = new Set(sides.flatMap(({ assigned }) => [...assigned.keys()]));
    const merged = [...names].filter((name) => this.variables.get(name)!.type !== "void");
    for (const { arm, assigned } of sides)
      for (const name of merged) arm.results.push(assigned.get(name) ?? this.variables.get(name)!);
    const results = this.graph.branch(condition, [sides[0].arm, sides[1].arm], span);
    merged.forEach((name, i) => this.bind(name, this.variables.get(name), results[i]!));
  }

  /** Checks a block, and then puts the variables back as they were. */
  private side(statements: readonly Statement[]): { arm: Arm; assigned: Map<string, Node> } {
    const outer = this.replaced;
    this.replaced = new Map();
    this.graph.enter();
    this.block(statements);
    const assigned = new Map<string, Node>();
    for (const [name, before] of this.replaced) {
      this.constants.delete(name);
      if (before) {
        assigned.set(name, this.variables.get(name)!);
        this.variables.set(name, before);
      } else this.variables.delete(name);
    }
    this.replaced = outer;
    return { arm: this.graph.leave(), assigned };
  }

  private enforceLet({ name, span }: Name, isLet: boolean, isAssigned: boolean): void {
    if (this.constants.has(name)) throw this.invalid(`${name} was bound by let, and cannot be assigned again`, span);
    if (isLet && isAssigned) throw this.invalid(`let cannot bind ${name}, which already has a value`, span);
    if (isLet) this.constants.add(name);
  }

  private visible({ name, span }: Name): Node | undefined {
    if (this.variables.has(name)) return this.variables.get(name);
    const type = this.freeNames.get(name, span);
    return type && this.graph.input(name, type, span);
  }

  private lookUp(name: Name): Node {
    const node = this.visible(name);
    if (!node) throw this.undefinedName(name, this.variables.keys());
    return node;
  }

  private undefinedName({ name, span }: Name, assigned: Iterable<string>): QueryError {
    const hint = didYouMean(name, [...assigned, ...this.freeNames.keys()]);
    return this.graph.source.error("unknown-column", `variable ${name} is not defined`, span, hint);
  }

  private invalid(problem: string, span: Span): QueryError {
    return this.graph.source.error("invalid-query", problem, span);
  }
}
