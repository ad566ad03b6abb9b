import { failure } from "./failures.ts";
import { type Caller, type Reply, request, RetryableError } from "./http.ts";
import type { Listed, Location } from "./protocol.ts";
import { isSettled, plainTag, secondOf } from "./versions.ts";

const MAX_OBJECTS = 1_000_000;
const MAX_PAGE_BYTES = 2 ** 26;
const ENTITIES: Readonly<Record<string, string>> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };

/** The objects of a bucket whose paths start with `prefix`, by ListObjectsV2. Unless `isDeep`, not those in folders below. */
export async function listObjects(
  bucket: Location,
  caller: Caller,
  prefix: string,
  isDeep: boolean,
): Promise<Listed[]> {
  const objects: Listed[] = [];
  const tokens = new Set<string | undefined>();
  for (let token: string | undefined; ;) {
    const query = {
      "list-type": "2",
      prefix,
      ...(!isDeep && { delimiter: "/" }),
      ...(token && { "continuation-token": token }),
    };
    // URLSearchParams would write a space as a plus, which servers sign in different ways.
    const search = Object.entries(query).map(([name, value]) => `${name}=${encodeURIComponent(value)}`);
    const page = await request({ ...bucket, url: `${bucket.url}?${search.join("&")}` }, caller, {}, (reply) =>
      readPage(bucket, reply),
    );
    for (const object of page.objects) objects.push(object);
    if (!page.isTruncated) return objects;
    tokens.add(token);
    if (tokens.has((token = page.token))) throw failure(bucket, "the server does not say where its listing goes on");
    if (objects.length > MAX_OBJECTS)
      throw failure(
        bucket,
        "over a million objects start as it does",
        "Put more of the path before the first *.",
        "limit-exceeded",
      );
  }
}

async function readPage(
  bucket: Location,
  reply: Reply,
): Promise<{ objects: Listed[]; isTruncated: boolean; token: string | undefined }> {
  if (reply.status !== 200) throw await reply.refusal();
  const xml = await reply.text(MAX_PAGE_BYTES);
  if (!xml.includes("<ListBucketResult")) throw failure(bucket, "the server's reply is not a listing of S3");
  if (!xml.includes("</ListBucketResult>")) throw new RetryableError("the server's listing was cut short");
  const objects = xml
    .split("<Contents>")
    .slice(1)
    .map((entry): Listed => {
      const [path, size, modified] = [
        textOf(entry, "Key"),
        Number(textOf(entry, "Size")),
        secondOf(textOf(entry, "LastModified")),
      ];
      if (path === undefined || !Number.isSafeInteger(size)) throw failure(bucket, "the server's listing is malformed");
      const settled = modified !== undefined && isSettled(modified, reply.headers) ? modified : undefined;
      return { path, version: { size, etag: plainTag(textOf(entry, "ETag")), modified: settled } };
    });
  return { objects, isTruncated: textOf(xml, "IsTruncated") === "true", token: textOf(xml, "NextContinuationToken") };
}

/** Workers have no XML parser, and these elements hold only text. */
function textOf(xml: string, element: string): string | undefined {
  return new RegExp(`<${element}>([^<]*)<`)
    .exec(xml)?.[1]!
    .replace(/&(?:#(x?[\da-f]{1,6})|(amp|lt|gt|quot|apos));/gi, (_, code?: string, name = "") =>
      code ? String.fromCodePoint(Number(`0${code}`)) : ENTITIES[name]!,
    );
}
