import type { Slot } from "../../expr/frame.ts";
import { identityOf } from "../../jit/fingerprint.ts";
import type { IrFunction } from "../../jit/ir.ts";
import { buildShared } from "../../jit/memo.ts";
import type { Body } from "../../jit/routine.ts";
import type { Value } from "../../jit/value.ts";
import { bumpReset } from "../../storage/memory/bump.ts";
import { getOrCreateLru } from "../../types/collections.ts";
import type { Sampler } from "../profile/sampler.ts";
import { PartSlots } from "../scheduler/job.ts";
import type { Pipeline } from "./pipeline.ts";
import type { Rows } from "./row.ts";

const drivers = new Map<string, IrFunction>();

/** One that measures nothing depends only on the primitives and their slots, so a query that is run again need not stage it. */
export function driverOf(pipeline: Pipeline, sampler?: Sampler): IrFunction {
  const { segments, sourceRows, frame, tier } = pipeline;
  const vectorSize = frame.argument(sourceRows.capacity);
  const build = (): IrFunction => buildDriver(pipeline, vectorSize, sampler);
  if (sampler) return build();
  const steps = segments.map(({ expansion, primitives }) => [
    [expansion?.pending, expansion?.position],
    primitives.map(({ fn, rows, strings }) => [identityOf(fn), rows.count, strings]),
  ]);
  const slots = [vectorSize, sourceRows.count, pipeline.firstRow, pipeline.stopped];
  return getOrCreateLru(drivers, JSON.stringify([tier, slots, steps]), build);
}

/**
 * `run(frame, fuel)` pushes vectors through the primitives, and returns 1 when the part is finished or 0 when it has
 * run `fuel` segments. All its state is in the frame, so it can return between any two vectors, even amid a join.
 */
function buildDriver(pipeline: Pipeline, vectorSize: Slot, sampler: Sampler | undefined): IrFunction {
  const { segments, sourceRows } = pipeline;
  const run: Body<["ptr", "i32"]> = (b, frame, fuel) => {
    const read = (slot: Slot): Value => frame.load("i32", slot);

    const runSegment = (index: number): void =>
      b.block((skip) => {
        let checked = segments[index]!.primitives[0]?.rows;
        const need = (rows: Rows): void => {
          if (rows !== checked) skip(read(rows.count).eq(0));
          checked = rows;
        };
        const { primitives, tallies } = segments[index]!;
        const probe = sampler?.begin(frame, segments[index]!);
        const tallyAt = (position: number): void =>
          tallies.forEach((tally) => tally.position === position && probe?.tally(tally));
        tallyAt(0);
        primitives.forEach((primitive, i) => {
          need(primitive.rows);
          if (primitive.strings !== undefined) bumpReset(frame.add(primitive.strings));
          b.call(primitive.fn, [frame]);
          probe?.after(primitive);
          tallyAt(i + 1);
        });
        const next = segments[index + 1];
        if (!next) return;
        need(next.primitives[0]!.rows);
        frame.store(b.i32(1), next.expansion!.pending);
        frame.store(b.i32(0), next.expansion!.position);
      });

    b.for(0, fuel, () =>
      b.block((done) => {
        b.if(read(pipeline.stopped).ne(0), () => b.return(b.i32(1)));
        // The last expansion goes first, as it still reads the vectors of the segments before it.
        for (let index = segments.length - 1; index > 0; index--) {
          b.if(read(segments[index]!.expansion!.pending).ne(0), () => {
            runSegment(index);
            done();
          });
        }
        const first = read(PartSlots.next);
        const count = read(PartSlots.end).sub(first).min(read(vectorSize));
        b.if(count.eq(0), () => b.return(b.i32(1)));
        frame.store(first, pipeline.firstRow);
        frame.store(count, sourceRows.count);
        frame.store(first.add(count), PartSlots.next);
        runSegment(0);
      }),
    );
    return [b.i32(0)];
  };
  return buildShared("run", ["ptr", "i32"], run, pipeline.tier);
}
