import type { Stage } from "../../expr/stage.ts";
import { foldRows, isHolistic } from "../../functions/aggregate/fold.ts";
import type { BoundAggregate } from "../../functions/definition.ts";
import type { Kernel } from "../../functions/kernel.ts";
import { Exact } from "../../jit/exact.ts";
import type { Value } from "../../jit/value.ts";
import {
  comparedArgs,
  coversPartition,
  type FrameBound,
  type WindowCall,
  type WindowFrame,
} from "../../plan/window.ts";
import { unbasedLayout } from "../../storage/layout.ts";
import { type Datum, present, type Staged } from "../../storage/staged/datum.ts";
import type { Stretch } from "../pipeline/slices.ts";
import type { Evaluator } from "./functions.ts";
import { unlessRepeated } from "./latest-result.ts";
import type { Partitions } from "./partitions.ts";
import { ascending } from "./reordering.ts";
import { Repeats } from "./repeats.ts";
import { sequencer } from "./sequence.ts";
import { BLOCK_ROWS, foldStretch, growState, type Motion } from "./slider.ts";
import { StateTree } from "./state-tree.ts";
import { States } from "./states.ts";
import { Tallies } from "./tallies.ts";

type Call = WindowCall<BoundAggregate>;

/** A frame of so few rows is quickest to take in afresh. */
const FEW_ROWS = 8;
/** And up to this many, that beats a second sort. */
const SOME_ROWS = 32;

/** Chooses the method by what the aggregate's definition allows and by how the frames move. */
export async function windowAggregate(partitions: Partitions, call: Call): Promise<Evaluator> {
  const { fn, frame, distinct } = call;
  const motion = motionOf(frame);
  const isGrowing = motion === "grows" && !frame.exclude;
  if (!isHolistic(fn) && !distinct) return byMerging(partitions, call);
  if (!isHolistic(fn) && isGrowing)
    return byMerging(partitions, call, await Repeats.of(partitions, comparedArgs(call)));
  if (!coversPartition(partitions, frame) && partitions.widest(frame) > SOME_ROWS) {
    if (fn.ofRanks && !distinct) return byRanks(partitions, call);
    if (fn.name === "count" && !frame.exclude) return countDistinct(partitions, call);
    if ((distinct || fn.ofTallies) && motion !== "jumps" && !frame.exclude) return byTallies(partitions, call);
    if (isGrowing) return byGrowing(partitions, call);
  }
  return afresh(partitions, call, distinct ? await Repeats.of(partitions, comparedArgs(call)) : undefined);
}

function motionOf({ start, end }: WindowFrame): Motion {
  const varies = (bound: FrameBound): boolean => "offset" in bound && bound.offset.kind !== "literal";
  if (varies(start) || varies(end)) return "jumps";
  return start.kind === "unbounded" ? "grows" : "slides";
}

/** With `repeats`, the frames all start where their partition does, so the same rows are the first of their values. */
async function byMerging(partitions: Partitions, call: Call, repeats?: Repeats): Promise<Evaluator> {
  const { frame } = call;
  const states = new States(
    partitions.sheet,
    call,
    repeats && ((stage, position) => repeats.isFirst(stage, position, [partitions.around(stage, position)])),
  );
  const widest = partitions.widest(frame);
  const tree = widest > BLOCK_ROWS ? await StateTree.of(states, widest) : undefined;
  const motion = widest <= FEW_ROWS ? "jumps" : motionOf(frame);
  return {
    emit(k, { stage }, position) {
      const result = stage.base.add(stage.frame.reserve(states.bytes));
      states.clear(result);
      partitions.frameOf(stage, frame, position).forEach((stretch, i) => {
        foldStretch(stage, states, tree, motion === "grows" && i > 0 ? "slides" : motion, stretch, result);
      });
      return states.finish(k, stage, result);
    },
  };
}

async function byRanks(partitions: Partitions, { fn, args: [arg], frame }: Call): Promise<Evaluator> {
  const valueAt = (stage: Stage, position: Value): Datum => partitions.sheet.at(stage, position).datum(arg!);
  const takes = (stage: Stage, position: Value): Value => valueAt(stage, position).valid;
  const sequenceOf = await sequencer(partitions, { order: [ascending(arg!)], takes });
  return {
    emit(k, { stage }, position) {
      const sequence = sequenceOf(stage, position, partitions.frameOf(stage, frame, position));
      const nth = (rank: Value): Staged => valueAt(stage, sequence.positionAt(rank)).value;
      return fn.ofRanks!(k, { count: sequence.size, nth });
    },
  };
}

async function countDistinct(partitions: Partitions, call: Call): Promise<Evaluator> {
  const { sheet } = partitions;
  const { args, frame } = call;
  const repeats = await Repeats.of(partitions, comparedArgs(call));
  const count = await repeats.counter((stage, position) => sheet.at(stage, position).packed(args[0]!).valid);
  return {
    emit: (k, { stage }, position) =>
      present(k.b, sheet.counted(count(stage, partitions.frameOf(stage, frame, position)[0]!, position))),
  };
}

async function byTallies(partitions: Partitions, call: Call): Promise<Evaluator> {
  const { sheet } = partitions;
  const { fn, args, frame, distinct } = call;
  const tallies = await Tallies.of(partitions, comparedArgs(call), partitions.widest(frame));
  const layouts = [...sheet.argumentLayouts(args), unbasedLayout({ min: 0n, max: BigInt(sheet.maxRows) }, false)];
  const arity = args.length + Number(!distinct);
  return oncePerFrame(partitions, call, (k, stage, [stretch]) =>
    foldRows(k, distinct ? fn : fn.ofTallies!, layouts.slice(0, arity), (take) =>
      tallies.forEach(stage, stretch!, (position, rows) => {
        const row = [...sheet.valuesAt(stage, position, args), present(k.b, sheet.counted(rows))];
        take(row.slice(0, arity), Exact.of(position.to("u32")));
      }),
    ),
  );
}

function byGrowing(partitions: Partitions, call: Call): Evaluator {
  const states = new States(partitions.sheet, call);
  return oncePerFrame(partitions, call, (k, stage, [stretch]) =>
    states.finish(k, stage, growState(stage, states, stretch!)),
  );
}

function afresh(partitions: Partitions, call: Call, repeats: Repeats | undefined): Evaluator {
  const { sheet } = partitions;
  return oncePerFrame(partitions, call, (k, stage, stretches) =>
    foldRows(k, call.fn, sheet.argumentLayouts(call.args), (take) => {
      for (const { start, end } of stretches) {
        k.b.for(start, end, (position) => {
          const isTaken = repeats?.isFirst(stage, position, stretches) ?? k.b.bool(true);
          k.b.if(isTaken, () => take(sheet.valuesAt(stage, position, call.args)));
        });
      }
    }),
  );
}

/** For the methods whose work may grow with the frame. */
function oncePerFrame(
  partitions: Partitions,
  { frame, span }: Call,
  compute: (k: Kernel, stage: Stage, stretches: readonly Stretch[]) => Datum,
): Evaluator {
  return {
    rowsRead: coversPartition(partitions, frame) ? 1 : Math.min(partitions.widest(frame), partitions.longest),
    emit(_, row, position) {
      const stretches = partitions.frameOf(row.stage, frame, position);
      return unlessRepeated(row, stretches, span, (k) => compute(k, row.stage, stretches));
    },
  };
}
