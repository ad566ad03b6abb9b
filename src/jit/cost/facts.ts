// What the code alone cannot tell the cost model. Code names a fact with `Value.note`; whoever runs it knows the numbers.

/** Of a condition. */
export interface Chance {
  readonly chance: number;
  /** The share of its branches that are mispredicted. By default, it holds at random. */
  readonly misses?: number;
}

/** Of an integer, such as a loop's bound: its usual value. */
export interface Count {
  readonly count: number;
}

/** Of an address: the memory that it ranges over. */
export interface Reach {
  readonly bytes: number;
  /** The mean distance to the next such address, if they ascend. By default, they are random. */
  readonly stride?: number;
  /** The chance that it is the same as the last time. */
  readonly repeats?: number;
  /** Code that reads the same memory for the same rows gives the same key, and only the first to do so waits for it. */
  readonly key?: string | undefined;
}

/** Of an address that was loaded: it ranges over memory in the same order as where it was loaded from, but over more. */
export interface Pointee {
  readonly timesLarger: number;
}

export type Fact = Chance | Count | Reach | Pointee;

/** Worked out only when an estimate is asked for, so that a query pays nothing for them. */
export type Facts = ReadonlyMap<string, () => Fact>;

/** Guesses that any code may name. The first three are also passed on to the browser's compiler. */
const STANDING: Readonly<Record<string, Fact>> = {
  rare: { chance: 0 },
  usual: { chance: 1 },
  seldom: { chance: 0.1 },
  textLength: { count: 32 },
  textBytes: { timesLarger: 2 },
};

/** A name that starts with `!` is that of the opposite condition. */
export function factNamed(name: string, facts: Facts): Fact | undefined {
  if (!name.startsWith("!")) return facts.get(name)?.() ?? STANDING[name];
  const fact = factNamed(name.slice(1), facts);
  return fact && "chance" in fact ? { ...fact, chance: 1 - fact.chance } : undefined;
}

/** Whether a condition nearly always holds, or nearly never, where its note alone says so. */
export function isLikely(note: string | undefined): boolean | undefined {
  if (note?.startsWith("!")) return isLikely(note.slice(1)) === undefined ? undefined : !isLikely(note.slice(1));
  return note === "usual" ? true : note === "rare" || note === "seldom" ? false : undefined;
}
