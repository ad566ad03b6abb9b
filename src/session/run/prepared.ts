import { argsOf, type Expr, exprKey, literal, mapArgs } from "../../expr/expr.ts";
import { foldConstants } from "../../expr/fold.ts";
import { isScalarName, resolveScalar } from "../../functions/resolve.ts";
import type { ParameterNode, QueryNode } from "../../lang/sql/ast.ts";
import { bindQuery } from "../../lang/sql/bind/binder.ts";
import { type BindContext, findParameter, type QueryParameters } from "../../lang/sql/context.ts";
import { expressionsIn } from "../../lang/sql/syntax.ts";
import type { Plan, Query } from "../../plan/plan.ts";
import { mapExprs, mapInputs } from "../../plan/rewrite.ts";
import { simplify } from "../../plan/simplify.ts";
import { RangeRelation } from "../../storage/scan/range-relation.ts";
import { QueryError } from "../../types/diagnostic.ts";
import { typeName } from "../../types/sql-type.ts";
import type { RunRecord } from "./record.ts";
import type { Run } from "./run.ts";

type Key = ParameterNode["key"];

const COMPARISONS = new Set(["=", "!=", "<", "<=", ">", ">=", "BETWEEN"]);

/** Refuses values that no parameter takes. */
export function checkSurplus({ positional, named }: QueryParameters, keys: readonly Key[]): void {
  const taken = new Set(keys.map((key) => String(key).toLowerCase()));
  const highest = keys.reduce<number>((most, key) => (typeof key === "number" ? Math.max(most, key) : most), 0);
  const surplus =
    positional.length > highest ? highest + 1 : [...named.keys()].find((name) => !taken.has(name.toLowerCase()));
  if (surplus !== undefined)
    throw new QueryError({
      code: "invalid-input",
      message: `A value was given for $${surplus}, which is not a parameter.`,
    });
}

/**
 * The plan of a prepared or recent query, kept until the catalog or a setting changes. A parameter that is only compared with columns is
 * left open in it. The value of any other may decide types or the plan's shape, so a new value has it planned again.
 */
export class PlanCache {
  private readonly node: QueryNode;
  private readonly keys: readonly Key[];
  private readonly open: ReadonlySet<Key>;
  private kept:
    | { readonly premises: readonly unknown[]; readonly query: Query; readonly steps: RunRecord["optimised"] }
    | undefined;

  constructor(node: QueryNode, hasParameters: boolean) {
    const parts = hasParameters ? [...expressionsIn(node)] : [];
    const readsColumn = (syntax: unknown): boolean => [...expressionsIn(syntax)].some(({ kind }) => kind === "name");
    const compared = new Set(
      parts.flatMap((part) =>
        part.kind === "operator" && COMPARISONS.has(part.operator) && readsColumn(part) ? part.args : [],
      ),
    );
    const uses = parts.filter((part) => part.kind === "parameter");
    const fixed = new Set(uses.filter((use) => !compared.has(use)).map(({ key }) => key));
    this.node = node;
    this.keys = [...new Set(uses.map(({ key }) => key))];
    this.open = new Set(this.keys.filter((key) => !fixed.has(key)));
  }

  async plan(run: Run): Promise<Query> {
    const { params, catalog, settings, session } = run;
    // What is sent to an attached catalog has the parameters' values in it, and depends on columns that may change.
    const hasAttached = catalog.preferences.attached.length > 0;
    const given = this.keys.map((key) => {
      const { value = null, type } = findParameter(params, key) ?? {};
      return type && (this.open.has(key) ? typeName(type) : exprKey(literal(value, type)));
    });
    const premises = [catalog.version, JSON.stringify(settings), session.functions, run.request.tables, ...given];
    let { kept } = this;
    run.record.isPlanReused = kept?.premises.every((premise, i) => premise === premises[i]) ?? false;
    if (!kept || !run.record.isPlanReused) {
      let lasts = !hasAttached;
      const context = watched(
        { ...run.bindContext, params: hasAttached ? params : { ...params, open: this.open } },
        () => (lasts = false),
      );
      const query = await run.planner.optimiseWithViews(await bindQuery(this.node, context));
      kept = { premises, query, steps: run.record.optimised };
      this.kept = lasts ? kept : undefined;
    }
    run.record.optimised = kept.steps;
    return this.open.size === 0 ? kept.query : { ...kept.query, plan: filled(kept.query.plan, params, new Map()) };
  }
}

/** Tells when a plan comes to depend on the clock, a sequence, a file, a listing or the rows of another query. */
function watched(context: BindContext, expire: () => void): BindContext {
  return {
    ...context,
    call(name, args, span) {
      if (name === "nextval" || (args.length <= 1 && isScalarName(name) && readsClock(name, args))) expire();
      return context.call(name, args, span);
    },
    openFile: (...call) => (expire(), context.openFile(...call)),
    rowsOf: (query) => (expire(), context.rowsOf!(query)),
    async tableFunction(...call) {
      const relation = await context.tableFunction(...call);
      if (!(relation instanceof RangeRelation)) expire();
      return relation;
    },
  };
}

function readsClock(...call: Parameters<typeof resolveScalar>): boolean {
  try {
    return resolveScalar(...call).readsClock === true;
  } catch {
    // The binder is about to say what is wrong, and where.
    return false;
  }
}

function filled(plan: Plan, params: QueryParameters, done: Map<Plan, Plan>): Plan {
  const fill = (expr: Expr): Expr => {
    if (expr.kind === "call" && expr.fn.parameter !== undefined)
      return { ...literal(findParameter(params, expr.fn.parameter)!.value, expr.type, expr.span), varies: true };
    const changed = mapArgs(expr, fill);
    if (changed === expr || argsOf(changed).some(({ kind }) => kind !== "literal")) return changed;
    const folded = foldConstants(changed);
    return folded.kind === "literal" ? { ...folded, varies: true } : folded;
  };
  const fillWhole = (expr: Expr): Expr => {
    const changed = fill(expr);
    return changed === expr ? expr : simplify(changed);
  };
  if (!done.has(plan))
    done.set(
      plan,
      mapExprs(
        mapInputs(plan, (input) => filled(input, params, done)),
        fillWhole,
      ),
    );
  return done.get(plan)!;
}
