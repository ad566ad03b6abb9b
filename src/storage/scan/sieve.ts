import type { Heap } from "../memory/heap.ts";
import type { Address } from "../memory/memory.ts";
import type { ColumnChunk } from "./morsel.ts";

/**
 * Some terms of a scan's filter, compiled so that a reader can run them before it decodes the other columns. The
 * pipeline still applies the whole filter, so a reader may leave a sieve out, or keep rows that it turned away.
 */
export interface SieveTerms {
  /** Places among the scan's columns. */
  readonly columns: readonly number[];
  /** It takes a row at a time, so it is better run on a dictionary's entries. */
  readonly isCostly: boolean;
  /** `TRIALS_BYTES` that the workers share. */
  readonly trials: Address;
}

export interface Sieve extends SieveTerms {
  /** Writes the `i32` positions of the rows that may pass, and gives their number. It raises no error of its own. */
  run(columns: readonly ColumnChunk[], rows: number, out: Address): Promise<number>;
}

/** What a scan would spend on one of its columns, without what it has in the cache. */
export interface ColumnCost {
  readonly bytes: number;
  readonly hasDictionaries: boolean;
  /** Its chunks have several pages, so some might be spared. */
  readonly hasPages: boolean;
}

/** Byte offsets into a sieve's trials. */
export const Trial = { rows: 0, dictionaries: 4, readingLate: 8 } as const;
export const TRIALS_BYTES = 12;

/**
 * Where no page is spared, only the conversion of values is. That is worth moving the survivors together and testing
 * them again if they are no more than this share.
 */
export function maxShareWorthPicking(laterColumns: number): number {
  return Math.min(1 / 4, laterColumns / 48);
}

export const FREE_MISSES = 4;
const RETRY_EVERY = 16;

/** What has missed several times in a row is only tried now and then, as a file's rows change along it. */
export function isWorthTrying(heap: Heap, trial: Address): boolean {
  const misses = heap.word(trial);
  if (misses < FREE_MISSES || misses % RETRY_EVERY === RETRY_EVERY - 1) return true;
  noteTry(heap, trial, false);
  return false;
}

/** Workers may overwrite each other's counts, which changes no answer. */
export function noteTry(heap: Heap, trial: Address, hasHelped: boolean): void {
  heap.setWord(trial, hasHelped ? 0 : heap.word(trial) + 1);
}
