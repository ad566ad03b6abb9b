const utf8 = new TextDecoder();

const READERS = { u8: "getUint8", i16: "getInt16", i32: "getInt32", i64: "getBigInt64" } as const;

/** A FlatBuffers table, with fields by number. Whatever lies outside its bytes throws a `RangeError`. */
export class FlatTable {
  private readonly view: DataView;
  private readonly start: number;

  /** `pointer` is where the distance to the table is kept. */
  constructor(view: DataView, pointer = 0) {
    this.view = view;
    this.start = pointer + view.getUint32(pointer, true);
  }

  number(id: number, kind: keyof typeof READERS, otherwise = 0): number {
    const at = this.find(id);
    return at === undefined ? otherwise : Number(this.view[READERS[kind]](at, true));
  }

  table(id: number): FlatTable | undefined {
    const at = this.find(id);
    return at === undefined ? undefined : new FlatTable(this.view, at);
  }

  text(id: number): string {
    return utf8.decode(Uint8Array.from(this.items(id, 1), (at) => this.view.getUint8(at)));
  }

  tables(id: number): FlatTable[] {
    return this.items(id, 4).map((at) => new FlatTable(this.view, at));
  }

  longs(id: number): number[] {
    return this.items(id, 8).map((at) => this.long(at));
  }

  /** The first two `i64` of each struct of a vector. */
  pairs(id: number, width = 16): [number, number][] {
    return this.items(id, width).map((at) => [this.long(at), this.long(at + 8)]);
  }

  private long(at: number): number {
    return Number(this.view.getBigInt64(at, true));
  }

  private find(id: number): number | undefined {
    const { view, start } = this;
    const offsets = start - view.getInt32(start, true);
    const offset = 4 + 2 * id < view.getUint16(offsets, true) ? view.getUint16(offsets + 4 + 2 * id, true) : 0;
    return offset === 0 ? undefined : start + offset;
  }

  private items(id: number, width: number): number[] {
    const pointer = this.find(id);
    if (pointer === undefined) return [];
    const first = pointer + this.view.getUint32(pointer, true) + 4;
    const length = this.view.getUint32(first - 4, true);
    if (first + length * width > this.view.byteLength) throw new RangeError("A vector is too long");
    return Array.from({ length }, (_, i) => first + i * width);
  }
}
