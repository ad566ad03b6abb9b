import { Frame } from "../../expr/frame.ts";
import { Stage } from "../../expr/stage.ts";
import { Builder } from "../../jit/builder.ts";
import type { Value } from "../../jit/value.ts";
import type { Address } from "../../storage/memory/memory.ts";
import { Coded, decode } from "../../storage/staged/datum.ts";
import type { FieldOrder } from "../../storage/staged/order.ts";
import { type Bits, orderedBits, reverseBytes } from "../../storage/staged/ordered-bytes.ts";
import { Text } from "../../storage/staged/text.ts";
import type { RowFormat } from "../pipeline/row-format.ts";
import { arrayAt } from "../pipeline/slices.ts";
import { type Entries, Entry, forEachEntry } from "./entries.ts";

/** A place in the keys: one of their words and, if that is a string's, how many of its bytes have been used. */
export interface Depth<Count = Value> {
  readonly word: Count;
  readonly offset: Count;
}

/** `bits` bits of one of a key's parts, which has `below` more after them. */
interface Piece {
  readonly key: FieldOrder;
  readonly part: number;
  readonly bits: number;
  readonly below: number;
}

type Word = { readonly pieces: Piece[]; room: number } | { readonly text: FieldOrder };

/** A string's word has seven of its bytes, and then one that says how many are left: from 1 for none, to this for more. */
const TEXT_BYTES = 7;
const GOES_ON = TEXT_BYTES + 2;

/** Sort keys as a sequence of `u64` words that order as they do. Numbers are packed tightly, by their ranges. */
export class KeyWords {
  private readonly format: RowFormat;
  private readonly ranks: ReadonlyMap<number, Address>;
  private readonly words: Word[] = [];

  /** For some fields that are dictionary codes, `ranks` has an `i32` for each code that orders as its string does. */
  constructor(format: RowFormat, order: readonly FieldOrder[], ranks: ReadonlyMap<number, Address>) {
    this.format = format;
    this.ranks = ranks;
    const b = new Builder();
    const rehearsal = new Stage(b, new Frame(), b.param("ptr"));
    for (const key of order) {
      const parts = this.partsOf(rehearsal, rehearsal.base, key);
      if (parts) parts.forEach(({ bits }, part) => this.pack(key, part, bits));
      else this.words.push({ text: key });
    }
    if (this.words.length === 0) this.words.push({ pieces: [], room: 64 });
  }

  get length(): number {
    return this.words.length;
  }

  /** Entries with equal first words have equal keys. */
  get isOneWord(): boolean {
    return this.length === 1 && "pieces" in this.words[0]!;
  }

  /** The word of the row at an address. */
  wordOf(stage: Stage, row: Value, index: number, offset: Value): Value {
    const word = this.words[index]!;
    if ("text" in word) return this.textWord(stage, row, word.text, offset);
    return word.pieces.reduce(
      (packed, { key, part, bits, below }) => {
        const piece = this.partsOf(stage, row, key)![part]!.value.shr(below);
        return bits === 64 ? piece : packed.shl(bits).or(piece.and(2n ** BigInt(bits) - 1n));
      },
      stage.b.constant("u64", 0),
    );
  }

  /** Gives entries their words at a depth. */
  load(stage: Stage, entries: Entries, depth: Depth): void {
    this.words.forEach((word, index) => {
      if (index === 0 && "pieces" in word) return;
      stage.b.if(depth.word.eq(index), () =>
        forEachEntry(entries, (entry) =>
          entry.store(this.wordOf(stage, entry.load("ptr", Entry.row), index, depth.offset), Entry.word),
        ),
      );
    });
  }

  /** Where to go on with entries that all have the word `tied`. At `length`, their keys are equal. */
  after({ b, base, frame }: Stage, { word, offset }: Depth, tied: Value): Depth {
    const marks = base.add(frame.constant(new Uint8Array(Int16Array.from(this.words, markOf).buffer)));
    const goesOn = tied.to("u8").to("i16").eq(marks.gather("i16", word));
    return { word: b.select(goesOn, word, word.add(1)), offset: b.select(goesOn, offset.add(TEXT_BYTES), 0) };
  }

  /** `after`, for JavaScript. */
  next({ word, offset }: Depth<number>, tied: bigint): Depth<number> {
    const goesOn = Number(tied & 0xffn) === markOf(this.words[word]!);
    return goesOn ? { word, offset: offset + TEXT_BYTES } : { word: word + 1, offset: 0 };
  }

  private pack(key: FieldOrder, part: number, bits: number): void {
    for (let below = bits; below > 0;) {
      let word = this.words.at(-1);
      if (!word || "text" in word || word.room === 0) this.words.push((word = { pieces: [], room: 64 }));
      const taken = Math.min(below, word.room);
      [below, word.room] = [below - taken, word.room - taken];
      word.pieces.push({ key, part, bits: taken, below });
    }
  }

  /** Undefined for a string. */
  private partsOf(stage: Stage, row: Value, { field, descending, nullsFirst }: FieldOrder): Bits[] | undefined {
    const { value, valid } = this.format.read(stage, row, field);
    const ranks = this.ranks.get(field);
    if (value instanceof Text || (value instanceof Coded && !ranks)) return undefined;
    const ascending =
      value instanceof Coded
        ? [{ value: arrayAt(stage, ranks!).gather("u32", value.code.to("u32")).to("u64"), bits: bitsOf(value) }]
        : orderedBits(value);
    const parts = ascending.map((part) => ({
      value: stage.b.select(valid, descending ? part.value.not() : part.value, 0),
      bits: part.bits,
    }));
    return valid.constant === 1 ? parts : [{ value: (nullsFirst ? valid : valid.not()).to("u64"), bits: 1 }, ...parts];
  }

  private textWord(stage: Stage, row: Value, { field, descending, nullsFirst }: FieldOrder, offset: Value): Value {
    const { b } = stage;
    const { value, valid } = decode(this.format.read(stage, row, field));
    const { data, length } = value as Text;
    const left = length.sub(offset);
    const kept = b.constant("u64", 1).shl(left.min(TEXT_BYTES).shl(3)).sub(1);
    const word = reverseBytes(data.add(offset).load("u64").and(kept)).or(left.add(1).min(GOES_ON).to("u64"));
    return b.select(valid, descending ? word.not() : word, nullsFirst ? 0 : -1);
  }
}

function bitsOf({ layout }: Coded): number {
  return 32 - Math.clz32(layout.shared!.size);
}

/** The last byte of a word after which the same string goes on. */
function markOf(word: Word): number {
  return "text" in word ? (word.text.descending ? 255 - GOES_ON : GOES_ON) : -1;
}
