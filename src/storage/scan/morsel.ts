import { sumOf } from "../../types/collections.ts";
import type { Heap } from "../memory/heap.ts";
import type { Address } from "../memory/memory.ts";
import type { GroupAccount } from "./scan-account.ts";
import type { Sieve } from "./sieve.ts";

/** Where a column's row 0 lies. An address that its layout has no use for is zero. */
export interface ColumnChunk {
  readonly data: Address;
  readonly validity: Address;
  /** For a layout whose dictionary is not shared: this chunk's views, the NULL entry first, and how many there are. */
  readonly entries?: Address;
  readonly entryCount?: number;
}

/** Rows `from` up to but not including `to` of some columns. */
export interface Part {
  readonly columns: readonly ColumnChunk[];
  readonly from: number;
  readonly to: number;
}

/** The rows that one worker claims at a time. */
export interface Morsel {
  readonly parts: readonly Part[];
  readonly accounts?: readonly GroupAccount[] | undefined;
  /** Called once, when the rows are no longer needed, however the query ends. */
  release?(): void;
}

/** Numbered morsels in the order of their rows, as plain data that can be sent to a worker. */
export interface MorselSource {
  /** Chooses the reader. */
  readonly kind: string;
  readonly morselCount: number;
  /** Of all morsels together. */
  readonly rowCount: number;
  /** Set where `rowCount` is an estimate: there are no more rows than this. */
  readonly maxRows?: number | undefined;
}

/** Throws if the query has been stopped, and may give a promise to await, which lets other work have its turn. */
export type Checkpoint = () => Promise<void> | undefined;

export type ScanStep = "read" | "decompress" | "decode" | "sieve";

/** Is told of a step that has just ended: when it began by `performance.now()`, its values, and the bytes that it gave. */
export type ScanMeter = (step: ScanStep, since: number, values: number, bytes: number) => void;

/** Runs on whichever worker claimed the morsel. If it fails, it leaves nothing allocated or pinned. */
export type ReadMorsel<Source extends MorselSource> = (
  heap: Heap,
  source: Source,
  morsel: number,
  checkpoint?: Checkpoint,
  meter?: ScanMeter,
  sieves?: readonly Sieve[],
) => Morsel | Promise<Morsel>;

/** Morsels that are already in memory. */
export interface MemorySource extends MorselSource {
  readonly kind: "memory";
  readonly chunks: readonly (readonly ColumnChunk[])[];
  /** Three numbers a part: its chunk, `from` and `to`. Flat, because the list is copied to every worker. */
  readonly parts: readonly number[];
  /** Each morsel's first part, and then the number of parts. */
  readonly starts: readonly number[];
}

export function rowsIn(parts: readonly Pick<Part, "from" | "to">[]): number {
  return sumOf(parts, ({ from, to }) => to - from);
}

export function memorySource(morsels: readonly (readonly Part[])[]): MemorySource {
  const all = morsels.flat();
  const chunks = new Map<Part["columns"], number>();
  const [parts, starts]: [number[], number[]] = [[], [0]];
  for (const { columns, from, to } of all) {
    if (!chunks.has(columns)) chunks.set(columns, chunks.size);
    parts.push(chunks.get(columns)!, from, to);
  }
  for (const { length } of morsels) starts.push(starts.at(-1)! + length);
  return {
    kind: "memory",
    morselCount: morsels.length,
    rowCount: rowsIn(all),
    chunks: [...chunks.keys()],
    parts,
    starts,
  };
}

function partsOf({ chunks, parts, starts }: MemorySource, morsel: number): Part[] {
  const found: Part[] = [];
  for (let i = 3 * starts[morsel]!; i < 3 * starts[morsel + 1]!; i += 3) {
    found.push({ columns: chunks[parts[i]!]!, from: parts[i + 1]!, to: parts[i + 2]! });
  }
  return found;
}

export const readMemoryMorsel: ReadMorsel<MemorySource> = (_heap, source, morsel) => ({
  parts: partsOf(source, morsel),
});

/** Undefined unless they are already in memory. */
export function morselsOf(source: MorselSource): Part[][] | undefined {
  if (source.kind !== "memory") return undefined;
  return Array.from({ length: source.morselCount }, (_, morsel) => partsOf(source as MemorySource, morsel));
}

/** The last morsels get ever smaller, in steps of so many rows, so that these workers finish together. */
export interface Taper {
  readonly workers: number;
  readonly stepRows: number;
}

/** Cuts and joins parts, in order, into morsels of `morselRows` rows. */
export function intoMorsels<Rows extends Pick<Part, "from" | "to">>(
  parts: readonly Rows[],
  morselRows: number,
  taper?: Taper,
): Rows[][] {
  const morsels: Rows[][] = [];
  let [room, left] = [0, rowsIn(parts)];
  const tapered = ({ workers, stepRows }: Taper): number => stepRows * Math.ceil(left / (2 * workers * stepRows));
  for (const part of parts) {
    for (let { from } = part; from < part.to;) {
      if (room === 0) {
        morsels.push([]);
        room = taper ? Math.min(morselRows, tapered(taper)) : morselRows;
        left -= room;
      }
      const to = Math.min(part.to, from + room);
      morsels.at(-1)!.push({ ...part, from, to });
      room -= to - from;
      from = to;
    }
  }
  return morsels;
}

/** Rows `from` up to but not including `to`, counted across all the parts. */
export function sliceParts<Rows extends Pick<Part, "from" | "to">>(
  parts: readonly Rows[],
  from: number,
  to: number,
): Rows[] {
  const slice: Rows[] = [];
  let before = 0;
  for (const part of parts) {
    const rows = part.to - part.from;
    const first = Math.max(from - before, 0);
    const last = Math.min(to - before, rows);
    if (first < last) slice.push({ ...part, from: part.from + first, to: part.from + last });
    before += rows;
  }
  return slice;
}
