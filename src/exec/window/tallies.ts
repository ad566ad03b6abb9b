import type { Expr } from "../../expr/expr.ts";
import type { Stage } from "../../expr/stage.ts";
import type { Value } from "../../jit/value.ts";
import type { Address } from "../../storage/memory/memory.ts";
import { arrayAt, forEachSlice, type Stretch } from "../pipeline/slices.ts";
import { markRows, type Marks } from "./marks.ts";
import type { Partitions } from "./partitions.ts";
import { ascending, Reordering } from "./reordering.ts";

/** The stretch that a worker has counted, and how many values it has. */
const Counted = { start: 0, end: 4, values: 8, bytes: 12 } as const;
/** One value's rows in that stretch. Among the rows sorted by value they are neighbours, from `place` on. */
const Tally = { place: 0, rows: 4, bytes: 8 } as const;

/** Counts each distinct value of a frame as the frame slides, so that a result costs a step a value, not a step a row. */
export class Tallies {
  private readonly sorted: Reordering;
  private readonly valueStarts: Marks;
  /** Each row's place in `sorted`. */
  private readonly places: Address;
  private readonly widest: number;

  private constructor(sorted: Reordering, valueStarts: Marks, places: Address, widest: number) {
    this.sorted = sorted;
    this.valueStarts = valueStarts;
    this.places = places;
    this.widest = widest;
  }

  static async of(partitions: Partitions, values: readonly Expr[], widest: number): Promise<Tallies> {
    const { sheet } = partitions;
    const sorted = await Reordering.of(partitions, values.map(ascending));
    const starts = await markRows(sheet, "values", (stage, place) => sorted.startsGroup(stage, place));
    const places = sheet.array(4);
    await forEachSlice(sheet, "place_rows", sheet.count, (stage, { start, end }) =>
      stage.b.for(start, end, (place) => arrayAt(stage, places).at(sorted.positionAt(stage, place), 4).store(place)),
    );
    return new Tallies(sorted, starts, places, Math.min(widest, sheet.count));
  }

  /** Shows `body` each distinct value of a stretch, in no order: the position of its first row, and how many it has. */
  forEach(stage: Stage, stretch: Stretch, body: (position: Value, rows: Value) => void): void {
    const { b, frame } = stage;
    const counted = stage.base.add(frame.reserve(Counted.bytes));
    const first = stage.pointer(frame.buffer(this.widest * Tally.bytes));
    // For each value, the address of its tally. One that is past the end, or is another value's, is stale.
    const addresses = stage.pointer(frame.buffer(4 * (this.sorted.sheet.count + 1)));
    const addressOf = (place: Value): Value => addresses.at(this.valueStarts.before(stage, place.add(1)), 4);
    const placeOf = (position: Value): Value => arrayAt(stage, this.places).gather("i32", position);

    const [start, end] = [counted.load("i32", Counted.start), counted.load("i32", Counted.end)];
    const slides = stretch.start.ge(start).and(stretch.start.lt(end)).and(stretch.end.ge(end));
    const last = b.variable(first.at(b.select(slides, counted.load("i32", Counted.values), 0), Tally.bytes));
    b.for(b.select(slides, start, stretch.start), stretch.start, (position) => {
      const tally = addressOf(placeOf(position)).load("ptr");
      tally.store(tally.load("i32", Tally.place).add(1), Tally.place);
      tally.store(tally.load("i32", Tally.rows).sub(1), Tally.rows);
      b.if(tally.load("i32", Tally.rows).eq(0), () => {
        last.set(last.get().add(-Tally.bytes));
        b.if(tally.ne(last.get()), () => {
          tally.store(last.get().load("u64"));
          addressOf(tally.load("i32", Tally.place)).store(tally);
        });
      });
    });
    b.for(b.select(slides, end, stretch.start), stretch.end, (position) => {
      const place = placeOf(position);
      const known = addressOf(place).load("ptr");
      const isListed = known
        .ge(first)
        .and(known.lt(last.get()))
        .and(
          known
            .sub(first)
            .and(Tally.bytes - 1)
            .eq(0),
        );
      const tally = b.select(isListed, known, first);
      const rows = tally.load("i32", Tally.rows);
      b.if(
        isListed.and(addressOf(b.select(isListed, tally.load("i32", Tally.place), place)).eq(addressOf(place))),
        () => tally.store(rows.add(1), Tally.rows),
        () => {
          last.get().store(place, Tally.place);
          last.get().store(b.i32(1), Tally.rows);
          addressOf(place).store(last.get());
          last.set(last.get().add(Tally.bytes));
        },
      );
    });
    counted.store(stretch.start, Counted.start);
    counted.store(stretch.end, Counted.end);
    counted.store(last.get().sub(first).div(Tally.bytes), Counted.values);

    const show = (tally: Value): void =>
      body(this.sorted.positionAt(stage, tally.load("i32", Tally.place)), tally.load("i32", Tally.rows));
    b.for(first, last.get(), show, Tally.bytes);
  }
}
