import { between, beyondAscii, hasByte } from "../../functions/text/bytes.ts";
import { readRange } from "../../io/ranges.ts";
import type { ByteSource } from "../../io/source.ts";
import type { Builder, Variable } from "../../jit/builder.ts";
import type { Value } from "../../jit/value.ts";
import type { Arena, Heap } from "../../storage/memory/heap.ts";
import type { Address } from "../../storage/memory/memory.ts";
import { kernel } from "../../storage/memory/runtime.ts";
import { utf8 } from "../../storage/values.ts";
import { encodingProblem, LINE_FEED, type Problem } from "./content.ts";

// A splitter fills one block with an index: a header, then cells that grow upwards, and rows that grow down from its end.
const Header = { rows: 0, end: 4, detail: 8, dropped: 12, bytes: 16 } as const;
export const Row = { start: 0, cells: 4, count: 8, bytes: 12 } as const;
/** The top bit of the length marks a cell that was in quotes. */
export const Cell = { from: 0, length: 4, bytes: 8 } as const;
export const QUOTED = 1 << 31;

/** Why a splitter stopped. A format numbers its own faults from `Stop.fault` up. */
export const Stop = { done: 0, needsRoom: 1, needsBytes: 2, fault: 3 } as const;

/** How far past its slice a record is expected to reach. */
export const OVERHANG_BYTES = 2 ** 16;

/** Beside the slack that every block has. */
const LOOK_AHEAD_BYTES = 128;

/** The staged side of an index, and of the bytes that it is made of. A line feed follows them. */
export class IndexWriter {
  readonly data: Value;
  readonly length: Value;
  /** No record that starts here or later is wanted. */
  readonly limit: Value;
  /** The bytes end where the file does. */
  readonly isLast: Value;
  /** Where the current record starts, and its first cell. */
  readonly start: Variable;
  readonly firstCell: Variable;
  readonly nextCell: Variable;
  private readonly b: Builder;
  private readonly index: Value;
  private readonly lastRow: Variable;

  constructor(b: Builder, [data, length, limit, isLast, index, top]: readonly Value[]) {
    this.b = b;
    this.data = data!;
    this.length = length!;
    this.limit = limit!;
    this.index = index!;
    this.isLast = isLast!.asBool();
    this.start = b.variable(b.i32(0));
    this.firstCell = b.variable(index!.add(Header.bytes));
    this.nextCell = b.variable(index!.add(Header.bytes));
    this.lastRow = b.variable(top!);
  }

  /** Gives the address of `count` more cells. */
  addCells(count: Value | number): Value {
    const cells = this.nextCell.get();
    this.nextCell.set(cells.add(typeof count === "number" ? count * Cell.bytes : count.mul(Cell.bytes)));
    this.stopIf(this.lastRow.get().sub(this.nextCell.get()).lt(Row.bytes), Stop.needsRoom);
    return cells;
  }

  get cellCount(): Value {
    return this.nextCell.get().sub(this.firstCell.get()).shr(Math.log2(Cell.bytes));
  }

  get hasRows(): Value {
    return this.firstCell.get().ne(this.index.add(Header.bytes));
  }

  addRow(): void {
    const row = this.lastRow.get().add(-Row.bytes);
    row.store(this.start.get(), Row.start);
    row.store(this.firstCell.get(), Row.cells);
    row.store(this.cellCount, Row.count);
    this.lastRow.set(row);
    this.firstCell.set(this.nextCell.get());
  }

  /** Forgets the cells since the last row, and goes on to the record at `start`. */
  begin(start: Value): void {
    this.start.set(start);
    this.nextCell.set(this.firstCell.get());
  }

  countDropped(): void {
    this.index.store(this.index.load("i32", Header.dropped).add(1), Header.dropped);
  }

  /** Stops before the current record. */
  stopIf(condition: Value, reason: Value | number, detail = this.b.i32(0)): void {
    const { b, index } = this;
    b.if(condition, () => {
      index.store(this.lastRow.get(), Header.rows);
      index.store(this.start.get().min(this.length), Header.end);
      index.store(detail, Header.detail);
      b.return(typeof reason === "number" ? b.i32(reason) : reason);
    });
  }
}

/** Finds the records of one format. */
export interface Splitter {
  /** Tells apart all that `emit` is specialised to. */
  readonly name: string;
  readonly maxRecordBytes: number;
  /** Stages a loop that ends by `stopIf`. `argument` is what `prepare` gave. */
  emit(b: Builder, out: IndexWriter, argument: Value): void;
  prepare(heap: Heap, arena: Arena, bytes: number): number;
  /** `Stop.needsBytes` stands for a record that is too long. */
  describe(stop: number, detail: number): Omit<Problem, "at">;
}

/** The records that start in a range of a file. */
export class Split {
  readonly heap: Heap;
  /** Offsets in the file: of the first record, and of the one after the last. */
  readonly start: number;
  readonly end: number;
  readonly data: Address;
  /** Row 0 lies just below it. */
  readonly top: Address;
  readonly rowCount: number;
  /** Malformed records that were passed over. */
  readonly dropped: number;
  readonly stop: number;
  readonly problem: Problem | undefined;

  /** `bytes` begin at `start`. The splitter may change its copy of them. */
  constructor(heap: Heap, arena: Arena, splitter: Splitter, bytes: Uint8Array, [start, to, size]: readonly number[]) {
    const params = ["ptr", "i32", "i32", "i32", "ptr", "ptr", "i32"] as const;
    const run = kernel(heap, splitter.name, params, (b, ...args) => {
      splitter.emit(b, new IndexWriter(b, args), args[6]);
      return [b.i32(Stop.done)];
    });
    // Shared memory is written a word at a time only between addresses that are aligned alike.
    const data = heap.allocate(arena, bytes.length + LOOK_AHEAD_BYTES) + (bytes.byteOffset % 8);
    const argument = splitter.prepare(heap, arena, bytes.length);
    const isLast = Number(start! + bytes.length === size);
    let [index, room] = [0, 8 * Math.ceil(bytes.length / 8) + 1024];
    do {
      if (index) heap.free(index);
      room *= 2;
      index = heap.allocate(arena, room);
      heap.setWord(index + Header.dropped, 0);
      heap.write(data, bytes);
      heap.bytes[data + bytes.length] = LINE_FEED;
      this.stop = run(data, bytes.length, to! - start!, isLast, index, index + room, argument);
    } while (this.stop === Stop.needsRoom);
    this.heap = heap;
    this.start = start!;
    this.data = data;
    this.top = index + room;
    this.end = this.start + heap.word(index + Header.end);
    this.rowCount = (this.top - heap.word(index + Header.rows)) / Row.bytes;
    this.dropped = heap.word(index + Header.dropped);
    const isFault = this.stop !== Stop.done;
    const checked = bytes.subarray(0, this.end - this.start);
    this.problem =
      (isAscii(heap, data, checked.length) ? undefined : encodingProblem(checked, this.start)) ??
      (isFault ? { ...splitter.describe(this.stop, heap.word(index + Header.detail)), at: this.end } : undefined);
  }

  offsetOf(row: number): number {
    return this.start + this.rowWord(row, Row.start);
  }

  cellCount(row: number): number {
    return this.rowWord(row, Row.count);
  }

  /** Empty past the row's last cell. */
  text(row: number, position: number): string {
    if (position >= this.cellCount(row)) return "";
    const { heap } = this;
    const cell = this.rowWord(row, Row.cells) + position * Cell.bytes;
    return utf8.decode(heap.read(this.data + heap.word(cell + Cell.from), heap.word(cell + Cell.length) & ~QUOTED));
  }

  private rowWord(row: number, offset: number): number {
    return this.heap.word(this.top - (row + 1) * Row.bytes + offset);
  }
}

function isAscii(heap: Heap, start: Address, bytes: number): boolean {
  const isBeyond = kernel(heap, "has_beyond_ascii", ["ptr", "i32"], (b, data, length) => {
    const [bits, whole] = [b.variable(b.bytes(Array<number>(16).fill(0))), length.and(-16)];
    b.for(0, whole, (at) => bits.set(bits.get().or(data.add(at).load("u8", 0, 16))), 16);
    return [
      beyondAscii(bits.get())
        .any()
        .or(hasByte(between({ data, length }, whole, length), beyondAscii)),
    ];
  });
  return !isBeyond(start, bytes);
}

/** Splits from `start`, where a record does, and reads on past `to` for as long as the last record needs. */
export async function splitRange(
  { heap, arena }: { readonly heap: Heap; readonly arena: Arena },
  file: ByteSource,
  splitter: Splitter,
  start: number,
  wantedEnd: number,
): Promise<Split> {
  const to = Math.min(wantedEnd, file.size);
  for (let overhang = OVERHANG_BYTES; ; overhang *= 4) {
    const bytes = await readRange(file, start, Math.min(file.size, to + overhang));
    const split = new Split(heap, arena, splitter, bytes, [start, to, file.size]);
    if (split.stop !== Stop.needsBytes || overhang >= splitter.maxRecordBytes) return split;
  }
}
