import type { Diagnostic, Span } from "../diagnostic.ts";
import type { Language } from "./request.ts";

/** What is known of a text without running it. */
export interface Analysis {
  /** At most one for each statement. */
  readonly diagnostics: readonly Diagnostic[];
  /** Of an Athena program that has no errors. */
  readonly ir?: { readonly before: string; readonly after: string; readonly removed: readonly Removal[] };
}

/** A part of a program that has no IR of its own, even before optimisation. */
export interface Removal {
  readonly text: string;
  readonly span: Span;
  readonly reason: "unused" | "repeated";
}

export interface Suggestion {
  readonly kind:
    "column" | "variable" | "table" | "file" | "function" | "table function" | "keyword" | "type" | "setting" | "value";
  readonly name: string;
  /** The name as it must be written. */
  readonly text: string;
  /** A column's type, or a function's first signature. */
  readonly detail?: string | undefined;
}

export interface Completion {
  /** What a suggestion replaces. */
  readonly span: Span;
  /** All that could stand there, the likeliest first. The caller matches them with what has been typed. */
  readonly suggestions: readonly Suggestion[];
}

/** A function or an operator. */
export interface ReferenceEntry {
  /** Its name, and then any others that it has. */
  readonly names: readonly string[];
  readonly signatures: readonly string[];
  /** Code is in backticks. */
  readonly doc: string;
  readonly example: {
    readonly code: string;
    /** A whole text that runs the example. */
    readonly program: string;
    readonly language: Language;
    /** The table of `dbgen` that it runs over, if it needs one. */
    readonly table?: string;
    readonly result?: string | undefined;
  };
}

/** A table function has no example, as most need a file. */
export type FunctionHelp = Omit<ReferenceEntry, "example"> & Partial<Pick<ReferenceEntry, "example">>;

export interface Help {
  readonly span: Span;
  readonly entry: FunctionHelp;
}

export interface CallHelp extends Help {
  /** Which argument is being written, from 0. */
  readonly argument: number;
}

export interface Reference {
  /** Paragraphs on the language's form and on how to read its signatures. */
  readonly introduction: readonly string[];
  readonly keywords: readonly string[];
  readonly types: readonly string[];
  readonly sections: readonly { readonly title: string; readonly entries: readonly ReferenceEntry[] }[];
}
