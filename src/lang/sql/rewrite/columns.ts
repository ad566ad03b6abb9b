// COLUMNS(…) repeats the expression that holds it for each column that it picks. That is done to the syntax, before binding.
import { compile, parseOptions } from "../../../functions/regexp/host.ts";
import { invalidQuery, QueryError, type Span } from "../../../types/diagnostic.ts";
import type { CallNode, Expression, OrderItem, SelectItem, SelectNode, StarItem } from "../ast.ts";
import { bindConstantIn } from "../bind/binder.ts";
import type { Clause } from "../bind/expressions/expression.ts";
import { located } from "../bind/expressions/operand.ts";
import { sameName } from "../bind/scope.ts";
import { type StarColumn, starColumns } from "../bind/star.ts";
import { call, operator, star, text } from "../nodes.ts";
import { findExpressions, mapExpressions, syntaxKey } from "../syntax.ts";

interface Picked extends StarColumn {
  /** What each group of the pattern matched in the name. */
  readonly groups?: readonly (string | null)[];
}

/** One copy of an expression, and the column that it was made for. */
export interface Expansion {
  readonly expression: Expression;
  readonly column?: Picked;
}

const PATTERN_TESTS = /^(!?~~[~*]?|(not_)?i?like_escape|regexp_(full_match|matches)|glob)$/;

const isCall = <Name extends string>(node: Expression, name: Name): node is CallNode & { name: Name } =>
  node.kind === "call" && node.name === name;

export function expandSelect(node: SelectNode, clause: Clause): SelectNode {
  const conjunction = (condition: Expression | undefined): Expression | undefined => {
    const terms = condition && expandColumns(condition, clause).map(({ expression }) => expression);
    return terms && (terms.length > 1 ? operator("AND", terms, condition.span) : terms[0]);
  };
  const items = node.items.flatMap((item): SelectItem[] =>
    item.kind === "star"
      ? [item]
      : expandColumns(item.expression, clause).map(({ expression, column }) => ({
          kind: "expression",
          expression,
          alias: column ? aliasFor(column, item.alias, expression) : item.alias,
        })),
  );
  return { ...node, items, where: conjunction(node.where) };
}

export function expandOrderBy(items: readonly OrderItem[], clause: Clause): OrderItem[] {
  return items.flatMap((item) =>
    item.expression === "all"
      ? item
      : expandColumns(item.expression, clause).map(({ expression }) => ({ ...item, expression })),
  );
}

/** An expression without COLUMNS is its own one expansion. A bare `*` is taken for `COLUMNS(*)`. */
export function expandColumns(written: Expression, clause: Clause): Expansion[] {
  const marks = findExpressions(written, (node) => node.kind === "star" || isCall(node, "columns"));
  if (marks.length === 0) return [{ expression: written }];
  const filtered = filteredStar(written, clause);
  if (filtered) return filtered.map((column) => ({ expression: column.expression, column }));

  const root = unpacked(written, clause);
  const [first, ...others] = findExpressions(root, (node) => isCall(node, "columns")) as CallNode[];
  if (!first) return [{ expression: root }];
  const odd = others.find((other) => syntaxKey(other) !== syntaxKey(first));
  if (odd) throw invalidQuery("Every COLUMNS in one expression must be the same.", odd.span);
  const columns = pick(first, clause);
  clause.environment.budget.spend("terms", first.span, columns.length);
  return columns.map((column) => ({
    column,
    expression: mapExpressions(root, (node) => (isCall(node, "columns") ? column.expression : undefined)),
  }));
}

/** The columns of `*` itself, of `* LIKE 'a%'` and of its kin. */
function filteredStar(node: Expression, clause: Clause): Picked[] | undefined {
  if (node.kind === "star") return starColumns(node, clause);
  const test = node.kind === "operator" && node.operator === "NOT" ? node.args[0]! : node;
  if (test.kind !== "operator" && test.kind !== "call") return undefined;
  const subject = test.args[0];
  if (subject?.kind !== "star" || !PATTERN_TESTS.test(test.kind === "call" ? test.name : test.operator))
    return undefined;
  if (subject.replace.length + subject.rename.length > 0)
    throw invalidQuery("A * with a pattern cannot have REPLACE or RENAME.", subject.span);
  const passes = ({ name }: StarColumn): boolean => {
    const asked = mapExpressions(node, (part) => (part === subject ? text(name, subject.span) : undefined));
    return bindConstantIn(asked, clause.environment).value === true;
  };
  const columns = starColumns(subject, clause);
  // As in DuckDB, `* SIMILAR TO p` is `COLUMNS(p)`, which may match a part of a name.
  const pattern = isCall(node, "regexp_full_match") ? node.args[1] : undefined;
  return nonEmpty(
    pattern?.kind === "string" ? matching(columns, pattern.text, node.span) : columns.filter(passes),
    node.span,
  );
}

/** Makes each `UNPACK(…)` or `*COLUMNS(…)` as many arguments as it has columns. */
function unpacked(root: Expression, clause: Clause): Expression {
  return mapExpressions(root, (node) => {
    if (isCall(node, "unpack"))
      throw invalidQuery("*COLUMNS and UNPACK can only give a function its arguments.", node.span);
    const takesList = node.kind === "call" || (node.kind === "operator" && node.operator === "IN");
    if (!takesList || !node.args.some((arg) => isCall(arg, "unpack"))) return undefined;
    const args = node.args.flatMap((arg) => {
      if (!isCall(arg, "unpack")) return unpacked(arg, clause);
      const copies = arg.args.length === 1 ? expandColumns(arg.args[0]!, clause) : [];
      if (!copies[0]?.column) throw invalidQuery("UNPACK takes one expression with COLUMNS or *.", arg.span);
      return copies.map(({ expression }) => expression);
    });
    return { ...node, args };
  });
}

function pick({ args: [argument, ...surplus], span }: CallNode, clause: Clause): Picked[] {
  if (!argument || surplus.length > 0) throw invalidQuery("COLUMNS takes one argument.", span);
  const [inner] = findExpressions(argument, (node) => isCall(node, "columns"));
  if (inner) throw invalidQuery("COLUMNS cannot be inside COLUMNS.", inner.span);
  if (argument.kind === "star") return nonEmpty(starColumns(argument, clause), span);

  const namesOf = (all: StarItem): Expression =>
    call(
      "list_value",
      starColumns(all, clause).map(({ name }) => text(name, span)),
      span,
    );
  const asked = argument.kind === "lambda" ? call("list_filter", [star(span), argument], span) : argument;
  const { type, value } = bindConstantIn(
    mapExpressions(asked, (node) => (node.kind === "star" ? namesOf(node) : undefined)),
    clause.environment,
  );
  const all = starColumns(star(span), clause);
  if (typeof value === "string") return nonEmpty(matching(all, value, span), span);
  const names = type.id === "LIST" && Array.isArray(value) ? (value as unknown[]) : [null];
  if (!names.every((name) => typeof name === "string"))
    throw invalidQuery("COLUMNS takes *, a regular expression, a list of names or a lambda.", span);
  const missing = names.find((name) => !all.some((column) => sameName(column.name, name)));
  if (missing !== undefined) throw clause.scope.unknownColumn({ parts: [missing], span });
  const wanted = new Set(names.map((name) => name.toLowerCase()));
  return nonEmpty(
    all.filter(({ name }) => wanted.has(name.toLowerCase())),
    span,
  );
}

function matching(columns: readonly StarColumn[], source: string, span: Span): Picked[] {
  const pattern = located(span, () => compile(source, parseOptions("", "")));
  return columns.flatMap((column) => {
    const match = pattern.matcher(column.name);
    return match.find()
      ? { ...column, groups: Array.from({ length: match.groupCount() }, (_, i) => match.group(i + 1)) }
      : [];
  });
}

function nonEmpty(columns: Picked[], span: Span): Picked[] {
  if (columns.length > 0) return columns;
  throw new QueryError({ code: "unknown-column", message: "No column matches.", span });
}

/** In an alias, `\0` is the column's name and `\1` the pattern's first group. */
function aliasFor({ name, renamed, groups, expression }: Picked, alias: string | undefined, copy: Expression): string {
  const expanded = alias?.replace(/\\(.?)/gs, (_, code: string) => {
    if (code === "\\" || code === "0") return code === "0" ? name : code;
    if (groups && /\d/.test(code)) return groups[Number(code) - 1] ?? "";
    throw invalidQuery(`"\\${code}" in the alias names no part of the column's name.`, copy.span);
  });
  return expanded || (copy === expression && renamed) || name;
}
