import { readClickBenchQueries, readCorpus } from "../corpus.ts";
import { NATIVE, THREADED_WASM } from "../engines.ts";
import type { Suite } from "../suite.ts";

export default {
  title: "ClickBench's queries",
  needs: "clickbench",
  storage: "tables",
  threads: 2,
  dataset: {
    name: "hits",
    description: "2 million synthetic hits",
    tables: ["hits"],
    async create(duckdb) {
      await duckdb.run("SET VARIABLE rows = 2000000");
      await duckdb.run(readCorpus("clickbench/make-hits.sql"));
    },
  },
  queries: readClickBenchQueries,
  peers: [THREADED_WASM, NATIVE],
  required: 3,
} satisfies Suite;
