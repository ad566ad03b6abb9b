import { QueryError } from "../types/diagnostic.ts";
import { BOOLEAN } from "../types/sql-type.ts";
import { tryParseValue } from "../types/text/parse.ts";
import type { FileOptions } from "./format.ts";

export function invalidOption(message: string): QueryError {
  return new QueryError({ code: "invalid-input", message });
}

/** Undefined if it is not given. A number or a string stands for what it is as a BOOLEAN. */
export function flagOption(options: FileOptions, name: string): boolean | undefined {
  const value = options.get(name)?.value;
  if (value === undefined || typeof value === "boolean") return value;
  if (typeof value === "bigint") return value !== 0n;
  const flag = typeof value === "string" ? tryParseValue(value, BOOLEAN) : undefined;
  if (typeof flag !== "boolean") throw invalidOption(`The option ${name} must be true or false.`);
  return flag;
}
