// Reads and builds LIST, ARRAY, MAP and STRUCT values in generated code. Such a value is a `Text` that knows its type,
// and a MAP is a list of STRUCT(key, value). `nested-layout.ts` describes the bytes.

import type { Builder, LoopControl, Variable } from "../../jit/builder.ts";
import type { Element } from "../../jit/element.ts";
import { type Body, defineRoutine, type Routine } from "../../jit/routine.ts";
import type { Operand, Value } from "../../jit/value.ts";
import type { NestedType, SequenceType, StructType } from "../../types/nested-type.ts";
import { type SqlType, typeName } from "../../types/sql-type.ts";
import { getOrCreateLru } from "../../types/collections.ts";
import { blankOf, type Datum, loadDatum, selectStaged, type Staged, storeDatum } from "./datum.ts";
import { type Layout, VIEW_BYTES, widthOf } from "../layout.ts";
import { type ChildSlot, COUNT_BYTES, END_BYTES, MAX_NESTED_BYTES, shapeOf, slotOf } from "../nested-layout.ts";
import { copyOverrunning, Text } from "./text.ts";

/** Where a new value's bytes come from. A function's `Kernel` is one. */
export interface Allocator {
  readonly b: Builder;
  /** Up to 16 bytes past the latest allocation may be written too. */
  allocate(bytes: Operand): Value;
}

/** The elements of a LIST, ARRAY or MAP. Reading one copies nothing. */
export class List {
  /** `i32`. It comes from the view, without a look at the bytes. */
  readonly length: Value;
  readonly elementType: SqlType;
  /** Where the packed elements begin, if they are of a fixed size, and their bytes of validity. */
  readonly slots: Value;
  readonly validity: Value;
  readonly slot: ChildSlot;
  private readonly transient: boolean;

  constructor(value: Text) {
    this.elementType = (value.nested as SequenceType).element;
    this.slot = slotOf(this.elementType);
    this.length = value.head.shr(32).to("i32");
    this.slots = value.data.add(COUNT_BYTES);
    this.validity = this.slots.at(this.length, this.slot.width);
    this.transient = value.transient;
  }

  /** `index` is an `i32` that counts from 0. It must be below the length where `isInside` holds; elsewhere it gives NULL. */
  at(index: Value, isInside = index.b.bool(true)): Datum {
    const inside = (value: Value): Value => (isInside.constant === 1 ? value : index.b.select(isInside, value, 0));
    const { layout, width } = this.slot;
    const position = inside(index);
    const data = this.slots.at(position, width);
    const valid = isInside.and(this.validity.add(position).load("bool"));
    if (layout.kind !== "text") return { value: loadFixed(layout, data, 0), valid };
    const start = index.b.select(position.eq(0), 0, data.add(-END_BYTES).load("i32"));
    const bytes = this.validity.add(this.length).add(start);
    return { value: Text.of(bytes, inside(data.load("i32").sub(start)), this.transient).as(layout.nested), valid };
  }

  forEach(body: (element: Datum, index: Value, exit: LoopControl["exit"]) => void): void {
    this.length.b.for(0, this.length, (index, exit) => body(this.at(index), index, exit));
  }
}

function loadFixed(layout: Layout, data: Value, dataOffset: number): Staged {
  return loadDatum({ ...layout, nullable: false }, { data, dataOffset }).value as Staged;
}

/** A field of a STRUCT, by its position from 0. The view of a NULL struct may be empty, and then gives NULL. */
export function fieldOf(struct: Text, position: number): Datum {
  const { b } = struct.head;
  const { slots, validityOffset, bytesOffset } = shapeOf(struct.nested as StructType);
  const { layout, offset, previousEnd } = slots[position]!;
  const exists = struct.length.ne(0);
  // Slots may lie far past an empty view, but never far past the start of memory.
  const data = b.select(exists, struct.data, 0);
  const valid = exists.and(data.load("bool", validityOffset + position));
  if (layout.kind !== "text") return { value: loadFixed(layout, data, offset), valid };
  const endAt = (slot: number): Value => b.select(exists, data.load("i32", slot), 0);
  const start = previousEnd === undefined ? b.i32(0) : endAt(previousEnd);
  const text = Text.of(data.add(bytesOffset).add(start), endAt(offset).sub(start), struct.transient);
  return { value: text.as(layout.nested), valid };
}

export function fieldsOf(struct: Text): Datum[] {
  return (struct.nested as StructType).fields.map((_, position) => fieldOf(struct, position));
}

/** `bytes` is an `i64`. A value too large for a view asks for more memory than there can be, and fails as that does. */
export function allocateValue(k: Allocator, bytes: Value): Value {
  return k.allocate(k.b.select(bytes.to("u64").gt(MAX_NESTED_BYTES), -1, bytes.to("u32")));
}

function zeroIfNull({ value, valid }: Datum, type: SqlType): Datum {
  if (valid.constant === 1) return { value, valid };
  const blank = blankOf(valid.b, type);
  return { value: valid.constant === 0 ? blank : selectStaged(valid, value, blank), valid };
}

export function buildStruct(k: Allocator, type: StructType, fields: readonly Datum[]): Text {
  const { b } = k;
  const { slots, validityOffset, bytesOffset } = shapeOf(type);
  const children = fields.map((field, i) => zeroIfNull(field, type.fields[i]!.type));
  const size = children.reduce(
    (sum, { value }) => (value instanceof Text ? sum.add(value.length.to("i64")) : sum),
    b.constant("i64", bytesOffset),
  );
  const data = allocateValue(k, size);
  let end = b.i32(0);
  children.forEach(({ value, valid }, i) => {
    const { layout, offset } = slots[i]!;
    const place = { data, dataOffset: offset, validity: data, validityOffset: validityOffset + i };
    if (!(value instanceof Text)) return storeDatum(layout, place, { value, valid });
    copyOverrunning(data.add(bytesOffset).add(end), value.data, value.length);
    end = end.add(value.length);
    data.store(end, offset);
    data.store(valid, place.validityOffset);
  });
  return Text.of(data, size).as(type);
}

const FIRST_CAPACITY = 8;

/**
 * Builds a LIST, ARRAY or MAP an element at a time. Make it and finish it in one block; `append` may be staged anywhere
 * between, in loops and branches too. The bytes of appended strings must stay where they are until `finish`.
 */
export class ListBuilder {
  private readonly k: Allocator;
  private readonly type: SequenceType;
  /** Of the draft, which is laid out as a list of fixed-size elements: those of any other size are views in it. */
  private readonly layout: Layout;
  private readonly grows: boolean;
  private readonly draft: Variable;
  private readonly capacity: Variable;
  private readonly count: Variable;
  private readonly childBytes: Variable;

  /** `maxCount` is a bound on the number of elements, where one is known. It spares the checks and copies of growing. */
  constructor(k: Allocator, type: SequenceType, maxCount?: Operand) {
    const { b } = k;
    this.k = k;
    this.type = type;
    this.layout = slotOf(type.element).layout;
    this.grows = maxCount === undefined;
    const capacity = typeof maxCount === "object" ? maxCount.to("i32") : b.constant("i32", maxCount ?? FIRST_CAPACITY);
    this.draft = b.variable(this.allocateDraft(capacity));
    this.capacity = b.variable(capacity);
    this.count = b.variable(b.i32(0));
    this.childBytes = b.variable(b.constant("i64", 0));
  }

  /** `i32`. */
  get length(): Value {
    return this.count.get();
  }

  append(element: Datum): void {
    const { length, layout } = this;
    if (this.grows) this.k.b.if(length.eq(this.capacity.get()), () => this.grow());
    const child = zeroIfNull(element, this.type.element);
    storeDatum(layout, { data: this.slot(length), validity: this.slot(this.capacity.get()).add(length) }, child);
    if (child.value instanceof Text) this.childBytes.set(this.childBytes.get().add(child.value.length.to("i64")));
    this.count.set(length.add(1));
  }

  finish(): Text {
    const { k, length } = this;
    const { b } = k;
    const validity = this.slot(this.capacity.get());
    const size = sizeOf(length, slotOf(this.type.element).width).add(this.childBytes.get());
    const data = this.layout.kind === "text" ? allocateValue(k, size) : this.draft.get();
    if (this.layout.kind === "text") packViews(b, data, this.slot(b.i32(0)), validity, length);
    else b.if(length.ne(this.capacity.get()), () => moveDown(this.slot(length), validity, length));
    data.store(length);
    return Text.of(data, b.select(length.eq(0), 0, size)).as(this.type);
  }

  private slot(index: Value): Value {
    return this.draft.get().add(COUNT_BYTES).at(index, widthOf(this.layout));
  }

  private allocateDraft(capacity: Value): Value {
    return allocateValue(this.k, sizeOf(capacity, widthOf(this.layout)));
  }

  private grow(): void {
    const { length } = this;
    const slots = this.slot(this.k.b.i32(0));
    const validity = this.slot(length);
    this.capacity.set(length.shl(1));
    this.draft.set(this.allocateDraft(this.capacity.get()));
    copyOverrunning(this.slot(this.k.b.i32(0)), slots, validity.sub(slots));
    copyOverrunning(this.slot(this.capacity.get()), validity, length);
  }
}

/** The bytes of a list up to the end of its validity, as `i64`. */
function sizeOf(count: Value, width: number): Value {
  return count
    .to("u32")
    .to("i64")
    .mul(width + 1)
    .add(COUNT_BYTES);
}

/** A list that is this short is moved in less time than a call takes. */
const SHORT_LIST = 16;

function moveDown(to: Value, from: Value, bytes: Value): void {
  const { b } = to;
  b.if(
    bytes.gt(SHORT_LIST),
    () => to.copyFrom(from, bytes),
    () => b.for(0, bytes, (i) => to.add(i).store(from.add(i).load("u8"))),
  );
}

/** Writes all of a list of strings or nested values but its count. */
export const packViews = defineRoutine(
  "pack_views",
  ["ptr", "ptr", "ptr", "i32"],
  [],
  (b, list, views, validity, count) => {
    const ends = list.add(COUNT_BYTES);
    const bytes = ends.at(count, END_BYTES + 1);
    copyOverrunning(ends.at(count, END_BYTES), validity, count);
    const end = b.variable(b.i32(0));
    b.for(0, count, (i) => {
      const { data, length } = Text.load(views.at(i, VIEW_BYTES), 0, true);
      copyOverrunning(bytes.add(end.get()), data, length);
      end.set(end.get().add(length));
      ends.at(i, END_BYTES).store(end.get());
    });
  },
);

/** A list of elements whose number is known while compiling. */
export function buildList(k: Allocator, type: SequenceType, elements: readonly Datum[]): Text {
  return k.b.withLocals(() => {
    const list = new ListBuilder(k, type, elements.length);
    for (const element of elements) list.append(element);
    return list.finish();
  });
}

/** A routine that is staged once for each nested type that it meets. */
export function routineByType<const Params extends readonly Element[], const Results extends readonly Element[]>(
  name: string,
  params: Params,
  results: Results,
  body: (type: NestedType) => Body<Params>,
): (type: NestedType) => Routine<Params, Results> {
  const routines = new Map<string, Routine<Params, Results>>();
  return (type) => {
    const spelling = typeName(type);
    const label = spelling.toLowerCase().replaceAll("[]", " list").match(/\w+/g)!.join("_");
    return getOrCreateLru(routines, spelling, () => defineRoutine(`${name}_${label}`, params, results, body(type)));
  };
}
