import * as v from "valibot";
import {
  type FunctionReport,
  type PlanReport,
  type Report,
  SKIP_REASONS,
  type StepNode,
} from "../../../types/api/report.ts";

const text = v.string();
const amount = v.pipe(v.number(), v.finite());
const place = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
const span = v.object({ from: place, to: place });
const optional = v.exactOptional;

const operator = { operator: text, detail: text, estimatedRows: amount };

const scannedFile = v.looseObject({
  name: text,
  leaves: v.array(place),
  skipped: v.array(v.looseObject({ from: place, to: place, reason: v.picklist(SKIP_REASONS) })),
  isCutShort: optional(v.boolean()),
  ...v.entriesFromList(["pagesSkipped", "bytesRead"], optional(amount)),
});

const plan: v.GenericSchema<PlanReport> = v.looseObject({
  ...operator,
  id: place,
  spans: v.array(span),
  children: v.array(v.lazy(() => plan)),
  rows: optional(amount),
  workerMs: optional(amount),
  memoryBytes: optional(amount),
  spilledBytes: optional(amount),
  scan: optional(
    v.looseObject({
      ...v.entriesFromList(["runs", "runsSkipped", "rows", "rowsSkipped", "columns", "columnsRead"], amount),
      ...v.entriesFromList(["pagesSkipped", "bytesRead"], optional(amount)),
      skippedBy: optional(v.object(v.entriesFromList(SKIP_REASONS, optional(amount)))),
      files: optional(v.array(scannedFile)),
      iceberg: optional(
        v.object({
          ...v.entriesFromList(["manifests", "dataFiles"], v.object({ read: amount, of: amount })),
          deleteFiles: amount,
        }),
      ),
      trino: optional(
        v.object({
          catalog: text,
          sql: text,
          state: optional(text),
          id: optional(text),
          ...v.entriesFromList(["fraction", "elapsedMs", "rowsScanned", "rowsReceived", "bytesReceived"], amount),
        }),
      ),
      remote: optional(
        v.object({
          ...v.entriesFromList(["requests", "retries", "bytesFetched", "cacheHits", "bytesFromCache"], amount),
          wholeBecause: optional(text),
        }),
      ),
      runtimeFilters: optional(
        v.array(v.looseObject({ subject: text, method: v.picklist(["in", "range", "bitmap", "bloom"]), keys: amount })),
      ),
    }),
  ),
});

const stepNode: v.GenericSchema<StepNode> = v.looseObject({
  ...operator,
  changed: v.boolean(),
  children: v.array(v.lazy(() => stepNode)),
});

const WORK = ["calls", "rows", "workerMs", "timedMs", "cyclesPerRow"] as const;
const lineSpans = v.array(v.nullable(span));

const code = v.looseObject({
  ...v.entriesFromList(["name", "unoptimisedIr", "ir", "wat"], text),
  lines: v.object({ unoptimisedIr: lineSpans, ir: lineSpans, wat: v.array(amount) }),
  routines: v.array(place),
}) satisfies v.GenericSchema<FunctionReport>;

const primitive = v.looseObject({
  ...code.entries,
  ...v.entriesFromList(WORK, optional(amount)),
  node: place,
  span: optional(span),
  simd: v.boolean(),
  estimatedCyclesPerRow: amount,
  estimatedBound: v.picklist(["throughput", "dependency chain", "branch misses", "memory"]),
  estimatedBytesPerRow: amount,
});

const scanStep = v.looseObject({
  ...v.entriesFromList([...WORK, "bytes"], amount),
  name: v.picklist(["read", "decompress", "decode", "sieve"]),
  node: place,
});

const pipeline = v.looseObject({
  name: text,
  nodes: v.array(place),
  primitives: v.array(primitive),
  wasm: v.pipe(text, v.regex(/^[A-Za-z\d+/]*={0,2}$/)),
  driver: optional(code),
  routines: v.array(code),
  scanSteps: optional(v.array(scanStep)),
  morsels: optional(
    v.array(v.looseObject(v.entriesFromList(["worker", "startMs", "endMs", "morsels", "rows"], amount))),
  ),
});

const settings = v.looseObject({
  optimize_from_rows: v.optional(amount, 0),
  ...v.entriesFromList(["fusion", "simd", "optimizer", "column_cache", "skipping", "integer_division"], v.boolean()),
  ...v.entriesFromList(
    [
      "vector_size",
      "threads",
      "memory_limit",
      "max_temp_directory_size",
      "http_timeout",
      "http_retries",
      "disk_cache_limit",
    ],
    amount,
  ),
  selection: v.picklist(["auto", "branching", "predicated"]),
  lambda_syntax: v.picklist(["default", "enable_single_arrow", "disable_single_arrow"]),
  default_null_order: v.picklist([
    "nulls_first",
    "nulls_last",
    "nulls_first_on_asc_last_on_desc",
    "nulls_last_on_asc_first_on_desc",
  ]),
  TimeZone: text,
});

/** The compiler holds it to the type, so a field that becomes required must be added here too. */
export const REPORT: v.GenericSchema<unknown, Report> = v.looseObject({
  settings,
  plan,
  steps: optional(v.array(v.looseObject({ rule: text, explanation: text, plan: stepNode, removed: v.array(text) }))),
  algebra: optional(text),
  algebraUnavailable: optional(text),
  clockGHz: amount,
  pipelines: v.array(pipeline),
  time: optional(v.looseObject({ elapsedMs: v.pipe(amount, v.minValue(0)), workerMs: amount, clockStepMs: amount })),
});
