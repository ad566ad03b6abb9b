import { readRange } from "../../../io/ranges.ts";
import type { ByteSource } from "../../../io/source.ts";
import { allocateColumn } from "../../../storage/column-kernels.ts";
import { layoutOfType, widthOf } from "../../../storage/layout.ts";
import { BUMP_BYTES, initialiseBump } from "../../../storage/memory/bump.ts";
import { type Arena, type Heap, inArena } from "../../../storage/memory/heap.ts";
import type { Address } from "../../../storage/memory/memory.ts";
import { allocateZeroed, copyBytes, fillBytes } from "../../../storage/memory/runtime.ts";
import { slotOf } from "../../../storage/nested-layout.ts";
import { sumOf } from "../../../types/collections.ts";
import type { SqlType } from "../../../types/sql-type.ts";
import { check } from "../../binary/errors.ts";
import { packLists, packStructs, type Target } from "../../parquet/kernels/pack.ts";
import { isUtf8 } from "../../parquet/kernels/text.ts";
import { decompressBuffer } from "./compression.ts";
import { convertValues, rebase, type Rows, unpackBits } from "./kernels.ts";
import type { ArrowArray, ArrowBuffer } from "./messages.ts";
import { gatherViews, measureViews, Span } from "./views.ts";

/** The check for UTF-8 looks back three bytes. */
const LEAD_BYTES = 8;
const MAX_SPAN = 2 ** 31 - 1;
const TOO_SHORT = "a buffer is too short";

/** Reads rows of arrays into an arena, in the nullable layouts of their types. */
export class ArrayDecoder {
  private readonly heap: Heap;
  private readonly arena: Arena;
  private readonly file: ByteSource;

  constructor(heap: Heap, arena: Arena, file: ByteSource) {
    this.heap = heap;
    this.arena = arena;
    this.file = file;
  }

  async decode(array: ArrowArray, from: number, to: number): Promise<Rows> {
    const { heap } = this;
    const { encoding, buffers, children } = array;
    const { type, width } = encoding;
    check(to <= array.length, "an array is shorter than its parent needs");
    const out = this.allocate(type, to - from);
    if (out.count === 0) return out;
    if (array.hasNulls && type.id !== "NULL") await this.bits(buffers[0]!, from, to, out.validity);
    else fillBytes(heap, out.validity, Number(type.id !== "NULL"), out.count);

    if (type.id === "NULL") fillBytes(heap, out.data, 0, out.count);
    else if (encoding.dictionary) {
      const entries = await this.joined(type, array.entries);
      convertValues(heap, encoding, await this.bytes(buffers[1]!, from * width, to * width), entries, out);
    } else if (type.id === "STRUCT") {
      const fields: Rows[] = [];
      for (const child of children) fields.push(await this.decode(child, from, to));
      packStructs(heap, type, this.words(fields.flatMap(({ data, validity }) => [data, validity])), this.target(out));
    } else if ("element" in type) {
      const { starts, first, last } = await this.offsets(array, from, to);
      packLists(heap, slotOf(type.element), await this.decode(children[0]!, first, last), starts, this.target(out));
    } else if (type.id === "VARCHAR" || type.id === "BLOB") {
      const { starts, data } = await this.strings(array, from, to, out.validity);
      const end = data + heap.word(starts + 4 * out.count);
      check(type.id === "BLOB" || isUtf8(heap, { from: data - 3, to: end }), "its text is not UTF-8");
      convertValues(heap, encoding, starts, { data, validity: 0, count: 0 }, out);
    } else if (type.id === "BOOLEAN") {
      await this.bits(buffers[1]!, from, to, out.data);
      convertValues(heap, encoding, out.data, undefined, out);
    } else convertValues(heap, encoding, await this.bytes(buffers[1]!, from * width, to * width), undefined, out);
    return out;
  }

  private allocate(type: SqlType, count: number): Rows {
    return { ...allocateColumn(this.heap, this.arena, layoutOfType(type, true), count), count };
  }

  private target(rows: Rows): Target {
    const bump = this.heap.allocate(this.arena, BUMP_BYTES);
    initialiseBump(this.heap, bump, this.arena);
    return { ...rows, bump };
  }

  private words(values: ArrayLike<number>): Address {
    const block = this.heap.allocate(this.arena, 4 * values.length);
    this.heap.write(block, new Uint8Array(Uint32Array.from(values).buffer));
    return block;
  }

  private room(bytes: number): Address {
    const data = this.heap.allocate(this.arena, LEAD_BYTES + bytes) + LEAD_BYTES;
    this.heap.write(data - LEAD_BYTES, new Uint8Array(LEAD_BYTES));
    return data;
  }

  private async bytes(buffer: ArrowBuffer, from: number, to: number): Promise<Address> {
    const { heap, file } = this;
    const { codec } = buffer;
    if (codec === undefined) {
      check(buffer.from + to <= buffer.to, TOO_SHORT);
      const data = this.room(to - from);
      heap.write(data, await readRange(file, buffer.from + from, buffer.from + to));
      return data;
    }
    return inArena(heap, async (arena) => {
      const whole = await decompressBuffer(heap, arena, codec, await readRange(file, buffer.from, buffer.to));
      check(whole.from + to <= whole.to, TOO_SHORT);
      const data = this.room(to - from);
      copyBytes(heap, data, whole.from + from, to - from);
      return data;
    });
  }

  /** The bytes of some rows, one after another, and where among them each starts. */
  private async strings(
    array: ArrowArray,
    from: number,
    to: number,
    validity: Address,
  ): Promise<{ starts: Address; data: Address }> {
    const { heap, arena } = this;
    const {
      encoding: { strings, width },
      buffers,
    } = array;
    if (!strings) {
      const { starts, first, last } = await this.offsets(array, from, to);
      return { starts, data: await this.bytes(buffers[2]!, first, last) };
    }
    const [stored, count] = [await this.bytes(buffers[1]!, from * width, to * width), to - from];
    if (strings === "fixed") return { starts: this.evenStarts(count, width), data: stored };
    const viewed = buffers.slice(2);
    const [spans, starts] = [
      allocateZeroed(heap, arena, viewed.length * Span.bytes),
      heap.allocate(arena, 4 * (count + 1)),
    ];
    const views = { views: stored, validity, count, spans, starts };
    measureViews(heap, views, viewed.length);
    for (const [i, buffer] of viewed.entries()) {
      const span = spans + i * Span.bytes;
      const [first, last] = [heap.word(span + Span.from), heap.word(span + Span.to)];
      if (last > 0) heap.setWord(span + Span.copy, await this.bytes(buffer, first, last));
    }
    const data = this.room(heap.word(starts + 4 * count));
    gatherViews(heap, views, data);
    return { starts, data };
  }

  private evenStarts(count: number, step: number): Address {
    check(count * step <= MAX_SPAN, "an array is too long");
    return this.words(new Uint32Array(count + 1).map((_, row) => row * step));
  }

  private async bits(buffer: ArrowBuffer, from: number, to: number, out: Address): Promise<void> {
    unpackBits(this.heap, await this.bytes(buffer, from >>> 3, Math.ceil(to / 8)), from % 8, to - from, out);
  }

  /** The run of its child or its bytes that some rows have, and where in that run each starts. */
  private async offsets(
    { encoding, buffers }: ArrowArray,
    from: number,
    to: number,
  ): Promise<{ starts: Address; first: number; last: number }> {
    const { heap } = this;
    const { type, width } = encoding;
    const count = to - from;
    if (type.id === "ARRAY")
      return { starts: this.evenStarts(count, type.size), first: from * type.size, last: to * type.size };
    const stored = await this.bytes(buffers[1]!, from * width, (to + 1) * width);
    const offsetAt = (row: number): number => {
      const { buffer } = heap.read(stored + row * width, width);
      return Number(new (width === 4 ? Int32Array : BigInt64Array)(buffer)[0]);
    };
    const [first, last] = [offsetAt(0), offsetAt(count)];
    check(first >= 0 && last - first <= MAX_SPAN, "an offset is out of range");
    const starts = heap.allocate(this.arena, 4 * (count + 1));
    rebase(heap, encoding, stored, count, starts);
    return { starts, first, last };
  }

  private async joined(type: SqlType, pieces: readonly ArrowArray[]): Promise<Rows> {
    const width = widthOf(layoutOfType(type, true));
    const all = this.allocate(
      type,
      sumOf(pieces, ({ length }) => length),
    );
    let at = 0;
    for (const piece of pieces) {
      const { data, validity, count } = await this.decode(piece, 0, piece.length);
      copyBytes(this.heap, all.data + at * width, data, count * width);
      copyBytes(this.heap, all.validity + at, validity, count);
      at += count;
    }
    return all;
  }
}
