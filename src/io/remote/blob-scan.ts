import { BLOB_GAP_BYTES } from "../blobs.ts";
import type { ByteSource } from "../source.ts";
import type { ExpectedRange, Step } from "./protocol.ts";
import type { Visit, Visits } from "./visit.ts";

/** Less than this is a few reads, which the workers do as soon by themselves. */
const MIN_BYTES = 2 ** 21;

/**
 * A browser reads a Blob in another process, takes a millisecond for each read, and hands over bytes only while the thread
 * that asked is idle. So a scan's Blobs are read as remote objects are: ahead of it, in large runs, by the network's thread.
 */
export class BlobScan {
  private readonly visits: Visits;
  private readonly steps: Step[] = [];
  private readonly lent: ByteSource[] = [];
  private visit: Visit | undefined;
  /** Of the files so far, with each read counted as the bytes that it is worth. */
  private bytes = 0;

  constructor(visits: Visits) {
    this.visits = visits;
  }

  readonly announce = (file: ByteSource, plan: () => (readonly ExpectedRange[])[]): ByteSource => {
    const planned = file.kind === "blob" ? plan().filter((ranges) => ranges.length > 0) : [];
    for (const ranges of planned) this.bytes += ranges.reduce((sum, { from, to }) => sum + to - from, BLOB_GAP_BYTES);
    if (planned.length === 0 || this.bytes < MIN_BYTES) return file;
    const { name, size, identity } = file;
    this.visit ??= this.visits.begin();
    for (const ranges of planned) this.steps.push({ identity, ranges });
    this.lent.push(file);
    return { kind: "remote", name, size, identity, visit: this.visit.id };
  };

  /** Once every file has been announced. */
  start(mayStopEarly: boolean): Promise<void> | undefined {
    this.visit?.expect(this.steps, { mayStopEarly, place: "local" });
    return this.visit?.lend(this.lent);
  }
}
