import type { Expr, Literal } from "../../expr/expr.ts";
import type { Query } from "../../plan/plan.ts";
import type { Relation } from "../../storage/scan/relation.ts";
import type { Table } from "../../storage/table/table.ts";
import type { Span } from "../../types/diagnostic.ts";
import type { Settings } from "../../types/settings.ts";
import type { SqlValue } from "../../types/value.ts";
import type { DatabaseFunctions } from "../dsl/tables/functions.ts";
import type { NamedTable, QueryNode } from "./ast.ts";
import type { Operand } from "./bind/expressions/operand.ts";
import type { Source } from "./bind/from.ts";
import { sameName } from "./bind/scope.ts";
import type { MacroOverload } from "./statements/ast.ts";
import type { TableDefinition } from "./statements/definition.ts";

/** A VARCHAR parameter behaves as a string literal does, taking on the type of what it meets. */
export type Parameter = Pick<Literal, "type" | "value">;

export interface QueryParameters {
  readonly positional: readonly Parameter[];
  /** Matched without regard to case. */
  readonly named: ReadonlyMap<string, Parameter>;
  /** Those of which a prepared plan takes only the type. Their values are filled in for each run. */
  readonly open?: ReadonlySet<number | string>;
}

export function findParameter({ positional, named }: QueryParameters, key: number | string): Parameter | undefined {
  return typeof key === "number" ? positional[key - 1] : [...named].find(([name]) => sameName(name, key))?.[1];
}

export type CatalogObject =
  | {
      readonly kind: "table";
      readonly name: string;
      readonly schema: string;
      readonly relation: Table;
      readonly definition: TableDefinition;
    }
  // `key` tells it from all other views, and `lookup` is for the names in it.
  | { readonly kind: "view"; readonly query: QueryNode; readonly key: string; readonly lookup?: BindContext["lookup"] }
  // Rows that a statement supplies to its own queries, or a table of an attached catalog.
  | {
      readonly kind: "rows";
      source(alias: NonNullable<NamedTable["alias"]> | string, span: Span): Source | Promise<Source>;
    };

/** All that the binder knows of the database. */
export interface BindContext {
  readonly settings: Settings;
  readonly params: QueryParameters;
  /** Undefined until some are registered. */
  readonly functions: DatabaseFunctions | undefined;
  /** Ignores case. Without `path`, a name such as `s.t` may include its schema. */
  readonly lookup: (name: string, path?: readonly string[]) => CatalogObject | undefined;
  readonly hasMacros: boolean;
  macro(kind: "macro" | "table macro", name: string, path: readonly string[]): readonly MacroOverload[] | undefined;
  /** Binds a function that reads the catalog. Undefined for any other. */
  call(name: string, args: readonly Operand[], span: Span): Expr | undefined;
  tableNames(): Iterable<string>;
  /** Runs a query whose rows decide what the statement means. Absent where statements are only checked. */
  rowsOf?(query: Query): Promise<SqlValue[][]>;
  openFile(name: string, span: Span, options?: Map<string, Literal>): Promise<Relation>;
  /** `name` and the keys of `named` are in lower case. */
  tableFunction(name: string, args: Literal[], named: Map<string, Literal>, span: Span): Promise<Relation>;
}
