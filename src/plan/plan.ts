import type { ColumnRef, Expr, Literal } from "../expr/expr.ts";
import type { BoundAggregate } from "../functions/definition.ts";
import type { Relation } from "../storage/scan/relation.ts";
import { memoised } from "../types/collections.ts";
import type { Span } from "../types/diagnostic.ts";
import type { WindowPlan } from "./window.ts";
import type { RemoteRows } from "./cluster.ts";

interface Located {
  readonly span?: Span | undefined;
}

/** Gives `column` the value of `expr`. A column that is merely passed on is its own `expr`. */
export interface Binding {
  readonly column: ColumnRef;
  readonly expr: Expr;
}

/** How the query named a relation, so that its plan can be written as text again. */
export interface Origin {
  readonly kind: "table" | "file" | "function";
  readonly name: string;
  /** The position of the field that gives a table's row ids, if it has been given one. */
  readonly rowIdAt?: number | undefined;
  /** It is a materialised view that the query did not name. */
  readonly isSubstitute?: boolean;
  /** Set for rows of an attached catalog. */
  readonly remote?: RemoteRows;
  readonly args?: readonly Literal[];
  readonly named?: ReadonlyMap<string, Literal>;
}

export interface ScanPlan extends Located {
  readonly kind: "scan";
  readonly relation: Relation;
  readonly origin: Origin;
  /** `position` is the column's place in the relation's fields. */
  readonly columns: readonly { readonly column: ColumnRef; readonly position: number }[];
  /** Skips runs of rows by their summaries, and is then applied to each remaining row. */
  readonly filter?: Expr | undefined;
}

/** Rows of expressions that name no column. A SELECT without FROM reads one row of no columns. */
export interface ValuesPlan extends Located {
  readonly kind: "values";
  readonly columns: readonly ColumnRef[];
  readonly rows: readonly (readonly Expr[])[];
}

export interface FilterPlan extends Located {
  readonly kind: "filter";
  readonly input: Plan;
  readonly predicate: Expr;
}

/** Its output is the bindings and nothing else. */
export interface ProjectPlan extends Located {
  readonly kind: "project";
  readonly input: Plan;
  readonly bindings: readonly Binding[];
}

export interface AggregateCall extends Located {
  readonly column: ColumnRef;
  readonly fn: BoundAggregate;
  readonly args: readonly Expr[];
  readonly distinct: boolean;
}

/** How a row finds its group: in an array that the keys index, in a hash table, or by the keys of the row before. */
export type AggregateMethod = "direct" | "hash" | "ordered";

/** Without groups it yields exactly one row. Without calls it is DISTINCT. */
export interface AggregatePlan extends Located {
  readonly kind: "aggregate";
  readonly input: Plan;
  readonly groups: readonly Binding[];
  readonly calls: readonly AggregateCall[];
  /** Left out, it is chosen when the keys' layouts are known. */
  readonly method?: AggregateMethod | undefined;
}

/** Positions among a node's groups. */
export type GroupingSet = readonly number[];

/** GROUPING(…) of the groups at these positions. */
export interface GroupingCall {
  readonly column: ColumnRef;
  readonly of: readonly number[];
}

/** An aggregate for each set, one after another. A group that a set leaves out is NULL in that set's rows. */
export interface GroupingSetsPlan extends Omit<AggregatePlan, "kind" | "method"> {
  readonly kind: "grouping-sets";
  readonly sets: readonly GroupingSet[];
  readonly groupings: readonly GroupingCall[];
}

/** Two expressions of one type that must be equal. */
export interface JoinKey {
  readonly left: Expr;
  readonly right: Expr;
  /** NULL matches NULL, as in IS NOT DISTINCT FROM. Otherwise it matches nothing. */
  readonly nullsEqual?: boolean;
}

/**
 * `left`, `right` and `full` also keep, with NULLs, the rows of those sides that have no match. `single` is a left join
 * that takes one match for each row. `semi` yields the left rows that have a match, `anti` those that have none, and
 * `mark` all of them, with a column that tells which. `right semi` and its like do the same for the right rows.
 */
export type JoinType =
  | "inner"
  | "left"
  | "right"
  | "full"
  | "single"
  | "semi"
  | "anti"
  | "mark"
  | "right semi"
  | "right anti"
  | "right mark";

/** `right` is built into a table, and `left` streams past it. With neither keys nor condition, it is a cross product. */
export interface JoinPlan extends Located {
  readonly kind: "join";
  readonly type: JoinType;
  readonly left: Plan;
  readonly right: Plan;
  readonly keys: readonly JoinKey[];
  /** What a pair of rows must satisfy besides the keys. */
  readonly condition?: Expr | undefined;
  /**
   * The last column. For a mark join, whether the row has a match. For a single join, if it is wanted, whether the row
   * has a second one: a scalar subquery then fails where its value is used, and the join itself never does.
   */
  readonly mark?: ColumnRef | undefined;
  /** For IN and ANY: the mark of a `mark` join is the OR of this over the row's matches, and so may be NULL. */
  readonly test?: Expr | undefined;
  /** For ASOF: a `single` join takes the match that sorts first by this, the right operand of a term of `condition`. */
  readonly nearest?: SortKey | undefined;
  /** `right` reads the columns of `left`. The optimiser's first step leaves no such join. */
  readonly isDependent?: boolean;
  /** A right or full join copies its rows, so pruning leaves it only the columns that are read. */
  readonly columns?: readonly ColumnRef[] | undefined;
}

export interface SortKey extends Located {
  readonly expr: Expr;
  readonly descending: boolean;
  readonly nullsFirst: boolean;
}

export interface SortPlan extends Located {
  readonly kind: "sort";
  readonly input: Plan;
  readonly keys: readonly SortKey[];
  /** Makes it a top-N: only this many rows come out. */
  readonly top?: number | undefined;
  /** Of the limit that became `top`. */
  readonly topSpan?: Span | undefined;
}

export interface LimitPlan extends Located {
  readonly kind: "limit";
  readonly input: Plan;
  /** Infinity when there is only an offset. */
  readonly limit: number;
  readonly offset: number;
}

/** A limit that is known only once the query runs. */
export interface ComputedLimitPlan extends Located {
  readonly kind: "computed-limit";
  readonly input: Plan;
  /** One row of just two columns, the limit and the offset. NULL stands for none. */
  readonly amounts: Plan;
  /** The limit is a percentage of the input's rows, and this is how their number is rounded. */
  readonly percentage: "floor" | "nearest" | undefined;
}

/**
 * Repeats each row for each element of the longest of its lists, in their order, and so drops a row whose lists are all
 * empty or NULL. It yields the input's columns and then its own.
 */
export interface UnnestPlan extends Located {
  readonly kind: "unnest";
  readonly input: Plan;
  /** Each `expr` is a LIST or ARRAY, and its `column` takes the elements, then NULLs. There is at least one. */
  readonly lists: readonly Binding[];
  /** A BIGINT that counts each row's elements from 1. */
  readonly ordinality?: ColumnRef | undefined;
}

/** UNION ALL. Each input's output matches `columns` in position and type. */
export interface UnionPlan extends Located {
  readonly kind: "union";
  readonly inputs: readonly Plan[];
  readonly columns: readonly ColumnRef[];
}

/** Rows that are computed once and read several times. It is told from others by its identity. */
export interface SharedTable {
  readonly name: string;
}

/** Yields the rows of `input`, in which `shared` nodes read the rows of `definition`. */
export interface WithPlan extends Located {
  readonly kind: "with";
  readonly table: SharedTable;
  readonly definition: Plan;
  readonly input: Plan;
  /** The query said MATERIALIZED, so its readers do not each get a copy of the definition. */
  readonly isDemanded?: boolean;
  /** `input` joins the definition's rows, under their own columns, to what a subquery gives for them. */
  readonly isOuterRows?: boolean;
}

/** Reads the table of a `with` or `recursive` node above it. */
export interface SharedPlan extends Located {
  readonly kind: "shared";
  readonly table: SharedTable;
  /** Each `expr` is a column of the `with` node's definition, or of the `recursive` node. */
  readonly bindings: readonly { readonly column: ColumnRef; readonly expr: ColumnRef }[];
  /** For estimates alone: the definition as it once was. It is not an input. */
  readonly like: Plan;
}

/**
 * The rows of its first input, and then those of its second, the step, for as long as that gives any. The step reads the
 * rows of the round before as `table`. Each input's output matches `columns` in position and type.
 */
export interface RecursivePlan extends Located {
  readonly kind: "recursive";
  readonly table: SharedTable;
  readonly inputs: readonly [Plan, Plan];
  readonly columns: readonly ColumnRef[];
  /** A row that has come before is dropped. */
  readonly distinct: boolean;
}

export type Plan =
  | WithPlan
  | SharedPlan
  | RecursivePlan
  | ScanPlan
  | ValuesPlan
  | FilterPlan
  | ProjectPlan
  | AggregatePlan
  | GroupingSetsPlan
  | JoinPlan
  | SortPlan
  | WindowPlan
  | LimitPlan
  | ComputedLimitPlan
  | UnnestPlan
  | UnionPlan;

/** A plan with the columns that its reader sees, in order and under their final names. */
export interface Query {
  readonly plan: Plan;
  readonly columns: readonly ColumnRef[];
}

/** Whether the join keeps or tests its right rows, which it can do only once all left rows have passed. */
export function notesMatches({ type }: JoinPlan): boolean {
  return type === "full" || type.startsWith("right");
}

/** The inputs whose columns a join yields. */
export function shownInputs({ type, left, right }: JoinPlan): Plan[] {
  if (type === "semi" || type === "anti" || type === "mark") return [left];
  return type === "right semi" || type === "right anti" || type === "right mark" ? [right] : [left, right];
}

/** Whether the node deals with each row of its first input by itself, and so adds to that input's pipeline. */
export function isRowByRow(plan: Plan): plan is FilterPlan | ProjectPlan | JoinPlan {
  return plan.kind === "filter" || plan.kind === "project" || (plan.kind === "join" && !notesMatches(plan));
}

export function inputsOf(plan: Plan): readonly Plan[] {
  if (plan.kind === "computed-limit") return [plan.input, plan.amounts];
  if (plan.kind === "with") return [plan.input, plan.definition];
  if (plan.kind === "recursive") return plan.inputs;
  if (plan.kind === "join") return [plan.left, plan.right];
  if (plan.kind === "union") return plan.inputs;
  return "input" in plan ? [plan.input] : [];
}

const outputOfJoin = memoised((join: JoinPlan): readonly ColumnRef[] =>
  ([] as ColumnRef[]).concat(...shownInputs(join).map(outputOf), join.mark ?? []),
);

export function outputOf(plan: Plan): readonly ColumnRef[] {
  switch (plan.kind) {
    case "scan":
      return plan.columns.map(({ column }) => column);
    case "shared":
      return plan.bindings.map(({ column }) => column);
    case "with":
      return outputOf(plan.input);
    case "recursive":
    case "values":
    case "union":
      return plan.columns;
    case "project":
      return plan.bindings.map(({ column }) => column);
    case "unnest":
      return [
        ...outputOf(plan.input),
        ...plan.lists.map(({ column }) => column),
        ...(plan.ordinality ? [plan.ordinality] : []),
      ];
    case "window":
      return [...outputOf(plan.input), ...plan.calls.map(({ column }) => column)];
    case "aggregate":
      return [...plan.groups, ...plan.calls].map(({ column }) => column);
    case "grouping-sets":
      return [...plan.groups, ...plan.calls, ...plan.groupings].map(({ column }) => column);
    case "join":
      return plan.columns ?? outputOfJoin(plan);
    case "filter":
    case "sort":
    case "limit":
    case "computed-limit":
      return outputOf(plan.input);
  }
}
