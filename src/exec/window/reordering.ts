import { type ColumnRef, type Expr, newColumn } from "../../expr/expr.ts";
import type { Stage } from "../../expr/stage.ts";
import { Exact } from "../../jit/exact.ts";
import type { Value } from "../../jit/value.ts";
import type { SortKey } from "../../plan/plan.ts";
import { exactLayout } from "../../storage/layout.ts";
import { present } from "../../storage/staged/datum.ts";
import { BIGINT } from "../../types/sql-type.ts";
import type { Row } from "../pipeline/row.ts";
import type { Partitions } from "./partitions.ts";
import { Sheet } from "./sheet.ts";

export function ascending(expr: Expr): SortKey {
  return { expr, descending: false, nullsFirst: false };
}

/** The rows of each partition in a second order. A partition has the same stretch of places as it has of positions. */
export class Reordering {
  readonly sheet: Sheet;
  private readonly position: ColumnRef;
  private readonly keys: readonly Expr[];

  private constructor(sheet: Sheet, position: ColumnRef, keys: readonly Expr[]) {
    this.sheet = sheet;
    this.position = position;
    this.keys = keys;
  }

  static async of(partitions: Partitions, order: readonly SortKey[]): Promise<Reordering> {
    const { pipeline, positionOf } = partitions.sheet.scan();
    const define = (name: string, largest: number, read: (row: Row) => Value): ColumnRef => {
      const range = { min: 0n, max: BigInt(largest) };
      return pipeline.define(newColumn(name, BIGINT), {
        layout: exactLayout(range, false),
        read: (row) => present(row.stage.b, Exact.of(read(row), range)),
      });
    };
    const { count, maxRows } = partitions.sheet;
    const position = define("position", maxRows - 1, positionOf);
    const partition = define(
      "partition",
      partitions.longest === count ? 0 : maxRows - 1,
      (row) => partitions.around(row.stage, positionOf(row)).start,
    );
    const keys = [ascending(partition), ...order];
    const exprs = keys.map(({ expr }) => expr);
    const sorted = await Sheet.of(pipeline, [position], keys);
    partitions.sheet.derived.add(sorted);
    return new Reordering(sorted, position, exprs);
  }

  positionAt(stage: Stage, place: Value): Value {
    return (this.sheet.at(stage, place).datum(this.position).value as Exact).to("i32");
  }

  startsGroup(stage: Stage, place: Value): Value {
    return this.sheet.changesAt(stage, place, this.keys);
  }
}
