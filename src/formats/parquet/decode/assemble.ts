import { BUMP_BYTES, initialiseBump } from "../../../storage/memory/bump.ts";
import { allocateColumn, convertSlice } from "../../../storage/column-kernels.ts";
import { allocateZeroed } from "../../../storage/memory/runtime.ts";
import { type Arena, type Heap, inArena } from "../../../storage/memory/heap.ts";
import { VIEW_BYTES, widthOf } from "../../../storage/layout.ts";
import type { ColumnChunk } from "../../../storage/scan/morsel.ts";
import { slotOf } from "../../../storage/nested-layout.ts";
import type { StructType } from "../../../types/nested-type.ts";
import type { DecodedLeaf } from "./decode.ts";
import { check } from "../../binary/errors.ts";
import { type Entries, findValues } from "../kernels/levels.ts";
import { packLists, packStructs } from "../kernels/pack.ts";
import { countValid, spread } from "../kernels/validity.ts";
import type { LeafShape, Shape } from "../footer/schema.ts";

const DISAGREE = "the levels of its parts disagree";

/** The values of one node of a shape, in the layout that they have inside their parent. */
interface Values extends Pick<ColumnChunk, "data" | "validity"> {
  readonly count: number;
  /** Of the node's first leaf. Any leaf tells where the nodes above it begin, and which of them are NULL. */
  readonly entries: Entries;
  readonly hasNullKeys?: boolean;
}

/** Decodes the shape's next leaf: its values into one arena, and its levels into another. */
type NextLeaf = (values: Arena, levels: Arena) => Promise<DecodedLeaf>;

/** Makes the nested values of a row group in `arena`, from the leaves up and a whole node at a time. */
export async function assemble(
  heap: Heap,
  arena: Arena,
  shape: Shape,
  rowCount: number,
  nextLeaf: NextLeaf,
): Promise<ColumnChunk> {
  const values = await inArena(heap, (levels) => new Assembler(heap, levels, nextLeaf).values(shape, 0, arena));
  check(values.count === rowCount, "a column and its row group differ in their number of rows");
  return { data: values.data, validity: values.validity };
}

class Assembler {
  private readonly heap: Heap;
  private readonly levels: Arena;
  private readonly nextLeaf: NextLeaf;

  constructor(heap: Heap, levels: Arena, nextLeaf: NextLeaf) {
    this.heap = heap;
    this.levels = levels;
    this.nextLeaf = nextLeaf;
  }

  /** `exists` is the definition level of an element of the innermost list around the node. */
  values(shape: Shape, exists: number, arena: Arena): Promise<Values> {
    if (shape.kind === "leaf") return this.leafValues(shape, exists, arena);
    const { heap } = this;
    const isList = shape.kind === "list";
    return inArena(heap, async (scratch) => {
      const children: Values[] = [];
      for (const child of shape.children.filter(({ isSkipped }) => !isSkipped))
        children.push(await this.values(child, isList ? shape.definition + 1 : exists, scratch));
      const [first] = children as [Values];
      const { entries } = first;
      const validity = heap.allocate(arena, entries.count);
      const starts = isList ? heap.allocate(scratch, 4 * (entries.count + 1)) : 0;
      const count = findValues(heap, entries, shape, exists, validity, starts);
      const bump = heap.allocate(scratch, BUMP_BYTES);
      initialiseBump(heap, bump, arena);
      const target = { data: heap.allocate(arena, count * VIEW_BYTES), validity, count, bump };
      if (isList) {
        check(heap.word(starts + 4 * count) === first.count, DISAGREE);
        check(shape.type.id !== "MAP" || !first.hasNullKeys, "a map has a NULL key");
        packLists(
          heap,
          slotOf(shape.children[0]!.type),
          { data: first.data, validity: first.validity },
          starts,
          target,
        );
        return { ...target, entries };
      }
      check(
        children.every((child) => child.count === count),
        DISAGREE,
      );
      const zeros = children.length < shape.children.length ? allocateZeroed(heap, scratch, count * VIEW_BYTES) : 0;
      const arrays = shape.children.flatMap(({ isSkipped }) => {
        const child = isSkipped ? { data: zeros, validity: zeros } : children.shift()!;
        return [child.data, child.validity];
      });
      const fields = heap.allocate(scratch, 4 * arrays.length);
      heap.words.set(arrays, fields >>> 2);
      packStructs(heap, shape.type as StructType, fields, target);
      return { ...target, entries, hasNullKeys: countValid(heap, first.validity, count) < count };
    });
  }

  private async leafValues(shape: LeafShape, exists: number, arena: Arena): Promise<Values> {
    const { heap } = this;
    const { data, layout, valid, entries } = await this.nextLeaf(arena, this.levels);
    const validity = heap.allocate(arena, entries.count);
    const count = findValues(heap, entries, shape, exists, validity, 0);
    check(countValid(heap, validity, count) === valid, DISAGREE);
    spread(heap, widthOf(layout), data, validity, count, valid);
    const wanted = slotOf(shape.type).layout;
    if (widthOf(wanted) === widthOf(layout)) return { data, validity, count, entries };
    // A decimal may claim more digits than its integers have.
    const widened = allocateColumn(heap, arena, wanted, count);
    convertSlice(heap, { layout, chunk: { data, validity }, from: 0, to: count }, wanted, widened, 0);
    return { ...widened, count, entries };
  }
}
