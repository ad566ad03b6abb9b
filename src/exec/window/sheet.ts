import { Emitter } from "../../expr/emitter.ts";
import { type ColumnId, type ColumnRef, type Expr, exprKey, newColumn } from "../../expr/expr.ts";
import { printExpr } from "../../expr/print.ts";
import type { Stage } from "../../expr/stage.ts";
import { Exact } from "../../jit/exact.ts";
import type { Value } from "../../jit/value.ts";
import type { Plan, SortKey } from "../../plan/plan.ts";
import { notDistinct } from "../../storage/staged/compare.ts";
import { type Datum, loadDatum, type Place, storeDatum } from "../../storage/staged/datum.ts";
import type { Arena } from "../../storage/memory/heap.ts";
import { decodedLayout, hasValidity, type Layout, lastingLayout, widthOf } from "../../storage/layout.ts";
import type { Address } from "../../storage/memory/memory.ts";
import { type ColumnChunk, rowsIn } from "../../storage/scan/morsel.ts";
import type { QueryContext } from "../context.ts";
import { sourceOfParts } from "../operators/scan.ts";
import { collectRows, scanInOrder } from "../sort/sort.ts";
import { defineSourceColumns, placeIn } from "../pipeline/columns.ts";
import { Pipeline } from "../pipeline/pipeline.ts";
import { prepareInput } from "../pipeline/prepare.ts";
import type { Row } from "../pipeline/row.ts";
import { runPipeline } from "../pipeline/run.ts";
import { arrayAt, positionReader, withPositions } from "../pipeline/slices.ts";

interface Field {
  readonly column: ColumnRef;
  readonly layout: Layout;
  readonly chunk: ColumnChunk;
}

/** Rows in order, with one array for each column, so that any row can be read by its position. */
export class Sheet {
  readonly context: QueryContext;
  readonly node: Plan;
  readonly count: number;
  /** Sheets that were made from this one, and go with it. */
  readonly derived = new Set<Sheet>();
  /** Holds the columns, and whatever is worked out from them. */
  private readonly arena: Arena;
  private readonly byKey = new Map<string, Field>();
  private readonly byId = new Map<ColumnId, Field>();

  private constructor(input: Pipeline, count: number, exprs: readonly Expr[], layouts: readonly Layout[]) {
    this.context = input.context;
    this.node = input.nodes.at(-1)!;
    this.count = count;
    this.arena = this.context.createArena();
    exprs.forEach((expr, i) => {
      const layout = layouts[i]!;
      const column = expr.kind === "column" ? expr : newColumn(printExpr(expr), expr.type);
      const chunk = { data: this.array(widthOf(layout)), validity: hasValidity(layout) ? this.array(1) : 0 };
      this.byKey.set(exprKey(expr), { column, layout, chunk });
      this.byId.set(column.id, { column, layout, chunk });
    });
  }

  /** Runs the pipeline, and keeps `kept` and the keys, by which the rows are sorted unless they already are. */
  static async of(input: Pipeline, kept: readonly Expr[], keys: readonly SortKey[], isSorted = false): Promise<Sheet> {
    const all = [...kept, ...keys.map(({ expr }) => expr)].filter(({ kind }) => kind !== "literal");
    const fields = new Map(all.map((expr) => [exprKey(expr), expr]));
    const [names, exprs] = [[...fields.keys()], [...fields.values()]];
    const order = keys
      .map((key) => ({ ...key, field: names.indexOf(exprKey(key.expr)) }))
      .filter(({ field }) => field >= 0 && !isSorted);
    const inputs = exprs.map((expr) => prepareInput(input, expr));
    const layouts = inputs.map((expr) => lastingLayout(input.layoutOf(expr)));
    const rows = await collectRows(input, inputs, layouts, order);

    const sheet = new Sheet(input, rowsIn(rows.parts), exprs, layouts);
    const { pipeline, positionOf, addressOf, free } = await scanInOrder(sheet, rows);
    pipeline.addLoop("gather_rows", {}, (row) =>
      [...sheet.byKey.values()].forEach((field, i) => {
        const datum = rows.format.read(row.stage, addressOf(row), i);
        storeDatum(field.layout, placeOf(row.stage, field, positionOf(row)), datum);
      }),
    );
    await runPipeline(pipeline, "window rows");
    free();
    return sheet;
  }

  /** A power of two that no position passes, so that the code depends little on the number of rows. */
  get maxRows(): number {
    return 2 ** Math.ceil(Math.log2(Math.max(2, this.count)));
  }

  /** Room for an item for each row. */
  array(itemBytes: number, items = this.count): Address {
    return this.context.heap.allocate(this.arena, items * itemBytes);
  }

  /** The column that holds an expression which was kept. A constant stays as it is. */
  refer(expr: Expr): Expr {
    return expr.kind === "literal" ? expr : { ...this.byKey.get(exprKey(expr))!.column, span: expr.span };
  }

  /** The layouts in which an accumulator gets these. */
  argumentLayouts(args: readonly Expr[]): Layout[] {
    const { pipeline } = this.scan();
    return args.map((arg) => lastingLayout(decodedLayout(pipeline.layoutOf(arg))));
  }

  /** Reads the row at a position. */
  at(stage: Stage, position: Value): Emitter {
    return new Emitter(stage, stage.b.bool(true), ({ id }) => {
      const field = this.byId.get(id)!;
      return loadDatum(field.layout, placeOf(stage, field, position));
    });
  }

  valuesAt(stage: Stage, position: Value, exprs: readonly Expr[]): Datum[] {
    const row = this.at(stage, position);
    return exprs.map((expr) => row.datum(expr));
  }

  /** An `i32` number of these rows. */
  counted(rows: Value): Exact {
    return Exact.of(rows, { min: 0n, max: BigInt(this.maxRows) });
  }

  /** Whether a row is the first, or differs from the row before it in one of these. */
  changesAt(stage: Stage, position: Value, exprs: readonly Expr[]): Value {
    const [row, previous] = [this.at(stage, position), this.at(stage, position.sub(1).max(0))];
    return exprs.reduce(
      (differs, expr) => differs.or(notDistinct(row.packed(expr), previous.packed(expr)).not()),
      position.eq(0),
    );
  }

  release(): void {
    for (const sheet of this.derived) sheet.release();
    this.context.releaseArena(this.arena);
  }

  /** With `last`, the sheet is released as soon as that pipeline has run. */
  scan(last?: { readonly fanOut: number; readonly vectorSize: number }): {
    pipeline: Pipeline;
    positionOf: (row: Row) => Value;
  } {
    const fields = [...this.byId.values()];
    const parts = withPositions([{ columns: fields.map(({ chunk }) => chunk), from: 0, to: this.count }]);
    const sources = [sourceOfParts(this.context, parts, last?.fanOut ?? 1)];
    const feed = { maxRows: this.count, next: async () => sources.pop(), close: () => last && this.release() };
    const pipeline = new Pipeline(this.context, this.node, "window rows", feed, last?.vectorSize);
    const positionOf = positionReader(pipeline);
    defineSourceColumns(
      pipeline,
      fields.map(({ column }) => column),
      fields.map(({ layout }) => layout),
    );
    return { pipeline, positionOf };
  }
}

function placeOf(stage: Stage, { layout, chunk }: Field, position: Value): Place {
  return placeIn(stage, layout, (array, bytes) => arrayAt(stage, chunk[array]).at(position, bytes));
}
