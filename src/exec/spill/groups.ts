import type { ColumnRef, Expr } from "../../expr/expr.ts";
import type { Plan } from "../../plan/plan.ts";
import type { Layout } from "../../storage/layout.ts";
import { rowsIn } from "../../storage/scan/morsel.ts";
import { newCells, type State } from "../aggregate/cells.ts";
import { type GroupTable, merging, type Update } from "../aggregate/group-table.ts";
import { HashTable } from "../aggregate/hash-table.ts";
import type { QueryContext } from "../context.ts";
import { internalColumns, sourceOfParts } from "../operators/scan.ts";
import { MAX_ROWS, type SinkBuffer, Pipeline, SUPPLIED } from "../pipeline/pipeline.ts";
import { PipelineRun, runPipeline } from "../pipeline/run.ts";
import type { Owner } from "../pipeline/slices.ts";
import { byHash } from "./partitioning.ts";
import { byHashing, concatenated, fitted, partitionsOf, type Piece, weightOf } from "./pieces.ts";
import { scanSpilled, Spool } from "./spool.ts";

/** A group's hash and its slots, in a directory that may just have grown. */
const DIRECTORY_BYTES = 48;
/** About what fits before a table is written. */
const SPILLED = { maxRows: MAX_ROWS, groups: 2 ** 19 };

/**
 * A hash table that writes out its groups and starts afresh whenever it has grown too large. The states of a group are
 * then in one partition, and are merged a piece at a time. Few groups are never written, however many rows they have.
 */
export class SpillingTable implements GroupTable, SinkBuffer {
  private readonly owner: Owner;
  private readonly keyLayouts: readonly Layout[];
  private readonly states: readonly State[];
  private readonly table: HashTable;
  private readonly cells: readonly ColumnRef[];
  private readonly keys: readonly ColumnRef[];
  private writer: { readonly spool: Spool; readonly run: PipelineRun } | undefined;

  constructor(
    context: QueryContext,
    node: Plan,
    keys: readonly Expr[],
    keyLayouts: readonly Layout[],
    states: readonly State[],
  ) {
    this.owner = { context, node };
    this.keyLayouts = keyLayouts;
    this.states = states;
    this.table = new HashTable(context, node, keyLayouts, states, SPILLED);
    this.keys = internalColumns("key", keys);
    this.cells = newCells(states);
  }

  get heldBytes(): number {
    return this.table.heldBytes;
  }

  consume(pipeline: Pipeline, keys: readonly Expr[], updates: readonly Update[]): void {
    this.table.consume(pipeline, keys, updates);
    pipeline.sinkBuffers.push(this);
  }

  async flush(): Promise<void> {
    const { spool, run } = (this.writer ??= this.createWriter());
    run.supply(sourceOfParts(this.owner.context, this.table.unmergedGroups(), 1));
    await run.advance();
    this.table.clear();
    await spool.flush();
  }

  async scan(keys: readonly ColumnRef[], cells: readonly ColumnRef[], fanOut: number): Promise<Pipeline> {
    if (!this.writer) return this.table.scan(keys, cells, fanOut);
    await this.flush();
    const { spool, run } = this.writer;
    run.close();
    return concatenated(this.owner, this.pieces(spool, keys, cells), {
      columns: [...cells, ...keys],
      // The tables that these groups feed have been laid out for the same keys.
      layouts: spool.layouts,
      maxRows: rowsIn(spool.pages),
      fanOut,
      spools: [spool],
    });
  }

  private createWriter(): { spool: Spool; run: PipelineRun } {
    const pipeline = new Pipeline(this.owner.context, this.owner.node, "groups", SUPPLIED);
    const columns = [...this.cells, ...this.keys];
    this.table.format.defineSource(pipeline, columns);
    const spool = new Spool(pipeline, columns, { partitioning: byHash(pipeline, this.keys, 0) });
    return { spool, run: new PipelineRun(pipeline, "spool") };
  }

  private async *pieces(
    spool: Spool,
    keys: readonly ColumnRef[],
    cells: readonly ColumnRef[],
  ): AsyncGenerator<Piece, void> {
    const { owner, keyLayouts, states } = this;
    const division = byHashing(
      owner,
      // The workers' groups are copied as they are merged.
      ([rows]) => 2 * weightOf(rows!, DIRECTORY_BYTES / 2),
      (pipeline, _, depth) => byHash(pipeline, this.keys, depth),
    );
    for await (const { inputs } of fitted(owner.context, partitionsOf([spool]), division)) {
      yield {
        async open(within) {
          const pipeline = scanSpilled(within, owner.node, { ...inputs[0]!, columns: [...cells, ...keys] });
          const merged = new HashTable(within, owner.node, keyLayouts, states, SPILLED);
          merged.consume(pipeline, keys, merging(states, cells));
          await runPipeline(pipeline, "merged groups");
          return merged.scan(keys, cells, 1);
        },
      };
    }
  }
}
