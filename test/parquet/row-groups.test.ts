import { join } from "node:path";
import { test } from "vitest";
import { expectSame, openOracle, openX128, scratchFolder, SWITCHES } from "../support.ts";

const [db, oracle, folder] = [await openX128(), await openOracle(), scratchFolder()];

test("row groups that share a morsel each keep their own dictionary", async () => {
  const file = join(folder, "small-groups.parquet");
  await oracle.run(`COPY (SELECT 'w' || (n // 2048 + n % 3) AS word, n FROM range(20000) AS t(n))
    TO '${file}' (ROW_GROUP_SIZE 2048)`);
  for (const settings of [{}, ...SWITCHES]) {
    await expectSame(db, oracle, `SELECT count(*), sum(n) FROM '${file}' WHERE word = 'w4'`, { settings });
    await expectSame(db, oracle, `SELECT upper(word), sum(n) FROM '${file}' GROUP BY 1`, { settings });
  }
});
