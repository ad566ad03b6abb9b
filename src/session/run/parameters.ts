import type { Parameter as Bound, QueryParameters } from "../../lang/sql/context.ts";
import type { Parameter, Parameters } from "../../types/api/request.ts";
import { QueryError } from "../../types/diagnostic.ts";
import { listType, mapType, structType } from "../../types/nested-type.ts";
import {
  BIGINT,
  BLOB,
  BOOLEAN,
  DOUBLE,
  HUGEINT,
  INTEGER,
  NULL,
  rangeContains,
  rangeOfType,
  rangeUnion,
  type SqlType,
  TIMESTAMP,
  UHUGEINT,
  UNSIGNED_BIAS,
  bitsRange,
  VARCHAR,
} from "../../types/sql-type.ts";
import type { SqlValue } from "../../types/value.ts";

const MAX_DEPTH = 100;

/** One type for several values, such as the elements of an array, and how each becomes a value of it. */
interface Reading {
  readonly type: SqlType;
  read(value: never): SqlValue;
}

function readOrNull(reading: Reading, value: Parameter | undefined): SqlValue {
  return value === null || value === undefined ? null : reading.read(value as never);
}

function numberReading(values: readonly (number | bigint)[]): Reading | undefined {
  if (values.some((value) => typeof value === "number" && !Number.isSafeInteger(value)))
    return { type: DOUBLE, read: Number };
  const range = values.map((value) => ({ min: BigInt(value), max: BigInt(value) })).reduce(rangeUnion);
  const candidates = values.every((value) => typeof value === "number") ? [INTEGER, BIGINT] : [BIGINT, HUGEINT];
  const type = candidates.find((candidate) => rangeContains(rangeOfType(candidate), range));
  if (type) return { type, read: BigInt };
  const readUnsigned = (value: number | bigint): bigint => BigInt(value) - UNSIGNED_BIAS;
  return rangeContains(bitsRange(128, false), range) ? { type: UHUGEINT, read: readUnsigned } : undefined;
}

function nestedReading(
  values: readonly Parameter[],
  child: (children: readonly Parameter[]) => Reading,
): Reading | undefined {
  if (values.every((value) => Array.isArray(value))) {
    const element = child(values.flat() as Parameter[]);
    return {
      type: listType(element.type),
      read: (list: Parameter[]) => Array.from(list, (each) => readOrNull(element, each)),
    };
  }
  if (values.every((value) => value instanceof Map && !value.has(null))) {
    const entries = values.flatMap((map) => [...(map as Map<Parameter, Parameter>)]);
    const [key, item] = [child(entries.map((entry) => entry[0])), child(entries.map((entry) => entry[1]))];
    return {
      type: mapType(key.type, item.type),
      read: (map: Map<Parameter, Parameter>) => Array.from(map, ([k, v]) => [readOrNull(key, k), readOrNull(item, v)]),
    };
  }
  if (!values.every((value) => Object.prototype.toString.call(value) === "[object Object]")) return undefined;
  const fieldOf = (object: Parameter, name: string): Parameter =>
    Object.hasOwn(object as object, name) ? (object as Record<string, Parameter>)[name]! : null;
  const names = [...new Set(values.flatMap((object) => Object.keys(object as object)))];
  const fields = names.map((name) => ({ name, ...child(values.map((object) => fieldOf(object, name))) }));
  return {
    type: structType(fields.map(({ name, type }) => ({ name, type }))),
    read: (object: Parameter) => fields.map((field) => readOrNull(field, fieldOf(object, field.name))),
  };
}

function asItIs(type: SqlType): Reading {
  return { type, read: (value) => value };
}

function flatReading(values: readonly Parameter[]): Reading | undefined {
  if (values.length === 0) return asItIs(NULL);
  if (values.every((value) => typeof value === "boolean")) return asItIs(BOOLEAN);
  if (values.every((value) => typeof value === "string")) return asItIs(VARCHAR);
  if (values.every((value) => value instanceof Uint8Array)) return asItIs(BLOB);
  if (values.every((value) => value instanceof Date && !Number.isNaN(value.getTime())))
    return { type: TIMESTAMP, read: (date: Date) => BigInt(date.getTime()) * 1000n };
  return values.every((value) => typeof value === "number" || typeof value === "bigint")
    ? numberReading(values)
    : undefined;
}

function bindParameter(value: Parameter, name: string | number): Bound {
  const readingOf = (given: readonly Parameter[], depth: number): Reading => {
    const values = [...new Set(given)].filter((each) => each !== null);
    const reading =
      flatReading(values) ??
      (depth < MAX_DEPTH ? nestedReading(values, (children) => readingOf(children, depth + 1)) : undefined);
    if (reading) return reading;
    throw new QueryError({
      code: "invalid-input",
      message: `Parameter $${name} has no SQL value.`,
      hint: "A parameter is null, a boolean, a number, a bigint of up to 128 bits, a string, a valid Date, a Uint8Array, or an array, object or Map of those. The elements of an array must be of one kind.",
    });
  };
  const reading = readingOf([value], 0);
  return { type: reading.type, value: readOrNull(reading, value) };
}

export function bindParameters(params: Parameters = []): QueryParameters {
  if (Array.isArray(params))
    return { positional: params.map((value: Parameter, i) => bindParameter(value, i + 1)), named: new Map() };
  return {
    positional: [],
    named: new Map(Object.entries(params).map(([name, value]) => [name, bindParameter(value as Parameter, name)])),
  };
}
