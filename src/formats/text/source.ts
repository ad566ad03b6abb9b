import type { ByteSource } from "../../io/source.ts";
import type { Address } from "../../storage/memory/memory.ts";
import type { MorselSource } from "../../storage/scan/morsel.ts";
import type { Field } from "../../types/sql-type.ts";
import type { Problem } from "./content.ts";
import type { Converter } from "./convert.ts";
import type { Splitter } from "./split.ts";

export interface TextColumn extends Field {
  /** A value that does not fit shows that the type must be wider. */
  readonly isGuess: boolean;
  /** The sample has only NULLs in it. */
  readonly isVacant?: boolean;
  /** Its values can be read in two ways, so a query that uses it fails. */
  readonly doubt?: Problem | undefined;
}

/** What has been found out about a file, as plain data. A format adds how its records and values are written. */
export interface TextTable<Column extends TextColumn = TextColumn> {
  readonly kind: "csv" | "json";
  readonly file: ByteSource;
  /** The offset of the first record. */
  readonly start: number;
  /** A record is likely to start at the second byte of this text. */
  readonly landmark: string;
  readonly columns: readonly Column[];
  readonly ignoresErrors: boolean;
  readonly zone: string;
  /** Of the sample, and so estimates. */
  readonly meanRowBytes: number;
  /** Every record was sampled. */
  readonly isSettled: boolean;
}

/** The code for one format's tables. */
export interface TextSyntax<Table extends TextTable> {
  splitter(table: Table): Splitter;
  converter(table: Table, position: number): Converter;
  /** The part of a cell that a message shows. */
  excerpt?(cell: string): string;
  /** For a value that does not fit a type that the query gave. */
  readonly mismatchHint: string;
}

/** A morsel is the records that start in one slice of the file. */
export interface TextSource<Table extends TextTable = TextTable> extends MorselSource {
  readonly table: Table;
  readonly positions: readonly number[];
  readonly sliceBytes: number;
  /** Two words for each morsel: see `Slot`. */
  readonly slots: Address;
  /** The offsets of records that the types have been widened for already. */
  readonly lessons: readonly number[];
}

/** Each holds an offset plus one, and zero until it is known. */
export const Slot = {
  /** Where the morsel's last record ends, counted from the end of its slice. */
  overhang: 0,
  /** A record that belies a guess, counted from the start of the slice. */
  mismatch: 4,
  bytes: 8,
} as const;
