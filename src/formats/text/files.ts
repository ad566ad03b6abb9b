import type { ByteRange } from "../../io/byte-range.ts";
import type { ByteSource } from "../../io/source.ts";
import { type Heap, inArena } from "../../storage/memory/heap.ts";
import { layoutOfType } from "../../storage/layout.ts";
import type { Checkpoint } from "../../storage/scan/morsel.ts";
import type { Relation, Scan, ScanRequest, Summary } from "../../storage/scan/relation.ts";
import { allocateZeroed } from "../../storage/memory/runtime.ts";
import { type Diagnostic, QueryError, toDiagnostic } from "../../types/diagnostic.ts";
import type { Field } from "../../types/sql-type.ts";
import type { FileReader, OpenRequest } from "../format.ts";
import { getOrCreateLru } from "../../types/collections.ts";
import { type Content, contentOf, errorAt } from "./content.ts";
import { Options } from "./options.ts";
import { Slot, type TextSource, type TextTable } from "./source.ts";
import { type Split, splitRange, type Splitter, Stop } from "./split.ts";

const [MIN_SLICE_BYTES, MAX_SLICE_BYTES] = [2 ** 16, 2 ** 20];
const SLICE_ROWS = 32768;
const SAMPLE_BYTES = 2 ** 20;
const DEFAULT_SAMPLE_ROWS = 20480;
/** After so many surprises, it is cheaper to sample the whole file than to run the query again and again. */
const MAX_LESSONS = 4;
const [MAX_KNOWN_FILES, MAX_READINGS] = [65536, 16];

/** What a format looks at to find a file's columns. */
export class Survey {
  readonly heap: Heap;
  readonly content: Content;
  readonly options: Options;
  readonly request: OpenRequest;
  /** The offsets of records that belied earlier guesses. */
  readonly lessons: number[] = [];
  /** Set to sample every record. */
  whole: Checkpoint | undefined;

  constructor(heap: Heap, content: Content, options: Options, request: OpenRequest) {
    this.heap = heap;
    this.content = content;
    this.options = options;
    this.request = request;
  }

  /** Shows `visit` the first records, more of them while `wantsMore`, and those from each lesson on. */
  async sample(
    splitter: Splitter,
    start: number,
    visit: (split: Split) => Promise<void> | void,
    wantsMore: (bytesSeen: number) => boolean = () => false,
  ): Promise<Pick<TextTable, "meanRowBytes" | "isSettled">> {
    const { heap, content, lessons } = this;
    const asked = this.options.count("sample_size", -1) ?? 0;
    const isWhole = this.whole !== undefined || asked < 0 || lessons.length > MAX_LESSONS;
    const look = (from: number): Promise<Split> =>
      inArena(heap, async (arena) => {
        await this.whole?.();
        const split = await splitRange({ heap, arena }, content.file, splitter, from, from + SAMPLE_BYTES);
        await visit(split);
        return split;
      });
    let [at, rows] = [start, 0];
    const isShort = (): boolean =>
      rows < asked || (rows < DEFAULT_SAMPLE_ROWS && at - start < 2 * SAMPLE_BYTES) || wantsMore(at - start);
    while (at < content.file.size && (isWhole || isShort())) {
      const { end, rowCount, stop } = await look(at);
      [at, rows] = [end, rows + rowCount];
      // The scan reports it, if the query gets that far.
      if (stop !== Stop.done) break;
    }
    for (const lesson of lessons) await look(lesson);
    return { meanRowBytes: Math.max(1, at - start) / Math.max(1, rows), isSettled: isWhole || at >= content.file.size };
  }
}

type Detect = (survey: Survey) => Promise<TextTable>;

/** One version of one file, read with one set of options. */
class KnownFile {
  readonly survey: Survey;
  private readonly detect: Detect;
  private latest: Promise<TextRelation> | undefined;

  constructor(survey: Survey, detect: Detect) {
    this.survey = survey;
    this.detect = detect;
  }

  relation(): Promise<TextRelation> {
    return (this.latest ??= this.examine().catch((error: unknown) => {
      this.latest = undefined;
      throw error;
    }));
  }

  learn(offsets: readonly number[]): void {
    const { lessons } = this.survey;
    lessons.push(...offsets.filter((offset) => !lessons.includes(offset)));
    if (offsets.length > 0) this.latest = undefined;
  }

  async settle(checkpoint: Checkpoint): Promise<TextRelation> {
    const survey = Object.assign(Object.create(this.survey) as Survey, { whole: checkpoint });
    const relation = await this.examine(survey);
    this.latest = Promise.resolve(relation);
    return relation;
  }

  private async examine(survey = this.survey): Promise<TextRelation> {
    const lessons = [...survey.lessons];
    const table = await this.detect(survey);
    const doubts = table.columns.map(async ({ doubt }) => doubt && toDiagnostic(await errorAt(table.file, doubt)));
    return new TextRelation(this, table, lessons, await Promise.all(doubts));
  }
}

class TextRelation implements Relation {
  readonly name: string;
  readonly fields: readonly Field[];
  readonly rowCount: number;
  private readonly known: KnownFile;
  private readonly table: TextTable;
  private readonly lessons: readonly number[];
  private readonly doubts: readonly (Diagnostic | undefined)[];

  constructor(known: KnownFile, table: TextTable, lessons: readonly number[], doubts: TextRelation["doubts"]) {
    this.known = known;
    this.table = table;
    this.lessons = lessons;
    this.doubts = doubts;
    this.name = table.file.name;
    this.fields = table.columns.map(({ name, type }) => ({ name, type }));
    this.rowCount = Math.max(1, Math.round((table.file.size - table.start) / table.meanRowBytes));
  }

  summary(position: number): Summary {
    const { isSettled, columns } = this.table;
    return isSettled && columns[position]!.isVacant ? { hasValues: false } : {};
  }

  async verifyGuesses(what: "names" | "types", checkpoint: Checkpoint): Promise<boolean> {
    const { kind, isSettled, columns } = this.table;
    if (isSettled || (what === "names" && kind === "csv") || !columns.some(({ isGuess }) => isGuess)) return false;
    return JSON.stringify((await this.known.settle(checkpoint)).table.columns) !== JSON.stringify(columns);
  }

  scan({ columns: positions, announce }: ScanRequest): Scan {
    const { table, lessons, rowCount } = this;
    for (const position of positions) if (this.doubts[position]) throw new QueryError(this.doubts[position]);
    const { heap } = this.known.survey;
    const bytes = table.file.size - table.start;
    const sliceBytes = Math.min(MAX_SLICE_BYTES, Math.max(MIN_SLICE_BYTES, Math.ceil(table.meanRowBytes) * SLICE_ROWS));
    const morselCount = Math.max(1, Math.ceil(bytes / sliceBytes));
    const arena = heap.createArena();
    try {
      const slots = allocateZeroed(heap, arena, morselCount * Slot.bytes);
      const counts = { morselCount, rowCount, maxRows: bytes };
      const slice = (from: number): ByteRange[] => [{ from, to: Math.min(table.file.size, from + sliceBytes) }];
      const slices = (): ByteRange[][] =>
        Array.from({ length: morselCount }, (_, i) => slice(table.start + i * sliceBytes));
      const announced = announce ? { ...table, file: announce(table.file, slices) } : table;
      const source: TextSource = {
        kind: table.kind,
        ...counts,
        table: announced,
        positions,
        sliceBytes,
        slots,
        lessons,
      };
      const close = (): void => {
        const mismatches = Array.from({ length: morselCount }, (_, i) =>
          heap.word(slots + i * Slot.bytes + Slot.mismatch),
        );
        heap.release(arena);
        this.known.learn(
          mismatches.flatMap((mismatch, i) => (mismatch ? table.start + i * sliceBytes + mismatch - 1 : [])),
        );
      };
      return { layouts: positions.map((position) => layoutOfType(this.fields[position]!.type, true)), source, close };
    } catch (error) {
      heap.release(arena);
      throw error;
    }
  }
}

interface Version {
  readonly identity: string;
  /** By compression and encoding. */
  readonly contents: Map<string, Promise<Content>>;
  readonly readings: Map<string, KnownFile>;
}

/** Keeps what has been found out about each file, so that it is sampled and unpacked once. */
export class TextFiles implements FileReader {
  private readonly heap: Heap;
  private readonly optionNames: readonly string[];
  private readonly detect: Detect;
  private readonly files = new Map<string, Version>();

  constructor(heap: Heap, optionNames: readonly string[], detect: Detect) {
    this.heap = heap;
    this.detect = detect;
    this.optionNames = [
      ...optionNames,
      "compression",
      "encoding",
      "sample_size",
      "ignore_errors",
      "auto_detect",
      "columns",
    ];
  }

  async open(request: OpenRequest): Promise<Relation> {
    const options = new Options(request, this.optionNames);
    const { contents, readings } = this.versionOf(request.file);
    const packing = [options.text("compression"), options.text("encoding")].join();
    const content = await getOrCreateLru(contents, packing, () => contentOf(request.file, options), MAX_READINGS).catch(
      (error: unknown) => {
        contents.delete(packing);
        throw error;
      },
    );
    const key = [request.called, request.timeZone, options.key, request.textColumns].join();
    const create = (): KnownFile => new KnownFile(new Survey(this.heap, content, options, request), this.detect);
    return getOrCreateLru(readings, key, create, MAX_READINGS).relation();
  }

  forget(name: string): void {
    this.files.delete(name);
  }

  private versionOf({ name, identity }: ByteSource): Version {
    if (this.files.get(name)?.identity !== identity) this.forget(name);
    return getOrCreateLru(
      this.files,
      name,
      () => ({ identity, contents: new Map(), readings: new Map() }),
      MAX_KNOWN_FILES,
    );
  }
}
