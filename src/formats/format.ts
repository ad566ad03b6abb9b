import type { Literal } from "../expr/expr.ts";
import type { ByteSource } from "../io/source.ts";
import type { Heap } from "../storage/memory/heap.ts";
import type { Relation } from "../storage/scan/relation.ts";
import type { SqlType } from "../types/sql-type.ts";

/** The named arguments of a table function, in lower case, less those that concern many files. */
export type FileOptions = ReadonlyMap<string, Literal>;

export interface OpenRequest {
  /** As it is now. Its `name` is the one that the query gave, or that a pattern matched. */
  readonly file: ByteSource;
  /** The table function that was called. Undefined in `FROM 'name'`. */
  readonly called: string | undefined;
  /** The reader refuses those that it does not know. */
  readonly options: FileOptions;
  readonly timeZone: string;
  /** For a format that guesses types: the columns, in lower case, that are text in other files of the query. */
  readonly textColumns?: readonly string[] | undefined;
  /** Reads the name of a type, as an option gives it. */
  readonly typeNamed: (text: string) => SqlType;
}

/** One for each database, on the engine's thread, so it may keep what it has learnt of files under their identity. */
export interface FileReader {
  /** It is called for each file of each query. */
  open(request: OpenRequest): Promise<Relation>;
  /** The name is about to stand for another file, or for none. */
  forget(name: string): void;
}

/** A format knows one file at a time. Lists, patterns and partitions are the same for all, and lie in `many/`. */
export interface FileFormat {
  /** In lower case, without the dot. A name may have `.gz` or `.zst` after one. */
  readonly extensions: readonly string[];
  readonly functions: readonly string[];
  /** What the editor's help says of them. */
  readonly doc: string;
  /** Its types are guessed from the values, so files that are read together take the types that hold them all. */
  readonly guessesTypes?: boolean;
  /** A column that a file has no values for is not named in it, so files that are read together unite their columns. */
  readonly omitsColumns?: boolean;
  createReader(heap: Heap): FileReader;
}
