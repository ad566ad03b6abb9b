// Writes Iceberg tables. DuckDB writes their Parquet files, and the tests say what the manifests claim of them.

import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import { avroFile, integer, record } from "./avro-writer.ts";

const optional = (type) => ["null", type];
const array = (items) => optional({ type: "array", items });
const byId = (name, value) => array(record(name, { key: "int", value }));
const pairs = (values) => values && Object.entries(values).map(([key, value]) => ({ key, value }));
const avroType = (value) => ({ string: "string", object: "bytes" })[typeof value] ?? "long";

const MANIFEST_LIST = record("manifest_file", {
  manifest_path: "string",
  manifest_length: "long",
  partition_spec_id: "int",
  content: "int",
  sequence_number: "long",
  added_files_count: "int",
  existing_files_count: "int",
  added_rows_count: "long",
  existing_rows_count: "long",
  partitions: array(
    record("summary", { contains_null: "boolean", lower_bound: optional("bytes"), upper_bound: optional("bytes") }),
  ),
});

/** The first is a name that every JavaScript object has. */
const partitionName = (i) => (i === 0 ? "constructor" : `field_${i}`);

function entrySchema(partitionTypes) {
  const data_file = record("file", {
    content: "int",
    file_path: "string",
    file_format: "string",
    partition: record(
      "partition",
      Object.fromEntries(partitionTypes.map((type, i) => [partitionName(i), optional(type)])),
    ),
    record_count: "long",
    null_value_counts: byId("nulls", "long"),
    nan_value_counts: byId("nans", "long"),
    lower_bounds: byId("lower", "bytes"),
    upper_bounds: byId("upper", "bytes"),
    key_metadata: optional("bytes"),
    equality_ids: array("int"),
    referenced_data_file: optional("string"),
    content_offset: optional("long"),
    content_size_in_bytes: optional("long"),
  });
  return record("entry", { status: "int", sequence_number: optional("long"), data_file });
}

/** A number is an int, and a bigint a long. */
export function single(value) {
  return typeof value === "number"
    ? integer(value, 4)
    : typeof value === "bigint"
      ? integer(value, 8)
      : Buffer.from(value);
}

/** From `{ name: [id, type, initial default] }`. */
export function struct(fields) {
  const field = ([name, [id, type, initial]]) => ({ id, name, required: false, type, "initial-default": initial });
  return { type: "struct", fields: Object.entries(fields).map(field) };
}

/** Each container is `{ key, values }` or `{ key, runs }`, where a run is its start and its length. */
export function deletionVector(containers) {
  const shorts = (numbers) => Buffer.from(Uint16Array.from(numbers).buffer);
  const bodies = containers.map(({ values, runs }) => {
    if (runs) return shorts([runs.length, ...runs.flatMap(([start, length]) => [start, length - 1])]);
    if (values.length <= 4096) return shorts(values);
    const bits = Buffer.alloc(8192);
    for (const value of values) bits[value >> 3] |= 1 << (value & 7);
    return bits;
  });
  const { length } = containers;
  const runFlags = containers.reduce((flags, { runs }, i) => flags | (runs ? 1 << i : 0), 0);
  const sizeOf = ({ values, runs }) => values?.length ?? runs.reduce((sum, run) => sum + run[1], 0);
  const header = Buffer.concat([
    runFlags
      ? Buffer.concat([shorts([12347, length - 1]), integer(runFlags, Math.ceil(length / 8))])
      : shorts([12346, 0, length, 0]),
    shorts(containers.flatMap((each) => [each.key, sizeOf(each) - 1])),
  ]);
  let offset = header.length + 4 * length;
  const offsets = runFlags && length < 4 ? [] : bodies.map((body) => integer((offset += body.length) - body.length, 4));
  const body = Buffer.concat([
    Buffer.from("d1d33964", "hex"),
    integer(1, 8),
    integer(0, 4),
    header,
    ...offsets,
    ...bodies,
  ]);
  return Buffer.concat([integer(body.length, 4).reverse(), body, integer(crc32(body), 4).reverse()]);
}

export const FIRST_ID = 2n ** 62n + 1n;

export class TableWriter {
  schemas = [];
  /** Each is a list of `[source id, transform]`. */
  specs = [[]];
  properties = {};
  codec = "deflate";
  manifests = [];
  snapshots = [];
  fileCount = 0;
  manifestCount = 0;

  /** `location` is where the metadata says that the table is. */
  constructor(oracle, folder, fields, location = folder) {
    Object.assign(this, { oracle, folder, location, schemas: [struct(fields)] });
    for (const inner of ["data", "metadata"]) mkdirSync(join(folder, inner), { recursive: true });
  }

  scan(options = "") {
    return `iceberg_scan('${this.folder}'${options && `, ${options}`})`;
  }

  /** By their paths inside the table. */
  contents() {
    const paths = readdirSync(this.folder, { recursive: true }).filter((path) =>
      statSync(join(this.folder, path)).isFile(),
    );
    return paths.map((path) => [path, readFileSync(join(this.folder, path))]);
  }

  write(path, bytes) {
    writeFileSync(join(this.folder, path), bytes);
    return `${this.location}/${path}`;
  }

  /** `ids` is DuckDB's FIELD_IDS, or empty for none. */
  async data(query, ids, facts = {}) {
    const path = `data/${facts.name ?? ++this.fileCount}.parquet`;
    const options = `FORMAT parquet${ids && `, FIELD_IDS ${ids}`}`;
    const result = await this.oracle.connection.runAndReadAll(
      `COPY (${query}) TO '${join(this.folder, path)}' (${options})`,
    );
    return { content: 0, file_path: `${this.location}/${path}`, record_count: result.getRows()[0][0], ...facts };
  }

  /** Takes pairs of a data file and a query of its positions. */
  positionDeletes(targets, facts = {}) {
    const selects = targets.map(
      ([file, query]) => `SELECT '${file.file_path}' AS file_path, pos::BIGINT AS pos FROM (${query}) t(pos)`,
    );
    const ids = "{file_path: 2147483546, pos: 2147483545}";
    return this.data(`${selects.join(" UNION ALL ")} ORDER BY ALL`, ids, { content: 1, ...facts });
  }

  equalityDeletes(query, ids, equality_ids, facts = {}) {
    return this.data(query, ids, { content: 2, equality_ids, ...facts });
  }

  /** Only the blob is written, as a scan finds it through the manifest. */
  vector({ file_path, partition }, blob) {
    const path = this.write(`data/${++this.fileCount}.puffin`, Buffer.concat([Buffer.from("PFA1"), blob]));
    const place = { content_offset: 4, content_size_in_bytes: blob.length };
    return {
      content: 1,
      file_path: path,
      file_format: "PUFFIN",
      record_count: 1,
      referenced_data_file: file_path,
      partition,
      ...place,
    };
  }

  /** Adds a snapshot with a manifest for each list of files. The first is of 2020-01-01, and each is a day later. */
  commit(...lists) {
    const sequence = this.snapshots.length + 1;
    for (const files of lists) this.manifests.push(this.manifest(files, sequence));
    this.snapshots.push({
      "snapshot-id": `#${FIRST_ID + BigInt(sequence - 1)}`,
      "sequence-number": sequence,
      "timestamp-ms": Date.UTC(2020, 0, sequence),
      "schema-id": this.schemas.length - 1,
      "manifest-list": this.write(
        `metadata/snap-${sequence}.avro`,
        avroFile(MANIFEST_LIST, this.manifests, this.codec),
      ),
    });
    return this.publish();
  }

  publish(changes = {}) {
    const metadata = {
      "format-version": 3,
      location: this.location,
      schemas: this.schemas.map((schema, id) => ({ ...schema, "schema-id": id })),
      "current-schema-id": this.schemas.length - 1,
      "partition-specs": this.specs.map((spec, id) => ({
        "spec-id": id,
        fields: spec.map(([source, transform]) => ({ "source-id": source, transform })),
      })),
      properties: this.properties,
      "current-snapshot-id": this.snapshots.at(-1)?.["snapshot-id"] ?? -1,
      snapshots: this.snapshots,
      ...changes,
    };
    this.write(`metadata/v${this.snapshots.length}.metadata.json`, JSON.stringify(metadata).replace(/"#(\d+)"/g, "$1"));
    return this;
  }

  manifest(files, sequence) {
    const specId = files[0].specId ?? this.specs.length - 1;
    const columns = this.specs[specId].map((_, i) => files.map(({ partition }) => partition[i]));
    const present = columns.map((values) => values.filter((value) => value !== null).sort((x, y) => (x < y ? -1 : 1)));
    const entries = files.map(
      ({ status = 1, sequence_number, partition = [], nulls, nans, lower, upper, ...file }) => ({
        status,
        sequence_number,
        data_file: {
          file_format: "PARQUET",
          partition: Object.fromEntries(partition.map((value, i) => [partitionName(i), value])),
          null_value_counts: pairs(nulls),
          nan_value_counts: pairs(nans),
          lower_bounds: pairs(lower),
          upper_bounds: pairs(upper),
          ...file,
        },
      }),
    );
    const schema = entrySchema(present.map(([value]) => avroType(value)));
    const bytes = avroFile(schema, entries, this.codec, { "partition-spec-id": String(specId) });
    const live = files.filter(({ status }) => status !== 2);
    return {
      manifest_path: this.write(`metadata/m${this.manifestCount++}.avro`, bytes),
      manifest_length: bytes.length,
      partition_spec_id: specId,
      content: Number(files[0].content > 0),
      sequence_number: sequence,
      added_files_count: live.length,
      existing_files_count: 0,
      added_rows_count: live.reduce((sum, file) => sum + Number(file.record_count), 0),
      existing_rows_count: 0,
      partitions: present.map((values, i) => ({
        contains_null: columns[i].includes(null),
        ...(values.length > 0 && { lower_bound: single(values[0]), upper_bound: single(values.at(-1)) }),
      })),
    };
  }
}
