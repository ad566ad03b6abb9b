const POLYNOMIAL = 0xedb88320;

/** Eight tables: the remainder of a byte that is followed by none to seven more. */
const TABLES = new Int32Array(8 * 256);
for (let byte = 0; byte < 256; byte++) {
  let remainder = byte;
  for (let bit = 0; bit < 8; bit++) remainder = (remainder >>> 1) ^ (remainder & 1 ? POLYNOMIAL : 0);
  TABLES[byte] = remainder;
}
for (let i = 256; i < TABLES.length; i++) TABLES[i] = (TABLES[i - 256]! >>> 8) ^ TABLES[TABLES[i - 256]! & 0xff]!;

function remainderOf(word: number, table: number): number {
  return (
    TABLES[table + 768 + (word & 0xff)]! ^
    TABLES[table + 512 + ((word >>> 8) & 0xff)]! ^
    TABLES[table + 256 + ((word >>> 16) & 0xff)]! ^
    TABLES[table + (word >>> 24)]!
  );
}

/** The CRC-32 of gzip, as a signed number. */
export function crc32(bytes: Uint8Array): number {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  let [crc, at] = [-1, 0];
  for (; at + 8 <= bytes.length; at += 8)
    crc = remainderOf(crc ^ view.getInt32(at, true), 1024) ^ remainderOf(view.getInt32(at + 4, true), 0);
  for (; at < bytes.length; at++) crc = (crc >>> 8) ^ TABLES[(crc ^ bytes[at]!) & 0xff]!;
  return ~crc;
}
