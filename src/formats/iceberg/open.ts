import { unsupported } from "../../types/diagnostic.ts";
import { urlsWithoutSecrets } from "../../types/secrets.ts";
import { BIGINT, VARCHAR } from "../../types/sql-type.ts";
import { withoutQuery } from "../../types/file-names.ts";
import type { FileOptions } from "../format.ts";
import { flagOption, invalidOption } from "../options.ts";
import { invalidFile } from "../binary/errors.ts";
import { keyOf } from "./file-scan.ts";
import { findTable } from "./find.ts";
import { type Manifest, readManifestList } from "./manifests.ts";
import type { Metadata, Snapshot } from "./metadata.ts";
import { chosenSnapshot, namingOf } from "./options.ts";
import { Paths } from "./paths.ts";
import { IcebergRelation } from "./relation.ts";
import { plainField, Reserved, type TableField } from "./schema.ts";
import { mapSideBySide, type Store } from "./store.ts";
import { Table } from "./table.ts";

/** Each is added by the option of its name. */
const EXTRA_COLUMNS = [
  plainField(Reserved.file, "filename", VARCHAR),
  plainField(Reserved.row, "file_row_number", BIGINT),
];

export async function openTable(store: Store, given: string, options: FileOptions): Promise<IcebergRelation> {
  const { folder, metadata, isGuessed } = await findTable(store, given, namingOf(options));
  const chosen = chosenSnapshot(metadata, options);
  const snapshot = chosen ?? metadata.current;
  const columns = columnsOf(metadata, chosen, options);
  const paths = new Paths(store, folder, metadata.location, flagOption(options, "allow_moved_paths"));
  const table = new Table(store, paths, metadata, columns);
  const { manifests, identity } = await manifestsOf(table, snapshot);
  // No filter can spare the manifests of a table without partitions, and their bounds help to plan the query.
  const needed = manifests.filter(
    ({ holdsDeletes, partitions, rowCount, fileCount }) =>
      !holdsDeletes && (!partitions?.length || rowCount === undefined || fileCount === undefined),
  );
  await mapSideBySide(needed, undefined, (manifest) => table.entriesOf(manifest));
  const file = withoutQuery(metadata.file.name).split("/").at(-1)!;
  const state = snapshot ? `snapshot ${snapshot.id}` : "no snapshot";
  const naming = {
    name: urlsWithoutSecrets(given),
    note: `(Iceberg, ${state} of ${file}${isGuessed ? ", the highest-numbered, as there is no version hint" : ""})`,
    version: keyOf([snapshot?.id, identity, columns, metadata.nameMapping]),
  };
  return new IcebergRelation(naming, table, manifests);
}

/** An earlier snapshot is read with the schema that it was written with. */
function columnsOf(
  { file, schemas, schemaId }: Metadata,
  chosen: Snapshot | undefined,
  options: FileOptions,
): TableField[] {
  const own = schemas.get(chosen?.schemaId ?? schemaId);
  if (!own?.length) throw invalidFile(file.name, `is damaged: it lacks the schema of the snapshot ${chosen!.id}`);
  const extra = EXTRA_COLUMNS.filter(({ name }) => flagOption(options, name));
  for (const { name } of extra)
    if (own.some((column) => column.name.toLowerCase() === name))
      throw invalidOption(`"${file.name}" has a column named ${name} already.`);
  return [...own, ...extra];
}

async function manifestsOf(
  { store, paths, metadata }: Table,
  snapshot: Snapshot | undefined,
): Promise<{ manifests: readonly Manifest[]; identity: string }> {
  if (snapshot?.isEncrypted) throw unsupported(`"${metadata.file.name}" is of an encrypted Iceberg table, which`);
  const first = snapshot?.manifestList ?? snapshot?.manifests[0];
  if (first) await paths.refuseIfCopied(first);
  if (snapshot?.manifestList === undefined) {
    const manifests = (snapshot?.manifests ?? []).map((path) => ({ path, holdsDeletes: false, sequence: 0n }));
    return { manifests, identity: metadata.file.identity };
  }
  const list = await paths.open(snapshot.manifestList);
  const all = await readManifestList(store.heap, list);
  if (all.length === 0 && snapshot.hasFiles)
    throw invalidFile(list.name, "is damaged: it is empty, but its snapshot has files");
  return { manifests: all.filter(({ fileCount }) => fileCount !== 0), identity: list.identity };
}
