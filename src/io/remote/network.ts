import { expose, transfer } from "comlink";
import type { Traffic } from "../../types/api/traffic.ts";
import { cancelled, type ErrorCode, type Outcome, outcomeOf } from "../../types/diagnostic.ts";
import type { ByteRange } from "../byte-range.ts";
import { type ByteSource, newIdentity } from "../source.ts";
import { DiskCache } from "./disk-cache.ts";
import { changed } from "./failures.ts";
import { listObjects } from "./listing.ts";
import { RemoteObject } from "./object.ts";
import { claimedVersion, probe, type Probed, withoutRetries } from "./probe.ts";
import {
  type Limits,
  type Listed,
  type Location,
  type Opened,
  type ReadAheadHints,
  requestKey,
  type Step,
  type Version,
} from "./protocol.ts";
import { ReadAhead } from "./read-ahead.ts";
import { Reader } from "./reader.ts";
import { SequentialReads } from "./sequential-reads.ts";
import { labelOf } from "./versions.ts";

/** What the network's thread offers the others. All requests of a database pass through it, and keys go no further. */
export class Network {
  private readonly readers = new Map<number, Reader>();
  /** By identity. */
  private readonly objects = new Map<string, RemoteObject>();
  private readonly cache = new DiskCache();
  /** An address may hold a key, so an identity has its number instead. The version is the last that was seen there. */
  private readonly addresses = new Map<string, { readonly number: number; version?: Version }>();

  answer(port: MessagePort): void {
    expose(this, port);
  }

  begin(visit: number, limits: Limits): void {
    this.readers.set(visit, new Reader(limits));
  }

  end(visit: number): void {
    const reader = this.readers.get(visit)!;
    this.readers.delete(visit);
    reader.abort(cancelled());
    for (const identity of reader.identities) {
      const object = this.objects.get(identity)!;
      object.leave(reader);
      if (object.readers.size === 0) this.objects.delete(identity);
    }
  }

  list(visit: number, bucket: Location, prefix: string, isDeep: boolean): Promise<Outcome<Listed[]>> {
    return this.runFor(this.readers.get(visit), (reader) => listObjects(bucket, reader, prefix, isDeep));
  }

  /**
   * Asks the server which version it has now, unless a listing has just said. With `mayPresume` it takes the last one that
   * it saw, if the disk cache has that, and the caller must ask `isCurrent`.
   */
  open(visit: number, location: Location, listed: Version | undefined, mayPresume: boolean): Promise<Outcome<Opened>> {
    const open = async (reader: Reader): Promise<Opened> => {
      const address = addressOf(location);
      const known = this.addresses.get(address) ?? { number: this.addresses.size };
      this.addresses.set(address, known);
      const [told, last] = [listed && labelOf(listed) ? listed : undefined, known.version];
      const presumed = mayPresume && !told && (await this.isCached(reader, address, last)) ? last : undefined;
      const given = told ?? presumed;
      const probed = given ? { version: given } : await this.current(reader, location, address);
      if (!presumed) known.version = probed.version;
      const [label, limit] = [labelOf(probed.version), reader.limits.disk_cache_limit];
      const identity = label ? `${label} ${known.number}` : newIdentity();
      const file = label && limit > 0 && !probed.isLocal ? await this.cache.open(address, label, limit) : undefined;
      if (reader.signal.aborted || this.objects.has(identity)) file?.close();
      reader.signal.throwIfAborted();
      if (!this.objects.has(identity)) this.objects.set(identity, new RemoteObject(location, probed, file));
      this.hold(reader, identity).downloader.location = location;
      return { identity, size: probed.version.size, presumed };
    };
    // A table may do without a file that it looks for, such as a version hint.
    return this.runFor(this.readers.get(visit), open, "file-not-found");
  }

  /** One try. Unless the server confirms the version, the visit's reads fail from then on. */
  async isCurrent(visit: number, location: Location, presumed: Version): Promise<boolean> {
    const outcome = await this.runFor(this.readers.get(visit), async (reader) => {
      const version = await claimedVersion(location, withoutRetries(reader));
      if (!version || labelOf(version) !== labelOf(presumed)) throw changed(location);
    });
    return !("error" in outcome);
  }

  borrow(visit: number, files: readonly ByteSource[]): void {
    const reader = this.readers.get(visit);
    if (!reader) return;
    for (const file of files) {
      const { name, size, identity } = file;
      const probed = { version: { size }, whole: file };
      if (!this.objects.has(identity))
        this.objects.set(identity, new RemoteObject({ name, url: "", isS3: false }, probed, undefined));
      this.hold(reader, identity);
    }
  }

  expect(visit: number, steps: readonly Step[], hints: ReadAheadHints): void {
    const reader = this.readers.get(visit);
    if (reader) reader.plan = new ReadAhead(steps, hints);
  }

  /** Fetches at once all that the visit is going to read. */
  prefetch(visit: number, steps: readonly Step[]): void {
    const reader = this.readers.get(visit);
    if (!reader) return;
    reader.plan = new ReadAhead([], { mayStopEarly: false, place: "local" });
    for (const { identity, ranges } of steps) this.hold(reader, identity).prefetch(reader, ranges);
  }

  /** Fills the buffer with the ranges, one after another, and gives it back. */
  async read(
    visit: number,
    identity: string,
    ranges: readonly ByteRange[],
    into: ArrayBuffer,
  ): Promise<Outcome<ArrayBuffer>> {
    // What a format has kept of a file names the visit that first opened it. Then the read is for the latest.
    const caller =
      this.readers.get(visit) ?? ([...(this.objects.get(identity)?.readers ?? [])].at(-1) as Reader | undefined);
    const outcome = await this.runFor(caller, (reader) => this.readAndFetchAhead(reader, identity, ranges, into));
    return "error" in outcome ? outcome : transfer({ value: into }, [into]);
  }

  /** Resolves when what the visit has fetched is on disk. */
  async traffic(visit: number): Promise<Traffic | undefined> {
    const reader = this.readers.get(visit);
    await this.runFor(reader, async (caller) => {
      await this.cache.flushed();
      for (const identity of caller.identities) await this.objects.get(identity)?.saveWhole(caller);
    });
    return reader?.traffic;
  }

  clearCache(): Promise<void> {
    return this.cache.clear();
  }

  private runFor<T>(
    reader: Reader | undefined,
    work: (reader: Reader) => Promise<T>,
    spares?: ErrorCode,
  ): Promise<Outcome<T>> {
    return outcomeOf(() => (reader ? reader.run(() => work(reader), spares) : Promise.reject(cancelled())));
  }

  private async current(reader: Reader, location: Location, address: string): Promise<Probed> {
    if (reader.limits.disk_cache_limit > 0 && (await this.cache.knows(address))) {
      const version = await claimedVersion(location, reader);
      if (await this.isCached(reader, address, version)) return { version: version! };
    }
    return probe(location, reader);
  }

  private async isCached({ limits }: Reader, address: string, version: Version | undefined): Promise<boolean> {
    const label = limits.disk_cache_limit > 0 && version && labelOf(version);
    return label ? this.cache.knows(address, label) : false;
  }

  private hold(reader: Reader, identity: string): RemoteObject {
    const object = this.objects.get(identity);
    if (!object) throw cancelled();
    object.readers.add(reader);
    reader.identities.add(identity);
    return object;
  }

  private readAndFetchAhead(
    reader: Reader,
    identity: string,
    ranges: readonly ByteRange[],
    into: ArrayBuffer,
  ): Promise<void> {
    const object = this.hold(reader, identity);
    for (const [other, ahead] of reader.plan?.after(identity, ranges) ?? [])
      this.hold(reader, other).prefetch(reader, ahead);
    if (reader.plan || ranges.length !== 1) return object.read(reader, ranges, into);
    const sequence = reader.sequences.get(identity) ?? new SequentialReads();
    reader.sequences.set(identity, sequence);
    object.prefetch(reader, sequence.after(ranges[0]!, object.size));
    sequence.pending++;
    return object.read(reader, ranges, into).finally(() => sequence.pending--);
  }
}

/** Presigning an object again leaves it the same object. */
function addressOf({ url, key }: Location): string {
  const unsigned = url.replace(
    /([?&])x-(amz|goog)-(algorithm|credential|date|expires|signedheaders|signature|security-token)=[^&]*/gi,
    "$1",
  );
  return requestKey({ url: unsigned, key });
}
