import type { ByteSource } from "../../io/source.ts";
import { unsupported } from "../../types/diagnostic.ts";
import { check } from "../binary/errors.ts";
import type { ParquetRelation } from "../parquet/scan/relation.ts";
import { keyOf } from "./file-scan.ts";
import { type Entry, type Manifest, readManifest } from "./manifests.ts";
import type { Metadata, PartitionField } from "./metadata.ts";
import type { Paths } from "./paths.ts";
import { type FieldPath, pathsOf, type TableField } from "./schema.ts";
import { blaming, type Store } from "./store.ts";
import { valueOfBytes } from "./values.ts";

export interface OpenFile {
  readonly entry: Entry;
  /** As this statement reaches it. The relation may have been opened by an earlier one. */
  readonly source: ByteSource;
  readonly relation: ParquetRelation;
}

/** A table as one statement sees it: its metadata, the schema that it is read with, and the way to its files. */
export class Table {
  readonly store: Store;
  readonly paths: Paths;
  readonly metadata: Metadata;
  /** By their positions in the relation. */
  readonly fieldPaths: readonly FieldPath[];
  private readonly entries = new Map<Manifest, readonly Entry[]>();
  private byId: Map<number, FieldPath> | undefined;

  constructor(store: Store, paths: Paths, metadata: Metadata, columns: readonly TableField[]) {
    this.store = store;
    this.paths = paths;
    this.metadata = metadata;
    this.fieldPaths = pathsOf(columns);
  }

  specOf({ specId }: Entry): readonly PartitionField[] {
    return this.metadata.specs.get(specId)!;
  }

  /** It finds a field that has been dropped too, as deletes by it still hold. */
  pathOf(id: number | undefined): FieldPath | undefined {
    this.byId ??= new Map(
      [...[...this.metadata.schemas.values()].flatMap(pathsOf), ...this.fieldPaths].map((path) => [
        path.at(-1)!.id,
        path,
      ]),
    );
    return this.byId.get(id!);
  }

  /** Equal for the files of one partition. A decimal takes more bytes once its precision has grown. */
  partitionKey(entry: Entry): string {
    const values = entry.partition.map((value, i) => {
      const type = value instanceof Uint8Array && this.pathOf(this.specOf(entry)[i]!.sourceId)?.at(-1)!.type;
      return type && type.id === "DECIMAL" ? valueOfBytes(value, type) : value;
    });
    return keyOf([entry.specId, values]);
  }

  /** Undefined until the manifest has been read. */
  knownEntriesOf(manifest: Manifest): readonly Entry[] | undefined {
    return this.entries.get(manifest);
  }

  async entriesOf(manifest: Manifest): Promise<readonly Entry[]> {
    if (this.entries.has(manifest)) return this.entries.get(manifest)!;
    const file = await this.paths.open(manifest.path);
    const entries = await readManifest(this.store.heap, file, manifest);
    await blaming(file.name, () => {
      for (const { path, specId, partition, content } of entries) {
        check(
          this.metadata.specs.get(specId)?.length === partition.length,
          `its files do not fit the partition spec ${specId}`,
        );
        check(manifest.holdsDeletes === (content !== "data"), `"${path}" is listed with files of another kind`);
      }
    });
    this.entries.set(manifest, entries);
    return entries;
  }

  openBytes({ path, isEncrypted }: Entry): Promise<ByteSource> {
    if (isEncrypted) throw unsupported(`"${path}" is encrypted, and encryption in an Iceberg table`);
    return this.paths.open(path);
  }

  async open(entry: Entry): Promise<OpenFile> {
    const { path, format } = entry;
    if (format !== "PARQUET") throw unsupported(`"${path}" is in the ${format} format, which in an Iceberg table`);
    const source = await this.openBytes(entry);
    return { entry, source, relation: await this.store.parquet(source) };
  }
}
