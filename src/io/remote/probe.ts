import { pause } from "../back-off.ts";
import { type ByteSource, sourceOf } from "../source.ts";
import { BLOCK_BYTES } from "./blocks.ts";
import { type Caller, type Reply, request, RetryableError } from "./http.ts";
import { isPresigned, type Location, type Version } from "./protocol.ts";
import { isOfVersion, isSettled, versionIn } from "./versions.ts";

const ONE_SECOND_MS = 1050;
/** Marks the files that the `x128` command serves, which are on this disk already. */
const LOCAL_HEADER = "x128-local";

export interface Probed {
  readonly version: Version;
  readonly firstBlock?: Uint8Array;
  readonly whole?: ByteSource;
  readonly isLocal?: boolean;
}

type Sighting = Probed & { readonly headers: Headers };

/**
 * Finds an object's size and version with a ranged GET, as HEAD may be refused or wrong. The request is one that needs no
 * preflight. An object with no version is downloaded whole, since only then is it sure to be of one piece.
 */
export async function probe(location: Location, caller: Caller): Promise<Probed> {
  let seen = await sight(location, caller);
  if (!isSure(seen) && seen.version.modified !== undefined && !isComplete(seen)) {
    // A time that is the same a second later has settled, whatever the clocks say.
    const { modified } = seen.version;
    await pause(ONE_SECOND_MS, caller.signal);
    seen = await sight(location, caller);
    if (seen.version.modified === modified) return seen;
  }
  if (isSure(seen)) return seen;
  const whole = seen.whole ?? (isComplete(seen) ? await sourceOf(seen.firstBlock!, location.name) : undefined);
  if (whole) return { version: { size: whole.size }, whole };
  caller.traffic.wholeBecause = "the server gives no ETag or Last-Modified";
  return orUnversioned(await download(location, caller));
}

function isSure({ version: { etag, modified }, headers }: Sighting): boolean {
  return etag !== undefined || (modified !== undefined && isSettled(modified, headers));
}

function isComplete({ whole, firstBlock, version }: Sighting): boolean {
  return whole !== undefined || firstBlock?.length === version.size;
}

function orUnversioned(seen: Sighting): Probed {
  return isSure(seen) ? seen : { ...seen, version: { size: seen.version.size } };
}

async function sight(location: Location, caller: Caller): Promise<Sighting> {
  const seen = await request(location, caller, rangeQuestion(0, BLOCK_BYTES), (reply) => firstReply(reply, caller));
  if (seen && !Number.isNaN(seen.version.size)) return seen;
  const size = seen && (await hiddenSize(location, caller, seen.version));
  if (size) return { ...seen, version: { ...seen.version, size } };
  caller.traffic.wholeBecause = seen ? "the server does not expose Content-Range" : "the server compresses it";
  return download(location, caller);
}

export function rangeQuestion(from: number, to: number): { headers: Record<string, string> } {
  return { headers: { range: `bytes=${from}-${to - 1}` } };
}

/** Undefined if ranges are of no use. The size is NaN if the reply does not tell it. */
async function firstReply(reply: Reply, { traffic }: Caller): Promise<Sighting | undefined> {
  const { status, headers, range } = reply;
  if (status === 416) return { version: versionIn(headers, 0), headers, firstBlock: new Uint8Array() };
  if (status !== 206) {
    const seen = await wholeReply(reply);
    if (seen.version.size > BLOCK_BYTES) traffic.wholeBecause = IGNORES_RANGES;
    return seen;
  }
  if (reply.isEncoded) return undefined;
  const block = new Uint8Array(BLOCK_BYTES);
  const length = await reply.fill(block);
  if (range && (range.from !== 0 || range.to !== length)) throw wrongBytes();
  const size = range?.size ?? NaN;
  const isBlock = length === BLOCK_BYTES || length === size;
  const common = { version: versionIn(headers, size), headers, isLocal: headers.has(LOCAL_HEADER) };
  return isBlock ? { ...common, firstBlock: block.subarray(0, length) } : common;
}

export const IGNORES_RANGES = "the server ignores Range";

export function wrongBytes(): RetryableError {
  return new RetryableError("the server's reply was cut short, or was not the range that was asked for");
}

async function wholeReply(reply: Reply): Promise<Sighting & { whole: ByteSource }> {
  if (reply.status !== 200) throw await reply.refusal();
  const { headers } = reply;
  const whole = await reply.whole();
  return { version: versionIn(headers, whole.size), headers, whole, isLocal: headers.has(LOCAL_HEADER) };
}

export function download(location: Location, caller: Caller): Promise<Sighting & { whole: ByteSource }> {
  return request(location, caller, {}, wholeReply);
}

/** HEAD's length may be that of a compressed body, so it is believed only if the object is found to end there. */
async function hiddenSize(location: Location, caller: Caller, version: Version): Promise<number | undefined> {
  const size = (await versionByHead(location, caller))?.size;
  if (!size) return undefined;
  const endsThere = async (reply: Reply): Promise<boolean> =>
    reply.status === 206 &&
    isOfVersion(version, reply.headers, NaN) !== false &&
    (await reply.fill(new Uint8Array(2))) === 1;
  return (await request(location, caller, rangeQuestion(size - 1, size + 1), endsThere)) ? size : undefined;
}

/** Only a match with a version that is known can be trusted. It costs no bytes or, where HEAD is refused, one. */
export async function claimedVersion(location: Location, caller: Caller): Promise<Version | undefined> {
  const read = async (reply: Reply): Promise<Version | undefined> => {
    if (reply.status !== 206) return wholeVersion(reply);
    await reply.fill(new Uint8Array(1));
    return reply.range && versionIn(reply.headers, reply.range.size);
  };
  const byHead = isPresigned(location.url) ? undefined : await versionByHead(location, caller);
  return byHead ?? request(location, caller, rangeQuestion(0, 1), read);
}

function wholeVersion({ status, headers }: Reply): Version | undefined {
  return status === 200 ? versionIn(headers, Number(headers.get("content-length") ?? NaN)) : undefined;
}

/** Undefined on any failure. After a cancel, the next request fails. */
function versionByHead(location: Location, caller: Caller): Promise<Version | undefined> {
  // Node would ask for compression. A browser ignores the header.
  const question = { method: "HEAD", headers: { "accept-encoding": "identity" } } as const;
  return request(location, withoutRetries(caller), question, wholeVersion).catch(() => undefined);
}

export function withoutRetries(caller: Caller): Caller {
  return { ...caller, limits: { ...caller.limits, http_retries: 0 } };
}
