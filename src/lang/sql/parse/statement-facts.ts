import type { Span } from "../../../types/diagnostic.ts";
import type { SqlType } from "../../../types/sql-type.ts";
import type { Cursor } from "./cursor.ts";

/** Finds a type that CREATE TYPE has made. */
export type UserTypes = (name: { readonly text: string; readonly path: readonly string[] }) => SqlType | undefined;

/** What one part of a statement has to know of the rest, while it is parsed. */
export class StatementFacts {
  readonly userTypes: UserTypes;
  /** The positions and names of its parameters so far. */
  readonly parameters = new Set<number | string>();
  /** Those of `rowid` and `filename` that occur anywhere in it. A scan has such a column only if it may be wanted. */
  readonly hiddenColumns = new Set<string>();
  /** Its last PIVOT key whose columns depend on the data. */
  openPivot: Span | undefined;
  private highestPosition = 0;

  constructor(userTypes: UserTypes = () => undefined) {
    this.userTypes = userTypes;
  }

  /** For the statement that begins at the cursor. */
  static at(cursor: Cursor, userTypes: UserTypes): StatementFacts {
    const facts = new StatementFacts(userTypes);
    for (let ahead = 0, token; (token = cursor.peek(ahead)).kind !== "end" && token.key !== ";"; ahead++)
      if (/^(rowid|filename)$/i.test(token.text)) facts.hiddenColumns.add(token.text.toLowerCase());
    return facts;
  }

  /** `label` is what follows the sign. Without one, as for `?`, the parameter takes the next position. */
  addParameter(label: string): number | string {
    const key = /\D/.test(label) ? label : label === "" ? this.highestPosition + 1 : Number(label);
    if (typeof key === "number") this.highestPosition = Math.max(this.highestPosition, key);
    this.parameters.add(key);
    return key;
  }
}
