import { MessageHeader } from "apache-arrow/fb/message-header";
import type { ByteRange } from "../../../io/byte-range.ts";
import { readRange } from "../../../io/ranges.ts";
import type { ByteSource } from "../../../io/source.ts";
import { unsupported } from "../../../types/diagnostic.ts";
import { type Field, sameType } from "../../../types/sql-type.ts";
import { check, CorruptData, invalidFile, namingFile } from "../../binary/errors.ts";
import { codecOf } from "./compression.ts";
import { FlatTable } from "./flatbuffer.ts";
import { type Encoding, readSchema } from "./schema.ts";

const MAGIC = "ARROW1";
const PREFIX_BYTES = 8;
const BLOCK_BYTES = 24;
/** So that the waits for them overlap. */
const MESSAGES_AT_ONCE = 32;
const CONTINUATION = -1;
const MAX_METADATA_BYTES = 2 ** 26;
const MAX_LENGTH = 2 ** 31 - 1;
const CUT_OFF = "it ends early, and may be incomplete";

export interface ArrowBuffer extends ByteRange {
  readonly codec: number | undefined;
}

/** Where one array lies in the file. */
export interface ArrowArray {
  readonly encoding: Encoding;
  readonly length: number;
  readonly hasNulls: boolean;
  /** Its validity, then its values, offsets or views, then the bytes of its strings, as far as it has them. */
  readonly buffers: readonly ArrowBuffer[];
  readonly children: readonly ArrowArray[];
  /** The pieces of its dictionary. */
  readonly entries: readonly ArrowArray[];
}

interface Batch {
  readonly columns: readonly ArrowArray[];
  readonly bytes: number;
  readonly isCompressed: boolean;
}

export interface Contents {
  readonly fields: readonly Field[];
  readonly batches: readonly Batch[];
}

interface Message {
  readonly kind: string | undefined;
  readonly header: FlatTable;
  readonly body: ByteRange;
}

export async function reportingDamage<T>(file: ByteSource, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof CorruptData || error instanceof RangeError)) throw namingFile(file.name, error);
    throw invalidFile(
      file.name,
      `is not valid Arrow: ${error instanceof CorruptData ? error.message : "a header is malformed"}`,
    );
  }
}

async function read(file: ByteSource, from: number, length: number): Promise<DataView> {
  check(from >= 0 && from + length <= file.size, CUT_OFF);
  check(length >= 0 && length <= MAX_METADATA_BYTES, "a header is too long");
  return new DataView((await readRange(file, from, from + length)).slice().buffer);
}

/** Undefined at the mark that ends a stream. */
async function messageAt(file: ByteSource, at: number): Promise<Message | undefined> {
  const prefix = await read(file, at, PREFIX_BYTES);
  check(prefix.getInt32(0, true) === CONTINUATION, "a message is missing");
  const length = prefix.getInt32(4, true);
  if (length === 0) return undefined;
  const message = new FlatTable(await read(file, at + PREFIX_BYTES, length));
  const [header, from] = [message.table(2), at + PREFIX_BYTES + length];
  const to = from + message.number(3, "i64");
  check(header && to >= from, "a message is malformed");
  check(to <= file.size, CUT_OFF);
  return { kind: MessageHeader[message.number(1, "u8")], header, body: { from, to } };
}

/** A stream is messages one after another. A file has a footer, which says where they are. */
async function outlineOf(file: ByteSource): Promise<{ schema: FlatTable | undefined; messages: Message[] }> {
  const isMagic = async (at: number, magic = MAGIC): Promise<boolean> =>
    new TextDecoder().decode(await read(file, at, magic.length)) === magic;
  const messages: Message[] = [];
  if (!(await isMagic(0))) {
    if (await isMagic(0, "FEA1")) throw unsupported("Version 1 of Feather");
    for (let at = 0, next; at < file.size && (next = await messageAt(file, at)); at = next.body.to) messages.push(next);
    return { schema: messages[0]?.kind === "Schema" ? messages[0].header : undefined, messages: messages.slice(1) };
  }
  check(await isMagic(file.size - MAGIC.length), CUT_OFF);
  const end = file.size - MAGIC.length - 4;
  const length = (await read(file, end, 4)).getInt32(0, true);
  const footer = new FlatTable(await read(file, end - length, length));
  const blocks = [...footer.pairs(2, BLOCK_BYTES), ...footer.pairs(3, BLOCK_BYTES)];
  for (let done = 0; done < blocks.length; done += MESSAGES_AT_ONCE)
    for (const message of await Promise.all(
      blocks.slice(done, done + MESSAGES_AT_ONCE).map(([at]) => messageAt(file, at)),
    )) {
      check(message, "a message is missing");
      messages.push(message);
    }
  return { schema: footer.table(1), messages };
}

export async function readContents(file: ByteSource): Promise<Contents> {
  const { schema, messages } = await outlineOf(file);
  check(schema, "it has no schema");
  const { fields, encodings } = readSchema(schema);
  const known = new Map(encodings.flatMap(dictionariesIn).map(({ id, values }) => [id, values]));
  const dictionaries = new Map<Encoding, ArrowArray[]>();
  const entriesOf = ({ dictionary }: Encoding): ArrowArray[] => {
    const values = dictionary && known.get(dictionary.id)!;
    check(!values || sameType(values.type, dictionary.values.type), "a dictionary has two types");
    return (values && dictionaries.get(values)) ?? [];
  };
  const batches: Batch[] = [];
  for (const { kind, header, body } of messages) {
    if (kind === "RecordBatch")
      batches.push({
        columns: arraysOf(header, body, encodings, entriesOf),
        bytes: body.to - body.from,
        isCompressed: codecOf(header) !== undefined,
      });
    else {
      check(kind === "DictionaryBatch", "a message is of an unknown kind");
      const [values, data] = [known.get(header.number(0, "i64")), header.table(1)];
      check(values && data, "a dictionary belongs to no column");
      const earlier = header.number(2, "u8") ? (dictionaries.get(values) ?? []) : [];
      dictionaries.set(values, [...earlier, ...arraysOf(data, body, [values], entriesOf)]);
    }
  }
  return { fields, batches };
}

function dictionariesIn({ dictionary, children }: Encoding): NonNullable<Encoding["dictionary"]>[] {
  return dictionary ? [dictionary, ...dictionariesIn(dictionary.values)] : children.flatMap(dictionariesIn);
}

/** Without those that views point into. */
function bufferCount({ type, width, dictionary, strings }: Encoding): number {
  if (dictionary || strings || type.id === "BOOLEAN") return 2;
  if (type.id === "NULL") return 0;
  return type.id === "VARCHAR" || type.id === "BLOB" ? 3 : width > 0 ? 2 : 1;
}

function arraysOf(
  batch: FlatTable,
  body: ByteRange,
  encodings: readonly Encoding[],
  entriesOf: (encoding: Encoding) => ArrowArray[],
): ArrowArray[] {
  const [codec, viewedCounts] = [codecOf(batch), batch.longs(4).toReversed()];
  const [nodes, spans] = [batch.pairs(1).toReversed(), batch.pairs(2).toReversed()];
  const nextBuffer = (): ArrowBuffer => {
    const [offset, length] = spans.pop() ?? [-1, -1];
    check(offset >= 0 && length >= 0 && body.from + offset + length <= body.to, "a buffer lies outside its batch");
    return { from: body.from + offset, to: body.from + offset + length, codec };
  };
  const nextArray = (encoding: Encoding): ArrowArray => {
    const [length, nullCount] = nodes.pop() ?? [-1, -1];
    check(length >= 0 && length <= MAX_LENGTH, "an array has no length");
    const viewed = encoding.strings === "views" ? (viewedCounts.pop() ?? -1) : 0;
    check(viewed >= 0 && viewed <= spans.length, "an array of views lacks its buffers");
    const buffers = Array.from({ length: bufferCount(encoding) + viewed }, nextBuffer);
    const children = encoding.children.map(nextArray);
    return { encoding, length, hasNulls: nullCount !== 0, buffers, children, entries: entriesOf(encoding) };
  };
  const arrays = encodings.map(nextArray);
  check(
    arrays.every(({ length }) => length === batch.number(0, "i64")),
    "a batch and its columns differ in length",
  );
  return arrays;
}
