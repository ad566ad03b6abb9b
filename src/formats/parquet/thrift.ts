import { deserializeTCompactProtocol, readVarInt } from "hyparquet/src/thrift.js";
import { check, CorruptData } from "../binary/errors.ts";

const MAX_DEPTH = 32;
const MAX_VARINT_BYTES = 10;

// The compact protocol's types.
const TRUE = 1;
const FALSE = 2;
const BYTE = 3;
const I64 = 6;
const DOUBLE = 7;
const BINARY = 8;
const LIST = 9;
const STRUCT = 12;

const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

interface Cursor {
  readonly view: DataView;
  offset: number;
}

/** A Thrift struct's fields by number. One that is missing, or is not of the type asked for, is undefined. */
export class Struct {
  private readonly fields: Readonly<Record<string, unknown>>;

  constructor(fields: unknown) {
    check(typeof fields === "object" && fields, "a structure is missing");
    this.fields = fields as Record<string, unknown>;
  }

  /** The struct at `offset` and where it ends, or undefined if it runs past the bytes. */
  static parse(bytes: Uint8Array, offset: number): { struct: Struct; end: number } | undefined {
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    const cursor = { view, offset };
    try {
      skip(cursor, STRUCT, 0);
    } catch (error) {
      if (error instanceof RangeError) return undefined;
      throw error;
    }
    return { struct: new Struct(deserializeTCompactProtocol({ view, offset })), end: cursor.offset };
  }

  has(id: number): boolean {
    return this.field(id) !== undefined;
  }

  /** A size, offset, count or member of an enumeration, so never negative. */
  natural(id: number): number | undefined {
    const value = this.field(id);
    return (typeof value === "number" || typeof value === "bigint") && value >= 0 ? Number(value) : undefined;
  }

  number(id: number): number | undefined {
    const value = this.field(id);
    return typeof value === "number" ? value : undefined;
  }

  required(id: number, what: string): number {
    const value = this.natural(id);
    if (value === undefined) throw new CorruptData(`${what} is missing or negative`);
    return value;
  }

  flag(id: number): boolean | undefined {
    const value = this.field(id);
    return typeof value === "boolean" ? value : undefined;
  }

  bytes(id: number): Uint8Array | undefined {
    const value = this.field(id);
    return value instanceof Uint8Array ? value : undefined;
  }

  text(id: number): string | undefined {
    const bytes = this.bytes(id);
    return bytes && decoder.decode(bytes);
  }

  struct(id: number): Struct | undefined {
    const value = this.field(id);
    return typeof value === "object" ? new Struct(value) : undefined;
  }

  list(id: number): readonly unknown[] {
    const value = this.field(id);
    return Array.isArray(value) ? value : [];
  }

  texts(id: number): string[] {
    return this.list(id).map((item) => (item instanceof Uint8Array ? decoder.decode(item) : ""));
  }

  structs(id: number): Struct[] {
    return this.list(id).map((item) => new Struct(item));
  }

  private field(id: number): unknown {
    return this.fields[`field_${id}`];
  }
}

/** Reads a struct that a scan can do without. Undefined if it is cut off or damaged. */
export function soundStruct<T>(bytes: Uint8Array, read: (struct: Struct, end: number) => T): T | undefined {
  try {
    const parsed = Struct.parse(bytes, 0);
    return parsed && read(parsed.struct, parsed.end);
  } catch (error) {
    if (error instanceof CorruptData) return undefined;
    throw error;
  }
}

/** Walks a value before hyparquet builds it, as that allocates whatever length a list claims and nests without limit. */
function skip(cursor: Cursor, type: number, depth: number): void {
  check(type > 0 && (type <= LIST || type === STRUCT) && depth < MAX_DEPTH, "a header is malformed");
  if (type === BYTE) nextByte(cursor);
  else if (type > BYTE && type <= I64) nextVarint(cursor);
  else if (type === DOUBLE || type === BINARY) {
    const length = type === DOUBLE ? 8 : nextVarint(cursor);
    cursor.offset += length;
    cursor.view.getUint8(cursor.offset);
  } else if (type === LIST) {
    const head = nextByte(cursor);
    const length = head >> 4 === 15 ? nextVarint(cursor) : head >> 4;
    const item = head & 15;
    for (let i = 0; i < length; i++) skip(cursor, item === TRUE || item === FALSE ? BYTE : item, depth + 1);
  } else if (type === STRUCT) {
    for (let head; (head = nextByte(cursor)) & 15;) {
      if (head >> 4 === 0) nextVarint(cursor);
      skip(cursor, head & 15, depth + 1);
    }
  }
}

function nextByte(cursor: Cursor): number {
  return cursor.view.getUint8(cursor.offset++);
}

function nextVarint(cursor: Cursor): number {
  const start = cursor.offset;
  const value = readVarInt(cursor) >>> 0;
  check(cursor.offset - start <= MAX_VARINT_BYTES, "a header is malformed");
  return value;
}
