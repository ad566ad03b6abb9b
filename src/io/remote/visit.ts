import { noTraffic } from "../../types/api/traffic.ts";
import { cancelled, unwrap } from "../../types/diagnostic.ts";
import type { ByteSource } from "../source.ts";
import { network } from "./link.ts";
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
import { VersionChecks } from "./version-checks.ts";

let lastVisit = 0;

/** One statement's use of the network. It sees one version of each object, and `close` aborts all that it has asked for. */
export class Visits {
  /** False for a statement that must only read, or that has run before. */
  readonly mayChange: boolean;
  readonly versions = new VersionChecks();
  private readonly limits: Limits;
  private readonly visits: Visit[] = [];
  /** By `requestKey`. */
  private readonly opened = new Map<string, Promise<Opened>>();
  private readonly waiting = new Set<() => void>();
  private isClosed = false;
  /** Few statements need one, and it is costly beside a short query. */
  private closing: AbortController | undefined;

  constructor(limits: Limits, mayChange = false) {
    this.limits = limits;
    this.mayChange = mayChange;
  }

  /** Is aborted by `close`. */
  get signal(): AbortSignal {
    return this.isClosed ? AbortSignal.abort() : (this.closing ??= new AbortController()).signal;
  }

  begin(place: ReadAheadHints["place"] = "remote"): Visit {
    if (this.isClosed) throw cancelled();
    const visit = new Visit(this, place);
    this.visits.push(visit);
    void network().begin(visit.id, this.limits);
    return visit;
  }

  /** For a `Visit`. */
  open(visit: number, location: Location, listed: Version | undefined): Promise<Opened> {
    const open = async (): Promise<Opened> => {
      const opened = unwrap(await network().open(visit, location, listed, this.versions.offerToPresume()));
      if (opened.presumed) this.versions.add(key, network().isCurrent(visit, location, opened.presumed));
      return opened;
    };
    const key = requestKey(location);
    if (!this.opened.has(key)) this.opened.set(key, open());
    return this.opened.get(key)!;
  }

  /** Brings each visit's `traffic` up to date, and waits until the disk cache has what came. */
  async settle(): Promise<void> {
    for (const { id, place, traffic } of this.visits)
      if (place === "remote") Object.assign(traffic, await network().traffic(id));
  }

  async clearCache(): Promise<void> {
    await network().clearCache();
  }

  /** For work that other statements may share, such as unpacking a file. It goes on, but a cancel does not wait for it. */
  untilClosed<T>(work: Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      const leave = (): void => reject(cancelled());
      void work.then(resolve, reject).finally(() => this.waiting.delete(leave));
      if (this.isClosed) leave();
      else this.waiting.add(leave);
    });
  }

  close(): void {
    this.isClosed = true;
    this.closing?.abort();
    for (const leave of this.waiting) leave();
    for (const { id } of this.visits.splice(0)) void network().end(id);
  }
}

/** The listing, opening and reading of the files that one table of a query stands for. */
export class Visit {
  readonly id = ++lastVisit;
  readonly traffic = noTraffic();
  readonly place: ReadAheadHints["place"];
  private readonly visits: Visits;

  constructor(visits: Visits, place: ReadAheadHints["place"]) {
    this.visits = visits;
    this.place = place;
  }

  async list(bucket: Location, prefix: string, isDeep: boolean): Promise<Listed[]> {
    return unwrap(await network().list(this.id, bucket, prefix, isDeep));
  }

  async open(location: Location, listed?: Version): Promise<ByteSource & { kind: "remote" }> {
    const { identity, size } = await this.visits.open(this.id, location, listed);
    return { kind: "remote", name: location.name, identity, size, visit: this.id };
  }

  /** Has local files read as objects of this visit. */
  lend(files: readonly ByteSource[]): Promise<void> {
    return network().borrow(this.id, files);
  }

  /** Nothing is fetched until the scan's first read. */
  expect(steps: readonly Step[], mayStopEarly: boolean): void {
    void network().expect(this.id, steps, { mayStopEarly, place: this.place });
  }

  prefetch(steps: readonly Step[]): void {
    void network().prefetch(this.id, steps);
  }
}
