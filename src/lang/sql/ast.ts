import type { Span } from "../../types/diagnostic.ts";
import type { SqlType } from "../../types/sql-type.ts";
import type { SampleNode } from "./parse/sample.ts";
import type { WindowNode } from "./parse/window.ts";

// The syntax tree is plain JSON, so a view can be stored and copied as it is.

interface Node {
  readonly span: Span;
}

export interface Identifier extends Node {
  /** Without its quotes, in the case in which it was written. */
  readonly text: string;
}

/** Such as `x` or `t.x`. */
export interface NameNode extends Node {
  readonly kind: "name";
  readonly parts: readonly string[];
}

/** A number keeps its text, sign included, as that decides its type and its column's name. */
export interface TextLiteralNode extends Node {
  readonly kind: "number" | "string";
  readonly text: string;
  /** Of the `$tag$` around a dollar-quoted string. */
  readonly tagLength?: number | undefined;
}

export interface KeywordLiteralNode extends Node {
  readonly kind: "keyword";
  readonly value: boolean | null;
}

export interface ParameterNode extends Node {
  readonly kind: "parameter";
  /** A position counts from 1. */
  readonly key: number | string;
}

/** `operator` is spelt as DuckDB prints it: `+`, `~~` for LIKE, `AND`, `IS NULL`, `IN`, `BETWEEN`. */
export interface OperatorNode extends Node {
  readonly kind: "operator";
  readonly operator: string;
  readonly args: readonly Expression[];
}

export interface CallNode extends Node {
  readonly kind: "call";
  /** In lower case. */
  readonly name: string;
  readonly args: readonly Expression[];
  /** For each argument, the name in `name := value`, or null. */
  readonly names?: readonly (string | null)[];
  /** It was written `x.f()`, with a name for its first argument. */
  readonly isDotted?: boolean;
  readonly distinct?: boolean;
  readonly filter?: Expression | undefined;
  readonly orderBy?: readonly OrderItem[] | undefined;
  readonly nulls?: "ignore" | "respect" | undefined;
  readonly over?: WindowNode | undefined;
}

export interface LambdaNode extends Node {
  readonly kind: "lambda";
  readonly params: readonly string[];
  readonly body: Expression;
  readonly hasArrow?: boolean;
}

export interface CaseNode extends Node {
  readonly kind: "case";
  readonly operand: Expression | undefined;
  readonly branches: readonly { readonly when: Expression; readonly result: Expression }[];
  readonly otherwise: Expression;
}

export interface TypeNode {
  readonly type: SqlType;
  /** As it appears in a column's name. */
  readonly spelling: string;
}

export interface CastNode extends Node {
  readonly kind: "cast";
  readonly operand: Expression;
  readonly to: TypeNode;
  readonly tolerant: boolean;
  /** How a literal that stands for a cast is written. */
  readonly spelling?: string;
}

/** `x IN (query)` is `x = ANY (query)`, and ALL is the negation of the opposite ANY. */
export interface SubqueryNode extends Node {
  readonly kind: "subquery";
  readonly form: "scalar" | "exists" | "any";
  readonly query: QueryNode;
  /** This and `comparator` are set for ANY. */
  readonly operand?: Expression;
  readonly comparator?: string;
}

/** `#2`, the second column of FROM. */
export interface PositionNode extends Node {
  readonly kind: "position";
  readonly position: number;
}

export type Expression =
  | StarItem
  | PositionNode
  | SubqueryNode
  | NameNode
  | TextLiteralNode
  | KeywordLiteralNode
  | ParameterNode
  | OperatorNode
  | CallNode
  | LambdaNode
  | CaseNode
  | CastNode;

export interface ExpressionItem {
  readonly kind: "expression";
  readonly expression: Expression;
  readonly alias: string | undefined;
}

export interface StarItem extends Node {
  readonly kind: "star";
  /** A table or a struct, and the names that qualify it. */
  readonly table: string | undefined;
  readonly schema: readonly string[];
  readonly rename: readonly { readonly column: NameNode; readonly name: string }[];
  readonly exclude: readonly NameNode[];
  readonly replace: readonly { readonly name: Identifier; readonly expression: Expression }[];
}

export type SelectItem = ExpressionItem | StarItem;

export interface Alias extends Identifier {
  readonly columns: readonly string[];
}

interface Aliased extends Node {
  readonly alias?: Alias | undefined;
  readonly sample?: SampleNode | undefined;
  /** If it is a file, the statement may read its `filename`. */
  readonly hasFilename?: boolean;
}

/** A table, view, WITH query or file. */
export interface NamedTable extends Aliased {
  readonly kind: "named";
  readonly name: string;
  /** How it was written: `t`, `main.t` or `'t.parquet'`. */
  readonly form: "bare" | "qualified" | "string";
  /** What stands before a qualified name. */
  readonly path?: readonly string[] | undefined;
  /** The statement may read its `rowid`. */
  readonly hasRowId?: boolean | undefined;
}

export interface Invocation extends Node {
  /** In lower case, as are the names of the arguments. */
  readonly name: string;
  readonly args: readonly Expression[];
  readonly named: readonly { readonly name: string; readonly value: Expression }[];
}

export interface FunctionTable extends Invocation, Aliased {
  readonly kind: "function";
  /** The schema of a macro. */
  readonly path?: readonly string[] | undefined;
  readonly hasOrdinality?: boolean;
}

export interface DerivedTable extends Aliased {
  readonly kind: "derived";
  /** It is the query of `ARRAY(…)`. */
  readonly isOneColumn?: boolean;
  readonly query: QueryNode;
}

export type JoinConstraint =
  | { readonly kind: "on"; readonly condition: Expression }
  | { readonly kind: "using"; readonly columns: readonly Identifier[] }
  | { readonly kind: "natural" }
  | { readonly kind: "cross"; readonly isComma?: boolean }
  | { readonly kind: "positional" }
  | NearestConstraint;

/** Each left row takes the `count` right rows of least distance or greatest similarity. */
export interface NearestConstraint {
  readonly kind: "nearest";
  readonly count: number;
  readonly by: "distance" | "similarity";
  readonly score: Expression;
  /** The answer is exact either way. */
  readonly isApproximate: boolean;
}

export interface JoinedTable extends Aliased {
  readonly kind: "join";
  readonly type: "inner" | "left" | "right" | "full" | "semi" | "anti";
  readonly left: TableNode;
  readonly right: TableNode;
  readonly constraint: JoinConstraint;
  readonly isAsof?: boolean;
}

/** What PIVOT turns into columns: the values that are listed, those of a query or an ENUM, or else all that occur. */
export interface PivotAxis {
  readonly keys: readonly Expression[];
  readonly values?: readonly ExpressionItem[];
  readonly query?: QueryNode;
  readonly enumName?: string;
  readonly labels?: readonly string[] | undefined;
}

export interface PivotTable extends Aliased {
  readonly kind: "pivot";
  readonly source: TableNode;
  readonly axes: readonly PivotAxis[];
  readonly aggregates: readonly ExpressionItem[];
  /** Left out, they are the columns that nothing else names. */
  readonly groups: readonly Identifier[] | undefined;
}

/** Each entry gives a row: its name in the column `name`, and its one or more parts in the columns `values`. */
export interface UnpivotTable extends Aliased {
  readonly kind: "unpivot";
  readonly source: TableNode;
  readonly entries: readonly ExpressionItem[];
  readonly name: string;
  readonly values: readonly string[];
  readonly keepsNulls: boolean;
}

export type TableNode = PivotTable | UnpivotTable | NamedTable | FunctionTable | DerivedTable | JoinedTable;

/** A `list` groups by all its items together, as GROUP BY itself does; `sets` by each in turn. */
export interface GroupingNode extends Node {
  readonly kind: "grouping";
  readonly form: "list" | "sets" | "rollup" | "cube";
  readonly items: readonly (Expression | GroupingNode)[];
}

export interface SelectNode extends Node {
  readonly kind: "select";
  readonly distinct?: boolean;
  readonly items: readonly SelectItem[];
  readonly from?: TableNode | undefined;
  readonly where?: Expression | undefined;
  readonly groupBy?: GroupingNode | "all" | undefined;
  readonly having?: Expression | undefined;
  readonly qualify?: Expression | undefined;
  readonly distinctOn?: readonly Expression[] | undefined;
  readonly sample?: SampleNode | undefined;
}

export interface ValuesNode extends Node {
  readonly kind: "values";
  readonly rows: readonly (readonly Expression[])[];
  /** In an INSERT, the types of the columns that the values are for. */
  readonly types?: readonly SqlType[] | undefined;
}

export interface SetOperationNode extends Node {
  readonly kind: "union" | "intersect" | "except";
  readonly all: boolean;
  readonly byName?: boolean;
  /** Two or more, combined from left to right. */
  readonly inputs: readonly QueryBody[];
}

/** Its rows are the columns of `query`. */
export interface DescribeNode extends Node {
  readonly kind: "describe" | "summarize";
  readonly query: QueryNode;
}

export type QueryBody = SelectNode | ValuesNode | SetOperationNode | DescribeNode | QueryNode;

export interface CommonTable {
  readonly name: Alias;
  readonly query: QueryNode;
  readonly recursive: boolean;
  /** Undefined unless MATERIALIZED or NOT MATERIALIZED was written. */
  readonly materialized?: boolean | undefined;
}

export interface OrderItem {
  readonly expression: Expression | "all";
  readonly descending: boolean;
  /** ASC was written, which shows in a column's name. */
  readonly saysAscending?: boolean;
  readonly nullsFirst: boolean | undefined;
}

export interface QueryNode extends Node {
  readonly kind: "query";
  readonly commonTables?: readonly CommonTable[] | undefined;
  readonly body: QueryBody;
  readonly orderBy?: readonly OrderItem[] | undefined;
  readonly limit?: Expression | undefined;
  readonly isPercentage?: boolean;
  readonly offset?: Expression | undefined;
}
