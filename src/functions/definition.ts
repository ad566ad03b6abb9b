import type { Exact } from "../jit/exact.ts";
import type { Value } from "../jit/value.ts";
import type { FieldOrder } from "../storage/staged/order.ts";
import type { Accumulator } from "./accumulators.ts";
import type { Kernel } from "./kernel.ts";
import type { Datum, Staged } from "../storage/staged/datum.ts";
import type { SqlType } from "../types/sql-type.ts";
import type { SqlValue } from "../types/value.ts";

/** What binding knows of an argument. */
export interface Argument {
  readonly type: SqlType;
  /** Its value, when it is a constant. */
  readonly constant?: SqlValue | undefined;
  /** Written as a bare string or integer, which takes on the type of what it meets: `'2020-01-01'` may be a DATE. */
  readonly untyped?: boolean | undefined;
  /** As in `name := value`. */
  readonly name?: string | undefined;
  /** For a lambda: binds it for parameters of these types, of which it must name the first `fewest`. */
  readonly lambda?: (params: readonly SqlType[], fewest: number, returns?: SqlType) => Lambda;
}

/** A lambda, as the function that takes it sees it. */
export interface Lambda {
  readonly returns: SqlType;
  readonly text: string;
  /**
   * Stages its body. `captured` are the call's arguments past the overload's own parameters. If `keep` copies the
   * result's bytes, the body's memory is used again for the next element.
   */
  emit(
    this: void,
    k: Kernel,
    args: readonly Datum[],
    captured: readonly Datum[],
    keep?: (result: Datum) => Datum,
  ): Datum;
}

/** The other functions, for one that applies them to the children of nested values. */
export interface Library {
  scalar(name: string, args: readonly Argument[]): BoundScalar;
  aggregate(name: string, args: readonly Argument[]): BoundAggregate;
  cast(this: void, from: SqlType, to: SqlType, tolerant?: boolean): BoundScalar;
}

export interface Signature {
  /** The binder casts each argument to its parameter's type. */
  readonly params: readonly SqlType[];
  readonly returns: SqlType;
  /** Takes arguments that would otherwise need an explicit cast, as `concat` does. */
  readonly castsAny?: boolean;
}

interface ScalarProperties extends Signature {
  /** Gives another value on each call, so it is neither folded, merged nor moved. */
  readonly volatile?: boolean;
  /** The binder hands it the statement's time, as one more argument, so the call becomes a constant. */
  readonly readsClock?: boolean;
  /** Set if it stands for a parameter whose value is yet to come, and so cannot be folded. */
  readonly parameter?: number | string;
  /** Gives NULL where it would fail, as TRY_CAST does. */
  readonly tolerant?: boolean;
  /** Tells apart users' functions, which may have one name and compute different things. */
  readonly identity?: string;
  /** What `athena` was given, and the columns that it names: first those that are its arguments. */
  readonly program?: { readonly text: string; readonly names: readonly string[] };
  /** The text of what `TRY` was given. */
  readonly attempted?: string;
  /** Several expressions read it, so it is computed into a vector instead of being fused into each. */
  readonly isShared?: boolean;
  /** Its result is one of these texts, which all differ, and `position` computes which from its one argument. */
  readonly labels?: { readonly texts: readonly string[]; position(this: void, k: Kernel, arg: Staged): Exact };
  /** Its result, unless infinite, is a multiple of `size`, and `count` computes which from its last argument. */
  readonly steps?: { readonly size: bigint; count(this: void, k: Kernel, arg: Staged): Exact };
  /** Its result is the list or struct of its arguments. */
  readonly packs?: boolean;
  /** Its result is this field of its first argument. */
  readonly extracts?: number;
  /** What its second argument, a NULL, stands for. */
  readonly lambda?: Lambda;
}

/** A NULL argument gives NULL. The compiler combines validity, so `emit` sees only values. */
export interface StrictOverload extends ScalarProperties {
  emit(this: void, k: Kernel, ...args: Staged[]): Staged;
}

/** Decides for itself when its result is NULL. */
export interface NullAwareOverload extends ScalarProperties {
  emitNullable(k: Kernel, ...args: Datum[]): Datum;
}

/** Neither form of `emit` mentions lanes, so each serves scalar and SIMD code alike. */
export type ScalarOverload = StrictOverload | NullAwareOverload;

/** Two bound functions with the same name, identity, argument types and result type compute the same thing. */
export type BoundScalar = ScalarOverload & { readonly name: string };

/** How rows become one value. */
export interface Fold {
  /** What it keeps for each group. Calls on the same arguments share equal ones, as `sum(x)` and `avg(x)` do. */
  readonly accumulators: readonly Accumulator[];
  /** Gets the accumulators' states, one after another. Call it through `finishStates`. */
  finish(this: void, k: Kernel, ...states: Datum<unknown>[]): Datum;
  /** The same, as if the rows came in the order of some arguments, where that takes less than sorting and folding them. */
  readonly orderedBy?: ((keys: readonly FieldOrder[]) => Fold) | undefined;
  /** The same result from the first argument's values in ascending order, for one that needs only a few of them. */
  readonly ofRanks?: ((k: Kernel, ranks: Ranks) => Datum) | undefined;
}

export interface Ranks {
  /** `i32`. NULLs are not among them. */
  readonly count: Value;
  /** The rank counts from 0. Where there are no values it is 0, and any readable value will do. */
  readonly nth: (rank: Value) => Staged;
}

export interface AggregateOverload extends Signature, Fold {
  /** The same result from each distinct row, with the number of times that it occurs as one more argument. */
  readonly ofTallies?: Fold | undefined;
  /** The same result, sooner, where a state meets all its rows of a morsel one after another. */
  readonly ofMorsels?: Fold | undefined;
  /** Its result for no rows, unless that is NULL. */
  readonly ofNoRows?: SqlValue | undefined;
  readonly modifiers?: Modifiers;
}

/** ORDER BY and FILTER append arguments to the function's own `arity`: those of the keys, and then the condition. */
export interface Modifiers {
  readonly arity: number;
  readonly keys: readonly FieldOrder[];
  readonly isFiltered: boolean;
}

/** As with a scalar, two with the same name, identity and arguments compute the same thing. */
export type BoundAggregate = AggregateOverload & { readonly name: string; readonly identity?: string };

/** Binder, editor and reference page all read this one entry. */
export interface Definition<Overload> {
  readonly name: string;
  readonly aliases?: readonly string[];
  readonly doc: string;
  /** An expression and its value as text. A test runs it. */
  readonly example: { readonly sql: string; readonly result: string | null };
  /** Such as `(T, DOUBLE) → T`, where they cannot be found by trying `overloads` on sample types. */
  readonly signatures?: readonly string[];
  /** The candidates for these arguments, of which the one with the cheapest implicit casts is taken. */
  overloads(args: readonly Argument[], library: Library): readonly Overload[];
}

export type ScalarDefinition = Definition<ScalarOverload>;
export type AggregateDefinition = Definition<AggregateOverload>;
