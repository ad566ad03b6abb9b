import { readdirSync } from "node:fs";
import { basename } from "node:path";
import { readCases } from "../corpus.ts";
import { TPCH } from "../data/tpch.ts";
import { NATIVE, onTables, THREADED_WASM } from "../engines.ts";
import type { Suite } from "../suite.ts";

const CASES = new URL("../cases/", import.meta.url);

function casesIn(file: string): [string, string][] {
  return Object.entries(readCases(new URL(file, CASES))).map(([name, sql]) => [
    `${basename(file, ".sql")}/${name}`,
    sql,
  ]);
}

export default {
  title: "Each operator and family of functions",
  storage: "tables",
  threads: 2,
  dataset: TPCH,
  queries: () => Object.fromEntries(readdirSync(CASES).flatMap(casesIn)),
  peers: [THREADED_WASM, NATIVE].map(onTables),
  // Sums of doubles depend on the order of their terms.
  tolerance: 1e-9,
} satisfies Suite;
