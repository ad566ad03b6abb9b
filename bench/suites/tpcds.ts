import { DOUBLE_TOLERANCE, readTpcdsQueries, TPCDS } from "../data/tpcds.ts";
import { NATIVE } from "../engines.ts";
import type { Suite } from "../suite.ts";

export default {
  title: "All of TPC-DS, so that no plan runs away",
  needs: "tpcds",
  storage: "tables",
  threads: 2,
  dataset: TPCDS,
  queries: readTpcdsQueries,
  peers: [NATIVE],
  bound: { times: 3, plusMs: 100 },
  tolerance: DOUBLE_TOLERANCE,
} satisfies Suite;
