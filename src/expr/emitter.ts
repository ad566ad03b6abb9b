import type { Kernel } from "../functions/kernel.ts";
import type { Builder } from "../jit/builder.ts";
import { Exact } from "../jit/exact.ts";
import type { Value } from "../jit/value.ts";
import { type Datum, decode, Interval, type Packed, selectDatum, type Staged } from "../storage/staged/datum.ts";
import { bytesOfValue } from "../storage/values.ts";
import type { Span } from "../types/diagnostic.ts";
import { isNested } from "../types/nested-type.ts";
import { representationOf, type SqlType } from "../types/sql-type.ts";
import type { IntervalValue, SqlValue } from "../types/value.ts";
import { CallKernel, typed } from "./call-kernel.ts";
import { type Call, type ColumnRef, type Conditional, type Expr, exprKey, isVolatile } from "./expr.ts";
import { withListInTable } from "./long-list.ts";
import type { Stage } from "./stage.ts";
import { boundThroughFrame, throughFrame } from "./parameter.ts";
import { comparisonWithLiteral } from "./comparison.ts";

/**
 * Stages expressions for one row, or for the lanes of several. Every argument is computed without a branch; what an
 * untaken branch changes is only for which rows errors are raised and strings are built.
 */
export class Emitter {
  readonly stage: Stage;
  private readonly b: Builder;
  private readonly readColumn: (column: ColumnRef) => Packed;
  /** Whether the row is a real one, on the branch that is being staged. */
  private matters: Value;
  /** What has been staged, for each enclosing branch: a value is good only for the rows that mattered to it. */
  private readonly known = [new Map<string, Packed>()];

  constructor(stage: Stage, matters: Value, readColumn: (column: ColumnRef) => Packed) {
    this.stage = stage;
    this.b = stage.b;
    this.matters = matters;
    this.readColumn = readColumn;
  }

  /** A bare dictionary column stays a code. */
  packed(expr: Expr): Packed {
    const key = exprKey(expr);
    for (const scope of this.known) if (scope.has(key)) return scope.get(key)!;
    const outerSpan = this.b.span;
    this.b.span = expr.span ?? outerSpan;
    const datum = typed(this.compute(expr), expr.type);
    this.b.span = outerSpan;
    if (!isVolatile(expr)) this.known.at(-1)!.set(key, datum);
    return datum;
  }

  datum(expr: Expr): Datum {
    return decode(this.packed(expr));
  }

  isTrue(expr: Expr): Value {
    const { value, valid } = this.datum(expr);
    return valid.constant === 0 ? valid : valid.and(value as Value);
  }

  kernel(span?: Span): Kernel {
    return new CallKernel(this.stage, this.matters, span);
  }

  private compute(expr: Expr): Packed {
    switch (expr.kind) {
      case "column":
        return this.readColumn(expr);
      case "literal":
        return (expr.varies && throughFrame(this.stage, expr)) || this.constant(expr.value, expr.type);
      case "call":
        return this.call(withListInTable(expr));
      case "and":
      case "or":
        return this.connective(expr);
      case "coalesce":
      case "case":
        return this.choice(expr);
    }
  }

  private constant(value: SqlValue, type: SqlType): Datum {
    const { b } = this;
    const exact = (integer: number | bigint | undefined): Exact => Exact.constant(b, integer ?? 0);
    const staged = (): Staged => {
      switch (representationOf(type)) {
        case "boolean":
          return b.bool(value === true);
        case "float":
          return b.constant(type.id === "FLOAT" ? "f32" : "f64", (value as number | null) ?? 0);
        case "bytes":
          return this.kernel().text(
            value === null ? "" : bytesOfValue(value as string, isNested(type) ? type : undefined),
          );
        case "exact":
          return exact((value as bigint | null) ?? undefined);
        case "interval": {
          const interval = value as IntervalValue | null;
          return new Interval(exact(interval?.months), exact(interval?.days), exact(interval?.micros));
        }
      }
    };
    return typed({ value: staged(), valid: b.bool(value !== null) }, type);
  }

  private call(call: Call): Datum {
    const { fn, args, type, span } = call;
    const given = this.withBoundInFrame(call) ?? args.map((arg) => this.datum(arg));
    return this.kernel(span).apply(fn.returns === type ? fn : { ...fn, returns: type }, ...given);
  }

  /** The arguments of a comparison with an integer, where its code can be made to serve any other. */
  private withBoundInFrame(call: Call): Datum[] | undefined {
    const comparison = this.stage.frame.isShown ? undefined : comparisonWithLiteral(call);
    if (typeof comparison?.value.value !== "bigint") return undefined;
    const subject = this.datum(comparison.subject);
    const bound =
      subject.value instanceof Exact && boundThroughFrame(this.stage, comparison.value.value, subject.value);
    return call.args.map((arg) => (arg === comparison.subject ? subject : bound || this.datum(arg)));
  }

  /** Stages `expr` for the rows that matter and meet `condition`. */
  private where(condition: Value, expr: Expr, emit = (): Datum => this.datum(expr)): Datum {
    if (condition.constant === 0) return this.constant(null, expr.type);
    if (condition.constant === 1 || expr.kind === "literal") return emit();
    const outer = this.matters;
    this.matters = outer.and(condition);
    this.known.push(new Map());
    const datum = emit();
    this.known.pop();
    this.matters = outer;
    return datum;
  }

  /** Whether `expr` is TRUE. As NULL is as good as FALSE for that, a NULL ends an AND too. */
  private holdsWhere(condition: Value, expr: Expr): Value {
    const emit = (): Datum => {
      if (expr.kind !== "and") return this.datum(expr);
      const always = this.b.bool(true);
      return { value: expr.args.reduce((all, arg) => all.and(this.holdsWhere(all, arg)), always), valid: always };
    };
    const { value, valid } = this.where(condition, expr, emit);
    return valid.and(value as Value);
  }

  private connective({ kind, args }: Conditional): Datum {
    const isAnd = kind === "and";
    // A NULL decides nothing, so it counts as true in an AND and as false in an OR.
    let result = this.b.bool(isAnd);
    let allValid = this.b.bool(true);
    const undecided = (): Value => (isAnd ? result : result.not());
    for (const arg of args) {
      const { value, valid } = this.where(undecided(), arg);
      result = isAnd ? result.and(valid.not().or(value as Value)) : result.or(valid.and(value as Value));
      allValid = allValid.and(valid);
    }
    return { value: result, valid: allValid.or(undecided().not()) };
  }

  private choice({ kind, args }: Conditional): Datum {
    const options: { taken: Value; datum: Datum }[] = [];
    let open = this.b.bool(true);
    for (let i = 0; i < args.length - 1; i += kind === "case" ? 2 : 1) {
      const first = kind === "case" ? undefined : this.where(open, args[i]!);
      const taken = first?.valid ?? this.holdsWhere(open, args[i]!);
      const datum = first ? { ...first, valid: this.b.bool(true) } : this.where(open.and(taken), args[i + 1]!);
      options.push({ taken, datum });
      open = open.and(taken.not());
    }
    return options.reduceRight(
      (rest, { taken, datum }) => selectDatum(taken, datum, rest),
      this.where(open, args.at(-1)!),
    );
  }
}
