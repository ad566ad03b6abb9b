import { readTpchQueries } from "../corpus.ts";
import { TPCH } from "../data/tpch.ts";
import { NATIVE, THREADED_WASM } from "../engines.ts";
import type { Suite } from "../suite.ts";

export default {
  title: "All of TPC-H",
  needs: "tpch",
  storage: "tables",
  threads: 2,
  dataset: TPCH,
  queries: readTpchQueries,
  peers: [THREADED_WASM, NATIVE],
  required: 3,
} satisfies Suite;
