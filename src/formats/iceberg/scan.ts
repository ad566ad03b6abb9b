import type { Checkpoint } from "../../storage/scan/morsel.ts";
import type { Scan, ScanRequest, Summary } from "../../storage/scan/relation.ts";
import { sumOf } from "../../types/collections.ts";
import type { SqlValue } from "../../types/value.ts";
import { morselRowsAmongFiles, summaryOfConstant } from "../many/file-set.ts";
import { type Feed, joinScans, type ScannedFile } from "../many/source.ts";
import { FileScanner } from "./file-scan.ts";
import { type DataFile, DeleteLoader, keyPathsOf } from "./load-deletes.ts";
import { Projection } from "./projection.ts";
import { plainField, Reserved, type TableField } from "./schema.ts";
import { CAST_ZONE, type Deletes, type IcebergSource } from "./source.ts";
import { mapSideBySide } from "./store.ts";
import { fileSummary, identityValue } from "./summaries.ts";
import type { Table } from "./table.ts";
import { BIGINT } from "../../types/sql-type.ts";

const ROW_NUMBERS = [plainField(Reserved.row, "row number", BIGINT)];

interface ScannedData {
  readonly file: DataFile;
  readonly scan: Scan & { source: IcebergSource };
  readonly feeds: readonly Feed[];
  /** These two are what the file's deletes need of its rows. */
  readonly rowNumbers: Feed | undefined;
  readonly keys: readonly (readonly Feed[])[];
}

/** One scan of the data files that a filter has left. It also gives the number of delete files that it read. */
export async function scanFiles(
  table: Table,
  files: readonly DataFile[],
  request: ScanRequest,
  checkpoint: Checkpoint | undefined,
): Promise<Scan & { deleteFiles: number }> {
  const { heap } = table.store;
  const arena = heap.createArena();
  const scans: Scan[] = [];
  const close = (): void => {
    for (const scan of scans) scan.close();
    heap.release(arena);
  };
  try {
    const rowCount = sumOf(files, ({ relation }) => relation.rowCount);
    const morselRows = morselRowsAmongFiles(request, rowCount);
    const scanned = await mapSideBySide(files, checkpoint, async (file) => {
      const each = await scanFile(table, file, { ...request, morselRows });
      scans.push(each.scan);
      return each;
    });
    const isRead = ({ scan }: ScannedData): boolean => scan.source.morselCount > 0;
    const loader = new DeleteLoader(table, { heap, arena }, request, checkpoint);
    await loader.load(scanned.filter(isRead).map(({ file }) => file));
    const members = scanned.map((each): ScannedFile => {
      const { file, scan, feeds } = each;
      const deletes = isRead(each) && deletesOf(each, loader);
      const source = deletes ? { ...scan.source, deletes } : scan.source;
      return { name: file.source.name, scan: { ...scan, source }, feeds };
    });
    const fields = request.columns.map((position) => table.fieldPaths[position]!.at(-1)!);
    return { ...joinScans(fields, members, CAST_ZONE), close, deleteFiles: loader.filesRead };
  } catch (error) {
    close();
    throw error;
  }
}

async function scanFile(table: Table, file: DataFile, request: ScanRequest): Promise<ScannedData> {
  const { entry, source, relation } = file;
  const spec = table.specOf(entry);
  const constantOf = (field: TableField): SqlValue | undefined =>
    field.id === Reserved.file ? source.name : identityValue(entry, spec, field);
  const scanner = new FileScanner(relation, new Projection(relation, table.metadata.nameMapping, constantOf));
  const feeds = request.columns.map((position) => scanner.feedOf(table.fieldPaths[position]!));
  const keptColumns = scanner.columnCount;
  const rowNumbers = file.positions.length > 0 ? scanner.feedOf(ROW_NUMBERS) : undefined;
  const keys = file.groups.map((group) => keyPathsOf(table, group).map((path) => scanner.feedOf(path)));
  const inTable =
    (own: (position: number) => Summary) =>
    (position: number): Summary => {
      const path = table.fieldPaths[position]!;
      const feed = feeds[request.columns.indexOf(position)];
      if (feed && "value" in feed) return summaryOfConstant(feed.value, path.at(-1)!.type);
      return scanner.summaryOf(path, own) ?? fileSummary(entry, spec, path);
    };
  const { mayMatch, ruledOutBy } = request;
  const tests: Pick<ScanRequest, "mayMatch" | "ruledOutBy"> = {
    mayMatch: (own) => mayMatch(inTable(own)),
    ruledOutBy: ruledOutBy && ((own) => ruledOutBy(inTable(own))),
  };
  return { file, scan: await scanner.scan({ ...request, ...tests }, keptColumns), feeds, rowNumbers, keys };
}

function deletesOf({ file, rowNumbers, keys }: ScannedData, { bitmaps, keyTables }: DeleteLoader): Deletes | undefined {
  const { path, sequence } = file.entry;
  const byPosition =
    rowNumbers && "column" in rowNumbers ? { ...bitmaps.get(path)!, column: rowNumbers.column } : undefined;
  const byKey = file.groups.map((group, i) => ({ table: keyTables.get(group)!, feeds: keys[i]! }));
  return byPosition || byKey.length > 0 ? { byPosition, byKey, sequence } : undefined;
}
