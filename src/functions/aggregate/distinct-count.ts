import { Exact } from "../../jit/exact.ts";
import { defineRoutine } from "../../jit/routine.ts";
import type { Value } from "../../jit/value.ts";
import { type Datum, present } from "../../storage/staged/datum.ts";
import { BIGINT, type SqlType } from "../../types/sql-type.ts";
import type { Accumulator } from "../accumulators.ts";
import type { AggregateDefinition } from "../definition.ts";
import { hashValue } from "../scalar/hash.ts";
import { addressIn, setWord, WORD } from "./intake.ts";

/** As many registers as DuckDB has, and its hash, give its estimates. */
const INDEX_BITS = 10;
const REGISTERS = 2 ** INDEX_BITS;

/** HyperLogLog: a hash picks a register, which keeps the longest run of zeros that it has seen. The cell is their address. */
function sketching(type: SqlType): Accumulator {
  return {
    name: "sketch",
    holistic: true,
    layouts: () => [WORD],
    update: ({ b }, [cell], valid, [x]) =>
      b.if(valid, () => {
        b.if(addressIn(cell!.get()).eq(0).note("rare"), () => {
          const registers = cell!.memory!.allocate(REGISTERS);
          registers.fill(b.i32(0), b.i32(REGISTERS));
          setWord(cell!, registers);
        });
        const hash = hashValue(x!.value, type);
        const register = addressIn(cell!.get()).add(hash.and(REGISTERS - 1));
        const run = hash
          .shr(INDEX_BITS)
          .or(1n << BigInt(64 - INDEX_BITS))
          .unary("ctz")
          .add(1)
          .to("u8");
        b.if(run.gt(register.load("u8")).note("seldom"), () => register.store(run));
      }),
    merge({ b }, [cell], [other]) {
      const [own, theirs] = [addressIn(cell!.get()), addressIn(other!)];
      const raise = (at: Value): void =>
        own.add(at).store(
          own
            .add(at)
            .load("u8", 0, 16)
            .max(theirs.add(at).load("u8", 0, 16)),
        );
      b.if(
        own.eq(0),
        () => cell!.set(other!),
        () => b.if(theirs.ne(0), () => b.for(0, REGISTERS, raise, 16)),
      );
    },
  };
}

/** Ertl, "New cardinality estimation algorithms for HyperLogLog sketches". No input here fills a register, so τ is left out. */
const estimate = defineRoutine("estimate_distinct", ["ptr"], ["i64"], (b, registers) => {
  b.if(registers.eq(0), () => b.return(b.constant("i64", 0)));
  const [harmonic, empty] = [b.variable(b.constant("f64", 0)), b.variable(b.i32(0))];
  b.for(0, REGISTERS, (i) => {
    const run = registers.gather("u8", i).to("i64");
    harmonic.set(harmonic.get().add(run.like(1023).sub(run).shl(52).reinterpret("f64")));
    empty.set(empty.get().add(run.eq(0).to("i32")));
  });
  // The empty registers' terms are replaced by a series in their share x: m (x + x² + 2x⁴ + 4x⁸ + …).
  const [power, weight] = [b.variable(empty.get().to("f64").div(REGISTERS)), b.variable(b.constant("f64", REGISTERS))];
  b.while(
    () => power.get().gt(2 ** -64),
    () => {
      power.set(power.get().mul(power.get()));
      harmonic.set(harmonic.get().add(power.get().mul(weight.get())));
      weight.set(weight.get().mul(2));
    },
  );
  return [
    b
      .constant("f64", REGISTERS ** 2 / (2 * Math.LN2))
      .div(harmonic.get())
      .add(0.5)
      .to("i64"),
  ];
});

export const APPROX_COUNT_DISTINCT: AggregateDefinition = {
  name: "approx_count_distinct",
  doc: "The number of distinct values, typically within 3%, from a kilobyte for each group.",
  example: { sql: "approx_count_distinct(x)", result: "3" },
  overloads: (args) =>
    args.slice(0, 1).map(({ type }) => ({
      params: [type],
      returns: BIGINT,
      accumulators: [sketching(type)],
      finish: ({ b }, sketch: Datum) => present(b, Exact.of(estimate(b, addressIn(sketch))[0])),
      ofNoRows: 0n,
    })),
};
