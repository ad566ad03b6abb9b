import { execFile, execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, expect, test, vi } from "vitest";
import { BUILT_CLI, startServer } from "../../e2e/cli-process.ts";
import { scratchFolder } from "../support.ts";
import { ids, startTrinoMock } from "./mock.ts";

const folder = scratchFolder();
const [key, cert] = ["key.pem", "cert.pem"].map((name) => join(folder, name));
const request =
  "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1";
execFileSync("openssl", [...request.split(" "), "-keyout", key, "-out", cert], { stdio: "ignore" });
// Only the processes that start from here on trust it.
vi.stubEnv("NODE_EXTRA_CA_CERTS", cert);
const [secure, plain] = [
  await startTrinoMock({ key: readFileSync(key), cert: readFileSync(cert) }),
  await startTrinoMock(),
];
const proxies = await Promise.all([secure, plain].map(({ url }) => startServer(["--trino", url])));
afterAll(() => {
  for (const stop of [secure.close, plain.close, ...proxies.map((proxy) => proxy.stop)]) stop();
});

const query = (sql) => promisify(execFile)(process.execPath, [BUILT_CLI, "query", "--format", "csv", sql]);
const attach = (options) =>
  `ATTACH '${secure.url}/hive' AS lake (TYPE trino${options}); FROM trino_query('lake', 'SELECT 1')`;

test.each([
  [attach(", USER 'me', PASSWORD 'pä:ss'"), `Basic ${Buffer.from("me:pä:ss").toString("base64")}`],
  [attach(", TOKEN 'a.b-c'"), "Bearer a.b-c"],
  [`CREATE SECRET (TYPE http, BEARER_TOKEN 'd.e', SCOPE '${secure.url}'); ${attach("")}`, "Bearer d.e"],
])("logs in over HTTPS (%#)", async (sql, authorization) => {
  Object.assign(secure, { reply: ids("[[7]]"), requests: [] });
  expect((await query(sql)).stdout).toBe("id\n7\n");
  expect(new Set(secure.requests.map(({ headers }) => headers.authorization))).toEqual(new Set([authorization]));
});

test("a refusal does not repeat the key, though the server does", async () => {
  secure.faults = [(response, { headers }) => response.writeHead(401).end(`Invalid ${headers.authorization}`)];
  const { stderr } = await query(attach(", TOKEN 'hunter2'")).catch((error) => error);
  expect(stderr).toMatch(/HTTP 401: Invalid Bearer/);
  expect(stderr).not.toContain("hunter2");
});

const post = ({ url }, headers = {}, path = "v1/statement") =>
  fetch(`${url}trino/${path}`, { method: "POST", body: "SELECT 1", headers });

test("the proxy passes on a statement with its key, and no cookie", async () => {
  Object.assign(secure, { reply: ids("[[7]]"), requests: [] });
  expect(await (await fetch(`${proxies[0].url}trino.json`)).json()).toEqual({ origin: secure.url });
  const { nextUri } = await (await post(proxies[0], { authorization: "Bearer t", cookie: "a=b" })).json();
  expect((await (await fetch(`${proxies[0].url}trino${new URL(nextUri).pathname}`)).json()).data).toEqual([[7]]);
  expect(secure.requests[0]).toMatchObject({ sql: "SELECT 1", headers: { authorization: "Bearer t" } });
  expect(secure.requests[0].headers).not.toHaveProperty("cookie");
});

test("the proxy refuses other pages, other paths, and a key for plain HTTP", async () => {
  const refused = [
    post(proxies[1], { origin: proxies[0].url.slice(0, -1) }),
    post(proxies[1], { authorization: "Bearer t" }),
    post(proxies[1], {}, "v1/query"),
    fetch(`${proxies[1].url}trino/v1/info`),
  ];
  expect((await Promise.all(refused)).map(({ status }) => status)).toEqual([403, 403, 404, 404]);
  expect(plain.requests).toEqual([]);
});
