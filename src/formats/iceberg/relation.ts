import type { Checkpoint } from "../../storage/scan/morsel.ts";
import type { Relation, Scan, ScanRequest, Summary } from "../../storage/scan/relation.ts";
import type { Field } from "../../types/sql-type.ts";
import { unite } from "../many/file-set.ts";
import { DeleteIndex } from "./delete-index.ts";
import type { Entry, Manifest } from "./manifests.ts";
import { scanFiles } from "./scan.ts";
import type { FieldPath } from "./schema.ts";
import { mapSideBySide } from "./store.ts";
import { fileSummary, manifestSummary } from "./summaries.ts";
import type { Table } from "./table.ts";

type Naming = Required<Pick<Relation, "name" | "note" | "version">>;

/** One snapshot of a table. Its manifests and files are opened only as a scan's filter leaves them. */
export class IcebergRelation implements Relation {
  readonly name: string;
  readonly note: string;
  readonly version: string;
  readonly fields: readonly Field[];
  /** With the rows that have been deleted. */
  readonly rowCount: number;
  readonly hasDeletes: boolean;
  readonly isColumnar = true;
  private readonly table: Table;
  private readonly manifests: readonly Manifest[];
  private readonly summaries: Summary[] = [];
  private checkpoint: Checkpoint | undefined;

  /** The manifests whose rows are not counted must have been read. */
  constructor({ name, note, version }: Naming, table: Table, manifests: readonly Manifest[]) {
    this.name = name;
    this.note = note;
    this.version = version;
    this.table = table;
    this.manifests = manifests;
    this.fields = table.fieldPaths.flatMap(([column, inner]) =>
      inner ? [] : { name: column!.name, type: column!.type },
    );
    this.rowCount = this.dataManifests()
      .flatMap((manifest): readonly (Entry | Manifest)[] => table.knownEntriesOf(manifest) ?? [manifest])
      .reduce((sum, { rowCount }) => sum + rowCount!, 0);
    this.hasDeletes = manifests.some(({ holdsDeletes }) => holdsDeletes);
  }

  fieldOf(position: number, field: number): number | undefined {
    const { fieldPaths } = this.table;
    const child = fieldPaths[position]!.at(-1)!.children[field]!;
    // A default holds only where its struct is not NULL, so the struct has to be read.
    return child.initial === null ? fieldPaths.findIndex((path) => path.at(-1) === child) : undefined;
  }

  summary(position: number): Summary {
    const { table } = this;
    const path = table.fieldPaths[position]!;
    const summariesIn = (manifest: Manifest): Summary[] =>
      table.knownEntriesOf(manifest)?.map((entry) => fileSummary(entry, table.specOf(entry), path)) ?? [
        this.summaryOfManifest(manifest, path),
      ];
    return (this.summaries[position] ??= unite(this.dataManifests().flatMap(summariesIn), this.rowCount));
  }

  /** The files depend on the scan's request, so all that is left to do here is to keep the way to stop. */
  prepare(_: ScanRequest["ruledOutBy"], checkpoint: Checkpoint): Promise<void> {
    this.checkpoint = checkpoint;
    return Promise.resolve();
  }

  async scan(request: ScanRequest): Promise<Scan> {
    const { table, checkpoint } = this;
    const isWanted = (summaryOf: (path: FieldPath) => Summary): boolean =>
      !request.ruledOutBy?.((position) => summaryOf(table.fieldPaths[position]!));
    const wanted = this.manifests.filter((manifest) => isWanted((path) => this.summaryOfManifest(manifest, path)));
    const byManifest = await mapSideBySide(wanted, checkpoint, async (manifest) =>
      (await table.entriesOf(manifest)).filter((entry) => isWanted((path) => this.summaryOfRows(entry, path))),
    );
    const entries = byManifest.flat();
    const index = new DeleteIndex(
      entries.filter(({ content }) => content !== "data"),
      table,
    );
    const data = entries.filter(({ content }) => content === "data");
    const files = await mapSideBySide(data, checkpoint, async (entry) => ({
      ...(await table.open(entry)),
      ...index.deletesOf(entry),
    }));
    const fileCount = this.dataManifests().reduce(
      (sum, manifest) => sum + (table.knownEntriesOf(manifest)?.length ?? manifest.fileCount!),
      0,
    );
    const scan = async (announcing: ScanRequest): Promise<Scan> => {
      const { deleteFiles, ...scanned } = await scanFiles(table, files, announcing, checkpoint);
      const manifests = { read: wanted.length, of: this.manifests.length };
      return { ...scanned, iceberg: { manifests, dataFiles: { read: files.length, of: fileCount }, deleteFiles } };
    };
    const { name, fields, rowCount } = this;
    const sources = files.map(({ source }) => source);
    return table.store.watched({ name, fields, rowCount, summary: () => ({}), scan }, sources).scan(request);
  }

  private dataManifests(): Manifest[] {
    return this.manifests.filter(({ holdsDeletes }) => !holdsDeletes);
  }

  private summaryOfManifest({ partitions = [], specId }: Manifest, path: FieldPath): Summary {
    return manifestSummary(partitions, this.table.metadata.specs.get(specId!) ?? [], path.at(-1)!);
  }

  /** Of a data file's rows, or of those that a delete file can match. Its other columns may hold anything. */
  private summaryOfRows(entry: Entry, path: FieldPath): Summary {
    const isKnown =
      entry.content === "data" || (entry.content === "equality" && entry.equalityIds.includes(path.at(-1)!.id));
    return isKnown ? fileSummary(entry, this.table.specOf(entry), path) : {};
  }
}
