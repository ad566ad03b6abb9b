import type { Span } from "../../../types/diagnostic.ts";
import type { Cursor } from "./cursor.ts";
import { syntaxError } from "./lexer.ts";

const METHODS = ["reservoir", "bernoulli", "system"] as const;

type Method = (typeof METHODS)[number];

interface Amount {
  readonly amount: number;
  readonly isPercentage: boolean;
}

export interface SampleNode extends Amount {
  /** A reservoir has just that many rows. Bernoulli takes or leaves each row by itself, and system may do so to runs. */
  readonly method: Method;
  readonly seed: number | undefined;
  readonly span: Span;
}

/** Takes a sample if these words start one: `10%`, `10% (method, seed)`, or `method(10%) REPEATABLE (seed)`. */
export function parseSample(cursor: Cursor, ...words: string[]): SampleNode | undefined {
  const start = cursor.peek();
  if (!cursor.accept(...words)) return undefined;
  const size = cursor.peek().kind === "number" ? parseSizeFirst(cursor) : parseMethodFirst(cursor);
  const { method, seed, amount, isPercentage } = size;
  const span = cursor.spanFrom(start);
  if (isPercentage && amount > 100) throw syntaxError("A sample's percentage must be from 0 to 100.", span);
  if (!isPercentage && method === "bernoulli") throw syntaxError("A bernoulli sample takes a percentage.", span);
  return { amount, isPercentage, method: isPercentage ? (method ?? "system") : "reservoir", seed, span };
}

type Written = Amount & { readonly method?: Method | undefined; readonly seed?: number | undefined };

function parseSizeFirst(cursor: Cursor): Written {
  const amount = parseAmount(cursor);
  if (!cursor.accept("(")) return amount;
  const method = parseMethod(cursor);
  const seed = cursor.accept(",") ? parseNumber(cursor) : undefined;
  cursor.expect(")");
  return { ...amount, method, seed };
}

function parseMethodFirst(cursor: Cursor): Written {
  const method = cursor.at("(") ? undefined : parseMethod(cursor);
  cursor.expect("(");
  const amount = parseAmount(cursor);
  cursor.expect(")");
  if (!cursor.accept("repeatable", "(")) return { ...amount, method };
  const seed = parseNumber(cursor);
  cursor.expect(")");
  return { ...amount, method, seed };
}

function parseMethod(cursor: Cursor): Method {
  const method = cursor.acceptOneOf(...METHODS);
  if (!method) throw cursor.unexpected("RESERVOIR, BERNOULLI or SYSTEM");
  return method;
}

function parseAmount(cursor: Cursor): Amount {
  const amount = parseNumber(cursor);
  return { amount, isPercentage: (cursor.acceptOneOf("%", "percent", "rows") ?? "rows") !== "rows" };
}

function parseNumber(cursor: Cursor): number {
  if (cursor.peek().kind !== "number") throw cursor.unexpected("a number");
  return Math.min(Number(cursor.next().text.replaceAll("_", "")), Number.MAX_SAFE_INTEGER);
}
