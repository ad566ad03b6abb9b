import type { Expr } from "../../expr/expr.ts";
import type { Value } from "../../jit/value.ts";
import { asksOnlyForKeys } from "../../plan/join-types.ts";
import type { JoinKey } from "../../plan/plan.ts";
import type { Address } from "../../storage/memory/memory.ts";
import { compareStaged, notDistinct } from "../../storage/staged/compare.ts";
import { type Coded, type Datum, present } from "../../storage/staged/datum.ts";
import { hashOf } from "../../storage/staged/hash.ts";
import type { Text } from "../../storage/staged/text.ts";
import { representationOf } from "../../types/sql-type.ts";
import { primitiveName } from "../pipeline/names.ts";
import type { Pipeline } from "../pipeline/pipeline.ts";
import type { Row } from "../pipeline/row.ts";
import { selectWhileUseful } from "../pipeline/select-while-useful.ts";
import type { BuildSide } from "./build-side.ts";
import { bitmapOfHashes, Entry } from "./hash-directory.ts";
import { type Chaining, isChained, pushOnChain, type Visit, visitRows } from "./row-passes.ts";
import type { HeadOf, JoinTable } from "./table.ts";

/** Up to this many rows get a roomy directory, which stays in the cache. */
const FEW_ROWS = 2 ** 13;
const ROOMY_ENTRIES_PER_ROW = 4;
/** More rows get a tight one, behind a bitmap that their hashes index. */
const ENTRIES_PER_ROW = 1.5;
const BITS_PER_ROW = 16;
/** A dictionary's entries are looked up once each, if there are this many rows for each. */
const ROWS_PER_CODE = 4;

/** Stages the `u32` hash of a row's keys. */
type HashOf = (row: Row) => Value;

/** A table for any keys, with linear probing. Each entry is of one key, so a chain has no other key's rows. */
export class HashJoinTable implements JoinTable {
  readonly kind = "hash";
  readonly side: BuildSide;
  readonly keys: readonly JoinKey[];
  readonly link: number;
  followers = 0;
  /** How many of a hash's high bits index the directory, and the bitmap if there is one. */
  private readonly entryBits: number;
  private readonly bitmapBits: number;
  private directory: Address = 0;
  /** Made when a probe first wants it. */
  private bitmap: Address | undefined;

  static async over(side: BuildSide, keys: readonly JoinKey[], { link, withNullIn }: Chaining): Promise<HashJoinTable> {
    const table = new HashJoinTable(side, keys, link);
    table.directory = await side.allocateZeroed(table.bytes);
    table.followers = await table.insert(withNullIn);
    return table;
  }

  private constructor(side: BuildSide, keys: readonly JoinKey[], link: number) {
    this.side = side;
    this.keys = keys;
    this.link = link;
    const { rowCount } = side;
    const bitsFor = (perRow: number): number => Math.min(31, Math.ceil(Math.log2(Math.max(perRow * rowCount, 32))));
    this.entryBits = bitsFor(rowCount > FEW_ROWS ? ENTRIES_PER_ROW : ROOMY_ENTRIES_PER_ROW);
    this.bitmapBits = rowCount > FEW_ROWS ? bitsFor(BITS_PER_ROW) : 0;
  }

  private get bytes(): number {
    return Entry.bytes * 2 ** this.entryBits;
  }

  async heads(pipeline: Pipeline, keys: readonly Expr[], dropsMisses: boolean): Promise<HeadOf> {
    const { side } = this;
    const [directory, shift] = [this.directory, 32 - this.entryBits].map((value) => pipeline.frame.argument(value));
    const valuesOf = (row: Row): Datum[] => {
      row.stage.b.requireScalar(row.lanes, "a table lookup");
      return keys.map((key) => row.datum(key));
    };
    const layout = pipeline.layoutOf(keys[0]!);
    const codes = (keys.length === 1 && layout.kind === "dictionary" && layout.shared?.size) || Infinity;
    const isByCode = ROWS_PER_CODE * codes <= pipeline.maxRows;
    let hashIn: HashOf = (row) => this.hashOf(valuesOf(row));
    if (this.bitmapBits > 0 && !isByCode) hashIn = await this.lookAhead(pipeline, keys, hashIn, dropsMisses);

    const headOf: HeadOf = (row) => {
      const { stage } = row;
      const values = valuesOf(row);
      const head = stage.b.variable(stage.b.constant("ptr", 0));
      const keysOf = (other: Value): Datum[] => this.keys.map(({ right }) => side.read(stage, other, right));
      stage.facts.set("target", () => ({ bytes: this.bytes, key: `directory ${this.directory}` }));
      stage.b.if(this.canMatch(values), () =>
        this.search(stage.pointer(directory!), stage.i32(shift!), hashIn(row), values, keysOf, {
          found: (_, first) => head.set(first),
        }),
      );
      return head.get();
    };
    return isByCode ? onceForEachCode(pipeline, keys[0]!, codes, headOf) : headOf;
  }

  /**
   * Hashes a vector's keys, and brings their entries and rows into the cache. These are separate loops, as Wasm has no
   * prefetch, and short loops let the processor overlap their cache misses. Returns how a row's hash is read.
   */
  private async lookAhead(
    pipeline: Pipeline,
    keys: readonly Expr[],
    hashIn: HashOf,
    dropsMisses: boolean,
  ): Promise<HashOf> {
    const { frame, rows } = pipeline;
    const hashes = pipeline.vector(4);
    const stored: HashOf = (row) => row.item(hashes, 4, rows).loadInvariant("u32");
    pipeline.addLoop(primitiveName("map_hash", keys), {}, (row) => row.item(hashes, 4).store(hashIn(row)));
    // Few misses are left once the scan has tested a key.
    if (dropsMisses && !this.keys.some((key) => pipeline.matchedKeys.has(key))) {
      this.bitmap ??= await bitmapOfHashes(this.side, this.directory, this.entryBits, this.bitmapBits);
      const [bitmap, shift] = [frame.argument(this.bitmap), frame.argument(32 - this.bitmapBits)];
      selectWhileUseful(pipeline, primitiveName("select_bitmap", keys), undefined, (row) => {
        const bit = stored(row).shr(row.stage.i32(shift));
        const word = row.stage.pointer(bitmap).at(bit.shr(5), 4);
        row.stage.note(word, "bitmap", () => ({ bytes: 2 ** this.bitmapBits / 8 }));
        return word.load("u32").shr(bit).and(1).asBool();
      });
    }
    if (this.side.isCached) return stored;
    const [directory, shift, touched] = [
      frame.argument(this.directory),
      frame.argument(32 - this.entryBits),
      pipeline.vector(4),
    ];
    pipeline.add("prefetch_entries", {}, ({ stage, b, eachRow }) => {
      eachRow((row) => {
        const entry = stage.pointer(directory).at(stored(row).shr(stage.i32(shift)), Entry.bytes);
        stage.note(entry, "directory", () => ({ bytes: this.bytes, key: `directory ${this.directory}` }));
        const isHome = entry.load("u32", Entry.hash).eq(stored(row));
        row.item(touched, 4).store(b.select(isHome, entry.load("ptr"), 0));
      });
      eachRow((row) =>
        row.item(touched, 4).store(this.side.noteRow(stage, row.item(touched, 4).load("ptr")).load("ptr")),
      );
    });
    return stored;
  }

  /** Goes from a hash's own entry to that of its key, or to a free one. If `free` gives false, the entry has been taken. */
  private search(
    directory: Value,
    shift: Value,
    hash: Value,
    values: readonly Datum[],
    keysOf: (row: Value) => readonly Datum[],
    on: { found(entry: Value, first: Value): void; free?(entry: Value): Value },
  ): void {
    const { b } = directory;
    const place = b.variable(hash.shr(shift));
    b.loop(({ exit, repeat }) => {
      const entry = directory.at(place.get(), Entry.bytes).note("target");
      const both = entry.load("u64");
      const first = both.to("u32").to("ptr");
      b.if(first.eq(0), () => {
        exit(on.free?.(entry));
        if (on.free) repeat();
      });
      b.if(both.shr(32).to("u32").eq(hash).note("usual"), () => {
        const isEqual = keysOf(first).map((theirs, i) =>
          this.keys[i]!.nullsEqual
            ? notDistinct(values[i]!, theirs)
            : compareStaged("eq", values[i]!.value, theirs.value),
        );
        b.if(isEqual.reduce((x, y) => x.and(y)).note("usual"), () => {
          on.found(entry, first);
          exit();
        });
      });
      place.set(place.get().add(1).and(b.constant("u32", -1).shr(shift)));
    });
  }

  private hashOf(values: readonly Datum[]): Value {
    const hashed = this.keys.map(({ nullsEqual }, i) =>
      nullsEqual ? values[i]! : present(values[i]!.valid.b, values[i]!.value),
    );
    return hashOf(hashed).shr(32).to("u32");
  }

  private canMatch(values: readonly Datum[]): Value {
    const needed = values.filter((_, i) => this.keys[i] && !this.keys[i].nullsEqual);
    return needed.reduce((all, { valid }) => all.and(valid), values[0]!.valid.b.bool(true));
  }

  /** Gives the number of followers. */
  private async insert(withNullIn: readonly Expr[]): Promise<number> {
    const { keys, link, directory, entryBits } = this;
    const args = { directory, entryShift: 32 - entryBits };
    type Argument = keyof typeof args;
    // Workers would fight over the entries of frequent keys, for chains that nobody walks.
    const hasChains = !asksOnlyForKeys(this.side.plan);
    const { count } = await visitRows(this.side, {
      name: "insert_hash",
      variant: [link, hasChains, keys.map(({ nullsEqual }) => Number(nullsEqual === true)).join("")].join("_"),
      fields: [...keys.map(({ right }) => right), ...withNullIn],
      args,
      target: { bytes: this.bytes, isIndexedByKey: false },
      // Until a row is chained, its link holds its hash.
      touches: () => [
        ...keys.flatMap(({ right }, i) =>
          representationOf(right.type) === "bytes"
            ? [({ fields }: Visit<Argument>): Value => (fields[i]!.value as Text).data]
            : [],
        ),
        ({ row, fields }): Value => {
          row.store(this.hashOf(fields), link);
          return row;
        },
        ({ row, argument }): Value =>
          argument("directory", "ptr").at(row.load("u32", link).shr(argument("entryShift", "i32")), Entry.bytes),
      ],
      visit: ({ b, row, fields, fieldsOf, argument, isShared }) => {
        const [follows, hash] = [b.variable(b.bool(false)), row.load("u32", link)];
        row.store(b.constant("ptr", 0), link);
        b.if(
          this.canMatch(fields)
            .and(isChained(b, fields.slice(keys.length)))
            .note("usual"),
          () => {
            const keysOf = (other: Value): Datum[] => fieldsOf(other).slice(0, keys.length);
            this.search(argument("directory", "ptr"), argument("entryShift", "i32"), hash, fields, keysOf, {
              found: (entry) => follows.set(hasChains ? pushOnChain(entry, row, link, isShared) : b.bool(true)),
              free(entry) {
                const both = hash.to("u64").shl(32).or(row.to("u64"));
                if (isShared) return entry.claim(both);
                entry.store(both);
                return b.bool(true);
              },
            });
          },
        );
        return follows.get();
      },
    });
    return count;
  }
}

/** Workers share what they have found for each code: its head plus one, or zero as yet. They would all find the same. */
function onceForEachCode(pipeline: Pipeline, key: Expr, codes: number, headOf: HeadOf): HeadOf {
  const known = pipeline.frame.argument(pipeline.context.allocateZeroed(4 * codes));
  return (row) => {
    const { stage } = row;
    stage.b.requireScalar(row.lanes, "a table lookup");
    const place = stage.pointer(known).at((row.packed(key).value as Coded).code.to("u32"), 4);
    const head = stage.b.variable(place.load("ptr"));
    stage.b.if(head.get().eq(0).note("rare"), () => {
      head.set(headOf(row).add(1));
      place.store(head.get());
    });
    return head.get().add(-1);
  };
}
