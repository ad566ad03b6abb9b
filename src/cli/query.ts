import { once } from "node:events";
import { createReadStream, fstatSync } from "node:fs";
import { constants } from "node:os";
import { text as readText } from "node:stream/consumers";
import { open, type Database, type QueryOptions } from "../client/index.ts";
import { cancelled } from "../types/diagnostic.ts";
import { EXIT_FAILURE, EXIT_SIGNALLED } from "./exit-codes.ts";
import { asArray } from "./formats/json.ts";
import { ProgressLine } from "./progress.ts";
import { registerStdin, howStdinIsNamed } from "./stdin.ts";

type Chunks = AsyncIterable<string | Uint8Array>;
type Format = (db: Database, text: string, options: QueryOptions) => Chunks;

export const FORMATS = {
  async *table(db, text, options) {
    yield* (await import("./formats/table.ts")).writeTable(db.streamText(text, options));
  },
  csv: (db, text, options) => db.streamBytes(text, { format: "csv" }, options),
  json: (db, text, options) => asArray(db.streamBytes(text, { format: "json", strict: true }, options)),
  jsonl: (db, text, options) => db.streamBytes(text, { format: "json", strict: true }, options),
  arrow: (db, text, options) => db.streamBytes(text, { format: "arrows" }, options),
  parquet: (db, text, options) => db.streamBytes(text, { format: "parquet" }, options),
} satisfies Record<string, Format>;

export interface QueryFlags {
  readonly file?: string;
  readonly lang: QueryOptions["language"];
  readonly table?: string;
  readonly format: keyof typeof FORMATS;
  readonly threads?: number;
  readonly memoryLimit?: string;
}

/** Returns the exit code. */
export async function runQuery(argument: string | undefined, flags: QueryFlags): Promise<number> {
  const { file, lang, table, format, threads, memoryLimit } = flags;
  // Node's readText drops a byte order mark.
  const text = argument ?? (await readText(file === undefined ? process.stdin : createReadStream(file)));
  const stdin = (argument ?? file) === undefined ? undefined : howStdinIsNamed(text, table);
  // What measures text for a terminal is slow to load, so it does while the engine starts.
  const [db, { describeError }] = await Promise.all([open({ threads, memoryLimit }), import("./errors.ts")]);

  // The query is cancelled first, which removes what it was writing. A second signal ends the process at once.
  const stop = new AbortController();
  const { signal } = stop;
  let failureCode = EXIT_FAILURE;
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    process.once(name, () => {
      failureCode = EXIT_SIGNALLED + constants.signals[name];
      stop.abort(cancelled());
    });
  }
  process.stdout.on("error", (error) => stop.abort(error));

  const progress = process.stderr.isTTY && process.env.TERM !== "dumb" ? new ProgressLine(process.stderr) : undefined;
  const options = { language: lang, table, signal, onProgress: progress?.show.bind(progress) };
  let source = "";
  try {
    if (stdin) await registerStdin(db, stdin, signal);
    source = text;
    await print(FORMATS[format](db, text, options), progress, signal);
    return 0;
  } catch (thrown) {
    const error = (signal.reason ?? thrown) as Error & { code?: string };
    // The reader has all that it wants, as in `x128 query … | head`.
    if (error.code === "EPIPE") return 0;
    process.stderr.write(describeError(error, source));
    return failureCode;
  } finally {
    await db.close();
  }
}

async function print(chunks: Chunks, progress: ProgressLine | undefined, signal: AbortSignal): Promise<void> {
  // Unless rows go to a file, they or what a reader makes of them may be on the progress line's terminal.
  const isToFile = fstatSync(process.stdout.fd).isFile();
  try {
    for await (const chunk of chunks) {
      if (!isToFile) progress?.end();
      if (!process.stdout.write(chunk)) await once(process.stdout, "drain", { signal });
    }
    // The last write may fail too, as on a full disk.
    await new Promise((resolve) => {
      process.stdout.write("", () => setImmediate(resolve));
      signal.addEventListener("abort", resolve);
    });
    signal.throwIfAborted();
  } finally {
    progress?.end();
  }
}
