import type { Expr } from "../../expr/expr.ts";
import type { Stage } from "../../expr/stage.ts";
import type { Value } from "../../jit/value.ts";
import type { Address } from "../../storage/memory/memory.ts";
import { arrayAt, forEachSlice, type Stretch } from "../pipeline/slices.ts";
import type { Partitions } from "./partitions.ts";
import { ascending, Reordering } from "./reordering.ts";
import type { RowTest } from "./states.ts";
import { Wavelet } from "./wavelet.ts";

/** Links each row to the last one before it that has the same values. DISTINCT takes a row if that is not in the frame. */
export class Repeats {
  private readonly partitions: Partitions;
  /** For each row, the position just past that earlier row, or its partition's start if there is none. */
  private readonly links: Address;

  private constructor(partitions: Partitions) {
    this.partitions = partitions;
    this.links = partitions.sheet.array(4);
  }

  static async of(partitions: Partitions, values: readonly Expr[]): Promise<Repeats> {
    const { sheet } = partitions;
    const repeats = new Repeats(partitions);
    const sorted = await Reordering.of(partitions, values.map(ascending));
    await forEachSlice(sheet, "link_repeats", sheet.count, (stage, { start, end }) =>
      stage.b.for(start, end, (place) => {
        const previous = sorted.positionAt(stage, place.sub(1).max(0));
        const link = stage.b.select(
          sorted.startsGroup(stage, place),
          partitions.around(stage, place).start,
          previous.add(1),
        );
        arrayAt(stage, repeats.links).at(sorted.positionAt(stage, place), 4).store(link);
      }),
    );
    sheet.derived.delete(sorted.sheet);
    sorted.sheet.release();
    return repeats;
  }

  /** Whether no earlier row of the stretches has the same values. */
  isFirst(stage: Stage, position: Value, stretches: readonly Stretch[]): Value {
    const { b } = stage;
    const link = b.variable(this.linkOf(stage, position));
    const isInside = (): Value => link.get().gt(stretches[0]!.start);
    if (stretches.length > 1) {
      const isExcluded = (): Value =>
        stretches.reduce((all, { start, end }) => all.and(link.get().le(start).or(link.get().gt(end))), isInside());
      b.while(isExcluded, () => link.set(this.linkOf(stage, link.get().sub(1))));
    }
    return isInside().not();
  }

  /** Gives what counts the distinct values in a stretch, among the rows that `counts`. */
  async counter(counts: RowTest): Promise<(stage: Stage, stretch: Stretch, position: Value) => Value> {
    const { partitions } = this;
    const { sheet, longest } = partitions;
    const numbers = sheet.array(4);
    await forEachSlice(sheet, "rank_links", sheet.count, (stage, { start, end }) =>
      stage.b.for(start, end, (position) => {
        const partition = partitions.around(stage, position);
        const link = stage.b.select(counts(stage, position), this.linkOf(stage, position), partition.end);
        arrayAt(stage, numbers).at(position, 4).store(link.sub(partition.start));
      }),
    );
    const wavelet = await Wavelet.of(sheet, numbers, longest);
    return (stage, stretch, position) =>
      wavelet.countBelow(stage, [stretch], stretch.start.sub(partitions.around(stage, position).start).add(1));
  }

  private linkOf(stage: Stage, position: Value): Value {
    return arrayAt(stage, this.links).gather("i32", position);
  }
}
