// What manifests tell of a column, as the summaries that a scan tests its filter against. A transform is turned round:
// a partition's value gives the range of the values that it can have come from, so no predicate has to be rewritten.

import { compareValues } from "../../expr/skipping.ts";
import type { Summary } from "../../storage/scan/relation.ts";
import { bytesOfValue } from "../../storage/values.ts";
import { concatBytes } from "../../types/bytes.ts";
import { isNested } from "../../types/nested-type.ts";
import { INTEGER, isFloat, type SqlType, TICKS_PER_DAY } from "../../types/sql-type.ts";
import { daysOfCivil } from "../../types/time/calendar.ts";
import { compareByteArrays, type SqlValue } from "../../types/value.ts";
import { summaryOfConstant } from "../many/file-set.ts";
import { bucketHash } from "./bucket.ts";
import type { Entry, PartitionSummary } from "./manifests.ts";
import type { PartitionField } from "./metadata.ts";
import type { FieldPath, TableField } from "./schema.ts";
import { valueOfAvro, valueOfBytes } from "./values.ts";

type Bound = SqlValue | undefined;
type Spec = readonly PartitionField[];

/** No UTF-8 has this byte, so it sorts after whatever follows a prefix. */
const PAST_ANY_TEXT = Uint8Array.of(0xff);
const NULLS: Summary = { hasNulls: true, hasValues: false };

/** The first hour of a period that is counted from 1970. */
const FIRST_HOURS = new Map<string, (period: number) => number>([
  ["year", (years): number => 24 * daysOfCivil({ year: 1970 + years, month: 1, day: 1 })],
  [
    "month",
    (months): number =>
      24 * daysOfCivil({ year: 1970 + Math.floor(months / 12), month: (((months % 12) + 12) % 12) + 1, day: 1 }),
  ],
  ["day", (days): number => 24 * days],
  ["hour", (hours): number => hours],
]);

/** The type of a transform's results. Undefined if they tell nothing, as for `void` or one that is not known. */
function resultType(transform: string, source: SqlType): SqlType | undefined {
  if (isNested(source) || source.id === "OPAQUE") return undefined;
  if (transform === "identity" || /^truncate\[[1-9]\d*\]$/.test(transform)) return source;
  return FIRST_HOURS.has(transform) || /^bucket\[[1-9]\d*\]$/.test(transform) ? INTEGER : undefined;
}

/** Of the values whose results lie from `lower` to `upper`. */
function sourcesOf(transform: string, type: SqlType, lower: Bound, upper: Bound): Summary {
  if (lower === undefined || upper === undefined) return {};
  if (transform === "identity") return ordered(type, lower, upper);
  const [name, argument] = transform.split(/[[\]]/) as [string, string];
  if (name === "truncate" && (type.id === "VARCHAR" || type.id === "BLOB"))
    return {
      min: lower,
      max: type.id === "VARCHAR" ? concatBytes([bytesOfValue(upper as string), PAST_ANY_TEXT]) : undefined,
    };
  if (typeof lower !== "bigint" || typeof upper !== "bigint") return {};
  // Truncating one of the least integers wraps round, to a number that is no multiple of the width.
  if (name === "truncate") return upper % BigInt(argument) ? {} : { min: lower, max: upper + BigInt(argument) - 1n };
  const [first, last] = [Number(lower), Number(upper)];
  if (name === "bucket") {
    const isWithin = (value: SqlValue): boolean => {
      const bucket = (bucketHash(value, type) & 0x7fffffff) % Number(argument);
      return bucket >= first && bucket <= last;
    };
    return isFloat(type) || type.id === "BOOLEAN" ? {} : { mayHoldAny: (values) => values.some(isWithin) };
  }
  const ticksPerDay = TICKS_PER_DAY[type.id];
  const [from, to] = [first > 0 ? first : first - 1, last + 1].map(FIRST_HOURS.get(name)!);
  if (!ticksPerDay || !Number.isSafeInteger(from) || !Number.isSafeInteger(to)) return {};
  // Early writers put a time before 1970 in the period after its own, hence the one more above.
  return { min: (BigInt(from!) * ticksPerDay) / 24n, max: (BigInt(to!) * ticksPerDay) / 24n - 1n };
}

/** Writers disagree on the order of UUIDs, and early ones let NaN into bounds. */
function ordered(type: SqlType, min: Bound, max: Bound): Summary {
  return type.id === "UUID" || Number.isNaN(min) || Number.isNaN(max) ? {} : { min, max };
}

function both(x: Summary, y: Summary): Summary {
  const tighter = (p: Bound, q: Bound, sign: number): Bound =>
    p === undefined || (q !== undefined && sign * compareValues(q, p) > 0) ? q : p;
  const tests = [x.mayHoldAny, y.mayHoldAny].filter((test) => test !== undefined);
  return {
    min: tighter(x.min, y.min, 1),
    max: tighter(x.max, y.max, -1),
    hasNulls: x.hasNulls === false ? false : (y.hasNulls ?? x.hasNulls),
    hasValues: x.hasValues === false ? false : (y.hasValues ?? x.hasValues),
    ...(tests.length > 0 && { mayHoldAny: (values) => tests.every((test) => test(values)) }),
  };
}

export function manifestSummary(
  partitions: readonly PartitionSummary[],
  spec: Spec,
  { id, type }: TableField,
): Summary {
  let summary: Summary = {};
  for (const [i, { sourceId, transform }] of spec.entries()) {
    const result = sourceId === id && partitions.length === spec.length && resultType(transform, type);
    if (!result) continue;
    const { hasNulls, mayHaveNaN, lower, upper } = partitions[i]!;
    const hidesNaN = isFloat(type) && mayHaveNaN;
    if (transform === "identity" && !hasNulls && !hidesNaN && lower && upper && compareByteArrays(lower, upper) === 0) {
      const constant = valueOfAvro(lower, type);
      if (constant !== undefined) return summaryOfConstant(constant, type);
    }
    const own = sourcesOf(transform, type, lower && valueOfBytes(lower, result), upper && valueOfBytes(upper, result));
    summary = both(summary, { ...own, hasNulls, ...(hidesNaN && { max: undefined }) });
  }
  return summary;
}

/** The value of a field in all of a file's rows, if the file is partitioned by the field itself. */
export function identityValue({ partition }: Entry, spec: Spec, { id, type }: TableField): Bound {
  const place = spec.findIndex(({ sourceId, transform }) => sourceId === id && transform === "identity");
  return place >= 0 && resultType("identity", type) ? valueOfAvro(partition[place], type) : undefined;
}

export function fileSummary(entry: Entry, spec: Spec, path: FieldPath): Summary {
  const field = path.at(-1)!;
  const { id, type } = field;
  const constant = identityValue(entry, spec, field);
  if (constant !== undefined) return summaryOfConstant(constant, type);
  let summary = metricsSummary(entry, path);
  for (const [i, { sourceId, transform }] of spec.entries()) {
    const result = sourceId === id && resultType(transform, type);
    const value = result ? valueOfAvro(entry.partition[i], result) : undefined;
    if (value !== undefined)
      summary = both(
        summary,
        value === null ? NULLS : { ...sourcesOf(transform, type, value, value), hasNulls: false },
      );
  }
  return summary;
}

function metricsSummary({ metrics, rowCount }: Entry, path: FieldPath): Summary {
  const { id, type } = path.at(-1)!;
  if (isNested(type) || type.id === "OPAQUE") return {};
  const [lower, upper] = [metrics.lower?.(id), metrics.upper?.(id)].map((bytes) =>
    bytes instanceof Uint8Array ? valueOfBytes(bytes, type) : undefined,
  );
  const nulls = metrics.nulls?.(id);
  if (nulls === rowCount) return NULLS;
  return {
    ...ordered(type, lower, upper),
    // NaN sorts last, and bounds leave it out.
    ...(isFloat(type) && metrics.nans?.(id) !== 0 && { max: undefined }),
    // Not every writer counts a NULL struct among its fields' NULLs.
    hasNulls: nulls === 0 && path.length === 1 ? false : undefined,
  };
}
