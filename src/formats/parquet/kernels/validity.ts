import type { Heap } from "../../../storage/memory/heap.ts";
import type { Address } from "../../../storage/memory/memory.ts";
import { kernel } from "../../../storage/memory/runtime.ts";
import { forLanes, loadBytes } from "../../binary/cursor.ts";

export function countValid(heap: Heap, validity: Address, count: number): number {
  return kernel(heap, "count_valid", ["ptr", "i32"], (b, flags, rows) => {
    const valid = b.variable(b.i32(0));
    forLanes(rows, (first, lanes) => {
      valid.set(valid.get().add(flags.add(first).load("bool", 0, lanes).bitmask().unary("popcnt")));
    });
    return [valid.get()];
  })(validity, count);
}

/** Moves the `valid` values at the start of `data` to their rows, last first, and gives each NULL row zeros. */
export function spread(
  heap: Heap,
  width: number,
  data: Address,
  validity: Address,
  count: number,
  valid: number,
): void {
  kernel(heap, `spread_${width}`, ["ptr", "ptr", "i32", "i32"], (b, values, flags, rowCount, validCount) => {
    const [row, source] = [b.variable(rowCount), b.variable(validCount)];
    // Once they meet, the rest are in place.
    b.while(
      () => row.get().gt(source.get()),
      () => {
        row.set(row.get().sub(1));
        const flag = flags.add(row.get()).load("u8").to("i32");
        source.set(source.get().sub(flag));
        const value = loadBytes(values.at(source.get(), width), width);
        values.at(row.get(), width).store(value.and(flag.neg().to(value.element)));
      },
    );
  })(data, validity, count, valid);
}
