import { NotVectorisable } from "../../../jit/builder.ts";
import { bytesOf, MAX_LANES, REGISTER_BYTES } from "../../../jit/element.ts";
import type { IrFunction } from "../../../jit/ir.ts";
import { finishFunction } from "../../../jit/routine.ts";
import type { Value } from "../../../jit/value.ts";
import type { Address } from "../../../storage/memory/memory.ts";
import { instantiate } from "../../../storage/memory/runtime.ts";
import type { TypedProgram } from "../check.ts";
import { emitProgram } from "../emit.ts";
import type { NumberArray, NumberType } from "../types.ts";
import { threadHeap } from "./context.ts";
import { copyInto, propertyKey, viewOf } from "./marshal.ts";
import { LibraryRuntime } from "./stage.ts";

/** Rows pass through this much of the memory at a time, which stays in the first-level cache. */
const BLOCK_BYTES = 32 * 1024;

/** Where a block holds each input and then the result, and how many rows. */
function layOut(types: readonly NumberType[]): { rows: number; offsets: number[] } {
  const offsets = [0];
  for (const type of types) offsets.push(offsets.at(-1)! + bytesOf(type));
  const rows = MAX_LANES * Math.floor(BLOCK_BYTES / MAX_LANES / offsets.at(-1)!);
  return { rows, offsets: offsets.map((offset) => offset * rows) };
}

function columnTypes({ inputs, type }: Pick<TypedProgram, "inputs" | "type">): NumberType[] {
  return [...inputs.map((input) => input.type), type] as NumberType[];
}

/** The SIMD loop of a scalar program over a block. The last iteration also computes rows past the end. */
export function stageBatch(program: TypedProgram): IrFunction {
  const types = columnTypes(program);
  const { offsets } = layOut(types);
  const stage = (lanes: number): IrFunction => {
    const runtime = new LibraryRuntime();
    const { b } = runtime;
    const [block, rows] = [b.param("ptr"), b.param("i32")];
    const computeRows = (row: Value): void => {
      const at = types.map((type) => block.at(row, bytesOf(type)));
      const inputs = program.inputs.map((_, i) => at[i]!.load(types[i]!, offsets[i], lanes));
      at.at(-1)!.store((emitProgram(program, runtime, inputs) as Value).broadcast(lanes), offsets[inputs.length]);
    };
    b.for(0, rows, computeRows, lanes);
    return finishFunction(b, "run_batch");
  };
  try {
    // Two registers of the widest column give the processor independent work, and leave it registers to do it in.
    return stage(Math.min(MAX_LANES, (2 * REGISTER_BYTES) / Math.max(...types.map(bytesOf))));
  } catch (error) {
    if (error instanceof NotVectorisable) return stage(1);
    throw error;
  }
}

/** A scalar program calls nothing, so all of a thread's programs can use one block. */
let block: Address | undefined;

type Columns = Readonly<Record<string, NumberArray>>;

/** Runs the loop of `stageBatch` on ordinary typed arrays. Batches of one size that fit a block allocate nothing. */
export class BatchKernel {
  private readonly names: readonly string[];
  private readonly types: readonly NumberType[];
  private readonly blockRows: number;
  private readonly offsets: readonly number[];
  private readonly block: Address;
  private readonly run: (block: Address, rows: number) => void;
  private views: NumberArray[];
  /** The result's view, cut to the rows of the latest block. */
  private results: NumberArray;

  constructor(program: Pick<TypedProgram, "inputs" | "type">, module: WebAssembly.Module) {
    const heap = threadHeap();
    this.names = program.inputs.map(({ name }) => propertyKey(name));
    this.types = columnTypes(program);
    ({ rows: this.blockRows, offsets: this.offsets } = layOut(this.types));
    this.block = block ??= heap.allocate(heap.createArena(), BLOCK_BYTES);
    this.run = instantiate(heap, module).run_batch as typeof this.run;
    this.views = this.viewBlock();
    this.results = this.views.at(-1)!;
  }

  execute(columns: Columns, into: NumberArray, rows: number): void {
    const { names, blockRows } = this;
    for (let from = 0; from < rows; from += blockRows) {
      const count = Math.min(rows - from, blockRows) | 0;
      if (this.results.length !== count) this.cutResults(count);
      for (let i = 0; i < names.length; i++) {
        const column = columns[names[i]!]!;
        copyInto(this.views[i]!, count === rows ? column : column.subarray(from, from + count));
      }
      this.run(this.block, count);
      copyInto(into, this.results, from);
    }
  }

  private cutResults(rows: number): void {
    // Views lose their length when the memory grows.
    if (this.results.length === 0) this.views = this.viewBlock();
    this.results = this.views.at(-1)!.subarray(0, rows);
  }

  private viewBlock(): NumberArray[] {
    const { buffer } = threadHeap().bytes;
    return this.types.map((type, i) => viewOf(buffer, type, this.block + this.offsets[i]!, this.blockRows));
  }
}
