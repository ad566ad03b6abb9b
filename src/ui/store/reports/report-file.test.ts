import { afterAll, beforeAll, expect, test } from "vitest";
import { open } from "../../../client/index.ts";
import { EXAMPLES, SAMPLE_DATA } from "../examples/examples.ts";
import { optionsOf } from "../state.ts";
import { readReport, writeReport } from "./report-file.ts";

let db, saved;
beforeAll(async () => {
  db = await open({ threads: 1 });
  await db.queryText(SAMPLE_DATA);
  const query = { title: "Count", language: "sql", text: "SELECT count(*) FROM nation" } as const;
  saved = await writeReport({ query, report: await db.explain(query.text, { analyze: true }) }).text();
});
afterAll(() => db.close());

test("every example's report reads back as it was written", async () => {
  for (const { title, language, text, table } of EXAMPLES) {
    const query = { title, language, text, table };
    const report = await db.explain(text, { ...optionsOf(query), analyze: true });
    expect(await readReport("r.json", writeReport({ query, report }))).toEqual({ query, report });
  }
});

test.each([
  "SELECT 1",
  "FROM nation LIMIT 0",
  "SELECT count(*) FROM nation JOIN region ON n_regionkey = r_regionkey WHERE r_regionkey > 99",
  "EXPLAIN SELECT n_name FROM nation ORDER BY 1",
  "CREATE TABLE copy AS FROM nation",
  "SELECT * FROM range(0) a, range(5) b UNION ALL VALUES (1, 2)",
])("a report of few rows or none reads back: %s", async (text) => {
  const result = await db.execute(text, { analyze: true });
  const written = { query: { title: "", language: "sql", text } as const, report: await result.report() };
  expect(await readReport("r.json", writeReport(written))).toEqual(written);
});

const deep = `${'{"operator":"","detail":"","estimatedRows":1,"id":0,"spans":[],"children":['.repeat(50_000)}${"]}".repeat(50_000)}`;

test.each([
  ["nothing", () => "", "not valid JSON"],
  ["half a report", () => saved.slice(0, 500), "cut short"],
  ["null", () => "null", "is not an X128 report"],
  ["other JSON", () => '{"plan":1}', "is not an X128 report"],
  ["a later version", () => saved.replace('"version":1', '"version":2'), "of version 2"],
  ["an unknown language", () => saved.replace('"sql"', '"cobol"'), "query.language is missing or wrong"],
  ["a wrong field", () => saved.replace('"operator":"Scan"', '"operator":{}'), "children.0.operator is missing"],
  ["a bottomless plan", () => saved.replace('"plan":', `"plan":${deep},"was":`), "nested too deeply"],
])("%s is refused", async (_, content, fault) => {
  await expect(readReport("r.json", new Blob([content()]))).rejects.toMatchObject({
    code: "invalid-file",
    message: expect.stringContaining(fault),
  });
});
