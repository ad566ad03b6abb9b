import type { SettingsInput } from "../settings.ts";

/** An array is a LIST, an object a STRUCT, and a Map a MAP. */
export type Parameter =
  | null
  | boolean
  | number
  | bigint
  | string
  | Date
  | Uint8Array
  | readonly Parameter[]
  | ReadonlyMap<Parameter, Parameter>
  | { readonly [field: string]: Parameter };

/** An array for `?` and `$1`, an object for `$name`. */
export type Parameters = readonly Parameter[] | Readonly<Record<string, Parameter>>;

export const LANGUAGES = ["sql", "dsl", "algebra"] as const;
export type Language = (typeof LANGUAGES)[number];

/** Statements to run, as plain data. */
export interface Request {
  readonly text: string;
  readonly params?: Parameters | undefined;
  readonly settings?: SettingsInput | undefined;
  readonly language?: Language | undefined;
  /** What an Athena program runs over. */
  readonly table?: string | undefined;
  /** Kept results that it may read as tables: the request that made each, by name. */
  readonly tables?: ReadonlyMap<string, number> | undefined;
  /** Set by the client to cancel it. */
  readonly stop?: Int32Array | undefined;
  /** Pass over every statement before the last. */
  readonly lastStatementOnly?: boolean | undefined;
  readonly queriesOnly?: boolean | undefined;
  readonly firstRows?: boolean | undefined;
  /** The client is going to make text of the rows. */
  readonly wantsText?: boolean | undefined;
  /** The number under which the text has been prepared. */
  readonly prepared?: number | undefined;
}

/** The options of `COPY … TO`, by their names in lower case. */
export interface FormatOptions {
  readonly format: "csv" | "json" | "parquet" | "arrow" | "arrows";
  readonly [option: string]: string | number | boolean;
}
