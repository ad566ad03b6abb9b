import {
  printIcebergReads,
  printRuntimeFilter,
  printSkippedBy,
  printTraffic,
  printTrinoStatus,
} from "../../types/api/print-scan.ts";
import type { PipelineReport, PlanReport, Report, ScanReport } from "../../types/api/report.ts";
import { formatBytes } from "../../types/bytes.ts";
import { formatCount } from "../../types/counts.ts";

const ms = (value: number): string => value.toFixed(2);

function scanLine({ runs, runsSkipped, rows, rowsSkipped, columns, columnsRead, bytesRead }: ScanReport): string {
  const skipped = `skipped ${formatCount(rowsSkipped)} of ${formatCount(rows)} rows (${formatCount(runsSkipped)} of ${formatCount(runs)} row groups)`;
  return `${skipped}, read ${columnsRead} of ${columns} columns${bytesRead ? `, ${formatBytes(bytesRead)} from the file` : ""}`;
}

function skippingLines(scan: ScanReport): string[] {
  const reasons = printSkippedBy(scan);
  return [
    ...(scan.iceberg ? [`Iceberg read: ${printIcebergReads(scan.iceberg)}`] : []),
    ...(reasons ? [`row groups skipped: ${reasons}`] : []),
    ...(scan.remote ? [`remote: ${printTraffic(scan.remote)}`] : []),
    ...(scan.pagesSkipped ? [`pages skipped: ${formatCount(scan.pagesSkipped)}`] : []),
  ];
}

function nodeLines(node: PlanReport, workerMs: number): string[] {
  const facts = [
    `${formatCount(node.rows!)} rows (estimated ${formatCount(node.estimatedRows)})`,
    `${Math.round((100 * node.workerMs!) / (workerMs || 1))}% of worker time`,
    ...(node.memoryBytes ? [formatBytes(node.memoryBytes)] : []),
    ...(node.spilledBytes ? [`${formatBytes(node.spilledBytes)} spilled`] : []),
  ];
  const filters = node.scan?.runtimeFilters?.map((filter) => `runtime filter: ${printRuntimeFilter(filter)}`) ?? [];
  const notes = [
    facts.join(", "),
    ...(node.scan
      ? [
          node.scan.trino ? printTrinoStatus(node.scan.trino) : scanLine(node.scan),
          ...skippingLines(node.scan),
          ...filters,
        ]
      : []),
  ].map((note) => `· ${note}`);
  const below = [...notes, ...node.children.flatMap((child) => nodeLines(child, workerMs))];
  return [`${node.operator} ${node.detail}`.trimEnd(), ...below.map((line) => `  ${line}`)];
}

const HEADINGS = ["calls", "rows", "worker ms", "cycles/row", "estimated", "estimated bound", ""];

function traceRows({ name, scanSteps = [], primitives }: PipelineReport): string[][] {
  const steps = [...scanSteps, ...primitives].map((step) => [
    formatCount(step.calls!),
    formatCount(step.rows!),
    ms(step.workerMs!),
    step.cyclesPerRow!.toFixed(1),
    ...("ir" in step ? [step.estimatedCyclesPerRow.toFixed(1), step.estimatedBound] : ["", ""]),
    `  ${step.name}`,
  ]);
  return [[...HEADINGS.slice(1).fill(""), name], ...steps];
}

/** A measured report as the text of EXPLAIN ANALYZE. */
export function printReport({ plan, pipelines, time, clockGHz }: Report): string {
  const { elapsedMs, workerMs } = time!;
  const rows = [HEADINGS, ...pipelines.flatMap(traceRows)];
  const widths = HEADINGS.map((_, i) => rows.reduce((widest, row) => Math.max(widest, row[i]!.length), 0));
  const table = rows.map((row) =>
    row
      .map((cell, i) => (i < row.length - 1 ? cell.padStart(widths[i]!) : cell))
      .join("  ")
      .trimEnd(),
  );
  const summary = `${ms(elapsedMs)} ms elapsed, ${ms(workerMs)} ms summed over workers, at ${clockGHz.toFixed(2)} GHz.`;
  return [
    `${summary} Figures are measured unless they say estimated.`,
    "",
    ...nodeLines(plan, workerMs),
    "",
    ...table,
  ].join("\n");
}
