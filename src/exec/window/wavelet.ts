import type { Stage } from "../../expr/stage.ts";
import type { Value } from "../../jit/value.ts";
import type { Address } from "../../storage/memory/memory.ts";
import { arrayAt, numberIn, SlicePass, type Stretch } from "../pipeline/slices.ts";
import { BitCounter, bitsBefore } from "./bits.ts";
import type { Sheet } from "./sheet.ts";

/**
 * A wavelet matrix (Claude and Navarro, 2012) of a number for each row. It finds the nth smallest in any stretches of
 * rows, or counts those below a bound, in one step for each bit. A level has one bit of every number, the highest
 * first, and the next level has the rows with a 0 there before those with a 1.
 */
export class Wavelet {
  private readonly count: number;
  private readonly bits: number;
  private readonly levelBytes: number;
  private readonly levels: Address;

  private constructor(sheet: Sheet, bits: number, levelBytes: number) {
    this.count = sheet.count;
    this.bits = bits;
    this.levelBytes = levelBytes;
    this.levels = sheet.array(levelBytes, bits);
  }

  /** It uses up and frees `numbers`, an array of `i32` from 0 to `largest`. */
  static async of(sheet: Sheet, numbers: Address, largest: number): Promise<Wavelet> {
    const { count } = sheet;
    const counter = new BitCounter(sheet);
    const wavelet = new Wavelet(sheet, 32 - Math.clz32(largest), counter.bytes);
    const marking = new SlicePass<"from" | "words" | "bit">(sheet, "wavelet_bits", count, (stage, slice, param) =>
      counter.set(stage, param("words").to("ptr"), slice, (position) =>
        param("from").to("ptr").gather("i32", position).shr(param("bit")).and(1).asBool(),
      ),
    );
    type Param = "from" | "to" | "words" | "zeros";
    const splitting = new SlicePass<Param>(sheet, "wavelet_split", count, (stage, slice, param) =>
      counter.count(stage, param("words").to("ptr"), slice, (first, bits, before) => {
        const { b } = stage;
        const ones = b.variable(before);
        b.for(first, first.add(32).min(slice.end), (position) => {
          const bit = bits.shr(position.and(31)).and(1);
          const place = b.select(bit.asBool(), param("zeros").add(ones.get()), position.sub(ones.get()));
          param("to").to("ptr").at(place, 4).store(param("from").to("ptr").gather("i32", position));
          ones.set(ones.get().add(bit));
        });
      }),
    );

    let [from, to] = [numbers, sheet.array(4)];
    for (let bit = wavelet.bits - 1; bit >= 0; bit--) {
      const words = wavelet.levels + bit * counter.bytes;
      await marking.run(count, { from, words, bit });
      await splitting.run(count, { from, to, words, zeros: count - counter.total(words) });
      [from, to] = [to, from];
    }
    for (const pass of [marking, splitting]) pass.close();
    for (const array of [from, to]) sheet.context.heap.free(array);
    return wavelet;
  }

  /** `index` counts from 0. */
  nthSmallest(stage: Stage, stretches: readonly Stretch[], index: Value): Value {
    return this.descend(stage, stretches, (_, smaller) => index.ge(smaller)).number;
  }

  /** `bound` is no more than the largest number may be. */
  countBelow(stage: Stage, stretches: readonly Stretch[], bound: Value): Value {
    return this.descend(stage, stretches, (bit) => bound.shr(bit).and(1).asBool()).smaller;
  }

  /** Spells a number out. `takesOne` is told how many numbers are smaller than it will be if it takes a 1 next. */
  private descend(
    stage: Stage,
    stretches: readonly Stretch[],
    takesOne: (bit: Value, smaller: Value) => Value,
  ): { number: Value; smaller: Value } {
    const { b } = stage;
    const [count, bits] = [numberIn(stage, this.count), numberIn(stage, this.bits)];
    const [levels, levelBytes] = [arrayAt(stage, this.levels), numberIn(stage, this.levelBytes)];
    return b.withLocals(() => {
      const ends = stretches.flatMap(({ start, end }) => [b.variable(start), b.variable(end)]);
      const [number, smaller] = [b.variable(b.i32(0)), b.variable(b.i32(0))];
      b.for(0, bits, (level) => {
        const bit = bits.sub(1).sub(level);
        const words = levels.add(bit.mul(levelBytes));
        const ones = ends.map((end) => bitsBefore(words, end.get()));
        const zeros = ends.map((end, i) => end.get().sub(ones[i]!));
        const withZeros = zeros.reduce((sum, each, i) => (i % 2 ? sum.add(each) : sum.sub(each)), smaller.get());
        const isOne = takesOne(bit, withZeros);
        const allZeros = count.sub(bitsBefore(words, count));
        ends.forEach((end, i) => end.set(b.select(isOne, allZeros.add(ones[i]!), zeros[i]!)));
        number.set(number.get().shl(1).or(isOne.to("i32")));
        smaller.set(b.select(isOne, withZeros, smaller.get()));
      });
      return { number: number.get(), smaller: smaller.get() };
    });
  }
}
