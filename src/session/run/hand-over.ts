import { readAhead } from "./pieces-ahead.ts";
import type { Run } from "./run.ts";

/** About what a worker makes of one batch of rows. */
const PIECES_AHEAD = 2;

/** Keeps the workers busy while the pieces that they have made are written or sent. */
export function aheadOfReader<Piece>(run: Run, pieces: AsyncGenerator<Piece, void>): AsyncGenerator<Piece, void> {
  return readAhead(pieces, PIECES_AHEAD * run.settings.threads);
}

/**
 * For pieces that cannot be taken back, as those of a stream or a pipe. It resolves once the first are there, which ends
 * the part of the statement that can be attempted again.
 */
export async function handOver<Piece>(
  run: Run,
  pieces: AsyncGenerator<Piece, void>,
): Promise<AsyncGenerator<Piece, void>> {
  run.isHandedOver = true;
  const first = await run.guesses.firstOf(pieces);
  async function* all(): AsyncGenerator<Piece, void> {
    try {
      yield* first;
      yield* aheadOfReader(run, pieces);
    } finally {
      await pieces.return();
    }
  }
  return all();
}
