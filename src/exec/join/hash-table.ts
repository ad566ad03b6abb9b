import type { Expr } from "../../expr/expr.ts";
import type { Builder } from "../../jit/builder.ts";
import type { Value } from "../../jit/value.ts";
import type { JoinKey } from "../../plan/plan.ts";
import { hashOf } from "../../storage/compare.ts";
import type { Datum } from "../../storage/datum.ts";
import type { Address } from "../../storage/memory.ts";
import { primitiveName } from "../pipeline/names.ts";
import type { Pipeline } from "../pipeline/pipeline.ts";
import type { Row } from "../pipeline/row.ts";
import { select } from "../pipeline/select.ts";
import type { BuildSide } from "./build-side.ts";
import { keysMet } from "./membership.ts";
import { pushOnChain, setBits, visitRows } from "./stored-rows.ts";
import type { JoinTable } from "./table.ts";

/** Up to this many rows get a roomy directory, which stays in the cache and turns most misses away by itself. */
const FEW_ROWS = 2 ** 13;
const ROOMY_ENTRIES_PER_ROW = 8;
/** More rows get a tight one, behind a bitmap that their hashes index. */
const ENTRIES_PER_ROW = 1.5;
const BITS_PER_ROW = 16;

/** For a second table over the same rows. */
interface Chaining {
  readonly link?: number;
  /** Only the rows in which one of these is NULL are in the table. */
  readonly withNullIn?: readonly Expr[] | undefined;
}

/** A table for any keys. Without keys it has one chain, in the order of the rows. */
export class HashTable implements JoinTable {
  readonly kind = "hash";
  readonly side: BuildSide;
  readonly keys: readonly JoinKey[];
  readonly link: number;
  /** How many rows were put in a chain that already had one. */
  private followers = 0;
  /** How many of a hash's high bits index the directory, and the bitmap if there is one. */
  private readonly entryBits: number;
  private readonly bitmapBits: number;
  private readonly directory: Address;
  private readonly bitmap: Address;

  static async over(side: BuildSide, keys: readonly JoinKey[], chaining: Chaining = {}): Promise<HashTable> {
    const table = new HashTable(side, keys, chaining.link ?? 0);
    table.followers = await table.insert(chaining.withNullIn ?? []);
    return table;
  }

  private constructor(side: BuildSide, keys: readonly JoinKey[], link: number) {
    [this.side, this.keys, this.link] = [side, keys, link];
    const { context } = side;
    const rows = keys.length > 0 ? side.rowCount : 0;
    const bitsFor = (perRow: number): number => Math.min(28, Math.ceil(Math.log2(Math.max(perRow * rows, 32))));
    this.entryBits = bitsFor(rows > FEW_ROWS ? ENTRIES_PER_ROW : ROOMY_ENTRIES_PER_ROW);
    this.bitmapBits = rows > FEW_ROWS ? bitsFor(BITS_PER_ROW) : 0;
    const allocate = (bytes: number): Address => context.allocateZeroed(context.mode === "compile" ? 0 : bytes);
    this.directory = allocate(4 * 2 ** this.entryBits);
    this.bitmap = allocate((2 ** this.bitmapBits) >> 3);
  }

  get isUnique(): boolean {
    return this.side.context.mode !== "compile" && this.followers === 0;
  }

  get meanChainLength(): number {
    return this.side.rowCount / Math.max(1, this.side.rowCount - this.followers);
  }

  get strangersInChain(): number {
    return this.side.rowCount / 2 ** this.entryBits;
  }

  dropMisses(pipeline: Pipeline, keys: readonly Expr[]): void {
    // Few misses are left once the scan has tested a key.
    if (this.bitmapBits === 0 || this.keys.some((key) => keysMet(pipeline).has(key))) return;
    const placeOf = this.places(pipeline, keys, this.bitmapBits);
    const bitmap = pipeline.frame.argument(this.bitmap);
    select(pipeline, primitiveName("select_bitmap", keys), undefined, (row) => {
      const bit = placeOf(row);
      const word = row.stage.pointer(bitmap).at(bit.shr(5), 4);
      row.stage.note(word, "bitmap", () => ({ bytes: 2 ** this.bitmapBits / 8 }));
      return { passes: word.load("u32").shr(bit).and(1).asBool() };
    });
  }

  async heads(pipeline: Pipeline, keys: readonly Expr[]): Promise<(row: Row) => Value> {
    const placeOf = this.places(pipeline, keys, this.entryBits);
    const directory = pipeline.frame.argument(this.directory);
    return (row) => {
      const { stage } = row;
      const entry = stage.pointer(directory).at(placeOf(row), 4);
      stage.note(entry, "directory", () => ({ bytes: 4 * 2 ** this.entryBits }));
      const values = keys.map((key) => row.datum(key));
      return stage.b.select(this.canMatch(stage.b, values), entry.load("ptr"), 0);
    };
  }

  private places(pipeline: Pipeline, keys: readonly Expr[], bits: number): (row: Row) => Value {
    const shift = pipeline.frame.argument(64 - bits);
    return (row) => {
      const { b } = row.stage;
      b.requireScalar(row.lanes, "a table lookup");
      const values = keys.map((key) => row.datum(key));
      return keys.length > 0 ? this.hashOf(b, values).shr(row.stage.i32(shift)).to("i32") : b.i32(0);
    };
  }

  private hashOf(b: Builder, values: readonly Datum[]): Value {
    return hashOf(
      this.keys.map(({ nullsEqual }, i) => (nullsEqual ? values[i]! : { ...values[i]!, valid: b.bool(true) })),
    );
  }

  private canMatch(b: Builder, values: readonly Datum[]): Value {
    return this.keys.reduce((all, { nullsEqual }, i) => (nullsEqual ? all : all.and(values[i]!.valid)), b.bool(true));
  }

  /** Gives the number of followers. */
  private async insert(withNullIn: readonly Expr[]): Promise<number> {
    const { keys, link, directory, bitmap, entryBits, bitmapBits } = this;
    const { count } = await visitRows(this.side, {
      name: "insert_hash",
      variant: [link, bitmapBits > 0, keys.map(({ nullsEqual }) => Number(nullsEqual === true)).join("")].join("_"),
      fields: [...keys.map(({ right }) => right), ...withNullIn],
      args: { directory, bitmap, entryShift: 64 - entryBits, bitShift: 64 - bitmapBits, lastLink: directory },
      serial: keys.length === 0,
      target: { bytes: 4 * 2 ** entryBits, isIndexedByKey: false },
      visit: ({ b, row, fields, argument, cell, isShared }) => {
        const follows = b.variable(b.bool(false));
        const append = (): void => {
          const lastLink = cell("lastLink").load("ptr");
          lastLink.store(row);
          row.store(b.constant("ptr", 0), link);
          cell("lastLink").store(row.add(link));
          follows.set(lastLink.ne(argument("directory", "ptr")));
        };
        const push = (): void => {
          const hash = this.hashOf(b, fields);
          const entry = argument("directory", "ptr").at(hash.shr(argument("entryShift", "i32")), 4);
          follows.set(pushOnChain(entry.note("target"), row, link, isShared));
          if (bitmapBits === 0) return;
          const bit = hash.shr(argument("bitShift", "i32")).to("i32");
          setBits(argument("bitmap", "ptr").at(bit.shr(5), 4), b.i32(1).shl(bit), isShared);
        };
        const isWanted = fields
          .slice(keys.length)
          .reduce((any, { valid }) => any.or(valid.not()), b.bool(withNullIn.length === 0));
        b.if(this.canMatch(b, fields).and(isWanted).note("usual"), keys.length > 0 ? push : append);
        return follows.get();
      },
    });
    return count;
  }
}
