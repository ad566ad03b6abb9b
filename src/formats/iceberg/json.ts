import * as v from "valibot";
import { parseExactJson } from "../../types/exact-json.ts";
import { CorruptData } from "../binary/errors.ts";

export function parseJson(text: string, what: string): unknown {
  try {
    return parseExactJson(text);
  } catch {
    throw new CorruptData(`${what} is not valid JSON`);
  }
}

export const INT = v.pipe(v.number(), v.safeInteger());
export const LONG = v.pipe(
  v.union([INT, v.pipe(v.string(), v.regex(/^-?\d{1,20}$/))]),
  v.transform((digits) => BigInt(digits)),
);

export function shaped<Output>(schema: v.GenericSchema<unknown, Output>, value: unknown, what: string): Output {
  const result = v.safeParse(schema, value, { abortEarly: true });
  if (result.success) return result.output;
  const [issue] = result.issues;
  const path = v.getDotPath(issue);
  if (!path) throw new CorruptData(`${what} is not of the form that Iceberg gives it`);
  throw new CorruptData(`${what} has ${issue.input === undefined ? "no" : "an invalid"} "${path}"`);
}
