import { Encodings, PageTypes } from "hyparquet/src/constants.js";
import { check } from "../../binary/errors.ts";
import { Struct } from "../thrift.ts";

export type Encoding = (typeof Encodings)[number];

export interface PageHeader {
  readonly kind: "dictionary" | "v1" | "v2" | "other";
  /** Where its body starts and ends, in the bytes that it was read from. */
  readonly from: number;
  readonly to: number;
  /** The size of the body once it is decompressed. */
  readonly size: number;
  /** A dictionary's entries, or a data page's, which outside a list are its rows. */
  readonly count: number;
  readonly encoding: Encoding;
  readonly definitionEncoding: Encoding;
  readonly repetitionEncoding: Encoding;
  /** A v2 page starts with its repetition levels and its definition levels, which are never compressed. */
  readonly repetitionBytes: number;
  readonly definitionBytes: number;
  readonly compressed: boolean;
  readonly checksum: number | undefined;
}

export interface Page extends PageHeader {
  readonly body: Uint8Array;
  /** Decompressed bytes that precede its values, if it was cut from a larger page. */
  readonly skip?: number;
}

const KINDS = {
  DATA_PAGE: { kind: "v1", details: 5, encoding: 2 },
  DICTIONARY_PAGE: { kind: "dictionary", details: 7, encoding: 2 },
  DATA_PAGE_V2: { kind: "v2", details: 8, encoding: 4 },
} as const;

export function isDictionaryEncoding(encoding: Encoding | undefined): boolean {
  return encoding === "PLAIN_DICTIONARY" || encoding === "RLE_DICTIONARY";
}

export function rowsOf({ kind, count }: PageHeader): number {
  return kind === "dictionary" ? 0 : count;
}

/** Undefined if the header runs past the bytes. */
export function pageHeaderAt(bytes: Uint8Array, offset: number): PageHeader | undefined {
  const parsed = Struct.parse(bytes, offset);
  if (!parsed) return undefined;
  const { struct: header, end: from } = parsed;
  const type = PageTypes[header.required(1, "a page's type")];
  const known = type && type !== "INDEX_PAGE" ? KINDS[type] : undefined;
  const details = known && header.struct(known.details);
  check(details || !known, "a page's header is incomplete");
  const v2 = known?.kind === "v2" ? details : undefined;
  return {
    kind: known?.kind ?? "other",
    from,
    to: from + header.required(3, "a page's size"),
    size: header.required(2, "a page's size"),
    count: details?.required(1, "a page's value count") ?? 0,
    encoding: details ? encodingAt(details, known.encoding) : "PLAIN",
    definitionEncoding: known?.kind === "v1" ? encodingAt(details!, 3) : "RLE",
    repetitionEncoding: known?.kind === "v1" ? encodingAt(details!, 4) : "RLE",
    checksum: header.number(4),
    repetitionBytes: v2?.required(6, "the size of a page's levels") ?? 0,
    definitionBytes: v2?.required(5, "the size of a page's levels") ?? 0,
    compressed: v2?.flag(7) ?? true,
  };
}

function encodingAt(details: Struct, id: number): Encoding {
  const encoding = Encodings[details.required(id, "a page's encoding")];
  check(encoding, "a page has an unknown encoding");
  return encoding;
}

/** The pages at the start of `bytes` that hold `rowCount` rows, or with no rows, all the pages. */
export function pagesIn(bytes: Uint8Array, rowCount: number): Page[] {
  const pages: Page[] = [];
  let rows = 0;
  for (let at = 0; rowCount > 0 ? rows < rowCount : at < bytes.length;) {
    const header = pageHeaderAt(bytes, at);
    check(header && header.to <= bytes.length, "a page runs past the end of its column");
    if (header.count > 0) pages.push({ ...header, body: bytes.subarray(header.from, header.to) });
    rows += rowsOf(header);
    at = header.to;
  }
  check(rows === rowCount, "its pages hold more rows than the footer says");
  return pages;
}

/** Undefined unless `bytes` start with a whole dictionary page of a plausible number of entries. */
export function dictionaryPageIn(bytes: Uint8Array): Page | undefined {
  const header = pageHeaderAt(bytes, 0);
  if (header?.kind !== "dictionary" || header.to > bytes.length || header.count === 0 || header.count > header.size)
    return undefined;
  return { ...header, body: bytes.subarray(header.from, header.to) };
}
