import type { Heap } from "../../../storage/memory/heap.ts";
import type { Address } from "../../../storage/memory/memory.ts";
import { fillBytes } from "../../../storage/memory/runtime.ts";
import { unsupported } from "../../../types/diagnostic.ts";
import { LayoutMismatch } from "../../binary/errors.ts";
import { markDefined } from "../kernels/levels.ts";
import { decodeRuns } from "../kernels/runs.ts";
import { countValid } from "../kernels/validity.ts";
import type { Encoding, Page } from "./pages.ts";
import type { Levels } from "../footer/schema.ts";
import type { ScannedLeaf } from "../source.ts";
import { afterLength } from "./values.ts";
import type { Extent, Workspace } from "../../binary/workspace.ts";

/** The parts of a data page. Levels that can only be zero are not stored. */
export interface Sections {
  readonly repetitions: Extent | undefined;
  readonly definitions: Extent | undefined;
  readonly values: Extent;
}

/** `body` is the page decompressed, without the levels of a v2 page. */
export function sectionsOf(space: Workspace, { definition, repetition }: Levels, page: Page, body: Extent): Sections {
  if (definition === 0) return { repetitions: undefined, definitions: undefined, values: body };
  if (page.kind === "v2") {
    const bytes = page.body.subarray(0, page.repetitionBytes + page.definitionBytes);
    const { from, to } = space.copyIn(bytes, (size) => space.buffer("levels", size));
    const middle = from + page.repetitionBytes;
    const repetitions = repetition > 0 ? { from, to: middle } : undefined;
    return { repetitions, definitions: { from: middle, to }, values: body };
  }
  const levelsAt = (from: Address, encoding: Encoding): Extent => {
    if (encoding !== "RLE") throw unsupported(`Parquet's ${encoding} encoding of NULLs and lists`);
    return afterLength(space.heap, { from, to: body.to });
  };
  const repetitions = repetition > 0 ? levelsAt(body.from, page.repetitionEncoding) : undefined;
  const definitions = levelsAt(repetitions?.to ?? body.from, page.definitionEncoding);
  return { repetitions, definitions, values: { from: definitions.to, to: body.to } };
}

/** Writes a byte a level. */
export function decodeLevels(heap: Heap, runs: Extent | undefined, most: number, count: number, out: Address): void {
  if (runs) decodeRuns(heap, 32 - Math.clz32(most), runs, count, out);
  else fillBytes(heap, out, 0, count);
}

/** Finds which of a page's rows have values. Their flags go to `kept`, unless that is zero. */
export function decodeValidity(
  space: Workspace,
  { definition, layout }: ScannedLeaf,
  runs: Extent | undefined,
  count: number,
  kept: Address,
): { flags: Address; valid: number } {
  const { heap } = space;
  if (!runs || startsWithRun(heap.bytes.subarray(runs.from, runs.to), definition, count)) {
    if (kept) fillBytes(heap, kept, 1, count);
    return { flags: kept, valid: count };
  }
  const flags = kept || space.buffer("validity", count);
  decodeLevels(heap, runs, definition, count, flags);
  if (definition > 1) markDefined(heap, flags, count, definition, flags);
  const valid = countValid(heap, flags, count);
  if (valid < count && !layout.nullable) throw new LayoutMismatch("it has an unexpected NULL");
  return { flags, valid };
}

/** Whether the levels open with `count` or more of one level, as those of nearly every page without NULLs do. */
function startsWithRun(levels: Uint8Array, level: number, count: number): boolean {
  const end = levels.subarray(0, 5).findIndex((byte) => byte < 0x80) + 1;
  const header = levels.subarray(0, end).reduceRight((high, byte) => high * 0x80 + (byte & 0x7f), 0);
  return header % 2 === 0 && header / 2 >= count && levels[end] === level;
}
