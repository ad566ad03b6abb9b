// `npm run test:services` runs this, as it needs Trino besides the corpus's queries.

import { describe, expect, test } from "vitest";
import { readTpchQueries, TPCH_TABLES } from "../../bench/corpus.ts";
import { service } from "../services/service.ts";
import { openX128 } from "../support.ts";
import { partsOf } from "../trino/support.ts";

describe.each(["decimals", "tpch"])("TPC-H on the catalog %s", async (catalog) => {
  const [local, attached] = [await openX128(), await openX128()];
  const attach = `ATTACH '${service("trino").url}/${catalog}' AS lake (TYPE trino)`;
  await attached.query(`${attach}; USE lake.tiny`);
  await local.query([attach, ...TPCH_TABLES.map((name) => `CREATE TABLE ${name} AS FROM lake.tiny.${name}`)].join(";"));
  // A sum of doubles depends on the order of its terms, which differs from run to run.
  const tolerance = catalog === "tpch" ? 1e-11 : 0;

  test.each(Object.entries(readTpchQueries()))("%s", { timeout: 180_000 }, async (_, sql) => {
    const [{ columns, rows }, expected] = [await attached.queryText(sql), await local.queryText(sql)];
    const matched = rows.map((row, i) =>
      row.map((value, j) => {
        const wanted = expected.rows[i]?.[j];
        const isNear = value && wanted && Math.abs(value - wanted) < tolerance * Math.abs(wanted);
        return columns[j].type === "DOUBLE" && isNear ? wanted : value;
      }),
    );
    expect({ columns, rows: matched }).toEqual(expected);
    expect((await partsOf(attached, sql)).local).toEqual([]);
  });
});
