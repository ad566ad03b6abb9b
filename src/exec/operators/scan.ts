import { constantTest } from "../../expr/constant-test.ts";
import { type ColumnId, type ColumnRef, newColumn } from "../../expr/expr.ts";
import { evaluate } from "../../expr/fold.ts";
import { summaryTest } from "../../expr/skipping.ts";
import { BlobScan } from "../../io/remote/blob-scan.ts";
import type { Plan, ScanPlan, ValuesPlan } from "../../plan/plan.ts";
import { termsOf } from "../../plan/rewrite.ts";
import { type Layout, layoutOfType, unbasedLayout, widthOf } from "../../storage/layout.ts";
import {
  type ColumnChunk,
  intoMorsels,
  memorySource,
  type MorselSource,
  type Part,
  rowsIn,
} from "../../storage/scan/morsel.ts";
import type { ScanRequest, Summary } from "../../storage/scan/relation.ts";
import { writeValue } from "../../storage/values.ts";
import { rangeUnion, type SqlType } from "../../types/sql-type.ts";
import type { SqlValue } from "../../types/value.ts";
import type { QueryContext } from "../context.ts";
import { defineCounter, defineSourceColumns } from "../pipeline/columns.ts";
import { Pipeline } from "../pipeline/pipeline.ts";
import { describeFilter, filterScan, summaryTests } from "../runtime-filter/apply.ts";
import type { RuntimeFilter } from "../runtime-filter/publish.ts";
import { Control } from "../scheduler/job.ts";
import { bytesAtOnce, feedOf } from "../spill/feed.ts";
import type { Batch } from "./batches.ts";
import { compileSieves } from "./sieves.ts";
import { feedOfStream } from "./stream.ts";

export async function scan(context: QueryContext, node: ScanPlan, fanOut: number): Promise<Pipeline> {
  const plan = context.narrowedScans.get(node) ?? node;
  const { relation, columns } = plan;
  const fromJoins = context.runtimeFilters.get(node) ?? [];
  context.narrowedScans.delete(node);
  context.runtimeFilters.delete(node);
  const ruledOutBy = skippingTest(context, plan, fromJoins);
  await relation.prepare?.(ruledOutBy, () => context.pacer.checkpoint());
  const counts = { runs: 0, runsSkipped: 0, rows: relation.rowCount, columns: relation.fields.length };
  const blobs = context.visits && new BlobScan(context.visits, context.headStart);
  const morselRows = context.morselRows(relation.rowCount, fanOut);
  const scanned = await relation.scan({
    columns: columns.map(({ position }) => position),
    mayMatch(summaryAt) {
      const mayMatch = !ruledOutBy?.(summaryAt);
      counts.runs++;
      if (!mayMatch) counts.runsSkipped++;
      return mayMatch;
    },
    ruledOutBy,
    morselRows,
    taper: (rows) => context.taper(rows, morselRows),
    maxMorselRows: Math.ceil(context.mostRowsAtOnce / fanOut),
    workers: context.settings.threads,
    useCache: context.settings.column_cache,
    mayStopEarly: context.hasLimit,
    announce: blobs?.announce,
  });
  const { layouts, source, counted, files, traffic, load, stream, close } = scanned;
  context.onClose(close);
  await blobs?.start(context.hasLimit);
  const report = {
    ...counts,
    rowsSkipped: stream ? 0 : relation.rowCount - source.rowCount,
    ...(stream && { trino: stream.status }),
    columnsRead: columns.length,
    ...(traffic && { remote: traffic }),
    ...(scanned.iceberg && { iceberg: scanned.iceberg }),
    ...(fromJoins.length > 0 && { runtimeFilters: fromJoins.map(describeFilter) }),
  };
  context.trace.scans.set(node, { report, files });
  const feed = load && feedOf(context, load(bytesAtOnce(context)), source.rowCount, fanOut);
  const streamed = stream && feedOfStream(context, stream, fanOut, node.span);
  const pipeline = new Pipeline(context, node, relation.name, streamed ?? feed ?? source);
  if (stream) context.progress.follow(stream.status, relation.rowCount);
  else
    context.progress.watch(source, relation.rowCount, () =>
      feed ? feed.shareRead() : context.heap.word(pipeline.control + Control.next) / source.morselCount,
    );
  defineSourceColumns(
    pipeline,
    columns.map(({ column }) => column),
    layouts,
  );
  if (counted !== undefined) defineCounter(pipeline, columns[counted]!.column, counted);
  if (context.settings.skipping && context.mode !== "compile")
    pipeline.sieves = compileSieves(pipeline, plan, scanned, fromJoins);
  filterScan(pipeline, plan, termsOf(plan.filter), fromJoins);
  return pipeline;
}

export function skippingTest(
  { settings }: QueryContext,
  plan: ScanPlan,
  fromJoins: readonly RuntimeFilter[],
): ScanRequest["ruledOutBy"] {
  if (!settings.skipping) return undefined;
  const positions = new Map(plan.columns.map(({ column, position }) => [column.id, position]));
  const own = plan.filter && summaryTest(plan.filter);
  const joined = fromJoins.flatMap(summaryTests);
  const typeOf = (id: ColumnId): SqlType => plan.columns.find(({ column }) => column.id === id)!.column.type;
  const byName = plan.relation.prepare && plan.filter && constantTest(plan.filter, typeOf, settings.TimeZone);
  if (!own && !byName && joined.length === 0) return undefined;
  return (summaryAt) => {
    const summaryOf = (id: ColumnId): Summary => summaryAt(positions.get(id)!);
    if (own?.(summaryOf) === false || byName?.(summaryOf) === false) return "statistics";
    return joined.every((test) => test(summaryOf)) ? undefined : "runtime filter";
  };
}

/** A pipeline over rows that an earlier one left in memory. The caller defines its columns. */
export function scanParts(
  context: QueryContext,
  node: Plan,
  name: string,
  parts: readonly Part[],
  fanOut = 1,
): Pipeline {
  return new Pipeline(context, node, name, sourceOfParts(context, parts, fanOut));
}

export function sourceOfParts(context: QueryContext, parts: readonly Part[], fanOut: number): MorselSource {
  const rows = rowsIn(parts);
  const morselRows = context.morselRows(rows, fanOut);
  return memorySource(intoMorsels(parts, morselRows, context.taper(rows, morselRows)));
}

export function scanValues(context: QueryContext, plan: ValuesPlan, fanOut: number): Pipeline {
  const { layouts, parts } = batchOfValues(context, plan);
  const pipeline = scanParts(context, plan, "values", parts, fanOut);
  defineSourceColumns(pipeline, plan.columns, layouts);
  return pipeline;
}

/** Constant rows, for which no pipeline need be compiled. */
export function batchOfValues(context: QueryContext, { columns, rows }: ValuesPlan): Batch {
  const { heap, settings } = context;
  const arena = context.createArena();
  const values = rows.map((row) => row.map((expr) => evaluate(expr, settings.TimeZone)));
  const stored = columns.map(({ type }, i) =>
    storeValues(
      { heap, arena },
      type,
      values.map((row) => row[i]!),
    ),
  );
  const part = { columns: stored.map(({ chunk }) => chunk), from: 0, to: rows.length };
  return { layouts: stored.map(({ layout }) => layout), parts: rows.length > 0 ? [part] : [], arena };
}

export function storeValues(
  { heap, arena }: Pick<QueryContext, "heap" | "arena">,
  type: SqlType,
  values: readonly SqlValue[],
): { layout: Layout; chunk: ColumnChunk } {
  const nullable = values.includes(null);
  const ranges = values.filter((value) => typeof value === "bigint").map((value) => ({ min: value, max: value }));
  const layout = ranges.length > 0 ? unbasedLayout(ranges.reduce(rangeUnion), nullable) : layoutOfType(type, nullable);
  const chunk = {
    data: heap.allocate(arena, values.length * widthOf(layout)),
    validity: heap.allocate(arena, values.length),
  };
  values.forEach((value, row) => writeValue(heap, layout, chunk, row, value, (bytes) => heap.allocate(arena, bytes)));
  return { layout, chunk };
}

/** Names for the fields of rows that an operator keeps for itself. */
export function internalColumns(name: string, like: readonly { readonly type: SqlType }[]): ColumnRef[] {
  return like.map(({ type }) => newColumn(name, type));
}
