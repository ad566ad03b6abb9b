/** Such as `1,024`. */
export function formatCount(count: number): string {
  return Math.round(count).toLocaleString("en");
}

/** Such as `1 row` or `1,024 rows`. */
export function countOf(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}
