import { compareValues } from "../../expr/skipping.ts";
import type { Checkpoint } from "../../storage/scan/morsel.ts";
import type { Relation, Scan, ScanRequest, Summary } from "../../storage/scan/relation.ts";
import { QueryError } from "../../types/diagnostic.ts";
import { fieldPosition, isNested, type StructType } from "../../types/nested-type.ts";
import type { Parts } from "../../types/parts.ts";
import { type Field, sameType, type SqlType } from "../../types/sql-type.ts";
import type { SqlValue } from "../../types/value.ts";
import type { Members } from "./members.ts";
import { type Feed, joinScans, type ScannedFile } from "./source.ts";

/** Where one file has a column's values. An error is due only if a query reads that column of that file. */
export type Input =
  | { readonly position: number; readonly type: SqlType }
  | { readonly value: SqlValue }
  | { readonly error: () => QueryError };

/** It has one value for each file, or else is stored in them. */
export type SetColumn = Field &
  ({ readonly values: readonly SqlValue[] } | { readonly inputIn: (file: Relation) => Input });

/** Where there are enough files to keep every worker busy, cutting them smaller only makes workers wait for each other. */
const LARGE_MORSEL_ROWS = 2 ** 17;
const ENOUGH_MORSELS = 16;

/** Files that are read one after another, as one relation. */
export class FileSet implements Relation {
  readonly name: string;
  readonly fields: readonly Field[];
  readonly verifyGuesses?: NonNullable<Relation["verifyGuesses"]>;
  private readonly members: Members;
  /** The fields of structs, and narrowed columns, are added as they are asked for. */
  private readonly columns: SetColumn[];
  private readonly fieldPositions = new Map<string, number>();
  private readonly summaries: Summary[] = [];
  private readonly timeZone: string;
  private isPrepared = false;

  constructor(name: string, members: Members, columns: SetColumn[], timeZone: string) {
    this.name = name;
    this.members = members;
    this.columns = columns;
    this.timeZone = timeZone;
    this.fields = columns.map((column) => ({ name: column.name, type: column.type }));
    if (members.opened.get(0)!.verifyGuesses)
      this.verifyGuesses = async (what, checkpoint): Promise<boolean> => {
        if (!this.isPrepared && (await members.openLate(() => true, checkpoint))) return true;
        let hasChanged = false;
        for (const file of members.opened.values()) if (await file.verifyGuesses!(what, checkpoint)) hasChanged = true;
        return hasChanged;
      };
  }

  get isColumnar(): boolean | undefined {
    return this.members.opened.get(0)!.isColumnar;
  }

  get rowCount(): number {
    return this.members.rowCount;
  }

  fieldOf(position: number, field: number): number | undefined {
    const key = `${position} ${field}`;
    if (this.fieldPositions.has(key)) return this.fieldPositions.get(key);
    const struct = this.columns[position]!;
    if ("values" in struct) return undefined;
    const { name, type } = (struct.type as StructType).fields[field]!;
    const storedIn = (file: Relation): Input | undefined => inputOfField(file, struct.inputIn(file), name);
    if (![...this.members.opened.values()].every(storedIn)) return undefined;
    const inputIn = (file: Relation): Input => storedIn(file) ?? { error: () => unlikeStruct(file.name, struct.name) };
    this.fieldPositions.set(key, this.columns.length);
    return this.columns.push({ name: `${struct.name}.${name}`, type, inputIn }) - 1;
  }

  narrowed(position: number, parts: Parts): number | undefined {
    const whole = this.columns[position]!;
    if ("values" in whole || !this.isColumnar) return undefined;
    const inputIn = (file: Relation): Input => {
      const input = whole.inputIn(file);
      if (!("position" in input) || !sameType(input.type, whole.type)) return input;
      return { ...input, position: file.narrowed?.(input.position, parts) ?? input.position };
    };
    return this.columns.push({ ...whole, inputIn }) - 1;
  }

  summary(position: number): Summary {
    return (this.summaries[position] ??= this.summarise(position));
  }

  async prepare(ruledOutBy: ScanRequest["ruledOutBy"], checkpoint: Checkpoint): Promise<void> {
    const isWanted = (index: number): boolean =>
      !ruledOutBy?.((position) => this.summaryIn(index, position, () => ({})));
    this.isPrepared = true;
    if (await this.members.openLate(isWanted, checkpoint))
      throw new QueryError({
        code: "stale-plan",
        message: `The files of "${this.name}" have other columns than the first.`,
      });
  }

  async scan(request: ScanRequest): Promise<Scan> {
    const columns = request.columns.map((position) => this.columns[position]!);
    const morselRows = morselRowsAmongFiles(request, this.rowCount);
    // The files read their indexes side by side.
    const outcomes = await Promise.allSettled(
      Array.from({ length: this.members.count }, (_, index) => this.scanFile(index, { ...request, morselRows })),
    );
    const scanned = outcomes.flatMap((outcome) => (outcome.status === "fulfilled" ? (outcome.value ?? []) : []));
    const close = (): void => scanned.forEach(({ scan }) => scan.close());
    try {
      for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;
      return { ...joinScans(columns, scanned, this.timeZone), close };
    } catch (error) {
      close();
      throw error;
    }
  }

  /** Undefined if the values that the file has for all its rows rule it out. */
  private async scanFile(index: number, request: ScanRequest): Promise<ScannedFile | undefined> {
    const mayMatch: ScanRequest["mayMatch"] = (summaryOf) =>
      request.mayMatch((position) => this.summaryIn(index, position, summaryOf));
    const ruledOutBy: ScanRequest["ruledOutBy"] =
      request.ruledOutBy &&
      ((summaryOf) => request.ruledOutBy!((position) => this.summaryIn(index, position, summaryOf)));
    const inputs = request.columns.map((position) => this.inputOf(index, this.columns[position]!));
    if (inputs.some((input) => !input || !("position" in input)) && !mayMatch(() => ({}))) return undefined;
    const file = this.members.opened.get(index)!;
    const positions: number[] = [];
    const feeds = (inputs as Input[]).map((input): Feed => {
      if ("error" in input) throw input.error();
      return "value" in input ? input : { column: positions.push(input.position) - 1, type: input.type };
    });
    return { name: file.name, feeds, scan: await file.scan({ ...request, columns: positions, mayMatch, ruledOutBy }) };
  }

  /** Undefined until the file is opened. */
  private inputOf(index: number, column: SetColumn): Input | undefined {
    const file = this.members.opened.get(index);
    return "values" in column ? { value: column.values[index]! } : file && column.inputIn(file);
  }

  private summarise(position: number): Summary {
    const { opened, count } = this.members;
    const summaries = Array.from({ length: count }, (_, index) =>
      this.summaryIn(index, position, (own) => opened.get(index)!.summary(own)),
    );
    if (opened.size === count || "values" in this.columns[position]!) return unite(summaries, this.rowCount);
    // A column whose values mostly differ in the first file is taken to have new ones in each.
    const { distinct } = summaries[0]!;
    return { distinct: distinct && (2 * distinct > opened.get(0)!.rowCount ? distinct * count : distinct) };
  }

  private summaryIn(index: number, position: number, ownSummary: (position: number) => Summary): Summary {
    const { type } = this.columns[position]!;
    const input = this.inputOf(index, this.columns[position]!);
    if (!input || "error" in input) return {};
    if ("position" in input) return sameType(input.type, type) ? ownSummary(input.position) : {};
    return summaryOfConstant(input.value, type);
  }
}

export function summaryOfConstant(value: SqlValue, type: SqlType): Summary {
  if (value === null) return { constant: null, hasNulls: true, hasValues: false };
  const bound = isNested(type) || type.id === "INTERVAL" ? undefined : value;
  return { constant: value, min: bound, max: bound, hasNulls: false, hasValues: true, distinct: 1 };
}

export function morselRowsAmongFiles({ morselRows }: ScanRequest, rowCount: number): number {
  return Math.max(morselRows, Math.min(LARGE_MORSEL_ROWS, rowCount / ENOUGH_MORSELS) | 0);
}

/** Undefined if the file does not store the field apart. */
function inputOfField(file: Relation, struct: Input, name: string): Input | undefined {
  if (!("position" in struct)) return "value" in struct && struct.value !== null ? undefined : struct;
  if (struct.type.id !== "STRUCT") return undefined;
  const field = fieldPosition(struct.type, name);
  if (field < 0) return { value: null };
  const position = file.fieldOf?.(struct.position, field);
  return position === undefined ? undefined : { position, type: struct.type.fields[field]!.type };
}

function unlikeStruct(file: string, column: string): QueryError {
  return new QueryError({
    code: "conversion",
    message: `The column "${column}" of "${file}" is not a struct, as it is in the files before it.`,
  });
}

export function unite(summaries: readonly Summary[], rowCount: number): Summary {
  const filled = summaries.filter(({ hasValues }) => hasValues !== false);
  const extreme = (end: "min" | "max", sign: number): SqlValue | undefined =>
    filled
      .map((summary) => summary[end])
      .reduce(
        (x, y) => (x === undefined || y === undefined ? undefined : sign * compareValues(x, y) > 0 ? x : y),
        filled[0]?.[end],
      );
  const some = (name: "hasNulls" | "hasValues"): boolean | undefined =>
    summaries.some((summary) => summary[name]) ||
    (summaries.every((summary) => summary[name] === false) ? false : undefined);
  // Files whose least values are equal are taken to hold the same values.
  const counts = new Map(filled.map(({ min, distinct }) => [min, distinct ?? NaN]));
  const distinct = Math.min(
    [...counts.values()].reduce((sum, count) => sum + count, 0),
    rowCount,
  );
  return {
    min: extreme("min", -1),
    max: extreme("max", 1),
    hasNulls: some("hasNulls"),
    hasValues: some("hasValues"),
    distinct: distinct || undefined,
  };
}
