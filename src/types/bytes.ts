import { sumOf } from "./collections.ts";

const UNITS = ["bytes", "KiB", "MiB", "GiB"];

export function formatBytes(bytes: number): string {
  return formatRounded(bytes, Math.round);
}

/** As DuckDB shows a limit, which it never overstates. */
export function formatLimit(bytes: number): string {
  return formatRounded(bytes, Math.floor);
}

function formatRounded(bytes: number, round: (tenths: number) => number): string {
  const power = Math.min(UNITS.length - 1, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  return `${(round((10 * bytes) / 1024 ** power) / 10).toFixed(power && 1)} ${UNITS[power]}`;
}

const SIZE = /^\s*((?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)\s*(?:([kmgt])(?:(i)?b)?|(kilo|mega|giga|tera)?bytes?|b)?\s*$/i;

/** Reads a size such as `500MB` or `1.5 GiB`. */
export function parseBytes(text: string): number | undefined {
  const [, amount, letter, binary, word] = SIZE.exec(text) ?? [];
  const power = " kmgt".indexOf((letter ?? word ?? " ")[0]!.toLowerCase());
  return amount === undefined ? undefined : Math.floor(Number(amount) * (binary ? 1024 : 1000) ** power);
}

export function totalLength(pieces: readonly Uint8Array[]): number {
  return sumOf(pieces, ({ length }) => length);
}

export function concatBytes(pieces: readonly Uint8Array[]): Uint8Array<ArrayBuffer> {
  const all = new Uint8Array(totalLength(pieces));
  let at = 0;
  for (const piece of pieces) {
    all.set(piece, at);
    at += piece.length;
  }
  return all;
}
