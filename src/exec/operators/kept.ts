import type { ColumnRef } from "../../expr/expr.ts";
import type { Plan } from "../../plan/plan.ts";
import { rowsIn, sliceParts } from "../../storage/scan/morsel.ts";
import type { QueryContext } from "../context.ts";
import { defineSourceColumns } from "../pipeline/columns.ts";
import type { Pipeline } from "../pipeline/pipeline.ts";
import { Spool } from "../spill/spool.ts";
import { collectColumns } from "./collector.ts";
import { scanParts } from "./scan.ts";

/** Rows that can be read any number of times until the query ends. */
export interface Kept {
  readonly rowCount: number;
  scan(context: QueryContext, node: Plan, fanOut: number, from?: number, to?: number): Pipeline;
}

export async function keep(pipeline: Pipeline, columns: readonly ColumnRef[], name: string): Promise<Kept> {
  if (pipeline.context.spills) return Spool.of(pipeline, columns);
  const { layouts, parts } = await collectColumns(pipeline, columns, name);
  return {
    rowCount: rowsIn(parts),
    scan(context, node, fanOut, from = 0, to = Infinity) {
      const output = scanParts(context, node, name, sliceParts(parts, from, to), fanOut);
      defineSourceColumns(output, columns, layouts);
      return output;
    },
  };
}
