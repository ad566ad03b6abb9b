import type { ColumnRef, Expr } from "../../expr/expr.ts";
import type { Stage } from "../../expr/stage.ts";
import type { Value } from "../../jit/value.ts";
import { estimateRows } from "../../plan/estimate.ts";
import type { Plan } from "../../plan/plan.ts";
import type { Layout } from "../../storage/layout.ts";
import { BUMP_BYTES, bumpAllocate, bumpExtents, initialiseBump } from "../../storage/memory/bump.ts";
import { memorySource, type Part } from "../../storage/scan/morsel.ts";
import { compareStaged, notDistinct } from "../../storage/staged/compare.ts";
import { decode, type Packed } from "../../storage/staged/datum.ts";
import type { QueryContext, WorkerState } from "../context.ts";
import { scanParts } from "../operators/scan.ts";
import { primitiveName } from "../pipeline/names.ts";
import { Pipeline } from "../pipeline/pipeline.ts";
import { materialise } from "../pipeline/prepare.ts";
import { runPipeline } from "../pipeline/run.ts";
import { select } from "../pipeline/select.ts";
import { PartSlots } from "../scheduler/job.ts";
import type { State } from "./cells.ts";
import { GroupRows } from "./group-rows.ts";
import { type GroupTable, merging, type Update } from "./group-table.ts";
import { HashTable } from "./hash-table.ts";

/** `directions` has a word for each key, with a bit for each way in which that key has been the first to change. */
const Worker = { last: 0, lastAtBorder: 4, strings: 8, runs: 8 + BUMP_BYTES, directions: 8 + 2 * BUMP_BYTES } as const;
const Direction = { up: 1, down: 2, toNull: 4, fromNull: 8 } as const;
const OPPOSITES = [Direction.up | Direction.down, Direction.toNull | Direction.fromNull];

/** A run's header is the number of its morsel. */
const ROW_MORSEL = 0;
/** In place of a morsel's number, once the run has been merged into the one before. */
const ABSORBED = -1;

/**
 * A row for each run of equal keys, found by comparing with the keys of the row before. If each key only ever changes
 * in one direction, the input is sorted and no two runs are of one group. Otherwise the runs are merged by hashing.
 */
export class RunTable implements GroupTable {
  private readonly context: QueryContext;
  private readonly node: Plan;
  private readonly keyLayouts: readonly Layout[];
  private readonly states: readonly State[];
  private readonly format: GroupRows;
  private readonly workers: WorkerState;

  constructor(context: QueryContext, node: Plan, keyLayouts: readonly Layout[], states: readonly State[]) {
    this.context = context;
    this.node = node;
    this.keyLayouts = keyLayouts;
    this.states = states;
    this.format = new GroupRows(states, keyLayouts, 4);
    this.workers = context.workerState(Worker.directions + 4 * keyLayouts.length);
    for (const worker of this.workers.addresses)
      for (const bump of [Worker.strings, Worker.runs]) initialiseBump(context.heap, worker + bump, context.arena);
  }

  consume(pipeline: Pipeline, keyExprs: readonly Expr[], allUpdates: readonly Update[]): void {
    const { format } = this;
    const exprs = keyExprs.map((key) => materialise(pipeline, key));
    const workerSlot = pipeline.stateSlot(this.workers);
    const runs = pipeline.vector(4);

    pipeline.add(primitiveName("find_run", exprs), {}, ({ stage, b, eachRow }) => {
      const [worker, morsel] = [stage.pointer(workerSlot), stage.i32(PartSlots.morsel)];
      const last = b.variable(worker.load("ptr", Worker.last));
      b.if(last.get().ne(0), () =>
        b.if(last.get().load("i32", ROW_MORSEL).ne(morsel), () => last.set(b.constant("ptr", 0))),
      );
      eachRow((row) => {
        const keys = format.keysOf(row, exprs);
        b.if(this.continues(stage, worker, last.get(), keys).not(), () => {
          last.set(bumpAllocate(worker.add(Worker.runs), format.bytes));
          format.fill(last.get(), morsel, keys, worker.add(Worker.strings));
        });
        row.item(runs, 4).store(last.get());
      });
      worker.store(last.get(), Worker.last);
    });

    format.update(pipeline, allUpdates, runs, (stage) => stage.pointer(workerSlot).add(Worker.strings));
  }

  async scan(keys: readonly ColumnRef[], cells: readonly ColumnRef[], fanOut: number): Promise<Pipeline> {
    const { context, node, states } = this;
    const stretches = this.stretches();
    await this.mergeBorders(stretches);
    const isSorted = this.isSorted();
    const runs = scanParts(context, node, "runs", stretches, isSorted ? fanOut : 1);
    const addressOf = this.format.defineSource(runs, [...cells, ...keys]);
    select(runs, "select_whole_runs", undefined, (row) => {
      row.stage.b.requireScalar(row.lanes, "a field of a row");
      return { passes: addressOf(row).load("i32", ROW_MORSEL).ne(ABSORBED) };
    });
    if (isSorted) return runs;

    const groups = new HashTable(context, node, this.keyLayouts, states, {
      maxRows: runs.maxRows,
      groups: estimateRows(node),
    });
    groups.consume(runs, keys, merging(this.states, cells));
    await runPipeline(runs, "merged runs");
    return groups.scan(keys, cells, fanOut);
  }

  /** Whether `run`, which may be null, has these keys. If it has others, notes how the first of them changed. */
  private continues(stage: Stage, worker: Value, run: Value, keys: readonly Packed[]): Value {
    const { b } = stage;
    const isSame = b.variable(b.bool(false));
    b.block((exit) => {
      exit(run.eq(0));
      keys.forEach((key, i) => {
        const earlier = this.format.key(stage, run, i);
        b.if(notDistinct(key, earlier).not(), () => {
          const [from, to] = [decode(earlier), decode(key)];
          const step = b.variable(b.select(from.valid, b.i32(Direction.toNull), Direction.fromNull));
          b.if(from.valid.and(to.valid), () =>
            step.set(b.select(compareStaged("lt", from.value, to.value), b.i32(Direction.up), Direction.down)),
          );
          const at = Worker.directions + 4 * i;
          worker.store(worker.load("i32", at).or(step.get()), at);
          exit();
        });
      });
      isSame.set(b.bool(true));
    });
    return isSame.get();
  }

  /** The runs, in the order of the input, as arrays that each come from one morsel. */
  private stretches(): Part[] {
    const { heap } = this.context;
    const { bytes } = this.format;
    const morselAt = (run: number): number => heap.word(run + ROW_MORSEL);
    const found: { start: number; count: number }[] = [];
    for (const worker of this.workers.addresses) {
      for (const { start, end } of bumpExtents(heap, worker + Worker.runs)) {
        for (let first = start; first < end;) {
          // A morsel's runs lie together, so a search finds their end without this one thread reading them all.
          let count = 1;
          for (let step = 2 ** Math.floor(Math.log2((end - first) / bytes)); step >= 1; step /= 2) {
            const last = first + (count + step - 1) * bytes;
            if (last < end && morselAt(last) === morselAt(first)) count += step;
          }
          found.push({ start: first, count });
          first += count * bytes;
        }
      }
    }
    return found
      .sort((x, y) => morselAt(x.start) - morselAt(y.start))
      .map(({ start, count }) => ({ columns: [{ data: start, validity: 0 }], from: 0, to: count }));
  }

  /** One worker goes through the first and last run of each stretch, and joins those that a border cut in two. */
  private async mergeBorders(stretches: readonly Part[]): Promise<void> {
    const { format } = this;
    const borders = stretches.flatMap((part) =>
      [...new Set([0, part.to - 1])].map((from) => ({ ...part, from, to: from + 1 })),
    );
    const pipeline = new Pipeline(this.context, this.node, "morsels' borders", memorySource([borders]));
    const addressOf = format.defineSource(pipeline, []);
    const workerSlot = pipeline.stateSlot(this.workers);
    pipeline.addLoop("merge_borders", {}, (row) => {
      const { stage } = row;
      const worker = stage.pointer(workerSlot);
      const [run, before] = [addressOf(row), worker.load("ptr", Worker.lastAtBorder)];
      const keys = this.keyLayouts.map((_, i) => format.key(stage, run, i));
      const absorb = (): void => {
        format.merge(row, before, run, worker.add(Worker.strings));
        run.store(stage.b.i32(ABSORBED), ROW_MORSEL);
      };
      stage.b.if(this.continues(stage, worker, before, keys), absorb, () => worker.store(run, Worker.lastAtBorder));
    });
    await runPipeline(pipeline, "runs");
  }

  private isSorted(): boolean {
    const { heap } = this.context;
    return this.keyLayouts.every((_, i) => {
      const seen = this.workers.addresses.reduce(
        (all, worker) => all | heap.word(worker + Worker.directions + 4 * i),
        0,
      );
      return OPPOSITES.every((both) => (seen & both) !== both);
    });
  }
}
