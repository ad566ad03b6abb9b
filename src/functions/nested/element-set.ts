import type { Value } from "../../jit/value.ts";
import { compareStaged } from "../../storage/staged/compare.ts";
import { present, type Staged } from "../../storage/staged/datum.ts";
import { hashOf } from "../../storage/staged/hash.ts";
import type { Kernel } from "../kernel.ts";

const ENTRY_BYTES = 4;
const REGISTER_ENTRIES = 4;

/** A hash set for one row's work. It holds positions, and `valueAt` gives the value that a position stands for. */
export class ElementSet {
  private readonly table: Value;
  private readonly mask: Value;
  private readonly valueAt: (position: Value) => Staged;

  /** At most `most` values are added. */
  constructor(k: Kernel, most: Value, valueAt: (position: Value) => Staged) {
    const { b } = k;
    const size = b.i32(4).shl(b.i32(31).sub(most.max(1).unary("clz")));
    this.table = k.scratch(size.mul(ENTRY_BYTES));
    this.mask = size.sub(1);
    this.valueAt = valueAt;
    const vacant = b.i32(-1).broadcast(REGISTER_ENTRIES);
    b.for(0, size, (i) => this.table.at(i, ENTRY_BYTES).store(vacant), REGISTER_ENTRIES);
  }

  /** The position of an equal value, or -1. */
  find(value: Staged): Value {
    return this.entryFor(value).load("i32");
  }

  /** Whether the value is new. If it is, `position` now stands for it; if not, the first one still does. */
  add(value: Staged, position: Value): Value {
    const entry = this.entryFor(value);
    const held = entry.load("i32");
    entry.store(position.b.select(held.lt(0), position, held));
    return held.lt(0);
  }

  private entryFor(value: Staged): Value {
    const { b } = this.table;
    return b.withLocals(() => {
      const index = b.variable(
        hashOf([present(b, value)])
          .shr(32)
          .to("i32")
          .and(this.mask),
      );
      b.loop(({ exit }) => {
        const held = this.table.gather("i32", index.get());
        exit(held.lt(0));
        exit(compareStaged("eq", value, this.valueAt(held)));
        index.set(index.get().add(1).and(this.mask));
      });
      return this.table.at(index.get(), ENTRY_BYTES);
    });
  }
}
