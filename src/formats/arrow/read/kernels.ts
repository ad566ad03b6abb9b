import { Exact } from "../../../jit/exact.ts";
import type { Value } from "../../../jit/value.ts";
import { Wide } from "../../../jit/wide.ts";
import { layoutOfType, widthOf } from "../../../storage/layout.ts";
import type { Heap } from "../../../storage/memory/heap.ts";
import type { Address } from "../../../storage/memory/memory.ts";
import { kernel } from "../../../storage/memory/runtime.ts";
import type { ColumnChunk } from "../../../storage/scan/morsel.ts";
import { blankOf, decode, Interval, loadDatum, type Staged, storeDatum } from "../../../storage/staged/datum.ts";
import { Text } from "../../../storage/staged/text.ts";
import { BIGINT, rangeOfType, typeName } from "../../../types/sql-type.ts";
import { check } from "../../binary/errors.ts";
import { elementOf, type Encoding } from "./schema.ts";

export interface Rows extends ColumnChunk {
  readonly count: number;
}

export function unpackBits(heap: Heap, bits: Address, skipped: number, count: number, out: Address): void {
  kernel(heap, "unpack_bits", ["ptr", "i32", "i32", "ptr"], (b, from, first, length, to) =>
    b.for(0, length, (i) => {
      const bit = first.add(i);
      to.add(i).store(from.add(bit.shr(3)).load("u8").shr(bit.and(7)).and(1));
    }),
  )(bits, skipped, count, out);
}

/** Makes `count + 1` offsets `i32` that start at zero, and checks that they ascend. */
export function rebase(heap: Heap, encoding: Encoding, offsets: Address, count: number, out: Address): void {
  const element = elementOf(encoding);
  const run = kernel(heap, `rebase_${element}`, ["ptr", "i32", "ptr"], (b, from, length, to) => {
    to.store(b.i32(0));
    b.for(0, length, (i) => {
      const end = from.gather(element, i.add(1));
      b.if(end.lt(from.gather(element, i)), () => b.return(b.bool(false)));
      to.at(i, 4).store(end.sub(from.load(element)).to("i32"), 4);
    });
    return [b.bool(true)];
  });
  check(run(offsets, count, out), "its offsets are out of order");
}

/** What a value is made of: the array's own buffer, and its strings' bytes or its dictionary. */
interface Inputs {
  readonly stored: Value;
  readonly extra: Value;
  readonly extraValidity: Value;
  readonly extraCount: Value;
  readonly require: (holds: Value) => void;
}

/** Fills the rows, whose validity is known, and gives the NULL ones zeros. A string's `stored` is its rebased offsets. */
export function convertValues(
  heap: Heap,
  encoding: Encoding,
  stored: Address,
  extra: Rows | undefined,
  out: Rows,
): void {
  const { type, width, isUnsigned, scale, dictionary } = encoding;
  const layout = layoutOfType(type, false);
  const name = ["from_arrow", typeName(type), width, isUnsigned, scale?.join("_"), dictionary && "coded"].join("_");
  const params = ["ptr", "ptr", "ptr", "i32", "ptr", "ptr", "i32"] as const;
  const run = kernel(heap, name, params, (b, from, more, extraValidity, extraCount, data, validity, count) => {
    const require = (holds: Value): void => b.if(holds.not(), () => b.return(b.bool(false)));
    b.for(0, count, (row) => {
      const store = (value: Staged): void =>
        storeDatum(layout, { data: data.at(row, widthOf(layout)) }, { value, valid: b.bool(true) });
      const inputs = { stored: from, extra: more, extraValidity, extraCount, require };
      b.if(
        validity.add(row).load("bool"),
        () => store(dictionary ? entryAt(encoding, inputs, row, validity) : valueAt(encoding, inputs, row)),
        () => store(blankOf(b, type)),
      );
    });
    return [b.bool(true)];
  });
  const fits = run(
    stored,
    extra?.data ?? 0,
    extra?.validity ?? 0,
    extra?.count ?? 0,
    out.data,
    out.validity,
    out.count,
  );
  check(fits, `a value does not fit the type ${typeName(type)}`);
}

/** An entry may be NULL too. */
function entryAt(encoding: Encoding, inputs: Inputs, row: Value, validity: Value): Staged {
  const { stored, extra, extraValidity, extraCount, require } = inputs;
  const layout = layoutOfType(encoding.type, false);
  const index = stored.gather(elementOf(encoding), row).to("i64");
  require(index.ge(0).and(index.lt(extraCount.to("i64"))));
  validity.add(row).store(extraValidity.add(index.to("i32")).load("u8"));
  return decode(loadDatum(layout, { data: extra.at(index.to("i32"), widthOf(layout)) })).value;
}

function valueAt(encoding: Encoding, { stored, extra, require }: Inputs, row: Value): Staged {
  const { type, width, scale: [times, per] = [1, 1] } = encoding;
  const layout = layoutOfType(type, false);
  if (layout.kind === "boolean") return stored.add(row).load("bool");
  if (layout.kind === "float") return stored.gather(layout.stored, row);
  if (layout.kind === "text") {
    const start = stored.gather("i32", row);
    const text = Text.of(extra.add(start), stored.gather("i32", row.add(1)).sub(start));
    // The bytes are UTF-8 as a whole, so it is enough that no character is cut at either end.
    for (const edge of type.id === "VARCHAR" ? [start, start.add(text.length)] : [])
      require(extra.add(edge).load("u8").and(0xc0).ne(0x80));
    return text;
  }
  const at = stored.at(row, width);
  if (layout.kind === "interval" && width === 16)
    return new Interval(Exact.of(at.load("i32")), Exact.of(at.load("i32", 4)), Exact.of(at.load("i64", 8)).div(1000));
  let number = Exact.of(width === 16 ? new Wide(at.load("u64"), at.load("i64", 8)) : at.load(elementOf(encoding)));
  if (times > 1) number = number.mul(times);
  if (per > 1) number = number.floorDiv(per);
  const range = rangeOfType(layout.kind === "interval" ? BIGINT : type);
  require(number.within(range));
  const zero = Exact.constant(row.b, 0);
  return layout.kind === "interval" ? new Interval(zero, zero, number.assume(range)) : number;
}
