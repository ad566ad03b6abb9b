// The catalog's entries as SQL, spelt as DuckDB spells them.

import { lastValue } from "../../functions/scalar/sequence.ts";
import { expressionName } from "../../lang/sql/names/expression.ts";
import type { Constraint } from "../../lang/sql/statements/ast.ts";
import { hasConstraint, type TableColumn } from "../../lang/sql/statements/definition.ts";
import { quoteName } from "../../types/names/keywords.ts";
import { withoutSecrets } from "../../types/secrets.ts";
import { typeName } from "../../types/sql-type.ts";
import { type EntryOf, MAIN, type QualifiedName, type TableEntry, TEMP } from "../catalog.ts";

export const CONSTRAINT_TYPES: Readonly<Record<Constraint["kind"], string>> = {
  primary: "PRIMARY KEY",
  unique: "UNIQUE",
  "not-null": "NOT NULL",
  check: "CHECK",
  foreign: "FOREIGN KEY",
};

function fullName({ schema, name }: QualifiedName): string {
  return (schema === MAIN || schema === TEMP ? [name] : [schema, name]).map(quoteName).join(".");
}

function nameList(names: readonly string[]): string {
  return `(${names.map(quoteName).join(", ")})`;
}

export function constraintSql(constraint: Constraint): string {
  const type = CONSTRAINT_TYPES[constraint.kind];
  if (constraint.kind === "check") return `${type}(${expressionName(constraint.condition)})`;
  if (constraint.kind !== "foreign") return constraint.kind === "not-null" ? type : type + nameList(constraint.columns);
  const parent = fullName({ schema: constraint.table.path[0]!, name: constraint.table.text });
  return `${type} ${nameList(constraint.columns)} REFERENCES ${parent}${nameList(constraint.referenced)}`;
}

export function generationSql({ generated, type }: TableColumn): string | undefined {
  return generated && `CAST(${expressionName(generated)} AS ${typeName(type)})`;
}

export function defaultSql(column: TableColumn): string | undefined {
  return column.default ? expressionName(column.default) : generationSql(column);
}

export function tableSql({ definition, materialised, ...place }: TableEntry): string {
  if (materialised) return `${withoutSecrets(materialised.text)};`;
  const { columns, constraints } = definition;
  const ownerOf = (each: Constraint): string | undefined =>
    each.kind !== "check" && each.kind !== "foreign" && each.columns.length === 1 ? each.columns[0] : undefined;
  const columnSql = ({ name, type, default: value, generated }: TableColumn): string => {
    const isImplied = ({ kind }: Constraint): boolean =>
      kind === "not-null" && hasConstraint(definition, "primary", name);
    return [
      `${quoteName(name)} ${typeName(type)}`,
      ...(value ? [`DEFAULT(${expressionName(value)})`] : []),
      ...(generated ? [`GENERATED ALWAYS AS(${expressionName(generated)})`] : []),
      ...constraints
        .filter((each) => ownerOf(each) === name && !isImplied(each))
        .map(({ kind }) => CONSTRAINT_TYPES[kind]),
    ].join(" ");
  };
  const items = [
    ...columns.map(columnSql),
    ...constraints.filter((each) => ownerOf(each) === undefined).map(constraintSql),
  ];
  return `CREATE ${place.schema === TEMP ? "TEMP " : ""}TABLE ${fullName(place)}(${items.join(", ")});`;
}

export function indexSql({ schema, name, table, unique, keys }: EntryOf<"index">): string {
  const target = `${fullName({ schema, name: table })}(${keys.map(expressionName).join(", ")})`;
  return `CREATE ${unique ? "UNIQUE " : ""}INDEX ${quoteName(name)} ON ${target};`;
}

export function sequenceSql({ sequence, ...place }: EntryOf<"sequence">): string {
  const { start, increment, min, max, cycle } = sequence;
  const next = (lastValue(sequence) ?? start - increment) + increment;
  const options = `INCREMENT BY ${increment} MINVALUE ${min} MAXVALUE ${max} START ${next} ${cycle ? "" : "NO "}CYCLE`;
  return `CREATE SEQUENCE ${fullName(place)} ${options};`;
}
