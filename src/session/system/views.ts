// The views that every database has, in terms of its table functions.

import type { CatalogObject } from "../../lang/sql/context.ts";
import { parseStatements } from "../../lang/sql/parse/parser.ts";
import type { QueryStatement } from "../../lang/sql/statements/ast.ts";
import { unsupported } from "../../types/diagnostic.ts";
import { DATABASE, MAIN, TEMP } from "../catalog.ts";

export const SYSTEM_SCHEMAS = ["information_schema", "pg_catalog", "system"];

/** Columns that the standard asks for, and that say nothing here. */
function nullColumns(names: string, type = "VARCHAR"): string {
  return names.replaceAll(/(\w+)\s*/g, `NULL::${type} AS $1, `).slice(0, -2);
}

const TABLE = "database_name AS table_catalog, schema_name AS table_schema";
const CONSTRAINT = "database_name AS constraint_catalog, schema_name AS constraint_schema, constraint_name";
const CONSTRAINED_COLUMNS = `(SELECT *, unnest(constraint_column_names) AS column_name FROM duckdb_constraints())`;

const INFORMATION_SCHEMA = new Map(
  Object.entries({
    schemata: `SELECT database_name AS catalog_name, schema_name, 'x128' AS schema_owner,
      ${nullColumns("default_character_set_catalog default_character_set_schema default_character_set_name sql_path")}
      FROM duckdb_schemas()`,
    tables: `SELECT ${TABLE}, table_name, table_type,
      ${nullColumns("self_referencing_column_name reference_generation")},
      ${nullColumns("user_defined_type_catalog user_defined_type_schema user_defined_type_name")},
      if(table_type = 'VIEW', 'NO', 'YES') AS is_insertable_into, 'NO' AS is_typed,
      if(table_type = 'LOCAL TEMPORARY', 'PRESERVE', NULL) AS commit_action, comment AS TABLE_COMMENT
      FROM (SELECT database_name, schema_name, table_name, comment, if(temporary, 'LOCAL TEMPORARY', 'BASE TABLE') AS table_type
        FROM duckdb_tables() UNION ALL SELECT database_name, schema_name, view_name, comment, 'VIEW' FROM duckdb_views())`,
    columns: `SELECT ${TABLE}, table_name, column_name, column_index AS ordinal_position, column_default,
      if(c.is_nullable, 'YES', 'NO') AS is_nullable, data_type, character_maximum_length, ${nullColumns("character_octet_length", "INTEGER")},
      numeric_precision, numeric_precision_radix, numeric_scale, ${nullColumns("datetime_precision", "INTEGER")},
      ${nullColumns("interval_type")}, ${nullColumns("interval_precision", "INTEGER")},
      ${nullColumns(`character_set_catalog character_set_schema character_set_name collation_catalog collation_schema collation_name
        domain_catalog domain_schema domain_name udt_catalog udt_schema udt_name scope_catalog scope_schema scope_name`)},
      ${nullColumns("maximum_cardinality", "BIGINT")}, ${nullColumns("dtd_identifier")}, ${nullColumns("is_self_referencing is_identity", "BOOLEAN")},
      ${nullColumns("identity_generation identity_start identity_increment identity_maximum identity_minimum")},
      ${nullColumns("identity_cycle", "BOOLEAN")}, if(c.is_generated, 'ALWAYS', 'NEVER') AS is_generated, generation_expression,
      ${nullColumns("is_updatable", "BOOLEAN")}, comment AS COLUMN_COMMENT FROM duckdb_columns() c`,
    views: `SELECT ${TABLE}, view_name AS table_name, sql AS view_definition, 'NONE' AS check_option, 'NO' AS is_updatable,
      'NO' AS is_insertable_into, 'NO' AS is_trigger_updatable, 'NO' AS is_trigger_deletable, 'NO' AS is_trigger_insertable_into
      FROM duckdb_views()`,
    table_constraints: `SELECT ${CONSTRAINT}, ${TABLE}, table_name,
      if(c.constraint_type = 'NOT NULL', 'CHECK', c.constraint_type) AS constraint_type, 'NO' AS is_deferrable,
      'NO' AS initially_deferred, 'YES' AS enforced, 'YES' AS nulls_distinct FROM duckdb_constraints() c`,
    key_column_usage: `SELECT ${CONSTRAINT}, ${TABLE}, table_name, column_name,
      list_position(constraint_column_names, column_name)::BIGINT AS ordinal_position,
      if(constraint_type = 'FOREIGN KEY', ordinal_position, NULL) AS position_in_unique_constraint
      FROM ${CONSTRAINED_COLUMNS} WHERE constraint_type NOT IN ('CHECK', 'NOT NULL')`,
    constraint_column_usage: `SELECT ${TABLE}, table_name, column_name, ${CONSTRAINT}, constraint_type, constraint_text
      FROM ${CONSTRAINED_COLUMNS} WHERE constraint_type <> 'NOT NULL'`,
    check_constraints: `SELECT ${CONSTRAINT},
      if(constraint_type = 'CHECK', constraint_text, constraint_column_names[1] || ' IS NOT NULL') AS check_clause
      FROM duckdb_constraints() WHERE constraint_type IN ('CHECK', 'NOT NULL')`,
    referential_constraints: `SELECT f.database_name AS constraint_catalog, f.schema_name AS constraint_schema, f.constraint_name,
      k.database_name AS unique_constraint_catalog, k.schema_name AS unique_constraint_schema,
      k.constraint_name AS unique_constraint_name, 'NONE' AS match_option, 'NO ACTION' AS update_rule, 'NO ACTION' AS delete_rule
      FROM duckdb_constraints() f JOIN duckdb_constraints() k ON f.schema_oid = k.schema_oid
        AND f.referenced_table = k.table_name AND f.referenced_column_names = k.constraint_column_names
      WHERE k.constraint_type IN ('PRIMARY KEY', 'UNIQUE')`,
  }),
);

const SQLITE_MASTER = `SELECT 'table' AS type, table_name AS name, table_name AS tbl_name, 0 AS rootpage, sql FROM duckdb_tables()
  UNION ALL SELECT 'view', view_name, view_name, 0, sql FROM duckdb_views()
  UNION ALL SELECT 'index', index_name, table_name, 0, sql FROM duckdb_indexes()`;

const UNQUALIFIED = new Map([
  ["sqlite_master", SQLITE_MASTER],
  ["sqlite_schema", SQLITE_MASTER],
  ["duckdb_constraints", "FROM duckdb_constraints()"],
  ["duckdb_indexes", "FROM duckdb_indexes()"],
  ...["columns", "databases", "schemas", "tables", "types", "views"].map(
    (name) => [`duckdb_${name}`, `FROM duckdb_${name}() WHERE NOT internal`] as const,
  ),
]);

export function systemView(text: string, written: readonly string[]): CatalogObject | undefined {
  const name = text.toLowerCase();
  const path = written.map((part) => part.toLowerCase());
  const schema = path.filter((part) => ![DATABASE, TEMP, "system", MAIN].includes(part)).join(".");
  const sql = (schema === "information_schema" ? INFORMATION_SCHEMA : schema === "" ? UNQUALIFIED : undefined)?.get(
    name,
  );
  if (!sql && SYSTEM_SCHEMAS.includes(schema)) throw unsupported(`The view ${schema}.${name}`);
  if (!sql) return undefined;
  return { kind: "view", query: (parseStatements(sql)[0] as QueryStatement).query, key: `${schema}.${name}` };
}
