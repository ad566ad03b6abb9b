import type { ColumnId, ColumnRef, Expr } from "../../expr/expr.ts";
import { mirrored } from "../../plan/join-types.ts";
import type {
  AggregatePlan,
  Binding,
  JoinPlan,
  Origin,
  Plan,
  Query,
  ScanPlan,
  SortKey,
  ValuesPlan,
  WithPlan,
} from "../../plan/plan.ts";
import { nodesOf, termsOf } from "../../plan/rewrite.ts";
import { copyFor, mapReaders, readersOf } from "../../plan/shared.ts";
import { isRepeatable } from "../../plan/subqueries/copy.ts";
import type { Report } from "../../types/api/report.ts";
import { QueryError } from "../../types/diagnostic.ts";
import { quoteText } from "../../types/names/quotes.ts";
import { uniqueNames } from "../../types/names/unique-names.ts";
import { urlsWithoutSecrets } from "../../types/secrets.ts";
import type { Settings } from "../../types/settings.ts";
import { nullsComeFirst } from "../sql/bind/order.ts";
import { isPlainName, spellName } from "./lexer.ts";
import { parseAlgebra } from "./parser.ts";
import { inexpressible, type NameOf, writeAggregate, writeExpr, writeLiteral } from "./print-expression.ts";

const LINE_WIDTH = 100;
const MAX_NODES_COPIED = 500;
const AGGREGATE_OPERATORS = { direct: "DirectAggr", hash: "HashAggr", ordered: "OrdAggr" } as const;

/** An operator's text, and the names of the columns that it gives. */
interface PrintedFlow {
  readonly lines: readonly string[];
  readonly names: readonly string[];
}

/** Text that gives the query's rows, names and types under the same settings, or why there is none. */
export function describeAsAlgebra(query: Query, settings: Settings): Pick<Report, "algebra" | "algebraUnavailable"> {
  try {
    const algebra = new FlowPrinter(query, settings).result().lines.join("\n");
    // A plan can be longer or deeper than the text that it came from, and so pass a limit.
    parseAlgebra(algebra);
    return { algebra };
  } catch (error) {
    if (!(error instanceof QueryError)) throw error;
    const prefix = error.code === "limit-exceeded" ? "As algebra it would pass a limit. " : "";
    return { algebraUnavailable: prefix + error.message };
  }
}

/** No two columns that can meet share a name, so no name needs qualifying, and a column that Project keeps does no harm. */
class FlowPrinter {
  private readonly query: Query;
  private readonly settings: Settings;
  private readonly finalNames: ReadonlyMap<ColumnId, string>;
  private readonly names = new Map<ColumnId, string>();
  /** Each name that is taken, in lower case, with the last suffix that was tried on it. */
  private readonly taken = new Map<string, number>();
  private copiedNodes = 0;
  private readonly nameOf: NameOf = ({ id }) => this.names.get(id)!;

  constructor(query: Query, settings: Settings) {
    this.query = query;
    this.settings = settings;
    this.finalNames = new Map(query.columns.map(({ id, name }) => [id, name]));
  }

  result(): PrintedFlow {
    const { plan, columns } = this.query;
    const flow = this.flow(plan);
    const names = columns.map(({ name }) => name);
    const isExact =
      flow.names.length === names.length &&
      columns.every((column, i) => column.name === flow.names[i] && this.nameOf(column) === column.name);
    if (isExact) return flow;
    const items = columns.map((column) => item(column.name, this.expr(column)));
    return operator("Project", [flow], [items, "ONLY"], names);
  }

  private flow(plan: Plan): PrintedFlow {
    switch (plan.kind) {
      case "scan":
        return this.select(this.scan(plan), plan.filter);
      case "values":
        return this.values(plan);
      case "filter":
        return this.select(this.flow(plan.input), plan.predicate);
      case "project":
        return this.project(this.flow(plan.input), plan.bindings);
      case "aggregate":
        return this.aggregate(plan);
      case "join":
        return this.join(plan.type === "right" ? mirrored(plan)! : plan);
      case "sort":
        return this.order(plan.input, plan.keys, plan.top ?? Infinity, 0);
      case "limit": {
        const { input, limit, offset } = plan;
        if (input.kind !== "sort") return this.order(input, [], limit, offset);
        return this.order(
          input.input,
          input.keys,
          Math.max(0, Math.min(limit, (input.top ?? Infinity) - offset)),
          offset,
        );
      }
      case "with":
        return this.flow(this.withCopies(plan));
      case "shared":
      case "recursive":
        throw inexpressible("The X100 algebra has no operator for recursion.");
      case "unnest":
        throw inexpressible("The X100 algebra has no operator for UNNEST.");
      case "computed-limit":
        throw inexpressible("The X100 algebra has no operator for a LIMIT that is not a constant number of rows.");
      case "window":
        throw inexpressible("The X100 algebra has no operator for window functions.");
      case "grouping-sets":
        throw inexpressible("The X100 algebra has no operator for grouping sets.");
      case "union":
        throw inexpressible("The X100 algebra has no operator for UNION.");
    }
  }

  /** The algebra keeps no rows, so each reader computes them again. */
  private withCopies({ table, definition, input }: WithPlan): Plan {
    this.copiedNodes += nodesOf(definition).length * readersOf(table, input).length;
    if (this.copiedNodes > MAX_NODES_COPIED || !isRepeatable(definition))
      throw inexpressible("The X100 algebra has no operator for rows that are computed once and read again.");
    return mapReaders(table, input, (reader) => copyFor(reader, definition));
  }

  private scan({ relation, origin, columns }: ScanPlan): PrintedFlow {
    if (origin.remote) throw inexpressible("The X100 algebra has no operator for what runs on Trino.");
    if (columns.some(({ position }) => position === origin.rowIdAt))
      throw inexpressible("The X100 algebra has no rowid.");
    if (columns.some(({ position }) => position >= relation.fields.length))
      throw inexpressible("The X100 algebra cannot scan a field of a struct by itself.");
    const fields = uniqueNames(relation.fields.map(({ name }) => name));
    const items = columns.map(({ column, position }) =>
      item(this.name(column, fields[position]!), spellName(fields[position]!)),
    );
    const names = columns.map(({ column }) => this.nameOf(column));
    return operator("Scan", [], [`Table(${writeOrigin(origin)})`, items], names);
  }

  private values({ columns, rows }: ValuesPlan): PrintedFlow {
    if (rows.length > 1) throw inexpressible("The X100 algebra has no operator for VALUES with several rows.");
    const source = operator("Scan", [], [`Table(range(${rows.length}))`, []], []);
    return this.project(
      source,
      columns.map((column, i) => ({
        column,
        expr: rows[0]?.[i] ?? { kind: "literal", value: null, type: column.type },
      })),
    );
  }

  private select(input: PrintedFlow, predicate: Expr | undefined): PrintedFlow {
    return predicate ? operator("Select", [input], [this.condition(this.terms(predicate))], input.names) : input;
  }

  private project(input: PrintedFlow, bindings: readonly Binding[]): PrintedFlow {
    const [items, names]: [string[], string[]] = [[], [...input.names]];
    for (const { column, expr } of bindings) {
      if (expr.kind === "column") this.names.set(column.id, this.nameOf(expr));
      else {
        items.push(item(this.nameComputed(column, "value"), this.expr(expr)));
        names.push(this.nameOf(column));
      }
    }
    return items.length > 0 ? operator("Project", [input], [items], names) : input;
  }

  private aggregate({ input, groups, calls, method }: AggregatePlan): PrintedFlow {
    const flow = this.flow(input);
    const passedOn = new Set<string>();
    const keys = groups.map(({ column, expr }) => {
      if (expr.kind !== "column" || passedOn.has(this.nameOf(expr)))
        return item(this.nameComputed(column, "key"), this.expr(expr));
      passedOn.add(this.nameOf(expr));
      this.names.set(column.id, this.nameOf(expr));
      return this.expr(expr);
    });
    const aggregates = calls.map((call) =>
      item(this.nameComputed(call.column, call.fn.name.replace("_star", "")), writeAggregate(call, this.nameOf)),
    );
    const names = [...groups, ...calls].map(({ column }) => this.nameOf(column));
    return operator(method ? AGGREGATE_OPERATORS[method] : "Aggr", [flow], [keys, aggregates], names);
  }

  private join({ type, left, right, keys, condition }: JoinPlan): PrintedFlow {
    if (type !== "inner" && type !== "left") throw inexpressible(`The X100 algebra has no ${type} join.`);
    if (keys.some((key) => key.nullsEqual))
      throw inexpressible("The X100 algebra has no join in which NULL matches NULL.");
    const inputs = [this.flow(left), this.flow(right)];
    const names = inputs.flatMap((input) => input.names);
    const terms = [
      ...keys.map((key) => `=(${this.expr(key.left)}, ${this.expr(key.right)})`),
      ...this.terms(condition),
    ];
    if (type === "left") return operator("Join", inputs, [this.condition(terms), "LEFT"], names);
    return terms.length > 0
      ? operator("Join", inputs, [this.condition(terms)], names)
      : operator("CartProd", inputs, [], names);
  }

  private order(input: Plan, keys: readonly SortKey[], limit: number, offset: number): PrintedFlow {
    const flow = this.flow(input);
    const items = keys.map(({ expr, descending, nullsFirst }) => {
      const nulls = nullsFirst ? " NULLS FIRST" : nullsComeFirst(this.settings, descending) ? " NULLS LAST" : "";
      return `${this.expr(expr)} ${descending ? "DESC" : "ASC"}${nulls}`;
    });
    if (limit === Infinity && offset === 0) return operator("Order", [flow], [items], flow.names);
    // No flow has more rows, and a larger number may have been rounded up past a BIGINT.
    const count = limit > Number.MAX_SAFE_INTEGER ? "ALL" : String(limit);
    const skipped = offset > 0 ? [String(Math.min(offset, Number.MAX_SAFE_INTEGER))] : [];
    return operator("TopN", [flow], [items, count, ...skipped], flow.names);
  }

  private terms(predicate: Expr | undefined): string[] {
    return termsOf(predicate).map((term) => this.expr(term));
  }

  private condition(terms: readonly string[]): Argument {
    return terms.length > 1 ? { open: "and(", items: terms, close: ")" } : (terms[0] ?? "true");
  }

  private expr(expr: Expr): string {
    return writeExpr(expr, this.nameOf);
  }

  private nameComputed(column: ColumnRef, fallback: string): string {
    return this.name(column, this.finalNames.get(column.id) ?? (isPlainName(column.name) ? column.name : fallback));
  }

  private name({ id }: ColumnRef, wanted: string): string {
    const key = wanted.toLowerCase();
    let name = wanted;
    while (this.taken.has(name.toLowerCase())) {
      this.taken.set(key, this.taken.get(key)! + 1);
      name = `${wanted}_${this.taken.get(key)}`;
    }
    this.taken.set(name.toLowerCase(), 0);
    this.names.set(id, name);
    return name;
  }
}

function writeOrigin({ kind, name, args = [], named = new Map() }: Origin): string {
  if (kind !== "function") return kind === "file" ? quoteText(urlsWithoutSecrets(name)) : spellName(name);
  const options = [...named].map(([option, value]) => item(option, writeLiteral(value)));
  return urlsWithoutSecrets(`${name}(${[...args.map(writeLiteral), ...options].join(", ")})`);
}

function item(name: string, value: string): string {
  return spellName(name) === value ? value : `${spellName(name)} = ${value}`;
}

/** An array is a list in square brackets. */
type Argument = string | readonly string[] | { open: string; items: readonly string[]; close: string };

/** A list that is too long for a line gets a line for each item. */
function linesOf(argument: Argument): string[] {
  if (typeof argument === "string") return [argument];
  const { open, items, close } = "open" in argument ? argument : { open: "[", items: argument, close: "]" };
  const line = open + items.join(", ") + close;
  if (line.length <= LINE_WIDTH) return [line];
  return items.map((text, i) => (i > 0 ? " ".repeat(open.length) : open) + text + (i < items.length - 1 ? "," : close));
}

/** Lines are indented one by one, which leaves alone a line break inside a string. */
function operator(
  name: string,
  inputs: readonly PrintedFlow[],
  rest: readonly Argument[],
  names: readonly string[],
): PrintedFlow {
  const parts = [...inputs.map(({ lines }) => lines), ...rest.map(linesOf)];
  const oneLine = inputs.length === 0 && `${name}(${parts.join(", ")})`;
  if (oneLine && oneLine.length <= LINE_WIDTH) return { lines: [oneLine], names };
  const lines = parts.flatMap((part, i) =>
    part.map((line, j) => `  ${line}${j < part.length - 1 ? "" : i < parts.length - 1 ? "," : ")"}`),
  );
  return { lines: [`${name}(`, ...lines], names };
}
