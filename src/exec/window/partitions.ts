import { CallKernel } from "../../expr/call-kernel.ts";
import type { Stage } from "../../expr/stage.ts";
import type { Exact } from "../../jit/exact.ts";
import type { Value } from "../../jit/value.ts";
import type { SortKey } from "../../plan/plan.ts";
import type { FrameBound, OffsetBound, WindowFrame, WindowPlan } from "../../plan/window.ts";
import type { Datum } from "../../storage/staged/datum.ts";
import { sortsBefore } from "../../storage/staged/order.ts";
import type { Stretch } from "../pipeline/slices.ts";
import { firstRow, markRows, type Marks, runAround } from "./marks.ts";
import type { Sheet } from "./sheet.ts";

/** Further than any two rows lie apart, yet small enough to be added to a position. */
const FARTHEST = 2 ** 30;

type Side = keyof Stretch;

/** Where a sheet's partitions and groups of peers begin, and so where each row's frame lies. */
export class Partitions {
  readonly sheet: Sheet;
  readonly order: readonly SortKey[];
  private readonly starts: Marks;
  private readonly peerStarts: Marks;

  private constructor(sheet: Sheet, order: readonly SortKey[], starts: Marks, peerStarts: Marks) {
    this.sheet = sheet;
    this.order = order;
    this.starts = starts;
    this.peerStarts = peerStarts;
  }

  static async of(sheet: Sheet, { partition, order }: WindowPlan, needsPeers: boolean): Promise<Partitions> {
    const keys = [...partition, ...order.map(({ expr }) => expr)];
    const starts =
      partition.length > 0
        ? await markRows(sheet, "partitions", (stage, position) => sheet.changesAt(stage, position, partition))
        : firstRow(sheet);
    const peerStarts =
      needsPeers && order.length > 0
        ? await markRows(sheet, "peers", (stage, position) => sheet.changesAt(stage, position, keys))
        : starts;
    return new Partitions(sheet, order, starts, peerStarts);
  }

  /** The rows of the largest partition. */
  get longest(): number {
    return this.starts.longestRun();
  }

  around(stage: Stage, position: Value): Stretch {
    return runAround(stage, this.starts, position);
  }

  peersOf(stage: Stage, position: Value): Stretch {
    return runAround(stage, this.peerStarts, position);
  }

  /** The groups of peers in the row's partition that come before its own. */
  groupsBefore(stage: Stage, position: Value): Value {
    const { index } = runAround(stage, this.peerStarts, position);
    return index.sub(this.peerStarts.before(stage, this.around(stage, position).start));
  }

  /** The rows of a frame, in order. It takes more than one stretch only to exclude some. */
  frameOf(stage: Stage, frame: WindowFrame, position: Value): Stretch[] {
    const start = this.bound(stage, frame, "start", position);
    const end = this.bound(stage, frame, "end", position).max(start);
    if (!frame.exclude) return [{ start, end }];
    const own = { start: position, end: position.add(1) };
    const hole = frame.exclude === "current row" ? own : this.peersOf(stage, position);
    const inside = (at: Value): Value => at.max(start).min(end);
    return [
      { start, end: inside(hole.start) },
      ...(frame.exclude === "ties" ? [{ start: inside(own.start), end: inside(own.end) }] : []),
      { start: inside(hole.end), end },
    ];
  }

  /** The most rows that a frame can have. */
  widest({ unit, start, end }: WindowFrame): number {
    const reach = (bound: FrameBound): number => {
      if (bound.kind === "current") return 0;
      if (!("offset" in bound) || bound.offset.kind !== "literal") return NaN;
      return Number(bound.offset.value) * (bound.kind === "preceding" ? -1 : 1);
    };
    const width = unit === "rows" ? reach(end) - reach(start) + 1 : NaN;
    return Number.isNaN(width) ? this.longest : Math.max(0, width);
  }

  private bound(stage: Stage, frame: WindowFrame, side: Side, position: Value): Value {
    const { b } = stage;
    const { unit, [side]: bound } = frame;
    const partition = this.around(stage, position);
    if (bound.kind === "unbounded") return partition[side];
    const past = Number(side === "end");
    if (!("offset" in bound)) return unit === "rows" ? position.add(past) : this.peersOf(stage, position)[side];

    const k = new CallKernel(stage, b.bool(true), bound.offset.span);
    const subject = `The offset of a ${unit.toUpperCase()} frame`;
    const failIfNegative = (isNegative: Value): void =>
      k.fail(isNegative, "invalid-input", `${subject} cannot be negative.`);
    if (unit === "range") return this.rangeBound(stage, bound, side, position, failIfNegative);
    const { value, valid } = this.sheet.at(stage, position).datum(bound.offset) as Datum<Exact>;
    if (unit === "rows") k.fail(valid.not(), "invalid-input", `${subject} cannot be NULL.`);
    failIfNegative(valid.and(value.lt(0)));
    const distance = b.select(valid, value.min(FARTHEST).to("i32"), 0);
    const steps = (bound.kind === "preceding" ? distance.neg() : distance).add(past);
    if (unit === "rows") return position.add(steps).max(partition.start).min(partition.end);
    const groups = this.peerStarts;
    const group = runAround(stage, groups, position).index.add(steps);
    return groups.find(
      stage,
      group.max(groups.before(stage, partition.start)).min(groups.before(stage, partition.end)),
    );
  }

  /** Where the key or the offset is NULL, the frame ends with the row's peers. */
  private rangeBound(
    stage: Stage,
    { kind, range }: OffsetBound,
    side: Side,
    position: Value,
    failIfNegative: (isNegative: Value) => void,
  ): Value {
    const { b } = stage;
    const order = [{ ...this.order[0]!, field: 0 }];
    const precedes = (x: Datum, y: Datum): Value =>
      sortsBefore(
        b,
        order,
        () => x,
        () => y,
      );
    const keyAt = (at: Value): Datum => this.sheet.at(stage, at).datum(range!.key);
    const limit = this.sheet.at(stage, position).datum(range!.limit);
    const latest = stage.frame.reserve(4);
    const found = b.variable(this.peersOf(stage, position)[side]);
    b.if(limit.valid, () => {
      failIfNegative(kind === "preceding" ? precedes(keyAt(position), limit) : precedes(limit, keyAt(position)));
      const liesAhead = (at: Value): Value =>
        side === "start" ? precedes(keyAt(at), limit) : precedes(limit, keyAt(at)).not();
      found.set(gallop(this.around(stage, position), stage.base.load("i32", latest), liesAhead));
      stage.base.store(found.get(), latest);
    });
    return found.get();
  }
}

export function usesPeers({ unit, start, end, exclude }: WindowFrame): boolean {
  const isBounded = start.kind !== "unbounded" || end.kind !== "unbounded";
  return (unit !== "rows" && isBounded) || exclude === "group" || exclude === "ties";
}

/** The first position past those for which `liesAhead` holds. The nearer it is to `guess`, the sooner it is found. */
function gallop({ start, end }: Stretch, guess: Value, liesAhead: (position: Value) => Value): Value {
  const { b } = start;
  const [low, high, step] = [b.variable(start), b.variable(end), b.variable(b.i32(1))];
  const next = b.variable(guess.max(start).min(end.sub(1)));
  b.while(
    () => low.get().lt(high.get()),
    () => {
      const isOpen = next.get().ge(low.get()).and(next.get().lt(high.get()));
      const probe = b.select(isOpen, next.get(), low.get().add(high.get()).shr(1));
      const isAhead = liesAhead(probe);
      low.set(b.select(isAhead, probe.add(1), low.get()));
      high.set(b.select(isAhead, high.get(), probe));
      next.set(b.select(isAhead, probe.add(step.get()), probe.sub(step.get())));
      step.set(
        step
          .get()
          .min(FARTHEST / 2)
          .shl(1),
      );
    },
  );
  return low.get();
}
