import type { ByteSource } from "../source.ts";
import type { ExpectedRange, Step } from "./protocol.ts";
import type { Visit, Visits } from "./visit.ts";

/** Less than this is a read or two, which the worker does as soon by itself. */
const MIN_BYTES = 2 ** 20;

/**
 * A browser reads a Blob in another process, takes a millisecond for each read, and hands over bytes only while the thread
 * that asked is idle. So a scan's Blobs are read as remote objects are: ahead of it, in large runs, by the network's thread.
 */
export class BlobScan {
  private readonly visits: Visits;
  private readonly steps: Step[] = [];
  private readonly lent: Promise<void>[] = [];
  private visit: Visit | undefined;

  constructor(visits: Visits) {
    this.visits = visits;
  }

  readonly announce = (file: ByteSource, plan: () => (readonly ExpectedRange[])[]): ByteSource => {
    const planned = file.kind === "blob" ? plan() : [];
    if (planned.flat().reduce((sum, { from, to }) => sum + to - from, 0) < MIN_BYTES) return file;
    const { name, size, identity } = file;
    const visit = (this.visit ??= this.visits.begin());
    for (const ranges of planned) this.steps.push({ identity, ranges });
    this.lent.push(visit.lend(file));
    return { kind: "remote", name, size, identity, visit: visit.id };
  };

  /** Once every file has been announced. */
  start(mayStopEarly: boolean): Promise<unknown> | undefined {
    this.visit?.expect(this.steps, { mayStopEarly, place: "local" });
    return this.visit && Promise.all(this.lent);
  }
}
