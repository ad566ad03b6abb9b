import type { Arena } from "../../storage/memory/heap.ts";
import type { RowStream } from "../../storage/scan/relation.ts";
import { QueryError, type Span, toDiagnostic } from "../../types/diagnostic.ts";
import type { QueryContext } from "../context.ts";
import { type Feed, MAX_ROWS } from "../pipeline/pipeline.ts";
import { sourceOfParts } from "./scan.ts";

/** Holds one page at a time. `span` is the part of the query that the rows stand for. */
export function feedOfStream(context: QueryContext, stream: RowStream, fanOut: number, span: Span | undefined): Feed {
  let arena: Arena | undefined;
  const release = (): void => {
    if (arena) context.releaseArena(arena);
    arena = undefined;
  };
  return {
    maxRows: MAX_ROWS,
    async next() {
      release();
      const start = performance.now();
      const part = await stream.next((arena = context.createArena())).catch((error: unknown) => {
        throw error instanceof QueryError && error.code !== "cancelled"
          ? new QueryError(toDiagnostic(error, span))
          : error;
      });
      // It would otherwise count as compiling.
      context.runMs += performance.now() - start;
      return part && sourceOfParts(context, [part], fanOut);
    },
    close() {
      release();
      stream.stop();
    },
  };
}
