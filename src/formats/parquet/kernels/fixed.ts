import { BYTE_INDEXES, MAX_LANES, REGISTER_BYTES } from "../../../jit/element.ts";
import type { Value } from "../../../jit/value.ts";
import type { Heap } from "../../../storage/memory/heap.ts";
import type { Address } from "../../../storage/memory/memory.ts";
import { kernel } from "../../../storage/memory/runtime.ts";

const PARAMS = ["ptr", "i32", "ptr"] as const;

/** From months, days and milliseconds. */
export function convertIntervals(heap: Heap, input: Address, count: number, out: Address): void {
  kernel(heap, "convert_intervals", PARAMS, (b, from, total, to) => {
    b.for(0, total, (index) => {
      const [source, target] = [from.at(index, 12), to.at(index, 16)];
      target.store(source.load("u64"));
      target.store(source.load("u32", 8).to("u64").mul(1000), 8);
    });
  })(input, count, out);
}

/** From 16-bit floats to 32-bit ones. */
export function convertHalves(heap: Heap, input: Address, count: number, out: Address): void {
  kernel(heap, "convert_halves", PARAMS, (b, from, total, to) => {
    const convert = (first: Value): void => {
      const half = from.at(first, 2).load("u16", 0, 4).to("u32");
      const magnitude = half.and(0x7fff).shl(13);
      // The product moves the exponent to its new bias, and normalises a subnormal.
      const finite = magnitude
        .reinterpret("f32")
        .mul(2 ** 112)
        .reinterpret("u32");
      const bits = b.select(half.and(0x7c00).eq(0x7c00), magnitude.or(0x7f80_0000), finite);
      to.at(first, 4).store(bits.or(half.and(0x8000).shl(16)));
    };
    b.for(0, total, convert, 4);
  })(input, count, out);
}

/** Undoes BYTE_STREAM_SPLIT, which has the first bytes of all values, then their second bytes, and so on. */
export function interleaveStreams(heap: Heap, width: number, input: Address, count: number, out: Address): void {
  if (width !== 4 && width !== 8) return interleaveBytes(heap, width, input, count, out);
  const zip = (half: number): number[] => BYTE_INDEXES.map((i) => 8 * half + (i >> 1) + REGISTER_BYTES * (i % 2));
  kernel(heap, `interleave_streams_${width}`, PARAMS, (b, from, total, to) => {
    const interleave = (first: Value): void => {
      let registers = BYTE_INDEXES.slice(0, width).map((i) => from.at(total, i).add(first).load("u8", 0, MAX_LANES));
      for (let joined = 1; joined < width; joined *= 2) {
        registers = registers.map((_, i, all) => all[i >> 1]!.shuffle(all[(i >> 1) + width / 2]!, zip(i % 2)));
      }
      registers.forEach((register, i) => to.at(first, width).store(register, i * REGISTER_BYTES));
    };
    b.for(0, total, interleave, MAX_LANES);
  })(input, count, out);
}

function interleaveBytes(heap: Heap, width: number, input: Address, count: number, out: Address): void {
  kernel(heap, "interleave_bytes", [...PARAMS, "i32"], (b, from, total, to, streams) => {
    b.for(0, streams, (stream) => {
      const source = from.add(stream.mul(total));
      b.for(0, total, (index) => to.add(index.mul(streams).add(stream)).store(source.add(index).load("u8")));
    });
  })(input, count, out, width);
}
