import {
  argsOf,
  type ColumnId,
  type ColumnRef,
  columnsOf,
  conjuncts,
  type Expr,
  exprKey,
  isVolatile,
  mapArgs,
  newColumn,
  someExpr,
} from "../../../expr/expr.ts";
import type { Binding, Plan, Query } from "../../../plan/plan.ts";
import { isCallOf } from "../../../plan/predicates.ts";
import { filtered, nodesOf } from "../../../plan/rewrite.ts";
import { extended } from "../../../plan/subqueries/build.ts";
import { copyQuery } from "../../../plan/subqueries/copy.ts";
import { callsVolatile, outerColumnsOf } from "../../../plan/subqueries/correlation.ts";
import { filterByAny, joinAny, type Joined, joinExists, joinScalar, withMark } from "../../../plan/subqueries/joins.ts";
import { invalidQuery, unsupported } from "../../../types/diagnostic.ts";
import { BOOLEAN, typeName } from "../../../types/sql-type.ts";
import type { SelectItem, SubqueryNode } from "../ast.ts";
import { expansionsIn } from "../rewrite/macros.ts";
import { syntaxKey } from "../syntax.ts";
import { bindQueryIn } from "./binder.ts";
import { within } from "./environment.ts";
import { bindComparands, compareWithRows } from "./expressions/any.ts";
import type { Bind, Clause } from "./expressions/expression.ts";
import type { Operand } from "./expressions/operand.ts";

interface SubqueryUse {
  readonly node: SubqueryNode;
  readonly query: Query;
  /** For ANY, the values on the left. */
  readonly operands: readonly Operand[];
}

/** Rewrites an expression over the rows of FROM as one over the rows that a subquery is joined to. */
export type Lift = (expr: Expr) => Expr;

const unlifted: Lift = (expr) => expr;

/** `resolve` replaces the subqueries of an expression by their values, and joins them to what `plan` then returns. */
export interface SubqueryJoins {
  readonly resolve: (expr: Expr) => Expr;
  readonly plan: () => Plan;
}

/**
 * The subqueries in the expressions of one SELECT, ON or VALUES. Each first stands in its expression as a column. Once it
 * is known which rows that expression is computed for, the subquery is joined to them.
 */
export class Subqueries {
  private readonly clause: Clause;
  private readonly queries = new Map<SubqueryNode, Query>();
  private readonly columns = new Map<string, ColumnRef>();
  private readonly uses = new Map<ColumnId, SubqueryUse>();

  private constructor(clause: Clause) {
    this.clause = clause;
  }

  /** Binds them ahead of their expressions, as a query may have to wait for a file. `items` are a SELECT list. */
  static async bind(syntax: unknown, clause: Clause, items: readonly SelectItem[] = []): Promise<Subqueries> {
    const subqueries = new Subqueries(clause);
    for (const [position, part] of [...items, syntax].entries()) {
      for (const node of subqueriesIn([part, expansionsIn(part, clause)])) {
        const query = await bindQueryIn(node.query, within({ ...clause, subqueries, position }));
        subqueries.queries.set(node, query);
      }
    }
    return subqueries;
  }

  /** The column that stands for a subquery. Those that are written alike share one, so GROUP BY can repeat an item. */
  columnFor(node: SubqueryNode, clause: Clause, bind: Bind): ColumnRef {
    const { form, span } = node;
    const query = this.queries.get(node)!;
    const operands = form === "any" ? bindComparands(node, query, bind) : [];
    if (form !== "exists") checkColumns(query, operands.length || 1, node);
    if (
      !clause.aggregation &&
      [...outerColumnsOf(query.plan).values()].some((column) => this.clause.aggregation?.hasAggregate(column))
    )
      throw invalidQuery(`An aggregate is not allowed in ${clause.name}.`, span);
    const identity =
      callsVolatile(query.plan) || operands.some(({ expr }) => isVolatile(expr)) ? query.columns[0]!.id : "";
    const key = `${identity} ${syntaxKey(node)} ${operands.map(({ expr }) => exprKey(expr)).join()}`;
    if (!this.columns.has(key)) {
      const column = newColumn("subquery", form === "scalar" ? query.columns[0]!.type : BOOLEAN);
      if (form === "any") compareWithRows(node, operands, query);
      this.columns.set(key, column);
      this.uses.set(column.id, { node, query, operands });
    }
    return { ...this.columns.get(key)!, span };
  }

  occurIn(expr: Expr): boolean {
    return this.uses.size > 0 && someExpr(expr, (part) => this.isPlaceholder(part));
  }

  isPlaceholder(expr: Expr): boolean {
    return this.useOf(expr) !== undefined;
  }

  /** The columns that an expression reads, with those that its subqueries read in their place. */
  columnsReadBy(expr: Expr): ColumnRef[] {
    const use = this.useOf(expr);
    if (!use) return expr.kind === "column" ? [expr] : argsOf(expr).flatMap((arg) => this.columnsReadBy(arg));
    const read = [...outerColumnsOf(use.query.plan).values(), ...use.operands.map((operand) => operand.expr)];
    return read.flatMap((part) => this.columnsReadBy(part));
  }

  /** The terms without subqueries go first, which keeps the domains of the others small. */
  filter(input: Plan, predicate: Expr | undefined, lift = unlifted): Plan {
    if (!predicate) return input;
    if (!this.occurIn(predicate)) return { kind: "filter", input, predicate, span: predicate.span };
    const terms = conjuncts(predicate);
    const outer = filtered(
      input,
      terms.filter((term) => !this.occurIn(term)),
    );
    return terms.filter((term) => this.occurIn(term)).reduce((plan, term) => this.filterBy(plan, term, lift), outer);
  }

  joinTo(input: Plan, lift = unlifted): SubqueryJoins {
    let plan = input;
    const values = new Map<SubqueryUse, Expr>();
    const resolve = (expr: Expr): Expr => {
      const use = this.useOf(expr);
      if (!use) return mapArgs(expr, resolve);
      if (!values.has(use)) {
        const joined = joinValue(
          this.instantiate(use, (part) => resolve(lift(part))),
          plan,
        );
        plan = joined.plan;
        values.set(use, joined.value);
      }
      return { ...values.get(use)!, span: expr.span };
    };
    return { resolve, plan: () => plan };
  }

  private useOf(expr: Expr): SubqueryUse | undefined {
    return expr.kind === "column" ? this.uses.get(expr.id) : undefined;
  }

  /** A filter cannot tell NULL from FALSE, so a bare IN is a semi join. NOT IN can, and so is no anti join. */
  private filterBy(input: Plan, term: Expr, lift: Lift): Plan {
    const isNegated = isCallOf(term, "not");
    const written = this.useOf(isNegated ? argsOf(term)[0]! : term);
    const joins = this.joinTo(input, lift);
    if (!written || written.node.form === "scalar" || (written.node.form === "any" && isNegated)) {
      const resolved = joins.resolve(term);
      return filtered(joins.plan(), [resolved]);
    }
    const use = this.instantiate(written, (part) => joins.resolve(lift(part)));
    if (use.node.form === "any") return filterByAny(...anyJoinArguments(use, joins.plan()));
    return joinExists(isNegated ? "anti" : "semi", joins.plan(), use.query.plan, use.node.span);
  }

  /** A subquery may be joined in more than one place, through an alias, so each place gets a copy. */
  private instantiate({ node, query, operands }: SubqueryUse, lift: Lift): SubqueryUse {
    const { budget } = this.clause.environment;
    budget.spend("joins", node.span);
    budget.spend("copies", node.span, nodesOf(query.plan).length);
    return {
      node,
      query: copyQuery(query, lift),
      operands: operands.map((operand) => ({ ...operand, expr: lift(operand.expr) })),
    };
  }
}

function joinValue(use: SubqueryUse, input: Plan): Joined {
  const { form, span } = use.node;
  if (form === "scalar") return joinScalar(input, use.query, span);
  return form === "any"
    ? joinAny(...anyJoinArguments(use, input))
    : withMark(joinExists("mark", input, use.query.plan, span), form);
}

/** A join takes for a key only what reads a column and is the same each time, so other operands are computed first. */
function anyJoinArguments({ node, query, operands }: SubqueryUse, input: Plan): Parameters<typeof joinAny> {
  const bindings: Binding[] = [];
  const compute = (operand: Expr): Expr => {
    if (!isVolatile(operand) && columnsOf(operand).size > 0) return operand;
    bindings.push({ column: newColumn("operand", operand.type), expr: operand });
    return bindings.at(-1)!.column;
  };
  const test = compareWithRows(node, operands, query, compute);
  return [bindings.length > 0 ? extended(input, bindings, node.span) : input, query.plan, test, node.span];
}

/** Not those inside another, which belong to its own SELECT. */
function subqueriesIn(syntax: unknown): SubqueryNode[] {
  if (typeof syntax !== "object" || syntax === null) return [];
  const node = syntax as SubqueryNode | { kind?: undefined };
  return node.kind === "subquery" ? [...subqueriesIn(node.operand), node] : Object.values(syntax).flatMap(subqueriesIn);
}

function checkColumns({ columns }: Query, wanted: number, { span }: SubqueryNode): void {
  if (columns.length !== wanted)
    throw invalidQuery(
      `The subquery must give ${wanted === 1 ? "one column" : `${wanted} columns`}, but gives ${columns.length}.`,
      span,
    );
  const opaque = columns.find(({ type }) => type.id === "OPAQUE");
  if (opaque) throw unsupported(`A value of the type ${typeName(opaque.type)}`, span);
}
