import { AGGREGATES, SCALAR_GROUPS, WINDOW_FUNCTIONS } from "../../functions/library.ts";
import { expressionName } from "../../lang/sql/names/expression.ts";
import { signaturesOf } from "../../lang/sql/signatures.ts";
import type { Constraint } from "../../lang/sql/statements/ast.ts";
import { columnsIn, findColumn, hasConstraint, type TableDefinition } from "../../lang/sql/statements/definition.ts";
import { type SqlType, typeName } from "../../types/sql-type.ts";
import { type Catalog, DATABASE, type Entry, type EntryOf, MAIN, TEMP } from "../catalog.ts";
import { CONSTRAINT_TYPES, constraintSql, defaultSql, generationSql } from "./definitions.ts";
import type { Row } from "./listing.ts";

export const DATABASE_OIDS = { [DATABASE]: 1, [TEMP]: 2, system: 0 };
const BINARY_PRECISIONS: Partial<Record<SqlType["id"], number>> = {
  TINYINT: 8,
  SMALLINT: 16,
  INTEGER: 32,
  BIGINT: 64,
  HUGEINT: 128,
  FLOAT: 24,
  DOUBLE: 53,
};
const NAME_ENDINGS: Readonly<Record<Constraint["kind"], string>> = {
  primary: "pkey",
  unique: "key",
  "not-null": "not_null",
  check: "check",
  foreign: "fkey",
};

/** What every listing says of an entry. */
export function commonColumns(catalog: Catalog, { kind, schema, name, oid, comment }: Entry): Row {
  const temporary = schema === TEMP;
  const database = temporary ? TEMP : DATABASE;
  return {
    [`${kind}_name`]: name,
    [`${kind}_oid`]: oid,
    database_name: database,
    database_oid: DATABASE_OIDS[database],
    schema_name: temporary ? MAIN : schema,
    schema_oid: catalog.at("schema", { schema, name: schema })!.oid,
    comment,
    tags: [],
    internal: false,
    temporary,
  };
}

export function definitionOf(entry: EntryOf<"table" | "view">): TableDefinition {
  return entry.kind === "table" ? entry.definition : { columns: entry.fields, constraints: [] };
}

export function columnRows(catalog: Catalog, entry: EntryOf<"table" | "view">): Row[] {
  const definition = definitionOf(entry);
  return definition.columns.map((column, i) => {
    const { name, type, comment } = column;
    const bits = BINARY_PRECISIONS[type.id];
    return {
      ...commonColumns(catalog, entry),
      ...(bits && { numeric_precision: bits, numeric_precision_radix: 2, numeric_scale: 0 }),
      ...(type.id === "DECIMAL" && {
        numeric_precision: type.precision,
        numeric_precision_radix: 10,
        numeric_scale: type.scale,
      }),
      table_name: entry.name,
      table_oid: entry.oid,
      column_name: name,
      column_index: i + 1,
      comment,
      column_default: defaultSql(column),
      is_nullable: !hasConstraint(definition, "not-null", name),
      data_type: typeName(type),
      is_generated: column.generated !== undefined,
      generation_expression: generationSql(column),
    };
  });
}

export function constraintRows(catalog: Catalog, table: EntryOf<"table">): Row[] {
  return table.definition.constraints.map((constraint) => {
    const names = columnsIn(constraint);
    const referenced = constraint.kind === "foreign" ? constraint.referenced : [];
    return {
      ...commonColumns(catalog, table),
      constraint_type: CONSTRAINT_TYPES[constraint.kind],
      constraint_text: constraintSql(constraint),
      expression: constraint.kind === "check" ? expressionName(constraint.condition) : null,
      constraint_column_indexes: names.map((name) => findColumn(table, name)),
      constraint_column_names: names,
      constraint_name: [table.name, ...names, ...referenced, NAME_ENDINGS[constraint.kind]].join("_").toLowerCase(),
      referenced_table: constraint.kind === "foreign" ? constraint.table.text : null,
      referenced_column_names: referenced,
    };
  });
}

let builtIn: Row[] | undefined;

export function builtInFunctions(): Row[] {
  const kinds = [
    ["scalar", Object.values(SCALAR_GROUPS).flat()],
    ["aggregate", AGGREGATES],
    ["window", WINDOW_FUNCTIONS],
  ] as const;
  return (builtIn ??= kinds.flatMap(([function_type, definitions]) =>
    definitions.flatMap((definition) => {
      const { name, aliases = [], doc, example } = definition;
      const forms = signaturesOf(definition).map((line) => /\((.*)\) → (.*)/.exec(line)!);
      return [name, ...aliases].flatMap((function_name) =>
        (forms.length > 0 ? forms : [[]]).map(([, params, return_type]) => ({
          database_name: "system",
          schema_name: MAIN,
          function_name,
          alias_of: function_name === name ? null : name,
          function_type,
          description: doc,
          tags: [],
          return_type,
          parameter_types: params?.match(/[^, ]+/g) ?? [],
          internal: true,
          examples: [example.sql],
        })),
      );
    }),
  ));
}

export function macroRows(catalog: Catalog, macro: EntryOf<"macro" | "table macro">): Row[] {
  return macro.overloads.map(({ parameters, body }) => ({
    ...commonColumns(catalog, macro),
    database_oid: null,
    function_name: macro.name,
    function_oid: macro.oid,
    function_type: macro.kind.replace(" ", "_"),
    parameters: parameters.map(({ name }) => name),
    parameter_types: parameters.map(({ type }) => type && typeName(type)),
    macro_definition: body.kind === "query" ? null : expressionName(body),
    examples: [],
  }));
}
