import { type ColumnRef, type Expr, literal, newColumn } from "../../../expr/expr.ts";
import { commonType } from "../../../functions/coercion.ts";
import { combineNested } from "../../../functions/nested/coercion.ts";
import type { Plan, Query } from "../../../plan/plan.ts";
import { combineRows, distinctRows } from "../../../plan/set-operations.ts";
import { invalidQuery, type Span } from "../../../types/diagnostic.ts";
import { isNested, someType } from "../../../types/nested-type.ts";
import { type SqlType, VARCHAR } from "../../../types/sql-type.ts";
import type { Expression, QueryBody, SetOperationNode } from "../ast.ts";
import { checkLimit } from "../limits.ts";
import { syntaxKey } from "../syntax.ts";
import { bindOrdered } from "./binder.ts";
import type { Environment } from "./environment.ts";
import { castTo, unify } from "./expressions/operand.ts";
import { sameName } from "./scope.ts";

/** One of the SELECTs that a set operation combines. */
interface Branch {
  readonly body: QueryBody;
  readonly columns: readonly ColumnRef[];
  /** Where each of its columns stands in the whole result. */
  readonly positions: readonly number[];
}

export interface BoundBody extends Query {
  readonly branches?: readonly Branch[] | undefined;
}

/** Types that only an explicit cast joins, and that a set operation casts to the later one. */
const TYPE_PRECEDENCE: readonly (readonly SqlType["id"][])[] = [
  ["BOOLEAN", "DECIMAL", "FLOAT", "DOUBLE", "BIT", "BLOB", "UUID"],
  ["TIME", "TIME_NS"],
];

export async function bindSetOperation(node: SetOperationNode, outer: Environment): Promise<BoundBody> {
  const { kind, all, inputs, span } = node;
  checkLimit("subqueries", outer.queryDepth, span);
  const environment = { ...outer, queryDepth: outer.queryDepth + 1 };
  const queries: BoundBody[] = [];
  for (const input of inputs) queries.push(await bindOrdered(input, [], environment));

  const positions = node.byName ? matchByName(node, queries) : matchByPosition(node, queries);
  const sources: ColumnRef[][] = [];
  queries.forEach((query, i) => query.columns.forEach((column, j) => (sources[positions[i]![j]!] ??= []).push(column)));
  const columns = sources.map((matched) => newColumn(matched[0]!.name, typeOfAll(matched, node)));
  const plans = queries.map((query, i) => castToColumns(query, columns, span, positions[i]));
  const branches = queries.flatMap((query, i) =>
    branchesOf(inputs[i]!, query).map((branch) => ({
      ...branch,
      positions: branch.positions.map((position) => positions[i]![position]!),
    })),
  );

  if (kind === "union") {
    const union: Plan = { kind, inputs: plans, columns, span };
    return { ...(all ? { plan: union, columns } : distinctRows(union, span)), branches };
  }
  const [first, ...others] = plans;
  environment.budget.spend("joins", span, others.length);
  return { ...combineRows(kind, all, first!, others, span), branches };
}

/** The query's rows in the types of `like`. `positions` says where its columns go; any others are NULL. */
export function castToColumns(
  query: Query,
  like: readonly ColumnRef[],
  span: Span,
  positions?: readonly number[],
): Plan {
  const given = new Map(query.columns.map((column, i) => [positions?.[i] ?? i, column]));
  const bindings = like.map(({ name, type }, i) => ({
    column: newColumn(name, type),
    expr: castTo(given.get(i) ?? literal(null, type), type, span),
  }));
  return { kind: "project", input: query.plan, bindings, span };
}

function matchByPosition({ kind, inputs }: SetOperationNode, queries: readonly Query[]): number[][] {
  return queries.map(({ columns }, i) => {
    if (columns.length === queries[0]!.columns.length) return [...columns.keys()];
    throw invalidQuery(`Each side of ${kind.toUpperCase()} must have the same number of columns.`, inputs[i]!.span);
  });
}

function matchByName({ inputs }: SetOperationNode, queries: readonly Query[]): number[][] {
  const known = new Map<string, number>();
  return queries.map(({ columns }, i) => {
    const own = new Set<string>();
    return columns.map(({ name }) => {
      const key = name.toLowerCase();
      if (own.has(key)) throw invalidQuery(`A side of UNION BY NAME has two columns named "${name}".`, inputs[i]!.span);
      own.add(key);
      if (!known.has(key)) known.set(key, known.size);
      return known.get(key)!;
    });
  });
}

function typeOfAll(columns: readonly Expr[], { kind, span }: SetOperationNode): SqlType {
  const first = columns.find(({ type }) => someType(type, isText)) ?? columns[0]!;
  return (
    commonType(columns) ??
    columns.reduce<SqlType | undefined>((all, { type }) => all && typeOfTwo(all, type), first.type) ??
    unify(columns, kind.toUpperCase(), span)
  );
}

/** Unlike CASE, a set operation matches text with anything: it reads it as bytes or a nested value, and writes the rest. */
function typeOfTwo(p: SqlType, q: SqlType): SqlType | undefined {
  const common = commonType([{ type: p }, { type: q }]);
  if (common || !(isText(p) || isText(q))) return common ?? combineNested(p, q, typeOfTwo) ?? higherOf(p, q);
  return [p, q].find((type) => isNested(type) || ["BIT", "BLOB", "UUID"].includes(type.id)) ?? VARCHAR;
}

function higherOf(p: SqlType, q: SqlType): SqlType | undefined {
  for (const order of TYPE_PRECEDENCE) {
    const [i, j] = [order.indexOf(p.id), order.indexOf(q.id)];
    if (i >= 0 && j >= 0) return i > j ? p : q;
  }
  return undefined;
}

function isText({ id }: SqlType): boolean {
  return id === "VARCHAR" || id === "ENUM";
}

function branchesOf(body: QueryBody, { columns, branches }: BoundBody): readonly Branch[] {
  return branches ?? [{ body, columns, positions: [...columns.keys()] }];
}

/** The column that a term of ORDER BY means, if it is a name that any of the SELECTs gives one, or repeats an item. */
export function columnWrittenAs(term: Expression, body: QueryBody, query: BoundBody): ColumnRef | undefined {
  const find = (positionIn: (branch: Branch) => number): number | undefined =>
    branchesOf(body, query)
      .map((branch) => branch.positions[positionIn(branch)])
      .find((position) => position !== undefined);
  const isNamed = ({ name }: ColumnRef): boolean => term.kind === "name" && sameName(name, term.parts.at(-1));
  const wanted = syntaxKey(term);
  const position =
    find(({ columns }) => columns.findIndex(isNamed)) ?? find((branch) => positionOfItem(branch.body, wanted));
  return query.columns[position ?? -1];
}

function positionOfItem(body: QueryBody, wanted: string): number {
  if (body.kind === "query") return positionOfItem(body.body, wanted);
  if (body.kind !== "select") return -1;
  const position = body.items.findIndex((item) => item.kind === "star" || syntaxKey(item.expression) === wanted);
  return body.items[position]?.kind === "expression" ? position : -1;
}
