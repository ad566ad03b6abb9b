import { CallKernel } from "../../expr/call-kernel.ts";
import { link, type Program } from "../../expr/callbacks.ts";
import { Frame, type Slot } from "../../expr/frame.ts";
import { Stage } from "../../expr/stage.ts";
import type { Kernel } from "../../functions/kernel.ts";
import type { Reading } from "../../functions/casts/number-readers.ts";
import type { Bytes } from "../../functions/text/bytes.ts";
import { Builder } from "../../jit/builder.ts";
import { compileModule } from "../../jit/module.ts";
import { finishFunction } from "../../jit/routine.ts";
import type { Value } from "../../jit/value.ts";
import { type Datum, nullOf, present, type Staged, storeDatum } from "../../storage/staged/datum.ts";
import type { Arena, Heap } from "../../storage/memory/heap.ts";
import { layoutOfType, widthOf } from "../../storage/layout.ts";
import type { Address } from "../../storage/memory/memory.ts";
import type { ColumnChunk } from "../../storage/scan/morsel.ts";
import type { SqlType } from "../../types/sql-type.ts";
import { getOrCreateLru } from "../../types/collections.ts";
import { Cell, QUOTED, Row, type Split } from "./split.ts";

export interface StagedCell extends Bytes {
  readonly isQuoted: Value;
  /** False past the end of a short row. */
  readonly isThere: Value;
}

/** Turns the cells of a column into values. */
export interface Converter {
  /** Tells apart all that the code is specialised to. */
  readonly key: string;
  readonly type: SqlType;
  isNull(k: Kernel, cell: StagedCell): Value;
  /** Tried first, on a cell that is not NULL. */
  readShort(cell: StagedCell): Reading<Staged> | undefined;
  /** A failure marks the row as a mismatch. */
  read(k: Kernel, cell: StagedCell): Datum;
}

const ARGUMENTS = ["data", "top", "end", "position", "values", "validity"] as const;
type Arguments = Record<(typeof ARGUMENTS)[number], number>;

interface Compiled {
  readonly frame: Frame;
  readonly slots: Record<keyof Arguments, Slot>;
  readonly program: Program;
}

function compile(heap: Heap, converter: Converter, zone: string): Compiled {
  const [b, frame] = [new Builder(), new Frame(zone)];
  const stage = new Stage(b, frame, b.param("ptr"));
  const slots = Object.fromEntries(ARGUMENTS.map((name) => [name, frame.reserve(4)])) as Compiled["slots"];
  const layout = layoutOfType(converter.type, true);
  const [position, end] = [stage.i32(slots.position), stage.i32(slots.end)];
  b.for(b.param("i32"), end, (i) => {
    stage.recover = (failed) => b.if(failed, () => b.return(i));
    const row = stage.pointer(slots.top).at(i.not(), Row.bytes);
    const isThere = position.lt(row.load("i32", Row.count));
    const at = row.load("ptr", Row.cells).at(b.select(isThere, position, 0), Cell.bytes);
    const marked = at.load("i32", Cell.length);
    const data = stage.pointer(slots.data).add(at.load("i32", Cell.from));
    const cell = { data, length: marked.and(~QUOTED), isQuoted: marked.lt(0), isThere };
    const place = {
      data: stage.pointer(slots.values).at(i, widthOf(layout)),
      validity: stage.pointer(slots.validity).add(i),
    };
    const k = new CallKernel(stage, b.bool(true));
    b.if(
      converter.isNull(k, cell),
      () => storeDatum(layout, place, nullOf(b, converter.type)),
      () =>
        b.block((done) => {
          const short = converter.readShort(cell);
          if (short) b.if(short.isRead, () => (storeDatum(layout, place, present(b, short.value)), done()));
          storeDatum(layout, place, converter.read(k, cell));
        }),
    );
  });
  const { module } = compileModule([finishFunction(b, "run", [end])], heap.shared);
  return { frame, slots, program: link(heap, module) };
}

const compiled = new WeakMap<Heap, Map<string, Compiled>>();

/** The values of one column of a split, as far as they have been converted. Strings point into the split's bytes. */
export class ColumnConversion {
  readonly chunk: ColumnChunk;
  private readonly heap: Heap;
  private readonly code: Compiled;
  private readonly frame: Address;

  constructor(
    { heap, data, top, rowCount }: Split,
    arena: Arena,
    zone: string,
    converter: Converter,
    position: number,
  ) {
    if (!compiled.has(heap)) compiled.set(heap, new Map());
    this.heap = heap;
    this.code = getOrCreateLru(compiled.get(heap)!, zone + converter.key, () => compile(heap, converter, zone));
    const values = heap.allocate(arena, rowCount * widthOf(layoutOfType(converter.type, true)));
    const validity = heap.allocate(arena, rowCount);
    const given: Arguments = { data, top, end: 0, position, values, validity };
    this.chunk = { data: values, validity };
    this.frame = this.code.frame.instantiate(heap, arena, arena, 0);
    for (const name of ARGUMENTS) heap.setWord(this.frame + this.code.slots[name], given[name]);
  }

  /** Gives the first row that does not fit, or else `to`. */
  convert(from: number, to: number): number {
    const { frame, slots, program } = this.code;
    this.heap.setWord(this.frame + slots.end, to);
    return program(frame, this.frame, from);
  }
}

export function fitsAll(split: Split, zone: string, converter: Converter, position: number): boolean {
  const arena = split.heap.createArena();
  try {
    return new ColumnConversion(split, arena, zone, converter, position).convert(0, split.rowCount) === split.rowCount;
  } finally {
    split.heap.release(arena);
  }
}
