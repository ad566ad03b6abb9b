import { DOUBLE_TOLERANCE, readTpcdsQueries, tpcdsFile, TPCDS_TABLES } from "../../bench/data/tpcds.ts";
import { SWITCHES } from "../support.ts";
import { testAnswers } from "./answers.ts";

const VARIANTS = [{ threads: 1 }, ...SWITCHES];

await testAnswers(
  Object.fromEntries(TPCDS_TABLES.map((table) => [table, `FROM ${tpcdsFile(table)}`])),
  readTpcdsQueries(),
  // There are many queries, so each tries one of the other settings.
  { tolerance: DOUBLE_TOLERANCE, settingsOf: (query) => [{}, VARIANTS[query % VARIANTS.length]] },
);
