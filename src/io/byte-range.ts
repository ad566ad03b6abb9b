/** Offsets into a file; `to` is exclusive. */
export interface ByteRange {
  readonly from: number;
  readonly to: number;
}

/** Room for the bytes of a file that start at `from`. */
export interface Room {
  readonly from: number;
  readonly bytes: Uint8Array;
}

/** Room for each range, one after another. */
export function laidOut(ranges: readonly ByteRange[], buffer: ArrayBuffer): Room[] {
  let end = 0;
  return ranges.map(({ from, to }) => {
    end += to - from;
    return { from, bytes: new Uint8Array(buffer, end - (to - from), to - from) };
  });
}
