// The loops that calibration times. Each runs `count` times on an `argument` that no compiler can see through.
import type { InstructionClass } from "../../types/api/machine.ts";
import type { Builder } from "../builder.ts";
import type { Element } from "../element.ts";
import type { Value } from "../value.ts";

export type Kernel = (b: Builder, count: Value, argument: Value) => void;

/** The instructions, or reads, in one iteration of a kernel. */
export const STEPS = 24;
/** Enough independent chains to keep every unit busy, and few enough to stay in registers. */
const CHAINS = 8;
export const LINE_BYTES = 64;
/** Memory starts with zeros for loads to read, then room for results and cursors, then the lines that are chased. */
const RESULTS = 1024;
const CURSORS = 3 * RESULTS;
export const FIRST_LINE = 4096;

const address = (b: Builder, at: number): Value => b.constant("ptr", at);

interface Chain {
  readonly element: Element;
  readonly lanes?: number;
  readonly step: (x: Value, one: Value, turn: number, chain: number) => Value;
}

/** Compilers merge a run of additions, but not additions that take turns with exclusive ors. */
const addOrFlip: Chain["step"] = (x, one, turn) => (turn % 2 ? x.add(one) : x.xor(one));

const CHAIN_OF: Record<InstructionClass, Chain> = {
  integer: { element: "i32", step: addOrFlip },
  multiply: { element: "i64", step: (x) => x.mul(x) },
  divide: { element: "i32", step: (x, one) => x.div(one) },
  float: { element: "f64", step: (x, one, turn) => (turn % 2 ? x.add(one) : x.mul(one)) },
  floatDivide: { element: "f64", step: (x, one) => x.div(one.add(1e-9)) },
  vector: { element: "i32", lanes: 4, step: addOrFlip },
  vectorMultiply: { element: "i32", lanes: 4, step: (x) => x.mul(x) },
  wideMultiply: { element: "i64", lanes: 2, step: (x) => x.mul(x) },
  bitmask: { element: "i8", lanes: 16, step: (x) => x.lt(0).bitmask().to("i8").broadcast(16) },
  transfer: {
    element: "i32",
    lanes: 4,
    step: (x, one, turn) => (turn % 2 ? x.add(one) : x.lane(1).broadcast(4)),
  },
  load: { element: "i32", step: (x) => x.to("ptr").load("i32") },
  store: {
    element: "i32",
    step(x, one, _, chain) {
      // Two names for one address, so that the load is not optimised away.
      one.to("ptr").store(x, RESULTS - 1 + 8 * chain);
      return address(x.b, RESULTS + 8 * chain).load("i32");
    },
  },
  atomic: {
    element: "i32",
    step: (x, _one, _turn, chain) =>
      address(x.b, RESULTS + 8 * chain)
        .exchange(x.to("ptr"))
        .to("i32"),
  },
};

export const INSTRUCTION_CLASSES = Object.keys(CHAIN_OF) as InstructionClass[];

function chains({ element, lanes = 1, step }: Chain, chainCount: number): Kernel {
  return (b, count, one) => {
    const spread = (x: Value): Value => x.to(element).broadcast(lanes);
    const values = Array.from({ length: chainCount }, (_, i) => b.variable(spread(one.add(100 + i))));
    b.for(0, count, () => {
      for (let turn = 0; turn < STEPS / chainCount; turn++)
        values.forEach((x, chain) => x.set(step(x.get(), spread(one), turn, chain)));
    });
    values.forEach((x, i) => address(b, 2 * RESULTS + 16 * i).store(x.get()));
  };
}

/** Follows the links between lines, from where the last chase got to. */
function chase(chainCount: number): Kernel {
  return (b, count) => {
    const places = Array.from({ length: chainCount }, (_, i) => address(b, CURSORS + 4 * i));
    const cursors = places.map((place) => b.variable(place.load("ptr")));
    b.for(0, count, () => {
      for (let turn = 0; turn < STEPS / chainCount; turn++) for (const at of cursors) at.set(at.get().load("ptr"));
    });
    places.forEach((place, i) => place.store(cursors[i]!.get()));
  };
}

export const KERNELS: Readonly<Record<string, Kernel>> = {
  ...Object.fromEntries(
    INSTRUCTION_CLASSES.flatMap((name) => [
      [`${name} latency`, chains(CHAIN_OF[name], 1)],
      [`${name} throughput`, chains(CHAIN_OF[name], CHAINS)],
    ]),
  ),
  /** A chain of additions of zero, which only an optimising compiler removes. */
  idle: chains({ element: "i32", step: (x) => x.add(0) }, 1),
  /** One branch an iteration, on a random bit if `argument` is 1, and never taken if it is 0. */
  branch(b, count, argument) {
    const seed = address(b, RESULTS - 8);
    const random = b.variable(seed.load("u32"));
    b.for(0, count, (i) => {
      random.set(random.get().mul(1_664_525).add(1_013_904_223));
      b.if(random.get().shr(31).to("i32").and(argument).ne(0), () => address(b, RESULTS).store(i));
    });
    seed.store(random.get());
  },
  /**
   * Links `count` lines, two or three times a power of two, into one cycle in an order that no prefetcher follows. A
   * linear congruence with these constants visits every residue of such a modulus.
   */
  link(b, count) {
    const line = (i: Value): Value => address(b, FIRST_LINE).at(i, LINE_BYTES);
    const next = (i: Value): Value => i.to("u64").mul(1_664_533).add(1_013_904_223).rem(count.to("u64"));
    b.for(0, count, (i) => line(i).store(line(next(i))));
    for (let i = 0; i < CHAINS; i++) address(b, CURSORS + 4 * i).store(line(b.i32(i)));
  },
  "chase latency": chase(1),
  "chase throughput": chase(CHAINS),
  /** Reads a word of each of the first `count` lines. */
  stream(b, count) {
    const sum = b.variable(b.i32(0));
    b.for(0, count, (i) => sum.set(sum.get().add(address(b, FIRST_LINE).at(i, LINE_BYTES).load("i32"))));
    address(b, RESULTS).store(sum.get());
  },
};
