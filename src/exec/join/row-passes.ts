import type { Expr } from "../../expr/expr.ts";
import type { Builder } from "../../jit/builder.ts";
import { type Element, rangeOfElement } from "../../jit/element.ts";
import { Exact } from "../../jit/exact.ts";
import type { Value } from "../../jit/value.ts";
import { generalisedLayout } from "../../storage/column-kernels.ts";
import { type ExactLayout, type Layout, layoutKey } from "../../storage/layout.ts";
import type { Address } from "../../storage/memory/memory.ts";
import { kernel } from "../../storage/memory/runtime.ts";
import { intoMorsels, memorySource } from "../../storage/scan/morsel.ts";
import { type Datum, decode, loadDatum } from "../../storage/staged/datum.ts";
import { rangeContains } from "../../types/sql-type.ts";
import type { WorkerState } from "../context.ts";
import { sourceOfParts } from "../operators/scan.ts";
import { primitiveName } from "../pipeline/names.ts";
import { Pipeline } from "../pipeline/pipeline.ts";
import { runPipeline } from "../pipeline/run.ts";
import type { BuildSide } from "./build-side.ts";

/** A report shows only the primitives of pipelines, so for it this many rows get one. */
const MIN_REPORTED_ROWS = 2 ** 15;
/** Fewer rows are visited by one worker in about the time that it takes to generate a pipeline for several. */
export const MIN_PARALLEL_ROWS = 2 ** 18;
/** What so many rows touch is still in the cache when they are visited. */
const ROWS_PER_CALL = 2048;
const CELL_BYTES = 8;

/** What a pass stages its work on one row with. */
export interface Visit<Name extends string> {
  readonly b: Builder;
  readonly row: Value;
  readonly fields: readonly Datum[];
  readonly fieldsOf: (other: Value) => readonly Datum[];
  /** Other workers are visiting rows too. */
  readonly isShared: boolean;
  readonly argument: (name: Name, element: Element) => Value;
  /** The address of the worker's own copy of an argument, for one that the pass changes. */
  readonly cell: (name: Name) => Value;
}

/** Work on each row of a build side. The order of the rows is kept only if it `isSerial`. */
export interface Pass<Name extends string> {
  /** With `variant`, it tells apart everything that `visit` is specialised to, but for the fields' layouts. */
  readonly name: string;
  readonly variant?: string;
  readonly fields: readonly Expr[];
  /** A list has a value for each worker. */
  readonly args: Readonly<Record<Name, number | bigint | readonly number[]>>;
  readonly isSerial?: boolean;
  /** For the cost model: the memory behind the addresses that are noted as `target`, and whether the key indexes it. */
  readonly target?: { readonly bytes: number; readonly isIndexedByKey: boolean };
  /** Addresses that `visit` would wait for. Each is loaded first in a short loop, whose cache misses overlap. */
  readonly touches?: (isShared: boolean) => readonly ((visit: Visit<Name>) => Value)[];
  /** Gives a `bool`, for the rows to be counted. */
  visit(visit: Visit<Name>): Value;
}

export interface PassResult<Name extends string> {
  readonly count: number;
  /** As each worker left it. */
  readonly valuesOf: (name: Name) => bigint[];
}

export function fitsI64(layout: Layout): layout is ExactLayout {
  return layout.kind === "exact" && rangeContains(rangeOfElement("i64"), layout.range);
}

/** Few rows go through a kernel that serves every query, and many through a pipeline of their own, on all workers. */
export async function visitRows<Name extends string>(side: BuildSide, pass: Pass<Name>): Promise<PassResult<Name>> {
  const { heap, mode } = side.context;
  const names = Object.keys(pass.args) as Name[];
  // A worker's cells are its count, the arguments, and what a kernel must know of the rows.
  const cells = [0, ...names.map((name) => pass.args[name]), ...placesOf(side, pass.fields)];
  const state = side.context.workerState(cells.length * CELL_BYTES);
  for (const [worker, address] of state.addresses.entries())
    for (const [i, value] of cells.entries())
      heap.view.setBigInt64(address + i * CELL_BYTES, BigInt(typeof value === "object" ? value[worker]! : value), true);
  const offsetOf = (name: Name): number => (1 + names.indexOf(name)) * CELL_BYTES;

  const stageLoop: StageLoop = (own, isShared, fieldsOf, eachRow) => {
    const { b } = own;
    const argument = (name: Name, element: Element): Value => own.loadInvariant(element, offsetOf(name));
    const cell = (name: Name): Value => own.add(offsetOf(name));
    const sumAt = (offset: number, term: (visit: Visit<Name>) => Value): void => {
      const sum = b.variable(own.load("i32", offset));
      eachRow((row) => {
        const addend = term({ b, row, fields: fieldsOf(row), fieldsOf, isShared, argument, cell });
        sum.set(sum.get().add(addend.to("i32")));
      });
      own.store(sum.get(), offset);
    };
    // Loads whose values go nowhere would be dropped.
    for (const touch of pass.touches?.(isShared) ?? []) sumAt(4, (visit) => touch(visit).load("i32"));
    sumAt(0, (visit) => pass.visit(visit));
  };
  if (side.rowCount < (mode === "run" ? MIN_PARALLEL_ROWS : MIN_REPORTED_ROWS))
    inKernel(side, pass, state.addresses[0]!, 1 + names.length, stageLoop);
  else await inPipeline(side, pass, state, stageLoop);
  return {
    count: state.addresses.reduce((sum, address) => sum + heap.word(address), 0),
    valuesOf: (name) => state.addresses.map((address) => heap.view.getBigInt64(address + offsetOf(name), true)),
  };
}

type StageLoop = (
  cells: Value,
  isShared: boolean,
  fieldsOf: (row: Value) => readonly Datum[],
  eachRow: (body: (row: Value) => void) => void,
) => void;

/** Three numbers a field: the offsets of its value and its validity, and its base or the address of its dictionary. */
function placesOf(side: BuildSide, exprs: readonly Expr[]): (number | bigint)[] {
  const { layouts, offsets, validityOffsets } = side.format;
  return exprs.flatMap((expr) => {
    const field = side.fieldOf(expr);
    const layout = layouts[field]!;
    const more = fitsI64(layout) ? layout.base : layout.kind === "dictionary" ? layout.shared!.entries : 0;
    return [offsets[field]!, validityOffsets[field] ?? 0, more];
  });
}

function inKernel(side: BuildSide, pass: Pass<string>, cells: Address, firstPlace: number, stageLoop: StageLoop): void {
  const stored = pass.fields.map((expr) => side.format.layouts[side.fieldOf(expr)]!);
  const layouts = stored.map((layout) => generalisedLayout(fitsI64(layout) ? { ...layout, base: 0n } : layout));
  const name = [pass.name, pass.variant, ...layouts.map(layoutKey), ...stored.map(fitsI64)].join("_");
  const run = kernel(side.context.heap, name, ["ptr", "ptr", "ptr", "i32"], (b, own, first, end, stride) => {
    const read = (row: Value, layout: Layout, i: number): Datum => {
      const place = (n: number, element: Element): Value =>
        own.loadInvariant(element, (firstPlace + 3 * i + n) * CELL_BYTES);
      const [data, validity] = [row.add(place(0, "i32")), row.add(place(1, "i32"))];
      const { value, valid } = decode(loadDatum(layout, { data, validity, entries: place(2, "ptr") }));
      return { value: fitsI64(stored[i]!) ? Exact.of((value as Exact).to("i64").add(place(2, "i64"))) : value, valid };
    };
    const fieldsOf = (row: Value): Datum[] => layouts.map((layout, i) => read(row, layout, i));
    stageLoop(own, false, fieldsOf, (body) => {
      const row = b.variable(first);
      b.while(
        () => row.get().lt(end),
        () => {
          body(row.get());
          row.set(row.get().add(stride));
        },
      );
    });
  });
  const { bytes } = side.format;
  side.context.runDirectly(() => {
    for (const { columns, from, to } of intoMorsels(side.parts, ROWS_PER_CALL).flat())
      run(cells, columns[0]!.data + from * bytes, columns[0]!.data + to * bytes, bytes);
  });
}

async function inPipeline(
  side: BuildSide,
  { name, fields, isSerial, target }: Pass<string>,
  state: WorkerState,
  stageLoop: StageLoop,
): Promise<void> {
  const { context, rowCount } = side;
  const isAlone = isSerial || rowCount < MIN_PARALLEL_ROWS;
  const source = isAlone ? memorySource([side.parts]) : sourceOfParts(context, side.parts, 1);
  const pipeline = new Pipeline(context, side.plan, "join rows", source);
  const addressOf = side.format.defineSource(pipeline, side.fields);
  const columns = fields.map((expr) => side.columnOf(expr));
  const cells = pipeline.stateSlot(state);
  pipeline.add(primitiveName(name, columns), {}, ({ stage, eachRow }) => {
    // Keys that come in order sweep once across whatever they index.
    const sweeps = target?.isIndexedByKey && side.ascends(fields[0]!);
    if (target) stage.facts.set("target", () => ({ ...target, stride: sweeps ? target.bytes / rowCount : Infinity }));
    const fieldsOf = (row: Value): Datum[] => fields.map((expr) => side.read(stage, row, expr));
    const isShared = context.workersFor(source.morselCount) > 1;
    stageLoop(stage.pointer(cells), isShared, fieldsOf, (body) => eachRow((row) => body(addressOf(row))));
  });
  await runPipeline(pipeline, "join table");
}

/** Sets bits of the `i32` at an address. */
export function setBits(word: Value, mask: Value, isShared: boolean): void {
  if (isShared) word.b.if(word.load("i32").and(mask).ne(mask), () => word.setBits(mask));
  else word.store(word.load("i32").or(mask));
}

/** How a table chains a side's rows, which several tables may do. */
export interface Chaining {
  /** Where in a row the address of the next row of its chain is. */
  readonly link: number;
  /** If there are any, only the rows in which one of these is NULL are chained. */
  readonly withNullIn: readonly Expr[];
}

export function isChained(b: Builder, withNullIn: readonly Datum[]): Value {
  return withNullIn.reduce((any, { valid }) => any.or(valid.not()), b.bool(withNullIn.length === 0));
}

/** Makes a row the first of the chain that starts at `entry`, and gives whether the chain already had one. */
export function pushOnChain(entry: Value, row: Value, link: number, isShared: boolean): Value {
  const before = isShared ? entry.exchange(row) : entry.load("ptr");
  if (!isShared) entry.store(row);
  row.store(before, link);
  return before.ne(0);
}
