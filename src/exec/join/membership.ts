import { type ColumnRef, type Expr, newColumn } from "../../expr/expr.ts";
import { BYTE_INDEXES, bytesOf, type IntegerElement, MAX_LANES } from "../../jit/element.ts";
import { defineRoutine, type Routine } from "../../jit/routine.ts";
import type { Value } from "../../jit/value.ts";
import { widthOf } from "../../storage/layout.ts";
import { present } from "../../storage/staged/datum.ts";
import { BOOLEAN, rangeContains } from "../../types/sql-type.ts";
import { primitiveName } from "../pipeline/names.ts";
import type { Pipeline } from "../pipeline/pipeline.ts";
import type { Row } from "../pipeline/row.ts";
import { select } from "../pipeline/select.ts";
import { ColumnSlots } from "../scheduler/job.ts";
import { type KeyBitmap, reachByKey } from "./key-bitmap.ts";

/** Fewer rows are tested one by one sooner than the code for lanes is compiled. */
const MIN_ROWS_FOR_LANES = 2 ** 18;

/** Keeps the rows whose key is in a bitmap, or those whose key is not. */
export function selectByBitmap(pipeline: Pipeline, key: Expr, bitmap: KeyBitmap, keepsSet = true): void {
  const layout = pipeline.layoutOf(key);
  const isCovered = bitmap.isFull && layout.kind === "exact" && rangeContains(bitmap.range, layout.range);
  if (keepsSet && isCovered && !layout.nullable) return;
  const isSet = testOf(pipeline, key, bitmap);
  select(pipeline, primitiveName(keepsSet ? "select_bitmap" : "select_not_bitmap", [key]), undefined, (row) => ({
    passes: keepsSet ? isSet(row) : isSet(row).not(),
  }));
}

/** A column that says whether each row's key is in a bitmap. */
export function membership(pipeline: Pipeline, key: Expr, bitmap: KeyBitmap): ColumnRef {
  const isSet = testOf(pipeline, key, bitmap);
  return pipeline.define(newColumn("found", BOOLEAN), {
    layout: { kind: "boolean", nullable: false },
    read: (row) => present(row.stage.b, isSet(row)),
  });
}

/** Whether the keys lie side by side in the source, and are narrow enough to be tested on lanes. */
export function isTestedOnLanes(pipeline: Pipeline, key: Expr, bitmap: KeyBitmap): boolean {
  const { layout, source } = pipeline.stored(key) ?? {};
  if (source === undefined || layout?.kind !== "exact" || widthOf(layout) > 4 || !bitmap.isNear(layout.range))
    return false;
  return pipeline.usesLanes && !pipeline.rows.parent && pipeline.maxRows >= MIN_ROWS_FOR_LANES;
}

function testOf(pipeline: Pipeline, key: Expr, bitmap: KeyBitmap): (row: Row) => Value {
  const isOnLanes = !bitmap.isFull && isTestedOnLanes(pipeline, key, bitmap);
  return isOnLanes ? testOnLanes(pipeline, key, bitmap) : bitmap.test(pipeline, key);
}

/** Adds a primitive that tests a whole vector, and returns how a row's result is read. */
function testOnLanes(pipeline: Pipeline, key: Expr, bitmap: KeyBitmap): (row: Row) => Value {
  const { frame, rows } = pipeline;
  const { layout, source } = pipeline.stored(key)!;
  const { stored, base } = layout as { stored: IntegerElement; base: bigint };
  const flags = pipeline.vector(1);
  const bits = frame.argument(bitmap.bits);
  const least = frame.argument(Number(BigInt.asUintN(32, bitmap.range.min - base)));
  const span = frame.argument(bitmap.span);
  pipeline.add(primitiveName("map_bitmap", [key]), { lanes: MAX_LANES }, ({ stage, b, count, rowAt }) => {
    const first = rowAt(b.i32(0));
    const keys = pipeline.sourceItem(first, source! + ColumnSlots.data, bytesOf(stored));
    stage.facts.set("scattered", () => ({ chance: Number(!pipeline.ascends(key) && bitmap.span > WINDOW_BITS) }));
    stage.note(stage.pointer(bits), "bitmap", reachByKey(pipeline, first, key, bitmap.bits, bitmap.span / 8));
    testBits(stored)(b, keys, count, stage.pointer(flags), stage.pointer(bits), stage.i32(least), stage.i32(span));
  });
  return (row) => row.item(flags, 1, rows).load("bool", 0, row.lanes).and(row.packed(key).valid);
}

const WINDOW_BITS = 128;
const TEST_PARAMS = ["ptr", "i32", "ptr", "ptr", "i32", "i32"] as const;
const tests: Partial<Record<IntegerElement, Routine<typeof TEST_PARAMS, []>>> = {};

/** Sixteen keys that lie close together, as sorted ones do, find their bits in one register's window on the bitmap. */
function testBits(element: IntegerElement): Routine<typeof TEST_PARAMS, []> {
  return (tests[element] ??= defineRoutine(
    `test_bits_${element}`,
    TEST_PARAMS,
    [],
    (b, keys, count, flags, bits, least, span) => {
      const lastWindow = span
        .sub(WINDOW_BITS - 8)
        .max(0)
        .to("u32")
        .shr(3);
      const masks = b.bytes(BYTE_INDEXES.map((i) => 1 << (i % 8)));
      const testLanes = (i: Value): void => {
        const values = keys.at(i, bytesOf(element)).load(element, 0, MAX_LANES);
        const offsets = values.to("u32").sub(least.to("u32")).min(span.to("u32"));
        const window = offsets.lane(0).shr(3).min(lastWindow);
        const inWindow = offsets.sub(window.shl(3));
        const lowBytes = inWindow.to("u8");
        const bytes = b.variable(lowBytes);
        b.if(
          inWindow.ge(WINDOW_BITS).any().note("scattered"),
          () => bytes.set(bits.gather("u8", offsets.shr(3))),
          () => bytes.set(bits.add(window).load("u8", 0, MAX_LANES).swizzle(lowBytes.shr(3))),
        );
        flags.add(i).store(
          bytes
            .get()
            .and(masks.swizzle(lowBytes.and(7)))
            .ne(0),
        );
      };
      b.for(0, count, testLanes, MAX_LANES);
    },
  ));
}
