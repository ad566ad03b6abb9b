import { expect } from "@playwright/test";
import { startObjectServer } from "../test/remote/object-server.ts";
import { test } from "./fixtures.ts";
import { answerOf, digits, trafficOf } from "./remote-page.ts";
import { WorkbenchPage } from "./workbench-page.ts";

let server, elsewhere;
test.beforeAll(async () => ([server, elsewhere] = await Promise.all([startObjectServer(), startObjectServer()])));
test.beforeEach(() => server.reset());
test.afterAll(() => [server, elsewhere].forEach((each) => each.close()));

test("a URL is fetched only when it is run, and comes from the cache after a reload @both-modes", async ({
  workbench,
  page,
  siteUrl,
}) => {
  server.answersPreflight = false;
  const sql = `SELECT sum(x) FROM '${server.put("kept.csv", digits(1))}'`;
  await workbench.type(`${sql}; SELECT nothing`);
  await expect.poll(() => workbench.underlined()).toEqual(["nothing"]);
  expect(server.log).toEqual([]);
  await workbench.run(sql);
  await expect(workbench.grid).toContainText(/3,?000,?000/);

  await workbench.visit(siteUrl);
  server.reset();
  await workbench.run(sql);
  await expect(workbench.grid).toContainText(/3,?000,?000/);
  await page.getByRole("tab", { name: "Plan" }).click();
  await expect(page.getByRole("button", { name: /1 request, 0 B · \d+ cache hits/ })).toBeVisible();
  expect(server.bytesSent()).toBe(0);
});

// The browser logs each of these failures, which the `workbench` fixture would not let pass.
test("CORS that hides headers or blocks all, redirects, and a cancel @both-modes", async ({ page, siteUrl }) => {
  await new WorkbenchPage(page).visit(siteUrl);
  const sum = (url) => `SELECT sum(x) FROM '${url}'`;

  server.reset({ exposed: [] });
  expect((await trafficOf(page, sum(server.put("shy.csv", digits(1))))).wholeBecause).toBeUndefined();
  server.reset({
    exposed: [],
    fault: ({ number }) => number === 4 && void server.put("moving.csv", digits(2), new Date(2021, 1)),
  });
  expect(await answerOf(page, sum(server.put("moving.csv", digits(1))))).toMatch(/changed while/);
  server.reset({ exposed: [], validators: ["ETag"] });
  expect((await trafficOf(page, sum(server.put("bare.csv", digits(1))))).wholeBecause).toMatch(/no ETag/);

  server.reset({ exposed: undefined });
  expect(await answerOf(page, sum(`${server.url}/shy.csv`))).toContain(
    `Access-Control-Allow-Origin: ${new URL(siteUrl).origin}`,
  );

  server.reset({ fault: () => ({ redirect: elsewhere.put("a.csv", "x\n7\n") }) });
  const secret = (option) =>
    `CREATE OR REPLACE SECRET (TYPE http, ${option}, SCOPE '${server.url}'); ${sum(`${server.url}/on.csv`)}`;
  expect(await answerOf(page, secret("BEARER_TOKEN 'HUSH'"))).toEqual([["7"]]);
  expect(await answerOf(page, secret("EXTRA_HTTP_HEADERS MAP {'X-Key': 'HUSH'}"))).toMatch(/the key must not follow/);
  expect(JSON.stringify(elsewhere.log)).not.toContain("HUSH");

  server.reset({ fault: () => "stall" });
  const running = await page.evaluateHandle(
    (text) => {
      const controller = new AbortController();
      const ended = window.x128.db
        .query(text, { signal: controller.signal, settings: { http_timeout: 3600 } })
        .catch(({ code }) => code);
      return { controller, ended };
    },
    sum(server.put("stalled.csv", digits(1))),
  );
  await expect.poll(() => server.inFlight).toBe(1);
  expect(await running.evaluate(({ controller, ended }) => (controller.abort(), ended))).toBe("cancelled");
  await expect.poll(() => server.inFlight).toBe(0);
});
