import type { ColumnRef, Expr } from "../../expr/expr.ts";
import { type JoinPlan, outputOf, type Plan } from "../../plan/plan.ts";
import { outputIds } from "../../plan/rewrite.ts";
import { lastingLayout, type Layout, VIEW_BYTES, widthOf } from "../../storage/layout.ts";
import { type ColumnChunk, type Part, rowsIn } from "../../storage/scan/morsel.ts";
import { BatchedRun, relay, RELAY_ROWS } from "../operators/batches.ts";
import type { Pipeline } from "../pipeline/pipeline.ts";
import { onlyNumbers } from "../window/numbering.ts";

/** The most rows of NULLs that pad an input at a time. */
const PADDING_ROWS = 4096;

/** Whether it is a full join on nothing but the numbers of its inputs' rows, as a POSITIONAL JOIN is. */
export function pairsByPosition({ type, left, right, keys: [key, another], condition }: JoinPlan): boolean {
  if (type !== "full" || !key || another || condition) return false;
  return isRowNumber(key.left, left) && isRowNumber(key.right, right);
}

function isRowNumber(expr: Expr | undefined, plan: Plan): boolean {
  if (expr?.kind !== "column") return false;
  if (plan.kind === "project")
    return isRowNumber(plan.bindings.find(({ column }) => column.id === expr.id)?.expr, plan.input);
  return plan.kind === "window" && onlyNumbers(plan) && plan.calls[0]!.column.id === expr.id;
}

/** Needs no table: both inputs run a batch at a time, and their columns are read next to each other. */
export function sideBySide(plan: JoinPlan, left: Pipeline, right: Pipeline, fanOut: number): Pipeline {
  const sides = [new Side(plan, plan.left, left), new Side(plan, plan.right, right)];

  async function* batches(): AsyncGenerator<readonly Part[]> {
    for (;;) {
      for (const side of sides) await side.refill();
      if (sides.every(({ hasEnded }) => hasEnded)) return;
      const parts: Part[] = [];
      for (let count; (count = nextCount(sides)) > 0;)
        parts.push({ columns: sides.flatMap((side) => side.take(count)), from: 0, to: count });
      yield parts;
    }
  }
  return relay(
    plan,
    "side by side",
    sides.map(({ run }) => run),
    batches(),
    {
      columns: sides.flatMap(({ columns }) => columns),
      layouts: sides.flatMap(({ layouts }) => layouts),
      maxRows: Math.max(left.maxRows, right.maxRows),
      fanOut,
    },
  );
}

function nextCount(sides: readonly Side[]): number {
  return sides.every(({ hasEnded }) => hasEnded) ? 0 : Math.min(...sides.map(({ available }) => available));
}

/** An input's rows, and NULLs after the last of them. */
class Side {
  readonly columns: readonly ColumnRef[];
  readonly layouts: readonly Layout[];
  readonly run: BatchedRun;
  private readonly padding: readonly ColumnChunk[];
  /** What is left of the latest batch, the next rows last. */
  private parts: Part[] = [];

  constructor(join: JoinPlan, input: Plan, pipeline: Pipeline) {
    this.columns = outputOf(join).filter(({ id }) => outputIds(input).has(id));
    this.layouts = this.columns.map((column) => ({ ...pipeline.layoutOf(column), nullable: true }));
    this.run = new BatchedRun(pipeline, "side by side", this.columns, this.layouts);
    const zeros = pipeline.context.allocateZeroed(PADDING_ROWS * VIEW_BYTES);
    this.padding = this.columns.map(() => ({ data: zeros, validity: zeros }));
  }

  get hasEnded(): boolean {
    return this.parts.length === 0 && this.run.isFinished;
  }

  /** The rows that can be taken in one piece. */
  get available(): number {
    return this.hasEnded ? PADDING_ROWS : rowsIn(this.parts.slice(-1));
  }

  async refill(): Promise<void> {
    while (this.available === 0) this.parts = (await this.run.next({ pauseAt: RELAY_ROWS })).parts.toReversed();
  }

  /** The chunks whose row 0 is the first of those taken. */
  take(count: number): readonly ColumnChunk[] {
    if (this.hasEnded) return this.padding;
    const { columns, from, to } = this.parts.pop()!;
    if (from + count < to) this.parts.push({ columns, from: from + count, to });
    return columns.map(({ data, validity }, i) => ({
      data: data + from * widthOf(lastingLayout(this.layouts[i]!)),
      validity: validity + from,
    }));
  }
}
