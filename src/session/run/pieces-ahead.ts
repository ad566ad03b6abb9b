/** Has a source make up to `count` pieces while its reader is busy with an earlier one. */
export async function* readAhead<Piece>(
  source: AsyncGenerator<Piece, void>,
  count: number,
): AsyncGenerator<Piece, void> {
  function ask(): Promise<IteratorResult<Piece, void>> {
    const next = source.next();
    // A failure is thrown in its turn, if the reader gets that far.
    next.catch(() => {});
    return next;
  }
  const coming = Array.from({ length: count }, ask);
  try {
    for (let next; !(next = await coming.shift()!).done;) {
      coming.push(ask());
      yield next.value;
    }
  } finally {
    await source.return();
  }
}
