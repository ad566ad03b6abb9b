import { Exact } from "../../jit/exact.ts";
import type { Value } from "../../jit/value.ts";
import { type Layout, unbasedLayout } from "../../storage/layout.ts";
import { type Datum, present } from "../../storage/staged/datum.ts";
import type { FieldOrder } from "../../storage/staged/order.ts";
import { Text } from "../../storage/staged/text.ts";
import { type Accumulator, type Cell, POSITION, type StateMemory } from "../accumulators.ts";
import { reversed } from "./records.ts";

interface Options {
  /** The arguments that are kept, by their positions. */
  readonly kept: readonly number[];
  /** A row is passed over if one of these is NULL. */
  readonly required: readonly number[];
  /** How rows rank, by their arguments. */
  readonly order?: readonly FieldOrder[];
  /** Which of two rows that rank alike comes first. Without it, nothing may depend on that. */
  readonly ties?: "earliest" | "latest";
}

/** Which rows an accumulator keeps, and as what records: the kept arguments, any other keys, and the position. */
export class Intake {
  readonly options: Options;
  /** Of the records' fields. */
  readonly order: readonly FieldOrder[];
  private readonly fields: readonly number[];

  constructor(options: Options) {
    const { kept, order = [], ties } = options;
    const fields = [...new Set([...kept, ...order.map(({ field }) => field)])];
    this.options = options;
    this.fields = fields;
    this.order = [
      ...order.map((key) => ({ ...key, field: fields.indexOf(key.field) })),
      ...(ties ? [{ field: fields.length, descending: ties === "latest", nullsFirst: false }] : []),
    ];
  }

  /** As if the rows came in the order of these keys. */
  orderedBy(keys: readonly FieldOrder[]): Intake {
    const { order = [], ties } = this.options;
    if (!ties) return this;
    // As in DuckDB, even `last` takes the earliest of the rows whose keys are equal.
    return new Intake({
      ...this.options,
      order: [...order, ...(ties === "latest" ? keys.map(reversed) : keys)],
      ties: "earliest",
    });
  }

  traits(verb: string): Pick<Accumulator, "name" | "seesNulls" | "orderSensitive"> {
    return {
      name: `${verb} ${JSON.stringify(this.options)}`,
      seesNulls: true,
      orderSensitive: this.options.ties !== undefined,
    };
  }

  layouts(args: readonly Layout[]): Layout[] {
    const { required, ties } = this.options;
    const own = this.fields.map((arg) => ({ ...args[arg]!, nullable: args[arg]!.nullable && !required.includes(arg) }));
    return ties ? [...own, POSITION] : own;
  }

  takes(isRow: Value, args: readonly Datum[]): Value {
    return this.options.required.reduce((all, arg) => all.and(args[arg]!.valid), isRow);
  }

  record(args: readonly Datum[], position: Exact): Datum[] {
    const { required, ties } = this.options;
    const own = this.fields.map((arg) => (required.includes(arg) ? present(position.b, args[arg]!.value) : args[arg]!));
    return ties ? [...own, present(position.b, position)] : own;
  }
}

export function keptIn(memory: StateMemory, record: readonly Datum[]): Datum[] {
  return record.map(({ value, valid }) => ({ value: value instanceof Text ? memory.keep(value) : value, valid }));
}

/** The layout of a cell that holds an address or a count. */
export const WORD = unbasedLayout({ min: 0n, max: 2n ** 32n - 1n }, false);

export function countIn({ value }: Datum): Value {
  return (value as Exact).to("i32");
}

export function addressIn(datum: Datum): Value {
  return countIn(datum).to("ptr");
}

export function setWord(cell: Cell, word: Value): void {
  cell.set(present(word.b, Exact.of(word.to("u32"))));
}
