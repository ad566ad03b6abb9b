// A block's entropy codes, from their descriptions in RFC 8878 to the tables that the kernels look them up in.

import { sumOf } from "../../../../types/collections.ts";
import { check, UNDECODABLE } from "../../errors.ts";
import { highestBit, type Input } from "./input.ts";

export const HUFFMAN_BITS = 11;
const MAX_WEIGHTS_ACCURACY = 6;
const MAX_WEIGHTS = 255;
/** The share of a symbol that is rarer than one state in all. */
const RARE = -1;

/** What one of a sequence's three numbers is coded as: a symbol for its least value, and bits to add to that. */
export interface Alphabet {
  readonly maxAccuracy: number;
  readonly extraBits: readonly number[];
  readonly leastValues: Uint32Array;
  /** How the states are shared among the symbols, unless a block says otherwise. */
  readonly usualShares: readonly number[];
}

function times(count: number, value: number): number[] {
  return Array.from({ length: count }, () => value);
}

function alphabet(maxAccuracy: number, least: number, extraBits: number[], usualShares: number[]): Alphabet {
  const leastValues = Uint32Array.from(extraBits, (bits) => (least += 2 ** bits) - 2 ** bits);
  return { maxAccuracy, extraBits, leastValues, usualShares };
}

/** Of literal lengths, offsets and match lengths. */
export const ALPHABETS = [
  alphabet(
    9,
    0,
    [...times(16, 0), 1, 1, 1, 1, 2, 2, 3, 3, 4, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16],
    [4, 3, ...times(11, 2), 1, 1, 1, ...times(9, 2), 3, 2, ...times(5, 1), ...times(4, RARE)],
  ),
  alphabet(8, 1, [...times(32, 0).keys()], [...times(6, 1), 2, 2, 2, ...times(15, 1), ...times(5, RARE)]),
  alphabet(
    9,
    3,
    [...times(32, 0), 1, 1, 1, 1, 2, 2, 3, 3, 4, 4, 5, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16],
    [1, 4, 3, ...times(6, 2), ...times(37, 1), ...times(7, RARE)],
  ),
] as const;

/** The states that each symbol has, which add up to a power of two. */
export function readShares(input: Input, maxAccuracy: number, symbolCount: number): number[] {
  let position = 8 * input.at;
  const take = (count: number): number => input.bitsAt((position += count) - count, count);
  const accuracy = 5 + take(4);
  check(accuracy <= maxAccuracy, UNDECODABLE);
  const shares: number[] = [];
  for (let left = 1 << accuracy; left > 0 && shares.length <= symbolCount;) {
    // The smallest values take one bit less, as the largest that the bits could hold cannot occur.
    const bits = highestBit(left + 1);
    const shortValues = (2 << bits) - left - 2;
    const low = take(bits);
    const share = (low < shortValues || !take(1) ? low : low + (1 << bits) - shortValues) - 1;
    shares.push(share);
    left -= Math.abs(share);
    for (let more = share === 0 ? 3 : 0; more === 3 && shares.length <= symbolCount;)
      for (let zeros = (more = take(2)); zeros > 0; zeros--) shares.push(0);
  }
  check(shares.length <= symbolCount, UNDECODABLE);
  input.take(Math.ceil(position / 8) - input.at);
  return shares;
}

export const MAX_STATES = 512;

/** A state stands for a symbol, and leads to the state `next` plus so many `bits` of the stream. */
export interface States {
  /** The bits of a first state. */
  accuracy: number;
  readonly symbols: Uint8Array;
  readonly bits: Uint8Array;
  readonly next: Uint16Array;
}

// A block takes about as long to decode as new arrays take to make, so each table is built in the place of the last.
const states: States = {
  accuracy: 0,
  symbols: new Uint8Array(MAX_STATES),
  bits: new Uint8Array(MAX_STATES),
  next: new Uint16Array(MAX_STATES),
};
const ranks = new Uint16Array(256);
const huffmanTable = new Uint16Array(2 ** HUFFMAN_BITS);

export function statesOf(shares: readonly number[]): Readonly<States> {
  const { symbols, bits, next } = states;
  let size = 0;
  for (let symbol = 0; symbol < shares.length; symbol++) size += ranks[symbol] = Math.abs(shares[symbol]!);
  const accuracy = (states.accuracy = highestBit(size));
  let common = size;
  for (let symbol = 0; symbol < shares.length; symbol++) if (shares[symbol] === RARE) symbols[--common] = symbol;
  const step = (size >> 1) + (size >> 3) + 3;
  for (let symbol = 0, state = 0; symbol < shares.length; symbol++)
    for (let left = shares[symbol]!; left > 0; left--) {
      symbols[state] = symbol;
      do state = (state + step) & (size - 1);
      while (state >= common);
    }
  for (let state = 0; state < size; state++) {
    const rank = ranks[symbols[state]!]!++;
    const count = accuracy - highestBit(rank);
    bits[state] = count;
    next[state] = (rank << count) - size;
  }
  return states;
}

/** For each value of a stream's next `HUFFMAN_BITS`, the length of the code that it starts with, and then its byte. */
export function readHuffmanTable(input: Input): Uint16Array {
  const header = input.number(1);
  const weights = header < 128 ? codedWeights(input.take(header)) : plainWeights(input, header - 127);
  const spanOf = (weight: number): number => (1 << weight) >> 1;
  const total = sumOf(weights, spanOf);
  const longest = highestBit(total) + 1;
  // The last byte's weight is whatever completes the code.
  weights.push(highestBit((1 << longest) - total) + 1);
  check(total > 0 && longest <= HUFFMAN_BITS && total + spanOf(weights.at(-1)!) === 1 << longest, UNDECODABLE);
  // Each weight's codes follow those of the weight below.
  const starts = ranks.fill(0, 0, longest + 2);
  for (const weight of weights) starts[weight + 1]! += spanOf(weight) << (HUFFMAN_BITS - longest);
  for (let weight = 1; weight <= longest; weight++) starts[weight + 1]! += starts[weight]!;
  for (let byte = 0; byte < weights.length; byte++) {
    const weight = weights[byte]!;
    const [from, entry] = [starts[weight]!, (byte << 8) | (longest + 1 - weight)];
    const to = (starts[weight] = from + (spanOf(weight) << (HUFFMAN_BITS - longest)));
    for (let at = from; at < to; at++) huffmanTable[at] = entry;
  }
  return huffmanTable;
}

function plainWeights(input: Input, count: number): number[] {
  const { bytes, at } = input.take(Math.ceil(count / 2));
  return Array.from({ length: count }, (_, i) => (bytes[at + (i >> 1)]! >> (i % 2 ? 0 : 4)) & 15);
}

/** Two states take turns, until one of them runs out of bits. */
function codedWeights(input: Input): number[] {
  const { accuracy, symbols, bits, next } = statesOf(readShares(input, MAX_WEIGHTS_ACCURACY, HUFFMAN_BITS + 1));
  let position = input.lastBit() - 2 * accuracy;
  let state = input.bitsAt(position + accuracy, accuracy);
  let other = input.bitsAt(position, accuracy);
  const weights: number[] = [];
  while (position >= 8 * input.at && weights.length < MAX_WEIGHTS) {
    weights.push(symbols[state]!);
    position -= bits[state]!;
    const following = next[state]! + input.bitsAt(position, bits[state]!);
    state = other;
    other = following;
  }
  check(weights.length > 0 && weights.push(symbols[state]!) <= MAX_WEIGHTS, UNDECODABLE);
  return weights;
}
