import * as v from "valibot";
import type { ByteSource } from "../../io/source.ts";
import type { Heap } from "../../storage/memory/heap.ts";
import { memoised } from "../../types/collections.ts";
import { unsupported } from "../../types/diagnostic.ts";
import { check } from "../binary/errors.ts";
import { type AvroFile, type Lookup, readAvro } from "./avro.ts";
import { shaped } from "./json.ts";
import { parseFile } from "./store.ts";

const MAX_KEPT_BYTES = 32 * 2 ** 20;
const [EXISTING, ADDED, DELETED] = [0, 1, 2];
const CONTENTS = ["data", "positions", "equality"] as const;

/** What the values of one partition field are like in a manifest's files. */
export interface PartitionSummary {
  readonly hasNulls: boolean;
  readonly mayHaveNaN: boolean;
  readonly lower: Uint8Array | undefined;
  readonly upper: Uint8Array | undefined;
}

/** Most is unknown of one that no manifest list describes. */
export interface Manifest {
  readonly path: string;
  readonly holdsDeletes: boolean;
  readonly sequence: bigint;
  readonly specId?: number;
  readonly bytes?: number | undefined;
  /** These two leave out the entries of files that have been removed. */
  readonly fileCount?: number | undefined;
  readonly rowCount?: number | undefined;
  readonly partitions?: readonly PartitionSummary[] | undefined;
}

/** A data file, a delete file or a deletion vector of a snapshot. */
export interface Entry {
  readonly content: (typeof CONTENTS)[number];
  readonly path: string;
  readonly format: string;
  readonly sequence: bigint;
  readonly specId: number;
  /** As Avro stores them, in the order of the spec's fields. */
  readonly partition: readonly unknown[];
  readonly rowCount: number;
  readonly isEncrypted: boolean;
  /** By field id. */
  readonly metrics: Readonly<Record<"nulls" | "nans" | "lower" | "upper", Lookup | null | undefined>>;
  readonly equalityIds: readonly number[];
  /** The one data file that its deletes are for. */
  readonly referenced: string | undefined;
  /** Where a deletion vector lies in its file. */
  readonly blob: { readonly from: number; readonly to: number } | undefined;
}

const INTEGER = v.union([v.pipe(v.number(), v.integer()), v.bigint()]);
const COUNT = v.pipe(INTEGER, v.transform(Number));
const BYTES = v.nullish(v.instance(Uint8Array));
const LOOKUP = v.nullish(v.custom<Lookup>((value) => typeof value === "function"));

const MANIFEST = v.object({
  manifest_path: v.string(),
  manifest_length: v.nullish(COUNT),
  partition_spec_id: COUNT,
  content: v.nullish(v.picklist([0, 1]), 0),
  sequence_number: v.nullish(INTEGER, 0),
  ...v.entriesFromList(["added_files_count", "added_data_files_count", "added_rows_count"], v.nullish(COUNT)),
  ...v.entriesFromList(["existing_files_count", "existing_data_files_count", "existing_rows_count"], v.nullish(COUNT)),
  partitions: v.nullish(
    v.array(
      v.object({
        contains_null: v.boolean(),
        contains_nan: v.nullish(v.boolean()),
        lower_bound: BYTES,
        upper_bound: BYTES,
      }),
    ),
  ),
  key_metadata: BYTES,
});

const ENTRY = v.object({
  status: v.picklist([EXISTING, ADDED, DELETED]),
  sequence_number: v.nullish(INTEGER),
  data_file: v.object({
    content: v.nullish(v.picklist([0, 1, 2]), 0),
    file_path: v.string(),
    file_format: v.string(),
    // `looseObject` would drop a field named `constructor`.
    partition: v.custom<object>((value) => value instanceof Object),
    record_count: v.pipe(COUNT, v.minValue(0)),
    ...v.entriesFromList(["null_value_counts", "nan_value_counts", "lower_bounds", "upper_bounds"], LOOKUP),
    key_metadata: BYTES,
    equality_ids: v.nullish(v.array(COUNT), []),
    referenced_data_file: v.nullish(v.string()),
    ...v.entriesFromList(["content_offset", "content_size_in_bytes"], v.nullish(COUNT)),
  }),
});

/** What a database has parsed lately, the least recently used first. */
const keptBy = memoised<Heap, { bytes: number; files: Map<string, { bytes: number; parsed: unknown }> }>(() => ({
  bytes: 0,
  files: new Map(),
}));

/** `key` is what `parse` depends on besides the file. */
async function parsedOnce<T>(heap: Heap, file: ByteSource, key: string, parse: (avro: AvroFile) => T): Promise<T> {
  const kept = keptBy(heap);
  const id = `${key} ${file.name} ${file.identity}`;
  const known =
    kept.files.get(id) ??
    (await parseFile(file, async (bytes) => {
      const avro = await readAvro(bytes, heap);
      return { bytes: avro.bytes + bytes.length, parsed: parse(avro) };
    }));
  if (!kept.files.delete(id)) kept.bytes += known.bytes;
  kept.files.set(id, known);
  for (const [oldest, { bytes }] of kept.files) {
    if (kept.bytes <= MAX_KEPT_BYTES) break;
    kept.files.delete(oldest);
    kept.bytes -= bytes;
  }
  return known.parsed as T;
}

export function readManifestList(heap: Heap, file: ByteSource): Promise<Manifest[]> {
  return parsedOnce(heap, file, "list", ({ records }) => records.map(manifestOf));
}

function manifestOf(record: unknown): Manifest {
  const row = shaped(MANIFEST, record, "a record");
  if (row.key_metadata?.length) throw unsupported("An encrypted Iceberg manifest");
  const sum = (x?: number | null, y?: number | null): number | undefined =>
    typeof x === "number" && typeof y === "number" ? x + y : undefined;
  return {
    path: row.manifest_path,
    holdsDeletes: row.content === 1,
    sequence: BigInt(row.sequence_number),
    specId: row.partition_spec_id,
    bytes: row.manifest_length ?? undefined,
    fileCount:
      sum(row.added_files_count, row.existing_files_count) ??
      sum(row.added_data_files_count, row.existing_data_files_count),
    rowCount: sum(row.added_rows_count, row.existing_rows_count),
    partitions: row.partitions?.map((field) => ({
      hasNulls: field.contains_null,
      mayHaveNaN: field.contains_nan !== false,
      lower: field.lower_bound ?? undefined,
      upper: field.upper_bound ?? undefined,
    })),
  };
}

/** The files that are part of the snapshot. */
export function readManifest(heap: Heap, file: ByteSource, manifest: Manifest): Promise<Entry[]> {
  const { sequence, specId, fileCount } = manifest;
  return parsedOnce(heap, file, [sequence, specId, fileCount].join(), ({ records, properties }) => {
    const ownSpecId = specId ?? Number(properties.get("partition-spec-id") ?? 0);
    const entries = records.flatMap((record) => entryOf(record, sequence, ownSpecId) ?? []);
    // Avro has no trailer, so a file that was cut between two blocks looks whole.
    const isCut = entries.length < (fileCount ?? 0) && file.size !== manifest.bytes;
    check(!isCut, `it has ${entries.length} of the ${fileCount} files that the manifest list counts`);
    return entries;
  });
}

function entryOf(record: unknown, inherited: bigint, specId: number): Entry | undefined {
  const { status, sequence_number: own, data_file: file } = shaped(ENTRY, record, "an entry");
  if (status === DELETED) return undefined;
  const { file_path: path, content_offset: offset, content_size_in_bytes: size } = file;
  check((own ?? undefined) !== undefined || status === ADDED || inherited === 0n, `"${path}" has no sequence number`);
  const [content, format] = [CONTENTS[file.content], file.file_format.toUpperCase()];
  const isVector = content === "positions" && format === "PUFFIN";
  const blob = isVector ? { from: offset ?? NaN, to: (offset ?? NaN) + (size ?? NaN) } : undefined;
  check(!blob || (file.referenced_data_file && blob.to > blob.from), `a deletion vector in "${path}" is not located`);
  check(content !== "equality" || file.equality_ids.length > 0, `"${path}" has no "equality_ids"`);
  return {
    content,
    path,
    format,
    sequence: BigInt(own ?? inherited),
    specId,
    partition: Object.values(file.partition),
    rowCount: file.record_count,
    isEncrypted: Boolean(file.key_metadata?.length),
    metrics: {
      nulls: file.null_value_counts,
      nans: file.nan_value_counts,
      lower: file.lower_bounds,
      upper: file.upper_bounds,
    },
    equalityIds: file.equality_ids,
    referenced: file.referenced_data_file ?? undefined,
    blob,
  };
}
