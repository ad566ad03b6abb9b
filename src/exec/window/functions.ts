import type { Kernel } from "../../functions/kernel.ts";
import type { BoundWindow, WindowRows } from "../../functions/window/windows.ts";
import type { Value } from "../../jit/value.ts";
import type { WindowCall } from "../../plan/window.ts";
import type { Datum } from "../../storage/staged/datum.ts";
import type { Row } from "../pipeline/row.ts";
import type { Partitions } from "./partitions.ts";
import { sequencer } from "./sequence.ts";

export interface Evaluator {
  /** Stages a call's result for a row, which is at `position`. */
  emit(k: Kernel, row: Row, position: Value): Datum;
  /** The most rows that one result may have to read, where that can be many. */
  readonly rowsRead?: number;
}

export function seesFrame({ fn, order }: WindowCall<BoundWindow>): boolean {
  return fn.seesFrame === true || order.length > 0;
}

export async function windowFunction(partitions: Partitions, call: WindowCall<BoundWindow>): Promise<Evaluator> {
  const { sheet } = partitions;
  const { fn, args, frame, order } = call;
  const takes = call.ignoresNulls ? (value: Datum): Value => value.valid : fn.takes;
  const sequenceOf = await sequencer(partitions, {
    order,
    takes: takes && ((stage, position) => takes(...(sheet.valuesAt(stage, position, args) as [Datum]))),
    needsPeers: fn.compares !== undefined,
  });

  const emit: Evaluator["emit"] = (k, { stage }, position) => {
    const stretches = seesFrame(call)
      ? partitions.frameOf(stage, frame, position)
      : [partitions.around(stage, position)];
    const sequence = sequenceOf(stage, position, stretches);
    const size = sheet.counted(sequence.size);
    const rows: WindowRows = {
      size,
      before: () => sheet.counted(sequence.ahead("start")),
      through: () => sheet.counted(sequence.ahead("end")),
      beforePeers: () => sheet.counted(sequence.aheadOfPeers("start")),
      throughPeers: () => sheet.counted(sequence.aheadOfPeers("end")),
      groupsBefore: () => sheet.counted(partitions.groupsBefore(stage, position)),
      valueAt(index, argument = 0) {
        const exists = index.ge(0).and(index.lt(size));
        const found = sequence.positionAt(k.b.select(exists, index.to("i32"), -1));
        const { value, valid } = sheet.at(stage, found).datum(args[argument]!);
        return { value, valid: valid.and(exists) };
      },
    };
    return fn.emit(k, rows, ...sheet.valuesAt(stage, position, args));
  };
  return { emit };
}
