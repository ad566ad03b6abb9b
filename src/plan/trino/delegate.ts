import { canFail } from "../../expr/can-fail.ts";
import { columnsOf, type Expr, isVolatile, substitute } from "../../expr/expr.ts";
import type { Relation } from "../../storage/scan/relation.ts";
import type { Cluster } from "../cluster.ts";
import { estimateRows } from "../estimate.ts";
import { outputOf, type Plan, type ProjectPlan, type ScanPlan, type WithPlan } from "../plan.ts";
import { isCallOf, isHarmless } from "../predicates.ts";
import { conditionOf, definitionsOf, exprsOf, filtered, mapExprs, mapInputs, outputIds, termsOf } from "../rewrite.ts";
import { orderJoins } from "../rules/join-order.ts";
import { inlineOnlyRead, readersOf } from "../shared.ts";
import { distinctOf, statisticsIn } from "../statistics.ts";
import { printExpr } from "./expressions.ts";
import { Printer } from "./printer.ts";
import { product, withTotalsAsWindow } from "./read-once.ts";
import { TrinoRows } from "./rows.ts";
import type { Select } from "./select.ts";
import { ifPortable } from "./text.ts";

/** Decides what runs on one attached catalog, for one statement. */
export class TrinoCluster implements Cluster {
  readonly name: string;
  private readonly scanner: (rows: TrinoRows) => Relation["scan"];
  private readonly printer = new Printer(this);

  constructor(name: string, scanner: (rows: TrinoRows) => Relation["scan"]) {
    this.name = name;
    this.scanner = scanner;
  }

  delegate(plan: Plan): Plan {
    const select = this.printer.selectOf(plan);
    if (select) return select.isRemote ? this.scanOf(plan, select) : plan;
    const { remote, local } = this.split(plan) ?? {};
    const part = remote && this.printer.selectOf(remote);
    if (part?.isRemote) return filtered(this.scanOf(remote!, part), local!);

    const narrowed = projectedLast(plan);
    if (narrowed && this.printer.selectOf(narrowed.input)?.isRemote)
      return { ...narrowed, input: this.delegate(narrowed.input) };
    const rest = mapInputs(plan, (input) => this.delegate(input));
    return rest.kind === "with" && readersOf(rest.table, rest.input).length === 0 ? rest.input : rest;
  }

  gatherJoins(plan: Plan): Plan {
    if (this.printer.selectOf(plan)) return plan;
    const once = plan.kind === "with" && this.readOnce(plan);
    if (once) return this.gatherJoins(once);
    if (!isInnerJoin(plan)) return mapInputs(plan, (input) => this.gatherJoins(input));
    const { inputs, terms } = flattened(plan);
    const selects = new Map(inputs.map((input) => [input, this.printer.selectOf(input)]));
    const sqlColumns = new Map(
      [...selects.values()].flatMap((select) => (select?.isRemote ? [...select.sqlColumns] : [])),
    );
    const portable = terms.filter((term) => isHarmless(term) && ifPortable(() => printExpr(term, sqlColumns)));
    let groups = inputs.map((input) => [input]);
    const groupsOf = (term: Expr): Plan[][] =>
      groups.filter((group) => group.some((input) => [...columnsOf(term)].some((id) => outputIds(input).has(id))));
    for (const term of portable.filter((each) => isCallOf(each, "="))) {
      const linked = groupsOf(term);
      if (linked.length === 2) groups = [...groups.filter((group) => !linked.includes(group)), linked.flat()];
    }
    if (groups.length === inputs.length) return mapInputs(plan, (input) => this.gatherJoins(input));
    const inner = portable.filter((term) => groupsOf(term).length === 1 && groupsOf(term)[0]!.length > 1);
    const gathered = groups.map((group) => {
      if (group.length === 1) return this.gatherJoins(group[0]!);
      const joined = filtered(
        product(group),
        inner.filter((term) => groupsOf(term)[0] === group),
      );
      return this.delegate(orderJoins({ plan: joined, columns: outputOf(joined) }));
    });
    return filtered(
      product(gathered),
      terms.filter((term) => !inner.includes(term)),
    );
  }

  /** Without a shared table that would have to be fetched, if a window on Trino can spare its second reader. */
  private readOnce(plan: WithPlan): Plan | undefined {
    const visit = (node: Plan): Plan => {
      const joined = isInnerJoin(node) ? withTotalsAsWindow(node, plan.table) : undefined;
      const whole = joined && inlineOnlyRead({ ...plan, input: joined });
      return whole && this.printer.selectOf(whole)?.isRemote ? joined : mapInputs(node, visit);
    };
    return this.printer.selectOf(plan.definition)?.mayVary
      ? inlineOnlyRead({ ...plan, input: visit(plan.input) })
      : undefined;
  }

  /** A node with only those of its terms that Trino can test, and the others. */
  private split(plan: Plan): { remote: Plan; local: Expr[] } | undefined {
    const [terms, withTerms] = termsIn(plan) ?? [];
    const sqlColumns = withTerms && this.printer.selectOf(withTerms([]))?.sqlColumns;
    if (!sqlColumns) return undefined;
    const [remote, local]: [Expr[], Expr[]] = [[], []];
    for (const term of terms!) {
      const isPortable = (local.length === 0 || !canFail(term)) && ifPortable(() => printExpr(term, sqlColumns));
      (isPortable ? remote : local).push(term);
    }
    // Every pair of rows would be sent, where each side's rows are enough.
    if (plan.kind === "join" && plan.keys.length === 0) return undefined;
    const part = withTerms(remote);
    return this.printer.selectOf(part) ? { remote: part, local } : { remote: withTerms([]), local: terms! };
  }

  private scanOf(plan: Plan, select: Select): ScanPlan {
    if (plan.kind === "scan" && !plan.filter) return plan;
    const output = outputOf(plan);
    const sqlColumns = new Map(output.map(({ id }, position) => [position, select.sqlColumns.get(id)!]));
    const remote = new TrinoRows(this, output, { ...select, sqlColumns });
    const relation: Relation = {
      name: this.name,
      fields: output,
      rowCount: Math.ceil(estimateRows(plan)),
      summary(position) {
        const known = statisticsIn(plan)(output[position]!);
        return { distinct: known?.isCounted ? distinctOf(known) : undefined };
      },
      scan: this.scanner(remote),
    };
    const columns = output.map((column, position) => ({ column, position }));
    return { kind: "scan", relation, origin: { kind: "table", name: this.name, remote }, columns, span: plan.span };
  }
}

/** Takes a limit or a top-N beneath a projection, so that only the rows that it keeps are sent. */
function projectedLast(plan: Plan): ProjectPlan | undefined {
  if (plan.kind !== "limit" && (plan.kind !== "sort" || plan.top === undefined)) return undefined;
  const project = plan.input.kind === "project" ? plan.input : projectedLast(plan.input);
  if (!project || exprsOf(project).some(isVolatile)) return undefined;
  const definitions = definitionsOf(project.bindings);
  return { ...project, input: mapExprs({ ...plan, input: project.input }, (expr) => substitute(expr, definitions)) };
}

function termsIn(plan: Plan): [Expr[], (terms: readonly Expr[]) => Plan] | undefined {
  if (plan.kind === "scan") return [termsOf(plan.filter), (terms) => ({ ...plan, filter: conditionOf(terms) })];
  if (plan.kind === "filter") return [termsOf(plan.predicate), (terms) => filtered(plan.input, terms)];
  if (plan.kind !== "join" || plan.type !== "inner") return undefined;
  return [termsOf(plan.condition), (terms) => ({ ...plan, condition: conditionOf(terms) })];
}

function isInnerJoin(plan: Plan): plan is Plan & { kind: "join" } {
  return plan.kind === "join" && plan.type === "inner" && plan.keys.length === 0;
}

/** The terms are in the order in which they are tested. */
function flattened(plan: Plan): { inputs: Plan[]; terms: Expr[] } {
  if (!isInnerJoin(plan)) return { inputs: [plan], terms: [] };
  const [left, right] = [flattened(plan.left), flattened(plan.right)];
  return {
    inputs: [...left.inputs, ...right.inputs],
    terms: [...left.terms, ...right.terms, ...termsOf(plan.condition)],
  };
}
