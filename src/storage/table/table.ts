import { BIGINT, type Field } from "../../types/sql-type.ts";
import type { Slice } from "../column-kernels.ts";
import { lastingLayout, type Layout, layoutOfType, unbasedLayout } from "../layout.ts";
import type { Arena } from "../memory/heap.ts";
import type { Address } from "../memory/memory.ts";
import { type RefCounted, Shared } from "../memory/shared.ts";
import { type ColumnChunk, intoMorsels, memorySource, type Part, rowsIn } from "../scan/morsel.ts";
import type { Relation, Scan, ScanRequest, Summary } from "../scan/relation.ts";
import type { KeyIndex } from "./key-index.ts";
import { MAX_ROW_IDS, type RowRun, runsFrom } from "./runs.ts";
import type { Sketch } from "./sketch.ts";

/** A table keeps a summary of each column for every stretch of this many rows of a chunk. */
export const ZONE_ROWS = 65536;

/**
 * Rows that are stored together. The last chunk is the delta while it has room: a later version of the table writes
 * after `rows`, where no earlier one looks.
 */
export interface Chunk {
  readonly rows: number;
  readonly capacity: number;
}

/** The long strings that were written for so many rows. */
export interface Strings {
  readonly memory: Shared<Arena>;
  readonly rows: number;
}

/** One column's part of a chunk. */
export interface Block {
  readonly arrays: ColumnChunk;
  readonly zones: readonly Summary[];
  /** Holds the arrays. */
  readonly memory: Shared<Arena>;
  /** What a column of views refers to. A block that was gathered from others may share theirs. */
  readonly strings: readonly Strings[];
  /** Allocates in the first of those, while the chunk has room. */
  readonly bump?: Address | undefined;
}

/** All its blocks have one layout, and so one dictionary, which later versions only add to. */
export interface Column {
  readonly layout: Layout;
  readonly summary: Summary;
  /** One for each chunk. */
  readonly blocks: readonly Block[];
  /** `builder` is the state of a `DictionaryBuilder`, once strings have been added. */
  readonly dictionary?: { readonly memory: Shared<Arena>; readonly builder?: Address } | undefined;
  /** Of so many of the first rows in its blocks. */
  readonly sketched?: { readonly sketch: Sketch; readonly rows: number } | undefined;
}

export interface TableContents {
  readonly name: string;
  readonly fields: readonly Field[];
  readonly columns: readonly Column[];
  readonly chunks: readonly Chunk[];
  readonly runs: readonly RowRun[];
  readonly nextRowId: number;
  /** By the positions of their columns. They are built on demand, for all versions that number rows alike. */
  readonly indexes: Shared<Map<string, KeyIndex>>;
}

const ROW_ID_LAYOUT = unbasedLayout({ min: 0n, max: BigInt(MAX_ROW_IDS) }, false);

export function noIndexes(): TableContents["indexes"] {
  return new Shared(new Map(), (indexes) => {
    for (const index of indexes.values()) index.free();
    indexes.clear();
  });
}

/** One version of a table in memory. It never changes, and its memory stays while it or another that shares it is retained. */
export class Table implements Relation, RefCounted {
  readonly contents: TableContents;
  readonly name: string;
  readonly fields: readonly Field[];
  readonly rowCount: number;
  readonly isCounted = true;
  private holders = 0;

  constructor(contents: TableContents) {
    this.contents = contents;
    this.name = contents.name;
    this.fields = contents.fields;
    this.rowCount = rowsIn(contents.runs);
  }

  /** Each column has one block of all the rows, or none if there are none. */
  static of(name: string, fields: readonly Field[], columns: readonly Column[], rows: number): Table {
    const chunks = rows > 0 ? [{ rows, capacity: rows }] : [];
    const runs = chunks.map(() => ({ chunk: 0, from: 0, to: rows, rowId: 0 }));
    return new Table({ name, fields, columns, chunks, runs, nextRowId: rows, indexes: noIndexes() });
  }

  static empty(name: string, fields: readonly Field[]): Table {
    const summary = { hasNulls: false, hasValues: false };
    const columns = fields.map(({ type }) => ({
      layout: lastingLayout(layoutOfType(type, false)),
      summary,
      blocks: [],
    }));
    return Table.of(name, fields, columns, 0);
  }

  with(changes: Partial<TableContents>): Table {
    return new Table({ ...this.contents, ...changes });
  }

  /** The rows from an id on. */
  from(rowId: number): Table {
    return this.with({ runs: runsFrom(this.contents.runs, rowId) });
  }

  /** A version that writes no more into the delta, whose room a discarded later version may still be read from. */
  sealed(): Table {
    return this.with({ chunks: this.contents.chunks.map(({ rows }) => ({ rows, capacity: rows })) });
  }

  /** The same rows, with their ids as one more column. */
  withRowIds(name: string): Relation {
    return {
      name: this.name,
      fields: [...this.fields, { name, type: BIGINT }],
      rowCount: this.rowCount,
      summary: (column) => this.summary(column),
      scan: (request) => this.scan(request),
    };
  }

  retain(): void {
    if (this.holders++ === 0) for (const held of this.references()) held.retain();
  }

  release(): void {
    if (--this.holders === 0) for (const held of this.references()) held.release();
  }

  summary(column: number): Summary {
    return this.contents.columns[column]?.summary ?? { hasNulls: false, distinct: this.rowCount };
  }

  slice(column: number, { chunk, from, to }: Omit<RowRun, "rowId">): Slice {
    const { layout, blocks } = this.contents.columns[column]!;
    return { layout, chunk: blocks[chunk]!.arrays, from, to };
  }

  scan({ columns: positions, mayMatch, morselRows, taper }: ScanRequest): Scan {
    const { columns, chunks, runs } = this.contents;
    const wanted = chunks.map(({ rows }, chunk) =>
      Array.from({ length: Math.ceil(rows / ZONE_ROWS) }, (_, zone) =>
        mayMatch((column) => columns[column]?.blocks[chunk]!.zones[zone] ?? {}),
      ),
    );
    const arrays = chunks.map((_, chunk) => positions.map((position) => columns[position]?.blocks[chunk]!.arrays));
    const counted = positions.indexOf(columns.length);
    const parts: Part[] = [];
    for (const { chunk, from: start, to: end, rowId } of runs) {
      const counter = { data: (rowId - start) >>> 0, validity: 0 };
      const read = (counted < 0 ? arrays[chunk] : arrays[chunk]!.with(counted, counter)) as ColumnChunk[];
      for (let zone = Math.floor(start / ZONE_ROWS); zone * ZONE_ROWS < end; zone++) {
        if (!wanted[chunk]![zone]) continue;
        const first = Math.max(start, zone * ZONE_ROWS);
        const from = first > start && wanted[chunk]![zone - 1] ? parts.pop()!.from : first;
        parts.push({ columns: read, from, to: Math.min((zone + 1) * ZONE_ROWS, end) });
      }
    }
    this.retain();
    return {
      layouts: positions.map((position) => columns[position]?.layout ?? ROW_ID_LAYOUT),
      source: memorySource(intoMorsels(parts, morselRows, taper?.(rowsIn(parts)))),
      counted: counted < 0 ? undefined : counted,
      close: () => this.release(),
    };
  }

  private *references(): Generator<RefCounted> {
    yield this.contents.indexes;
    for (const { blocks, dictionary } of this.contents.columns) {
      for (const block of blocks) for (const { memory } of [block, ...block.strings]) yield memory;
      if (dictionary) yield dictionary.memory;
    }
  }
}
