import { type CatalogColumn, isNumberColumn } from "../../types/api/results.ts";
import { quoteIfNeeded } from "../../types/names/keywords.ts";

/** From a value to a part of it: a field, as the SQL that follows the value, or each of its elements, keys or values. */
type Step = { readonly field: string } | "elements" | "keys" | "values";

/** A column, or a part of one at any depth. */
export interface Part {
  readonly label: string;
  readonly column: CatalogColumn;
  /** The name of the column that it is in. */
  readonly root: string;
  readonly steps: readonly Step[];
}

export type Family = "number" | "date" | "time" | "boolean" | "text" | "bytes" | "struct" | "list" | "map" | "other";

export function familyOf(column: CatalogColumn): Family {
  const { type, nested } = column;
  if (nested) return nested.kind;
  if (isNumberColumn(column)) return "number";
  if (/^(DATE|TIMESTAMP)/.test(type)) return "date";
  if (/^(TIME|INTERVAL)/.test(type)) return "time";
  if (/^(VARCHAR|JSON)/.test(type)) return "text";
  return type === "BOOLEAN" ? "boolean" : type === "BLOB" ? "bytes" : "other";
}

/** Without what a nested type or an enum holds. */
export function shortType({ type, nested }: CatalogColumn): string {
  if (nested?.kind === "list") return shortType(nested.members[0]!) + type.slice(type.lastIndexOf("["));
  return type.replace(/^(STRUCT|TUPLE|MAP|ENUM)\(.*/s, "$1").replace(" WITH TIME ZONE", "TZ");
}

export function wholeColumn(column: CatalogColumn): Part {
  return { label: column.name, column, root: column.name, steps: [] };
}

/** The fields of a list of structs are the list's own parts. */
export function partsOf({ column: { nested }, root, steps }: Part): Part[] {
  return (nested?.members ?? []).flatMap((column, i) => {
    const field = column.name ? `.${quoteIfNeeded(column.name)}` : `[${i + 1}]`;
    const step = ({ struct: { field }, list: "elements", map: i === 0 ? "keys" : "values" } as const)[nested!.kind];
    const part = { label: column.name || String(i + 1), column, root, steps: [...steps, step] };
    return step === "elements" && column.nested?.kind === "struct" ? partsOf(part) : part;
  });
}

function sequenceOf(value: string, step: Step & string): string {
  return step === "elements" ? value : `map_${step}(${value})`;
}

/** An expression for it. Of a list or a map, it takes the first entry. */
export function expressionOf({ root, steps }: Part): string {
  return steps.reduce<string>(
    (value, step) => (typeof step === "string" ? `${sequenceOf(value, step)}[1]` : value + step.field),
    quoteIfNeeded(root),
  );
}

/** Whether it has a value for each entry of a list or a map, and not one for each row. */
export function isRepeated({ steps }: Part): boolean {
  return steps.some((step) => typeof step === "string");
}

/** A subquery with every value that it has in the source, or in so many rows of that, as the column `v`. */
export function valuesOf({ root, steps }: Part, source: string, rowLimit?: number): string {
  let value = `t.${quoteIfNeeded(root)}`;
  let from = `${source} AS t${rowLimit ? ` LIMIT ${rowLimit}` : ""}`;
  for (const step of steps) {
    if (typeof step !== "string") value += step.field;
    else
      [value, from] = [
        "t.v",
        `(SELECT unnest(${sequenceOf("v", step)}) AS v FROM (SELECT ${value} AS v FROM ${from})) AS t`,
      ];
  }
  return `(SELECT ${value} AS v FROM ${from})`;
}
