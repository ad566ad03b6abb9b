export { type Diagnostic, type ErrorCode, QueryError, type Span } from "../types/diagnostic.ts";
export type { Analysis, Completion, Help, Reference, ReferenceEntry, Suggestion } from "../types/api/editing.ts";
export type { Costs, Latency, MachineProfile } from "../types/api/machine.ts";
export type { PipelineReport, PlanReport, PrimitiveReport, Report } from "../types/api/report.ts";
export type { FormatOptions, Language, Parameter, Parameters } from "../types/api/request.ts";
export type {
  CatalogColumn,
  CatalogEntry,
  ColumnInfo,
  EngineStatus,
  UnreadableFile,
  Progress,
  TextResult,
  Timings,
} from "../types/api/results.ts";
export type { Settings, SettingsInput } from "../types/settings.ts";
export type { Database, ExplainOptions, OpenOptions, Prepared, QueryOptions, Result, RunOptions } from "./api.ts";
export { open } from "./database.ts";
export type { TransferOptions, WorkspaceArchive } from "../types/api/workspace.ts";
export { eraseWorkspace, exportWorkspace, readWorkspace } from "./workspace.ts";
