import { TPCH, tpchQueries } from "../data/tpch.ts";
import { NATIVE, PARQUET_WASM } from "../engines.ts";
import type { Suite } from "../suite.ts";

export default {
  title: "Snappy Parquet bytes, decoded in every run",
  storage: "parquet",
  threads: 2,
  dataset: TPCH,
  queries: tpchQueries,
  peers: [PARQUET_WASM, { ...NATIVE, storages: ["parquet"] }],
  required: 3,
} satisfies Suite;
