import { unsupported } from "../../types/diagnostic.ts";
import { HUGEINT, isInteger, TICKS_PER_DAY, TIMESTAMP, TIMESTAMPTZ } from "../../types/sql-type.ts";
import { formatValue } from "../../types/text/format.ts";
import { tryParseValue } from "../../types/text/parse.ts";
import type { FileOptions } from "../format.ts";
import { invalidOption } from "../options.ts";
import type { Metadata, Snapshot } from "./metadata.ts";

const FINDING = ["version", "version_name_format", "metadata_compression_codec"];
const SCANNING = ["allow_moved_paths", "snapshot_from_id", "snapshot_from_timestamp", "filename", "file_row_number"];
const NAME_FORMATS = "v%s%s.metadata.json,%s%s.metadata.json";

/** An option that is NULL is not given. */
export function checkedOptions(called: string, options: FileOptions): FileOptions {
  const known = called === "iceberg_scan" ? [...FINDING, ...SCANNING] : [...FINDING, "allow_moved_paths"];
  for (const name of options.keys()) if (!known.includes(name)) throw unsupported(`The option ${name} of ${called}`);
  return new Map([...options].filter(([, { value }]) => value !== null));
}

function textOption(options: FileOptions, name: string): string | undefined {
  const option = options.get(name);
  return option && formatValue(option.value, option.type);
}

export interface Naming {
  /** A version, or the name of a hint file. */
  readonly version: string | undefined;
  /** What stands before a version, between it and the codec's suffix, and after that. */
  readonly formats: readonly (readonly string[])[];
  /** In the order in which they are tried. */
  readonly suffixes: readonly string[];
}

export function namingOf(options: FileOptions): Naming {
  const formats = (textOption(options, "version_name_format") ?? NAME_FORMATS).split(",").map((f) => f.split("%s"));
  if (formats.some(({ length }) => length !== 3))
    throw invalidOption("Each format in version_name_format needs %s twice: for the version, and for .gz or nothing.");
  const codec = textOption(options, "metadata_compression_codec") ?? "";
  if (!["", "none", "gzip"].includes(codec)) throw unsupported(`The metadata_compression_codec '${codec}'`);
  const version = textOption(options, "version");
  return {
    version: version === "?" ? undefined : version,
    formats,
    suffixes: codec === "gzip" ? [".gz", ""] : ["", ".gz"],
  };
}

/** Undefined unless the options ask for one. */
export function chosenSnapshot({ file, snapshots, history }: Metadata, options: FileOptions): Snapshot | undefined {
  const [byId, byTime] = [options.get("snapshot_from_id"), options.get("snapshot_from_timestamp")];
  if (byId && byTime) throw invalidOption("Give either snapshot_from_id or snapshot_from_timestamp, and not both.");
  const withId = (id: bigint): Snapshot => {
    // `iceberg_snapshots` lists ids without a sign.
    const found = snapshots.find((each) => each.id === id || BigInt.asUintN(64, each.id) === id);
    if (!found) throw invalidOption(`"${file.name}" has no snapshot ${id}. iceberg_snapshots lists those that it has.`);
    return found;
  };
  if (byId) {
    const { value, type } = byId;
    const id = typeof value === "string" ? tryParseValue(value, HUGEINT) : isInteger(type) && value;
    if (typeof id !== "bigint") throw invalidOption("snapshot_from_id must be an integer.");
    return withId(id);
  }
  if (!byTime) return undefined;
  const isText = typeof byTime.value === "string";
  const ticks = isText ? tryParseValue(byTime.value, TIMESTAMPTZ) : byTime.value;
  const perDay = TICKS_PER_DAY[isText ? "TIMESTAMP" : byTime.type.id];
  if (typeof ticks !== "bigint" || !perDay) throw invalidOption("snapshot_from_timestamp must be a timestamp.");
  const entry = history.findLast(({ millis }) => millis * perDay <= ticks * TICKS_PER_DAY.TIMESTAMP_MS!);
  if (entry) return withId(entry.id);
  const first = history[0] ? ` The first is of ${formatValue(history[0].millis * 1000n, TIMESTAMP)} UTC.` : "";
  throw invalidOption(`"${file.name}" has no snapshot as early as snapshot_from_timestamp.${first}`);
}
