import type { Visits } from "../io/remote/visit.ts";
import type { Query } from "../plan/plan.ts";
import type { Relation, Summary } from "../storage/scan/relation.ts";
import { QueryError, type Span } from "../types/diagnostic.ts";
import type { Field } from "../types/sql-type.ts";

export interface AttachedTable {
  readonly schema: string;
  readonly name: string;
  /** Known once a statement has named the table. */
  readonly fields?: readonly Field[] | undefined;
}

/** Who asks. Without `visits` the text is only being checked, and nothing is sent. */
export interface Requester {
  readonly visits: Visits | undefined;
  readonly zone: string;
}

/** A catalog of another server. It holds its key, and so is never saved. Its code is loaded by ATTACH. */
export interface Attachment {
  readonly name: string;
  /** Without any key. */
  readonly address: string;
  /** The one that the address names. */
  readonly schema: string | undefined;
  /** As they were last listed. */
  readonly schemas: readonly string[];
  readonly tables: readonly AttachedTable[];
  /** Before the first listing it may have any. */
  mayHave(schema: string, table?: string): boolean;
  list(asker: Requester): Promise<void>;
  open(schema: string | undefined, table: string, asker: Requester, span: Span): Promise<Query>;
  /** `trino_query`. */
  send(sql: string, asker: Requester): Promise<Relation>;
}

/** An attached catalog, or a schema of one. */
export interface AttachedPlace {
  readonly attachment: Attachment;
  readonly schema: string | undefined;
}

/** What is known of rows on a cluster while a text is only checked. Without their columns it cannot be checked further. */
export class UnreadRelation implements Relation {
  readonly name: string;
  readonly fields: readonly Field[];
  readonly rowCount = 1;

  constructor(name: string, fields: readonly Field[] | undefined) {
    this.name = name;
    this.fields = fields ?? this.scan();
  }

  summary(): Summary {
    return {};
  }

  scan(): never {
    throw new QueryError({ code: "needs-data", message: `"${this.name}" is read only when the statement runs.` });
  }
}
