import { bumpExtents, freeBump } from "../memory/bump.ts";
import type { Heap } from "../memory/heap.ts";
import type { Address } from "../memory/memory.ts";
import type { MorselSource, Part, ReadMorsel } from "./morsel.ts";

/**
 * Rows in arrays of bump allocators. A morsel is the same allocators of every array. The worker that claims it lists
 * their blocks, of which there may be too many for one thread, and frees them afterwards, so it is read only once.
 */
export interface BumpSource extends MorselSource {
  readonly kind: "bumps";
  readonly arrays: readonly Address[];
  /** From one allocator of an array to the next. */
  readonly stride: number;
  readonly bumpsPerMorsel: number;
  readonly rowBytes: number;
}

export function rowsOfBump(heap: Heap, bump: Address, rowBytes: number): Part[] {
  return bumpExtents(heap, bump)
    .filter(({ start, end }) => end > start)
    .map(({ start, end }) => ({ columns: [{ data: start, validity: 0 }], from: 0, to: (end - start) / rowBytes }));
}

export const readBumpMorsel: ReadMorsel<BumpSource> = (heap, { arrays, stride, bumpsPerMorsel, rowBytes }, morsel) => {
  const bumps = arrays.flatMap((array) =>
    Array.from({ length: bumpsPerMorsel }, (_, i) => array + (morsel * bumpsPerMorsel + i) * stride),
  );
  return {
    parts: bumps.flatMap((bump) => rowsOfBump(heap, bump, rowBytes)),
    release: () => bumps.forEach((bump) => freeBump(heap, bump)),
  };
};
