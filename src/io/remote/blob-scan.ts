// A browser hands over a Blob's bytes slowly, and only while the thread that asked is idle. So a query's Blobs are read as
// remote objects are: ahead of it, in large runs, by the network's thread.

import { sumOf } from "../../types/collections.ts";
import { BLOB_GAP_BYTES } from "../blobs.ts";
import type { ByteSource } from "../source.ts";
import { network } from "./link.ts";
import type { ExpectedRange, Step } from "./protocol.ts";
import type { Visit, Visits } from "./visit.ts";

/** Less than this is a few reads, which the workers do as soon by themselves. */
const MIN_LENT_BYTES = 2 ** 21;
/** A join may show that a later scan can do without its bytes, so no more than these are read before it starts. */
const HEAD_START_BYTES = 2 ** 25;

type Announcement = () => (readonly ExpectedRange[])[];

/** Starts the thread that will read a large Blob, so that its first query need not wait for that. */
export function prepareToRead(file: ByteSource): void {
  if (file.kind === "blob" && file.size >= MIN_LENT_BYTES) network();
}

function stepsOf({ kind, identity }: ByteSource, plan: Announcement): Step[] {
  return kind === "blob" ? plan().flatMap((ranges) => (ranges.length > 0 ? { identity, ranges } : [])) : [];
}

/** With the read itself counted as the bytes that it is worth. */
function costOf({ ranges }: Step): number {
  return BLOB_GAP_BYTES + sumOf(ranges, ({ from, to }) => to - from);
}

function lentTo(visit: Visit, { name, size, identity }: ByteSource): ByteSource {
  return { kind: "remote", name, size, identity, visit: visit.id };
}

/** The first bytes of a query's scans, which are read while the earlier pipelines are compiled and run. */
export class HeadStart {
  /** By identity, the files of which all that will be read has been asked for. */
  private readonly whole = new Set<string>();
  private readonly files: ByteSource[] = [];
  private readonly steps: Step[] = [];
  private visit: Visit | undefined;
  private bytes = 0;

  get isFull(): boolean {
    return this.bytes >= HEAD_START_BYTES;
  }

  /** For each scan, in the order in which they will run. */
  readonly announce = (file: ByteSource, plan: Announcement): ByteSource => {
    this.files.push(file);
    for (const step of stepsOf(file, plan)) {
      if (this.isFull) break;
      this.steps.push(step);
      this.bytes += costOf(step);
    }
    if (this.isFull) this.whole.delete(file.identity);
    else this.whole.add(file.identity);
    return file;
  };

  async start(visits: Visits): Promise<void> {
    if (this.bytes < MIN_LENT_BYTES) return;
    this.visit = visits.begin("local");
    await this.visit.lend(this.files);
    this.visit.prefetch(this.steps);
  }

  /** Undefined unless a scan of the file needs no reading ahead of its own. */
  sourceFor(file: ByteSource): ByteSource | undefined {
    return this.visit && this.whole.has(file.identity) ? lentTo(this.visit, file) : undefined;
  }
}

/** Has the Blobs of one scan read ahead of it. */
export class BlobScan {
  private readonly visits: Visits;
  private readonly headStart: HeadStart | undefined;
  private readonly steps: Step[] = [];
  private readonly lent: ByteSource[] = [];
  private visit: Visit | undefined;
  private bytes = 0;

  constructor(visits: Visits, headStart: HeadStart | undefined) {
    this.visits = visits;
    this.headStart = headStart;
  }

  readonly announce = (file: ByteSource, plan: Announcement): ByteSource => {
    const asked = this.headStart?.sourceFor(file);
    if (asked) return asked;
    const steps = stepsOf(file, plan);
    this.bytes += sumOf(steps, costOf);
    if (steps.length === 0 || this.bytes < MIN_LENT_BYTES) return file;
    for (const step of steps) this.steps.push(step);
    this.lent.push(file);
    return lentTo((this.visit ??= this.visits.begin("local")), file);
  };

  /** Once every file has been announced. */
  start(mayStopEarly: boolean): Promise<void> | undefined {
    this.visit?.expect(this.steps, mayStopEarly);
    return this.visit?.lend(this.lent);
  }
}
