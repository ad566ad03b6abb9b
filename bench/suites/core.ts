import { TPCH, tpchQueries } from "../data/tpch.ts";
import { NATIVE, THREADED_WASM } from "../engines.ts";
import type { Suite } from "../suite.ts";

export default {
  title: "A scan, a join and two aggregations",
  storage: "tables",
  threads: 2,
  dataset: TPCH,
  queries() {
    const { Q1, Q3, Q6 } = tpchQueries();
    const groups = "SELECT l_partkey, sum(l_quantity) AS units, count(*) AS items FROM lineitem GROUP BY l_partkey";
    return { Q1: Q1!, Q3: Q3!, Q6: Q6!, groups };
  },
  peers: [THREADED_WASM, NATIVE],
  required: 3,
} satisfies Suite;
