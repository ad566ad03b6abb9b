import type { Span } from "../../../types/diagnostic.ts";
import type { SqlType } from "../../../types/sql-type.ts";
import type {
  CommonTable,
  Expression,
  Identifier,
  Invocation,
  NamedTable,
  QueryNode,
  SelectItem,
  TableNode,
} from "../ast.ts";
import type { AttachStatement, DetachStatement } from "./parse-attach.ts";
import type { CreateSecret, DropSecret } from "./parse-secret.ts";

interface Node {
  readonly span: Span;
}

/** Such as `t`, `s.t` or `memory.s.t`. */
export interface ObjectName extends Identifier {
  /** What stands before the name. */
  readonly path: readonly string[];
}

export interface ColumnDefinition {
  readonly name: string;
  /** Only a generated column can go without, until its table is created. */
  readonly type: SqlType | undefined;
  readonly default?: Expression | undefined;
  readonly generated?: Expression | undefined;
  readonly comment?: string | undefined;
}

export interface KeyConstraint {
  readonly kind: "primary" | "unique" | "not-null";
  readonly columns: readonly string[];
}

export interface CheckConstraint {
  readonly kind: "check";
  readonly condition: Expression;
}

export interface ForeignKey {
  readonly kind: "foreign";
  readonly columns: readonly string[];
  readonly table: ObjectName;
  /** Empty for the primary key, until the table is created. */
  readonly referenced: readonly string[];
}

export type Constraint = KeyConstraint | CheckConstraint | ForeignKey;

export interface MacroParameter {
  readonly name: string;
  readonly type: SqlType | undefined;
  readonly default: Expression | undefined;
}

export interface MacroOverload {
  readonly parameters: readonly MacroParameter[];
  /** A query for a table macro. */
  readonly body: Expression | QueryNode;
}

export interface SequenceOptions {
  readonly start?: bigint;
  readonly increment?: bigint;
  readonly min?: bigint;
  readonly max?: bigint;
  readonly cycle?: boolean;
}

/** DESCRIBE and SHOW are queries too. */
export interface QueryStatement extends Node {
  readonly kind: "query";
  readonly query: QueryNode;
}

export interface Creation extends Node {
  readonly name: ObjectName;
  readonly temporary: boolean;
  readonly onConflict: "error" | "replace" | "ignore";
}

export interface CreateTable extends Creation {
  readonly kind: "create-table";
  readonly columns: readonly ColumnDefinition[];
  readonly constraints: readonly Constraint[];
}

/** The columns of `query` already have distinct names, and those listed after the table's own. */
export interface CreateFromQuery extends Creation {
  readonly kind: "create-table-as" | "create-view" | "create-materialized-view";
  readonly query: QueryNode;
  /** The statement as it was written. */
  readonly text: string;
}

export interface CreateIndex extends Creation {
  readonly kind: "create-index";
  readonly table: ObjectName;
  readonly unique: boolean;
  readonly keys: readonly Expression[];
}

export interface CreateSchema extends Creation {
  readonly kind: "create-schema";
}

export interface CreateSequence extends Creation {
  readonly kind: "create-sequence";
  readonly options: SequenceOptions;
}

export interface CreateType extends Creation {
  readonly kind: "create-type";
  /** A query gives the labels of an ENUM. */
  readonly type: SqlType | QueryNode;
}

export interface CreateMacro extends Creation {
  readonly kind: "create-macro";
  readonly overloads: readonly MacroOverload[];
}

export type ObjectKind = "table" | "view" | "index" | "schema" | "sequence" | "type" | "macro" | "table macro";

export interface DropStatement extends Node {
  readonly kind: "drop";
  /** A materialised view is kept as a table. */
  readonly object: ObjectKind;
  readonly isMaterialized: boolean;
  readonly name: ObjectName;
  readonly ifExists: boolean;
  readonly cascade: boolean;
}

export type Alteration =
  | { readonly kind: "rename"; readonly to: Identifier }
  | { readonly kind: "rename-column"; readonly column: Identifier; readonly to: Identifier }
  | {
      readonly kind: "add-column";
      readonly definition: ColumnDefinition;
      readonly constraints: readonly Constraint[];
      readonly ifAbsent: boolean;
    }
  | { readonly kind: "drop-column"; readonly column: Identifier; readonly ifExists: boolean; readonly cascade: boolean }
  | {
      readonly kind: "set-type";
      readonly column: Identifier;
      readonly type: SqlType | undefined;
      readonly using: Expression | undefined;
    }
  | { readonly kind: "set-default"; readonly column: Identifier; readonly value: Expression | undefined }
  | { readonly kind: "drop-not-null"; readonly column: Identifier }
  | { readonly kind: "add-constraint"; readonly constraint: Constraint };

export interface AlterStatement extends Node {
  readonly kind: "alter";
  readonly object: "table" | "view";
  readonly name: ObjectName;
  readonly ifExists: boolean;
  readonly alteration: Alteration;
}

export interface CommentStatement extends Node {
  readonly kind: "comment";
  readonly object: ObjectKind;
  readonly name: ObjectName;
  readonly column: Identifier | undefined;
  readonly text: string | undefined;
}

/** Null stands for DEFAULT. */
export type Cell = Expression | null;

export interface Assignment {
  readonly column: Identifier;
  readonly value: Cell;
}

export interface OnConflict extends Node {
  /** Empty for any key. */
  readonly key: readonly Identifier[];
  /** `replace` gives a row all the values that were to be inserted. */
  readonly set: readonly Assignment[] | "nothing" | "replace";
  readonly where?: Expression | undefined;
}

export interface RowChange extends Node {
  readonly commonTables: readonly CommonTable[] | undefined;
  readonly table: NamedTable;
  readonly returning: readonly SelectItem[] | undefined;
}

export interface InsertStatement extends RowChange {
  readonly kind: "insert";
  /** Undefined for all that are not generated. */
  readonly columns: readonly Identifier[] | "by name" | undefined;
  readonly source: QueryNode | { readonly kind: "rows"; readonly rows: readonly (readonly Cell[])[] };
  readonly onConflict: OnConflict | undefined;
}

export interface UpdateStatement extends RowChange {
  readonly kind: "update";
  readonly set: readonly Assignment[];
  readonly from: TableNode | undefined;
  readonly where: Expression | undefined;
}

export interface DeleteStatement extends RowChange {
  readonly kind: "delete";
  readonly from: TableNode | undefined;
  readonly where: Expression | undefined;
}

/** Without `set` or `values`, an action takes the source's columns: by position, or by name. */
export type MergeAction =
  | { readonly kind: "update"; readonly set?: readonly Assignment[]; readonly byName?: boolean }
  | {
      readonly kind: "insert";
      readonly columns?: readonly Identifier[] | undefined;
      readonly values?: readonly Cell[];
      readonly byName?: boolean;
    }
  | { readonly kind: "error"; readonly message: Expression | undefined }
  | { readonly kind: "delete" | "nothing" };

export interface MergeClause extends Node {
  /** Which rows it is for: pairs, or those that only one side has. */
  readonly rows: "matched" | "source" | "target";
  readonly condition: Expression | undefined;
  readonly action: MergeAction;
}

export interface MergeStatement extends RowChange {
  readonly kind: "merge";
  readonly source: TableNode;
  readonly on: Expression | readonly Identifier[];
  readonly clauses: readonly MergeClause[];
}

export interface ExplainStatement extends Node {
  readonly kind: "explain";
  readonly analyze: boolean;
  readonly query: QueryNode;
}

export interface SetStatement extends Node {
  readonly kind: "set" | "set-variable";
  readonly name: Identifier;
  /** For a setting, a bare word has become a string. */
  readonly value: Expression;
}

export interface ResetStatement extends Node {
  readonly kind: "reset" | "reset-variable";
  readonly name: Identifier;
}

export interface CallStatement extends Invocation {
  readonly kind: "call" | "pragma";
}

export interface TransactionStatement extends Node {
  readonly kind: "begin" | "commit" | "rollback";
  readonly isReadOnly?: boolean;
}

export interface RefreshStatement extends Node {
  readonly kind: "refresh";
  readonly name: ObjectName;
}

/** VACUUM and ANALYZE mean the same, and can name one table. */
export interface CheckpointStatement extends Node {
  readonly kind: "checkpoint";
  readonly table?: ObjectName | undefined;
}

export interface PrepareStatement extends Node {
  readonly kind: "prepare";
  readonly name: Identifier;
  readonly statement: Statement;
  readonly parameters: readonly (number | string)[];
}

export interface ExecuteStatement extends Invocation {
  readonly kind: "execute";
}

export interface DeallocateStatement extends Node {
  readonly kind: "deallocate";
  readonly name: Identifier;
}

export interface CopyOption extends Node {
  /** In lower case. */
  readonly name: string;
  /** A list holds the names of columns. Without a value, the option is switched on. */
  readonly value: Expression | readonly string[] | undefined;
}

export interface CopyStatement extends Node {
  readonly kind: "copy";
  readonly query: QueryNode;
  readonly file: Expression;
  readonly options: readonly CopyOption[];
}

export interface CopyFromStatement extends Omit<CopyStatement, "kind" | "query"> {
  readonly kind: "copy-from";
  readonly table: NamedTable;
  readonly columns: readonly Identifier[] | undefined;
}

export type RowStatement = InsertStatement | UpdateStatement | DeleteStatement | MergeStatement;

export type CreateStatement =
  CreateTable | CreateFromQuery | CreateIndex | CreateSchema | CreateSequence | CreateType | CreateMacro;

export type Statement =
  | QueryStatement
  | RowStatement
  | CreateStatement
  | CopyStatement
  | CopyFromStatement
  | DropStatement
  | AlterStatement
  | CommentStatement
  | ExplainStatement
  | SetStatement
  | ResetStatement
  | CallStatement
  | TransactionStatement
  | CheckpointStatement
  | RefreshStatement
  | PrepareStatement
  | ExecuteStatement
  | DeallocateStatement
  | AttachStatement
  | DetachStatement
  | CreateSecret
  | DropSecret;
