import { exportRows } from "../../exec/export.ts";
import { type Literal, literal, newColumn } from "../../expr/expr.ts";
import type { FileOptions } from "../../formats/format.ts";
import { invalidOption } from "../../formats/options.ts";
import type { Encoder, RowBatch } from "../../formats/write/encoder.ts";
import { encoderFor, extensionFor } from "../../formats/write/formats.ts";
import { WriteOptions } from "../../formats/write/options.ts";
import { intoPartitions, type Partitioning, partitioningOf } from "../../formats/write/partitions.ts";
import { type Chunks, isDevice, writeFile, writeFiles } from "../../io/sink.ts";
import { newIdentity } from "../../io/source.ts";
import { bindConstant } from "../../lang/sql/bind/binder.ts";
import { located } from "../../lang/sql/bind/expressions/operand.ts";
import type { CopyOption, CopyStatement } from "../../lang/sql/statements/ast.ts";
import type { Query } from "../../plan/plan.ts";
import { rowsIn } from "../../storage/scan/morsel.ts";
import { QueryError, unsupported } from "../../types/diagnostic.ts";
import { isUrl } from "../../types/file-names.ts";
import { uniqueNames } from "../../types/names/unique-names.ts";
import { listType } from "../../types/nested-type.ts";
import { BOOLEAN, VARCHAR } from "../../types/sql-type.ts";
import { withZone } from "../../types/time/time-zone.ts";
import type { Role } from "../run/executor.ts";
import { aheadOfReader, handOver } from "../run/hand-over.ts";
import type { Run } from "../run/run.ts";

interface Output {
  readonly query: Query;
  readonly role: Role;
}

/** A statement's rows on their way into a file format. */
export class Export {
  rowCount = 0;
  readonly partitioning: Partitioning | undefined;
  private readonly run: Run;
  private readonly encoder: Encoder;
  private readonly output: Output;
  private readonly extension: string;

  constructor(run: Run, { query, role }: Output, given: FileOptions, fileName = "") {
    const names = uniqueNames(query.columns.map(({ name }) => name));
    const columns = query.columns.map((column, i) => ({ ...column, name: names[i]! }));
    const options = new WriteOptions(given);
    const timeZone = run.settings.TimeZone;
    this.run = run;
    this.partitioning = fileName ? partitioningOf(columns, options) : undefined;
    const { stored = columns, texts = [] } = this.partitioning ?? {};
    const request = { columns: stored, options, timeZone, threads: run.settings.threads, fileName };
    this.encoder = encoderFor(request);
    this.extension = extensionFor(request);
    const keys = texts.map((expr) => ({ expr, descending: false, nullsFirst: false }));
    const sorted = keys.length > 0 ? ({ kind: "sort", input: query.plan, keys } as const) : query.plan;
    const first = this.encoder.bindings?.concat(query.columns.map((column) => ({ column, expr: column })));
    const input = first ? ({ kind: "project", input: sorted, bindings: first } as const) : sorted;
    const bindings = [...this.encoder.exprs, ...texts].map((expr, i) => ({
      column: newColumn(stored[i]?.name ?? "partition", expr.type),
      expr,
    }));
    const plan = { kind: "project", input, bindings } as const;
    this.output = { query: { plan, columns: bindings.map(({ column }) => column) }, role };
  }

  bytes(): AsyncGenerator<Uint8Array, void> {
    return this.encoder.encode(this.batches());
  }

  /** One for each partition. */
  async *files(folder: string, partitioning: Partitioning): AsyncGenerator<[string, Chunks], void> {
    const name = `${partitioning.ifNotEmpty === "append" ? newIdentity() : "data_0"}.${this.extension}`;
    for await (const [own, batches] of intoPartitions(this.batches(), partitioning))
      yield [`${folder}/${own}/${name}`, this.encoder.encode(batches)];
  }

  private async *batches(): AsyncGenerator<RowBatch> {
    const { query, role } = this.output;
    const { threads, TimeZone } = this.run.settings;
    const fields = query.columns.map(({ name, type }) => ({ name, type: withZone(type, TimeZone) }));
    const batches = this.run.executor.batches(query, Math.ceil(this.encoder.batchRows / threads), "run", role);
    for await (const { layouts, parts, context } of batches) {
      this.rowCount += rowsIn(parts);
      yield {
        fields,
        layouts,
        parts,
        heap: context.heap,
        toArrow: (rows) => exportRows(context, rows),
        encodeChunks: (tasks) =>
          context.runTasks(
            { kind: "encode", tasks },
            context.workersForValues(rowsIn(parts) * fields.length, tasks.length),
          ),
      };
      await context.pacer.checkpoint();
    }
  }
}

/** Checks the statement, and writes nothing. */
export async function bindCopy(run: Run, { query, file, options, span }: CopyStatement): Promise<[string, Export]> {
  const { value: name } = bindConstant(file, run.bindContext);
  if (typeof name !== "string" || name === "") throw invalidOption("COPY needs the name of a file.");
  if (isUrl(name)) throw unsupported("Writing to a URL", file.span);
  const output = { query: await run.planner.plan(query), role: "own" } as const;
  return [name, located(span, () => new Export(run, output, bindOptions(run, options), name))];
}

/** Returns the number of rows. */
export async function copyTo(run: Run, statement: CopyStatement): Promise<number> {
  const [name, rows] = await bindCopy(run, statement);
  const { files, saved } = run.session;
  const { partitioning } = rows;
  const folder = name.replace(/(?<=.)\/+$/, "");
  if (partitioning?.ifNotEmpty === "fail" && files.isFolderInUse(folder))
    throw new QueryError({
      code: "io",
      message: `The folder "${folder}" is not empty, and COPY with PARTITION_BY removes no files.`,
      hint: "APPEND adds files to it, and OVERWRITE_OR_IGNORE replaces those of the same names.",
    });
  const written = partitioning
    ? await writeFiles(folder, rows.files(folder, partitioning))
    : new Map([[name, await writeFile(name, (isDevice(name) ? forDevice : aheadOfReader)(run, rows.bytes()))]]);
  await saved?.saveFiles(written, run.stop);
  for (const [file, bytes] of written) {
    // A file that was registered under the name would hide the one on disk.
    if (!bytes) files.unregister(file);
    else if (!saved) await files.register(file, bytes);
    run.filesWritten.add(file);
  }
  return rows.rowCount;
}

async function* forDevice(run: Run, bytes: Chunks): Chunks {
  const all = await handOver(run, bytes);
  run.hasTakenEffect = true;
  yield* all;
}

function bindOptions(run: Run, options: readonly CopyOption[]): FileOptions {
  const bound = new Map<string, Literal>();
  for (const { name, value } of options) {
    if (bound.has(name)) throw invalidOption(`The option ${name} is given twice.`);
    if (value === undefined) bound.set(name, literal(true, BOOLEAN));
    else bound.set(name, "kind" in value ? bindConstant(value, run.bindContext) : literal(value, listType(VARCHAR)));
  }
  return bound;
}
