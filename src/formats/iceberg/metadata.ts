import * as v from "valibot";
import { gunzipped } from "../../io/compression.ts";
import type { ByteSource } from "../../io/source.ts";
import { unsupported } from "../../types/diagnostic.ts";
import { check } from "../binary/errors.ts";
import { getOrCreateLru } from "../../types/collections.ts";
import { INT, LONG, parseJson, shaped } from "./json.ts";
import { fieldsOfStruct, type TableField } from "./schema.ts";
import { parseFile, unpacked } from "./store.ts";

const LAST_VERSION = 3;
const MAX_KEPT_FILES = 8;
const NAME_MAPPING = "schema.name-mapping.default";

export interface Snapshot {
  readonly id: bigint;
  readonly sequence: bigint;
  readonly millis: bigint;
  readonly operation: string | undefined;
  readonly schemaId: number | undefined;
  /** Version 1 may name the manifests themselves instead. */
  readonly manifestList: string | undefined;
  readonly manifests: readonly string[];
  readonly isEncrypted: boolean;
  /** False if its summary does not say. */
  readonly hasFiles: boolean;
}

export interface PartitionField {
  /** Undefined for a transform of several columns. */
  readonly sourceId: number | undefined;
  readonly transform: string;
}

/** Gives ids to the fields of a file that was written without them. */
export type NameMapping = readonly {
  readonly "field-id"?: number | null | undefined;
  readonly names: readonly string[];
  readonly fields?: NameMapping | null | undefined;
}[];

export interface Metadata {
  readonly file: Pick<ByteSource, "name" | "identity">;
  readonly location: string;
  readonly updatedMillis: bigint;
  /** The oldest first. */
  readonly schemas: ReadonlyMap<number, readonly TableField[]>;
  readonly schemaId: number;
  readonly specs: ReadonlyMap<number, readonly PartitionField[]>;
  readonly nameMapping: NameMapping | undefined;
  readonly snapshots: readonly Snapshot[];
  /** Undefined until something is written to the table. */
  readonly current: Snapshot | undefined;
  /** When each snapshot became the current one. */
  readonly history: readonly { readonly id: bigint; readonly millis: bigint }[];
}

const SCHEMA = v.object({ "schema-id": v.nullish(INT, 0), fields: v.unknown() });
const SPEC = v.array(
  v.object({ "source-id": v.nullish(INT), "source-ids": v.nullish(v.array(INT), []), transform: v.string() }),
);
const SNAPSHOT = v.object({
  "snapshot-id": LONG,
  "sequence-number": v.nullish(LONG, 0),
  "timestamp-ms": LONG,
  "schema-id": v.nullish(INT),
  "manifest-list": v.nullish(v.string()),
  manifests: v.nullish(v.array(v.string())),
  summary: v.nullish(v.object({ operation: v.optional(v.string()), "total-data-files": v.optional(v.unknown()) })),
  "key-id": v.nullish(v.string()),
});
const TABLE = v.object({
  location: v.string(),
  "last-updated-ms": v.nullish(LONG, 0),
  schema: v.nullish(SCHEMA),
  schemas: v.nullish(v.array(SCHEMA)),
  "current-schema-id": v.nullish(INT),
  "partition-spec": v.nullish(SPEC, []),
  "partition-specs": v.nullish(v.array(v.object({ "spec-id": INT, fields: SPEC }))),
  properties: v.nullish(v.object({ [NAME_MAPPING]: v.optional(v.string()) })),
  "current-snapshot-id": v.nullish(LONG),
  refs: v.nullish(v.object({ main: v.optional(v.object({ "snapshot-id": LONG })) })),
  snapshots: v.nullish(v.array(SNAPSHOT), []),
  "snapshot-log": v.nullish(v.array(v.object({ "snapshot-id": LONG, "timestamp-ms": LONG })), []),
});
const MAPPING: v.GenericSchema<unknown, NameMapping> = v.array(
  v.object({ "field-id": v.nullish(INT), names: v.array(v.string()), fields: v.nullish(v.lazy(() => MAPPING)) }),
);

/** A table with a long history has megabytes of it, and the editor binds a query at every pause. */
const kept = new Map<string, Metadata>();

export async function readMetadata(file: ByteSource): Promise<Metadata> {
  const key = `${file.name} ${file.identity}`;
  const metadata = kept.get(key) ?? (await parseMetadata(file));
  return getOrCreateLru(kept, key, () => metadata, MAX_KEPT_FILES);
}

function parseMetadata(file: ByteSource): Promise<Metadata> {
  return parseFile(file, async (bytes) => {
    const isGzip = bytes[0] === 0x1f && bytes[1] === 0x8b;
    const text = new TextDecoder().decode(isGzip ? await unpacked(gunzipped([bytes])) : bytes);
    return metadataOf(file, parseJson(text, "it"));
  });
}

function metadataOf({ name, identity }: ByteSource, json: unknown): Metadata {
  const { "format-version": version } = shaped(v.object({ "format-version": INT }), json, "it");
  if (version < 1 || version > LAST_VERSION) throw unsupported(`Version ${version} of the Iceberg format`);
  const table = shaped(TABLE, json, "it");
  const schemas = new Map(
    (table.schemas ?? (table.schema ? [table.schema] : [])).map((each) => [each["schema-id"], fieldsOfStruct(each)]),
  );
  const schemaId = table["current-schema-id"] ?? table.schema?.["schema-id"] ?? NaN;
  check(schemas.get(schemaId)?.length, "its current schema is missing or has no columns");
  const specs = table["partition-specs"] ?? [{ "spec-id": 0, fields: table["partition-spec"] }];
  const snapshots = table.snapshots.map(snapshotOf);
  const currentId = table["current-snapshot-id"] ?? table.refs?.main?.["snapshot-id"] ?? -1n;
  const current = snapshots.find(({ id }) => id === currentId);
  check(current ?? currentId === -1n, `its current snapshot, ${currentId}, is not among its snapshots`);
  const mapping = table.properties?.[NAME_MAPPING];
  const log = table["snapshot-log"].map((entry) => ({ id: entry["snapshot-id"], millis: entry["timestamp-ms"] }));
  return {
    file: { name, identity },
    location: table.location,
    updatedMillis: table["last-updated-ms"],
    schemas,
    schemaId,
    specs: new Map(specs.map((spec) => [spec["spec-id"], spec.fields.map(partitionFieldOf)])),
    nameMapping: mapping ? shaped(MAPPING, parseJson(mapping, "its name mapping"), "its name mapping") : undefined,
    snapshots,
    current,
    history: log.length > 0 ? log : snapshots.toSorted((x, y) => Number(x.millis - y.millis)),
  };
}

function partitionFieldOf(field: v.InferOutput<typeof SPEC>[number]): PartitionField {
  const ids = field["source-ids"];
  return { sourceId: ids.length > 1 ? undefined : (field["source-id"] ?? ids[0]), transform: field.transform };
}

function snapshotOf(json: v.InferOutput<typeof SNAPSHOT>): Snapshot {
  check(json["manifest-list"] ?? json.manifests, `the snapshot ${json["snapshot-id"]} has no "manifest-list"`);
  return {
    id: json["snapshot-id"],
    sequence: json["sequence-number"],
    millis: json["timestamp-ms"],
    operation: json.summary?.operation,
    schemaId: json["schema-id"] ?? undefined,
    manifestList: json["manifest-list"] ?? undefined,
    manifests: json.manifests ?? [],
    isEncrypted: Boolean(json["key-id"]),
    hasFiles: Number(json.summary?.["total-data-files"]) > 0,
  };
}
