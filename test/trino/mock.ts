import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { text } from "node:stream/consumers";

export const type = (rawType, ...numbers) => ({
  rawType,
  arguments: numbers.map((value) => ({ kind: "LONG", value })),
});
const columnsOf = (types) => Object.entries(types).map(([name, typeSignature]) => ({ name, typeSignature }));

const ORDERS = {
  id: type("bigint"),
  n: type("integer"),
  price: type("decimal", 15, 2),
  ratio: type("double"),
  note: type("varchar"),
  code: type("char", 3),
  day: type("date"),
};

/** Rows are JSON text, as JavaScript could not write the long integers. */
export const answer = (types, ...pages: string[]) => ({ columns: columnsOf(types), pages });
export const ids = (...pages: string[]) => answer({ id: ORDERS.id }, ...pages);

function metadata(sql) {
  if (sql.includes('"schemata"')) return answer({ s: ORDERS.note }, '[["sales"]]');
  if (sql.includes('"tables"'))
    return answer({ s: ORDERS.note, t: ORDERS.note }, '[["sales","items"],["sales","orders"]]');
  if (sql.startsWith("SHOW STATS")) return answer({});
  if (!sql.endsWith("LIMIT 0")) return undefined;
  if (/"(orders|items)"/.test(sql)) return answer(ORDERS);
  return { ...answer({}), error: { message: "No such table", errorName: "TABLE_NOT_FOUND" } };
}

/** Speaks Trino's client protocol on loopback. It has the tables `sales.orders` and `sales.items`, and gives `reply` to a query. */
export async function startTrinoMock(tls?) {
  const queries = [];
  const mock = {
    url: "",
    reply: ids(),
    /** Each takes the place of the answer to one request for the reply's rows, in turn. */
    faults: [],
    requests: [],
    close: () => void server.close().closeAllConnections(),
  };
  async function respond(request, response) {
    const { method, url, headers } = request;
    const sql = await text(request);
    mock.requests.push({ method, url, headers, sql });
    if (method === "DELETE") return response.writeHead(204).end();
    const [id, page] =
      method === "POST" ? [queries.push(metadata(sql) ?? mock.reply) - 1, -1] : url.split("/").slice(-2).map(Number);
    const { columns, pages, error, isEndless } = queries[id];
    if (page === 0 && queries[id] === mock.reply && mock.faults.length > 0)
      return mock.faults.shift()(response, request);
    const isLast = page >= pages.length && !isEndless;
    const head = JSON.stringify({
      id: `q${id}`,
      stats: {
        state: isLast ? "FINISHED" : "RUNNING",
        totalSplits: 3,
        completedSplits: 2,
        processedRows: 1000,
        elapsedTimeMillis: 2500,
      },
      ...(page >= 0 && { columns }),
      ...(isLast ? { error } : { nextUri: `${mock.url}/v1/statement/executing/${id}/${page + 1}` }),
    });
    const body = pages[page] ? `${head.slice(0, -1)},"data":${pages[page]}}` : head;
    return setTimeout(() => response.end(body), isEndless && page >= pages.length ? 20 : 0);
  }
  const server = (tls ? createSecureServer(tls, respond) : createServer(respond)).listen(0, "127.0.0.1");
  await once(server, "listening");
  mock.url = `http${tls ? "s" : ""}://127.0.0.1:${server.address().port}`;
  return mock;
}
