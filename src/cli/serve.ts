import { once } from "node:events";
import { existsSync, type Stats } from "node:fs";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import send from "send";
import { SITE_HEADERS } from "./headers.ts";
import { DEFAULT_PORT, SITE_FOLDER } from "./package.ts";
import { type ServedFile, servedFiles } from "./served-files.ts";
import { proxyToTrino } from "./trino-proxy.ts";
import { PROXY } from "../types/api/trino.ts";

const LOOPBACK = "127.0.0.1";

/** Serves the site and the files at `paths` until the process ends, and stands in for Trino at the origin `trino`. Returns the page's address. */
export async function serve(paths: readonly string[], port: number | undefined, trino?: string): Promise<string> {
  const files = await servedFiles(paths);
  if (!existsSync(SITE_FOLDER)) throw new Error("The site has not been built. Run `npm run build` first.");
  const server = createServer((request, response) => respond(files, trino, request, response));
  await listen(server, port);
  return `http://${LOOPBACK}:${(server.address() as AddressInfo).port}/`;
}

async function listen(server: Server, port: number | undefined): Promise<void> {
  try {
    await once(server.listen(port ?? DEFAULT_PORT, LOOPBACK), "listening");
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EADDRINUSE") throw error;
    if (port !== undefined) throw new Error(`Port ${port} is in use. Choose another with --port.`, { cause: error });
    await listen(server, 0);
  }
}

function respond(
  files: readonly ServedFile[],
  trino: string | undefined,
  request: IncomingMessage,
  response: ServerResponse,
): void {
  for (const [name, value] of Object.entries(SITE_HEADERS)) response.setHeader(name, value);
  if (!isOwnRequest(request)) {
    response.writeHead(403, { "Content-Type": "text/plain" }).end("X128 answers only its own page, on loopback.\n");
    return;
  }
  if (trino && request.url?.startsWith(`${PROXY.prefix}/`)) {
    proxyToTrino(trino, request, response);
    return;
  }
  if (request.method !== "GET" && request.method !== "HEAD") {
    response.writeHead(405, { Allow: "GET, HEAD" }).end();
    return;
  }
  const path = request.url?.split("?", 1)[0] ?? "/";
  const file = files[Number(/^\/files\/(\d+)$/.exec(path)?.[1])];
  if (file) {
    sendFile(file, request, response);
  } else if (path === PROXY.description) {
    response.writeHead(200, { "Content-Type": "application/json", "Cache-Control": "no-store" });
    response.end(JSON.stringify({ origin: trino }));
  } else if (path === "/files.json") {
    response.writeHead(200, { "Content-Type": "application/json", "Cache-Control": "no-store" });
    response.end(JSON.stringify(files.map(({ name, folder }, index) => ({ name, folder, url: `files/${index}` }))));
  } else {
    // Only an asset's name changes with its content. Size and time may stay the same from one version to the next.
    const caching = path.startsWith("/assets/")
      ? { immutable: true, maxAge: "1y" }
      : { etag: false, lastModified: false };
    send(request, path, { root: SITE_FOLDER, ...caching }).pipe(response);
  }
}

/** Never rendered, whatever its extension, and never copied into a cache. */
function sendFile({ path }: ServedFile, request: IncomingMessage, response: ServerResponse): void {
  response.setHeader("Content-Type", "application/octet-stream").setHeader("Cache-Control", "no-store");
  response.setHeader("X128-Local", "1");
  send(request, encodeURIComponent(path), { dotfiles: "allow" })
    // Strong, and unlike that of any other file that has had this address.
    .on("headers", (_, __, { ino, size, ctimeMs }: Stats) => response.setHeader("ETag", `"${ino}-${size}-${ctimeMs}"`))
    .pipe(response);
}

/** Another site can point its own name at 127.0.0.1, or call this port from its page: Host and Origin give it away. */
function isOwnRequest({ headers, socket, url }: IncomingMessage): boolean {
  const own = [LOOPBACK, "localhost"].map((name) => new URL(`http://${name}:${socket.localPort}`));
  // A script or an image is asked for without an Origin. Another site may only link to the page.
  const isLink = headers["sec-fetch-dest"] === "document" && !/^\/(files|trino)/.test(url ?? "");
  if (/^(cross|same)-site$/.test(String(headers["sec-fetch-site"])) && !isLink) return false;
  return own.some(({ host, origin }) => headers.host === host && (headers.origin ?? origin) === origin);
}
