import { ITEMS_CHECK, load, TEXT } from "../data/text-data.ts";
import { NATIVE } from "../engines.ts";
import type { Suite } from "../suite.ts";

const NESTED_CHECK = "sum(shipment.quantity) AS units, sum(len(words)) AS words, sum(keys[2]) AS keys";

function copy(file: string): string {
  return `COPY items TO '${file}';\nSELECT count(*) AS n, ${ITEMS_CHECK} FROM '${file}'`;
}

export default {
  title: "JSON Lines and nested Parquet loaded into a table, and a table exported",
  storage: "tables",
  threads: 2,
  dataset: TEXT,
  queries: () => ({
    "load/JSON": load("lineitem.jsonl", ITEMS_CHECK),
    "load/nested JSON": load("nested.jsonl", NESTED_CHECK),
    "load/nested Parquet": load("nested.parquet", NESTED_CHECK),
    "export/CSV": copy("out.csv"),
    "export/JSON": copy("out.json"),
    "export/Parquet": copy("out.parquet"),
  }),
  // The threaded DuckDB-Wasm has neither JSON nor Parquet built in.
  peers: [{ ...NATIVE, storages: ["tables"] }],
} satisfies Suite;
