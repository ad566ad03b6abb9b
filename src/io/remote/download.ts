import { readBlob } from "../blobs.ts";
import { readRange } from "../ranges.ts";
import type { ByteSource } from "../source.ts";
import { changed, failure } from "./failures.ts";
import { type Caller, type Reply, request } from "./http.ts";
import { download, IGNORES_RANGES, rangeQuestion, wrongBytes } from "./probe.ts";
import type { Location, Version } from "./protocol.ts";
import { isOfVersion } from "./versions.ts";

/** Fetches the bytes of one version of an object, and of no other. */
export class Downloader {
  /** As the latest query gave it, whose key is the freshest. */
  location: Location;
  private readonly version: Version;
  private readonly ended = new AbortController();
  private whole: Promise<ByteSource> | undefined;
  /** Set when replies do not say what version they are of. The header costs a page a preflight. */
  private asksIfMatch = false;

  constructor(location: Location, version: Version, whole: ByteSource | undefined) {
    this.location = location;
    this.version = version;
    this.whole = whole && Promise.resolve(whole);
  }

  get hasWhole(): boolean {
    return this.whole !== undefined;
  }

  async fetch(caller: Caller, from: number, to: number): Promise<Uint8Array> {
    if (this.whole) {
      const whole = await this.whole;
      return whole.kind === "blob"
        ? readBlob(whole.blob, whole.name, { from, to }, caller)
        : readRange(whole, from, to);
    }
    const bytes = new Uint8Array(to - from);
    // A server may give less than it was asked for.
    for (let at = from; at < to;) {
      const { asksIfMatch } = this;
      const headers = {
        ...rangeQuestion(at, to).headers,
        ...(asksIfMatch && { "if-match": `"${this.version.etag}"` }),
      };
      const read = (reply: Reply): Promise<number> =>
        this.take(reply, caller, at, bytes.subarray(at - from), asksIfMatch);
      at += await request(this.location, caller, { headers }, read);
      if (this.hasWhole) return this.fetch(caller, from, to);
    }
    return bytes;
  }

  close(): void {
    this.ended.abort();
  }

  /** Returns how many bytes it took. */
  private async take(
    reply: Reply,
    caller: Caller,
    from: number,
    into: Uint8Array,
    wasMatched: boolean,
  ): Promise<number> {
    const { status, headers, range } = reply;
    if ([404, 412, 416].includes(status)) throw changed(this.location);
    if (status !== 200 && status !== 206) throw await reply.refusal();
    if (reply.isEncoded)
      throw failure(
        this.location,
        "it has a Content-Encoding, so its ranges cannot be read",
        "Name it without a pattern.",
      );
    const isSame = isOfVersion(this.version, headers, range?.size ?? NaN);
    if (isSame === false) throw changed(this.location);
    if (isSame === undefined && !wasMatched) {
      if (this.version.etag === undefined)
        throw failure(this.location, "the server no longer says when it was modified");
      this.asksIfMatch = true;
      return 0;
    }
    if (status === 200 && into.length < this.version.size) {
      this.whole ??= this.downloadWhole(caller);
      return 0;
    }
    const length = await reply.fill(into);
    if (length === 0 || (range ? range.from !== from || range.to !== from + length : length < into.length))
      throw wrongBytes();
    return length;
  }

  private downloadWhole({ limits, traffic }: Caller): Promise<ByteSource> {
    traffic.wholeBecause = IGNORES_RANGES;
    const caller = { limits, traffic, signal: this.ended.signal, isUrgent: true };
    const downloading = download(this.location, caller).then(({ whole, headers }) => {
      if (!isOfVersion(this.version, headers, whole.size)) throw changed(this.location);
      return whole;
    });
    downloading.catch(() => (this.whole = undefined));
    return downloading;
  }
}
