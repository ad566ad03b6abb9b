import { readRanges } from "../../io/ranges.ts";
import type { Checkpoint, Part } from "../../storage/scan/morsel.ts";
import type { ScanRequest } from "../../storage/scan/relation.ts";
import { readValue } from "../../storage/values.ts";
import { unsupported } from "../../types/diagnostic.ts";
import { isNested } from "../../types/nested-type.ts";
import { BIGINT, VARCHAR } from "../../types/sql-type.ts";
import type { Place } from "../many/convert.ts";
import { convertPart, withConvertedParts } from "../many/reader.ts";
import { check, invalidFile } from "../binary/errors.ts";
import { append, sumOf } from "../../types/collections.ts";
import { createBitmap, markPositions, NO_BITMAP } from "./bitmap.ts";
import type { EqualityGroup, FileDeletes } from "./delete-index.ts";
import { markVector } from "./deletion-vector.ts";
import { FileScanner } from "./file-scan.ts";
import { addKeys, columnsInTypeLayouts, createKeyTable, type KeyTable } from "./key-table.ts";
import type { Entry } from "./manifests.ts";
import type { NameMapping } from "./metadata.ts";
import { Projection } from "./projection.ts";
import { readIcebergMorsel } from "./reader.ts";
import { type FieldPath, plainField, Reserved } from "./schema.ts";
import { CAST_ZONE, type RowBitmap } from "./source.ts";
import { blaming, mapSideBySide } from "./store.ts";
import type { OpenFile, Table } from "./table.ts";

const POSITION_FIELDS = [
  plainField(Reserved.deletedFile, "file_path", VARCHAR),
  plainField(Reserved.deletedRow, "pos", BIGINT),
];
const POSITION_NAMES: NameMapping = POSITION_FIELDS.map(({ id, name }) => ({ "field-id": id, names: [name] }));
const MORSEL_ROWS = 2 ** 16;

export type DataFile = OpenFile & FileDeletes;

export function keyPathsOf(table: Table, { ids, files }: EqualityGroup): FieldPath[] {
  return ids.map((id) => {
    const path = table.pathOf(id);
    if (!path) throw invalidFile(files[0]!.path, `deletes by the field ${id}, which is no column of its Iceberg table`);
    if (isNested(path.at(-1)!.type))
      throw unsupported(`An equality delete by the nested column "${path.at(-1)!.name}"`);
    return path;
  });
}

/** Turns the delete files of one scan into bitmaps and tables of keys, in memory that all workers read. */
export class DeleteLoader {
  /** By the data file's path. */
  readonly bitmaps = new Map<string, RowBitmap>();
  readonly keyTables = new Map<EqualityGroup, KeyTable>();
  filesRead = 0;
  private readonly table: Table;
  private readonly place: Place;
  private readonly request: ScanRequest;
  private readonly checkpoint: Checkpoint | undefined;

  constructor(table: Table, place: Place, request: ScanRequest, checkpoint: Checkpoint | undefined) {
    this.table = table;
    this.place = place;
    this.request = request;
    this.checkpoint = checkpoint;
  }

  async load(files: readonly DataFile[]): Promise<void> {
    const targets = new Map<Entry, Set<string>>();
    const vectors = new Map<string, Entry[]>();
    const earliest = new Map<EqualityGroup, bigint>();
    for (const { entry, relation, positions, groups } of files) {
      if (positions.length > 0) this.bitmaps.set(entry.path, createBitmap(this.place, relation.rowCount));
      for (const each of positions) {
        if (!each.blob) targets.set(each, (targets.get(each) ?? new Set<string>()).add(entry.path));
        else append(vectors, each.path, each);
      }
      for (const group of groups)
        if (entry.sequence <= (earliest.get(group) ?? entry.sequence)) earliest.set(group, entry.sequence);
    }
    const tasks = [
      ...[...vectors.values()].map((inOneFile) => () => this.loadVectors(inOneFile)),
      ...[...targets].map(
        ([entry, paths]) =>
          () =>
            this.loadPositions(entry, paths),
      ),
      ...[...earliest].map(
        ([group, sequence]) =>
          () =>
            this.loadKeys(group, sequence),
      ),
    ];
    await mapSideBySide(tasks, this.checkpoint, (task) => task());
  }

  private async loadVectors(entries: readonly Entry[]): Promise<void> {
    const file = await this.table.openBytes(entries[0]!);
    this.filesRead++;
    const ranges = entries.map(({ blob }) => blob!);
    await blaming(file.name, async () => {
      check(
        ranges.every(({ from, to }) => from >= 0 && to <= file.size),
        "a deletion vector lies outside it",
      );
      for (const [i, blob] of (await readRanges(file, ranges)).entries()) {
        markVector(this.place.heap, this.bitmaps.get(entries[i]!.referenced!)!, blob);
        await this.checkpoint?.();
      }
    });
  }

  /** The file is sorted by path, so JavaScript sees one row of it for each data file. */
  private async loadPositions(entry: Entry, targets: ReadonlySet<string>): Promise<void> {
    const { heap } = this.place;
    const { layout } = columnsInTypeLayouts(POSITION_FIELDS)[0]!;
    const paths = POSITION_FIELDS.map((field) => [field]);
    await this.eachPart(await this.table.open(entry), paths, POSITION_NAMES, (_, part) => {
      for (let row = 0; row < part.to;) {
        const path = readValue(heap, VARCHAR, layout, part.columns[0]!, row) as string;
        row = markPositions(heap, targets.has(path) ? this.bitmaps.get(path)! : NO_BITMAP, part, row);
      }
    });
  }

  /** `earliest` is the least sequence number of the data files that the group applies to. */
  private async loadKeys(group: EqualityGroup, earliest: bigint): Promise<void> {
    const { table, checkpoint } = this;
    const paths = keyPathsOf(table, group);
    const later = group.files.filter(({ sequence }) => sequence > earliest);
    const files = await mapSideBySide(later, checkpoint, (entry) => table.open(entry));
    const rowCount = sumOf(files, ({ relation }) => relation.rowCount);
    const keys = createKeyTable(
      this.place,
      paths.map((path) => path.at(-1)!),
      rowCount,
    );
    this.keyTables.set(group, keys);
    await mapSideBySide(files, checkpoint, (file) =>
      this.eachPart(file, paths, table.metadata.nameMapping, (place, part) =>
        addKeys(place, keys, part, file.entry.sequence),
      ),
    );
  }

  /** The parts start at row 0, in the layouts of their types. */
  private async eachPart(
    { relation, source }: OpenFile,
    paths: readonly FieldPath[],
    mapping: NameMapping | undefined,
    use: (place: Place, part: Part) => void,
  ): Promise<void> {
    const { heap } = this.place;
    const projection = new Projection(relation, mapping, () => undefined);
    const scanner = new FileScanner(relation, projection);
    const feeds = paths.map((path) => scanner.feedOf(path));
    const lacking = paths.find((path) => !projection.stores(path));
    if (lacking)
      throw invalidFile(source.name, `is damaged: it lacks the column "${lacking.at(-1)!.name}" that it deletes by`);
    const target = { columns: columnsInTypeLayouts(paths.map((path) => path.at(-1)!)), timeZone: CAST_ZONE };
    const { useCache, maxMorselRows } = this.request;
    const whole = { columns: [], mayMatch: () => true, morselRows: MORSEL_ROWS, maxMorselRows, useCache };
    const scan = await scanner.scan({ ...whole, announce: () => source });
    this.filesRead++;
    try {
      for (let index = 0; index < scan.source.morselCount; index++) {
        const morsel = await readIcebergMorsel(heap, scan.source, index, this.checkpoint);
        const file = { name: source.name, layouts: scan.layouts, feeds };
        withConvertedParts(heap, morsel, (place, part) => (use(place, convertPart(place, target, file, part)), []))
          .release!();
        await this.checkpoint?.();
      }
    } finally {
      scan.close();
    }
  }
}
