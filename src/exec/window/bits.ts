import type { Stage } from "../../expr/stage.ts";
import type { Value } from "../../jit/value.ts";
import type { Address } from "../../storage/memory/memory.ts";
import { arrayAt, SLICE_ITEMS, type Stretch } from "../pipeline/slices.ts";
import type { Sheet } from "./sheet.ts";

/** The bits of 32 rows, and the number of bits that are set before them. */
const Word = { bits: 0, before: 4, bytes: 8 } as const;

/** Builds arrays that have a bit for each row of a sheet: `set` on every slice, `total`, then `count` on every slice. */
export class BitCounter {
  /** Of one array. */
  readonly bytes: number;
  private readonly sheet: Sheet;
  private readonly sliceCounts: Address;

  constructor(sheet: Sheet) {
    this.sheet = sheet;
    this.bytes = ((sheet.count >>> 5) + 1) * Word.bytes;
    this.sliceCounts = sheet.array(4, Math.ceil(sheet.count / SLICE_ITEMS));
  }

  set(stage: Stage, words: Value, { start, end }: Stretch, test: (position: Value) => Value): void {
    const { b } = stage;
    const total = b.variable(b.i32(0));
    const setWord = (first: Value): void => {
      const bits = b.variable(b.i32(0));
      b.for(first, first.add(32).min(end), (position) => {
        const bit = b.withLocals(() => test(position)).to("i32");
        bits.set(bits.get().or(bit.shl(position.and(31))));
      });
      wordOf(words, first).store(bits.get(), Word.bits);
      total.set(total.get().add(bits.get().unary("popcnt")));
    };
    b.for(start, end, setWord, 32);
    this.countOf(stage, start).store(total.get());
  }

  /** Returns how many bits are set. */
  total(words: Address): number {
    const { count, context } = this.sheet;
    const { heap } = context;
    let total = 0;
    for (let slice = 0; slice * SLICE_ITEMS < count; slice++) {
      const own = heap.word(this.sliceCounts + 4 * slice);
      heap.setWord(this.sliceCounts + 4 * slice, total);
      total += own;
    }
    // The end of the rows can be asked about too, and may lie in a word that no slice has.
    heap.setWord(words + this.bytes - Word.bytes + Word.before, total);
    return total;
  }

  /** `each` is shown every word: its first row, its bits, and how many are set before it. */
  count(stage: Stage, words: Value, slice: Stretch, each: (first: Value, bits: Value, before: Value) => void): void {
    const { b } = stage;
    const before = b.variable(this.countOf(stage, slice.start).load("i32"));
    const countWord = (first: Value): void => {
      const word = wordOf(words, first);
      const bits = word.load("i32", Word.bits);
      word.store(before.get(), Word.before);
      each(first, bits, before.get());
      before.set(before.get().add(bits.unary("popcnt")));
    };
    b.for(slice.start, slice.end, countWord, 32);
  }

  private countOf(stage: Stage, start: Value): Value {
    return arrayAt(stage, this.sliceCounts).at(start.shr(Math.log2(SLICE_ITEMS)), 4);
  }
}

export function bitsBefore(words: Value, position: Value): Value {
  const word = wordOf(words, position);
  const below = words.b.i32(1).shl(position.and(31)).sub(1);
  return word.load("i32", Word.before).add(word.load("i32", Word.bits).and(below).unary("popcnt"));
}

function wordOf(words: Value, position: Value): Value {
  return words.at(position.shr(5), Word.bytes);
}
