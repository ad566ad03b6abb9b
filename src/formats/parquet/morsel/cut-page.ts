// DuckDB writes pages of up to 100 MB. Snappy's compressor starts afresh every 64 KiB, so a page of PLAIN strings can be
// entered at any such block, once one pass has found where the blocks and the strings lie.

import { CompressionCodecs } from "hyparquet/src/constants.js";
import type { ByteRange } from "../../../io/byte-range.ts";
import { readRange } from "../../../io/ranges.ts";
import type { Arena } from "../../../storage/memory/heap.ts";
import { check, CorruptData } from "../../binary/errors.ts";
import { decodeLevels } from "../decode/levels.ts";
import { decompressorOf } from "../codecs.ts";
import type { MorselFile } from "./morsel-file.ts";
import type { Page, PageHeader } from "../decode/pages.ts";
import type { ColumnOfGroup } from "./segment.ts";
import { varint } from "../varint.ts";
import { Workspace } from "../../binary/workspace.ts";

const MIN_PAGE_BYTES = 8 * 1024 * 1024;
const CUT_BYTES = 1024 * 1024;
const BLOCK_BYTES = 64 * 1024;
/** No block grows to this by being compressed. */
const MAX_STORED_BLOCK_BYTES = 2 * BLOCK_BYTES;
const READ_BYTES = 1024 * 1024;

/** Some rows of a page, and the whole blocks that hold their strings. */
export interface Cut extends ByteRange {
  readonly rows: number;
  /** Of the blocks, decompressed. */
  readonly size: number;
  /** Where in them the first string lies. */
  readonly skip: number;
  /** A bit for each row that has a value. Empty for a required column. */
  readonly validity: readonly number[];
}

/** `at` is where the page's body starts in the file. Undefined if it is small, or cannot be cut. */
export async function cutPage(
  file: MorselFile,
  { column, chunk }: ColumnOfGroup,
  header: PageHeader,
  at: number,
): Promise<Cut[] | undefined> {
  const { kind, size, encoding, definitionEncoding, checksum, count } = header;
  const isLarge = size >= MIN_PAGE_BYTES && count <= size && count <= chunk.rowCount;
  const isPlain = kind === "v1" && encoding === "PLAIN" && definitionEncoding === "RLE" && checksum === undefined;
  const holdsStrings = column.kind === "leaf" && column.physical === "BYTE_ARRAY" && column.definition <= 1;
  const to = at + header.to - header.from;
  if (!isLarge || !isPlain || !holdsStrings || to > chunk.to || CompressionCodecs[chunk.codec] !== "SNAPPY")
    return undefined;
  const arena = file.heap.createArena();
  try {
    return await findCuts(new Blocks(file, arena, { from: at, to }, size), count, column.definition > 0);
  } catch (error) {
    // Another compressor may refer across blocks. If the page is damaged, decoding it will say so.
    if (error instanceof CorruptData) return undefined;
    throw error;
  } finally {
    file.heap.release(arena);
  }
}

/** A cut's bytes as a page of its own. */
export function pageOfCut({ rows, size, skip, validity }: Cut, blocks: Uint8Array): Page {
  const levels = validity.length > 0 ? [...varint(2 * validity.length + 1), ...validity] : [];
  const body = joined([...levels, ...varint(size)], blocks);
  const encodings = { encoding: "PLAIN", definitionEncoding: "RLE", repetitionEncoding: "RLE" } as const;
  const lengths = {
    from: 0,
    to: body.length,
    size: levels.length + size,
    repetitionBytes: 0,
    definitionBytes: levels.length,
  };
  return { kind: "v2", count: rows, compressed: true, checksum: undefined, body, skip, ...encodings, ...lengths };
}

async function findCuts(blocks: Blocks, rows: number, isOptional: boolean): Promise<Cut[]> {
  let at = 0;
  let flags: Uint8Array | undefined;
  if (isOptional) {
    await blocks.reach(0, 4);
    at = 4 + blocks.lengthAt(0);
    check(at <= CUT_BYTES + rows, "a page's runs are longer than its rows need");
    await blocks.reach(4, at);
    flags = blocks.levels(4, at, rows);
  }
  const cuts: Cut[] = [];
  for (let row = 0; row < rows;) {
    const [start, firstRow] = [at, row];
    for (; row < rows && at - start < CUT_BYTES; row++) {
      if (flags && !flags[row]) continue;
      if (at + 4 > blocks.end) await blocks.reach(at, at + 4);
      at += 4 + blocks.lengthAt(at);
    }
    await blocks.reach(at, at);
    const validity = flags ? packedBits(flags.subarray(firstRow, row)) : [];
    cuts.push({ ...blocks.around(start, at), rows: row - firstRow, validity });
  }
  return cuts;
}

/** A page that is decompressed a block at a time. Positions count its decompressed bytes. */
class Blocks {
  end = 0;
  private readonly file: MorselFile;
  private readonly space: Workspace;
  private readonly body: ByteRange;
  private readonly size: number;
  /** Where each block starts in the file, and then the next one. */
  private readonly offsets: number[];
  /** The last of the bytes before `end`. */
  private held: Uint8Array = new Uint8Array();
  private stored: Uint8Array = new Uint8Array();

  constructor(file: MorselFile, arena: Arena, body: ByteRange, size: number) {
    this.file = file;
    this.space = new Workspace(file.heap, arena);
    this.body = body;
    this.size = size;
    this.offsets = [body.from + varint(size).length];
  }

  /** Holds the bytes `from` up to `to`, and lets go of earlier ones. */
  async reach(from: number, to: number): Promise<void> {
    check(to <= this.size, "a string runs past the end of its page");
    while (this.end < to) {
      const kept = this.held.subarray(Math.max(0, this.held.length - (this.end - from)));
      const block = await this.next();
      [this.held, this.end] = [joined(kept, block), this.end + block.length];
    }
  }

  lengthAt(position: number): number {
    const [held, at] = [this.held, this.held.length - (this.end - position)];
    return held[at]! + (held[at + 1]! << 8) + (held[at + 2]! << 16) + held[at + 3]! * 2 ** 24;
  }

  /** A byte a row, from runs that are held. */
  levels(from: number, to: number, rows: number): Uint8Array {
    const { space, held, end } = this;
    const runs = space.copyIn(held.subarray(held.length - (end - from), held.length - (end - to)), (bytes) =>
      space.buffer("levels", bytes),
    );
    const out = space.buffer("validity", rows);
    decodeLevels(space.heap, runs, 1, rows, out);
    return space.heap.bytes.slice(out, out + rows);
  }

  around(from: number, to: number): Omit<Cut, "rows" | "validity"> {
    const [first, end] = [Math.floor(from / BLOCK_BYTES), Math.ceil(to / BLOCK_BYTES)];
    const size = Math.min(end * BLOCK_BYTES, this.size) - first * BLOCK_BYTES;
    return { from: this.offsets[first]!, to: this.offsets[end]!, size, skip: from - first * BLOCK_BYTES };
  }

  private async next(): Promise<Uint8Array> {
    const { file, space, body } = this;
    const at = this.offsets.at(-1)!;
    if (this.stored.length < Math.min(MAX_STORED_BLOCK_BYTES, body.to - at)) {
      await file.checkpoint();
      this.stored = await readRange(file.source.file, at, Math.min(body.to, at + READ_BYTES));
    }
    const size = Math.min(BLOCK_BYTES, this.size - this.end);
    const length = elementsFor(this.stored, size);
    const input = joined(varint(size), this.stored.subarray(0, length));
    const snappy = decompressorOf(CompressionCodecs.indexOf("SNAPPY"))!;
    const { from, to } = await snappy(space, input, size, (bytes) => space.buffer("page", bytes));
    this.stored = this.stored.subarray(length);
    this.offsets.push(at + length);
    return space.heap.bytes.subarray(from, to);
  }
}

/** The bytes of the first Snappy elements that give `size` bytes or more. */
function elementsFor(input: Uint8Array, size: number): number {
  let at = 0;
  for (let given = 0; given < size && at < input.length;) {
    const tag = input[at++]!;
    const kind = tag & 3;
    let length = kind === 1 ? ((tag >> 2) & 7) + 4 : (tag >> 2) + 1;
    if (kind === 0 && length > 60) {
      length = input.subarray(at, (at += length - 60)).reduceRight((high, byte) => high * 256 + byte, 0) + 1;
    }
    at += kind === 0 ? length : 1 << (kind - 1);
    given += length;
  }
  return at;
}

function packedBits(flags: Uint8Array): number[] {
  const bytes = new Uint8Array(Math.ceil(flags.length / 8));
  flags.forEach((flag, i) => (bytes[i >> 3]! |= flag << (i & 7)));
  return [...bytes];
}

function joined(head: ArrayLike<number>, tail: Uint8Array): Uint8Array {
  const bytes = new Uint8Array(head.length + tail.length);
  bytes.set(head);
  bytes.set(tail, head.length);
  return bytes;
}
