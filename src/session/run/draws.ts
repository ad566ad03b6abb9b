import { newCounter, type Sequence } from "../../functions/scalar/sequence.ts";

/** The numbers that one attempt at a statement takes from sequences. */
export class Draws {
  /** By the sequences' counters. */
  private readonly drawn = new Map<BigInt64Array, { readonly before: bigint; readonly own: BigInt64Array }>();

  /** The sequence, counting here too. */
  from(sequence: Sequence): Sequence {
    const { taken } = sequence;
    if (!this.drawn.has(taken)) this.drawn.set(taken, { before: Atomics.load(taken, 0), own: newCounter() });
    return { ...sequence, own: this.drawn.get(taken)!.own };
  }

  /** For an attempt whose numbers nobody has seen. They stay taken if another statement has taken any meanwhile. */
  giveBack(): void {
    for (const [taken, { before, own }] of this.drawn)
      Atomics.compareExchange(taken, 0, before + Atomics.load(own, 0), before);
    this.drawn.clear();
  }
}
