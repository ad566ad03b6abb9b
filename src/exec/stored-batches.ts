import type { ColumnRef } from "../expr/expr.ts";
import type { Plan, Query } from "../plan/plan.ts";
import { constantRow } from "../plan/rules/constant-rows.ts";
import { intoMorsels, morselsOf } from "../storage/scan/morsel.ts";
import type { Relation } from "../storage/scan/relation.ts";
import { Table } from "../storage/table/table.ts";
import type { QueryContext } from "./context.ts";
import type { Batch } from "./operators/batches.ts";
import { batchOfValues } from "./operators/scan.ts";

/** Whoever reads the batches needs a kernel for each base, where a pipeline would take the bases off. */
const MAX_BASES = 16;

/** Some of a relation's columns, by their positions. */
export interface Stored<Kind extends Relation = Relation> {
  readonly table: Kind;
  readonly positions: readonly number[];
}

/** What a plan reads, if all that it does is to choose columns of a relation. */
export function storedColumns(plan: Plan, columns: readonly ColumnRef[]): Stored | undefined {
  if (plan.kind === "project") {
    const exprs = new Map(plan.bindings.map(({ column, expr }) => [column.id, expr]));
    const inner = columns.map(({ id }) => exprs.get(id));
    return inner.every((expr) => expr?.kind === "column") ? storedColumns(plan.input, inner) : undefined;
  }
  if (plan.kind !== "scan" || plan.filter) return undefined;
  const positions = new Map(plan.columns.map(({ column, position }) => [column.id, position]));
  return { table: plan.relation, positions: columns.map(({ id }) => positions.get(id)!) };
}

function hasFewBases({ table, positions }: Stored<Table>): boolean {
  const layouts = positions.map((position) => table.contents.columns[position]!.layout);
  return new Set(layouts.map((layout) => layout.kind === "exact" && layout.base)).size <= MAX_BASES;
}

/** As `execute`, for a query that needs no pipeline: it gives constants, or some columns of a table. */
export function batchesWithoutCode(
  context: QueryContext,
  query: Query,
  batchRows: number,
): AsyncIterable<Batch> | Iterable<Batch> | undefined {
  const { plan, columns } = query;
  const row = constantRow(plan);
  if (row) return [batchOfValues(context, { kind: "values", columns, rows: [columns.map(({ id }) => row.get(id)!)] })];
  const { table, positions = [] } = storedColumns(plan, columns) ?? {};
  if (!(table instanceof Table) || !hasFewBases({ table, positions })) return undefined;
  return storedBatches(context, { table, positions }, batchRows);
}

/** The batches are the table's own rows. */
async function* storedBatches(
  context: QueryContext,
  { table, positions }: Stored<Table>,
  batchRows: number,
): AsyncGenerator<Batch, void> {
  const morselRows = Math.min(batchRows, context.mostRowsAtOnce);
  const { layouts, source, close } = table.scan({
    columns: positions,
    mayMatch: () => true,
    morselRows,
    useCache: false,
  });
  context.onClose(close);
  const batches = intoMorsels(morselsOf(source)!.flat(), morselRows * context.settings.threads);
  let given = 0;
  context.progress.expect(table.rowCount);
  context.progress.watch(source, table.rowCount, () => given / batches.length);
  do {
    await context.pacer.checkpoint();
    yield { layouts, parts: batches[given++] ?? [], arena: context.arena };
  } while (given < batches.length);
}
