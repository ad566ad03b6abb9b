import type { Machine } from "../exec/context.ts";
import { createMaskPositions } from "../exec/pipeline/select.ts";
import { Pool } from "../exec/scheduler/pool.ts";
import { Scratch } from "../io/scratch.ts";
import { canShareMemory } from "../io/threads.ts";
import type { DatabaseFunctions } from "../lang/dsl/tables/functions.ts";
import type { PrepareStatement } from "../lang/sql/statements/ast.ts";
import { Heap } from "../storage/memory/heap.ts";
import { createMemory } from "../storage/memory/memory.ts";
import { formatBytes } from "../types/bytes.ts";
import { QueryError } from "../types/diagnostic.ts";
import type { Settings } from "../types/settings.ts";
import type { Catalog } from "./catalog.ts";
import { Files } from "./files/files.ts";
import { Folders } from "./files/folders.ts";
import type { KeptResult } from "./kept-result.ts";
import { RecentQueries, type Script } from "./languages.ts";
import { RemoteAccess } from "./remote/access.ts";
import type { SavedDatabase } from "./saved/saved-database.ts";
import { Transactions } from "./transactions.ts";

/** One database: its memory and workers, its files and catalog, and its settings. */
export class Session {
  readonly machine: Machine;
  readonly files: Files;
  readonly folders: Folders;
  readonly transactions = new Transactions();
  /** What PREPARE has made, by name in lower case. */
  readonly statements = new Map<string, PrepareStatement>();
  /** What the library has prepared. */
  readonly scripts = new Map<number, Script>();
  readonly recent = new RecentQueries();
  /** What `execute` has kept, by its request. */
  readonly results = new Map<number, KeptResult>();
  functions: DatabaseFunctions | undefined;
  /** Undefined for a database that is only in memory. */
  saved: SavedDatabase | undefined;
  /** What RESET goes back to. */
  readonly initialSettings: Settings;
  private current: Settings;
  /** The limits of running queries that have one of their own. There is one budget, so the latest holds for all. */
  private readonly ownLimits = new Set<{ bytes: number }>();

  constructor(settings: Settings) {
    const heap = new Heap(createMemory(canShareMemory()));
    heap.limit = settings.memory_limit;
    const maskPositions = createMaskPositions(heap, heap.createArena());
    this.machine = { heap, pool: new Pool(heap), scratch: new Scratch(), maskPositions };
    this.files = new Files(heap, new RemoteAccess(() => this.current));
    this.folders = new Folders(this.files);
    this.current = this.initialSettings = settings;
  }

  get catalog(): Catalog {
    return this.transactions.catalog;
  }

  get settings(): Settings {
    return this.current;
  }

  set settings(settings: Settings) {
    const used = this.machine.heap.usedBytes;
    if (settings.memory_limit < Math.min(used, this.current.memory_limit)) {
      throw new QueryError({
        code: "out-of-memory",
        message: `The memory limit cannot be below the ${formatBytes(used)} that are in use.`,
      });
    }
    this.current = settings;
    this.applyLimit();
  }

  result(id: number): KeptResult {
    const result = this.results.get(id);
    if (!result) throw new QueryError({ code: "closed", message: "The result has been released." });
    return result;
  }

  /** Returns how to end it. */
  limitMemory(bytes: number): () => void {
    const limit = { bytes };
    this.ownLimits.add(limit);
    this.applyLimit();
    return () => {
      this.ownLimits.delete(limit);
      this.applyLimit();
    };
  }

  private applyLimit(): void {
    this.machine.heap.limit = [...this.ownLimits].at(-1)?.bytes ?? this.current.memory_limit;
  }
}
