import { canShareMemory } from "../../io/threads.ts";
import { QueryError } from "../../types/diagnostic.ts";
import { BIGINT } from "../../types/sql-type.ts";
import type { BoundScalar } from "../definition.ts";
import { defineHost } from "../kernel.ts";

export interface Sequence {
  readonly name: string;
  readonly start: bigint;
  readonly increment: bigint;
  readonly min: bigint;
  readonly max: bigint;
  readonly cycle: boolean;
  /** How many values have been asked for. Every worker counts in it. */
  readonly taken: BigInt64Array;
  /** How many of those one attempt at a statement has asked for. */
  readonly own?: BigInt64Array | undefined;
}

export function newCounter(): BigInt64Array {
  return new BigInt64Array(canShareMemory() ? new SharedArrayBuffer(8) : new ArrayBuffer(8));
}

/** How many values there are from `first` to the bound that the sequence moves towards. */
function lengthFrom({ increment, min, max }: Sequence, first: bigint): bigint {
  return ((increment > 0n ? max : min) - first) / increment + 1n;
}

/** Undefined past the end of a sequence that does not cycle. */
function valueAt(sequence: Sequence, position: bigint): bigint | undefined {
  const { start, increment, min, max, cycle } = sequence;
  const beyond = position - lengthFrom(sequence, start);
  if (beyond < 0n) return start + position * increment;
  const restart = increment > 0n ? min : max;
  return cycle ? restart + (beyond % lengthFrom(sequence, restart)) * increment : undefined;
}

export function lastValue(sequence: Sequence): bigint | undefined {
  const taken = Atomics.load(sequence.taken, 0);
  if (taken === 0n) return undefined;
  return valueAt(sequence, taken - 1n) ?? valueAt(sequence, lengthFrom(sequence, sequence.start) - 1n);
}

function fail(message: string): never {
  throw new QueryError({ code: "invalid-input", message });
}

const HOSTS = {
  nextval: defineHost({
    name: "nextval",
    prepare({ options }) {
      const sequence = options as Sequence;
      return () => {
        if (sequence.own) Atomics.add(sequence.own, 0, 1n);
        return (
          valueAt(sequence, Atomics.add(sequence.taken, 0, 1n)) ?? fail(`The sequence "${sequence.name}" has run out.`)
        );
      };
    },
  }),
  currval: defineHost({
    name: "currval",
    prepare({ options }) {
      const sequence = options as Sequence;
      return () => lastValue(sequence) ?? fail(`The sequence "${sequence.name}" has not given a value yet.`);
    },
  }),
};

export function sequenceFunction(name: keyof typeof HOSTS, sequence: Sequence): BoundScalar {
  const signature = { params: [], returns: BIGINT };
  return {
    name,
    ...signature,
    volatile: true,
    identity: sequence.name,
    emit: (k) => k.callHost(HOSTS[name], { ...signature, options: sequence }, []),
  };
}
