import { type ColumnId, type ColumnRef, type Expr, exprKey, mapArgs, newColumn, someExpr } from "../../../expr/expr.ts";
import { printExpr, printExprs } from "../../../expr/print.ts";
import { callKey } from "../../../plan/fingerprint.ts";
import type {
  AggregateCall,
  AggregatePlan,
  Binding,
  GroupingCall,
  GroupingSet,
  Plan,
  SortKey,
} from "../../../plan/plan.ts";
import { printAggregateCall } from "../../../plan/print.ts";
import { invalidQuery, type Span } from "../../../types/diagnostic.ts";
import { BIGINT } from "../../../types/sql-type.ts";
import { aggregateCall, type CallHead } from "./expressions/aggregate-call.ts";
import type { Operand } from "./expressions/operand.ts";

const MAX_GROUPING_ARGUMENTS = 63;

/** Gathers the groups and calls of one aggregate node, keeping one of each that is written twice. */
export class Aggregation {
  /** Of a GROUP BY that names its keys. */
  sets: readonly GroupingSet[] = [];
  private readonly groups = new Map<string, Binding>();
  private readonly calls = new Map<string, AggregateCall>();
  private readonly groupings = new Map<string, { column: ColumnRef; args: readonly Expr[] }>();
  private readonly results = new Set<ColumnId>();

  get isEmpty(): boolean {
    return this.groups.size + this.results.size === 0;
  }

  /** Returns the column that holds the group's value. */
  addGroup(expr: Expr): ColumnRef {
    if (!this.isGroup(expr)) this.groups.set(exprKey(expr), { column: newColumn(printExpr(expr), expr.type), expr });
    return this.groups.get(exprKey(expr))!.column;
  }

  /** Adds the group if it is new. */
  positionOfGroup(expr: Expr): number {
    this.addGroup(expr);
    return [...this.groups.keys()].indexOf(exprKey(expr));
  }

  isGroup(expr: Expr): boolean {
    return this.groups.has(exprKey(expr));
  }

  hasAggregate(expr: Expr): boolean {
    return someExpr(expr, (part) => part.kind === "column" && this.results.has(part.id));
  }

  /** Returns the column that holds the call's result. */
  call(node: CallHead, operands: readonly Operand[], filter?: Expr, order: readonly SortKey[] = []): ColumnRef {
    const unnamed = aggregateCall(node, operands, filter, order);
    const { fn, span } = unnamed;
    const key = callKey(unnamed);
    let call = this.calls.get(key);
    if (!call) {
      call = { ...unnamed, column: newColumn(printAggregateCall(unnamed), fn.returns) };
      this.calls.set(key, call);
      this.results.add(call.column.id);
    }
    return { ...call.column, span };
  }

  /** Returns the column that holds GROUPING(args). They are matched with the groups once those are all known. */
  grouping(args: readonly Expr[], span: Span): ColumnRef {
    const key = args.map(exprKey).join();
    if (!this.groupings.has(key)) {
      const column = { ...newColumn(`GROUPING(${printExprs(args)})`, BIGINT), span };
      this.groupings.set(key, { column, args });
      this.results.add(column.id);
    }
    return { ...this.groupings.get(key)!.column, span };
  }

  /** Rewrites an expression over the input as one over the output. `ungrouped` deals with any column left over. */
  lift(expr: Expr, ungrouped: (column: ColumnRef) => Expr): Expr {
    // A constant key is NULL in the sets that leave it out.
    if (expr.kind === "literal" && this.sets.length <= 1) return expr;
    const group = this.groups.get(exprKey(expr));
    if (group) return { ...group.column, span: expr.span };
    if (expr.kind === "column") return this.results.has(expr.id) ? expr : ungrouped(expr);
    return mapArgs(expr, (arg) => this.lift(arg, ungrouped));
  }

  plan(input: Plan, span: Span): AggregatePlan {
    return { kind: "aggregate", input, groups: [...this.groups.values()], calls: [...this.calls.values()], span };
  }

  /** A plain aggregate, unless there are several sets or GROUPING asks about them. */
  planOfSets(input: Plan, span: Span): Plan {
    const groupings = [...this.groupings.values()].map(({ column, args }) => this.groupingCall(column, args));
    const plain = this.plan(input, span);
    if (this.sets.length <= 1 && groupings.length === 0) return plain;
    return { ...plain, kind: "grouping-sets", sets: this.sets, groupings };
  }

  private groupingCall(column: ColumnRef, args: readonly Expr[]): GroupingCall {
    if (this.sets.every((set) => set.length === 0))
      throw invalidQuery("GROUPING needs a GROUP BY that names its keys.", column.span);
    const stray = args.find((arg) => !this.isGroup(arg));
    if (stray) throw invalidQuery("An argument of GROUPING must be a key of GROUP BY.", stray.span);
    const of = args.length > 0 ? args.map((arg) => this.positionOfGroup(arg)) : [...Array(this.groups.size).keys()];
    if (of.length > MAX_GROUPING_ARGUMENTS)
      throw invalidQuery(`GROUPING takes at most ${MAX_GROUPING_ARGUMENTS} keys.`, column.span);
    return { column, of };
  }
}
