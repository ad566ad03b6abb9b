import { clamp } from "../clamp.ts";

/** The row that a key moves to among `count`, if it is one that moves. */
export function rowAfterKey(key: string, row: number, count: number, pageRows: number): number | undefined {
  const step = { ArrowUp: -1, ArrowDown: 1, PageUp: -pageRows, PageDown: pageRows, Home: -Infinity, End: Infinity }[
    key
  ];
  return step === undefined || count === 0 ? undefined : clamp(row + step, 0, count - 1);
}
