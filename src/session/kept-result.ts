import { intoBatches, toArrow } from "../formats/arrow/encode-rows.ts";
import { scan, sourceOf } from "../lang/sql/bind/from.ts";
import { sameName } from "../lang/sql/bind/scope.ts";
import type { BindContext } from "../lang/sql/context.ts";
import type { Query } from "../plan/plan.ts";
import type { Heap } from "../storage/memory/heap.ts";
import { type RefCounted, Shared } from "../storage/memory/shared.ts";
import type { Part } from "../storage/scan/morsel.ts";
import type { Relation } from "../storage/scan/relation.ts";
import type { StoredRows } from "../storage/spill/stored-rows.ts";
import type { Report } from "../types/api/report.ts";
import type { Excerpt, TextResult } from "../types/api/results.ts";
import { uniqueNames } from "../types/names/unique-names.ts";
import type { Field } from "../types/sql-type.ts";
import type { Encoded } from "./encode.ts";
import { textOf } from "./excerpt.ts";
import type { Run } from "./run/run.ts";

export interface KeptRows {
  readonly stored: StoredRows;
  readonly fields: readonly Field[];
  /** As a query sees them. `fields` also have the time zone in which they are written. */
  readonly columns: readonly Field[];
}

/** The rows of `execute`. They stay while the client, or a statement that reads them as a table, holds `memory`. */
export class KeptResult {
  readonly memory: RefCounted;
  readonly report: (() => Promise<Report>) | undefined;
  private readonly heap: Heap;
  private readonly rows: KeptRows;

  constructor(heap: Heap, rows: KeptRows, report: (() => Promise<Report>) | undefined) {
    this.heap = heap;
    this.rows = rows;
    this.report = report;
    this.memory = new Shared(rows.stored, (stored) => stored.free());
    this.memory.retain();
  }

  slice(from: number, to: number): Encoded {
    const { fields, stored } = this.rows;
    const encode = (parts: readonly Part[]): Encoded["batches"] =>
      intoBatches(this.heap, { fields, layouts: stored.layouts, parts }).map((rows) => toArrow(this.heap, rows));
    return { fields, batches: Array.from(stored.read(from, to), encode).flat() };
  }

  excerpt({ rows, columns, maxLength }: Excerpt): TextResult["rows"] {
    const { fields, stored } = this.rows;
    return Array.from(stored.read(rows.from, rows.to), (parts) =>
      textOf(this.heap, { fields, layouts: stored.layouts, parts }, { columns, maxLength }),
    ).flat();
  }

  /** For a statement that holds `memory`. */
  asRelation(name: string): Relation {
    const { columns, stored } = this.rows;
    const names = uniqueNames(columns.map((column) => column.name));
    return {
      name,
      fields: columns.map(({ type }, i) => ({ name: names[i]!, type })),
      rowCount: stored.rowCount,
      summary: () => ({}),
      scan: (request) => stored.scan(request),
    };
  }
}

/** The request's `tables` hide the catalog's of their names, though not from its views. */
export function withResults(context: BindContext, run: Run): BindContext {
  const { tables } = run.request;
  if (!tables) return context;
  return {
    ...context,
    lookup(name, path) {
      const id = path?.length ? undefined : [...tables].find(([given]) => sameName(given, name))?.[1];
      if (id === undefined) return context.lookup(name, path);
      const result = run.session.result(id);
      run.keep(result.memory);
      const rows = (): Query => scan(result.asRelation(name), { kind: "table", name }, undefined);
      return { kind: "rows", source: (alias) => sourceOf(rows(), alias) };
    },
  };
}
