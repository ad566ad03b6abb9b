import { readRange } from "../../../io/ranges.ts";
import type { ByteSource } from "../../../io/source.ts";
import { formatBytes } from "../../../types/bytes.ts";
import { sumOf } from "../../../types/collections.ts";
import { QueryError, unsupported } from "../../../types/diagnostic.ts";
import { type Column, columnsOf } from "./columns.ts";
import { check, CorruptData, invalidFile, namingFile } from "../../binary/errors.ts";
import { Struct } from "../thrift.ts";

const MAGIC = "PAR1";
const ENCRYPTED_MAGIC = "PARE";
/** The footer's length, and the magic again. */
const TRAILER_BYTES = 8;
const FIRST_READ_BYTES = 256 * 1024;
const MAX_FOOTER_BYTES = 256 * 1024 * 1024;
const MAX_GROUP_ROWS = 2 ** 31;
const MAX_FILE_ROWS = 2 ** 38;

export interface Footer {
  readonly columns: readonly Column[];
  /** The columns after these are fields of structs. */
  readonly topCount: number;
  readonly bytes: number;
  /** The rows of each row group. Groups without rows are left out. */
  readonly groupRows: readonly number[];
  /** Their numbers in the file. */
  readonly groupIds: readonly number[];
  readonly rowCount: number;
}

export function readFooter(source: ByteSource, binaryAsString: boolean): Promise<Footer> {
  return withMetadata(source, (metadata, bytes) => {
    check(metadata.has(4), "the list of row groups is missing");
    const groups = metadata
      .structs(4)
      .map((group, id) => ({ id, rows: group.required(3, "a row group's row count"), chunks: group.structs(1) }))
      .filter(({ rows }) => rows > 0);
    const columns = columnsOf(metadata, groups, source.size - TRAILER_BYTES - bytes, binaryAsString);
    const groupRows = groups.map(({ rows }) => rows);
    const rowCount = sumOf(groupRows, (rows) => rows);
    if (rowCount > MAX_FILE_ROWS || groupRows.some((rows) => rows > MAX_GROUP_ROWS))
      throw tooLarge(source.name, "more than 2^38 rows, or more than 2^31 in a row group");
    return { ...columns, bytes, groupRows, groupIds: groups.map(({ id }) => id), rowCount };
  });
}

/** Gives `read` the file's FileMetaData and its length, and reports any damage that it finds. */
export async function withMetadata<T>(source: ByteSource, read: (metadata: Struct, bytes: number) => T): Promise<T> {
  const { name, size } = source;
  if (size === 0) throw invalidFile(name, "is empty, so it is not a Parquet file");
  // Over a network bytes cost more, and a small file seldom has a long footer.
  const guess =
    source.kind === "remote" ? Math.min(FIRST_READ_BYTES, 2 ** 14 + Math.floor(size / 256)) : FIRST_READ_BYTES;
  const tail = await readRange(source, Math.max(0, size - guess), size);
  const magic = String.fromCharCode(...tail.subarray(-4));
  if (magic === ENCRYPTED_MAGIC) throw encrypted(name);
  if (magic !== MAGIC || size < MAGIC.length + TRAILER_BYTES) throw await withoutFooter(source);
  try {
    const length = new DataView(tail.buffer, tail.byteOffset).getUint32(tail.length - TRAILER_BYTES, true);
    const start = size - TRAILER_BYTES - length;
    check(start >= MAGIC.length, "the footer claims to be longer than the file");
    if (length > MAX_FOOTER_BYTES) throw tooLarge(name, `a footer of more than ${formatBytes(MAX_FOOTER_BYTES)}`);
    const bytes = size - start <= tail.length ? tail.subarray(start - size) : await readRange(source, start, size);
    // A copy, because a browser does not decode text from shared memory.
    const metadata = Struct.parse(bytes.slice(0, length), 0)?.struct;
    check(metadata, "the footer ends early");
    if (metadata.has(8)) throw encrypted(name);
    return read(metadata, length);
  } catch (error) {
    throw error instanceof CorruptData ? invalidFile(name, `is damaged: ${error.message}`) : namingFile(name, error);
  }
}

function encrypted(name: string): QueryError {
  return unsupported(`"${name}" is encrypted, and encrypted Parquet`);
}

function tooLarge(name: string, what: string): QueryError {
  return new QueryError({ code: "limit-exceeded", message: `"${name}" has ${what}, which is the limit.` });
}

async function withoutFooter(source: ByteSource): Promise<QueryError> {
  const head = await readRange(source, 0, Math.min(source.size, MAGIC.length));
  return String.fromCharCode(...head) === MAGIC
    ? invalidFile(
        source.name,
        "looks incomplete: it starts as a Parquet file does, but its footer is missing",
        "It may have been cut off in a download, or still be being written.",
      )
    : invalidFile(
        source.name,
        `is not a Parquet file: it neither starts nor ends with the magic bytes ${MAGIC}`,
        "If it has another format, read it with read_csv, read_json or read_arrow.",
      );
}
