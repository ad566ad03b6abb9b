import type { Expr } from "../../../expr/expr.ts";
import { invalidQuery, type Span } from "../../../types/diagnostic.ts";
import type { Expression, ExpressionItem, SelectItem, StarItem } from "../ast.ts";
import { expressionName } from "../names/expression.ts";
import { type Aliases, bindExpression, type Clause } from "./expressions/expression.ts";
import { overStructFields } from "./expressions/nested.ts";
import { indexByName } from "./scope.ts";
import { starColumns } from "./star.ts";
import { unnestedFields } from "./unnest.ts";

/** One column of a SELECT's result. */
export interface Output {
  readonly name: string;
  readonly expr: Expr;
  /** Whether the name is an alias. */
  readonly aliased: boolean;
}

export function aliasesOf(items: readonly SelectItem[]): Aliases {
  const definitions = items.flatMap((item, position) =>
    item.kind === "star" || item.alias === undefined
      ? []
      : { alias: item.alias, position, expression: item.expression },
  );
  return indexByName(definitions, ({ alias }) => alias);
}

export function bindSelectList(items: readonly SelectItem[], clause: Clause, span: Span): Output[] {
  const outputs = items.flatMap((item, position) =>
    item.kind === "star"
      ? overStructFields(item, { ...clause, position }, expandStar)
      : (unnestedFields(item.expression, { ...clause, position }) ?? bindItem(item, { ...clause, position })),
  );
  if (outputs.length === 0) throw invalidQuery("The SELECT list has no column left.", span);
  return outputs;
}

export function bindItem({ expression, alias }: Omit<ExpressionItem, "kind">, clause: Clause): Output {
  const { expr } = bindExpression(expression, clause);
  if (alias !== undefined) return { name: alias, expr, aliased: true };
  if (expression.kind === "position" && expr.kind === "column") return { name: expr.name, expr, aliased: false };
  if (expression.kind !== "name") return { name: expressionName(expression), expr, aliased: false };
  return { name: clause.scope.find(expression)?.column.name ?? expression.parts.at(-1)!, expr, aliased: false };
}

function expandStar(star: StarItem, clause: Clause): Output[] {
  return starColumns(star, clause).map(({ name, renamed, expression, entry }) =>
    entry
      ? { name: renamed ?? name, expr: { ...entry.column, span: star.span }, aliased: renamed !== undefined }
      : bindItem({ expression, alias: renamed ?? name }, clause),
  );
}

/** Finds the output that a term of GROUP BY or ORDER BY picks, by its position or by its bare name. */
export function outputFinder(outputs: readonly Output[], clause: string): (term: Expression) => Output | undefined {
  const byName = indexByName(outputs, ({ name }) => name);
  return (term) => {
    if (term.kind === "name") {
      const named = (term.parts.length === 1 && byName.get(term.parts[0]!.toLowerCase())) || [];
      return named.findLast(({ aliased }) => aliased) ?? (named.length === 1 ? named[0] : undefined);
    }
    const isPosition =
      term.kind === "number" ? /^-?[\d_]+$/.test(term.text) : term.kind === "position" && clause === "ORDER BY";
    if (!isPosition) return undefined;
    const output = outputs[Number(expressionName(term).replaceAll(/[_#]/g, "")) - 1];
    if (output) return output;
    throw invalidQuery(`A position in ${clause} must be from 1 to ${outputs.length}.`, term.span);
  };
}
