import type { Location } from "../../io/remote/protocol.ts";
import { invalidInput, QueryError, unsupported } from "../../types/diagnostic.ts";
import { urlsWithoutSecrets } from "../../types/secrets.ts";
import { BUCKET_SCHEMES, type BucketType, defaultEndpoint } from "./secret.ts";
import type { Secrets } from "./secrets.ts";

export interface BucketUrl {
  readonly type: BucketType;
  /** The scheme and the bucket, with the slash after it. */
  readonly root: string;
  readonly bucket: string;
  /** As it is written, with no escapes. */
  readonly path: string;
}

function malformed(url: string, why: string, hint?: string): QueryError {
  return invalidInput(`"${urlsWithoutSecrets(url)}" ${why}.`, hint);
}

/** Undefined for HTTP. */
export function bucketUrl(url: string): BucketUrl | undefined {
  const [, written, bucket, path] = /^(\w+):\/\/([^/]*)\/?(.*)$/s.exec(url)!;
  const scheme = written!.toLowerCase();
  if (scheme === "http" || scheme === "https") return undefined;
  const type = Object.entries<readonly string[]>(BUCKET_SCHEMES).find(([, schemes]) => schemes.includes(scheme))?.[0];
  if (!type) throw unsupported(`Reading a URL that starts with ${scheme}://`);
  if (/[:@]/.test(bucket!)) throw malformed(url, "cannot have a key or a port in it", "Give those with CREATE SECRET.");
  // It becomes a part of the host's name.
  if (!/^[a-z\d][\w.-]*$/i.test(bucket!)) throw malformed(url, "does not start with the name of a bucket");
  return { type: type as BucketType, root: `${scheme}://${bucket}/`, bucket: bucket!, path: path! };
}

/** Only a secret gives a request a key: no variable, file or service is ever asked for one. */
export function locate(url: string, secrets: Secrets): Location {
  const inBucket = bucketUrl(url);
  if (!inBucket) return locateOnWeb(url, secrets);
  const segments = inBucket.path.split("/");
  if (inBucket.path === "") throw malformed(url, "names a bucket, and no object in it");
  // A request could not keep them, and they would lead out of a secret's scope.
  if (segments.includes(".") || segments.includes("..")) throw malformed(url, "has . or .. in its path");
  const bucket = locateBucket(inBucket, secrets);
  return { ...bucket, url: bucket.url + segments.map(escaped).join("/") };
}

/** The bucket itself, as the secret for the path reaches it. */
export function locateBucket({ type, root, bucket, path }: BucketUrl, secrets: Secrets): Location {
  const { service, key } = secrets.find(root + path)?.secret ?? {};
  const { protocol, host, hostname, pathname } = service?.endpoint ?? new URL(`https://${defaultEndpoint(type)}`);
  // An address has no names under it, and a certificate covers only one more label.
  const isInPath = service?.urlStyle
    ? service.urlStyle === "path"
    : type !== "s3" || /^([\d.]+|\[.*|[^.]*)$/.test(hostname) || /[^a-z\d-]/.test(bucket);
  const folder = pathname.replace(/\/?$/, "/");
  const url = isInPath ? `${protocol}//${host}${folder}${bucket}/` : `${protocol}//${bucket}.${host}${folder}`;
  if (!URL.canParse(url)) throw malformed(root + path, "cannot be reached at this ENDPOINT without URL_STYLE 'path'");
  return { name: urlsWithoutSecrets(root + path), url, isS3: true, key };
}

function escaped(segment: string): string {
  return encodeURIComponent(segment).replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
}

function locateOnWeb(written: string, secrets: Secrets): Location {
  const hint = written.includes("@") ? "In a password, write / as %2F, ? as %3F and # as %23." : undefined;
  if (!URL.canParse(written)) throw malformed(written, "is not a valid URL", hint);
  const url = new URL(written);
  const user = (url.username || url.password) && `${url.username}:${url.password}`;
  url.username = url.password = url.hash = "";
  const common = { name: urlsWithoutSecrets(user ? url.href : written), url: url.href, isS3: false };
  if (user) {
    const bytes = user.replace(/%([\da-f]{2})/gi, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)));
    return {
      ...common,
      key: { kind: "headers", headers: { authorization: `Basic ${btoa(bytes)}` }, scope: url.origin },
    };
  }
  const found = secrets.find(url.href);
  return found ? { ...common, key: { kind: "headers", headers: found.secret.headers!, scope: found.scope } } : common;
}
