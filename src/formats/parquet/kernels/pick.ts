import type { Heap } from "../../../storage/memory/heap.ts";
import type { Address } from "../../../storage/memory/memory.ts";
import { kernel } from "../../../storage/memory/runtime.ts";
import { gather } from "./dictionary.ts";

/** Ascending `i32` positions of rows, in which the first item of the data that they choose from is `base`. */
export interface Picks {
  readonly positions: Address;
  readonly count: number;
  readonly base: number;
}

/** Writes the chosen items of `width` bytes side by side. */
export function pick(heap: Heap, { positions, count, base }: Picks, data: Address, width: number, out: Address): void {
  gather(heap, "u32", positions, count, (data - base * width) >>> 0, 2 ** 32, width, out);
}

/** Writes the positions of the bytes that are 1 and not 0, and gives their number. */
export function positionsOfFlags(heap: Heap, flags: Address, count: number, out: Address): number {
  return kernel(heap, "positions_of_flags", ["ptr", "i32", "ptr"], (b, from, total, to) => {
    const kept = b.variable(b.i32(0));
    b.for(0, total, (row) => {
      to.at(kept.get(), 4).store(row);
      kept.set(kept.get().add(from.add(row).load("u8").to("i32")));
    });
    return [kept.get()];
  })(flags, count, out);
}
