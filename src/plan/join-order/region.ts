import { type ColumnId, type Expr, isVolatile, substitute } from "../../expr/expr.ts";
import { facingLeft } from "../join-types.ts";
import { inputsOf, type JoinPlan, type JoinType, outputOf, type Plan } from "../plan.ts";
import { isHarmless } from "../predicates.ts";
import { exprsOf, mapExprs, termsOf } from "../rewrite.ts";
import { statisticsIn } from "../statistics.ts";

/** A bit for each of a region's inputs. */
export type InputSet = bigint;

/** A term of an inner join or a filter, with the inputs that were joined by then. */
export interface Term {
  readonly expr: Expr;
  readonly beneath: InputSet;
}

/** A join that keeps, drops or extends each left row by itself. Its right side is one input, and `beneath` its left side. */
export interface OneSidedJoin {
  readonly join: JoinPlan;
  readonly right: InputSet;
  readonly beneath: InputSet;
}

const ONE_SIDED: readonly JoinType[] = ["left", "single", "semi", "anti", "mark"];

/** Whether a region starts at this node. What a volatile function gives depends on the rows that it meets, so it stays. */
export function isReorderable(plan: Plan): boolean {
  if (plan.kind !== "join" && plan.kind !== "filter") return false;
  if (exprsOf(plan).some(isVolatile)) return false;
  if (plan.kind === "filter") return isReorderable(plan.input);
  return plan.type === "inner" ? plan.keys.length === 0 : ONE_SIDED.includes(facingLeft(plan).type);
}

function beneathProjections(plan: Plan): Plan {
  return plan.kind === "project" ? beneathProjections(plan.input) : plan;
}

/** A tree of joins, with the filters and projections among them, taken apart so that it can be put together in any order. */
export class Region {
  readonly inputs: Plan[] = [];
  /** In the order in which they were written to be evaluated, as are the joins. */
  readonly terms: Term[] = [];
  readonly oneSidedJoins: OneSidedJoin[] = [];
  /** The columns of its projections, in terms of the inputs' columns. */
  readonly definitions = new Map<ColumnId, Expr>();
  readonly inputOfColumn = new Map<ColumnId, number>();
  readonly #prepareInput: (input: Plan) => Plan;

  constructor(root: Plan, prepareInput: (input: Plan) => Plan) {
    this.#prepareInput = prepareInput;
    this.#add(root, true);
  }

  /** Returns the inputs beneath `plan`. Only one projection on a path may compute, or terms could double at each. */
  #add(plan: Plan, mayCompute: boolean): InputSet {
    const inlined = (expr: Expr): Expr => (this.definitions.size > 0 ? substitute(expr, this.definitions) : expr);
    if (plan.kind === "project" && isReorderable(beneathProjections(plan))) {
      const computed = plan.bindings.filter(({ expr }) => "args" in expr);
      if (computed.every(({ expr }) => mayCompute && isHarmless(expr, statisticsIn(plan.input)))) {
        const beneath = this.#add(plan.input, mayCompute && computed.length === 0);
        for (const { column, expr } of plan.bindings) this.definitions.set(column.id, inlined(expr));
        return beneath;
      }
    }
    if (!isReorderable(plan)) return this.#addInput(plan);
    if (plan.kind === "join" && plan.type !== "inner") {
      const join = facingLeft(plan);
      const [beneath, right] = [this.#add(join.left, mayCompute), this.#addInput(join.right)];
      if (join.mark) this.inputOfColumn.set(join.mark.id, this.inputs.length - 1);
      this.oneSidedJoins.push({ join: mapExprs(join, inlined) as JoinPlan, right, beneath });
      return beneath | right;
    }
    const beneath = inputsOf(plan).reduce((inputs, input) => inputs | this.#add(input, mayCompute), 0n);
    for (const term of exprsOf(plan).flatMap(termsOf)) this.terms.push({ expr: inlined(term), beneath });
    return beneath;
  }

  #addInput(plan: Plan): InputSet {
    for (const { id } of outputOf(plan)) this.inputOfColumn.set(id, this.inputs.length);
    return 1n << BigInt(this.inputs.push(this.#prepareInput(plan)) - 1);
  }
}
