import { readRange } from "../../io/ranges.ts";
import type { Arena, Heap } from "../../storage/memory/heap.ts";
import type { Checkpoint, Morsel, Part, ReadMorsel, ScanMeter } from "../../storage/scan/morsel.ts";
import { typeName } from "../../types/sql-type.ts";
import { quoteExcerpt } from "../../types/text/parse.ts";
import { errorAt, hasAt, type Problem } from "./content.ts";
import { ColumnConversion, type Converter } from "./convert.ts";
import { Slot, type TextSource, type TextSyntax, type TextTable } from "./source.ts";
import { OVERHANG_BYTES, Split, splitRange, type Splitter, Stop } from "./split.ts";

const WAIT_MS = 1;
/** So many places where a record may start are tried, each on this many bytes. */
const [MAX_TRIES, TRIAL_BYTES] = [32, 2048];
/** Every column of a block of rows is converted before the next block, while its bytes are in the first-level cache. */
const [BLOCK_BYTES, MIN_BLOCK_ROWS] = [2 ** 14, 64];

const converters = new WeakMap<TextSource, readonly Converter[]>();

export function textMorselReader<Table extends TextTable>(syntax: TextSyntax<Table>): ReadMorsel<TextSource<Table>> {
  return async (heap, source, morsel, checkpoint = () => undefined, meter): Promise<Morsel> => {
    const arena = heap.createArena();
    try {
      const parts = await new SliceReader(heap, arena, syntax, source, morsel).read(checkpoint, meter);
      return { parts, release: () => heap.release(arena) };
    } catch (error) {
      heap.release(arena);
      throw error;
    }
  };
}

/**
 * Only the slice before it can tell where a slice's first record starts, as a line break may be inside quotes. So each
 * worker splits from a likely start at once, then hears the true one, and splits again if the two differ.
 */
class SliceReader<Table extends TextTable> {
  readonly heap: Heap;
  readonly arena: Arena;
  private readonly syntax: TextSyntax<Table>;
  private readonly source: TextSource<Table>;
  private readonly splitter: Splitter;
  private readonly slot: number;
  private readonly from: number;
  private readonly to: number;

  constructor(heap: Heap, arena: Arena, syntax: TextSyntax<Table>, source: TextSource<Table>, morsel: number) {
    this.heap = heap;
    this.arena = arena;
    this.syntax = syntax;
    this.source = source;
    this.splitter = syntax.splitter(source.table);
    this.slot = source.slots + morsel * Slot.bytes;
    this.from = source.table.start + morsel * source.sliceBytes;
    this.to = Math.min(source.table.file.size, this.from + source.sliceBytes);
  }

  async read(checkpoint: Checkpoint, meter: ScanMeter | undefined): Promise<Part[]> {
    const { table, positions } = this.source;
    let since = performance.now();
    const split = await this.split(checkpoint);
    if (!split) return [];
    meter?.("read", since, split.rowCount * positions.length, split.end - split.start);
    since = performance.now();
    const conversions = this.converters().map(
      (converter, i) => new ColumnConversion(split, this.arena, table.zone, converter, positions[i]!),
    );
    const dropped = new Set<number>();
    const blockRows = Math.max(MIN_BLOCK_ROWS, Math.ceil(BLOCK_BYTES / table.meanRowBytes));
    for (let first = 0; first < split.rowCount; first += blockRows) {
      const end = Math.min(split.rowCount, first + blockRows);
      for (const [i, column] of conversions.entries())
        for (let row = column.convert(first, end); row < end; row = column.convert(row + 1, end)) {
          await this.refuseUnlessIgnored(split, row, positions[i]!);
          dropped.add(row);
        }
      const pause = checkpoint();
      if (pause) await pause;
    }
    meter?.("decode", since, split.rowCount * positions.length, 0);
    const columns = conversions.map(({ chunk }) => chunk);
    const parts: Part[] = [];
    let from = 0;
    for (const to of [...[...dropped].sort((x, y) => x - y), split.rowCount]) {
      if (from < to) parts.push({ columns, from, to });
      from = to + 1;
    }
    return parts;
  }

  private converters(): readonly Converter[] {
    const { source, syntax } = this;
    if (!converters.has(source))
      converters.set(
        source,
        source.positions.map((at) => syntax.converter(source.table, at)),
      );
    return converters.get(source)!;
  }

  private async refuseUnlessIgnored(split: Split, row: number, position: number): Promise<void> {
    const { columns, ignoresErrors } = this.source.table;
    const { name, type, isGuess } = columns[position]!;
    if (ignoresErrors && !isGuess) return;
    const cell = split.text(row, position);
    await this.fail({
      at: split.offsetOf(row),
      cause: `has ${quoteExcerpt(this.syntax.excerpt?.(cell) ?? cell)} in the ${typeName(type)} column "${name}"`,
      code: isGuess ? "stale-plan" : "conversion",
      hint: this.syntax.mismatchHint,
    });
  }

  /** Undefined if an earlier record runs through the whole slice. */
  private async split(checkpoint: Checkpoint): Promise<Split | undefined> {
    const isFirst = this.slot === this.source.slots;
    let split = isFirst ? undefined : await this.speculate();
    const start = isFirst ? this.from : await this.trueStart(checkpoint);
    if (start >= this.to && !isFirst) split = undefined;
    else if (split?.start !== start || split.stop === Stop.needsBytes)
      split = await splitRange(this, this.source.table.file, this.splitter, start, this.to);
    if (split?.problem) await this.fail(split.problem);
    const [words, word] = [new Int32Array(this.heap.bytes.buffer), (this.slot + Slot.overhang) >>> 2];
    Atomics.store(words, word, (split?.end ?? start) - this.to + 1);
    Atomics.notify(words, word);
    return split;
  }

  private async speculate(): Promise<Split | undefined> {
    const { heap, arena, splitter, from, to } = this;
    const { file, landmark } = this.source.table;
    const bytes = await readRange(file, from - 1, Math.min(file.size, to + OVERHANG_BYTES));
    const wanted = new TextEncoder().encode(landmark);
    const near = bytes.subarray(0, Math.min(OVERHANG_BYTES, to - from));
    const splitAt = (at: number, length = Infinity): Split =>
      new Split(heap, arena, splitter, bytes.subarray(at + 1, at + 1 + length), [from + at, to, file.size]);
    for (let [at, tries] = [-1, 0]; tries < MAX_TRIES && (at = near.indexOf(wanted[0]!, at + 1)) >= 0;) {
      if (!hasAt(bytes, at, wanted)) continue;
      // A start amid a record soon leads to a fault.
      if (splitAt(at, TRIAL_BYTES).stop < Stop.fault) return splitAt(at);
      tries++;
    }
    return undefined;
  }

  /** Morsels are claimed in order, so a worker has the one before. If that fails, the checkpoint throws. */
  private async trueStart(checkpoint: Checkpoint): Promise<number> {
    const [words, word] = [new Int32Array(this.heap.bytes.buffer), (this.slot - Slot.bytes + Slot.overhang) >>> 2];
    while (Atomics.load(words, word) === 0) {
      Atomics.wait(words, word, 0, WAIT_MS);
      await checkpoint();
    }
    return this.from + Atomics.load(words, word) - 1;
  }

  private async fail(problem: Problem): Promise<never> {
    const { table, lessons } = this.source;
    if (problem.code !== "stale-plan") throw await errorAt(table.file, problem);
    // Learning from the same record again would never end.
    if (lessons.includes(problem.at)) throw await errorAt(table.file, { ...problem, code: "conversion" });
    this.heap.setWord(this.slot + Slot.mismatch, problem.at - this.from + 1);
    throw await errorAt(table.file, { ...problem, hint: "Run the query again, and its columns will allow for that." });
  }
}
