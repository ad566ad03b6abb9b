// A loopback server of objects, with S3's listing, that can be made to misbehave.

import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";

const SOUND = {
  /** The headers that tell a version. */
  validators: ["ETag", "Last-Modified"],
  /** The headers that CORS exposes, or undefined to send no CORS headers. */
  exposed: ["Content-Range", "ETag"] as string[] | undefined,
  answersHead: true,
  answersPreflight: true,
  honoursRange: true,
  /** What the objects are said to be stored in. */
  encoding: "identity",
  maxRangeBytes: Infinity,
  maxInFlight: Infinity,
  pageSize: 1000,
  delayMs: 0,
  /** Given a request's entry in the log. It may give a status, `{ redirect }`, "drop", "cut", "short", "stall" or "silence". */
  fault: (_entry): unknown => undefined,
};

const escapeXml = (text) => text.replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);

export async function startObjectServer() {
  const objects = new Map();
  const served = {
    url: "",
    host: "",
    ...SOUND,
    log: [],
    inFlight: 0,
    put(path, content, modified = new Date("2020-01-01")) {
      const bytes = Buffer.from(content);
      objects.set(path, { bytes, modified, etag: `"${createHash("md5").update(bytes).digest("hex")}"` });
      return `${served.url}/${path}`;
    },
    remove: (path) => objects.delete(path),
    bytesSent: () => served.log.reduce((sum, { bytes }) => sum + bytes, 0),
    reset: (changes: Partial<typeof SOUND> = {}) => void Object.assign(served, SOUND, changes, { log: [] }),
    close() {
      server.closeAllConnections();
      server.close();
    },
  };

  function listing(bucket, query) {
    const [prefix, after] = [bucket + (query.get("prefix") ?? ""), atob(query.get("continuation-token") ?? "")];
    const paths = [...objects.keys()]
      .filter((path) => path.startsWith(prefix) && !(query.has("delimiter") && path.includes("/", prefix.length)))
      .sort();
    const end = Number(after) + served.pageSize;
    const contents = paths.slice(Number(after), end).map((path) => {
      const { bytes, etag, modified } = objects.get(path);
      const fields = {
        Key: path.slice(bucket.length),
        LastModified: modified.toISOString(),
        ETag: etag,
        Size: bytes.length,
      };
      const elements = Object.entries(fields).map(([name, value]) => `<${name}>${escapeXml(String(value))}</${name}>`);
      return `<Contents>${elements.join("")}</Contents>`;
    });
    const token = end < paths.length ? `<NextContinuationToken>${btoa(String(end))}</NextContinuationToken>` : "";
    return `<ListBucketResult><IsTruncated>${token !== ""}</IsTruncated>${token}${contents.join("")}</ListBucketResult>`;
  }

  function answer({ method, path, query, headers }): [number, object, Buffer?] {
    if (method === "HEAD" && !served.answersHead) return [405, {}];
    if (query.has("list-type")) return [200, {}, Buffer.from(listing(path, query))];
    if (!objects.has(path)) return [404, {}, Buffer.from("<Error><Code>NoSuchKey</Code></Error>")];
    const { bytes, etag, modified } = objects.get(path);
    if ((headers["if-match"] ?? etag) !== etag) return [412, {}];
    const all = { ETag: etag, "Last-Modified": modified.toUTCString() };
    const version = Object.fromEntries(served.validators.map((name) => [name, all[name]]));
    const range = served.honoursRange && /^bytes=(\d+)-(\d*)$/.exec(headers.range ?? "");
    if (!range) return [200, { ...version, ...(served.honoursRange && { "Accept-Ranges": "bytes" }) }, bytes];
    const from = Number(range[1]);
    const to = Math.min(bytes.length, Number(range[2] || Infinity) + 1, from + served.maxRangeBytes);
    if (from >= bytes.length) return [416, {}];
    return [206, { ...version, "Content-Range": `bytes ${from}-${to - 1}/${bytes.length}` }, bytes.subarray(from, to)];
  }

  const server = createServer(async (request, response) => {
    const { pathname, searchParams: query } = new URL(request.url, served.url);
    const { method, headers } = request;
    if (served.exposed) {
      response.setHeader("Access-Control-Allow-Origin", "*");
      response.setHeader("Access-Control-Expose-Headers", served.exposed.join());
    }
    if (method === "OPTIONS") {
      const allowed = { "Access-Control-Allow-Headers": headers["access-control-request-headers"] ?? "" };
      return response.writeHead(served.answersPreflight ? 204 : 403, allowed).end();
    }
    const entry = {
      method,
      path: decodeURIComponent(pathname.slice(1)),
      query,
      headers,
      number: served.log.length,
      bytes: 0,
    };
    served.log.push(entry);
    const fault = ++served.inFlight > served.maxInFlight ? 503 : served.fault(entry);
    response.on("close", () => served.inFlight--);
    if (served.delayMs) await sleep(served.delayMs);
    if (typeof fault === "number") return response.writeHead(fault).end();
    if (fault?.redirect) return response.writeHead(307, { Location: fault.redirect }).end();
    if (fault === "drop") return request.socket.destroy();
    if (fault === "silence") return;
    const [status, own, whole = Buffer.alloc(0)] = answer(entry);
    const body = fault ? whole.subarray(0, whole.length >> 1) : whole;
    response.writeHead(status, {
      ...own,
      ...(objects.has(entry.path) && { "Content-Encoding": served.encoding }),
      "Content-Length": (fault === "short" ? body : whole).length,
    });
    if (method !== "HEAD") entry.bytes = body.length;
    if (fault === "cut") response.write(body, () => request.socket.destroy());
    else if (fault === "stall") response.write(body);
    else response.end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  served.host = `127.0.0.1:${server.address().port}`;
  served.url = `http://${served.host}`;
  return served;
}
