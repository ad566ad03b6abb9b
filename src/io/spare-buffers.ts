import { sumOf } from "../types/collections.ts";

// A new buffer costs a page fault for each 4 KiB, and sooner or later a full collection. So a thread that reads again and
// again uses the same few.

const STEP_BYTES = 256 * 1024;
const MAX_SPARE_BYTES = 16 * 1024 * 1024;

/** The smallest first. */
const spares: ArrayBuffer[] = [];

/** Of this many bytes or more, which hold whatever they did before. */
export function borrowBuffer(bytes: number): ArrayBuffer {
  const index = spares.findIndex(({ byteLength }) => byteLength >= bytes);
  return index < 0 ? new ArrayBuffer(Math.ceil(bytes / STEP_BYTES) * STEP_BYTES) : spares.splice(index, 1)[0]!;
}

/** No view of it may be used afterwards. */
export function returnBuffer(buffer: ArrayBuffer): void {
  if (buffer.byteLength === 0 || buffer.byteLength > MAX_SPARE_BYTES) return;
  spares.push(buffer);
  spares.sort((x, y) => x.byteLength - y.byteLength);
  while (sumOf(spares, ({ byteLength }) => byteLength) > MAX_SPARE_BYTES) spares.shift();
}
