import { type ColumnId, type ColumnRef, type Expr } from "../expr/expr.ts";
import { memoised } from "../types/collections.ts";
import { type Range, rangeUnion, representationOf } from "../types/sql-type.ts";
import type { SqlValue } from "../types/value.ts";
import { pairingOf } from "./estimate-join.ts";
import { estimateRows } from "./estimate.ts";
import { isPadded, keepsUnmatched } from "./join-types.ts";
import { type Binding, inputsOf, type JoinPlan, outputOf, type Plan, type ScanPlan, type UnionPlan } from "./plan.ts";
import { onlyColumnOf, termsByColumn } from "./predicates.ts";
import { definitionsOf, outputIds } from "./rewrite.ts";
import { restricted } from "./selectivity.ts";

/** In a column's own representation, so a decimal's are scaled. */
export interface Bounds {
  readonly min: number;
  readonly max: number;
}

/** What is known or guessed of a column at some point of a plan. */
export interface ColumnStatistics {
  /** Tells the columns of one use of a table from those of another. */
  readonly table: object;
  readonly tableRows: number;
  /** The table has about as many distinct values as rows. */
  readonly isKey: boolean;
  /** How many values it draws from: the table's, less those that conditions on the column itself rule out. */
  readonly domain: number;
  /** The domain comes from a count. Otherwise it is only an upper bound. */
  readonly isCounted: boolean;
  /** How many of the table's rows are left. */
  readonly rows: number;
  readonly bounds?: Bounds | undefined;
  /** No estimate: every value lies in it. */
  readonly range?: Range | undefined;
  /** False only where there can be none. */
  readonly hasNulls: boolean;
}

/** Traces an expression to the table's column that it copies or is computed from alone. */
export type Statistics = (expr: Expr) => ColumnStatistics | undefined;

/** A column with this share of its table's rows as distinct values is taken for a key. */
const KEY_SHARE = 0.9;

export function distinctOf({ domain, rows }: ColumnStatistics): number {
  return Math.max(1, Math.min(domain, rows));
}

/** For a column of which nothing is known: each row may have a value of its own. */
export function unknownColumn(table: object, estimatedRows: number): ColumnStatistics {
  const rows = Math.max(1, estimatedRows);
  return { table, tableRows: rows, isKey: true, domain: rows, isCounted: false, rows, hasNulls: true };
}

/** Over the columns of some plans. */
export function statisticsIn(...plans: readonly Plan[]): Statistics {
  return statisticsBy((id) => plans.find((plan) => outputIds(plan).has(id)));
}

export function statisticsBy(planOf: (column: ColumnId) => Plan | undefined): Statistics {
  return forExprs((id) => {
    const plan = planOf(id);
    return plan && outputIds(plan).has(id) ? columnStatistics(plan, id) : undefined;
  });
}

/** Before the scan's own filter. */
export function statisticsOfTable(scan: ScanPlan): Statistics {
  return forExprs((id) => scannedStatistics(scan, id));
}

function forExprs(ofColumn: (id: ColumnId) => ColumnStatistics | undefined): Statistics {
  return (expr) => {
    if (expr.kind === "column") return ofColumn(expr.id);
    const only = onlyColumnOf(expr);
    const source = only === undefined ? undefined : ofColumn(only);
    return source && { ...source, bounds: undefined, range: undefined, hasNulls: true };
  };
}

const knownIn = memoised<Plan, Map<ColumnId, ColumnStatistics | undefined>>(() => new Map());

function columnStatistics(plan: Plan, id: ColumnId): ColumnStatistics | undefined {
  const known = knownIn(plan);
  if (!known.has(id)) {
    const traced = trace(plan, id);
    const rows = traced && estimateRows(plan);
    known.set(id, traced && rows! < traced.rows ? { ...traced, rows: rows! } : traced);
  }
  return known.get(id);
}

const positionsIn = memoised((columns: readonly ColumnRef[]) => new Map(columns.map(({ id }, i) => [id, i])));
const scannedIn = memoised((columns: ScanPlan["columns"]) => new Map(columns.map((each) => [each.column.id, each])));

function trace(plan: Plan, id: ColumnId): ColumnStatistics | undefined {
  switch (plan.kind) {
    case "scan":
      return filteredBy(plan.filter, id, scannedStatistics(plan, id));
    case "filter":
      return filteredBy(plan.predicate, id, columnStatistics(plan.input, id));
    case "project":
      return defined(plan.bindings, plan.input, id);
    case "aggregate":
      return defined(plan.groups, plan.input, id);
    case "grouping-sets": {
      const source = defined(plan.groups, plan.input, id);
      return source && { ...source, hasNulls: true };
    }
    case "shared": {
      // The table may be that of a recursion, whose rounds go beyond what its first rows were like.
      const source = defined(plan.bindings, plan.like, id);
      return source && { ...source, table: plan.bindings, range: undefined, hasNulls: true };
    }
    case "union":
      return united(plan, positionsIn(plan.columns).get(id)!);
    case "join":
      return joined(plan, id);
    case "sort":
    case "limit":
    case "window":
    case "with":
      return passedOn(plan, id);
    default: {
      const source = passedOn(plan, id);
      return source && { ...source, hasNulls: true };
    }
  }
}

function passedOn(plan: Plan, id: ColumnId): ColumnStatistics | undefined {
  const input = inputsOf(plan).find((each) => outputIds(each).has(id));
  return input && columnStatistics(input, id);
}

function filteredBy(
  predicate: Expr | undefined,
  id: ColumnId,
  column: ColumnStatistics | undefined,
): ColumnStatistics | undefined {
  const terms = predicate && termsByColumn(predicate).get(id);
  return column && terms
    ? restricted(
        column,
        terms,
        forExprs(() => column),
      )
    : column;
}

function defined(bindings: readonly Binding[], input: Plan, id: ColumnId): ColumnStatistics | undefined {
  const expr = definitionsOf(bindings).get(id);
  if (expr?.kind !== "literal") return expr && statisticsIn(input)(expr);
  return { ...unknownColumn(bindings, estimateRows(input)), isKey: false, domain: 1, isCounted: true };
}

/** The inputs are taken to draw from the same values, unless they are constants that tell the inputs apart. */
function united(plan: UnionPlan, position: number): ColumnStatistics | undefined {
  const sources = plan.inputs.map((input) => columnStatistics(input, outputOf(input)[position]!.id));
  if (!sources.every((source) => source !== undefined)) return undefined;
  return sources.reduce((x, y) => ({
    table: plan,
    tableRows: x.tableRows + y.tableRows,
    isKey: false,
    domain: Math.max(x.domain, y.domain) + Number(y.domain === 1),
    isCounted: x.isCounted && y.isCounted,
    rows: x.rows + y.rows,
    bounds: x.bounds &&
      y.bounds && { min: Math.min(x.bounds.min, y.bounds.min), max: Math.max(x.bounds.max, y.bounds.max) },
    range: x.range && y.range && rangeUnion(x.range, y.range),
    hasNulls: x.hasNulls || y.hasNulls,
  }));
}

/** A table that is joined by its key keeps no more rows than the other side has values. */
function joined(plan: JoinPlan, id: ColumnId): ColumnStatistics | undefined {
  const source = passedOn(plan, id);
  if (!source) return undefined;
  const side = outputIds(plan.left).has(id) ? "left" : "right";
  const hasNulls = source.hasNulls || isPadded(plan, side);
  let { rows } = source;
  for (const [left, right] of keepsUnmatched(plan, side) ? [] : pairingOf(plan).keys) {
    const [own, other] = side === "left" ? [left, right] : [right, left];
    if (own.isKey && own.table === source.table) rows = Math.min(rows, distinctOf(other));
  }
  return { ...source, rows, hasNulls };
}

function scannedStatistics({ relation, columns }: ScanPlan, id: ColumnId): ColumnStatistics | undefined {
  const scanned = scannedIn(columns).get(id);
  if (!scanned) return undefined;
  const summary = relation.summary(scanned.position);
  const [min, max] = [finiteNumber(summary.min), finiteNumber(summary.max)];
  const bounds = min !== undefined && max !== undefined && min <= max ? { min, max } : undefined;
  const representation = representationOf(scanned.column.type);
  const isExact = bounds && representation === "exact";
  const possible = representation === "boolean" ? 2 : isExact ? bounds.max - bounds.min + 1 : Infinity;
  const domain = Math.max(1, Math.min(summary.distinct ?? Infinity, possible, relation.rowCount));
  return {
    table: columns,
    tableRows: relation.rowCount,
    isKey: domain >= KEY_SHARE * relation.rowCount,
    domain,
    isCounted: summary.distinct !== undefined,
    rows: relation.rowCount,
    bounds,
    range: isExact ? { min: summary.min as bigint, max: summary.max as bigint } : undefined,
    hasNulls: summary.hasNulls ?? true,
  };
}

export function finiteNumber(value: SqlValue | undefined): number | undefined {
  const isNumber = typeof value === "bigint" || typeof value === "number";
  return isNumber && Number.isFinite(Number(value)) ? Number(value) : undefined;
}
