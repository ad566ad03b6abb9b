import { newCounter, type Sequence } from "../../functions/scalar/sequence.ts";

interface Drawn {
  readonly before: bigint;
  readonly own: BigInt64Array;
}

/** By a sequence's counter. Only this may give numbers back, as that would falsify the `before` of any later one. */
const latest = new WeakMap<BigInt64Array, Drawn>();

/** The numbers that one attempt at a statement takes from sequences. */
export class Draws {
  /** By the sequences' counters. */
  private readonly drawn = new Map<BigInt64Array, Drawn>();

  /** The sequence, counting here too. */
  from(sequence: Sequence): Sequence {
    const { taken } = sequence;
    if (!this.drawn.has(taken)) {
      const drawn = { before: Atomics.load(taken, 0), own: newCounter() };
      this.drawn.set(taken, drawn);
      latest.set(taken, drawn);
    }
    return { ...sequence, own: this.drawn.get(taken)!.own };
  }

  /** For an attempt whose numbers nobody has seen. They stay taken if another statement has used the sequence meanwhile. */
  giveBack(): void {
    for (const [taken, drawn] of this.drawn) {
      const { before, own } = drawn;
      if (latest.get(taken) === drawn) Atomics.compareExchange(taken, 0, before + Atomics.load(own, 0), before);
    }
    this.drawn.clear();
  }
}
