import type { Stage } from "../../expr/stage.ts";
import type { Value } from "../../jit/value.ts";
import type { Arena } from "../../storage/memory/heap.ts";
import type { Address } from "../../storage/memory/memory.ts";
import { allocateZeroed } from "../../storage/memory/runtime.ts";
import { type Owner, type Slice, SlicePass, type StagedSlice } from "../pipeline/slices.ts";
import { type Buckets, countEntries, type Entries, Entry, scatterEntries, spreadOf } from "./entries.ts";
import type { Depth, KeyWords } from "./key-words.ts";

/** As many entries as one worker sorts in its cache. */
export const LOCAL_ENTRIES = 65536;
/** Several workers want several buckets each, but none so small that splitting it costs more than sorting it. */
const BUCKETS_PER_WORKER = 4;
const MIN_BUCKET_LIMIT = 8192;
/** Fewer entries are sorted by one worker even if their keys are long. */
const MIN_SHARED_ENTRIES = 32768;
/** Neighbouring buckets are sorted together up to this size. */
const BATCH_ENTRIES = 4096;
const DIGIT_BITS = 10;

/** What the workers and the splitter tell each other about a slice. */
const Note = { min: 0, max: 8, word: 16, offset: 20, startsRun: 24, isUnsorted: 28, shift: 32, counters: 40 } as const;
const NOTE_BYTES = Note.counters + 4 * 2 ** DIGIT_BITS;

/** Entries that are equal in all their keys' words before `depth`. */
interface Run {
  readonly from: number;
  readonly to: number;
  readonly depth: Depth<number>;
  /** They still have the word before. */
  readonly isStale?: boolean;
}

interface SlicedRun extends Run {
  readonly slices: readonly Slice[];
}

export function depthIn(note: Value): Depth {
  return { word: note.load("i32", Note.word), offset: note.load("i32", Note.offset) };
}

export function entriesOf(array: Value, { start, end }: StagedSlice): Entries {
  return { first: array.to("ptr").at(start, Entry.bytes), end: array.to("ptr").at(end, Entry.bytes) };
}

function bucketsIn(note: Value): Buckets {
  return { min: note.load("u64", Note.min), shift: note.load("i32", Note.shift), counters: note.add(Note.counters) };
}

type Step = (stage: Stage, own: Entries, note: Value, spare: Entries) => void;

/**
 * The first digits of a radix sort, on which all workers work together however skewed the keys are. It deals entries
 * into buckets by the highest bits in which they differ, until each bucket is small enough for one worker.
 */
export class Splitter {
  entries: Address;
  private spare: Address | undefined;
  private readonly owner: Owner;
  private readonly keys: KeyWords;
  private readonly count: number;
  /** The most entries that are left to one worker. */
  private readonly limit: number;
  private readonly notes: Arena;
  private readonly passes = new Map<string, SlicePass<"entries" | "spare">>();
  private readonly small: Slice[] = [];

  constructor(owner: Owner, keys: KeyWords, entries: Address, count: number) {
    this.owner = owner;
    this.keys = keys;
    this.entries = entries;
    this.count = count;
    const { threads } = owner.context.settings;
    const share = Math.max(MIN_BUCKET_LIMIT, Math.ceil(count / (BUCKETS_PER_WORKER * threads)));
    const isShared = threads > 1 && count > (keys.isOneWord ? LOCAL_ENTRIES : MIN_SHARED_ENTRIES);
    this.limit = isShared ? Math.min(share, LOCAL_ENTRIES) : LOCAL_ENTRIES;
    this.notes = owner.context.createArena();
  }

  /** Returns the slices that are left to sort for the first `wanted` entries, longest first, with notes for `depthIn`. */
  async split(wanted: number): Promise<Slice[]> {
    const { count } = this;
    const all = { from: 0, to: count, depth: { word: 0, offset: 0 } };
    if (count <= this.limit) return count > 1 ? [...this.sliced(all).slices] : [];
    const isWanted = ({ from }: Run | Slice): boolean => from < wanted;
    for (let runs: Run[] = [all]; runs.length > 0;)
      runs = (await this.splitOnce(runs.map((run) => this.sliced(run)))).filter(isWanted);
    return this.small.filter(isWanted).sort((x, y) => y.to - y.from - (x.to - x.from));
  }

  close(): void {
    for (const pass of this.passes.values()) pass.close();
    this.owner.context.releaseArena(this.notes);
    if (this.spare) this.owner.context.heap.free(this.spare);
  }

  /** Returns the runs that are still too large. */
  private async splitOnce(runs: readonly SlicedRun[]): Promise<Run[]> {
    const { keys } = this;
    const { heap, arena } = this.owner.context;
    const stale = runs.filter(({ isStale }) => isStale);
    await this.step("sort_next_word", stale, (stage, own, note) => keys.load(stage, own, depthIn(note)));
    await this.step("sort_spread", runs, measure);
    const spreads = runs.map((run) => this.chooseBuckets(run));
    const tied = spreads.flatMap(({ run, min, max }) =>
      min === max ? { from: run.from, to: run.to, depth: keys.next(run.depth, min), isStale: true } : [],
    );
    const open = spreads.filter(({ min, max, isSorted }) => min !== max && !(isSorted && keys.isOneWord));
    const counted = open.map(({ run }) => run);
    const unsorted = open.flatMap(({ run, isSorted }) => (isSorted ? [] : run));

    await this.step("sort_count", counted, (_, own, note) => countEntries(own, bucketsIn(note)));
    if (unsorted.length > 0) this.spare ??= heap.allocate(arena, this.count * Entry.bytes);
    const large = open.flatMap(({ run, shift }) => this.placeBuckets(run, shift === 0 && keys.isOneWord));
    await this.step("sort_scatter", unsorted, (_, own, note) => scatterEntries(own, bucketsIn(note)));
    if (unsorted[0]?.from === 0 && unsorted[0].to === this.count)
      [this.entries, this.spare] = [this.spare!, this.entries];
    else
      await this.step("sort_copy", unsorted, (_, own, _note, { first }) =>
        own.first.copyFrom(first, own.end.sub(own.first)),
      );
    return [...large, ...tied.filter(({ depth }) => depth.word < keys.length)];
  }

  /** A step is compiled when it is first needed. */
  private async step(name: string, runs: readonly SlicedRun[], body: Step): Promise<void> {
    if (runs.length === 0) return;
    if (!this.passes.has(name)) {
      const pass = new SlicePass<"entries" | "spare">(
        this.owner,
        name,
        this.count,
        (stage, slice, param) =>
          body(stage, entriesOf(param("entries"), slice), slice.note, entriesOf(param("spare"), slice)),
        LOCAL_ENTRIES,
      );
      this.passes.set(name, pass);
    }
    const slices = runs.flatMap((run) => run.slices);
    await this.passes.get(name)!.runOn(slices, { entries: this.entries, spare: this.spare ?? 0 });
  }

  private sliced(run: Run): SlicedRun {
    const { heap } = this.owner.context;
    const slices: Slice[] = [];
    for (let from = run.from; from < run.to; from += this.limit) {
      const note = allocateZeroed(heap, this.notes, NOTE_BYTES);
      heap.setWord(note + Note.word, run.depth.word);
      heap.setWord(note + Note.offset, run.depth.offset);
      heap.setWord(note + Note.startsRun, Number(from === run.from));
      slices.push({ from, to: Math.min(from + this.limit, run.to), note });
    }
    return { ...run, slices };
  }

  private chooseBuckets(run: SlicedRun): {
    run: SlicedRun;
    min: bigint;
    max: bigint;
    shift: number;
    isSorted: boolean;
  } {
    const { heap } = this.owner.context;
    const all = (field: number): bigint[] => run.slices.map(({ note }) => heap.view.getBigUint64(note + field, true));
    const min = all(Note.min).reduce((x, y) => (x < y ? x : y));
    const max = all(Note.max).reduce((x, y) => (x > y ? x : y));
    const shift = Math.max(0, (max - min).toString(2).length - DIGIT_BITS);
    for (const { note } of run.slices) {
      heap.view.setBigUint64(note + Note.min, min, true);
      heap.setWord(note + Note.shift, shift);
    }
    return { run, min, max, shift, isSorted: run.slices.every(({ note }) => !heap.word(note + Note.isUnsorted)) };
  }

  /** Turns the slices' counts into the places of their entries. Notes the small buckets, and returns the others. */
  private placeBuckets({ from: first, depth, slices }: SlicedRun, isFinal: boolean): Run[] {
    const { words } = this.owner.context.heap;
    const large: Run[] = [];
    let [batch, to] = [first, first];
    const endBatch = (end: number): void => {
      if (end - batch > 1 && !isFinal) this.small.push({ from: batch, to: end, note: slices[0]!.note });
      batch = end;
    };
    for (let bucket = 0; bucket < 2 ** DIGIT_BITS; bucket++) {
      const from = to;
      for (const { note } of slices) {
        const counter = ((note + Note.counters) >>> 2) + bucket;
        const entries = words[counter]! / Entry.bytes;
        words[counter] = (this.spare ?? 0) + to * Entry.bytes;
        to += entries;
      }
      if (to - batch > BATCH_ENTRIES) endBatch(from);
      if (to - from <= this.limit) continue;
      if (!isFinal) large.push({ from, to, depth });
      batch = to;
    }
    endBatch(to);
    return large;
  }
}

/** A slice also looks at the entry before it, if that is of its run. */
function measure({ b }: Stage, own: Entries, note: Value): void {
  const previous = b.select(note.load("i32", Note.startsRun).asBool(), own.first, own.first.add(-Entry.bytes));
  const { min, max, isUnsorted } = spreadOf(own, previous.load("u64", Entry.word));
  note.store(min, Note.min);
  note.store(max, Note.max);
  note.store(isUnsorted.to("i32"), Note.isUnsorted);
}
