import type { Slot } from "../../expr/frame.ts";
import type { Chance } from "../../jit/cost/facts.ts";
import { MAX_LANES } from "../../jit/element.ts";
import type { Value } from "../../jit/value.ts";
import type { Arena, Heap } from "../../storage/memory/heap.ts";
import type { Address } from "../../storage/memory/memory.ts";
import type { Span } from "../../types/diagnostic.ts";
import type { Pipeline } from "./pipeline.ts";
import type { Row, Rows } from "./row.ts";

const POSITIONS_BYTES = 8 * 4;
const COUNTS_OFFSET = 256 * POSITIONS_BYTES;

/** For each byte, the positions of its set bits as eight `i32`; and then, for each byte, how many there are. */
export function createMaskPositions(heap: Heap, arena: Arena): Address {
  const table = heap.allocate(arena, COUNTS_OFFSET + 256);
  for (let mask = 0; mask < 256; mask++) {
    const positions = [0, 1, 2, 3, 4, 5, 6, 7].filter((bit) => mask & (1 << bit));
    heap.words.set(positions, (table + mask * POSITIONS_BYTES) >>> 2);
    heap.bytes[table + COUNTS_OFFSET + mask] = positions.length;
  }
  return table;
}

/** Under `auto`, a branch skips the loop's stores while fewer than one iteration in this many keeps a row. */
const RARELY = 12;

export interface Verdict {
  readonly passes: Value;
  /** A pointer to keep for the row, in the vector that `select` returns. */
  readonly pointer?: Value;
}

/** Some of the current rows, which a primitive is yet to choose. */
export function newSelection(pipeline: Pipeline): Rows {
  const { rows, frame } = pipeline;
  const parent = {
    rows: rows.holdsVectors ? rows : rows.parent!.rows,
    selection: pipeline.selectionVector(rows.capacity),
  };
  return { count: frame.reserve(4), capacity: rows.capacity, parent, holdsVectors: false };
}

/** Keeps the rows that pass `test`. Returns the vector of their pointers, if `withPointers` says that the test gives any. */
export function select(
  pipeline: Pipeline,
  name: string,
  span: Span | undefined,
  test: (row: Row) => Verdict,
  withPointers = false,
): Slot {
  const { frame, rows: input, context, rowCounts } = pipeline;
  const mode = context.settings.selection;
  const output = newSelection(pipeline);
  const { rows: parent, selection } = output.parent!;
  const pointers = withPointers ? pipeline.vector(4, output) : 0;
  const positionsSlot = frame.argument(context.machine.maskPositions);
  const predicatedSlot = frame.argument(1);

  pipeline.add(name, { span, lanes: withPointers ? 1 : MAX_LANES }, ({ stage, b, lanes, eachRow }) => {
    const start = stage.pointer(selection);
    const end = b.variable(start);

    // A rejected row is written too, and then overwritten, which saves a branch.
    const keepRow = (row: Row, { passes, pointer }: Verdict): void => {
      end.get().store(row.indexIn(parent));
      if (pointer) end.get().add(stage.pointer(pointers).sub(start)).store(pointer);
      end.set(end.get().at(passes, 4));
    };
    const keepLanes = (row: Row, { passes }: Verdict): void => {
      const positions = stage.pointer(positionsSlot);
      const bits = passes.broadcast(lanes).bitmask();
      const first = row.indexIn(parent).broadcast(8);
      [bits.and(255), bits.shr(8)].forEach((byte, half) => {
        end.get().store(
          positions
            .at(byte, POSITIONS_BYTES)
            .load("i32", 0, 8)
            .add(half ? first.add(8) : first),
        );
        end.set(end.get().at(positions.add(byte).load("u8", COUNTS_OFFSET), 4));
      });
    };

    const keepsAny = (): Chance => {
      const share = rowCounts.share(output, input);
      const isPredicated = mode === "auto" && share * RARELY * Math.max(lanes, 3) > 1;
      return { chance: isPredicated ? 1 : 1 - (1 - share) ** lanes };
    };

    eachRow((row) => {
      const verdict = test(row);
      const keep = (): void => (lanes === 1 ? keepRow : keepLanes)(row, verdict);
      // Under `auto` one loop serves both ways: a branch that is always taken is as good as none.
      const always = mode === "auto" ? stage.i32(predicatedSlot).ne(0) : b.bool(mode === "predicated");
      b.if(stage.note(always.or(verdict.passes).any(), "keeps", keepsAny), keep);
    });

    const count = stage.i32(input.count);
    // The last iteration's lanes ran past the end of the vector.
    if (lanes > 1)
      b.while(
        () => end.get().gt(start).and(end.get().add(-4).load("i32").ge(count)),
        () => end.set(end.get().add(-4)),
      );
    const kept = end.get().sub(start).shr(2);
    stage.base.store(kept, output.count);
    if (mode === "auto")
      stage.base.store(
        kept
          .mul(RARELY * Math.max(lanes, 3))
          .gt(count)
          .to("i32"),
        predicatedSlot,
      );
  });
  pipeline.rows = output;
  return pointers;
}
