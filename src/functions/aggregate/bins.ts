import { Exact } from "../../jit/exact.ts";
import type { Value } from "../../jit/value.ts";
import { type Layout, layoutOfType, unbasedLayout } from "../../storage/layout.ts";
import { compareStaged } from "../../storage/staged/compare.ts";
import { blankOf, type Datum, present, type Staged } from "../../storage/staged/datum.ts";
import { buildStruct, List, ListBuilder } from "../../storage/staged/nested.ts";
import { RecordFormat } from "../../storage/staged/record-format.ts";
import type { Text } from "../../storage/staged/text.ts";
import { isListOrArray, listType, type MapType, mapType } from "../../types/nested-type.ts";
import {
  BOOLEAN,
  DOUBLE,
  isFloat,
  isInteger,
  rangeOfType,
  type SqlType,
  TICKS_PER_DAY,
  UBIGINT,
} from "../../types/sql-type.ts";
import type { Accumulator, Cell } from "../accumulators.ts";
import type { AggregateOverload, ScalarDefinition } from "../definition.ts";
import type { Kernel } from "../kernel.ts";
import { floatElement } from "../numeric/numbers.ts";
import { strict } from "../overload.ts";
import { addressIn, countIn, keptIn, setWord, WORD } from "./intake.ts";
import { ascending, Records } from "./records.ts";

const TALLY = unbasedLayout({ min: 0n, max: 2n ** 62n }, false);

/** The records are of a key and a count. `addMore` may add one further entry. */
export function mapOfCounts(
  k: Kernel,
  type: MapType,
  records: Records,
  addMore?: (add: (entry: Datum[]) => void) => void,
): Text {
  const map = new ListBuilder(k, type, records.count.add(1));
  const add = (entry: Datum[]): void => map.append(present(k.b, buildStruct(k, type.element, entry)));
  records.forEach(add);
  addMore?.(add);
  return map.finish();
}

/** The key under which values beyond all bins are counted. A type without one drops them. */
function otherBin(k: Kernel, type: SqlType): Staged | undefined {
  const { b } = k;
  if (isFloat(type)) return b.constant(floatElement(type), Infinity);
  if (isInteger(type) || type.id in TICKS_PER_DAY || type.id === "TIME" || type.id === "UHUGEINT")
    return Exact.constant(b, rangeOfType(type).max);
  if (type.id === "STRUCT")
    return buildStruct(
      k,
      type,
      type.fields.map((field) => ({ value: blankOf(b, field.type), valid: b.bool(false) })),
    );
  return type.id === "VARCHAR" || type.id === "BLOB" || type.id === "LIST" ? blankOf(b, type) : undefined;
}

/** So few bounds are all compared, as those loads need not wait for each other. */
const FEW_BOUNDS = 8;

/** How many of the sorted bins lie below `x`. The steps do not depend on it, so no branch is mispredicted. */
function countBelow(bins: Records, x: Staged): Value {
  const { b } = bins.start;
  const isBelow = (index: Value): Value => compareStaged("lt", bins.read(bins.at(index))[0]!.value, x).to("i32");
  const [low, left] = [b.variable(b.i32(0)), b.variable(bins.count)];
  b.while(
    () => left.get().gt(FEW_BOUNDS),
    () => {
      const half = left.get().shr(1);
      low.set(low.get().add(half.and(isBelow(low.get().add(half).sub(1)).neg())));
      left.set(left.get().sub(half));
    },
  );
  const first = low.get();
  b.for(0, left.get(), (i) => low.set(low.get().add(isBelow(first.add(i)))));
  return low.get();
}

/** Its cells are the address and the number of the bins, which the first row's list gives. One more record counts the rest. */
function binning(type: SqlType, isExact: boolean): Accumulator {
  const format = new RecordFormat([layoutOfType(type, false), TALLY]);
  const binsOf = ([start, count]: readonly Datum[]): Records => new Records(format, addressIn(start!), countIn(count!));
  const tallyOf = (bin: Value): Value => bin.add(format.place(bin, 1).dataOffset!);
  const raise = (tally: Value, by: Value): void => tally.store(tally.load("i64").add(by));

  const setUp = (k: Kernel, [start, count]: readonly Cell[], { value, valid }: Datum): void => {
    const { b } = k;
    k.fail(valid.not(), "invalid-input", "The list of a histogram's bins cannot be NULL.");
    const list = new List(start!.memory!.keep(value as Text));
    const all = Records.scratch(k, format.layouts, list.length);
    list.forEach((bound, index) => {
      k.fail(bound.valid.not(), "invalid-input", "A histogram's bin cannot be NULL.");
      all.write(all.at(index), keptIn(start!.memory!, [bound, present(b, Exact.constant(b, 0))]));
    });
    all.sort(k, [ascending(0)]);
    const bins = new Records(format, start!.memory!.allocate(list.length.add(1).mul(format.bytes)), list.length);
    const distinct = b.variable(b.i32(0));
    all.forEachRun((bin) => {
      bins.write(bins.at(distinct.get()), bin);
      distinct.set(distinct.get().add(1));
    });
    tallyOf(bins.at(distinct.get())).store(b.constant("i64", 0));
    setWord(start!, bins.start);
    setWord(count!, distinct.get());
  };

  return {
    name: `bin ${isExact}`,
    seesNulls: true,
    holistic: true,
    layouts: (): Layout[] => [WORD, WORD],
    update(k, cells, isRow, [x, bounds]) {
      const { b } = k;
      b.if(isRow.and(x!.valid), () => {
        b.if(addressIn(cells[0]!.get()).eq(0).note("rare"), () => setUp(k, cells, bounds!));
        const bins = binsOf(cells.map((cell) => cell.get()));
        const boundAt = (index: Value): Staged => bins.read(bins.at(index))[0]!.value;
        const low = b.variable(countBelow(bins, x!.value));
        const isInside = low.get().lt(bins.count);
        if (isExact)
          b.if(isInside, () =>
            low.set(b.select(compareStaged("eq", boundAt(low.get()), x!.value), low.get(), bins.count)),
          );
        raise(tallyOf(bins.at(low.get())), b.constant("i64", 1));
      });
    },
    merge(k, cells, other) {
      const [own, theirs] = [binsOf(cells.map((cell) => cell.get())), binsOf(other)];
      const add = (): void => {
        const differ = (condition: Value): void =>
          k.fail(condition, "invalid-input", "A histogram's bins must be the same for all rows of a group.");
        differ(own.count.ne(theirs.count));
        theirs.forEach(([bound, tally], index) => {
          differ(compareStaged("ne", bound!.value, own.read(own.at(index))[0]!.value));
          raise(tallyOf(own.at(index)), (tally!.value as Exact).to("i64"));
        });
        raise(tallyOf(own.end), tallyOf(theirs.end).load("i64"));
      };
      k.b.if(
        own.start.eq(0),
        () => cells.forEach((cell, i) => cell.set(other[i]!)),
        () => k.b.if(theirs.start.ne(0), add),
      );
    },
    read: ({ b }, cells) => [present(b, binsOf(cells))],
  };
}

/** Counts the values up to each bound or, if `isExact`, those that equal it. */
export function binnedHistogram(given: SqlType, bounds: SqlType, isExact: boolean): AggregateOverload {
  const type = given.id === "DECIMAL" ? DOUBLE : given;
  const returns = mapType(type, UBIGINT);
  return {
    params: [type, listType(type)],
    castsAny: isListOrArray(bounds),
    returns,
    accumulators: [binning(type, isExact)],
    finish(k, { value: bins }: Datum<Records>) {
      const others = bins.format.load(bins.end, 1) as Datum<Exact>;
      const key = otherBin(k, type);
      const value = mapOfCounts(
        k,
        returns,
        bins,
        (add) => key && k.b.if(bins.start.ne(0).and(others.value.gt(0)), () => add([present(k.b, key), others])),
      );
      return { value, valid: bins.start.ne(0) };
    },
  };
}

export const IS_OTHER_BIN: ScalarDefinition = {
  name: "is_histogram_other_bin",
  doc: "Whether a value is the key under which a histogram counts what lies in none of its bins.",
  example: { sql: "is_histogram_other_bin('infinity'::DATE)", result: "true" },
  overloads: (args) =>
    args.slice(0, 1).map(({ type }) =>
      strict([type], BOOLEAN, (k, value) => {
        const key = otherBin(k, type);
        return key ? compareStaged("eq", value, key) : k.b.bool(false);
      }),
    ),
};
