import type { ByteRange } from "../../../io/byte-range.ts";
import type { ByteSource } from "../../../io/source.ts";
import { layoutOfType } from "../../../storage/layout.ts";
import type { ColumnChunk, MorselSource, ReadMorsel } from "../../../storage/scan/morsel.ts";
import type { Relation } from "../../../storage/scan/relation.ts";
import { sumOf } from "../../../types/collections.ts";
import { unsupported } from "../../../types/diagnostic.ts";
import type { FileFormat, OpenRequest } from "../../format.ts";
import { ArrayDecoder } from "./decode.ts";
import { type ArrowArray, readContents, reportingDamage } from "./messages.ts";

const [MORSEL_ROWS, MORSEL_BYTES] = [2 ** 16, 2 ** 23];

interface ArrowSource extends MorselSource {
  readonly kind: "arrow";
  readonly file: ByteSource;
  /** The requested columns of each batch. */
  readonly batches: readonly (readonly ArrowArray[])[];
  readonly morsels: readonly { readonly batch: number; readonly from: number; readonly to: number }[];
}

export const ARROW: FileFormat = {
  extensions: ["arrow", "arrows", "feather", "ipc"],
  functions: ["read_arrow"],
  doc: "The rows of Arrow IPC files.",
  createReader: () => ({ open, forget(): void {} }),
};

async function open({ file, called, options }: OpenRequest): Promise<Relation> {
  for (const option of options.keys()) throw unsupported(`The option ${option} of ${called}`);
  const { fields, batches } = await reportingDamage(file, () => readContents(file));
  const rowCount = sumOf(batches, ({ columns }) => columns[0]!.length);
  const morsels = batches.flatMap(({ columns, bytes, isCompressed }, batch) => {
    const { length } = columns[0]!;
    // A compressed buffer can be read only as a whole.
    const step = Math.max(
      1,
      isCompressed ? length : Math.min(MORSEL_ROWS, Math.floor((length * MORSEL_BYTES) / (bytes + 1))),
    );
    return Array.from({ length: Math.ceil(length / step) }, (_, i) => ({
      batch,
      from: i * step,
      to: Math.min(length, (i + 1) * step),
    }));
  });
  return {
    name: file.name,
    fields,
    rowCount,
    summary: () => ({}),
    scan({ columns, announce }) {
      const wanted = batches.map((batch) => columns.map((column) => batch.columns[column]!));
      const source: ArrowSource = {
        kind: "arrow",
        file: announce?.(file, () => wanted.map((arrays) => arrays.flatMap(rangesOf))) ?? file,
        batches: wanted,
        morsels,
        morselCount: morsels.length,
        rowCount,
      };
      return { layouts: columns.map((column) => layoutOfType(fields[column]!.type, true)), source, close(): void {} };
    },
  };
}

function rangesOf({ buffers, children }: ArrowArray): ByteRange[] {
  return [...buffers.filter(({ from, to }) => from < to), ...children.flatMap(rangesOf)];
}

export const readArrowMorsel: ReadMorsel<ArrowSource> = async (heap, { file, batches, morsels }, index, checkpoint) => {
  const { batch, from, to } = morsels[index]!;
  const arena = heap.createArena();
  try {
    const decoder = new ArrayDecoder(heap, arena, file);
    const columns: ColumnChunk[] = [];
    for (const array of batches[batch]!) {
      columns.push(await reportingDamage(file, () => decoder.decode(array, from, to)));
      await checkpoint?.();
    }
    return { parts: [{ columns, from: 0, to: to - from }], release: () => heap.release(arena) };
  } catch (error) {
    heap.release(arena);
    throw error;
  }
};
