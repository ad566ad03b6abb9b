import * as v from "valibot";
import type { Report } from "../../../types/api/report.ts";
import { LANGUAGES } from "../../../types/api/request.ts";
import { QueryError } from "../../../types/diagnostic.ts";
import { withoutSecrets } from "../../../types/secrets.ts";
import { formatBytes } from "../../format.ts";
import type { Draft } from "../state.ts";
import { REPORT } from "./report-schema.ts";

const FORMAT = "x128-report";
const VERSION = 1;
const MAX_BYTES = 256 * 2 ** 20;

export interface SavedReport {
  /** Its text is what the report's spans point into. */
  readonly query: Draft;
  readonly report: Report;
}

const HEADER = v.object({ format: v.literal(FORMAT), version: v.number() });

const BODY = v.object({
  query: v.object({
    title: v.string(),
    language: v.picklist(LANGUAGES),
    text: v.string(),
    table: v.optional(v.string()),
  }),
  report: REPORT,
});

export function writeReport(saved: SavedReport): Blob {
  const blanked = (_: string, value: unknown): unknown => (typeof value === "string" ? withoutSecrets(value) : value);
  return new Blob([JSON.stringify({ format: FORMAT, version: VERSION, ...saved }, blanked)], {
    type: "application/json",
  });
}

export async function readReport(name: string, file: Blob): Promise<SavedReport> {
  const refusal = (fault: string): QueryError =>
    new QueryError({
      code: "invalid-file",
      message: `"${name}" ${fault}.`,
      hint: "A report is the JSON file that Save report writes.",
    });
  if (file.size > MAX_BYTES) throw refusal(`is larger than a report may be, which is ${formatBytes(MAX_BYTES)}`);
  const text = await file.text().catch(() => Promise.reject(refusal("cannot be read")));
  try {
    const json: unknown = JSON.parse(text);
    if (!v.is(HEADER, json)) throw refusal("is not an X128 report");
    if (json.version !== VERSION)
      throw refusal(`is a report of version ${json.version}, and this page reads version ${VERSION}`);
    return v.parse(BODY, json, { abortEarly: true });
  } catch (error) {
    if (error instanceof QueryError) throw error;
    if (error instanceof SyntaxError) throw refusal("is not a report, or is cut short: it is not valid JSON");
    if (v.isValiError(error)) throw refusal(`is damaged: ${v.getDotPath(error.issues[0])} is missing or wrong`);
    // Checking it overflowed the stack.
    throw refusal("is damaged: it is nested too deeply");
  }
}
