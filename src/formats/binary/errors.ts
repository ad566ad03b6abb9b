import { QueryError } from "../../types/diagnostic.ts";

export const UNDECODABLE = "a page cannot be decompressed";

/** Something that a file claims cannot be so. Whoever knows the file's name reports it, by `invalidFile`. */
export class CorruptData extends Error {}

/** A value does not fit the layout that the scan chose for its column. */
export class LayoutMismatch extends CorruptData {}

/** Compressed bytes may give more than the room that was made for them. */
export class Overflow extends CorruptData {}

export function check(holds: unknown, otherwise: string): asserts holds {
  if (!holds) throw new CorruptData(otherwise);
}

/** A refusal is raised where the file's name is not known. Any other error stays as it is. */
export function namingFile(name: string, error: unknown): unknown {
  if (!(error instanceof QueryError) || error.code !== "unsupported" || error.message.includes(`"${name}"`))
    return error;
  return new QueryError({ code: error.code, message: `"${name}" cannot be read. ${error.message}` });
}

export function invalidFile(name: string, problem: string, hint?: string): QueryError {
  return new QueryError({ code: "invalid-file", message: `"${name}" ${problem}.`, hint });
}
