import type { ByteRange } from "../byte-range.ts";
import { append, partitionPoint, sumOf } from "../../types/collections.ts";
import type { ReadAheadHints, Step } from "./protocol.ts";

export const WINDOW_BYTES = 48 * 2 ** 20;
const WINDOW_RANGES = 1024;
/** A query that stops early often does so within these. */
const FIRST_ROWS_BYTES = 4 * 2 ** 20;
/** A doubtful column is fetched ahead while the scan reads this share of it, and by a multiple of what it has read. */
const MIN_READ_SHARE = 1 / 3;
/** Local bytes cost no traffic, and are read soonest when many are asked for at once. */
const DOUBTFUL_LEAD = { remote: 8, local: 48 };
/** So many reads within one range are a walk through its pages. */
const WALK_READS = 8;

export type Fetches = Map<string, ByteRange[]>;

interface Column {
  /** In the steps that the scan has reached. */
  offeredBytes: number;
  readBytes: number;
}

interface Planned extends ByteRange {
  readonly identity: string;
  readonly step: number;
  readonly column: Column | undefined;
  reads: number;
  readTo: number;
  askedTo: number;
}

/** Follows a scan through the steps that it planned, and says what to fetch so that the workers find it there. */
export class ReadAhead {
  private readonly steps: readonly (readonly Planned[])[];
  /** By object, in the order of their offsets. */
  private readonly ranges = new Map<string, Planned[]>();
  private readonly mayStopEarly: boolean;
  private readonly doubtfulLead: number;
  private reached = -1;
  private firstUnasked = 0;
  private readBytes = 0;

  constructor(steps: readonly Step[], { mayStopEarly, place }: ReadAheadHints) {
    const columns: Column[] = [];
    this.mayStopEarly = mayStopEarly;
    this.doubtfulLead = DOUBTFUL_LEAD[place];
    this.steps = steps.map(({ identity, ranges }, step) =>
      ranges.map(({ from, to, doubtfulColumn: at }) => {
        const column = at === undefined ? undefined : (columns[at] ??= { offeredBytes: 0, readBytes: 0 });
        return { identity, step, from, to, column, reads: 0, readTo: from, askedTo: from };
      }),
    );
    for (const range of this.steps.flat()) append(this.ranges, range.identity, range);
    for (const ranges of this.ranges.values()) ranges.sort((x, y) => x.from - y.from);
  }

  after(identity: string, reads: readonly ByteRange[]): Fetches {
    let earliest = Infinity;
    for (const read of reads)
      for (const range of overlapping(this.ranges.get(identity) ?? [], read)) {
        const bytes = Math.min(read.to, range.to) - Math.max(read.from, range.from);
        this.reach(range.step);
        earliest = Math.min(earliest, range.step);
        this.readBytes += bytes;
        if (range.column) range.column.readBytes += bytes;
        range.reads++;
        range.readTo = Math.max(range.readTo, Math.min(read.to, range.to));
      }
    return earliest === Infinity || this.isFarAheadOf(earliest) ? new Map() : this.windowFrom(earliest);
  }

  /** Among thousands of small files, this spares most reads a look at the whole window. */
  private isFarAheadOf(step: number): boolean {
    this.firstUnasked = Math.max(this.firstUnasked, step);
    while (this.steps[this.firstUnasked]?.every(({ askedTo, to }) => askedTo === to)) this.firstUnasked++;
    return this.firstUnasked - step > WINDOW_RANGES / 4;
  }

  private reach(step: number): void {
    while (this.reached < step)
      for (const { column, from, to } of this.steps[++this.reached]!) if (column) column.offeredBytes += to - from;
  }

  private windowFrom(first: number): Fetches {
    const due: { range: Planned; to: number }[] = [];
    const leads = new Map<Column, number>();
    // Under a LIMIT the window grows with what has been read, so that little is fetched in vain.
    const window = this.mayStopEarly ? Math.min(WINDOW_BYTES, this.readBytes - FIRST_ROWS_BYTES) : WINDOW_BYTES;
    let [bytes, count, dueBytes] = [0, 0, 0];
    let step = first;
    for (; step < this.steps.length && (step === first || (bytes < window && count < WINDOW_RANGES)); step++) {
      const likely = this.steps[step]!.filter((range) => isLikely(range, leads, this.doubtfulLead));
      const stepBytes = sumOf(likely, ({ from, to }) => to - from);
      for (const range of likely) {
        // The columns of a huge row group share the window, and move on together.
        const lead = Math.ceil((range.to - range.from) * Math.min(1, WINDOW_BYTES / stepBytes));
        const to = Math.min(range.to, range.readTo + lead);
        if (to <= range.askedTo) continue;
        due.push({ range, to });
        dueBytes += to - range.askedTo;
      }
      [bytes, count] = [bytes + stepBytes, count + this.steps[step]!.length];
    }
    // The window moves in strides, which lets neighbours share a request.
    const isPressing = due.some(({ range }) => range.step <= this.reached + 1 && range.askedTo <= range.readTo);
    const fetches: Fetches = new Map();
    if (!isPressing && dueBytes < bytes / 4 && step < this.steps.length) return fetches;
    for (const { range, to } of due) {
      append(fetches, range.identity, { from: range.askedTo, to });
      range.askedTo = to;
    }
    return fetches;
  }
}

/** `leads` has the bytes of each column that the window holds so far. */
function isLikely({ column, reads, from, to }: Planned, leads: Map<Column, number>, mostLead: number): boolean {
  if (!column || reads >= WALK_READS) return true;
  const lead = leads.get(column) ?? 0;
  leads.set(column, lead + to - from);
  return column.readBytes >= MIN_READ_SHARE * column.offeredBytes && lead < mostLead * column.readBytes;
}

function overlapping(sorted: readonly Planned[], { from, to }: ByteRange): Planned[] {
  const first = partitionPoint(sorted.length, (i) => sorted[i]!.to > from);
  return from < to
    ? sorted.slice(
        first,
        partitionPoint(sorted.length, (i) => sorted[i]!.from >= to),
      )
    : [];
}
