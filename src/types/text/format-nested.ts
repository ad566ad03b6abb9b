import { isNested, type NestedType } from "../nested-type.ts";
import { isJson, type SqlType } from "../sql-type.ts";
import type { NestedValue, SqlValue } from "../value.ts";

/** Text that would be read back as something else if it stood bare inside a nested value. */
const NEEDS_QUOTES = /^$|^[ \t-\r]|[ \t-\r]$|^null$|["'(),:=[\\\]{}]/i;

export function inQuotes(text: string): string {
  return `'${text.replace(/['\\]/g, "\\$&")}'`;
}

export function bracketsOf(type: NestedType): readonly [string, string] {
  if (type.id === "STRUCT" && type.isTuple) return ["(", type.fields.length === 1 ? ",)" : ")"];
  return type.id === "STRUCT" || type.id === "MAP" ? ["{", "}"] : ["[", "]"];
}

/** `format` writes a child that is not NULL. */
export function formatNested(
  value: NestedValue,
  type: NestedType,
  format: (child: SqlValue, type: SqlType) => string,
): string {
  const write = (child: SqlValue, childType: SqlType): string => {
    if (child === null) return "NULL";
    const text = format(child, childType);
    const isBare = isNested(childType) || (isJson(childType) && type.id === "LIST");
    return !isBare && NEEDS_QUOTES.test(text) ? inQuotes(text) : text;
  };
  const writeItem = (item: SqlValue, position: number): string => {
    if (type.id === "MAP")
      return `${write((item as NestedValue)[0]!, type.key)}=${write((item as NestedValue)[1]!, type.value)}`;
    if (type.id !== "STRUCT") return write(item, type.element);
    const field = type.fields[position]!;
    return (type.isTuple ? "" : `${inQuotes(field.name)}: `) + write(item, field.type);
  };
  const [open, close] = bracketsOf(type);
  return open + value.map(writeItem).join(", ") + close;
}
