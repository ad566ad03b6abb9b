// The table functions that SHOW and PRAGMA stand for.

import { hasConstraint } from "../../lang/sql/statements/definition.ts";
import { typeName } from "../../types/sql-type.ts";
import { formatValue } from "../../types/text/format.ts";
import type { AttachedPlace } from "../attachment.ts";
import { type Catalog, DATABASE, TEMP } from "../catalog.ts";
import { splitName } from "../names.ts";
import { defaultSql } from "./definitions.ts";
import type { SystemFunction } from "./functions.ts";
import { commonColumns, DATABASE_OIDS, definitionOf } from "./rows.ts";

/** What SHOW TABLES lists, if that is in an attached catalog. */
export function placeShown(catalog: Catalog, path: readonly string[]): AttachedPlace | undefined {
  return path.length > 0 ? catalog.attachedPlace(path.map(String)) : catalog.preferences.used;
}

export const PRAGMAS: Readonly<Record<string, SystemFunction>> = {
  pragma_show_variables: {
    columns: "name, value, type",
    rows: ({ catalog }) =>
      [...catalog.preferences.variables.values()].map(({ name, value, type }) => ({
        name,
        value: value === null ? "NULL" : formatValue(value, type),
        type: typeName(type),
      })),
  },
  pragma_table_info: {
    columns: 'cid INTEGER, name, type, "notnull" BOOLEAN, dflt_value, pk BOOLEAN',
    arity: [1, 1],
    rows({ catalog, span }, [text]) {
      const name = { ...splitName(text!), span };
      const definition = definitionOf(
        catalog.require(catalog.find("view", name)?.kind === "view" ? "view" : "table", name),
      );
      return definition.columns.map((column, cid) => ({
        cid,
        name: column.name,
        type: typeName(column.type),
        notnull: hasConstraint(definition, "not-null", column.name),
        dflt_value: defaultSql(column),
        pk: hasConstraint(definition, "primary", column.name),
      }));
    },
  },
  pragma_show_tables: {
    columns: "name",
    arity: [0, 2],
    rows({ catalog, span }, path) {
      const place = placeShown(catalog, path);
      if (place)
        return place.attachment.tables
          .filter(({ schema }) => schema === (place.schema?.toLowerCase() ?? schema))
          .map(({ name }) => ({ name }));
      const isAll = path.length === 1 && path[0]!.toLowerCase() === DATABASE;
      const schemas =
        path.length > 0
          ? [catalog.schemaFor({ text: "", path, span }, false)]
          : [TEMP, ...catalog.preferences.searchPath];
      const shown = catalog
        .all("table", "view")
        .filter(({ schema }) => (isAll ? schema !== TEMP : schemas.includes(schema)));
      return shown
        .map(({ name }) => name)
        .sort()
        .map((name) => ({ name }));
    },
  },
  pragma_show_tables_expanded: {
    columns: "database, schema, name, column_names VARCHAR[], column_types VARCHAR[], temporary BOOLEAN",
    rows: ({ catalog }) => [
      ...catalog.preferences.attached.flatMap(({ name: database, tables }) =>
        tables.map(({ schema, name, fields }) => ({
          database,
          schema,
          name,
          column_names: fields?.map((field) => field.name),
          column_types: fields?.map(({ type }) => typeName(type)),
          temporary: false,
        })),
      ),
      ...catalog.list("table", "view").map((entry) => {
        const { database_name: database, schema_name: schema, temporary } = commonColumns(catalog, entry);
        const { columns } = definitionOf(entry);
        const column_names = columns.map(({ name }) => name);
        const column_types = columns.map(({ type }) => typeName(type));
        return { database, schema, name: entry.name, column_names, column_types, temporary };
      }),
    ],
  },
  pragma_show_databases: {
    columns: "database_name",
    rows: ({ catalog }) =>
      [DATABASE, ...catalog.preferences.attached.map(({ name }) => name)]
        .sort()
        .map((database_name) => ({ database_name })),
  },
  pragma_database_list: {
    columns: "seq BIGINT, name, file",
    rows: () => [{ seq: DATABASE_OIDS[DATABASE], name: DATABASE }],
  },
  pragma_show_schemas: {
    columns: "database_name, schema_name, current BOOLEAN",
    rows({ catalog }) {
      const { attached, used, searchPath } = catalog.preferences;
      return [
        ...attached.flatMap((each) =>
          each.schemas.map((name) => ({
            database_name: each.name,
            schema_name: name,
            current: used?.attachment === each && used.schema?.toLowerCase() === name,
          })),
        ),
        ...catalog
          .list("schema")
          .filter(({ name }) => name !== TEMP)
          .map(({ name }) => ({
            database_name: DATABASE,
            schema_name: name,
            current: !used && name === searchPath[0],
          })),
      ];
    },
  },
};
