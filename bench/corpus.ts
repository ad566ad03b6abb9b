import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";

/** Each query's text by its name, such as `Q1`. */
export type Queries = Readonly<Record<string, string>>;

export const corpus = resolve(process.env.X128_CORPUS ?? "../shared/corpus");

export const TPCH_TABLES = ["region", "nation", "supplier", "customer", "part", "partsupp", "orders", "lineitem"];

export function inCorpus(folder: string): boolean {
  return existsSync(join(corpus, folder));
}

export function readCorpus(...path: string[]): string {
  return readFileSync(join(corpus, ...path), "utf8");
}

export function quoted(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}

export function tpchFile(table: string): string {
  return quoted(join(corpus, "tpch/data", `${table}.parquet`));
}

function numbered(queries: readonly string[]): Queries {
  return Object.fromEntries(queries.map((sql, i) => [`Q${i + 1}`, sql.trim().replace(/;$/, "")]));
}

export function readQueryFiles(folder: string): Queries {
  const files = readdirSync(join(corpus, folder)).sort();
  return numbered(files.map((file) => readCorpus(folder, file)));
}

/** In a file of cases, a line `-- name` begins each query. */
export function readCases(file: URL): Queries {
  const cases = readFileSync(file, "utf8").matchAll(/^-- (.+)\n((?:(?!-- ).*\n)+)/gm);
  return Object.fromEntries([...cases].map(([, name, sql]) => [name!, sql!.trim().replace(/;$/, "")]));
}

export function readTpchQueries(): Queries {
  return readQueryFiles("tpch/queries");
}

export function readClickBenchQueries(): Queries {
  return numbered(readCorpus("clickbench/queries.sql").trim().split("\n"));
}
