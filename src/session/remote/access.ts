import { Visits } from "../../io/remote/visit.ts";
import type { Limits } from "../../io/remote/protocol.ts";
import type { Relation } from "../../storage/scan/relation.ts";
import { getOrCreateLru } from "../../types/collections.ts";
import { notFetchedYet, RemoteFiles } from "./remote-files.ts";
import { Secrets } from "./secrets.ts";

const MAX_KNOWN_SCHEMAS = 256;

/** A database's way to remote files. Only a running statement may fetch a URL: one that is being typed may be any. */
export class RemoteAccess {
  readonly secrets = new Secrets();
  /** The columns that remote tables had when they were last read, for checking and completing text without a request. */
  readonly knownSchemas = new Map<string, Relation>();
  private readonly limits: () => Limits;

  constructor(limits: () => Limits) {
    this.limits = limits;
  }

  /** `visits` are a running statement's. Without them, only registered files are reached, and only until `work` ends. */
  async withFiles<T>(visits: Visits | undefined, work: (remote: RemoteFiles) => Promise<T>): Promise<T> {
    if (visits) return work(new RemoteFiles(visits, this.secrets, true));
    const own = new Visits(this.limits());
    try {
      return await work(new RemoteFiles(own, this.secrets, false));
    } finally {
      own.close();
    }
  }

  rememberSchema(key: string, { name, fields, rowCount }: Relation): void {
    const scan = (): never => {
      throw notFetchedYet(name);
    };
    this.knownSchemas.delete(key);
    getOrCreateLru(
      this.knownSchemas,
      key,
      () => ({ name, fields, rowCount, summary: () => ({}), scan }),
      MAX_KNOWN_SCHEMAS,
    );
  }
}
