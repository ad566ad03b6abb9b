import type { ByteRange } from "../../../io/byte-range.ts";
import { readRange } from "../../../io/ranges.ts";
import type { ByteSource } from "../../../io/source.ts";
import type { Arena, Heap } from "../../../storage/memory/heap.ts";
import type { Address } from "../../../storage/memory/memory.ts";
import type { Checkpoint } from "../../../storage/scan/morsel.ts";
import { partitionPoint } from "../../../types/collections.ts";
import type { Cut } from "./cut-page.ts";
import { check } from "../../binary/errors.ts";
import { type PageHeader, pageHeaderAt, rowsOf } from "../decode/pages.ts";
import { soundStruct } from "../thrift.ts";

const HEADER_READ_BYTES = 8 * 1024;
/** Past pages of this size, reading each header alone is cheaper than reading through. */
const LARGE_PAGE_BYTES = 128 * 1024;
const READ_THROUGH_BYTES = 1024 * 1024;

type Paged = ByteRange & { readonly rowCount: number };

/** Consecutive data pages of a chunk: their bytes, rows and numbers. */
export interface PageSpan extends ByteRange {
  readonly firstRow: number;
  readonly endRow: number;
  readonly firstPage: number;
  readonly endPage: number;
}

/** Where a chunk's data pages lie. What precedes the first is the dictionary. */
export class PageTable {
  readonly count: number;
  /** Each page's offset and first row, and then those of the end. */
  readonly edges: ArrayLike<number>;

  /** Empty unless pages were cut. Each cut counts as a page, and these numbers say where its fields lie among them. */
  private readonly cuts: ArrayLike<number>;

  constructor(edges: ArrayLike<number>, cuts: ArrayLike<number> = []) {
    this.edges = edges;
    this.cuts = cuts;
    this.count = edges.length / 2 - 1;
  }

  static load(heap: Heap, root: Address): PageTable {
    const [edges, cuts] = [heap.word(root), heap.word(root + 4)];
    const numbers = new Float64Array(heap.bytes.buffer, root + 8, edges + cuts);
    return new PageTable(numbers.subarray(0, edges), numbers.subarray(edges));
  }

  store(heap: Heap, arena: Arena): Address {
    const { edges, cuts } = this;
    const root = heap.allocate(arena, 8 * (1 + edges.length + cuts.length));
    heap.words.set([edges.length, cuts.length], root >>> 2);
    const numbers = new Float64Array(heap.bytes.buffer, root + 8, edges.length + cuts.length);
    numbers.set(edges);
    numbers.set(cuts, edges.length);
    return root;
  }

  get hasCuts(): boolean {
    return this.cuts.length > 0;
  }

  /** What to read for a span, if the table has cuts: each page and each cut. */
  partsOf({ firstPage, endPage }: PageSpan): (Cut | PageSpan)[] {
    return Array.from({ length: endPage - firstPage }, (_, i) => {
      const span = this.span(firstPage + i, firstPage + i + 1);
      const at = this.cuts[span.firstPage]!;
      if (!at) return span;
      const field = (offset: number): number => this.cuts[at + offset]!;
      const validity = Array.from({ length: field(4) }, (_byte, j) => field(5 + j));
      return {
        from: field(0),
        to: field(1),
        size: field(2),
        skip: field(3),
        validity,
        rows: span.endRow - span.firstRow,
      };
    });
  }

  firstRowOf(page: number): number {
    return this.edges[2 * page + 1]!;
  }

  pageOf(row: number): number {
    return partitionPoint(this.count, (page) => this.firstRowOf(page + 1) > row);
  }

  span(firstPage: number, endPage: number): PageSpan {
    const [from, to] = [this.edges[2 * firstPage]!, this.edges[2 * endPage]!];
    return { from, to, firstRow: this.firstRowOf(firstPage), endRow: this.firstRowOf(endPage), firstPage, endPage };
  }
}

/** Undefined unless the offset index fits its chunk. */
export function tableOfIndex(bytes: Uint8Array, chunk: Paged): PageTable | undefined {
  return soundStruct(bytes, (index) => {
    const edges: number[] = [];
    let [end, lastRow] = [chunk.from, -1];
    for (const page of index.structs(1)) {
      const [at, size, row] = [1, 2, 3].map((id) => page.natural(id) ?? NaN) as [number, number, number];
      if (!(at >= end && row > lastRow && size > 0)) return undefined;
      edges.push(at, row);
      [end, lastRow] = [at + size, row];
    }
    const fits = edges[1] === 0 && lastRow < chunk.rowCount && end <= chunk.to;
    return fits ? new PageTable([...edges, chunk.to, chunk.rowCount]) : undefined;
  });
}

/** For a chunk without an offset index. */
export async function walkPages(
  file: ByteSource,
  chunk: Paged,
  checkpoint: Checkpoint,
  cut?: (header: PageHeader, body: number) => Promise<Cut[] | undefined>,
): Promise<PageTable> {
  const cuts = new Map<number, Cut>();
  const { to: end, rowCount } = chunk;
  const edges: number[] = [];
  let [at, rows] = [chunk.from, 0];
  let window: { from: number; bytes: Uint8Array } = { from: at, bytes: new Uint8Array() };
  let readBytes = HEADER_READ_BYTES;
  while (rows < rowCount) {
    let header: PageHeader | undefined;
    while (!(header = pageHeaderAt(window.bytes, at - window.from))) {
      check(at < end && window.from + window.bytes.length < end, "a page runs past the end of its column");
      if (window.from === at) readBytes = Math.max(readBytes, 2 * window.bytes.length);
      await checkpoint();
      window = { from: at, bytes: await readRange(file, at, Math.min(end, at + readBytes)) };
    }
    const parts = await cut?.(header, window.from + header.from);
    if (!parts && rowsOf(header) > 0) edges.push(at, rows);
    let row = rows;
    for (const part of parts ?? []) {
      cuts.set(edges.push(at, row) / 2 - 1, part);
      row += part.rows;
    }
    const isSmall = header.kind !== "dictionary" && header.to - header.from < LARGE_PAGE_BYTES;
    readBytes = isSmall ? READ_THROUGH_BYTES : HEADER_READ_BYTES;
    rows += rowsOf(header);
    at = window.from + header.to;
  }
  check(at <= end, "a page runs past the end of its column");
  check(rows === rowCount, "its pages hold more rows than the footer says");
  return new PageTable([...edges, at, rows], packCuts(cuts, edges.length / 2));
}

function packCuts(cuts: ReadonlyMap<number, Cut>, pageCount: number): number[] {
  const packed = Array.from({ length: cuts.size > 0 ? pageCount : 0 }, () => 0);
  for (const [page, { from, to, size, skip, validity }] of cuts) {
    packed[page] = packed.length;
    packed.push(from, to, size, skip, validity.length);
    for (const byte of validity) packed.push(byte);
  }
  return packed;
}
