import type { Expr } from "../../expr/expr.ts";
import type { Exact } from "../../jit/exact.ts";
import type { Value } from "../../jit/value.ts";
import type { JoinKey } from "../../plan/plan.ts";
import type { Address } from "../../storage/memory/memory.ts";
import type { Datum } from "../../storage/staged/datum.ts";
import type { Pipeline } from "../pipeline/pipeline.ts";
import type { BuildSide } from "./build-side.ts";
import { type KeyBitmap, rankOf, reachByKey } from "./key-bitmap.ts";
import { selectByBitmap } from "./membership.ts";
import { pushOnChain, type Visit, visitRows } from "./row-passes.ts";
import type { HeadOf, JoinTable } from "./table.ts";

/** A key's offset is its entry if that makes the directory no larger than this, or than this many entries a key. */
const SMALL_DIRECTORY = 2 ** 16;
const ENTRIES_PER_KEY = 2;

/**
 * A table without hashing or collisions, for one integer key. Where the keys leave wide gaps, a key's entry is its rank
 * in the bitmap. The directory is filled only once something asks for a row, as the bitmap answers a semi join alone.
 */
export class ArrayJoinTable implements JoinTable {
  readonly kind = "array";
  readonly link = 0;
  readonly side: BuildSide;
  readonly keys: readonly [JoinKey];
  readonly bitmap: KeyBitmap;
  private readonly isRanked: boolean;
  private readonly bytes: number;
  private directory: Promise<Address> | undefined;

  constructor(side: BuildSide, key: JoinKey, bitmap: KeyBitmap) {
    this.side = side;
    this.keys = [key];
    this.bitmap = bitmap;
    const count = bitmap.count || side.rowCount;
    this.isRanked = bitmap.span > Math.max(SMALL_DIRECTORY, ENTRIES_PER_KEY * count);
    this.bytes = 4 * (1 + (this.isRanked ? count : bitmap.span));
  }

  get followers(): number {
    return this.bitmap.rowCount - this.bitmap.count;
  }

  dropMisses(pipeline: Pipeline, key: Expr): void {
    if (!pipeline.matchedKeys.has(this.keys[0])) selectByBitmap(pipeline, key, this.bitmap);
  }

  async heads(pipeline: Pipeline, [key]: readonly Expr[], dropsMisses: boolean): Promise<HeadOf> {
    if (dropsMisses) this.dropMisses(pipeline, key!);
    const { bitmap, isRanked, bytes } = this;
    const directory = await (this.directory ??= this.fill());
    const offsetOf = bitmap.offsets(pipeline, key!);
    const [entries, bits, ranks] = [directory, bitmap.bits, bitmap.ranks].map((each) => pipeline.frame.argument(each));
    return (row) => {
      const { stage } = row;
      stage.b.requireScalar(row.lanes, "a table lookup");
      const offset = offsetOf(row);
      const entry = stage
        .pointer(entries!)
        .at(isRanked ? rankOf(stage.pointer(bits!), stage.pointer(ranks!), offset) : offset, 4);
      return stage
        .note(entry, `directory ${entries}`, reachByKey(pipeline, row, key!, directory, bytes))
        .loadInvariant("ptr");
    };
  }

  private async fill(): Promise<Address> {
    const { side, bitmap, isRanked, followers, bytes } = this;
    const directory = await side.allocateZeroed(bytes);
    const args = { directory, min: bitmap.range.min, bits: bitmap.bits, ranks: bitmap.ranks };
    const entryOf = ({ b, fields, argument }: Visit<keyof typeof args>): Value => {
      const { value, valid } = fields[0] as Datum<Exact>;
      const offset = b.select(valid, value.to("u32").sub(argument("min", "u32")), 0);
      const place = isRanked ? rankOf(argument("bits", "ptr"), argument("ranks", "ptr"), offset) : offset;
      return argument("directory", "ptr").at(place, 4).note("target");
    };
    await visitRows(side, {
      name: isRanked ? "insert_ranked" : "insert_array",
      fields: [this.keys[0].right],
      args,
      target: { bytes, isIndexedByKey: true },
      touches: (isShared) => (isShared && followers > 0 ? [entryOf] : []),
      visit(visit) {
        const { b, row, fields, isShared } = visit;
        b.if(fields[0]!.valid, () => pushOnChain(entryOf(visit), row, 0, isShared && followers > 0));
        return b.bool(false);
      },
    });
    return directory;
  }
}
