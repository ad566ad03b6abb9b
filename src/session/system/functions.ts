// The table functions that list what a database holds, with DuckDB's names and columns.

import { lastValue } from "../../functions/scalar/sequence.ts";
import { expressionName } from "../../lang/sql/names/expression.ts";
import type { Span } from "../../types/diagnostic.ts";
import type { Settings } from "../../types/settings.ts";
import { shownSetting } from "../../types/settings.ts";
import { type Catalog, DATABASE, MAIN, TEMP } from "../catalog.ts";
import { SECRET_FUNCTIONS, type Secrets } from "../remote/secrets.ts";
import { indexSql, sequenceSql, tableSql } from "./definitions.ts";
import type { Row } from "./listing.ts";
import { PRAGMAS } from "./pragmas.ts";
import { builtInFunctions, columnRows, commonColumns, constraintRows, DATABASE_OIDS, macroRows } from "./rows.ts";

export interface SystemContext {
  readonly catalog: Catalog;
  readonly settings: Settings;
  readonly secrets: Secrets;
  readonly span: Span;
}

export interface SystemFunction {
  readonly columns: string;
  /** The fewest and the most strings that it takes. */
  readonly arity?: readonly [number, number];
  readonly rows: (subject: SystemContext, args: readonly string[]) => Row[];
}

const PLACE = "database_name, database_oid BIGINT, schema_name, schema_oid BIGINT";
const TAGS = "tags MAP(VARCHAR, VARCHAR)";

export const SYSTEM_FUNCTIONS: Readonly<Record<string, SystemFunction>> = {
  ...PRAGMAS,
  ...SECRET_FUNCTIONS,
  duckdb_databases: {
    columns: `database_name, database_oid BIGINT, path, comment, ${TAGS}, internal BOOLEAN, type, readonly BOOLEAN`,
    rows: ({ catalog }) => [
      ...catalog.preferences.attached.map(({ name, address }) => ({
        database_name: name,
        path: address,
        tags: [],
        internal: false,
        type: "trino",
        readonly: true,
      })),
      ...Object.entries(DATABASE_OIDS)
        .sort(([a], [b]) => a.localeCompare(b))
        .map(([name, oid]) => ({
          database_name: name,
          database_oid: oid,
          tags: [],
          internal: name !== DATABASE,
          type: "x128",
          readonly: false,
        })),
    ],
  },
  duckdb_schemas: {
    columns: `oid BIGINT, database_name, database_oid BIGINT, schema_name, comment, ${TAGS}, internal BOOLEAN, sql, parent_schema,
      parent_schema_oid BIGINT`,
    rows: ({ catalog }) => [
      ...catalog.list("schema").map((each) => ({
        ...commonColumns(catalog, each),
        oid: each.oid,
        internal: [MAIN, TEMP].includes(each.name),
      })),
      ...["information_schema", MAIN, "pg_catalog"].map((schema_name) => ({
        database_name: "system",
        database_oid: 0,
        schema_name,
        tags: [],
        internal: true,
      })),
    ],
  },
  duckdb_tables: {
    columns: `${PLACE}, table_name, table_oid BIGINT, comment, ${TAGS}, internal BOOLEAN, temporary BOOLEAN,
      has_primary_key BOOLEAN, estimated_size BIGINT, column_count BIGINT, index_count BIGINT, check_constraint_count BIGINT, sql`,
    rows: ({ catalog }) =>
      catalog.list("table").map((table) => {
        const count = (...kinds: string[]): number =>
          table.definition.constraints.filter(({ kind }) => kinds.includes(kind)).length;
        return {
          ...commonColumns(catalog, table),
          has_primary_key: count("primary") > 0,
          estimated_size: table.relation.rowCount,
          column_count: table.definition.columns.length,
          index_count: count("primary", "unique", "foreign") + catalog.indexesOf(table).length,
          check_constraint_count: count("check"),
          sql: tableSql(table),
        };
      }),
  },
  duckdb_views: {
    columns: `${PLACE}, view_name, view_oid BIGINT, comment, ${TAGS}, internal BOOLEAN, temporary BOOLEAN, column_count BIGINT,
      sql, is_bound BOOLEAN`,
    rows: ({ catalog }) =>
      catalog.list("view").map((view) => ({
        ...commonColumns(catalog, view),
        column_count: view.fields.length,
        sql: `${view.text};`,
        is_bound: true,
      })),
  },
  duckdb_columns: {
    columns: `${PLACE}, table_name, table_oid BIGINT, column_name, column_index INTEGER, comment, internal BOOLEAN, column_default,
      is_nullable BOOLEAN, data_type, data_type_id BIGINT, character_maximum_length INTEGER, numeric_precision INTEGER,
      numeric_precision_radix INTEGER, numeric_scale INTEGER, ${TAGS}, is_generated BOOLEAN, generation_expression`,
    rows: ({ catalog }) => catalog.list("table", "view").flatMap((entry) => columnRows(catalog, entry)),
  },
  duckdb_constraints: {
    columns: `${PLACE}, table_name, table_oid BIGINT, constraint_index BIGINT, constraint_type, constraint_text, expression,
      constraint_column_indexes BIGINT[], constraint_column_names VARCHAR[], constraint_name, referenced_table,
      referenced_column_names VARCHAR[]`,
    rows: ({ catalog }) =>
      catalog
        .list("table")
        .flatMap((table) => constraintRows(catalog, table))
        .map((row, constraint_index) => ({ ...row, constraint_index })),
  },
  duckdb_indexes: {
    columns: `${PLACE}, index_name, index_oid BIGINT, table_name, table_oid BIGINT, comment, ${TAGS}, is_unique BOOLEAN,
      is_primary BOOLEAN, expressions, sql`,
    rows: ({ catalog }) =>
      catalog.list("index").map((index) => ({
        ...commonColumns(catalog, index),
        table_name: index.table,
        table_oid: catalog.at("table", { ...index, name: index.table })!.oid,
        is_unique: index.unique,
        is_primary: false,
        expressions: `[${index.keys.map(expressionName).join(", ")}]`,
        sql: indexSql(index),
      })),
  },
  duckdb_sequences: {
    columns: `${PLACE}, sequence_name, sequence_oid BIGINT, comment, ${TAGS}, temporary BOOLEAN, start_value BIGINT,
      min_value BIGINT, max_value BIGINT, increment_by BIGINT, cycle BOOLEAN, last_value BIGINT, sql`,
    rows: ({ catalog }) =>
      catalog.list("sequence").map((entry) => {
        const { start: start_value, min: min_value, max: max_value, increment: increment_by, cycle } = entry.sequence;
        const state = { last_value: lastValue(entry.sequence), sql: sequenceSql(entry) };
        return { ...commonColumns(catalog, entry), start_value, min_value, max_value, increment_by, cycle, ...state };
      }),
  },
  duckdb_types: {
    columns: `${PLACE}, type_oid BIGINT, type_name, logical_type, comment, ${TAGS}, internal BOOLEAN, labels VARCHAR[]`,
    rows: ({ catalog }) =>
      catalog.list("type").map((entry) => {
        const { type } = entry;
        return {
          ...commonColumns(catalog, entry),
          logical_type: type.id,
          labels: type.id === "ENUM" ? type.labels : null,
        };
      }),
  },
  duckdb_functions: {
    columns: `database_name, database_oid, schema_name, function_name, alias_of, function_type, description, comment, ${TAGS},
      return_type, parameters VARCHAR[], parameter_types VARCHAR[], varargs, macro_definition, has_side_effects BOOLEAN,
      internal BOOLEAN, extension_name, function_oid BIGINT, examples VARCHAR[], stability, categories VARCHAR[]`,
    rows: ({ catalog }) => [
      ...catalog.list("macro", "table macro").flatMap((macro) => macroRows(catalog, macro)),
      ...builtInFunctions(),
    ],
  },
  duckdb_settings: {
    columns: "name, value",
    rows: ({ settings }) =>
      Object.entries(settings).map(([name, value]) => ({ name, value: String(shownSetting(name, value)) })),
  },
  duckdb_variables: PRAGMAS.pragma_show_variables!,
};
