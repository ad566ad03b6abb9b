import type { ArrowBatch } from "../formats/arrow/buffers.ts";
import { intoBatches, type Rows } from "../formats/arrow/encode-rows.ts";
import type { QueryContext } from "./context.ts";

/** Gives at least one batch. All workers share the copying, most of which is the first touch of new memory. */
export function exportRows(context: QueryContext, { fields, layouts, parts }: Rows): Promise<ArrowBatch[]> {
  const tasks = intoBatches(context.heap, { fields, layouts, parts }, context.settings.threads);
  return context.runTasks({ kind: "export", tasks });
}
