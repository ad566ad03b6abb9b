import { formatCount } from "../types/counts.ts";

const COMPACT = new Intl.NumberFormat("en-US", { notation: "compact" });
const MEASURE = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 });
const BYTE_UNITS = ["B", "KiB", "MiB", "GiB"];

/** Such as `60K`. */
export function formatCompact(count: number): string {
  return COMPACT.format(count);
}

export function formatDuration(milliseconds: number): string {
  if (milliseconds >= 1000) return `${MEASURE.format(milliseconds / 1000)} s`;
  if (milliseconds > 0 && milliseconds < 0.1) return `${Math.ceil(milliseconds * 1000)} µs`;
  return `${milliseconds.toFixed(milliseconds < 9.95 ? 1 : 0)} ms`;
}

export function formatBytes(bytes: number): string {
  const unit = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), BYTE_UNITS.length - 1);
  return `${MEASURE.format(bytes / 1024 ** unit)} ${BYTE_UNITS[unit]}`;
}

/** Such as `42%` for 0.42. */
export function formatShare(share: number): string {
  return share > 0 && share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`;
}

/** To three significant digits. */
export function formatMeasure(value: number): string {
  return MEASURE.format(value);
}

/** Such as `2.5×`. */
export function formatRatio(ratio: number): string {
  // A time too short for the clock measures 0.
  if (ratio === Infinity) return "many times";
  return `${ratio < 10 ? ratio.toFixed(1) : formatCount(ratio)}×`;
}

/** Such as `4K` for 4,096, and `1,000` for 1,000. */
export function formatPowerOfTwo(count: number): string {
  if (count % 2 ** 20 === 0) return `${count / 2 ** 20}M`;
  return count % 2 ** 10 === 0 ? `${count / 2 ** 10}K` : formatCount(count);
}
