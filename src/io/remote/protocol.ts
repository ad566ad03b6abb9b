// What passes between the network's thread and the others, as plain data.

import type { Settings } from "../../types/settings.ts";

export type Limits = Pick<Settings, "http_timeout" | "http_retries" | "disk_cache_limit">;

export type Key =
  | {
      readonly kind: "s3";
      readonly accessKeyId: string;
      readonly secretAccessKey: string;
      readonly sessionToken: string;
      readonly region: string;
    }
  | {
      readonly kind: "headers";
      readonly headers: Readonly<Record<string, string>>;
      /** They are sent to no URL outside this. */
      readonly scope: string;
    };

/** Where an object is, and how to ask for it. */
export interface Location {
  /** What errors and plans call it. It holds no key. */
  readonly name: string;
  readonly url: string;
  readonly isS3: boolean;
  readonly key?: Key | undefined;
}

/** What tells one content of an object from another. Without a tag or a time, nothing does. */
export interface Version {
  readonly size: number;
  readonly etag?: string | undefined;
  /** In whole seconds, and set only if no later change can fall in the same second. */
  readonly modified?: number | undefined;
}

export interface Opened {
  readonly identity: string;
  readonly size: number;
  /** Set if the server has yet to confirm that this is its version. */
  readonly presumed?: Version | undefined;
}

export interface Listed {
  readonly path: string;
  readonly version: Version;
}

/** Bytes that a scan expects to read. */
export interface ExpectedRange {
  readonly from: number;
  readonly to: number;
  /** Set if the scan may find that it can do without them. The ranges of one column are likely to fare alike. */
  readonly doubtfulColumn?: number | undefined;
}

/** What a scan reads of one object at about the same time. */
export interface Step {
  readonly identity: string;
  readonly ranges: readonly ExpectedRange[];
}

/** What decides how far to read ahead of a scan. */
export interface ReadAheadHints {
  readonly mayStopEarly: boolean;
  readonly place: "local" | "remote";
}

/** A scope is a prefix, but one that ends with a host or a bucket does not cover the longer names that start so. */
export function isInScope(url: string, scope: string): boolean {
  return url.startsWith(/:\/\/[^/]+$/.test(scope) ? `${scope}/` : scope);
}

/** Headers may choose what a URL gives, as when they name a user, so they tell objects apart too. */
export function requestKey({ url, key }: Pick<Location, "url" | "key">): string {
  return key?.kind === "headers" ? `${url} ${JSON.stringify(key.headers)}` : url;
}

/** Its signature holds for one method, and for a while. */
export function isPresigned(url: string): boolean {
  return /[?&][\w-]*sig(nature)?=/i.test(url);
}
