import type { Expr } from "../../expr/expr.ts";
import type { Slot } from "../../expr/frame.ts";
import { defineRoutine } from "../../jit/routine.ts";
import { filter } from "../operators/filter.ts";
import { primitiveName } from "../pipeline/names.ts";
import type { Pipeline } from "../pipeline/pipeline.ts";
import { materialise } from "../pipeline/prepare.ts";
import type { Row } from "../pipeline/row.ts";
import { select, type Verdict } from "../pipeline/select.ts";
import { isUnique, type JoinTable } from "./table.ts";
import { type Candidates, type Partners, type Walk, walk } from "./walk.ts";

/** The rows of a table that outgrows the cache are prefetched, up to this many steps along each chain. */
const PREFETCHED_STEPS = 24;

/** Streams the pipeline's rows past a table. Its columns are then read through a pointer, where they are used. */
export async function probe(pipeline: Pipeline, table: JoinTable, wanted: Walk): Promise<Partners> {
  const { side, kind } = table;
  const { pads, when, condition, except } = wanted;
  const takes = isUnique(table) && wanted.takes !== "none" ? "first" : wanted.takes;
  // Where no match stands in another's way, and none is the same as no row, the pairs can be filtered afterwards.
  const filtersAfter = !pads && (wanted.takes === "every" || isUnique(table));
  const inWalk = filtersAfter ? undefined : condition;
  const walks = takes !== "first" || inWalk !== undefined || except !== undefined;
  const keys = probingKeys(pipeline, table);
  const headOf = await table.heads(pipeline, keys, !pads);

  let vector: Slot;
  if (pads || kind !== "hash") {
    const nullRow = pipeline.frame.address(side.nullRow);
    vector = pipeline.vector(4);
    pipeline.addLoop(primitiveName(`lookup_${kind}`, keys), {}, (row) => {
      const { b } = row.stage;
      const head = when ? b.select(row.isTrue(when), headOf(row), 0) : headOf(row);
      row.item(vector, 4).store(walks ? head : b.select(head.eq(0), row.stage.pointer(nullRow), head));
    });
  } else {
    const hasChain = (row: Row): Verdict => {
      const pointer = headOf(row);
      return { passes: pointer.ne(0), pointer };
    };
    vector = select(pipeline, primitiveName("select_hash", keys), undefined, hasChain, true);
  }

  let partners: Partners = { vector, rows: pipeline.rows };
  if (walks) {
    const candidates = chains(pipeline, table, vector);
    const isInStep = kind === "array" && pipeline.ascends(keys[0]!) && side.ascends(table.keys[0]!.right);
    if (!side.isCached && kind !== "list" && !isInStep) prefetch(pipeline, table, candidates);
    const name = primitiveName(wanted.name, keys);
    partners = walk(pipeline, candidates, { ...wanted, name, takes, condition: inWalk });
  } else side.define(pipeline, (row) => row.pointerIn(vector, partners.rows));
  if (condition && filtersAfter) filter(pipeline, condition);
  return partners;
}

export function probingKeys(pipeline: Pipeline, table: JoinTable): Expr[] {
  return table.keys.map(({ left }) => materialise(pipeline, left));
}

function chains({ rowCounts, rows }: Pipeline, { side, link }: JoinTable, cursors: Slot): Candidates {
  return {
    side,
    cursors,
    length: () => Math.max(1, rowCounts.ofNode(side.plan) / rowCounts.of(rows)),
    stepper: (row) => (partner) => ({ partner, fits: row.stage.b.bool(true), next: partner.load("ptr", link) }),
  };
}

/** Walks a vector's chains side by side, a step of each at a time, so that their cache misses overlap. */
const touchChains = defineRoutine(
  "touch_chains",
  ["ptr", "i32", "ptr", "i32"],
  [],
  (b, heads, count, scratch, link) => {
    const [from, remaining] = [b.variable(heads), b.variable(count)];
    b.for(0, PREFETCHED_STEPS, (_, exit) => {
      const kept = b.variable(b.i32(0));
      b.for(0, remaining.get(), (i) => {
        const row = from.get().gather("ptr", i).note("chained row");
        scratch.at(kept.get(), 4).store(row.add(link).load("ptr"));
        kept.set(kept.get().add(row.ne(0).to("i32")));
      });
      from.set(scratch);
      remaining.set(kept.get());
      exit(kept.get().eq(0).note("chains ended"));
    });
  },
);

function prefetch(pipeline: Pipeline, table: JoinTable, { cursors, length }: Candidates): void {
  const { rows } = pipeline;
  const scratch = pipeline.vector(4);
  pipeline.add("prefetch_chains", {}, ({ stage, b }) => {
    stage.facts.set("chained row", () => table.side.reach).set("chains ended", () => ({ chance: 1 / length() }));
    touchChains(b, stage.pointer(cursors), stage.i32(rows.count), stage.pointer(scratch), b.i32(table.link));
  });
}
