import { ASCII_END } from "./alphabet.ts";
import { type Automaton, deterministic, MATCHED, type Move, sourcesOf, type State } from "./automaton.ts";
import type { Program } from "./program.ts";

// An automaton as 32-bit words. The offsets here and in the table are in bytes, and the table's are from its start.

/** A column is the offset of a symbol's first move within a state. */
export const HEADER = {
  /** For each ASCII character. */
  columns: 0,
  endColumn: 512,
  /** The runs past ASCII, each as its first character and its column. */
  runs: 516,
  runCount: 520,
  textStart: 524,
  /** The states in which searches begin come first, up to this one. */
  lastStart: 528,
  /** The first state of a search that follows an ASCII character, and last any other. */
  starts: 532,
};
export const RUN_BYTES = 8;

export const STATE = {
  /** Sixteen bytes, for the ASCII characters that only lead back to this state: bit `c >> 4` of byte `c & 15`. */
  loops: 0,
  /** `NO_LOOP`, or the least byte, as a signed one, that may end the loop. */
  loopFloor: 16,
  /** Which row of marks records the visits to this state, or -1. */
  row: 20,
  moves: 24,
};
export const NO_LOOP = 1;

/** `to` is a state, `MATCHED` or `FAILED`, and `otherwise` is the next move to try, or 0. */
export const MOVE = { to: 0, captures: 4, otherwise: 8 };
const MOVE_BYTES = 12;
export const FAILED = 0;

export interface Table {
  readonly bytes: Uint8Array;
  /** Whether any move captures or has an alternative. */
  readonly needsTrail: boolean;
  readonly markRows: number;
  /** The table of a deterministic automaton, which passes the text before a match faster than backtracking does. */
  readonly screen?: Uint8Array | undefined;
  readonly prefix?: Program["prefix"];
}

/** Only a state with two ways in can be met twice at one position, and only if there is ever a choice. */
function markedStates({ states, starts }: Automaton): number[] {
  if (states.every((state) => state.every((moves) => moves.length <= 1))) return [];
  return sourcesOf(states).flatMap(({ size }, state) => (size + Number(starts.includes(state)) > 1 ? [state] : []));
}

function encoded(automaton: Automaton): Table {
  const { alphabet, states, starts } = automaton;
  const [ascii, others] = [alphabet.runs.slice(0, ASCII_END), alphabet.runs.slice(ASCII_END)];
  const columnOf = (symbol: number): number => STATE.moves + symbol * MOVE_BYTES;
  const runsAt = HEADER.starts + 4 * (ASCII_END + 1);
  const stateAt = (state: number): number => runsAt + others.length * RUN_BYTES + state * columnOf(starts.length);
  const marked = markedStates(automaton);

  const alternatives: number[] = [];
  const moveWords = ({ to, captures }: Move, otherwise: number): number[] => [
    to === MATCHED ? MATCHED : stateAt(to),
    captures,
    otherwise,
  ];
  const chain = (otherwise: number, move: Move): number =>
    stateAt(states.length) + 4 * alternatives.push(...moveWords(move, otherwise)) - MOVE_BYTES;
  const loopWords = (state: State, self: number): number[] => {
    const loops = ({ symbol }: { symbol: number }): boolean => {
      const [move, other] = state[symbol]!;
      return move?.to === self && move.captures === 0 && !other;
    };
    const bits = new Uint8Array(16);
    for (const { from } of ascii.filter(loops)) bits[from & 15]! |= 1 << (from >> 4);
    return [...new Int32Array(bits.buffer), others.every(loops) ? 0 : ascii.some(loops) ? -128 : NO_LOOP];
  };

  const words = [
    ...ascii.map(({ symbol }) => columnOf(symbol)),
    columnOf(starts.length - 1),
    runsAt,
    others.length,
    stateAt(starts.at(-1)!),
    stateAt(Math.max(...starts)),
    ...[...ascii, others[0]!].map(({ symbol }) => stateAt(starts[symbol]!)),
    ...others.flatMap(({ from, symbol }) => [from, columnOf(symbol)]),
    ...states.flatMap((state, i) => [
      ...loopWords(state, i),
      marked.indexOf(i),
      ...state.flatMap(([first, ...rest]) => (first ? moveWords(first, rest.reduceRight(chain, 0)) : [FAILED, 0, 0])),
    ]),
    ...alternatives,
  ];
  return {
    bytes: new Uint8Array(Int32Array.from(words).buffer),
    needsTrail: states.flat().some((moves) => moves.length > 1 || moves[0]?.captures),
    markRows: marked.length,
  };
}

export function tableOf(automaton: Automaton, hasCaptures: boolean): Table {
  if (!hasCaptures) return encoded(deterministic(automaton) ?? automaton);
  // A search that can begin only at the start of the text seldom goes back far.
  const isAnchored = automaton.starts.slice(0, -1).every((start) => automaton.states[start]!.flat().length === 0);
  const screen = isAnchored ? undefined : deterministic(automaton);
  return { ...encoded(automaton), screen: screen && encoded(screen).bytes };
}
