import type { ProgramQuery } from "../../lang/dsl/tables/alone.ts";
import type { QueryNode } from "../../lang/sql/ast.ts";
import { bindQuery } from "../../lang/sql/bind/binder.ts";
import { optimise } from "../../plan/optimise.ts";
import type { Step } from "../../plan/passes.ts";
import type { Plan, Query } from "../../plan/plan.ts";
import type { ParsedQuery } from "../languages.ts";
import type { Run } from "./run.ts";

/** Binds and optimises a statement's queries. */
export class Planner {
  protected readonly run: Run;

  constructor(run: Run) {
    this.run = run;
  }

  async plan(node: QueryNode | ParsedQuery): Promise<Query> {
    if (node.kind !== "query" && node.plans) return node.plans.plan(this.run);
    const bound: ProgramQuery = await (node.kind === "query"
      ? bindQuery(node, this.run.bindContext)
      : node.bind(this.run.bindContext));
    this.run.record.prelude = bound.prelude;
    return this.optimiseWithViews(bound);
  }

  /** As `optimise`, where materialised views may stand in for parts of the query. */
  async optimiseWithViews(bound: Query): Promise<Query> {
    const views = this.run.catalog.all("table").filter(({ materialised }) => materialised);
    if (views.length === 0 || !this.run.settings.optimizer || !this.run.visits) return this.optimise(bound);
    const { substitutionFor } = await import("../materialised/views.ts");
    return this.optimise(bound, await substitutionFor(this.run, views, bound));
  }

  /** For the query that the report is to describe. */
  optimise(bound: Query, substitute?: (plan: Plan) => Plan): Query {
    const fired: Step[] = [];
    const query = optimise(bound, (step) => fired.push(step), this.run.settings.optimizer, substitute);
    this.run.record.optimised = [bound.plan, fired, query.plan];
    return query;
  }

  optimiseInner(bound: Query): Query {
    return optimise(bound, undefined, this.run.settings.optimizer);
  }
}
