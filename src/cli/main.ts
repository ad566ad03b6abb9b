#!/usr/bin/env node
import { Command, InvalidArgumentError, Option } from "commander";
import { parseBytes } from "../types/bytes.ts";
import { EXIT_FAILURE, EXIT_SIGNALLED, EXIT_USAGE } from "./exit-codes.ts";
import { DEFAULT_PORT, VERSION } from "./package.ts";
import { FORMATS, runQuery, type QueryFlags } from "./query.ts";

function integerBetween(min: number, max: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`Expected a whole number from ${min} to ${max}.`);
  };
}

function size(text: string): string {
  if (parseBytes(text) !== undefined) return text;
  throw new InvalidArgumentError("Expected a size, such as 500MB or 2GiB.");
}

function origin(text: string): string {
  if (/^https?:\/\/[^@?#]+$/i.test(text) && URL.canParse(text)) return new URL(text).origin;
  // The usual message would repeat the text, which may hold a password.
  return program.error("error: --trino takes an address such as https://host:8443, without a user or a password");
}

const EXAMPLES = `
Examples:
  x128 query "SELECT count(*) FROM 'trips.parquet'"
  x128 query -f report.sql --format csv > report.csv
  cat trips.csv | x128 query "SELECT avg(fare) FROM stdin"`;

const program: Command = new Command("x128")
  .description("Serve the X128 workbench on this machine, with the given files in it.")
  .version(VERSION)
  .enablePositionalOptions()
  .showHelpAfterError("Add --help to see the options.")
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : EXIT_USAGE))
  .argument("[files...]", "files, folders or patterns to add")
  .option("--port <number>", `port to listen on (default: ${DEFAULT_PORT} if it is free)`, integerBetween(0, 65_535))
  .option("--no-open", "print the address without opening a browser")
  .option("--trino <url>", "pass the page's queries on to this Trino server, which a browser cannot call", origin)
  .action(async (files: string[], { port, open, trino }: { port?: number; open: boolean; trino?: string }) => {
    const url = await (await import("./serve.ts")).serve(files, port, trino);
    console.log(`X128 is at ${url} (Ctrl+C stops it)`);
    if (trino) console.log(`It reaches Trino with ATTACH '${trino}/CATALOG' AS lake (TYPE trino)`);
    if (!open) return;
    const { default: openInBrowser } = await import("open");
    await openInBrowser(url).catch(() => console.error("No browser could be started: open that address."));
  });

program
  .command("query")
  .description("Run a query and print its rows.")
  .argument("[text]", "the query; without it or --file, standard input")
  .option("-f, --file <file>", "read the query from a file")
  .addOption(new Option("--lang <language>", "query language").choices(["sql", "algebra", "dsl"]).default("sql"))
  .option("--table <file>", "file that a dsl program runs over")
  .addOption(new Option("--format <format>", "output format").choices(Object.keys(FORMATS)).default("table"))
  .option("--threads <number>", "threads to use (default: every core)", integerBetween(1, 256))
  .option("--memory-limit <size>", "most memory for tables and queries (default: 3GiB)", size)
  .addHelpText("after", EXAMPLES)
  .action(async (text: string | undefined, flags: QueryFlags, command: Command) => {
    if (text !== undefined && flags.file !== undefined) command.error("error: give a query or --file, not both");
    if (text === undefined && flags.file === undefined && process.stdin.isTTY) command.error("error: give a query");
    if (flags.table !== undefined && flags.lang !== "dsl") command.error("error: --table needs --lang dsl");
    if (["arrow", "parquet"].includes(flags.format) && process.stdout.isTTY)
      command.error(`error: ${flags.format} is binary: redirect it to a file`);
    process.exitCode = await runQuery(text, flags);
    // Without waiting for a stalled reader to take what is still buffered.
    if (process.exitCode > EXIT_SIGNALLED) process.exit();
  });

try {
  await program.parseAsync();
} catch (error) {
  process.stderr.write((await import("./errors.ts")).describeError(error));
  process.exitCode = EXIT_FAILURE;
}
