import { castFunction } from "../../functions/casts/cast.ts";
import { commonLayout, exactLayout, type Layout, layoutOfType, widthOf } from "../../storage/layout.ts";
import type { MorselSource } from "../../storage/scan/morsel.ts";
import type { Scan } from "../../storage/scan/relation.ts";
import type { ColumnCost } from "../../storage/scan/sieve.ts";
import { sumOf } from "../../types/collections.ts";
import { QueryError } from "../../types/diagnostic.ts";
import { type Field, sameType, type SqlType } from "../../types/sql-type.ts";
import type { SqlValue } from "../../types/value.ts";

/** Where a column comes from: a column of the file's own scan, or one value for all its rows. */
export type Feed = { readonly column: number; readonly type: SqlType } | { readonly value: SqlValue };

export interface ScannedFile {
  readonly name: string;
  readonly scan: Scan;
  readonly feeds: readonly Feed[];
}

export interface FileSource {
  readonly name: string;
  readonly source: MorselSource;
  readonly layouts: readonly Layout[];
  readonly feeds: readonly Feed[];
}

export interface TargetColumn extends Field {
  readonly layout: Layout;
}

/** The morsels of many files' scans, each brought into the same layouts, so that one pipeline serves them all. */
export interface FileSetSource extends MorselSource {
  readonly kind: "files";
  readonly columns: readonly TargetColumn[];
  readonly files: readonly FileSource[];
  /** Two numbers a morsel: its file, and its number there. */
  readonly morsels: Uint32Array;
  readonly timeZone: string;
}

export function joinScans(
  fields: readonly Field[],
  scanned: readonly ScannedFile[],
  timeZone: string,
): Omit<Scan, "close"> {
  const files = scanned
    .filter(({ scan }) => scan.source.morselCount > 0)
    .map(({ name, scan: { source, layouts }, feeds }) => ({ name, source, layouts, feeds }));
  const columns = fields.map((field, i) => ({
    name: field.name,
    type: field.type,
    layout: layoutForAll(field, files, i),
  }));
  const morsels = Uint32Array.from(
    files.flatMap(({ source }, file) => Array.from({ length: source.morselCount }, (_, i) => [file, i]).flat()),
  );
  const rowCount = files.reduce((rows, { source }) => rows + source.rowCount, 0);
  const source: FileSetSource = {
    kind: "files",
    morselCount: morsels.length / 2,
    rowCount,
    maxRows: files.reduce((rows, { source: own }) => rows + (own.maxRows ?? own.rowCount), 0),
    columns,
    files,
    morsels,
    timeZone,
  };
  const plans = scanned.flatMap(({ scan }) => scan.files ?? []);
  const costs = fields.map((_, position) => costInAll(scanned, position));
  return { layouts: columns.map(({ layout }) => layout), source, costs, files: plans.length > 0 ? plans : undefined };
}

function costInAll(scanned: readonly ScannedFile[], position: number): ColumnCost {
  const costs = scanned.flatMap(({ scan, feeds }) => {
    const feed = feeds[position]!;
    return ("column" in feed && scan.costs?.[feed.column]) || [];
  });
  return {
    bytes: sumOf(costs, ({ bytes }) => bytes),
    hasDictionaries: costs.some((cost) => cost.hasDictionaries),
    hasPages: costs.some((cost) => cost.hasPages),
  };
}

export function unconvertible(error: QueryError, file: string, column: string): QueryError {
  return new QueryError({
    code: error.code,
    message: `The column "${column}" of "${file}" does not fit the type that it has in the files before it. ${error.message}`,
    hint: "With union_by_name = true, a column takes a type that holds the values of every file.",
  });
}

function layoutForAll({ name, type }: Field, files: readonly FileSource[], position: number): Layout {
  const layouts = files.map(({ name: file, feeds, layouts: own }) => {
    const feed = feeds[position]!;
    if ("value" in feed) return feed.value === null ? undefined : layoutOfValue(feed.value, type);
    if (sameType(feed.type, type)) return own[feed.column]!;
    try {
      castFunction(feed.type, type);
    } catch (error) {
      throw error instanceof QueryError ? unconvertible(error, file, name) : error;
    }
    return layoutOfType(type, true);
  });
  const filled = layouts.filter((layout) => layout !== undefined);
  if (filled.length === 0) return layoutOfType(type, true);
  const common = filled.reduce(widerLayout, filled[0]!);
  return { ...common, nullable: common.nullable || filled.length < layouts.length };
}

/** A string becomes a dictionary of one entry, so that whatever is computed from it is computed once. */
function layoutOfValue(value: SqlValue, type: SqlType): Layout {
  if (typeof value === "bigint") return exactLayout({ min: value, max: value }, false);
  return typeof value === "string" ? { kind: "dictionary", stored: "u8", nullable: false } : layoutOfType(type, false);
}

function widerLayout(x: Layout, y: Layout): Layout {
  if (x.kind === "dictionary" && y.kind === "dictionary")
    return {
      kind: "dictionary",
      stored: widthOf(x) > widthOf(y) ? x.stored : y.stored,
      nullable: x.nullable || y.nullable,
    };
  const common = commonLayout(x, y);
  return common.kind === "text" ? { ...common, transient: true } : common;
}
