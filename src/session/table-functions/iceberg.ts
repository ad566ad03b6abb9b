import { exprKey } from "../../expr/expr.ts";
import type { FileOptions } from "../../formats/format.ts";
import { findTable } from "../../formats/iceberg/find.ts";
import { openTable } from "../../formats/iceberg/open.ts";
import { checkedOptions, namingOf } from "../../formats/iceberg/options.ts";
import type { Store } from "../../formats/iceberg/store.ts";
import { PARQUET } from "../../formats/parquet/files.ts";
import type { ParquetRelation } from "../../formats/parquet/scan/relation.ts";
import { typeNamed } from "../../lang/sql/parse/type.ts";
import type { Heap } from "../../storage/memory/heap.ts";
import type { Relation } from "../../storage/scan/relation.ts";
import { typeMismatch } from "../../types/diagnostic.ts";
import { isUrl } from "../../types/file-names.ts";
import { BOOLEAN, type Field } from "../../types/sql-type.ts";
import type { Files } from "../files/files.ts";
import type { RemoteFiles } from "../remote/remote-files.ts";
import { listing } from "../system/listing.ts";
import type { TableCall } from "./definition.ts";

const SNAPSHOT_COLUMNS =
  "sequence_number UBIGINT, snapshot_id UBIGINT, timestamp_ms TIMESTAMP, manifest_list, operation";
const MOVED: FileOptions = new Map([["allow_moved_paths", { kind: "literal", value: true, type: BOOLEAN }]]);

export async function callIcebergFunction({
  name,
  args,
  options: named,
  files,
  heap,
  visits,
}: TableCall): Promise<Relation> {
  const path = args[0]?.value;
  if (args.length !== 1 || typeof path !== "string")
    throw typeMismatch(`${name} takes the path of a table or of its metadata file.`);
  const options = checkedOptions(name, named);
  const key = JSON.stringify([name, path, [...options].map(([option, value]) => [option, exprKey(value)])]);
  const knownSchema = !visits && files.remote.knownSchemas.get(key);
  if (knownSchema) return knownSchema;
  return files.remote.withFiles(visits, async (remote) => {
    const store = storeOf(files, remote, heap);
    const relation = await (name === "iceberg_scan" ? openTable : listSnapshots)(store, path, options);
    if (isUrl(path)) files.remote.rememberSchema(key, relation);
    return relation;
  });
}

/** Of a table in a registered folder, which is never where it was written. */
export function describeTable(
  files: Files,
  heap: Heap,
  path: string,
): Promise<{ fields: readonly Field[]; rowCount: number; isRowCountEstimated?: true }> {
  return files.remote.withFiles(undefined, async (remote) => {
    const { fields, rowCount, hasDeletes } = await openTable(storeOf(files, remote, heap), path, MOVED);
    return { fields, rowCount, ...(hasDeletes && { isRowCountEstimated: true }) };
  });
}

async function listSnapshots(store: Store, path: string, options: FileOptions): Promise<Relation> {
  const { metadata } = await findTable(store, path, namingOf(options));
  const rows = metadata.snapshots.map(({ sequence, id, millis, manifestList, operation }) => ({
    sequence_number: BigInt.asUintN(64, sequence),
    snapshot_id: BigInt.asUintN(64, id),
    timestamp_ms: BigInt.asIntN(64, millis * 1000n),
    manifest_list: manifestList,
    operation,
  }));
  return listing(store.heap, "iceberg_snapshots", SNAPSHOT_COLUMNS, rows);
}

function storeOf(files: Files, remote: RemoteFiles, heap: Heap): Store {
  return {
    heap,
    open: async (name) => files.currentSource(files.isUnregisteredUrl(name) ? remote.single(name) : name, remote),
    async list(folder) {
      if (/^https?:\/\//i.test(folder)) return undefined;
      const names = await files.find(`${folder.replaceAll(/[*?[]/g, "[$&]")}*`, remote);
      return names.map((name) => name.slice(name.lastIndexOf("/") + 1));
    },
    parquet(file) {
      const request = { file, called: "iceberg_scan", options: new Map(), timeZone: "UTC", typeNamed };
      return files.readers.get(PARQUET)!.open(request) as Promise<ParquetRelation>;
    },
    watched(relation, sources) {
      const names = sources.flatMap(({ kind, name }) => (kind === "remote" ? name : []));
      return names.length > 0 ? remote.withReadAhead(relation, names) : relation;
    },
  };
}
