import { type ColumnRef, type Expr, exprKey, literal } from "../../expr/expr.ts";
import type { Stage } from "../../expr/stage.ts";
import type { Reach } from "../../jit/cost/facts.ts";
import type { Value } from "../../jit/value.ts";
import { estimateRows } from "../../plan/estimate.ts";
import { keepsUnmatched } from "../../plan/join-types.ts";
import { type JoinPlan, outputOf } from "../../plan/plan.ts";
import { type Layout, lastingLayout } from "../../storage/layout.ts";
import { LINE_BYTES } from "../../storage/memory/blocks.ts";
import type { Address } from "../../storage/memory/memory.ts";
import { type Part, rowsIn } from "../../storage/scan/morsel.ts";
import { type Datum, decode, present } from "../../storage/staged/datum.ts";
import { BOOLEAN } from "../../types/sql-type.ts";
import type { QueryContext } from "../context.ts";
import { RowCollector } from "../operators/collector.ts";
import { internalColumns } from "../operators/scan.ts";
import type { Pipeline } from "../pipeline/pipeline.ts";
import { prepareInput } from "../pipeline/prepare.ts";
import { RowFormat } from "../pipeline/row-format.ts";
import type { Row } from "../pipeline/row.ts";
import { runPipeline } from "../pipeline/run.ts";
import { arrayAt, forEachSlice } from "../pipeline/slices.ts";
import { copyRows } from "./copy-rows.ts";
import { findIntegerKeys, type IntegerKeys } from "./key-bitmap.ts";

/** A row starts with a link for each table that chains it: the address of the next row of its chain. */
export const LINK_BYTES = 4;

const CACHED_BYTES = 2 ** 20;
const MIN_SHARED_CLEARING = 2 ** 23;

/** A field that starts as FALSE, and that a join which keeps or tests its right rows sets on a match. */
export const MATCHED: Expr = literal(false, BOOLEAN);

/** The rows of a join's right input, kept for tables to point at. */
export class BuildSide {
  readonly context: QueryContext;
  readonly plan: JoinPlan;
  readonly format: RowFormat;
  /** What each field is read as: the input's columns, and then the other expressions that were asked for. */
  readonly fields: readonly ColumnRef[];
  /** Zeros, which read as NULLs: the partner of a row that has none. */
  readonly nullRow: Address;
  parts: readonly Part[] = [];
  rowCount = 0;
  private readonly input: Pipeline;
  private readonly positions: ReadonlyMap<string, number>;
  /** Before room was made for the NULLs of `nullRow`. */
  private readonly layouts: readonly Layout[];

  private readonly integers: Promise<IntegerKeys | undefined>[] = [];

  static async collect(plan: JoinPlan, input: Pipeline, extras: readonly Expr[], links: number): Promise<BuildSide> {
    const { context } = input;
    const exprs = [...new Map([...outputOf(plan.right), ...extras].map((expr) => [exprKey(expr), expr])).values()];
    const inputs = exprs.map((expr) => prepareInput(input, expr));
    const layouts = inputs.map((expr) => lastingLayout(input.layoutOf(expr)));
    const side = new BuildSide(plan, input, exprs, layouts, links);
    const copied = copyRows(
      input,
      inputs.map((expr, i) => (exprs[i] === MATCHED ? undefined : expr)),
      side.format,
    );
    side.parts = copied ?? (await collectRows(input, inputs, side.format));
    side.rowCount = context.mode === "compile" ? Math.ceil(estimateRows(plan.right)) : rowsIn(side.parts);
    return side;
  }

  private constructor(plan: JoinPlan, input: Pipeline, exprs: Expr[], layouts: Layout[], links: number) {
    this.context = input.context;
    this.plan = plan;
    this.input = input;
    this.layouts = layouts;
    this.positions = new Map(exprs.map((expr, field) => [exprKey(expr), field]));
    this.fields = exprs.map((expr) => (expr.kind === "column" ? expr : internalColumns("key", [expr])[0]!));
    const isPadded = keepsUnmatched(plan, "left") && plan.type !== "anti" && plan.type !== "mark";
    this.format = new RowFormat(
      isPadded ? layouts.map((layout) => ({ ...layout, nullable: true })) : layouts,
      links * LINK_BYTES,
    );
    this.nullRow = this.context.allocateZeroed(this.format.bytes);
  }

  get reach(): Reach {
    return { bytes: this.rowCount * this.format.bytes, key: `joined rows ${this.nullRow}` };
  }

  /** The rows are few enough to stay in the cache. */
  get isCached(): boolean {
    return this.reach.bytes <= CACHED_BYTES;
  }

  /** The place among the fields of an expression that was collected. */
  fieldOf(expr: Expr): number {
    return this.positions.get(exprKey(expr))!;
  }

  columnOf(expr: Expr): ColumnRef {
    return this.fields[this.fieldOf(expr)]!;
  }

  layoutOf(expr: Expr): Layout {
    return this.layouts[this.fieldOf(expr)]!;
  }

  /** The table and the runtime filters share them. */
  integerKeys(key: Expr): Promise<IntegerKeys | undefined> {
    return (this.integers[this.fieldOf(key)] ??= findIntegerKeys(this, key));
  }

  /** For an index of the rows. All workers clear a large one, as the first touch of each page is slow. */
  async allocateZeroed(bytes: number): Promise<Address> {
    const { context, plan } = this;
    if (context.mode === "compile") return context.allocateZeroed(0);
    if (bytes < MIN_SHARED_CLEARING || context.settings.threads === 1) return context.allocateZeroed(bytes);
    const [index, lines] = [context.heap.allocate(context.arena, bytes), Math.ceil(bytes / LINE_BYTES)];
    await forEachSlice({ context, node: plan }, "clear_index", lines, (stage, { start, end }) =>
      arrayAt(stage, index).at(start, LINE_BYTES).fill(stage.b.i32(0), end.sub(start).mul(LINE_BYTES)),
    );
    return index;
  }

  /** For a side of few rows. */
  rowAddresses(): Address[] {
    return this.parts.flatMap(({ columns: [rows], from, to }) =>
      Array.from({ length: to - from }, (_, i) => rows!.data + (from + i) * this.format.bytes),
    );
  }

  /** Whether the values of `expr` seemed to come in order. */
  ascends(expr: Expr): boolean {
    return this.input.ascends(expr);
  }

  read(stage: Stage, row: Value, expr: Expr): Datum {
    return decode(this.format.read(stage, row, this.fieldOf(expr)));
  }

  isMatched(stage: Stage, row: Value): Value {
    return this.read(stage, row, MATCHED).value as Value;
  }

  /** Writes only the first time, so that workers can share the row's cache line. */
  setMatched(stage: Stage, row: Value): void {
    const { b, base } = stage;
    b.if(this.isMatched(stage, row).not(), () =>
      this.format.write(row, this.fieldOf(MATCHED), present(b, b.bool(true)), base),
    );
  }

  /** Tells the cost model that this is the address of one of the rows. */
  noteRow(stage: Stage, row: Value, repeats?: () => number): Value {
    return stage.note(row, `joined row ${stage.facts.size}`, () => ({ ...this.reach, repeats: repeats?.() ?? 0 }));
  }

  /** Makes the fields readable in a pipeline, from the row that `addressOf` finds. */
  define(pipeline: Pipeline, addressOf: (row: Row) => Value): void {
    const { rowCounts, rows } = pipeline;
    // Keys that come in order meet each row in one run.
    const isInRuns = this.plan.keys.some(({ left }) => pipeline.ascends(left));
    const repeats = (): number => (isInRuns ? Math.max(0, 1 - this.rowCount / rowCounts.of(rows)) : 0);
    this.format.define(pipeline, this.fields, (row) => this.noteRow(row.stage, addressOf(row), repeats));
  }
}

async function collectRows(input: Pipeline, fields: readonly Expr[], format: RowFormat): Promise<Part[]> {
  const collector = new RowCollector(input.context, format);
  collector.attach(input, fields);
  await runPipeline(input, "join rows");
  return collector.parts();
}
