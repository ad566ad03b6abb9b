import { request as httpRequest, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from "node:http";
import { request as httpsRequest } from "node:https";
import { pipeline } from "node:stream";
import { PROXY } from "../types/api/trino.ts";

const SENT = /^(x-trino-.*|authorization|accept-encoding|content-length)$/;
/** Without `www-authenticate`, the browser asks for no password of its own accord. */
const RETURNED = /^(content-encoding|content-length|retry-after)$/;

function only(names: RegExp, headers: IncomingHttpHeaders): IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => names.test(name)));
}

/** Hands a request of Trino's client protocol, and no other, to the server at `origin`. */
export function proxyToTrino(origin: string, request: IncomingMessage, response: ServerResponse): void {
  const refuse = (status: number, why: string): void =>
    void response.writeHead(status, { "Content-Type": "text/plain" }).end(why);
  const { method = "" } = request;
  const url = new URL(origin + request.url!.slice(PROXY.prefix.length));
  const isPage = /^(GET|DELETE)$/.test(method) && /^\/v1\/statement(\/[\w-]+)+$/.test(url.pathname);
  if (!isPage && !(method === "POST" && url.pathname === "/v1/statement"))
    return refuse(404, "Only Trino's statements are passed on.");
  const isSecure = url.protocol === "https:";
  if (request.headers.authorization && !isSecure) return refuse(403, "A password or a token is sent only over HTTPS.");

  const onward = (isSecure ? httpsRequest : httpRequest)(url, { method, headers: only(SENT, request.headers) });
  onward.on("response", (answer) => {
    // Never rendered, whatever the server says that it is.
    const headers = { "Content-Type": "application/json", "Cache-Control": "no-store" };
    response.writeHead(answer.statusCode!, { ...only(RETURNED, answer.headers), ...headers });
    pipeline(answer, response, () => undefined);
  });
  onward.on("error", ({ message }) => {
    // A page is asked for again after a 502. A first request that fails is seldom a passing fault.
    if (response.headersSent) response.destroy();
    else refuse(isPage ? 502 : 500, `x128 could not reach it: ${message}`);
  });
  response.on("close", () => response.writableFinished || onward.destroy());
  request.pipe(onward);
}
