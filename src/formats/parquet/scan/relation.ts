import type { ByteSource } from "../../../io/source.ts";
import { type ColumnCache, SLOT_BYTES, SLOT_COUNTER } from "../../../storage/column-cache.ts";
import type { Heap } from "../../../storage/memory/heap.ts";
import type { Address } from "../../../storage/memory/memory.ts";
import { rowsIn } from "../../../storage/scan/morsel.ts";
import type { Relation, Scan, ScanRequest, Summary } from "../../../storage/scan/relation.ts";
import { unsupported } from "../../../types/diagnostic.ts";
import type { Parts } from "../../../types/parts.ts";
import { BIGINT, type Field, typeName } from "../../../types/sql-type.ts";
import { requireCodec } from "../codecs.ts";
import { type Choice, chooseRows, type Summaries } from "./choose-rows.ts";
import type { Column, LeafColumn } from "../footer/columns.ts";
import { costOf, fittingRows } from "./costs.ts";
import { expectedRanges } from "./expected.ts";
import { leavesOf, narrowedShape } from "../footer/schema.ts";
import type { Footer } from "../footer/footer.ts";
import { promisedLayout, safeLayout } from "./layouts.ts";
import { pieceCountOf } from "../morsel/pieces.ts";
import {
  packChunks,
  type ParquetSource,
  planMorsels,
  type ScannedChunk,
  type ScannedColumn,
  type Stretch,
} from "../source.ts";
import { chunkSummary, fileSummary } from "../footer/statistics.ts";
import { ROW_NUMBER, rowNumberChunk, scannedChunk, scannedLeaf, scannedNested, scannedRowNumbers } from "./scanned.ts";

/** What the files of one database share. */
export interface SharedFileState {
  readonly heap: Heap;
  readonly cache: ColumnCache;
  /** By a file's identity. It outlasts the footer, or a query over very many files could be run again without end. */
  readonly distrusted: Map<string, readonly number[]>;
}

export interface ParquetOptions {
  readonly binaryAsString: boolean;
  readonly rowNumbers: boolean;
}

/** Each has slots of its own in the cache. Further ones read their whole columns. */
const MAX_NARROWINGS = 32;
const ROOM_FOR_HUGE_PAGES = 2 ** 30;

/** One version of one file. */
export class ParquetRelation implements Relation {
  readonly name: string;
  readonly fields: readonly Field[];
  readonly rowCount: number;
  readonly isColumnar = true;
  readonly isInBlob: boolean;
  readonly file: ByteSource;
  readonly footer: Footer;
  readonly options: ParquetOptions;
  /** By position. The gap after the file's own columns is for the rows' numbers. The fields of structs follow it, and then narrowed columns. */
  private readonly columns: (Column | undefined)[];
  /** Those columns' positions, by the whole one's and their leaves. */
  private readonly narrowings = new Map<string, number>();
  private readonly firstRows: readonly number[];
  /** The number of each chunk's first slot, by column and row group. The first slots hold the columns' flags. */
  private readonly firstSlots: readonly (readonly number[])[];
  private readonly slotCount: number;
  /** Columns whose values belied the footer. */
  private readonly distrusted: Set<number>;
  private readonly fileState: SharedFileState;
  private readonly fileSummaries: Summary[] = [];
  private readonly chunkSummaries: Summary[][];
  private cutsPages = false;

  constructor(fileState: SharedFileState, file: ByteSource, footer: Footer, options: ParquetOptions) {
    this.fileState = fileState;
    this.name = file.name;
    this.file = file;
    this.footer = footer;
    this.options = options;
    this.isInBlob = file.kind === "blob";
    this.distrusted = new Set(fileState.distrusted.get(file.identity));
    const { columns, topCount, groupRows } = footer;
    this.fields = [
      ...columns.slice(0, topCount).map(({ name, type }) => ({ name, type })),
      ...(options.rowNumbers ? [{ name: ROW_NUMBER, type: BIGINT }] : []),
    ];
    this.columns = [...columns.slice(0, topCount), undefined, ...columns.slice(topCount)];
    this.rowCount = footer.rowCount;
    let rows = 0;
    this.firstRows = groupRows.map((count) => (rows += count) - count);
    this.chunkSummaries = this.columns.map(() => []);
    let next = this.columns.length;
    const spare = columns.some(({ leaves }) => leaves.length > 1) ? MAX_NARROWINGS : 0;
    this.firstSlots = Array.from({ length: this.columns.length + spare }, (_, position) =>
      groupRows.map((_rows, group) => {
        const first = next;
        next += this.pieceCount(position, group) + 1;
        return first;
      }),
    );
    this.slotCount = next;
  }

  fieldOf(position: number, field: number): number | undefined {
    const first = this.columns[position]?.firstField;
    return first === undefined ? undefined : first + field + 1;
  }

  narrowed(position: number, parts: Parts): number | undefined {
    const whole = this.columns[position]!;
    const shape = narrowedShape(whole.shape, parts);
    const indexes = leavesOf(shape).map(({ leafIndex }) => leafIndex);
    const leaves = whole.leaves.filter(({ leafIndex }) => indexes.includes(leafIndex));
    const key = [position, ...indexes].join();
    if (!this.narrowings.has(key) && leaves.length < whole.leaves.length && this.narrowings.size < MAX_NARROWINGS)
      this.narrowings.set(key, this.columns.push({ ...whole, shape, leaves }) - 1);
    return this.narrowings.get(key);
  }

  summary(position: number): Summary {
    if (!this.columns[position]) return rowNumberSummary(0, this.rowCount);
    const leaf = this.trustedLeaf(position);
    return leaf ? (this.fileSummaries[position] ??= fileSummary(leaf)) : {};
  }

  scan(request: ScanRequest): Scan | Promise<Scan> {
    const summaries: Summaries = {
      file: this.file,
      groupRows: this.footer.groupRows,
      trustedLeaf: (position) => this.trustedLeaf(position),
      ofGroup: (position, group) => this.groupSummary(position, group),
    };
    const choices = chooseRows(summaries, request);
    return choices instanceof Promise
      ? choices.then((chosen) => this.scanOf(request, chosen))
      : this.scanOf(request, choices);
  }

  private scanOf(request: ScanRequest, choices: readonly Choice[]): Scan {
    const { columns: positions, maxMorselRows = Infinity, useCache, announce, ruledOutBy } = request;
    const { heap, cache } = this.fileState;
    const { groupIds } = this.footer;
    const plans = choices.map((choice, group) =>
      typeof choice === "string"
        ? { id: groupIds[group]!, rows: 0, skipped: choice }
        : { id: groupIds[group]!, rows: rowsIn(choice), skipped: undefined },
    );
    const groups = [...plans.keys()].filter((group) => !plans[group]!.skipped);
    const stored = positions.flatMap((position) => this.columns[position] ?? []);
    for (const column of stored) this.requireReadable(column, groups);
    const cutsPages = heap.limit < ROOM_FOR_HUGE_PAGES;
    // Its pieces would have other rows.
    if (cutsPages !== this.cutsPages) cache.drop(this);
    this.cutsPages = cutsPages;
    const { slots, close } = cache.lease(useCache ? this : undefined, this.slotCount);
    const columns = positions.map((position) => this.scannedColumn(position, slots));
    const chunks = groups.map((group) =>
      positions.map((at) => this.scannedChunks(at, group, plans[group]!.rows, slots)),
    );
    const stretches = groups.flatMap((group, i) =>
      (choices[group] as Stretch[]).map((each) => ({ ...each, group: i })),
    );
    const source: ParquetSource = {
      kind: "parquet",
      file:
        announce?.(this.file, () => chunks.map((group) => expectedRanges(heap, group, ruledOutBy !== undefined))) ??
        this.file,
      useCache,
      cutsPages,
      columns,
      chunks: packChunks(chunks.flat(2)),
      groupIds: Uint32Array.from(groups, (group) => groupIds[group]!),
      ...planMorsels(stretches, request, (group) =>
        Math.min(maxMorselRows, fittingRows(heap, columns, chunks[group]!)),
      ),
    };
    const leaves = stored.flatMap((column) => column.leaves.map(({ leafIndex }) => leafIndex));
    return {
      layouts: columns.map(({ layout }) => layout),
      source,
      files: [{ name: this.name, leaves, groups: plans }],
      costs: positions.map((_, place) =>
        costOf(
          heap,
          chunks.map((group) => group[place]!),
        ),
      ),
      close: () => {
        const mismatches = positions.filter(
          (_, i) => columns[i]!.mismatchFlag && this.fileState.heap.word(columns[i]!.mismatchFlag),
        );
        close();
        this.distrust(mismatches.filter((position) => !this.distrusted.has(position)));
      },
    };
  }

  /** A file that is caught out twice is trusted in nothing, so that a query runs at most three times over it. */
  private distrust(positions: readonly number[]): void {
    if (positions.length === 0) return;
    for (const position of this.distrusted.size > 0 ? this.columns.keys() : positions) this.distrusted.add(position);
    this.fileState.distrusted.set(this.file.identity, [...this.distrusted]);
    // Its entries are in the layouts that have just been given up.
    this.fileState.cache.drop(this);
  }

  /** Undefined unless the column is a single leaf. */
  private leafAt(position: number): LeafColumn | undefined {
    const column = this.columns[position];
    return column?.shape.kind === "leaf" ? column.leaves[0] : undefined;
  }

  private trustedLeaf(position: number): LeafColumn | undefined {
    return this.distrusted.has(position) ? undefined : this.leafAt(position);
  }

  private pieceCount(position: number, group: number): number {
    const leaf = this.leafAt(position);
    return leaf ? pieceCountOf(leaf.chunks[group]!) : 1;
  }

  private groupSummary(position: number, group: number): Summary {
    if (!this.columns[position]) return rowNumberSummary(this.firstRows[group]!, this.footer.groupRows[group]!);
    const leaf = this.trustedLeaf(position);
    return leaf ? (this.chunkSummaries[position]![group] ??= chunkSummary(leaf, leaf.chunks[group]!)) : {};
  }

  private requireReadable({ name, type, leaves }: Column, groups: readonly number[]): void {
    if (leaves.length === 0) throw unsupported(`Reading the ${typeName(type)} column "${name}" of "${this.name}"`);
    for (const { chunks } of leaves) for (const group of groups) requireCodec(chunks[group]!.codec, this.name);
  }

  private scannedColumn(position: number, slots: Address): ScannedColumn {
    const [column, leaf] = [this.columns[position], this.leafAt(position)];
    if (!column) return scannedRowNumbers(this.rowCount);
    if (!leaf) return scannedNested(column);
    if (this.distrusted.has(position)) return scannedLeaf(column.name, leaf, safeLayout(leaf));
    const mismatchFlag = slots + position * SLOT_BYTES + SLOT_COUNTER;
    return scannedLeaf(column.name, leaf, promisedLayout(leaf, this.summary(position)), mismatchFlag);
  }

  private scannedChunks(position: number, group: number, wantedRows: number, slots: Address): ScannedChunk[] {
    const stored = this.columns[position]?.leaves.map(({ chunks }) => chunks[group]!);
    const use = {
      wantedRows,
      pieceCount: this.pieceCount(position, group),
      slots: slots + this.firstSlots[position]![group]! * SLOT_BYTES,
      isAlone: this.leafAt(position) !== undefined,
      isTrusted: this.trustedLeaf(position) !== undefined,
    };
    const chunks = stored ?? [rowNumberChunk(this.firstRows[group]!, this.footer.groupRows[group]!)];
    return chunks.map((chunk) => scannedChunk(chunk, use));
  }
}

function rowNumberSummary(first: number, count: number): Summary {
  return { min: BigInt(first), max: BigInt(first + Math.max(0, count - 1)), hasNulls: false, distinct: count };
}
