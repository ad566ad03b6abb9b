import { ITEMS_CHECK, load, TEXT } from "../data/text-data.ts";
import { NATIVE, THREADED_WASM } from "../engines.ts";
import type { Suite } from "../suite.ts";

export default {
  title: "CSV bytes loaded into a table, with their dialect and types detected",
  storage: "tables",
  threads: 2,
  dataset: TEXT,
  queries: () => ({
    lineitem: load("lineitem.csv", ITEMS_CHECK),
    gzipped: load("lineitem.csv.gz", ITEMS_CHECK),
    customer: load("customer.csv", "sum((c_acctbal * 100)::BIGINT) AS cents, max(c_address) AS address"),
    numbers: load("readings.csv", "max(seen) AS latest, max(x) AS x, sum(sensor) AS sensors, sum(ok::INT) AS oks"),
    quoted: load("notes.csv", "sum(id) AS ids, sum(length(note)) AS letters"),
  }),
  peers: [THREADED_WASM, NATIVE].map((peer) => ({ ...peer, storages: ["tables"] as const })),
  required: 2,
} satisfies Suite;
