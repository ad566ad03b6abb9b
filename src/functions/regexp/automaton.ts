import { type Alphabet, alphabetOf, contains } from "./alphabet.ts";
import { ASSERTS, type CharacterSet, type Program } from "./program.ts";

/** The most moves that an automaton may have, where a symbol with none counts as one. */
const MAX_MOVES = 65_536;

/** A deterministic automaton is only a faster form, so it is given up sooner. */
const MAX_DETERMINISTIC_WORK = 200_000;

export const MATCHED = -1;

/** Notes the position in the slots whose bits are in `captures`. Then it matches, or takes a character and goes on. */
export interface Move {
  readonly to: number;
  readonly captures: number;
}

/** For each symbol, and last for the end of the text, the moves to try, best first. */
export type State = readonly (readonly Move[])[];

export interface Automaton {
  readonly alphabet: Alphabet;
  readonly states: readonly State[];
  /** Where a search begins after each symbol, and last at the start of the text. */
  readonly starts: readonly number[];
}

const WORD: CharacterSet = [48, 58, 65, 91, 95, 96, 97, 123];
const NEWLINE: CharacterSet = [10, 11];

/** What assertions can tell of the character on one side of a position. */
type Side = "edge" | "newline" | "word" | "other";

function assertionsBetween(before: Side, after: Side): number {
  return (
    (before === "edge" ? ASSERTS.textStart | ASSERTS.lineStart : before === "newline" ? ASSERTS.lineStart : 0) |
    (after === "edge" ? ASSERTS.textEnd | ASSERTS.lineEnd : after === "newline" ? ASSERTS.lineEnd : 0) |
    ((before === "word") === (after === "word") ? ASSERTS.noBoundary : ASSERTS.boundary)
  );
}

interface Reached {
  /** Missing for the match. */
  readonly step?: { readonly set: CharacterSet; readonly next: number };
  readonly captures: number;
}

/** What can be reached without taking a character, best first. Nothing after a match would ever be tried. */
function reach({ instructions }: Program, from: number, holding: number, slots: number): Reached[] {
  const reached: Reached[] = [];
  const seen = new Set<number>();
  const pending = [{ at: from, captures: 0 }];
  while (pending.length > 0) {
    const { at, captures } = pending.pop()!;
    if (seen.has(at)) continue;
    seen.add(at);
    const step = instructions[at]!;
    if (step.kind === "match") return [...reached, { captures }];
    if (step.kind === "character") reached.push({ step, captures });
    else if (step.kind === "split") pending.push(...step.branches.map((at) => ({ at, captures })).reverse());
    else if (step.kind === "capture") pending.push({ at: step.next, captures: captures | ((2 ** step.slot) & slots) });
    else if ((step.bits & ~holding) === 0) pending.push({ at: step.next, captures });
  }
  return reached;
}

/** Numbers things by a key, in the order in which they are met. */
class Numbering<Item> {
  readonly items: Item[] = [];
  private readonly numbers = new Map<string, number>();

  of(key: string, item: Item): number {
    if (!this.numbers.has(key)) this.numbers.set(key, this.items.push(item) - 1);
    return this.numbers.get(key)!;
  }
}

/**
 * A state is a place in the program and the kind of character before it, which settles every assertion while compiling.
 * `slots` has a bit for each slot that is wanted. Undefined if the automaton is too large.
 */
export function automatonOf(program: Program, slots: number): Automaton | undefined {
  const asserted = program.instructions.reduce((all, step) => all | (step.kind === "assert" ? step.bits : 0), 0);
  const words = asserted & (ASSERTS.boundary | ASSERTS.noBoundary) ? WORD : [];
  const newlines = asserted & (ASSERTS.lineStart | ASSERTS.lineEnd) ? NEWLINE : [];
  const sets = program.instructions.flatMap((step) => (step.kind === "character" ? [step.set] : []));
  const alphabet = alphabetOf([words, newlines, ...sets]);
  const sideOf = (point: number): Side =>
    contains(words, point) ? "word" : contains(newlines, point) ? "newline" : "other";
  const sides: Side[] = [...alphabet.samples.map(sideOf), "edge"];

  const places = new Numbering<{ at: number; before: Side }>();
  const stateAt = (at: number, before: Side): number => places.of(`${at} ${before}`, { at, before });
  const starts = sides.map((before) => stateAt(program.start, before));
  const states: State[] = [];
  let size = 0;
  for (const { at, before } of places.items) {
    const reached: Partial<Record<Side, Reached[]>> = {};
    const state = sides.map((after, symbol) => {
      const moves: Move[] = [];
      for (const { step, captures } of (reached[after] ??= reach(
        program,
        at,
        assertionsBetween(before, after),
        slots,
      ))) {
        if (!step) moves.push({ to: MATCHED, captures });
        else if (after !== "edge" && contains(step.set, alphabet.samples[symbol]!))
          moves.push({ to: stateAt(step.next, after), captures });
      }
      size += Math.max(moves.length, 1);
      return moves;
    });
    if (size > MAX_MOVES) return undefined;
    states.push(state);
  }
  return { alphabet, states: pruned(states), starts };
}

/** For each state, those with a move to it. */
export function sourcesOf(states: readonly State[]): Set<number>[] {
  const sources = states.map(() => new Set<number>());
  states.forEach((state, from) => state.flat().forEach(({ to }) => sources[to]?.add(from)));
  return sources;
}

/** Drops the moves that cannot lead to a match, and those behind one that is sure to. */
function pruned(states: readonly State[]): State[] {
  const matches = (moves: readonly Move[]): boolean => moves.at(-1)?.to === MATCHED;
  const sources = sourcesOf(states);
  const live = new Set([MATCHED, ...[...states.keys()].filter((i) => states[i]!.some(matches))]);
  for (const state of live) sources[state]?.forEach((source) => live.add(source));
  const isSure = states.map((state) => state.every(matches));
  return states.map((state) =>
    state.map((moves) => {
      const sure = moves.findIndex(({ to }) => isSure[to]);
      return (sure < 0 ? moves : moves.slice(0, sure + 1)).filter(({ to }) => live.has(to));
    }),
  );
}

/** Tells only whether there is a match, but never has a second move to try. Undefined if it is too large. */
export function deterministic({ alphabet, states, starts }: Automaton): Automaton | undefined {
  const subsets = new Numbering<readonly number[]>();
  const stateOf = (members: readonly number[]): number => subsets.of(members.join(), members);
  const firsts = starts.map((start) => stateOf([start]));
  const merged: State[] = [];
  let work = 0;
  for (const members of subsets.items) {
    const state = starts.map((_, symbol) => {
      const all = members.flatMap((member) => states[member]![symbol]!.map(({ to }) => to));
      work += members.length + all.length;
      const targets = [...new Set(all)].sort((x, y) => x - y);
      return targets.length > 0 ? [{ to: targets[0] === MATCHED ? MATCHED : stateOf(targets), captures: 0 }] : [];
    });
    if (work > MAX_DETERMINISTIC_WORK || merged.push(state) * starts.length > MAX_MOVES) return undefined;
  }
  return { alphabet, states: merged, starts: firsts };
}
