import { quoteName } from "../../../types/names/keywords.ts";
import { quoteText } from "../../../types/names/quotes.ts";
import type { CallNode, CaseNode, Expression, OperatorNode, StarItem, SubqueryNode } from "../ast.ts";
import { argumentNames, lambdaName, nestedOperatorName } from "./nested.ts";
import { queryName } from "./query.ts";
import { nameOfOrder, nameOfWindow } from "./window.ts";

const KEYWORD_CALLS = new Map([
  ["coalesce", "COALESCE"],
  ["ifnull", "COALESCE"],
  ["grouping", "GROUPING"],
  ["columns", "COLUMNS"],
  ["try", "TRY"],
]);

/** The name that DuckDB gives the column of an unaliased expression. */
export function expressionName(node: Expression): string {
  switch (node.kind) {
    case "name":
      return node.parts.map(quoteName).join(".");
    case "number":
      return node.text;
    case "string":
      return quoteText(node.text);
    case "keyword":
      return node.value === null ? "NULL" : String(node.value);
    case "star":
      return starName(node);
    case "position":
      return `#${node.position}`;
    case "parameter":
      return `$${node.key}`;
    case "cast":
      return (
        node.spelling ??
        `${node.tolerant ? "TRY_CAST" : "CAST"}(${expressionName(node.operand)} AS ${node.to.spelling})`
      );
    case "operator":
      if (node.operator === "COLLATE")
        return `${expressionName(node.args[0]!)} COLLATE ${quoteName((node.args[1] as { text: string }).text)}`;
      return nestedOperatorName(node, expressionName) ?? `(${operatorName(node)})`;
    case "lambda":
      return lambdaName(node, expressionName);
    case "call":
      return callName(node);
    case "case":
      return caseName(node);
    case "subquery":
      return subqueryName(node);
  }
}

function subqueryName({ form, query, operand, comparator }: SubqueryNode): string {
  const text = `(${queryName(query)})`;
  return operand ? `(${expressionName(operand)} ${comparator} ANY${text})` : form === "exists" ? `EXISTS${text}` : text;
}

function operatorName({ operator, args }: OperatorNode): string {
  const names = args.map(expressionName);
  const [first, ...rest] = names;
  if (operator === "IN") return `${first} IN (${rest.join(", ")})`;
  if (operator === "BETWEEN") return `${first} BETWEEN ${rest.join(" AND ")}`;
  if (rest.length > 0) return names.join(` ${operator} `);
  if (operator === "NOT") return `NOT ${first}`;
  return operator.startsWith("IS") ? `${first} ${operator}` : `${operator}(${first})`;
}

function callName(node: CallNode): string {
  const { name, distinct, filter, orderBy, nulls, over } = node;
  const args = argumentNames(node, expressionName);
  const receiver = node.isDotted ? `${args.shift()!}.` : "";
  const head = over ? name.replace("count_star", "count") : (KEYWORD_CALLS.get(name) ?? quoteName(name));
  const modifiers = (orderBy?.length ? ` ${nameOfOrder(orderBy)}` : "") + (nulls === "ignore" ? " IGNORE NULLS" : "");
  const tail = filter ? ` FILTER (WHERE ${expressionName(filter)})` : "";
  if (args.length === 0 && modifiers && !over) return `${head}() WITHIN GROUP (${modifiers})${tail}`;
  return `${receiver}${head}(${distinct ? "DISTINCT " : ""}${args.join(", ")}${modifiers})${tail}${over ? ` OVER (${nameOfWindow(over)})` : ""}`;
}

function caseName({ operand, branches, otherwise }: CaseNode): string {
  const subject = operand && expressionName(operand);
  const arms = branches.map(({ when, result }) => {
    const test = subject === undefined ? expressionName(when) : `(${subject} = ${expressionName(when)})`;
    return ` WHEN (${test}) THEN (${expressionName(result)})`;
  });
  return `CASE ${arms.join("")} ELSE ${expressionName(otherwise)} END`;
}

function starName({ table, exclude, replace, rename }: StarItem): string {
  const listed = (keyword: string, items: readonly string[]): string =>
    items.length > 0 ? ` ${keyword} (${items.join(", ")})` : "";
  return [
    table === undefined ? "*" : `${quoteName(table)}.*`,
    listed("EXCLUDE", exclude.map(expressionName)),
    listed(
      "REPLACE",
      replace.map(({ name, expression }) => `${expressionName(expression)} AS ${quoteName(name.text)}`),
    ),
    listed(
      "RENAME",
      rename.map(({ column, name }) => `${expressionName(column)} AS ${quoteName(name)}`),
    ),
  ].join("");
}
