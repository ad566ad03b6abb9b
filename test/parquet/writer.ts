// Writes the small files that DuckDB will not: other writers' forms, and footers that lie.

export const TYPES = { BOOLEAN: 0, INT32: 1, INT64: 2, INT96: 3, FLOAT: 4, DOUBLE: 5, BYTE_ARRAY: 6, FIXED: 7 };
export const CONVERTED = { UTF8: 0, DECIMAL: 5, TIMESTAMP_MILLIS: 9, UINT_32: 13, INT_8: 15 };
export const TEXT = { type: TYPES.BYTE_ARRAY, element: { 6: CONVERTED.UTF8 } };
export const ENCODINGS = { PLAIN: 0, RLE: 3, DELTA_LENGTH_BYTE_ARRAY: 6, RLE_DICTIONARY: 8, ALP: 10 };

const join = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));

export function varint(value) {
  const rest = BigInt(value) >> 7n;
  return rest ? [Number(BigInt(value) & 127n) | 128, ...varint(rest)] : [Number(value)];
}

const zigzag = (value) => varint((BigInt(value) << 1n) ^ (BigInt(value) >> 63n));

/** A Thrift type and its bytes. A number is an i32, a bigint an i64, and an object a struct keyed by field number. */
export function thrift(value) {
  if (typeof value === "boolean") return [value ? 1 : 2, []];
  if (typeof value === "number" || typeof value === "bigint") return [typeof value === "number" ? 5 : 6, zigzag(value)];
  if (typeof value === "string") return thrift(Buffer.from(value));
  if (value instanceof Uint8Array) return [8, join(varint(value.length), value)];
  if (Array.isArray(value)) {
    const items = value.map((item) => (typeof item === "boolean" ? [1, [item ? 1 : 2]] : thrift(item)));
    return [9, join([0xf0 | (items[0]?.[0] ?? 12)], varint(items.length), ...items.map(([, bytes]) => bytes))];
  }
  const fields = Object.entries(value).filter(([, field]) => field !== undefined);
  return [12, join(...fields.map(([id, field]) => join([thrift(field)[0]], zigzag(id), thrift(field)[1])), [0])];
}

export function littleEndian(width, ...values) {
  const bytesOf = (value) => Array.from({ length: width }, (_, i) => Number((BigInt(value) >> BigInt(8 * i)) & 255n));
  return Buffer.from(values.flatMap(bytesOf));
}

export function byteArrays(...values) {
  return join(...values.map((value) => join(littleEndian(4, Buffer.from(value).length), value)));
}

/** One bit-packed run. */
export function packed(bits, values) {
  const groups = Math.ceil(values.length / 8);
  const all = values.reduceRight((high, value) => (high << BigInt(bits)) | BigInt(value), 0n);
  return join(varint(2 * groups + 1), littleEndian(groups * bits, all));
}

export function dictionaryPage(count, body) {
  return { rows: 0, header: { 1: 2, 7: { 1: count, 2: ENCODINGS.PLAIN } }, body };
}

/** `levels` has a 1 for each value and a 0 for each NULL; a number stands for that many values of a required column. */
export function dataPage(levels, values, { encoding = ENCODINGS.PLAIN, version = 1 } = {}) {
  const required = typeof levels === "number";
  const rows = required ? levels : levels.length;
  const runs = required ? [] : packed(1, levels);
  if (version === 1) {
    const header = { 1: 0, 5: { 1: rows, 2: encoding, 3: ENCODINGS.RLE, 4: ENCODINGS.RLE } };
    return { rows, header, body: required ? values : join(byteArrays(runs), values) };
  }
  const nulls = required ? 0 : levels.filter((level) => !level).length;
  const header = { 1: 3, 8: { 1: rows, 2: nulls, 3: rows, 4: encoding, 5: runs.length, 6: 0, 7: false } };
  return { rows, header, body: join(runs, values) };
}

export function codesPage(levels, bits, codes, version = 1) {
  return dataPage(levels, join([bits], packed(bits, codes)), { encoding: ENCODINGS.RLE_DICTIONARY, version });
}

/**
 * A file of one row group. A column has a `type` and `pages`, and may have `required`, more fields for its schema
 * `element`, and `statistics` and `encodings` to claim. With the fields of a `columnIndex` it gets an offset index too,
 * whose pages `locate` may change. A `bloomFilter` is its bytes.
 */
export function parquetFile(columns, footerFields = {}) {
  const parts = [Buffer.from("PAR1")];
  let length = 4;
  const append = (bytes) => (parts.push(bytes), BigInt((length += bytes.length) - bytes.length));
  const rows = BigInt(columns[0].pages.reduce((sum, page) => sum + page.rows, 0));
  const chunks = columns.map((column, i) => {
    const { type, pages, statistics, encodings = [ENCODINGS.PLAIN], codec = 0, locate = (all) => all } = column;
    const start = BigInt(length);
    let row = 0n;
    const locations = pages.flatMap(({ header, body, rows: own }) => {
      const bytes = join(thrift({ 2: body.length, 3: body.length, ...header })[1], body);
      const location = { 1: append(bytes), 2: bytes.length, 3: row };
      row += BigInt(own);
      return own ? location : [];
    });
    const size = BigInt(length) - start;
    const offsets = pages[0].rows ? { 9: start } : { 9: locations[0]?.[1] ?? start + size, 11: start };
    const metadata = { 1: type, 2: encodings, 3: [`c${i}`], 4: codec, 5: rows, 6: size, 7: size, 12: statistics };
    const placed = (id, struct) => ({ [id]: append(thrift(struct)[1]), [id + 1]: parts.at(-1).length });
    const indexes = column.columnIndex && { ...placed(4, { 1: locate(locations) }), ...placed(6, column.columnIndex) };
    return {
      2: start,
      3: { ...metadata, ...offsets, 14: column.bloomFilter && append(column.bloomFilter) },
      ...indexes,
    };
  });
  const elements = columns.map(({ type, required, element }, i) => ({
    1: type,
    3: required ? 0 : 1,
    4: `c${i}`,
    ...element,
  }));
  const schema = [{ 4: "schema", 5: columns.length }, ...elements];
  const [, footer] = thrift({ 1: 1, 2: schema, 3: rows, 4: [{ 1: chunks, 2: 0n, 3: rows }], ...footerFields });
  return join(...parts, footer, littleEndian(4, footer.length), "PAR1");
}
