import { quoteName } from "../../../types/names/keywords.ts";
import type {
  Alias,
  CommonTable,
  Expression,
  GroupingNode,
  JoinConstraint,
  JoinedTable,
  PivotAxis,
  QueryBody,
  QueryNode,
  SelectItem,
  SelectNode,
  TableNode,
} from "../ast.ts";
import { setsOf } from "../bind/group-by.ts";
import type { SampleNode } from "../parse/sample.ts";
import { expressionName } from "./expression.ts";
import { nameOfOrder } from "./window.ts";

/** A query as DuckDB prints it in the name of an unaliased subquery. */
export function queryName(node: QueryBody): string {
  switch (node.kind) {
    case "query":
      return wholeQueryName(node);
    case "select":
      return selectName(node);
    case "values":
      return `SELECT * FROM (VALUES ${node.rows.map((row) => `(${namesOf(row)})`).join(", ")}) AS valueslist`;
    case "describe":
    case "summarize":
      return `${node.kind.toUpperCase()} (${queryName(node.query)})`;
    default: {
      const operator = words(node.kind.toUpperCase(), node.all && "ALL", node.byName && "BY NAME");
      const [first, ...rest] = node.inputs.map((input) => `(${queryName(input)})`);
      return `${first} ${rest.map((input) => `${operator} ${input}`).join("")}`;
    }
  }
}

function words(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(" ");
}

function namesOf(nodes: readonly Expression[]): string {
  return nodes.map(expressionName).join(", ");
}

function quoted(names: readonly string[]): string {
  return names.map(quoteName).join(", ");
}

function wholeQueryName({ commonTables = [], body, orderBy, limit, isPercentage, offset }: QueryNode): string {
  const recurses = commonTables.some(({ recursive, query }) => recursive && query.body.kind === "union");
  return words(
    commonTables.length > 0 && words("WITH", recurses && "RECURSIVE", commonTables.map(definitionName).join(", ")),
    queryName(body),
    orderBy && nameOfOrder(orderBy),
    limit && `LIMIT ${isPercentage ? `(${expressionName(limit)}) %` : expressionName(limit)}`,
    offset && `OFFSET ${expressionName(offset)}`,
  );
}

function definitionName({ name, materialized, query }: CommonTable): string {
  return words(
    quoteName(name.text),
    name.columns.length > 0 && `(${quoted(name.columns)})`,
    "AS",
    materialized === false && "NOT",
    materialized !== undefined && "MATERIALIZED",
    `(${queryName(query)})`,
  );
}

function selectName({
  distinct,
  distinctOn,
  items,
  from,
  where,
  groupBy,
  having,
  qualify,
  sample,
}: SelectNode): string {
  return words(
    "SELECT",
    distinctOn ? `DISTINCT ON (${namesOf(distinctOn)})` : distinct && "DISTINCT",
    itemNames(items),
    from && `FROM ${tableName(from)}`,
    where && `WHERE ${expressionName(where)}`,
    groupBy && `GROUP BY ${groupBy === "all" ? "ALL" : groupingName(groupBy)}`,
    having && `HAVING ${expressionName(having)}`,
    qualify && `QUALIFY ${expressionName(qualify)}`,
    sample &&
      `USING SAMPLE ${sizeName(sample, "%", "")} (${methodName(sample)}${sample.seed === undefined ? "" : `, ${sample.seed}`})`,
  );
}

function itemNames(items: readonly SelectItem[]): string {
  const itemName = (item: SelectItem): string =>
    item.kind === "star"
      ? expressionName(item)
      : words(expressionName(item.expression), item.alias !== undefined && `AS ${quoteName(item.alias)}`);
  return items.map(itemName).join(", ");
}

function groupingName(node: GroupingNode): string {
  const keys: string[] = [];
  const positionOf = (name: string): number => (keys.includes(name) ? keys.indexOf(name) : keys.push(name) - 1);
  const sets = setsOf(node, (term) => positionOf(expressionName(term))).map((set) =>
    keys.filter((_, i) => set.includes(i)).join(", "),
  );
  return sets.length > 1 ? `GROUPING SETS (${sets.map((set) => `(${set})`).join(",")})` : sets[0] || "()";
}

function methodName({ method }: SampleNode): string {
  return method[0]!.toUpperCase() + method.slice(1);
}

function sizeName({ amount, isPercentage }: SampleNode, percent: string, rows: string): string {
  return isPercentage ? `${Number.isInteger(amount) ? amount.toFixed(1) : amount}${percent}` : `${amount}${rows}`;
}

function tableName(node: TableNode): string {
  const { alias, sample } = node;
  return words(
    sourceName(node),
    alias && aliasName(alias),
    sample && `TABLESAMPLE ${methodName(sample)}(${sizeName(sample, " PERCENT", " ROWS")})`,
  );
}

function aliasName({ text, columns }: Alias): string {
  return `AS ${quoteName(text)}${columns.length > 0 ? `(${quoted(columns)})` : ""}`;
}

function sourceName(node: TableNode): string {
  switch (node.kind) {
    case "named":
      return [...(node.path ?? []), node.name].map(quoteName).join(".");
    case "function": {
      const named = node.named.map(({ name, value }) => `${name} := ${expressionName(value)}`);
      const args = [...node.args.map(expressionName), ...named].join(", ");
      return words(
        `${[...(node.path ?? []), node.name].map(quoteName).join(".")}(${args})`,
        node.hasOrdinality && "WITH ORDINALITY",
      );
    }
    case "derived":
      return `(${queryName(node.query)})`;
    case "join":
      return node.alias ? `(SELECT * FROM ${joinName(node)})` : joinName(node);
    case "pivot": {
      const groups = node.groups && `GROUP BY ${quoted(node.groups.map(({ text }) => text))}`;
      return `${tableName(node.source)} PIVOT (${words(itemNames(node.aggregates), "FOR", ...node.axes.map(axisName), groups)})`;
    }
    case "unpivot": {
      const values = node.values.length > 1 ? `(${quoted(node.values)})` : quoted(node.values);
      const entries = `(${values} FOR ${quoteName(node.name)} IN (${itemNames(node.entries)}))`;
      return words(tableName(node.source), "UNPIVOT", node.keepsNulls && "INCLUDE NULLS", entries);
    }
  }
}

function axisName({ keys, values, query, enumName }: PivotAxis): string {
  const among = values ? `(${itemNames(values)})` : query ? `(${queryName(query)})` : enumName;
  return words(`(${namesOf(keys)})`, among && `IN ${among}`);
}

function joinName({ type, left, right, constraint, isAsof }: JoinedTable): string {
  const { kind } = constraint;
  if (kind === "cross" && constraint.isComma) return `${tableName(left)} , ${tableName(right)}`;
  const form =
    kind === "cross" || kind === "positional" ? kind : words(kind === "natural" && kind, isAsof && "asof", type);
  return `(${words(tableName(left), form.toUpperCase(), "JOIN", tableName(right), constraintName(constraint))})`;
}

function constraintName(constraint: JoinConstraint): string | undefined {
  if (constraint.kind === "on") return `ON (${expressionName(constraint.condition)})`;
  if (constraint.kind === "using") return `USING (${quoted(constraint.columns.map(({ text }) => text))})`;
  if (constraint.kind !== "nearest") return undefined;
  const { isApproximate, count, by, score } = constraint;
  return `${isApproximate ? "APPROX" : "EXACT"} NEAREST ${count} BY ${by.toUpperCase()} ${expressionName(score)}`;
}
