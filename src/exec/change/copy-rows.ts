import { bytesOf } from "../../jit/element.ts";
import type { Value } from "../../jit/value.ts";
import { hasValidity, type Layout, widthOf } from "../../storage/layout.ts";
import type { Heap } from "../../storage/memory/heap.ts";
import type { Address } from "../../storage/memory/memory.ts";
import { kernel } from "../../storage/memory/runtime.ts";
import type { ColumnChunk } from "../../storage/scan/morsel.ts";
import { Text } from "../../storage/staged/text.ts";

/** The rows of some arrays that a list of `u32`s names, or those from a position on. */
type Picked = { readonly arrays: ColumnChunk } & ({ readonly list: Address } | { readonly at: number });

export interface Copy {
  readonly source: Picked;
  readonly target: Picked;
  readonly count: number;
}

/** A row takes less time than a turn of the loop does. */
const ROWS_A_TURN = 4;

/** It need not understand the rows' bytes. Long strings are copied to `bump`, unless that is zero. */
export function copyRows(heap: Heap, layout: Layout, { source, target, count }: Copy, bump: Address): void {
  const copy = (width: number, array: "data" | "validity", copiesStrings: boolean): void => {
    const element = (["u8", "u16", "u32"] as const).find((each) => bytesOf(each) === width) ?? "u64";
    const listed = [source, target].map((side) => "list" in side);
    const run = kernel(
      heap,
      `copy_rows_${copiesStrings ? "text" : width}_${listed.join("_")}`,
      ["ptr", "ptr", "ptr", "ptr", "i32", "ptr"],
      (b, data, picks, outData, outPicks, rows, strings) => {
        const copyRow = (i: Value, later = 0): void => {
          const [row, outRow] = [picks, outPicks].map((pick, side) =>
            listed[side] ? pick.at(i, 4).load("i32", 4 * later) : pick.to("i32").add(i).add(later),
          );
          const [from, to] = [data.at(row!, width), outData.at(outRow!, width)];
          if (copiesStrings) Text.load(from, 0, false).copied(strings).store(to);
          else to.store(from.load(element, 0, width / bytesOf(element)));
        };
        const unrolled = copiesStrings ? b.i32(0) : rows.and(-ROWS_A_TURN);
        const copyTurn = (i: Value): void => {
          for (let later = 0; later < ROWS_A_TURN; later++) copyRow(i, later);
        };
        if (!copiesStrings) b.for(0, unrolled, copyTurn, ROWS_A_TURN);
        b.for(unrolled, rows, (i) => copyRow(i));
      },
    );
    const picksOf = (side: Picked): number => ("list" in side ? side.list : side.at);
    run(source.arrays[array], picksOf(source), target.arrays[array], picksOf(target), count, bump);
  };
  copy(widthOf(layout), "data", bump !== 0);
  if (hasValidity(layout)) copy(1, "validity", false);
}
