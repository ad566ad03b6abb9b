import type { ByteSource } from "../../../io/source.ts";
import type { ScanRequest, Summary } from "../../../storage/scan/relation.ts";
import type { SkipReason } from "../../../types/api/report.ts";
import type { SqlValue } from "../../../types/value.ts";
import { consultFilters, hashesOf, mayHoldAny, type Probe } from "./bloom.ts";
import type { LeafColumn } from "../footer/columns.ts";
import { hasPageIndex, loadPageIndexes, pageIndexOf } from "./page-index.ts";
import type { Stretch } from "../source.ts";

/** More values than this seldom all miss a Bloom filter. */
const MAX_PROBED_VALUES = 64;
/** Fewer rows than this between two stretches are read with them. */
const MIN_GAP_ROWS = 1024;

/** What a file tells of its columns, by their positions. */
export interface Summaries {
  readonly file: ByteSource;
  readonly groupRows: readonly number[];
  /** Undefined unless the column is a single leaf whose footer has not been caught out. */
  trustedLeaf(position: number): LeafColumn | undefined;
  ofGroup(position: number, group: number): Summary;
}

/** The rows of one row group that may match, or why there are none. */
export type Choice = readonly Stretch[] | SkipReason;

type Test = NonNullable<ScanRequest["ruledOutBy"]>;

/** Chooses by statistics, Bloom filters and page indexes. It is synchronous if the footer settles all. */
export function chooseRows(summaries: Summaries, { mayMatch, ruledOutBy }: ScanRequest): Choice[] | Promise<Choice[]> {
  const choices = summaries.groupRows.map((rows, group): Choice => {
    const summaryAt = (position: number): Summary => summaries.ofGroup(position, group);
    return mayMatch(summaryAt) ? [{ group, from: 0, to: rows }] : (ruledOutBy?.(summaryAt) ?? "statistics");
  });
  return ruledOutBy ? new IndexedChoice(summaries, ruledOutBy, choices).narrow() : choices;
}

class IndexedChoice {
  private readonly summaries: Summaries;
  private readonly ruledOutBy: Test;
  private readonly choices: Choice[];
  /** The positions that the test looks at. */
  private readonly tested = new Set<number>();
  private readonly hashes = new Map<LeafColumn, Map<SqlValue, bigint[] | undefined>>();

  constructor(summaries: Summaries, ruledOutBy: Test, choices: Choice[]) {
    this.summaries = summaries;
    this.ruledOutBy = ruledOutBy;
    this.choices = choices;
  }

  async narrow(): Promise<Choice[]> {
    await this.byBloomFilters();
    await this.byPageIndexes();
    return this.choices;
  }

  private groupsLeft(): number[] {
    return [...this.choices.keys()].filter((group) => typeof this.choices[group] !== "string");
  }

  /** The test runs twice: to learn what it would ask the filters, and with their answers. */
  private async byBloomFilters(): Promise<void> {
    const probes: Probe[] = [];
    const probed = this.groupsLeft().filter((group) => {
      const before = probes.length;
      this.testAsking(group, (probe) => probes.push(probe) > 0);
      return probes.length > before;
    });
    await consultFilters(this.summaries.file, probes);
    for (const group of probed) if (this.testAsking(group, mayHoldAny)) this.choices[group] = "Bloom filter";
  }

  private testAsking(group: number, ask: (probe: Probe) => boolean): ReturnType<Test> {
    return this.ruledOutBy((position) => {
      this.tested.add(position);
      const summary = this.summaries.ofGroup(position, group);
      const leaf = this.summaries.trustedLeaf(position);
      const filter = leaf?.chunks[group]!.bloomFilter;
      if (!filter) return summary;
      return {
        ...summary,
        mayHoldAny: (values) => {
          const hashes = this.hashesOfAll(leaf, values);
          return !hashes || ask({ filter, hashes });
        },
      };
    });
  }

  private hashesOfAll(leaf: LeafColumn, values: readonly SqlValue[]): bigint[] | undefined {
    if (values.length > MAX_PROBED_VALUES) return undefined;
    if (!this.hashes.has(leaf)) this.hashes.set(leaf, new Map());
    const known = this.hashes.get(leaf)!;
    for (const value of values) if (!known.has(value)) known.set(value, hashesOf(leaf.leaf, value));
    const each = values.map((value) => known.get(value));
    return each.every((hashes) => hashes !== undefined) ? each.flat() : undefined;
  }

  private async byPageIndexes(): Promise<void> {
    const leaves = [...this.tested].flatMap((position) => this.summaries.trustedLeaf(position) ?? []);
    const groups = this.groupsLeft();
    const chunks = groups.flatMap((group) => leaves.map((leaf) => ({ leaf, chunk: leaf.chunks[group]! })));
    await loadPageIndexes(
      this.summaries.file,
      chunks.filter(({ chunk }) => hasPageIndex(chunk)),
    );
    for (const group of groups) {
      const tables = leaves.flatMap(({ chunks: all }) => pageIndexOf(all[group]!)?.table ?? []);
      if (tables.length === 0) continue;
      const edges = tables.flatMap((table) =>
        Array.from({ length: table.count }, (_, page) => table.firstRowOf(page + 1)),
      );
      const stretches = this.matchingRows(group, new Set(edges.sort((x, y) => x - y)));
      this.choices[group] = stretches.length > 0 ? stretches : "page index";
    }
  }

  /** Between two neighbouring ends, every tested column has one page. */
  private matchingRows(group: number, ends: Iterable<number>): Stretch[] {
    const stretches: Stretch[] = [];
    let from = 0;
    const summaryAt = (position: number): Summary => {
      const leaf = this.summaries.trustedLeaf(position);
      const index = leaf && pageIndexOf(leaf.chunks[group]!);
      return index ? index.summaries[index.table.pageOf(from)]! : this.summaries.ofGroup(position, group);
    };
    for (const to of ends) {
      if (!this.ruledOutBy(summaryAt)) {
        const joins = from - (stretches.at(-1)?.to ?? -Infinity) < MIN_GAP_ROWS;
        stretches.push({ group, from: joins ? stretches.pop()!.from : from, to });
      }
      from = to;
    }
    return stretches;
  }
}
