import type { Heap } from "../../../storage/memory/heap.ts";
import type { Address } from "../../../storage/memory/memory.ts";
import { isWorthTrying, maxShareWorthPicking, noteTry, type Sieve, Trial } from "../../../storage/scan/sieve.ts";
import { testEntries } from "./entry-test.ts";
import { positionsOfFlags } from "../kernels/pick.ts";
import { byteRequestFor, type Loader, sharedBytesOf } from "./loader.ts";
import { rangesOf } from "./make-piece.ts";
import type { MorselFile } from "./morsel-file.ts";
import type { Cell, Segment } from "./segment.ts";
import type { ScannedLeaf } from "../source.ts";
import type { Dictionary } from "../decode/value-decoder.ts";
import { WantedPages } from "./wanted-pages.ts";

/** Rows are judged by their codes when there are this many to each entry. */
const MIN_ROWS_PER_ENTRY = 4;

/** Whether the last morsel that was sieved read all its bytes in the end. */
function isLikelyToNeedAll(heap: Heap, [first]: readonly Sieve[]): boolean {
  return !first || heap.word(first.trials + Trial.readingLate) > 0;
}

/** Narrows a morsel's segments to the rows that pass its sieves, and loads every column for those. */
export class Sifter {
  private readonly file: MorselFile;
  private readonly loader: Loader;
  private readonly sieves: readonly Sieve[];
  private readonly flagsOfEntries = new Map<Cell, Dictionary>();
  private segments: readonly Segment[];

  constructor(file: MorselFile, loader: Loader, sieves: readonly Sieve[], segments: readonly Segment[]) {
    this.file = file;
    this.loader = loader;
    this.sieves = sieves;
    this.segments = segments;
  }

  async sift(): Promise<void> {
    const { heap } = this.file;

    // Where a read is slow to start, one is better than several.
    if (this.file.isSlowToStart && isLikelyToNeedAll(heap, this.sieves)) {
      const own = this.uncachedCells().filter((cell) => sharedBytesOf(cell) === 0);
      this.file.readAhead(own.flatMap(rangesOf));
    }
    await this.byDictionaries();
    for (const sieve of this.sieves) await this.byRows(sieve);
    await this.loader.load(this.segments.flatMap(({ cells }) => cells));
    noteTry(heap, this.sieves[0]!.trials + Trial.readingLate, this.segments.length === 0 || this.loader.hasSparedBytes);
  }

  private uncachedCells(): Cell[] {
    return this.segments.flatMap(({ cells }) => cells.filter((cell) => !cell.values && !this.loader.isCached(cell)));
  }

  private async byDictionaries(): Promise<void> {
    const { file } = this;
    const uncached = this.uncachedCells();
    const tests = this.sieves.flatMap((sieve) => {
      const [place, other] = sieve.columns;
      const cells = uncached.filter(
        ({ of }) => of.place === place && other === undefined && of.chunk.dictionaryBytes > 0,
      );
      const isTried =
        cells.length > 0 &&
        (judgesByCodes(sieve, cells[0]!) || isWorthTrying(file.heap, sieve.trials + Trial.dictionaries));
      return isTried ? cells.map((cell) => ({ sieve, cell })) : [];
    });
    const slices = await file.read(
      tests.map(({ cell: { of, segment } }) => {
        const { from, dictionaryBytes } = of.chunk;
        return { ranges: [{ from, to: from + dictionaryBytes }], values: 0, account: segment.account };
      }),
    );
    for (const [i, { sieve, cell }] of tests.entries()) {
      const { segment } = cell;
      if (segment.count === 0) continue;
      const { passesAny, flags } = await testEntries(file, sieve, cell, slices[i]![0]!);
      noteTry(file.heap, sieve.trials + Trial.dictionaries, !passesAny);
      if (!passesAny) segment.drop("dictionary");
      else if (flags && judgesByCodes(sieve, cell) && flags.count * MIN_ROWS_PER_ENTRY <= segment.count)
        this.flagsOfEntries.set(cell, flags);
    }
    this.segments = this.segments.filter(({ count }) => count > 0);
  }

  private async byRows(sieve: Sieve): Promise<void> {
    const { heap, arena } = this.file;
    const cellsOf = ({ cells }: Segment): Cell[] => sieve.columns.map((place) => cells[place]!);
    const byCodes = this.segments
      .map((segment) => cellsOf(segment)[0]!)
      .filter((cell) => sieve.columns.length === 1 && this.canJudgeByCodes(cell));
    const later = this.uncachedCells().filter(({ of }) => !sieve.columns.includes(of.place));
    const byValues = this.segments.filter(
      (segment) => later.some((cell) => cell.segment === segment) && !byCodes.some((cell) => cell.segment === segment),
    );
    await this.judgeByCodes(byCodes);
    if (byValues.length > 0 && isWorthTrying(heap, sieve.trials + Trial.rows)) {
      await this.loader.load(byValues.flatMap(cellsOf));

      for (const segment of byValues) {
        const positions = heap.allocate(arena(), 4 * segment.count);
        const passed = await sieve.run(
          cellsOf(segment).map(({ values }) => values!),
          segment.count,
          positions,
        );
        const spared = later.filter((cell) => cell.segment === segment);
        const reach = heap.word(positions + 4 * (passed - 1)) - heap.word(positions);
        const hasHelped =
          passed <= maxShareWorthPicking(spared.length) * segment.count ||
          (2 * reach <= segment.count && spared.some(({ of }) => of.chunk.pageCount > 1));
        noteTry(heap, sieve.trials + Trial.rows, hasHelped);
        if (hasHelped) this.keep(segment, positions, passed);
      }
    }
    this.segments = this.segments.filter(({ count }) => count > 0);
  }

  private canJudgeByCodes(cell: Cell): boolean {
    return (
      this.flagsOfEntries.has(cell) &&
      !cell.values &&
      !cell.of.table?.hasCuts &&
      this.loader.shareDecodedAlone(cell) <= 1
    );
  }

  /** Decodes each column with its entries' flags for a dictionary, which gives a flag a row. */
  private async judgeByCodes(cells: readonly Cell[]): Promise<void> {
    const { file } = this;
    const wanted = cells.map((cell) => new WantedPages(cell));
    const slices = await file.read(wanted.map(({ ranges, cell }) => ({ ...byteRequestFor(cell), ranges })));
    for (const [i, cell] of cells.entries()) {
      const { segment, of } = cell;
      const column: ScannedLeaf = { ...(of.column as ScannedLeaf), layout: { kind: "boolean", nullable: true } };
      const { data } = await wanted[i]!.decode(file, slices[i]!, { column, dictionary: this.flagsOfEntries.get(cell) });
      const positions = file.heap.allocate(file.arena(), 4 * (segment.count + 1));
      this.keep(segment, positions, positionsOfFlags(file.heap, data, segment.count, positions));
    }
  }

  private keep(segment: Segment, positions: Address, count: number): void {
    if (count === 0) segment.drop("filter");
    else if (count < segment.count) segment.keep(this.file.arena(), positions, count);
  }
}

/** The pipeline does as much itself for a column that stays codes. */
function judgesByCodes({ isCostly }: Sieve, { of }: Cell): boolean {
  return isCostly && of.column.layout.kind !== "dictionary";
}
