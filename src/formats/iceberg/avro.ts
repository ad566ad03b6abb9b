import type { Heap } from "../../storage/memory/heap.ts";
import { utf8 } from "../../storage/values.ts";
import { compareByteArrays } from "../../types/value.ts";
import { check } from "../binary/errors.ts";
import { codecNamed } from "./avro-codecs.ts";
import { parseJson } from "./json.ts";
import { checkUnpackedSize } from "./store.ts";

const MAGIC = Uint8Array.of(0x4f, 0x62, 0x6a, 1);
const SYNC_BYTES = 16;
const MAX_PARTS_PER_BYTE = 2;
const NO_BYTES = new Uint8Array();

/** Iceberg's maps from field ids are most of a manifest, and few of their entries are wanted, so they stay encoded. */
export type Lookup = (key: number) => unknown;

class Input {
  readonly bytes: Uint8Array;
  at: number;
  /** What is read is about to be dropped. */
  isSkipping = false;
  private partsLeft: number;

  constructor(bytes: Uint8Array, at = 0) {
    this.bytes = bytes;
    this.at = at;
    this.partsLeft = MAX_PARTS_PER_BYTE * bytes.length;
  }

  /** A record or an item may take no bytes, so a small file could otherwise have billions. */
  countPart(): void {
    check(this.partsLeft-- > 0, "it has more values than its bytes can hold");
  }

  /** It is a bigint only where a double may not hold it. */
  long(): number | bigint {
    let zigzag = 0;
    for (let scale = 1; scale < 2 ** 49; scale *= 0x80) {
      const byte = this.byte();
      zigzag += (byte & 0x7f) * scale;
      if (byte < 0x80) return zigzag % 2 ? -(zigzag + 1) / 2 : zigzag / 2;
    }
    for (let [wide, shift] = [BigInt(zigzag), 49n]; ; shift += 7n) {
      check(shift < 64n, "a number has more than 64 bits");
      const byte = this.byte();
      wide |= BigInt(byte & 0x7f) << shift;
      if (byte < 0x80) return (wide >> 1n) ^ -(wide & 1n);
    }
  }

  byte(): number {
    check(this.at < this.bytes.length, "it ends early");
    return this.bytes[this.at++]!;
  }

  take(length = Number(this.long())): Uint8Array {
    check(length >= 0 && (this.at += length) <= this.bytes.length, "it ends early");
    return this.isSkipping ? NO_BYTES : this.bytes.subarray(this.at - length, this.at);
  }

  /** Of an array or a map, which come in blocks. It stops when `read` returns true. */
  eachItem(read: () => boolean | void): void {
    for (let count; (count = Number(this.long())) !== 0;) {
      if (count < 0) this.long();
      for (let left = Math.abs(count); left > 0; left--) {
        this.countPart();
        if (read()) return;
      }
    }
  }
}

type Read = (input: Input) => unknown;

const PRIMITIVES: Readonly<Record<string, Read>> = {
  null: () => null,
  boolean: (input) => input.byte() !== 0,
  int: (input) => input.long(),
  long: (input) => input.long(),
  float: (input) => new Float32Array(input.take(4).slice().buffer)[0],
  double: (input) => new Float64Array(input.take(8).slice().buffer)[0],
  bytes: (input) => input.take(),
  string: (input) => utf8.decode(input.take()),
};

interface Definition {
  readonly type?: unknown;
  readonly name?: unknown;
  readonly size?: unknown;
  readonly items?: unknown;
  readonly values?: unknown;
  readonly fields?: unknown;
}

const BAD_SCHEMA = "its Avro schema is invalid";

function fieldsOf({ fields }: Definition): Definition[] {
  check(Array.isArray(fields) && fields.every(Boolean), BAD_SCHEMA);
  return fields as Definition[];
}

/** `named` has the types that have been defined so far, without their namespaces. */
function readerOf(schema: unknown, named: Map<string, Read>): Read {
  const bare = (name: unknown): string => String(name).split(".").at(-1)!;
  if (typeof schema === "string") {
    const read = Object.hasOwn(PRIMITIVES, schema) ? PRIMITIVES[schema] : named.get(bare(schema));
    check(read, BAD_SCHEMA);
    return read;
  }
  if (Array.isArray(schema)) {
    const branches = schema.map((branch) => readerOf(branch, named));
    return (input) => {
      const read = branches[Number(input.long())];
      check(read, "a value is of none of its union's types");
      return read(input);
    };
  }
  check(schema, BAD_SCHEMA);
  const read = complexReader(schema, named);
  if ((schema as Definition).name) named.set(bare((schema as Definition).name), read);
  return read;
}

function complexReader(definition: Definition, named: Map<string, Read>): Read {
  switch (definition.type) {
    case "record": {
      const fields = fieldsOf(definition).map(({ name, type }) => [String(name), readerOf(type, named)] as const);
      return (input) => {
        input.countPart();
        return Object.fromEntries(fields.map(([name, read]) => [name, read(input)]));
      };
    }
    case "array": {
      const item = (definition.items ?? {}) as Definition;
      const [key, value, other] = item.type === "record" ? fieldsOf(item) : [];
      if (key?.name === "key" && value && !other)
        return lookupReader(readerOf(key.type, named), readerOf(value.type, named));
      return listReader(readerOf(item, named));
    }
    case "map": {
      const read = readerOf(definition.values, named);
      return listReader((input) => [PRIMITIVES.string!(input), read(input)]);
    }
    case "fixed":
      return (input) => input.take(Number(definition.size));
    case "enum":
      return PRIMITIVES.int!;
    default:
      return readerOf(definition.type, named);
  }
}

function listReader(read: Read): Read {
  return (input) => {
    const items: unknown[] = [];
    input.eachItem(() => void items.push(read(input)));
    return items;
  };
}

function lookupReader(readKey: Read, readValue: Read): Read {
  const find = (input: Input, wanted: number): unknown => {
    let found: unknown;
    input.eachItem(() => {
      input.isSkipping = readKey(input) !== wanted;
      const value = readValue(input);
      if (!input.isSkipping) found = value;
      return !input.isSkipping;
    });
    input.isSkipping = false;
    return found;
  };
  return (input): Lookup => {
    const { bytes, at } = input;
    find(input, NaN);
    return (key) => find(new Input(bytes, at), key);
  };
}

export interface AvroFile {
  readonly properties: ReadonlyMap<string, string>;
  readonly records: readonly unknown[];
  /** Of the records, unpacked. */
  readonly bytes: number;
}

/** Reads an object container file. Logical types stay as they are stored, and a map is a list of pairs. */
export async function readAvro(bytes: Uint8Array, heap: Heap): Promise<AvroFile> {
  check(compareByteArrays(bytes.subarray(0, MAGIC.length), MAGIC) === 0, "it is not an Avro file");
  const file = new Input(bytes, MAGIC.length);
  const properties = new Map(readerOf({ type: "map", values: "string" }, new Map())(file) as [string, string][]);
  const read = readerOf(parseJson(properties.get("avro.schema") ?? "", "its Avro schema"), new Map());
  const decompress = codecNamed(properties.get("avro.codec") ?? "null");
  const sync = file.take(SYNC_BYTES);
  const records: unknown[] = [];
  let size = 0;
  while (file.at < bytes.length) {
    const [count, packed] = [Number(file.long()), file.take()];
    check(compareByteArrays(file.take(SYNC_BYTES), sync) === 0, "a block does not end in the file's marker");
    const block = new Input(await decompress(packed, heap));
    checkUnpackedSize((size += block.bytes.length));
    check(count >= 0 && count <= block.bytes.length, "a block has fewer records than it claims");
    for (let left = count; left > 0; left--) records.push(read(block));
    check(block.at === block.bytes.length, "a block has more than its records");
  }
  return { properties, records, bytes: size };
}
