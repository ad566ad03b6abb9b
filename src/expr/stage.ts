import type { Builder } from "../jit/builder.ts";
import type { Fact } from "../jit/cost/facts.ts";
import type { Value } from "../jit/value.ts";
import { VIEW_BYTES } from "../storage/layout.ts";
import type { Place } from "../storage/staged/datum.ts";
import type { Frame, Slot } from "./frame.ts";

/** One function that is being staged against a frame, with what its expressions have turned out to need. */
export class Stage {
  readonly b: Builder;
  readonly frame: Frame;
  /** The frame's address. */
  readonly base: Value;
  /** For the cost model, by the names that the code notes. */
  readonly facts = new Map<string, () => Fact>();
  canFail = false;
  callsHost = false;
  /** Inside TRY, what a failure does instead of raising its error. */
  recover: ((failed: Value) => void) | undefined;
  /** The bump allocator of the strings that it computes, once it has one. */
  strings: Slot | undefined;

  constructor(b: Builder, frame: Frame, base: Value) {
    this.b = b;
    this.frame = frame;
    this.base = base;
  }

  /** A slot that this function does not change before it has last read it. */
  i32(slot: Slot): Value {
    return this.base.loadInvariant("i32", slot);
  }

  pointer(slot: Slot): Value {
    return this.base.loadInvariant("ptr", slot);
  }

  /** Of a value in a slot of `VIEW_BYTES + 1` bytes, which holds any. */
  place(slot: Slot): Place {
    return { data: this.base, dataOffset: slot, validity: this.base, validityOffset: slot + VIEW_BYTES };
  }

  note(value: Value, name: string, fact: () => Fact): Value {
    this.facts.set(name, fact);
    return value.note(name);
  }

  stringsSlot(): Slot {
    return (this.strings ??= this.frame.bump());
  }
}
