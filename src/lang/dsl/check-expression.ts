import type { QueryError, Span } from "../../types/diagnostic.ts";
import { didYouMean } from "../../types/names/nearest-name.ts";
import type { Call, Expression, Name, Step } from "./ast.ts";
import { TRUTH } from "./builtins/operators.ts";
import { castName } from "./builtins/scalars.ts";
import { signatureOf } from "./definition.ts";
import { type Arm, type Graph, type Node, typesOf } from "./graph.ts";
import type { FunctionRegistry } from "./registry.ts";
import { INTEGERS, isNumber, listOf, type NumberType, promote, type Type } from "./types.ts";

/** `in` a literal list of up to this many numbers becomes comparisons, which run on lanes. */
const SHORT_LIST = 16;

export interface Environment {
  readonly graph: Graph;
  readonly registry: FunctionRegistry;
  readonly isPipeline: boolean;
  lookUp(name: Name): Node;
  intercept(name: string, args: readonly Node[], span: Span): Node | undefined;
}

/** Types expressions, and writes out their conversions and their laziness. */
export class ExpressionChecker {
  private readonly environment: Environment;
  private readonly graph: Graph;

  constructor(environment: Environment) {
    this.environment = environment;
    this.graph = environment.graph;
  }

  check(expression: Expression): Node {
    switch (expression.kind) {
      case "literal":
        return this.graph.constant(expression.type, expression.value, expression.span);
      case "name":
        return this.environment.lookUp(expression);
      case "prefix":
        return this.operator(expression.operator, [this.check(expression.operand)], expression.span);
      case "call":
        return expression.name === "if" || expression.name === "switch"
          ? this.choice(expression)
          : this.call(expression);
      case "chain":
        return expression.steps.reduce((left, step) => this.infix(left, step), this.check(expression.first));
    }
  }

  condition(expression: Expression): Node {
    return this.truth(this.check(expression), expression.span);
  }

  private truth(node: Node, span: Span): Node {
    if (!isNumber(node.type)) throw this.mismatch(`a condition must be a number, not ${node.type}`, span);
    return this.operator(TRUTH, [node], span);
  }

  private mismatch(problem: string, span: Span, hint?: string): QueryError {
    return this.graph.source.error("type-mismatch", problem, span, hint);
  }

  /** `written` are the operands before their promotion. */
  private operator(name: string, operands: readonly Node[], span: Span, written = operands): Node {
    const fn = this.environment.registry.find(name, typesOf(operands));
    if (!fn) throw this.mismatch(`the operator ${name} cannot take ${typesOf(written).join(" and ")}`, span);
    return this.graph.call(fn, operands, span);
  }

  private convert(node: Node, type: Type, span: Span): Node {
    return node.type === type ? node : this.operator(castName(type as NumberType), [node], span);
  }

  private infix(left: Node, { operator, operand, span }: Step): Node {
    if (operator === "and" || operator === "or") {
      const condition = this.truth(left, span);
      const undecided = this.arm(() => this.condition(operand));
      const decided = this.arm(() => this.graph.constant("u8", Number(operator === "or"), span));
      return this.graph.branch(condition, operator === "and" ? [undecided, decided] : [decided, undecided], span)[0]!;
    }
    const right = this.check(operand);
    const operands = [left, right];
    if (operator === "in" && isNumber(left.type) && right.type === listOf(left.type) && right.kind === "constant") {
      const items = right.value as readonly number[];
      const equals = (item: number): Node =>
        this.operator("==", [left, this.graph.constant(left.type, item, span)], span);
      if (items.length <= SHORT_LIST) return items.map(equals).reduce((x, y) => this.operator("|", [x, y], span));
    }
    if (!isNumber(left.type) || !isNumber(right.type)) return this.operator(operator, operands, span);

    const isLiteral = right.kind === "constant" && (operand.kind === "literal" || !this.environment.isPipeline);
    if ((operator === "/" || operator === "%") && isLiteral && isInteger(right) && Number(right.value) === 0)
      throw this.graph.source.error("division-by-zero", "division by zero", operand.span);
    const isShift = (operator === "<<" || operator === ">>") && isInteger(right);
    const type = isShift ? left.type : promote(left.type, right.type);
    const promoted = operands.map((node) => this.convert(node, type, span));
    return this.operator(operator, promoted, span, operands);
  }

  private arm(result: () => Node): Arm {
    this.graph.enter();
    this.graph.arm.results.push(result());
    return this.graph.leave();
  }

  /** Each condition after the first, with all that follows it, is the second arm of the one before. */
  private choice({ name, args, span }: Call): Node {
    if (name === "if" ? args.length !== 3 : args.length % 2 === 0) {
      const count = name === "if" ? "three arguments" : "an odd number of arguments";
      throw this.mismatch(`${name} takes ${count}, but is given ${args.length}`, span);
    }
    const cases: { condition: Node; arm: Arm }[] = [];
    for (let i = 0; i + 1 < args.length; i += 2) {
      cases.push({ condition: this.condition(args[i]!), arm: this.arm(() => this.check(args[i + 1]!)) });
      this.graph.enter();
    }
    const fallback = this.check(args.at(-1)!);
    const type = typesOf([...cases.map(({ arm }) => arm.results[0]!), fallback]).reduce((x, y) => {
      if (isNumber(x) && isNumber(y)) return promote(x, y);
      if (x !== y || x === "void") throw this.mismatch(`${name} cannot choose between ${x} and ${y}`, span);
      return x;
    });
    let rest = this.convert(fallback, type, span);
    for (const { condition, arm } of cases.reverse()) {
      arm.results[0] = this.convert(arm.results[0]!, type, span);
      this.graph.arm.results.push(rest);
      rest = this.graph.branch(condition, [arm, this.graph.leave()], span)[0]!;
    }
    return rest;
  }

  private call({ name, args: written, span }: Call): Node {
    const { registry, isPipeline } = this.environment;
    const args = written.map((arg) => this.check(arg));
    const intercepted = this.environment.intercept(name, args, span);
    if (intercepted) return intercepted;
    const fn = registry.find(name, typesOf(args));
    if (!fn) {
      const problem = `function ${signatureOf(name, typesOf(args))} not found`;
      const known = registry.describe();
      const signatures = known.filter((entry) => entry.name === name).flatMap((entry) => entry.signatures);
      if (signatures.length > 0)
        throw this.mismatch(problem, span, `Arguments are not converted. It has ${signatures.join("; ")}.`);
      const hint = didYouMean(
        name,
        known.map((entry) => entry.name),
      );
      throw this.graph.source.error("unknown-function", problem, span, hint);
    }
    if (fn.writes !== undefined && !isPipeline)
      throw this.graph.source.error("invalid-query", `${name} stores, so it is only allowed in a pipeline`, span);
    return this.graph.call(fn, args.slice(0, fn.params.length), span);
  }
}

function isInteger({ type }: Node): boolean {
  return (INTEGERS as readonly Type[]).includes(type);
}
