import { bytesOf, MAX_LANES, REGISTER_BYTES } from "../../../jit/element.ts";
import type { Heap } from "../../../storage/memory/heap.ts";
import type { Address } from "../../../storage/memory/memory.ts";
import { kernel } from "../../../storage/memory/runtime.ts";
import { forLanes, loadBytes } from "../../binary/cursor.ts";
import { narrow } from "./exact.ts";
import type { CodeElement } from "./runs.ts";

function lastCode(element: CodeElement, entryCount: number): number {
  return Math.min(entryCount, 2 ** (8 * bytesOf(element))) - 1;
}

/** Adds one to each code, as the engine's code 0 is NULL. False if a code has no entry. */
export function renumberCodes(
  heap: Heap,
  element: CodeElement,
  codes: Address,
  count: number,
  entryCount: number,
  stored: CodeElement,
  out: Address,
): boolean {
  const range = { min: 0n, max: BigInt(lastCode(element, entryCount)) };
  return narrow(heap, element, { stored, range, base: -1n }, codes, count, out);
}

/** Writes each code's entry, of `width` bytes. False if a code has no entry. */
export function gather(
  heap: Heap,
  element: CodeElement,
  codes: Address,
  count: number,
  entries: Address,
  entryCount: number,
  width: number,
  out: Address,
): boolean {
  const inRegister = element === "u8" && width === 1 && entryCount <= REGISTER_BYTES;
  const name = inRegister ? "gather_in_register" : `gather_${element}_${width}`;
  const step = bytesOf(element);
  const run = kernel(heap, name, ["ptr", "i32", "ptr", "u32", "ptr"], (b, from, total, table, last, to) => {
    forLanes(total, (first, lanes) => {
      const [source, target] = [from.at(first, step), to.at(first, width)];
      const batch = source.load(element, 0, lanes);
      b.if(batch.gt(last.to(element)).any(), () => b.return(b.bool(false)));
      if (inRegister && lanes > 1) return target.store(table.loadInvariant("u8", 0, MAX_LANES).swizzle(batch));
      for (let lane = 0; lane < lanes; lane++) {
        target.store(loadBytes(table.at(source.load(element, lane * step), width), width), lane * width);
      }
    });
    return [b.bool(true)];
  });
  return run(codes, count, entries, lastCode(element, entryCount), out) !== 0;
}
