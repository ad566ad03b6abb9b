import type { Query } from "../../../plan/plan.ts";
import type { Span } from "../../../types/diagnostic.ts";
import type { Expression, ExpressionItem, QueryNode, SelectNode, TableNode } from "../ast.ts";
import { bindQueryIn } from "../bind/binder.ts";
import type { Environment } from "../bind/environment.ts";
import { bareName } from "../nodes.ts";

const SOURCE = "source rows";

/** Builds the plain SELECTs that PIVOT, UNPIVOT and SUMMARIZE stand for, over rows that are already bound. */
export class Rewriter {
  readonly span: Span;
  readonly source: Query;
  private readonly environment: Environment;

  constructor(source: Query, span: Span, environment: Environment) {
    const commonTables = { name: SOURCE, earlier: environment.commonTables, read: () => Promise.resolve(source) };
    this.source = source;
    this.span = span;
    this.environment = { ...environment, commonTables };
  }

  name(name: string): Expression {
    return bareName(name, this.span);
  }

  groupedBy(items: readonly Expression[]): Partial<SelectNode> {
    return { groupBy: { kind: "grouping", form: "list", items, span: this.span } };
  }

  /** Reads `inner`, or else the source. */
  select(items: readonly ExpressionItem[], clauses: Partial<SelectNode> = {}, inner?: QueryNode): QueryNode {
    const { span } = this;
    const from: TableNode = inner
      ? { kind: "derived", query: inner, span }
      : { kind: "named", name: SOURCE, form: "bare", span };
    return { kind: "query", body: { ...clauses, kind: "select", items, from, span }, span };
  }

  bind(query: QueryNode): Promise<Query> {
    return bindQueryIn(query, this.environment);
  }
}
