import { Emitter } from "../../expr/emitter.ts";
import { argsOf, type ColumnRef, type Expr, exprKey, isVolatile, newColumn } from "../../expr/expr.ts";
import type { Slot } from "../../expr/frame.ts";
import type { Stage } from "../../expr/stage.ts";
import { REGISTER_BYTES } from "../../jit/element.ts";
import { Exact } from "../../jit/exact.ts";
import type { Value } from "../../jit/value.ts";
import { type DictionaryLayout, type Layout, widthOf } from "../../storage/layout.ts";
import { bumpReset } from "../../storage/memory/bump.ts";
import { allocateBlock, freeBlock } from "../../storage/memory/runtime.ts";
import { Coded, layoutOf, loadDatum, type Packed, type Place, storeDatum } from "../../storage/staged/datum.ts";
import { ColumnSlots, PartSlots } from "../scheduler/job.ts";
import { asCodeComparison } from "./code-comparison.ts";
import { placeIn, sharedEntries } from "./columns.ts";
import { primitiveName } from "./names.ts";
import type { Pipeline } from "./pipeline.ts";
import type { Row, StoredColumn } from "./row.ts";

/** A table of bytes up to this size is looked up in registers. */
const MAX_SWIZZLED_ENTRIES = 4 * REGISTER_BYTES;
/** A shared dictionary up to this size is computed whole, which spares each row the check that its entry is done. */
const MAX_EAGER_ENTRIES = 4096;

/** Which expressions may be moved: any, those that cannot fail, or of those only the ones that lanes can look up. */
export type Eligibility = "any" | "harmless" | "tiny";

interface Input {
  readonly column: ColumnRef;
  readonly stored: StoredColumn & { readonly layout: DictionaryLayout };
}

/** The dictionary column that is all that `expr` reads: `null` if it reads nothing, undefined if anything else. */
function onlyInput(pipeline: Pipeline, expr: Expr): Input | null | undefined {
  if (expr.kind === "column") {
    const stored = pipeline.stored(expr);
    return stored?.layout.kind === "dictionary" ? ({ column: expr, stored } as Input) : undefined;
  }
  let found: Input | null = null;
  for (const arg of argsOf(expr)) {
    const input = onlyInput(pipeline, arg);
    if (input === undefined || (input && found && input.stored !== found.stored)) return undefined;
    found ??= input;
  }
  return found;
}

/**
 * Computes a function of one dictionary column once an entry, into a table that rows then look up by their code.
 * Unless all entries are cheap and safe to compute, an entry is computed when a row first uses it, so that one which
 * no surviving row uses raises no error.
 */
export function throughDictionary(pipeline: Pipeline, expr: Expr, eligibility: Eligibility): ColumnRef | undefined {
  const input = onlyInput(pipeline, expr);
  if (!input || isVolatile(expr)) return undefined;
  const comparison = asCodeComparison(pipeline, expr);
  if (comparison) return comparison;
  const size = input.stored.layout.shared?.size ?? Infinity;
  if (eligibility === "tiny" && size > MAX_SWIZZLED_ENTRIES) return undefined;
  const { datum, canFail, callsHost } = pipeline.traitsOf(expr)!;
  if (canFail && eligibility !== "any") return undefined;

  const isEager = !canFail && (size <= MAX_EAGER_ENTRIES || (size === Infinity && !callsHost && !pipeline.rows.parent));
  const table = new EntryTable(pipeline, input, layoutOf(datum));
  const { rowCounts } = pipeline;
  const name = primitiveName("map_dict", [expr]);
  pipeline.add(name, { span: expr.span }, ({ stage, b, eachRow }) => {
    const compute = (code: Value): void => {
      const entry = { value: new Coded(Exact.of(code), table.entries(stage), input.stored.layout), valid: code.ne(0) };
      const value = new Emitter(stage, b.bool(true), () =>
        input.stored.layout.nullable ? entry : { ...entry, valid: b.bool(true) },
      ).packed(expr);
      storeDatum(table.layout, table.place(stage, code), value);
    };
    const strings = stage.stringsSlot();
    table.whenStale(stage, () => {
      bumpReset(stage.base.add(strings));
      if (isEager) b.for(input.stored.layout.nullable ? 0 : 1, table.entryCount(stage), compute);
      else table.done(stage).fill(b.i32(0), table.entryCount(stage));
    });
    if (!isEager) {
      eachRow((row) => {
        const code = table.codeOf(row);
        const done = table.done(stage).add(code);
        const isNew = stage.note(done.load("bool").not(), "new entry", () => ({
          chance: Math.min(1, size / rowCounts.of(row.rows)),
        }));
        b.if(isNew, () => {
          compute(code);
          done.store(b.bool(true));
        });
      });
    }
    // The table's strings must outlast the vector, so the driver is not to reset them.
    stage.strings = undefined;
  });
  const column = pipeline.define(newColumn(name, expr.type), {
    layout: table.layout,
    read: (row) => table.lookUp(row),
  });
  pipeline.computed.set(exprKey(expr), column);
  return column;
}

const Table = { data: 0, validity: 4, done: 8, capacity: 12, version: 16, bytes: 20 } as const;

/** One worker's values for the entries of the current dictionary. */
class EntryTable {
  readonly layout: Layout;
  private readonly input: Input;
  private readonly state: Slot;
  private readonly arena: Slot;
  private readonly sharedSize: Slot | undefined;

  constructor({ frame }: Pipeline, input: Input, layout: Layout) {
    const { shared } = input.stored.layout;
    this.input = input;
    this.layout = layout;
    this.state = frame.reserve(Table.bytes);
    this.arena = frame.scratchArena();
    this.sharedSize = shared && frame.argument(shared.size);
  }

  entries(stage: Stage): Value {
    return (
      sharedEntries(stage, this.input.stored.layout) ?? stage.pointer(this.input.stored.source! + ColumnSlots.entries)
    );
  }

  entryCount(stage: Stage): Value {
    return stage.i32(this.sharedSize ?? this.input.stored.source! + ColumnSlots.entryCount);
  }

  codeOf(row: Row): Value {
    return (row.packed(this.input.column).value as Coded).code.to("u32");
  }

  done({ base }: Stage): Value {
    return base.load("ptr", this.state + Table.done);
  }

  place(stage: Stage, code: Value): Place {
    return placeIn(stage, this.layout, (array, bytes) =>
      stage.base.load("ptr", this.state + Table[array]).at(code, bytes),
    );
  }

  /** Makes room and runs `refill` when the dictionary is new: the first time, or in each part that brings its own. */
  whenStale(stage: Stage, refill: () => void): void {
    const { b, base } = stage;
    const current = this.sharedSize === undefined ? stage.i32(PartSlots.dictionaries) : b.i32(1);
    const isStale = base.load("i32", this.state + Table.version).ne(current);
    b.if(isStale.note("rare"), () => {
      base.store(current, this.state + Table.version);
      const count = this.entryCount(stage);
      b.if(base.load("i32", this.state + Table.capacity).lt(count), () => {
        const old = base.load("ptr", this.state + Table.data);
        b.if(old.ne(0), () => freeBlock(b, old));
        const width = widthOf(this.layout);
        const [block] = allocateBlock(b, stage.pointer(this.arena), count.to("f64").mul(width + 2));
        base.store(block, this.state + Table.data);
        base.store(block.at(count, width), this.state + Table.validity);
        base.store(block.at(count, width + 1), this.state + Table.done);
        base.store(count, this.state + Table.capacity);
      });
      refill();
    });
  }

  lookUp(row: Row): Packed {
    const { stage, lanes } = row;
    const array = (name: "data" | "validity"): Value => stage.pointer(this.state + Table[name]);
    const size = this.input.stored.layout.shared?.size ?? Infinity;
    if (lanes < REGISTER_BYTES || size > MAX_SWIZZLED_ENTRIES || this.layout.kind !== "boolean") {
      stage.b.requireScalar(lanes, "a dictionary lookup");
      return loadDatum(
        this.layout,
        placeIn(stage, this.layout, (name, bytes) => array(name).at(this.codeOf(row), bytes)),
      );
    }
    const codes = (row.packed(this.input.column).value as Coded).code.to("u8").broadcast(lanes);
    const swizzle = (table: Value): Value => {
      const pieces = Array.from({ length: Math.ceil(size / lanes) }, (_, i) =>
        table.loadInvariant("u8", i * lanes, lanes).swizzle(i === 0 ? codes : codes.sub(i * lanes)),
      );
      return pieces
        .reduce((x, y) => x.or(y))
        .to("i8")
        .gt(0);
    };
    return {
      value: swizzle(array("data")),
      valid: this.layout.nullable ? swizzle(array("validity")) : stage.b.bool(true),
    };
  }
}
